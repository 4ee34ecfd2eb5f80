"""The two shipped games against the C baseline: speed, threads, start-up and memory."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from benchmarks.timing import SIMULATE, Ratio, games_a_second, in_turn, peak_megabytes, seconds, simulate

GAMES = 500_000
RATE = "games/s"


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


def speed(program: Path) -> Iterator[Ratio]:
    at_random, c, collector, eager = in_turn(
        lambda: ours("bejeweled", "random"),
        lambda: baseline(program),
        lambda: ours("bejeweled", "collector"),
        lambda: ours("forest", "eager"),
        rounds=12,
    )
    yield Ratio("Bejeweled, random / C baseline", at_random, c, RATE, at_least=1.5)
    yield Ratio("Bejeweled, collector / C baseline", collector, c, RATE, at_least=0.75)
    yield Ratio("Forest, eager / C baseline", eager, c, RATE, at_least=1)
    planner, eager, literal = in_turn(
        lambda: ours("forest", "planner"), lambda: ours("forest", "eager"), literal_forest, rounds=3
    )
    yield Ratio("Forest, eager / literal Python model", eager, literal, RATE, at_least=50)
    yield Ratio("Forest, planner / eager", planner, eager, RATE, at_least=0.5)
    c, two_c, at_random, two_threads = in_turn(
        lambda: baseline(program),
        lambda: baseline(program, copies=2),
        lambda: ours("bejeweled", "random"),
        lambda: ours("bejeweled", "random", threads=2),
    )
    yield Ratio("Two copies of the C baseline / one", two_c, c, RATE)
    yield Ratio("Two threads / one", two_threads, at_random, RATE, at_least=min(1.7, two_c / c))


def start_up() -> Iterator[Ratio]:
    command = [SIMULATE, "--games", "1000"]
    warm, imports = in_turn(
        lambda: seconds(command), lambda: seconds([sys.executable, "-c", "import numba, pandas"])
    )
    yield Ratio("1,000 games, warm / importing numba and pandas", warm, imports, "s", at_most=2)
    (million,) = in_turn(lambda: seconds([SIMULATE, "--games", "1e6", "--players", "4"]))
    yield Ratio("A million games on every core / 1,000 games", million, warm, "s")
    with tempfile.TemporaryDirectory() as empty:
        cold = seconds(command, env={**os.environ, "PLAYTESTER_CACHE": empty})
    yield Ratio("1,000 games, first run / warm", cold, warm, "s")


def memory() -> Iterator[Ratio]:
    for game in ("bejeweled", "forest"):
        large, small = (peak_megabytes(game, "--games", games, "--seed", "1") for games in ("1e7", "1e6"))
        yield Ratio(f"Peak memory, {game}, 1e7 games / 1e6", large, small, "MB", at_most=1.1)


def measure() -> Iterator[Ratio]:
    for game in ("bejeweled", "forest"):
        simulate(game, "--games", "1")
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder) / "bejeweled", Path(__file__).with_name("bejeweled.c")
        subprocess.run(
            [os.environ.get("CC", "cc"), "-O3", "-march=native", source, "-o", program], check=True
        )
        yield from speed(program)
    yield from start_up()
    yield from memory()
