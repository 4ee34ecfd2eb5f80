"""Bejeweled and Forest beside the C baseline, on one thread and on two."""

import json
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

from benchmarks import vectors
from benchmarks.timing import Ratio, games_a_second, in_turn

GAMES, ROUNDS = 200_000, 11
RATE = "games/s"
TARGETS = {("bejeweled", "random"): 1.5, ("bejeweled", "collector"): 0.9, ("forest", "eager"): 1.3}


def ours(game: str, strategy: str, threads: int = 1) -> float:
    size = ("--games", str(GAMES * threads), "--threads", str(threads))
    return games_a_second(game, "--players", "4", "-s", strategy, "--seed", "1", *size)


def baseline(program: Path, copies: int = 1) -> float:
    running = [
        subprocess.Popen([program, str(GAMES), "4", "1"], stdout=subprocess.PIPE) for _ in range(copies)
    ]
    return sum(json.loads(each.communicate()[0])["games_per_second"] for each in running)


def literal_forest(games: int = 1000) -> float:
    model, rng = import_module("tests.games.forest_model"), random.Random(1)
    start = time.perf_counter()
    for _ in range(games):
        model.play_eager_game(4, rng)
    return games / (time.perf_counter() - start)


def beside_c(program: Path) -> Iterator[Ratio]:
    for (game, strategy), target in TARGETS.items():
        ours(game, strategy)  # Compiles.
        rate, c = in_turn(partial(ours, game, strategy), partial(baseline, program), rounds=ROUNDS)
        yield Ratio(f"{game.title()}, {strategy} / C baseline", rate, c, RATE, at_least=target)


def forest() -> Iterator[Ratio]:
    planner, eager, literal = in_turn(
        partial(ours, "forest", "planner"), partial(ours, "forest", "eager"), literal_forest
    )
    yield Ratio("Forest, eager / literal Python model", eager, literal, RATE, at_least=50)
    yield Ratio("Forest, planner / eager", planner, eager, RATE, at_least=0.5)


def threads(program: Path) -> Iterator[Ratio]:
    one_c, two_c, one, two = in_turn(
        *(partial(baseline, program, copies) for copies in (1, 2)),
        *(partial(ours, "bejeweled", "random", count) for count in (1, 2)),
    )
    copies = Ratio("Two copies of the C baseline / one", two_c, one_c, RATE)
    yield copies
    yield Ratio("Two threads / one", two, one, RATE, at_least=min(1.7, copies.value))


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        program = vectors.build_c(Path(__file__).with_name("bejeweled.c"), Path(folder, "bejeweled"))
        yield from beside_c(program)
        yield from forest()
        yield from threads(program)
