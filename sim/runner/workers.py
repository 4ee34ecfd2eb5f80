"""Who plays the blocks: the threads of this process, or anything that behaves like them."""

import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Protocol

from sim.observers.block import Stop, clock
from sim.runner.job import GameRows, Job
from sim.runner.total import Total
from sim.system.threads import interruptibly, start_thread


@dataclass(frozen=True)
class BlockRequest:
    """A block to play."""

    job: Job
    lo: int
    hi: int
    rows: bool = False
    decisions_ahead: float = 0  # About how many each worker has yet to make in this job.


@dataclass
class BlockResult:
    """A block played, or the error that stopped it."""

    total: Total | None = None
    seconds: float = 0.0
    rows: list[tuple[int, int, GameRows]] = field(default_factory=list)
    error: BaseException | None = None
    overhead: float = 0.0  # Of its seconds, those that a block of any size would take.


Deliver = Callable[[BlockResult], None]


class Workers(Protocol):
    block_seconds: float  # How long a block should take.

    def count(self) -> int:
        """How many blocks can be played at once just now."""

    def prepare(self, jobs: Sequence[Job], compiling: Callable[[], None]) -> None:
        """Return once the jobs are compiled."""

    def submit(self, task: BlockRequest, deliver: Deliver) -> None:
        """Play a block soon, and call `deliver` from any thread."""

    def cancel(self) -> None:
        """Give up the blocks not yet delivered, without waiting for them."""

    def close(self) -> None: ...


def prepare_all(jobs: Sequence[Job], compiling: Callable[[], None] = lambda: None) -> None:
    for job in jobs:
        job.prepare(compiling)


def run_task(task: BlockRequest, stop: Stop | None) -> BlockResult:
    outcome, start, readying = BlockResult(), time.perf_counter(), clock.readying
    keep = (lambda *rows: outcome.rows.append(rows)) if task.rows else None
    try:
        outcome.total = task.job.play(task.lo, task.hi, stop, keep, task.decisions_ahead)
    except BaseException as error:  # Even a game's `sys.exit` must reach whoever waits for this block.
        outcome.error = error
    outcome.seconds, outcome.overhead = time.perf_counter() - start, clock.readying - readying
    return outcome


class Threads:
    """A pool of daemon threads. `concurrent.futures` would wait for ever on a game stuck in a loop."""

    block_seconds = 0.25

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._open()

    def _open(self) -> None:
        self._tasks: SimpleQueue[tuple[BlockRequest, Deliver] | None] = SimpleQueue()
        self._stop, self._started = Stop(), 0

    def count(self) -> int:
        return self._threads

    def prepare(self, jobs: Sequence[Job], compiling: Callable[[], None]) -> None:
        interruptibly(lambda: prepare_all(jobs, compiling))

    def submit(self, task: BlockRequest, deliver: Deliver) -> None:
        self._tasks.put((task, deliver))
        if self._started < self._threads:
            self._started += 1
            start_thread(partial(_serve, self._tasks, self._stop))

    def cancel(self) -> None:
        self._stop.set()
        with suppress(Empty):
            while True:
                self._tasks.get_nowait()
        for _ in range(self._started):
            self._tasks.put(None)
        self._open()

    close = cancel


def _serve(tasks: SimpleQueue[tuple[BlockRequest, Deliver] | None], stop: Stop) -> None:
    for task, deliver in iter(tasks.get, None):
        deliver(run_task(task, stop))


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that this process may run on, or its container's quota if that is less."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # No such file, or a quota of "max".
            quota, period = (int(word) for name in files for word in (cgroup / name).read_text().split())
            if quota > 0 and period > 0:
                return min(cores, math.ceil(quota / period))
    return cores
