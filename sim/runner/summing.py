"""A job that adds up the columns of any statistics, such as the card counts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.engine.block import Stop, observe, prepare
from sim.engine.experiment import Experiment
from sim.engine.observers.cards import CardCounts
from sim.engine.observers.endings import EndingCounts
from sim.engine.observers.statistic import Statistic
from sim.engine.observers.tallying import StandardCounts
from sim.kit import layout
from sim.runner.job import Keep, digest
from sim.tally import GROUPS


@dataclass(frozen=True, eq=False)
class Sums:
    columns: Mapping[str, np.ndarray]  # Of whole numbers, by group first. `endings` is always among them.
    examples: Mapping[str, int]  # The lowest index with each ending.

    def __getitem__(self, column: str) -> np.ndarray:
        return self.columns[column]

    @property
    def games(self) -> int:
        return int(self["endings"].sum())

    def __add__(self, other: "Sums") -> "Sums":
        lowest_last = sorted([*self.examples.items(), *other.examples.items()], reverse=True)
        return Sums({name: self[name] + other[name] for name in self.columns}, dict(lowest_last))

    def to_json(self) -> dict[str, Any]:
        sums = [column.ravel().tolist() for column in self.columns.values()]
        return {"sums": sums, "examples": dict(sorted(self.examples.items()))}


class SumsJob:
    """Statistics of one experiment. It plays the very games that a run of the experiment plays."""

    def __init__(self, *statistics: Statistic) -> None:
        self.experiment = statistics[0].experiment
        self.experiments: tuple[Experiment, ...] = (self.experiment,)
        self.statistics, self.stride = statistics, self.experiment.seatings
        self._endings = EndingCounts(self.experiment)
        self._summed = [self._endings, *statistics]

    @property
    def key(self) -> str:
        return digest([*(word for each in self.statistics for word in each.key), self.experiment.key])

    def prepare(self, compiling: Callable[[], None]) -> None:
        prepare(self.experiment, compiling, self._summed)

    def play(self, lo: int, hi: int, stop: Stop | None = None, keep: Keep | None = None) -> Sums:
        games, standard = range(lo, hi), StandardCounts(self.experiment, keeps_rows=True)
        statistics = [*self._summed, standard] if keep else self._summed
        observers = observe(self.experiment, statistics, games, self.stride, stop)
        if keep:
            keep(0, lo, standard.rows(observers[-1], games))
        sums = [
            layout.as_array(getattr(observer, name))
            for statistic, observer in zip(statistics, observers, strict=True)
            for name in statistic.columns
        ]
        return self.from_json({"sums": sums, "examples": self._endings.examples(observers[0])})

    def from_json(self, data: Mapping[str, Any]) -> Sums:
        sizes = {name: sizes for each in self._summed for name, sizes in each.columns.items()}
        columns = {
            name: np.asarray(sums, np.int64).reshape(GROUPS, *sizes[name])
            for name, sums in zip(sizes, data["sums"], strict=True)
        }
        return Sums(columns, dict(data["examples"]))


class CardJob(SumsJob):
    def __init__(self, experiment: Experiment, table: str) -> None:
        self.table, self.counts = table, CardCounts(experiment, table)
        super().__init__(self.counts)
