"""The facts of each study, in the order of its JSON. docs/commands.md says what they mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from sim.results.facts import Facts, Records, by_metric
from sim.text.values import Value

AVERAGE_RATING = 1500
MOST_CHIEF = 5  # The concerns that a review opens with.
MATTERS = 0.02  # The least change in a win chance that does, when a move is banned.


@dataclass
class Timed:
    games: int  # The first so many, in which the turns of events were noted.
    turns: int  # This one stands for all later ones too.


@dataclass
class RunFacts(Facts):
    each = False

    examples: dict[str, list[int]] | None = None
    kinds: list[int] | None = None  # For each player, the first who is the same.
    timed: Timed | None = None
    matchups: Records | None = None

    def keys(self, rows: pd.DataFrame) -> list[Any]:
        return []

    def estimates(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
        return {"metrics": by_metric(rows)} if "metrics" in tables else {}

    def heading(self, verb: str, rows: pd.DataFrame) -> str:
        return super().heading("", rows)


@dataclass
class WhereFacts(RunFacts):
    where: str = ""
    matched: int = 0  # Of the games that were played.


@dataclass
class ByFacts(Facts):
    each = False

    by: str
    where: str | None
    setups: Records  # Ranked.

    def keys(self, rows: pd.DataFrame) -> list[Any]:
        return ["setup"]

    def heading(self, verb: str, rows: pd.DataFrame) -> str:
        return super().heading(f"by {self.by}", rows)


@dataclass
class ReplayFacts(Facts):
    index: int
    frames: Records
    seats: list[str]
    turns: int = 0
    ending: str = ""
    # With --with: the `name`, `command`, `ending` and `frames` of either game, and the frame where they part.
    readings: Records = field(default_factory=list)
    parts_at: int | None = None


@dataclass
class SweepFacts(Facts):
    varied: list[str]
    refused: Records
    headlines: list[str]

    def keys(self, rows: pd.DataFrame) -> list[Any]:
        return self.varied


@dataclass
class Thresholds:
    """The least changes that matter: in a share, and in the mean length as a fraction of itself."""

    share: float = 0.01
    length: float = 0.02


@dataclass
class CompareFacts(Facts):
    kinds: list[int] | None  # This and the next come only from saved runs.
    timed: Timed | None
    with_: dict[str, Value]
    thresholds: Thresholds
    after: RunFacts
    paired: bool

    @property
    def sides(self) -> Sequence[Facts]:
        return [self, self.after]

    def keys(self, rows: pd.DataFrame) -> list[Any]:
        return []


@dataclass
class AuditFacts(Facts):
    thresholds: Thresholds
    refused: Records
    readings: Records


@dataclass
class TournamentFacts(Facts):
    deals: int
    ladder: bool
    contested: bool
    stake: str  # The metric that ranks the strategies.


@dataclass
class Searched:
    method: str
    points: int
    tried: int
    games: int


@dataclass
class Confirmation:
    seed: int | None
    candidates: int
    games: int
    players: int


@dataclass
class BalanceFacts(Facts):
    best: dict[str, Value]
    met: bool
    changes: dict[str, Value]
    adopt: str
    targets: Records
    runners_up: Records
    search: Searched
    confirming: Confirmation
    refused: Records
    current: dict[str, Value] | None = None  # What the changes replace.

    def keys(self, rows: pd.DataFrame) -> list[Any]:
        return ["players"] if isinstance(self.players, list) else []

    def estimates(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
        metrics = {"metrics": by_metric(tables["metrics"])} if "metrics" in tables else {}
        return metrics | super().estimates(rows, tables)


@dataclass
class ComponentsFacts(Facts):
    each = False

    method: str
    threshold: float
    flagged: Records
    stake: str | None = None  # These are of cards that players take, as in `MovesFacts`.
    loss_threshold: float | None = None
    candidates: int | None = None
    pairs: Records | None = None


@dataclass
class LearnFacts(Facts):
    effort: float
    training_seed: int
    against: str  # Empty if it trained against itself.
    decisions: int
    stake: str  # The metric that tells better from worse.
    contested: bool
    curve: Records
    habits: Records


@dataclass
class MovesFacts(Facts):
    stake: str  # The metric that the verdicts rest on.
    threshold: float
    flagged: Records
    candidates: int  # How many moves were also banned in pairs.
    pairs: Records


@dataclass
class UnfoldFacts(Facts):
    each = False

    tracks: Records

    def keys(self, rows: pd.DataFrame) -> list[Any]:
        return []

    def estimates(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
        return {"metrics": by_metric(rows[rows["at"].isna()])} | super().estimates(rows, tables)


@dataclass
class ReviewFacts(Facts):
    each = False

    concerns: Records  # The worst first.
    parts: Records

    def heading(self, verb: str, rows: pd.DataFrame) -> str:
        return Facts.heading(replace(self, games=0), verb, rows)


FACTS: dict[str, type[Facts]] = {
    "run": RunFacts,
    "where": WhereFacts,
    "by": ByFacts,
    "replay": ReplayFacts,
    "sweep": SweepFacts,
    "compare": CompareFacts,
    "audit": AuditFacts,
    "tournament": TournamentFacts,
    "balance": BalanceFacts,
    "components": ComponentsFacts,
    "moves": MovesFacts,
    "unfold": UnfoldFacts,
    "learn": LearnFacts,
    "review": ReviewFacts,
}
