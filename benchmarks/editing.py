"""How long a designer waits, from saving an edit in a game of Pig's size to seeing its results."""

import itertools
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import sim
from benchmarks.timing import SIMULATE, Ratio, in_turn, seconds

# Each edit leaves the game as it was, but gives its code a number that the cache has never seen.
EDITS = {
    "an edit to play": ("if roll > 1:", "if 1 < roll < {}:"),
    "an edit to State, which every function uses": ("    pot: int\n", "    pot: int\n    spare{}: int\n"),
}


def measure() -> Iterator[Ratio]:
    for name, (old, new) in EDITS.items():
        yield _after(name, old, new)


def _after(name: str, old: str, new: str) -> Ratio:
    with tempfile.TemporaryDirectory() as folder:
        [game] = sim.new(Path(folder, "my_pig.py"), "pig")
        text, numbers = game.read_text(), itertools.count(100)
        assert old in text

        def start() -> float:
            environment = {**os.environ, "PLAYTESTER_CACHE": str(Path(folder, "cache"))}
            return seconds([SIMULATE, str(game), "--games", "1000"], env=environment)

        def edit_and_start() -> float:
            game.write_text(text.replace(old, new.format(next(numbers))))
            return start()

        start()
        edited, warm = in_turn(edit_and_start, start)
        return Ratio(f"{name} / warm start", edited, warm, "s", at_most=5)
