"""What `sweep --each` found, as data. docs/commands.md says what each field of the JSON means."""

from dataclasses import dataclass, field

import pandas as pd

from sim.results.estimate import Estimate
from sim.results.facts import Facts, ForbiddenPoint, Thresholds
from sim.results.records import ResultRecord


@dataclass(frozen=True)
class RankedNumber(ResultRecord):
    """A number, with the one of its nudges that had the larger effect."""

    name: str
    verdict: str
    effect: Estimate  # The largest change, as a multiple of the least that matters.
    nudge: str
    metric: str  # The metric that changes most.
    change: Estimate


@dataclass(kw_only=True)
class EachFacts(Facts):
    each: list[str] = field(default_factory=list)  # The patterns.
    runs: int = 0  # One for the rules as they are, and one for each nudge.
    thresholds: Thresholds = field(default_factory=Thresholds)
    ranking: list[RankedNumber] = field(default_factory=list)
    refused: list[ForbiddenPoint] = field(default_factory=list)

    def keys(self, rows: pd.DataFrame) -> list[str]:
        return ["name", "way"]

    def heading(self, verb: str, rows: pd.DataFrame) -> str:
        return super().heading("sweep of each number", rows)


FACTS = EachFacts
