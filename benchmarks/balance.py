"""The games that `balance` plays, against those of a full sweep at the confirming precision."""

from collections.abc import Iterator

from benchmarks.timing import Ratio, simulate

# Pig's targets take two changes, far from the current rules. Menagerie's take one, on a noisy metric.
CASES = {
    "pig": "--vary goal=50:170:5 --vary player1.at=10:30 "
    "--target turns.mean=28..31 --target win.player1=0.40..0.44",
    "menagerie": "--vary cards.Dragon.cost=1:10 --vary wage=1:5 --vary rounds=3:12 "
    "--target seat_gap<0.02 --target stall.games<0.05",
}
GAMES = 100_000


def measure() -> Iterator[Ratio]:
    for game, flags in CASES.items():
        # It exits with 1, and so raises, if the targets are not met.
        answer = simulate("balance", game, *flags.split(), "--games", str(GAMES), "--seed", "1")
        points, played = answer["search"]["points"], answer["search"]["games"] + answer["confirming"]["games"]
        name = f"balance {game}: games played / a sweep of {points} points"
        yield Ratio(name, played, points * GAMES, "games", at_most=0.1)
