"""The facts and records of one experiment's games, which `run`, `where` and `compare` share."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from sim.results.estimate import Estimate
from sim.results.facts import Facts, by_metric
from sim.results.records import ResultRecord


@dataclass(frozen=True)
class Matchup(ResultRecord):
    """A role's share of the wins, in the games that it played with another role."""

    role: str
    opponent: str
    estimate: Estimate


@dataclass(frozen=True)
class JudgedShare(ResultRecord):
    """A seat's, player's or role's share of the wins, with the interval that its verdict used."""

    topic: str
    among: str  # The games that were counted, in words.
    fair: float  # NaN if the rivals are not due equal shares.
    named: bool  # Whether the finding is about this one.
    metric: str
    estimate: Estimate


@dataclass
class Timed:
    games: int  # The turns of events were noted only in this many games, from the first.
    turns: int  # Events after this turn are counted as if they came on it.


@dataclass(kw_only=True)
class RunFacts(Facts):
    games_are_per_part = False

    examples: dict[str, list[int]] | None = None
    kinds: list[int] | None = None  # For each player, the number of the first player with the same strategy.
    timed: Timed | None = None
    matchups: list[Matchup] | None = None

    def keys(self, rows: pd.DataFrame) -> list[str]:
        return []

    def estimates(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> dict[str, object]:
        return {"metrics": by_metric(rows)} if "metrics" in tables else {}

    def heading(self, verb: str, rows: pd.DataFrame) -> str:
        return super().heading("", rows)
