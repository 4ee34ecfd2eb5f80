"""What a comparison found, as data. docs/commands.md says what each field of the JSON means."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from sim.results.estimate import Estimate
from sim.results.facts import Facts, Thresholds
from sim.results.records import ResultRecord
from sim.studies.shared.result import RunFacts, Timed
from sim.text.values import Value


@dataclass(frozen=True)
class Change(ResultRecord):
    """A metric on both sides of a change, and the difference."""

    before: float
    after: float
    metric: str
    estimate: Estimate


@dataclass(kw_only=True)
class CompareFacts(Facts):
    kinds: list[int] | None = None  # `kinds` and `timed` are known only when saved runs are compared.
    timed: Timed | None = None
    with_: dict[str, Value] = field(default_factory=dict)
    thresholds: Thresholds = field(default_factory=Thresholds)
    after: RunFacts = field(default_factory=RunFacts)
    paired: bool = False

    @property
    def sides(self) -> Sequence[Facts]:
        return [self, self.after]

    def keys(self, rows: pd.DataFrame) -> list[str]:
        return []


FACTS = CompareFacts
