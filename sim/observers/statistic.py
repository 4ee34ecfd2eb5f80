"""A statistic is an observer's side in plain Python: what it needs, and the columns that it adds up."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from sim.engine.experiment import Experiment
from sim.engine.labels import Name
from sim.engine.match import Match
from sim.engine.observer import Observer
from sim.engine.rule_functions import RuleFunction
from sim.kit import layout
from sim.results.tally import GROUPS


@dataclass(frozen=True)
class Statistic:
    experiment: Experiment

    observer: ClassVar[type[Observer]]

    @property
    def key(self) -> tuple[str, ...]:
        """Words that tell its sums from any others of the same games, in a saved folder."""
        raise NotImplementedError

    @property
    def columns(self) -> Mapping[str, tuple[int, ...]]:
        """Each `NUMBERS` field of the observer that holds sums, with the sizes of one group's part of it."""
        return {}

    @property
    def rule_functions(self) -> list[RuleFunction]:
        """The game's functions that only this observer calls."""
        return []

    def ready(self, observer: Any, match: Match, games: range) -> None:
        """Fill in a new observer, before it watches these games."""
        for name, sizes in self.columns.items():
            setattr(observer, name, layout.scratch("q", GROUPS * math.prod(sizes)))

    def named(self, observer: Any) -> Iterable[tuple[Name, np.ndarray]]:
        """The sums for things that cannot be listed before they come up, such as each move's."""
        return ()

    def explain(self, index: int, error: Exception) -> None:
        """Game `index` failed. Raise a `GameError` if one of `rule_functions` is to blame."""
