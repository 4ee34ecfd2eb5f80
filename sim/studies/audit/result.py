"""What an audit found, as data. docs/commands.md says what each field of the JSON means."""

from dataclasses import dataclass, field

from sim.results.estimate import Estimate
from sim.results.facts import Facts, ForbiddenPoint, Thresholds
from sim.results.records import ResultRecord
from sim.text.commands import Command


@dataclass(frozen=True)
class Reading(ResultRecord):
    """Another reading of a ruling against the current one, at one number of players."""

    players: int
    ruling: str
    question: str
    current: str
    reading: str
    verdict: str
    effect: Estimate  # The largest change, as a multiple of the least that matters.
    metric: str  # The metric that changes most.
    change: Estimate
    arises: float  # The share of games in which the situation comes up.
    winner_changed: float
    unfinished: int
    command: Command
    meaning: str = ""  # What the reading means, if the game says.
    current_meaning: str = ""
    place: str = ""  # Where the rulebook has the passage.
    tested: bool = True  # Whether its situation is known to have come up.


@dataclass(kw_only=True)
class AuditFacts(Facts):
    thresholds: Thresholds = field(default_factory=Thresholds)
    refused: list[ForbiddenPoint] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)

    def commands(self) -> list[Command]:
        return [reading.command for reading in self.readings]


FACTS = AuditFacts
