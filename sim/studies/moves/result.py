"""What a study of moves found, as data. docs/commands.md says what each field of the JSON means."""

from dataclasses import dataclass, field

from sim.results.estimate import Estimate
from sim.results.facts import Facts
from sim.results.records import ResultRecord

MATTERS = 0.02  # The least change in a win chance that matters, when a move is banned.


@dataclass(frozen=True)
class FlaggedMove(ResultRecord):
    move: str
    verdict: str


@dataclass(frozen=True)
class LossRecord(ResultRecord):
    """What a ban on a move or a card costs, with the interval that its verdict used."""

    name: str
    verdict: str
    estimate: Estimate


@dataclass(frozen=True)
class PairRecord(ResultRecord):
    """Two moves or cards that were banned together."""

    first: str
    second: str
    summed: float  # The two single losses, added.
    joint: float
    verdict: str
    estimate: Estimate  # The joint loss less the summed one.


@dataclass(frozen=True)
class PlanUse(ResultRecord):
    """What one plan makes of a move or a card."""

    name: str
    plan: str  # As -s gives it.
    verdict: str
    estimate: Estimate  # What a ban on it costs that plan.


@dataclass(kw_only=True)
class MovesFacts(Facts):
    stake: str = ""  # The metric that the verdicts rest on.
    threshold: float = 0.0
    flagged: list[FlaggedMove] = field(default_factory=list)
    candidates: int = 0  # How many moves were also banned in pairs.
    pairs: list[PairRecord] = field(default_factory=list)
    plans: list[PlanUse] | None = None  # Only with `plan=best`.


FACTS = MovesFacts
