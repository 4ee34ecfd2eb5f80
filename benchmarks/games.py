"""Forest's players beside each other and a literal model, and two threads beside one."""

import random
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

from benchmarks.beside_c import bejeweled_in_c, fastest_bejeweled
from benchmarks.timing import Ratio, games_a_second, in_turn

GAMES = 200_000
RATE = "games/s"


def ours(game: str, strategy: str, threads: int = 1) -> float:
    size = ("--games", str(GAMES * threads), "--threads", str(threads))
    return games_a_second(game, "--players", "4", "-s", strategy, "--seed", "1", *size)


def literal_forest(games: int = 1000) -> float:
    model, rng = import_module("tests.games.forest_model"), random.Random(1)
    start = time.perf_counter()
    for _ in range(games):
        model.play_eager_game(4, rng)
    return games / (time.perf_counter() - start)


def forest() -> Iterator[Ratio]:
    for strategy in ("planner", "eager"):
        ours("forest", strategy)  # Compiles.
    planner, eager, literal = in_turn(
        partial(ours, "forest", "planner"), partial(ours, "forest", "eager"), literal_forest
    )
    yield Ratio("Forest, eager / literal Python model", eager, literal, RATE, at_least=50)
    yield Ratio("Forest, planner / eager", planner, eager, RATE, at_least=0.5)


def threads(program: Path) -> Iterator[Ratio]:
    ours("bejeweled", "random")  # Compiles.
    one_c, two_c, one, two = in_turn(
        *(partial(bejeweled_in_c, program, GAMES, copies) for copies in (1, 2)),
        *(partial(ours, "bejeweled", "random", count) for count in (1, 2)),
    )
    copies = Ratio("Two copies of the C baseline / one", two_c, one_c, RATE)
    yield copies
    yield Ratio("Two threads / one", two, one, RATE, at_least=min(1.7, copies.value))


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        program = fastest_bejeweled(Path(folder))
        yield from forest()
        yield from threads(program)
