"""What `unfold` found, as data. docs/why.md says what each field of the JSON means."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from sim.results.facts import Facts, by_metric
from sim.results.records import ResultRecord


@dataclass(frozen=True)
class TrackRecord(ResultRecord):
    key: str
    name: str
    meaning: str


@dataclass(kw_only=True)
class UnfoldFacts(Facts):
    games_are_per_part = False

    tracks: list[TrackRecord] = field(default_factory=list)

    def keys(self, rows: pd.DataFrame) -> list[str]:
        return []

    def estimates(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> dict[str, object]:
        return {"metrics": by_metric(rows[rows["at"].isna()])} | super().estimates(rows, tables)


FACTS = UnfoldFacts
