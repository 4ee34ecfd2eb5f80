"""A job that adds up the columns of any statistics, such as the card counts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sim.engine.experiment import Experiment
from sim.engine.labels import Name
from sim.kit import layout
from sim.observers.block import Stop, observe, prepare
from sim.observers.cards import CardCounts
from sim.observers.endings import EndingCounts
from sim.observers.statistic import Statistic
from sim.observers.tallying import StandardCounts
from sim.results.tally import GROUPS
from sim.runner.job import Keep, digest


@dataclass(frozen=True, eq=False)
class Sums:
    columns: Mapping[str, np.ndarray]  # Of whole numbers, by group first. `endings` is always among them.
    examples: Mapping[str, int]  # The lowest index with each ending.
    named: Mapping[Name, np.ndarray] = field(default_factory=dict)  # In the order of their names.

    def __getitem__(self, column: str) -> np.ndarray:
        return self.columns[column]

    @property
    def games(self) -> int:
        return int(self["endings"].sum())

    def __add__(self, other: "Sums") -> "Sums":
        lowest_last = sorted([*self.examples.items(), *other.examples.items()], reverse=True)
        columns = {name: _sum(self[name], other[name]) for name in self.columns}
        return Sums(columns, dict(lowest_last), _by_name([*self.named.items(), *other.named.items()]))

    def to_json(self) -> dict[str, Any]:
        sums = [column.ravel().tolist() for column in self.columns.values()]
        named = [[name, each.shape, each.ravel().tolist()] for name, each in self.named.items()]
        examples = dict(sorted(self.examples.items()))
        return {"sums": sums, "examples": examples} | ({"named": named} if named else {})


def _sum(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """In Python's own integers, once 64 bits might not hold it."""
    if first.dtype != object and max(abs(first).max(initial=0), abs(second).max(initial=0)) >= 2**62:
        first = first.astype(object)
    return first + second


def _array(numbers: Any) -> np.ndarray:
    try:
        return np.asarray(numbers, np.int64)
    except OverflowError:
        return np.asarray(numbers, object)


def _by_name(parts: Iterable[tuple[Name, np.ndarray]]) -> dict[Name, np.ndarray]:
    found: dict[Name, np.ndarray] = {}
    for name, sums in parts:
        found[name] = _sum(found[name], sums) if name in found else sums
    return {name: found[name] for name in sorted(found)}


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
        total = self.from_json({"sums": sums, "examples": self._endings.examples(observers[0])})
        named = (each.named(observer) for each, observer in zip(statistics, observers, strict=True))
        return replace(total, named=_by_name(pair for pairs in named for pair in pairs))

    def from_json(self, data: Mapping[str, Any]) -> Sums:
        sizes = {name: sizes for each in self._summed for name, sizes in each.columns.items()}
        columns = {
            name: _array(sums).reshape(GROUPS, *sizes[name])
            for name, sums in zip(sizes, data["sums"], strict=True)
        }
        named = {tuple(name): _array(sums).reshape(shape) for name, shape, sums in data.get("named", ())}
        return Sums(columns, dict(data["examples"]), named)


class CardJob(SumsJob):
    def __init__(self, experiment: Experiment, table: str) -> None:
        self.table, self.counts = table, CardCounts(experiment, table)
        super().__init__(self.counts)
