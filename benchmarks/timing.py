"""What the benchmarks share. Every target is a ratio of two things measured in turn, in one run.

Each round gives a ratio of its own, so that a slow spell of the machine falls on both of its sides.
The figure is the median of those ratios, and its spread is from the least of them to the greatest.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

SIMULATE = str(Path(sys.executable).with_name("simulate"))
ROUNDS = 5
_PEAK_OF_A_CHILD = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


Readings = float | list[float]  # One for each round, if it was measured more than once.


def _by_round(readings: Readings) -> list[float]:
    return readings if isinstance(readings, list) else [readings]


@dataclass(frozen=True)
class Ratio:
    """`ours` over `yardstick`, both in `unit`. It should be `at_least` or `at_most` its target."""

    name: str
    ours: Readings
    yardstick: Readings
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def rounds(self) -> list[float]:
        return [a / b for a, b in zip(_by_round(self.ours), _by_round(self.yardstick), strict=True)]

    @property
    def value(self) -> float:
        return statistics.median(self.rounds)

    @property
    def sides(self) -> list[float]:
        """The median of each side by itself, to show its size."""
        return [statistics.median(_by_round(side)) for side in (self.ours, self.yardstick)]

    @property
    def met(self) -> bool:
        return (self.at_least or 0) <= self.value <= (self.at_most or float("inf"))


def in_turn(*measures: Callable[[], float], rounds: int = ROUNDS) -> list[list[float]]:
    """Each measure's reading in each round. Every other round goes backwards, so none is always first."""
    readings: list[list[float]] = [[] for _ in measures]
    order = list(zip(measures, readings, strict=True))
    for _ in range(rounds):
        for measure, its_readings in order:
            its_readings.append(measure())
        order.reverse()
    return readings


def training_seeds() -> list[int]:
    return [int(seed) for seed in os.environ.get("TRAINING_SEEDS", "1 2 3").split()]


def seconds(command: Sequence[str], **options: Any) -> float:
    """How long a whole process takes."""
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, **options)
    return time.perf_counter() - start


def simulate(*arguments: str, program: str = SIMULATE) -> Any:
    """The JSON that `simulate` prints."""
    done = subprocess.run([program, *arguments, "--format", "json"], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def games_a_second(*arguments: str, program: str = SIMULATE) -> float:
    answer = simulate(*arguments, program=program)
    return float(answer["games"] / answer["timing"]["play_seconds"])


def linking(is_on: bool) -> AbstractContextManager[object]:
    """Within it, every run has its rules linked into its loop, or none has, however long it is."""
    return patch.dict(os.environ, {"PLAYTESTER_LINK": str(int(is_on))})


def peak_megabytes(*arguments: str, program: str = SIMULATE) -> float:
    """The most memory that one run of `simulate` held.

    A child's peak begins at its parent's size, and this process may be large. So a small one starts the run.
    """
    peak = subprocess.check_output([sys.executable, "-c", _PEAK_OF_A_CHILD, program, *arguments])
    return int(peak) / (2**20 if sys.platform == "darwin" else 2**10)
