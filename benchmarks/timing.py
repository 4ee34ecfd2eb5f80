"""What the benchmarks share. Every target is a ratio of two things measured in turn, in one run."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SIMULATE = str(Path(sys.executable).with_name("simulate"))
ROUNDS = 5


@dataclass(frozen=True)
class Ratio:
    """`ours` over `yardstick`, both in `unit`. It should be `at_least` or `at_most` its target."""

    name: str
    ours: float
    yardstick: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def value(self) -> float:
        return self.ours / self.yardstick

    @property
    def met(self) -> bool:
        return (self.at_least or 0) <= self.value <= (self.at_most or float("inf"))


def in_turn(*measures: Callable[[], float], rounds: int = ROUNDS) -> list[float]:
    """The mean of each measure. They take turns, so that a slow spell of the machine falls on all alike.

    A shared machine swings between two speeds, and a median would jump from one to the other.
    """
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.fmean(column) for column in zip(*results, strict=True)]


def seconds(command: Sequence[str], **options: Any) -> float:
    """How long a whole process takes."""
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, **options)
    return time.perf_counter() - start


def simulate(*arguments: str) -> Any:
    """The JSON that `simulate` prints."""
    done = subprocess.run([SIMULATE, *arguments, "--format", "json"], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def games_a_second(*arguments: str) -> float:
    answer = simulate(*arguments)
    return float(answer["games"] / answer["timing"]["play_seconds"])


def peak_megabytes(*arguments: str) -> float:
    """The most memory that one run of `simulate` held."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen([SIMULATE, *arguments], stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
