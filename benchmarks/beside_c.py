"""Bejeweled, Forest and Dominion on one thread, beside the fastest build of C that was tuned by hand.

Each is played by the loop that a short run uses, and by the linked loop that a long run uses.
"""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import vectors
from benchmarks.timing import Ratio, games_a_second, in_turn, linking

HERE = Path(__file__).parent
GAMES, TRIAL_GAMES, ROUNDS = 200_000, 50_000, 7
# Each run's name, its words, and its target when it is linked.
BESIDE_BEJEWELED = (
    ("Bejeweled, random", "bejeweled --players 4 -s random", 1.5),
    ("Bejeweled, collector", "bejeweled --players 4 -s collector", 0.9),
    ("Forest, eager", "forest --players 4 -s eager", 1.3),
)
DOMINION = ("Dominion", "dominion -s smithy -s big_money --set kingdom=witches", 0.5)


def bejeweled_in_c(program: Path, games: int, copies: int = 1) -> float:
    running = [
        subprocess.Popen([program, str(games), "4", "1"], stdout=subprocess.PIPE) for _ in range(copies)
    ]
    return sum(json.loads(process.communicate()[0])["games_per_second"] for process in running)


def fastest_bejeweled(folder: Path) -> Path:
    return vectors.fastest_c(HERE / "bejeweled.c", folder, partial(bejeweled_in_c, games=TRIAL_GAMES))


def dominion_in_c(program: Path, games: int) -> float:
    printed = subprocess.check_output([program, str(games), "smithy", "0", "big_money", "0"])
    return float(json.loads(printed)["games_per_second"])


def ours(words: str, is_linked: bool, games: int) -> float:
    with linking(is_linked):
        return games_a_second(*words.split(), "--threads", "1", "--seed", "1", "--games", str(games))


def beside(in_c: Callable[[], float], name: str, words: str, target: float) -> Iterator[Ratio]:
    ours(words, True, 1)  # Compiles, and links.
    short, c, long = in_turn(
        partial(ours, words, False, GAMES), in_c, partial(ours, words, True, GAMES), rounds=ROUNDS
    )
    yield Ratio(f"{name}, the usual loop / C", short, c, "games/s")
    yield Ratio(f"{name}, linked / C", long, c, "games/s", at_least=target)


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        program = fastest_bejeweled(Path(folder))
        for run in BESIDE_BEJEWELED:
            yield from beside(partial(bejeweled_in_c, program, GAMES), *run)
        program = vectors.fastest_c(
            HERE / "dominion.c", Path(folder), partial(dominion_in_c, games=TRIAL_GAMES)
        )
        yield from beside(partial(dominion_in_c, program, GAMES), *DOMINION)
