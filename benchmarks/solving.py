"""`solve` on one thread: Connect Four beside C, Pig beside a run, and Leduc poker beside OpenSpiel's CFR+.

Each side is timed within its process, once its code is loaded. PEERS_PYTHON may name the Python of another
environment that has OpenSpiel.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import sim
from benchmarks.timing import Ratio, in_turn, peak_megabytes, simulate
from benchmarks.vectors import fastest_c

HERE = Path(__file__).parent
BOARD, POSITIONS = {"columns": 5, "rows": 4}, 3_945_711
CHIPS, LEDUC_VALUE, PIG_VALUE = 0.001, -0.085606, 0.530593
ROUNDS = 3
# It prints the seconds that CFR+ takes to bring the two best replies within CHIPS of each other. The checks
# of that, every tenth iteration, are not timed.
OPEN_SPIEL = f"""
import time, pyspiel
game, spent = pyspiel.load_game("leduc_poker"), 0.0
start = time.perf_counter()
solver = pyspiel.CFRPlusSolver(game)
while True:
    for _ in range(10):
        solver.evaluate_and_update_policy()
    spent += time.perf_counter() - start
    if pyspiel.nash_conv(game, solver.average_policy()) <= {CHIPS}:
        break
    start = time.perf_counter()
print(spent)
"""


def _seconds(game: str, metric: str, answer: float, within: float, **settings: Any) -> float:
    """A wrong answer has no time."""
    start = time.perf_counter()
    result = sim.solve(game, **settings)
    seconds = time.perf_counter() - start
    if abs(result.to_dict()["metrics"][metric]["value"] - answer) > within:
        sys.exit(f"{game}: {metric} should be {answer}")
    return seconds


def _seconds_in_c(program: Path) -> float:
    return float(json.loads(subprocess.check_output([program, "5", "4", "4"]))["seconds"])


def connect_four() -> Iterator[Ratio]:
    sim.solve("connect_four", rules={"columns": 3, "rows": 3})  # Compiles.
    with tempfile.TemporaryDirectory() as folder:
        program = fastest_c(HERE / "connect_four.c", Path(folder), lambda build: 1 / _seconds_in_c(build))
        ours, theirs = in_turn(
            partial(_seconds, "connect_four", "end.draw", 1, 1e-9, rules=BOARD),
            partial(_seconds_in_c, program),
            rounds=ROUNDS,
        )
    yield Ratio("Solving Connect Four, 5 by 4 / C", ours, theirs, "s", at_most=15)


def memory() -> Iterator[Ratio]:
    """What the process holds at its peak, beyond what it holds for a board of 3 by 3."""
    simulate("solve", "connect_four", "--set", "columns=3", "--set", "rows=3")  # Compiles.
    small, large = (
        peak_megabytes("solve", "connect_four", "--set", f"columns={columns}", "--set", f"rows={rows}")
        for columns, rows in ((3, 3), BOARD.values())
    )
    per_position = (large - small) * 2**20 / POSITIONS
    yield Ratio("Its memory for each position / 100 bytes", per_position, 100, "bytes", at_most=1)


def pig() -> Iterator[Ratio]:
    def run(games: float) -> float:
        return sim.run("pig", games=games, seed=1, threads=1).timing["play_seconds"]

    run(1)  # This and the next compile.
    sim.solve("pig", rules={"goal": 5})
    ours, sampled = in_turn(
        partial(_seconds, "pig", "win.seat1", PIG_VALUE, 1e-6), partial(run, 1e6), rounds=ROUNDS
    )
    yield Ratio("Solving Pig for two / a million games of it", ours, sampled, "s", at_most=10)


def leduc() -> Iterator[Ratio]:
    python = os.environ.get("PEERS_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import pyspiel"], capture_output=True).returncode:
        print("OpenSpiel is left out. Install it with: .venv/bin/pip install '.[peers]'", file=sys.stderr)
        return
    ours = partial(_seconds, str(HERE / "leduc.py"), "score.seat1", LEDUC_VALUE, CHIPS, precision=CHIPS)
    ours()  # Compiles.

    def theirs() -> float:
        return float(subprocess.run([python, "-c", OPEN_SPIEL], check=True, capture_output=True).stdout)

    our_seconds, their_seconds = in_turn(ours, theirs, rounds=1)
    yield Ratio("Leduc to 0.001 chips / OpenSpiel's CFR+", our_seconds, their_seconds, "s", at_most=1)


def measure() -> Iterator[Ratio]:
    yield from memory()  # It comes first, since a child's peak memory may count its parent's.
    yield from connect_four()
    yield from pig()
    yield from leduc()
