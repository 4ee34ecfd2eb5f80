"""What `learn` found, as data. docs/commands.md says what each field of the JSON means."""

from dataclasses import dataclass, field

from sim.results.estimate import Estimate
from sim.results.facts import Facts
from sim.results.records import ResultRecord

ECHOING = 0.02  # A player that departs from its mentor in under this share of its decisions only echoes it.


@dataclass(frozen=True)
class CurvePoint(ResultRecord):
    decisions: int
    opponent: str
    metric: str
    estimate: Estimate


@dataclass(frozen=True)
class HabitRecord(ResultRecord):
    question: str
    answer: str
    metric: str
    estimate: Estimate
    when: str


@dataclass(frozen=True)
class DepartureRecord(ResultRecord):
    advised: str  # Empty for all decisions together.
    instead: str
    metric: str
    estimate: Estimate


@dataclass(kw_only=True)
class LearnFacts(Facts):
    effort: float = 0.0
    training_seed: int = 0
    against: str = ""  # Empty if it trained against itself.
    builds_on: str = ""  # Empty if it builds on no strategy.
    decisions: int = 0
    stake: str = ""  # The metric that tells better from worse.
    contested: bool = False
    curve: list[CurvePoint] = field(default_factory=list)
    habits: list[HabitRecord] = field(default_factory=list)
    departures: list[DepartureRecord] = field(default_factory=list)

    @property
    def only_echoes(self) -> bool:
        """Whether it makes nearly every move of the strategy that it builds on."""
        return any(not one.advised and one.estimate.value < ECHOING for one in self.departures)


FACTS = LearnFacts
