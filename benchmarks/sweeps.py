"""What a sweep costs beyond its games."""

from collections.abc import Iterator

from benchmarks.timing import SIMULATE, Ratio, in_turn, peak_megabytes, seconds

POINTS, GAMES = 50, 100_000
LARGEST = ("bejeweled", "--vary", "head_start=0:0.99:0.01", "--vary", "sight=0.505:1:0.005")
MOST_MEGABYTES = 500


def measure() -> Iterator[Ratio]:
    # Every head start below 1/3 rounds down to no coins for four players, so both sides play equal games.
    common = ["bejeweled", "--players", "4", "-s", "random", "--seed", "1", "--format", "csv"]
    sweep = [SIMULATE, "sweep", *common, "--vary", f"head_start=0:{(POINTS - 1) / 200}:0.005"]
    seconds([SIMULATE, "run", *common, "--games", "1"])  # Compiles.
    swept, single = in_turn(
        lambda: seconds([*sweep, "--games", str(GAMES)]),
        lambda: seconds([SIMULATE, "run", *common, "--games", str(POINTS * GAMES)]),
    )
    yield Ratio(
        f"a sweep of {POINTS} points, against one run of as many games", swept, single, "s", at_most=1.15
    )
    peak = peak_megabytes("sweep", *LARGEST, "--games", "200", "--seed", "1")
    yield Ratio("Peak memory of a sweep of 10,000 points / its limit", peak, MOST_MEGABYTES, "MB", at_most=1)
