"""What linking the rules into the loop gains in small games, and what it costs."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

from benchmarks.beside_c import ours
from benchmarks.timing import SIMULATE, Ratio, in_turn, linking, peak_megabytes, seconds

RUNS = (("pig -s hold", 500_000), ("tic_tac_toe", 4_000_000))
SHORT_RUN = ("bejeweled", "--games", "1000")


def gains() -> Iterator[Ratio]:
    for words, games in RUNS:
        ours(words, True, 1)  # Compiles, and links.
        linked, usual = in_turn(*(partial(ours, words, is_linked, games) for is_linked in (True, False)))
        yield Ratio(f"{words}, linked / the usual loop", linked, usual, "games/s")


def costs() -> Iterator[Ratio]:
    """Each option's value has a linked loop of its own, so these two runs must each build one."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, PLAYTESTER_CACHE=folder):
        seconds([SIMULATE, *SHORT_RUN])  # Compiles.
        usual, usual_memory = seconds([SIMULATE, *SHORT_RUN]), peak_megabytes(*SHORT_RUN)
        with linking(True):
            linked = seconds([SIMULATE, *SHORT_RUN])
            memory = peak_megabytes(*SHORT_RUN, "--set", "coins_per_colour=11")
    yield Ratio("A short run of Bejeweled that links / one that does not", linked, usual, "s")
    yield Ratio("Its peak memory", memory, usual_memory, "MB")


def measure() -> Iterator[Ratio]:
    yield from gains()
    yield from costs()
