"""What a tournament found, as data. docs/strategies.md says what each field of the JSON means."""

from dataclasses import dataclass

from sim.results.estimate import Estimate
from sim.results.facts import Facts
from sim.results.records import ResultRecord


@dataclass(frozen=True)
class Rung(ResultRecord):
    """A rung of a ladder against the one below: its share of the points, or else its edge."""

    rollouts: int
    below: int
    estimate: Estimate
    even: float  # What equal players would get, however many games they drew.


@dataclass(kw_only=True)
class TournamentFacts(Facts):
    deals: int = 0
    ladder: bool = False
    contested: bool = False
    stake: str = ""  # The metric that ranks the strategies.


FACTS = TournamentFacts
