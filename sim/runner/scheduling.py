"""Cutting jobs into blocks, and adding the blocks up in order.

How the blocks are cut depends on the clock, but nothing else does: totals add exactly, what is done of a
job is always its first so many games, and a job can stop early only at the counts of `next_check`.
"""

import itertools
import time
from collections import deque
from collections.abc import Callable, Generator, Hashable, Sequence
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from sim.observers.block import LARGEST_BLOCK
from sim.runner.job import Job, Keep
from sim.runner.total import Total
from sim.runner.workers import BlockRequest, BlockResult, Threads, Workers
from sim.system.threads import GLANCE

LARGEST_KEPT = 2**15  # A block with a row for each game is short, since several wait in memory.
PLAY_TO_OVERHEAD = 8  # Where a block is slow to start, it is made longer.
GROWTH = 64  # A block is at most this many times the last, since a few games say little of the pace.
CHECKS = (200, 250, 320, 400, 500, 640, 800, 1000, 1250, 1600)  # And ten times these, and so on.

Until = Callable[[Job, Total], bool]  # Whether a job, with this total, has had games enough.


def next_check(done: int, stride: int) -> int:
    """The first count beyond `done` at which a job may stop early. Each seating has had as many games."""
    counts = (count * 10**power for power in itertools.count() for count in CHECKS)
    return next(whole for count in counts if (whole := -(-count // stride) * stride) > done)


@dataclass(eq=False)
class JobRun:
    """A job on its way to `games` games, or to the first check at which `until` holds."""

    job: Job
    games: int
    until: Until | None = None
    total: Total | None = None  # It adds up the games that are done.
    seconds: float = 0.0  # This job's share of the time on the clock.
    keep: Keep | None = None
    finished: bool = field(init=False)

    def __post_init__(self) -> None:
        self._check_finished()

    @property
    def done(self) -> int:
        return 0 if self.total is None else self.total.games

    @property
    def decisions_ahead(self) -> float:
        """Going by the games so far. A job that may stop early is expected to last as long again."""
        if not (self.total and self.done):
            return 0
        games = min(self.games - self.done, self.done) if self.until else self.games - self.done
        return self.job.decisions_in(self.total) / self.done * games

    def add(self, block: BlockResult) -> None:
        if self.keep:
            for rows in block.rows:
                self.keep(*rows)
        assert block.total
        self.total = block.total if self.total is None else self.total + block.total
        self._check_finished()

    def limit(self, lo: int) -> int:
        """Where a block that starts at `lo` must end, at the latest."""
        return min(self.games, next_check(lo, self.job.stride)) if self.until else self.games

    def _check_finished(self) -> None:
        at_check = self.done > 0 and self.limit(self.done - 1) == self.done
        self.finished = self.done >= self.games
        if self.until and self.total and at_check and not self.finished:
            self.finished = self.until(self.job, self.total)


@dataclass(eq=False)
class _Lane:
    """The blocks of one job run that are under way."""

    job_run: JobRun
    issued: int
    kind: Hashable  # Equal for jobs whose games probably take about as long.
    size: int
    paced: bool = False  # Whether a block has been long enough to show how fast the games go.
    blocks: dict[int, BlockResult | None] = field(default_factory=dict)  # By first index, until added.

    @property
    def sure(self) -> bool:
        """Whether another block would be of the right size, and certainly wanted."""
        return not self.blocks or (self.paced and self.issued < self.job_run.limit(self.job_run.done))


class Runner:
    """Plays job runs side by side, earlier ones first, so that no thread waits for a job to end."""

    def __init__(self, job_runs: Sequence[JobRun], workers: Workers) -> None:
        self._workers = workers
        self._waiting = deque(job_run for job_run in job_runs if not job_run.finished)
        self._lanes: list[_Lane] = []
        self._inbox: SimpleQueue[tuple[_Lane, BlockRequest, BlockResult]] = SimpleQueue()
        self._in_flight = 0
        self._sizes: dict[Hashable, int] = {}
        self._failure: BaseException | None = None

    def play(self, compiling: Callable[[], None]) -> Generator[JobRun | None, None, None]:
        """Yield each job run as it advances, and None now and then while none does. Close it to stop.

        Of the games that fail, the lowest of the earliest job is the one reported.
        """
        if not self._waiting:
            return
        try:
            self._workers.prepare([job_run.job for job_run in self._waiting], compiling)
            clock = time.perf_counter()
            while self._lanes or self._waiting:
                self._issue()
                if job_run := self._receive():
                    before, clock = clock, time.perf_counter()
                    job_run.seconds += clock - before
                yield job_run
        finally:
            self._workers.cancel()
        if self._failure:
            raise self._failure

    def _issue(self) -> None:
        # Each worker has a block in hand and one to follow. Blocks that wait for a slow one before them
        # are limited too, which keeps memory constant.
        workers = max(1, self._workers.count())
        while self._in_flight < 2 * workers and (lane := self._choose(most_blocks=4 * workers)):
            self._submit(lane, workers)

    def _choose(self, most_blocks: int) -> _Lane | None:
        lanes = [
            lane
            for lane in self._lanes
            if lane.issued < lane.job_run.games and len(lane.blocks) < most_blocks
        ]
        if sure := next((lane for lane in lanes if lane.sure), None):
            return sure
        if self._waiting and len(self._lanes) < most_blocks:
            return self._begin(self._waiting.popleft())
        return lanes[0] if lanes else None

    def _begin(self, job_run: JobRun) -> _Lane:
        """Start a job with smaller blocks than the last like it had, since an option can slow a game."""
        experiments = job_run.job.experiments
        kind = tuple(
            (experiment.code, *(player.budget for player in experiment.lineup)) for experiment in experiments
        )
        self._lanes.append(_Lane(job_run, job_run.done, kind, max(1, self._sizes.get(kind, 1) // 8)))
        return self._lanes[-1]

    def _submit(self, lane: _Lane, workers: int) -> None:
        job_run, lo, size = lane.job_run, lane.issued, lane.size
        if not self._waiting:  # The last blocks shrink, so that the workers finish together.
            left = sum(other.job_run.games - other.issued for other in self._lanes)
            size = min(size, max(size // 8, left // (2 * workers), 1))
        hi, keeps_rows = min(lo + size, job_run.limit(lo)), job_run.keep is not None
        task = BlockRequest(job_run.job, lo, hi, keeps_rows, job_run.decisions_ahead / workers)
        lane.issued, lane.blocks[lo] = task.hi, None
        self._in_flight += 1
        self._workers.submit(task, lambda block: self._inbox.put((lane, task, block)))

    def _receive(self) -> JobRun | None:
        try:
            lane, task, block = self._inbox.get(timeout=GLANCE)
        except Empty:
            return None
        self._in_flight -= 1
        if lane not in self._lanes:  # It is past a stop or a failure.
            return None
        lane.blocks[task.lo] = block
        if not block.error:
            self._pace(lane, task, block.seconds - block.overhead, block.overhead)
        job_run = lane.job_run
        while not job_run.finished and (ready := lane.blocks.get(job_run.done)):
            if ready.error:
                self._fail(lane, ready.error)
                break
            del lane.blocks[job_run.done]
            job_run.add(ready)
        if job_run.finished:
            self._lanes.remove(lane)
        return job_run

    def _pace(self, lane: _Lane, task: BlockRequest, seconds: float, overhead: float) -> None:
        games, wanted = task.hi - task.lo, self._workers.block_seconds
        largest = LARGEST_KEPT if task.rows else LARGEST_BLOCK * max(1, round(wanted / Threads.block_seconds))
        wanted *= max(1, len(task.job.experiments) / 2)  # Each of a block's experiments takes time to start.
        wanted = max(wanted, min(PLAY_TO_OVERHEAD * overhead, 8 * wanted))
        fitting = max(1, min(int(games * wanted / max(seconds, 1e-9)), largest))
        # A short block is mostly overhead, so it can show that games are fast, but not that they are slow.
        size = min(fitting, games * GROWTH)
        lane.size = max(size, lane.size) if seconds < wanted / 4 else size
        lane.paced = lane.paced or size <= 16 * games
        self._sizes[lane.kind] = lane.size

    def _fail(self, lane: _Lane, error: BaseException) -> None:
        """Drop this job run and the later ones. An earlier one may yet fail, and would take its place."""
        self._failure = error
        del self._lanes[self._lanes.index(lane) :]
        self._waiting.clear()
