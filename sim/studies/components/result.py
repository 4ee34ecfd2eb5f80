"""What a study of cards found, as data. docs/commands.md says what each field of the JSON means."""

import math
from dataclasses import dataclass, field

from sim.results.estimate import Estimate
from sim.results.facts import Facts
from sim.results.records import ResultRecord
from sim.studies.moves.result import PairRecord, PlanUse


@dataclass(frozen=True)
class FlaggedCard(ResultRecord):
    table: str
    component: str
    verdict: str


@dataclass(frozen=True)
class CardRecord(ResultRecord):
    table: str
    component: str
    copies: int
    estimate: Estimate  # Its worth, with the interval that the verdict used.
    verdict: str
    by_worth: str = ""  # The verdict on its worth alone. Release 0.1.0 had no other.
    drawn: float = math.nan
    played: float = math.nan
    never_played: bool = False


@dataclass(kw_only=True)
class ComponentsFacts(Facts):
    games_are_per_part = False

    method: str = ""
    threshold: float = 0.0
    flagged: list[FlaggedCard] = field(default_factory=list)
    # From here on, the fields are set only if players take cards, and are as in `MovesFacts`.
    stake: str | None = None
    loss_threshold: float | None = None
    candidates: int | None = None
    pairs: list[PairRecord] | None = None
    plans: list[PlanUse] | None = None


FACTS = ComponentsFacts
