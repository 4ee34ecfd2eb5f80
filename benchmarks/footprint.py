"""What a run of the two large games costs besides play: start-up and memory."""

import os
import sys
import tempfile
from collections.abc import Iterator

from benchmarks.timing import SIMULATE, Ratio, in_turn, peak_megabytes, seconds, simulate


def start_up() -> Iterator[Ratio]:
    command = [SIMULATE, "--games", "1000"]

    def first_run() -> float:
        with tempfile.TemporaryDirectory() as empty:
            return seconds(command, env={**os.environ, "PLAYTESTER_CACHE": empty})

    imports, warm, million, cold = in_turn(
        lambda: seconds([sys.executable, "-c", "import numba, pandas"]),
        lambda: seconds(command),
        lambda: seconds([SIMULATE, "--games", "1e6", "--players", "4"]),
        first_run,
    )
    yield Ratio("1,000 games, warm / importing numba and pandas", warm, imports, "s", at_most=2)
    yield Ratio("A million games on every core / 1,000 games", million, warm, "s")
    yield Ratio("1,000 games, first run / warm", cold, warm, "s")


def memory() -> Iterator[Ratio]:
    for game in ("bejeweled", "forest"):
        large, small = (peak_megabytes(game, "--games", games, "--seed", "1") for games in ("1e7", "1e6"))
        yield Ratio(f"Peak memory, {game}, 1e7 games / 1e6", large, small, "MB", at_most=1.1)


def measure() -> Iterator[Ratio]:
    for game in ("bejeweled", "forest"):
        simulate(game, "--games", "1")  # Compiles.
    yield from start_up()
    yield from memory()
