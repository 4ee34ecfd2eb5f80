"""Where trainings run: on this machine's threads, or on a cluster. The players are the same on either."""

from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from sim.engine.experiment import Experiment
from sim.learning.actor_critic import SHARDS
from sim.learning.trainer import ThreadPool
from sim.runner.job import Job
from sim.runner.workers import usable_cores
from sim.system.threads import GLANCE, in_thread
from sim.system.watcher import Watcher

if TYPE_CHECKING:
    from sim.runner.cluster import Cluster

T = TypeVar("T")
Progress = Callable[[float], None]
Task = Callable[[ThreadPool, Progress], T]  # It must be fit to pickle.


@dataclass(frozen=True)
class Resources:
    threads: int
    watcher: Watcher
    cluster: "Cluster | None" = None
    sharers: int = 1  # So many trainings are running side by side.

    def run(self, task: Task[T], table: Experiment, progress: Progress) -> T:
        """Do a task that plays the game of `table`."""
        if not self.cluster:
            with closing(ThreadPool(max(1, self.threads // self.sharers))) as pool:
                return task(pool, progress)
        return self.cluster.run(
            lambda threads: partial(_on_a_worker, task, max(1, threads // self.sharers)),
            Job((table.at_random(0),)),  # Its learner has nothing to play with yet.
            self.watcher.compiling,
        )

    def each(self, calls: Sequence[Callable[["Resources"], T]]) -> list[T]:
        """Make independent calls, side by side if there are more processors than one training can use."""
        if len(calls) < 2 or not (self.cluster or self.threads // self.sharers > SHARDS):
            return [call(self) for call in calls]
        shared = replace(self, sharers=self.sharers * len(calls))
        outcomes = [in_thread(partial(call, shared)) for call in calls]
        for outcome in outcomes:
            while wait([outcome], GLANCE).not_done:
                pass
            outcome.result()
        return [outcome.result() for outcome in outcomes]


def _on_a_worker(task: Task[T], threads: int) -> T:
    with closing(ThreadPool(min(threads, usable_cores()))) as pool:
        return task(pool, lambda share: None)
