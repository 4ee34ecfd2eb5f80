"""What balancing found, as data. docs/commands.md says what each field of the JSON means."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from sim.results.estimate import Estimate
from sim.results.facts import Facts, ForbiddenPoint, by_metric
from sim.results.records import ResultRecord
from sim.text.commands import NO_COMMAND, Command
from sim.text.values import Value


@dataclass(frozen=True)
class TargetRecord(ResultRecord):
    """A target or the objective, at one number of players."""

    players: int
    target: str
    metric: str
    least: float  # NaN if there is no such bound.
    most: float
    before: Estimate
    estimate: Estimate
    met: bool

    @property
    def is_objective(self) -> bool:
        return math.isnan(self.least) and math.isnan(self.most)


@dataclass(frozen=True)
class CandidateRecord(ResultRecord):
    """One candidate's figure for one target."""

    rank: int
    candidate: str
    changes: int
    distance: float
    status: str
    games: int
    players: int
    metric: str
    estimate: Estimate


@dataclass(frozen=True)
class RunnerUp(ResultRecord):
    changes: dict[str, Value]
    status: str


@dataclass
class Searched:
    method: str = ""
    points: int = 0
    tried: int = 0
    games: int = 0


@dataclass
class Confirmation:
    seed: int | None = None
    candidates: int = 0
    games: int = 0
    players: int = 0


@dataclass(kw_only=True)
class BalanceFacts(Facts):
    best: dict[str, Value] = field(default_factory=dict)
    met: bool = False
    changes: dict[str, Value] = field(default_factory=dict)
    adopt: Command = NO_COMMAND
    targets: list[TargetRecord] = field(default_factory=list)
    runners_up: list[RunnerUp] = field(default_factory=list)
    search: Searched = field(default_factory=Searched)
    confirming: Confirmation = field(default_factory=Confirmation)
    refused: list[ForbiddenPoint] = field(default_factory=list)
    current: dict[str, Value] | None = None  # What the changes replace.

    def commands(self) -> list[Command]:
        return [self.adopt]

    def keys(self, rows: pd.DataFrame) -> list[str]:
        return ["players"] if isinstance(self.players, list) else []

    def estimates(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> dict[str, object]:
        metrics = {"metrics": by_metric(tables["metrics"])} if "metrics" in tables else {}
        return metrics | super().estimates(rows, tables)


FACTS = BalanceFacts
