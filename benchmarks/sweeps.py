"""What a sweep costs beyond its games."""

from collections.abc import Iterator

from benchmarks.timing import SIMULATE, Ratio, in_turn, seconds

POINTS, GAMES = 50, 100_000


def measure() -> Iterator[Ratio]:
    # Every head start below 1/3 rounds down to no coins for four players, so both sides play equal games.
    common = ["bejeweled", "--players", "4", "-s", "random", "--seed", "1", "--format", "csv"]
    sweep = [SIMULATE, "sweep", *common, "--vary", f"head_start=0:{(POINTS - 1) / 200}:0.005"]
    seconds([SIMULATE, "run", *common, "--games", "1"])  # Compiles.
    swept, single = in_turn(
        lambda: seconds([*sweep, "--games", str(GAMES)]),
        lambda: seconds([SIMULATE, "run", *common, "--games", str(POINTS * GAMES)]),
        rounds=3,
    )
    yield Ratio(
        f"a sweep of {POINTS} points, against one run of as many games", swept, single, "s", at_most=1.15
    )
