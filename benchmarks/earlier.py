"""This version beside an earlier release, whose `simulate` is named by `EARLIER_SIMULATE`."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.timing import SIMULATE, Ratio, games_a_second, in_turn, peak_megabytes, seconds

# The words of each run, which takes about a second, and the least share of the earlier speed that will do.
RUNS = (
    ("bejeweled --players 4 --games 2e5", 0.95),
    ("bejeweled --players 4 -s collector --games 1e5", 0.95),
    ("forest --players 4 -s eager --games 2e5", 0.95),
    ("dominion --games 1e5", 0.95),
    ("tic_tac_toe --games 5e6", 0.85),
    ("pig --games 1e6", 0.85),
    ("bejeweled -s lookahead --games 1e4", 0.9),
    ("bejeweled -s mcts --games 200", 0.9),
    ("connect_four -s mcts --games 200", 0.9),
)
ONE_THREAD = ("--threads", "1", "--seed", "1")
SHORT_RUN = ("--games", "1000")


def _both(measure: Callable[[str], float], earlier: str, rounds: int = 5) -> list[list[float]]:
    return in_turn(partial(measure, SIMULATE), partial(measure, earlier), rounds=rounds)


def _rate(words: list[str], program: str) -> float:
    return games_a_second(*words, *ONE_THREAD, program=program)


def play(earlier: str) -> Iterator[Ratio]:
    for run, target in RUNS:
        words = run.split()
        _both(partial(_rate, [*words[:-1], "1"]), earlier, rounds=1)  # Compiles.
        now, then = _both(partial(_rate, words), earlier)
        yield Ratio(f"{' '.join(words[:-2])} / before", now, then, "games/s", at_least=target)


def learning(earlier: str) -> Iterator[Ratio]:
    """A training is a whole process on every core, with the kernels compiled."""

    def training(game: str, player: str, program: str) -> float:
        return seconds([program, game, "-s", player, "--games", "1"])

    for game, games in (("pig", "1e5"), ("dominion", "5000")):
        _both(partial(training, game, "learned:effort=0.001"), earlier, rounds=1)  # Compiles.
        now, then = _both(partial(training, game, "learned"), earlier, rounds=1)
        yield Ratio(f"A training in {game} / before", now, then, "s", at_most=2)
        now, then = _both(partial(_rate, [game, "-s", "learned", "--games", games]), earlier, rounds=3)
        yield Ratio(f"A table of learned in {game} / before", now, then, "games/s", at_least=0.5)


def start_up(earlier: str) -> Iterator[Ratio]:
    def first_run(program: str) -> float:
        with tempfile.TemporaryDirectory() as empty:
            return seconds([program, *SHORT_RUN], env={**os.environ, "PLAYTESTER_CACHE": empty})

    now, then = _both(first_run, earlier, rounds=3)
    yield Ratio("The first run / before", now, then, "s", at_most=3)
    now, then = _both(lambda program: seconds([program, *SHORT_RUN]), earlier)
    yield Ratio("A warm start / before", now, then, "s", at_most=1.6)
    held, before = (peak_megabytes(*SHORT_RUN, program=program) for program in (SIMULATE, earlier))
    yield Ratio("Its peak memory / before", held, before, "MB", at_most=(before + 60) / before)


def measure() -> Iterator[Ratio]:
    if not (earlier := os.environ.get("EARLIER_SIMULATE")) or not Path(earlier).is_file():
        print("Area `earlier` needs EARLIER_SIMULATE: the path of a release's simulate.", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, PLAYTESTER_CACHE=folder):
        yield from play(earlier)
        yield from learning(earlier)
        yield from start_up(earlier)
