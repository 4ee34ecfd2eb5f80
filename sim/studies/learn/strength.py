"""What the meetings say of a learned player."""

from collections.abc import Sequence
from dataclasses import dataclass

from sim.engine.experiment import Experiment
from sim.engine.player import Player
from sim.learning.evaluation import UNITS, Showing
from sim.runner.job import Job
from sim.runner.total import Total
from sim.stats.duel import Duel
from sim.stats.intervals import ALPHA

LESSER = 0.25  # The training of the player that shows whether more would help, as a share of the full.


@dataclass(frozen=True)
class RivalMeeting:
    one: Player
    other: Player
    job: Job
    played: Total
    showing: Showing

    @property
    def games(self) -> int:
        return self.played.games


@dataclass(frozen=True)
class Strength:
    table: Experiment
    meetings: Sequence[RivalMeeting]  # With each strategy, any target first. The last is the lesser player's.
    lesser: Player
    target: Player | None  # The strategy that it trained against.

    @property
    def learner(self) -> Player:
        return self.table.lineup[0]

    @property
    def with_rivals(self) -> Sequence[RivalMeeting]:
        return self.meetings[:-1]

    @property
    def alpha(self) -> float:
        """The chance of error for one verdict, allowing for all the strategies that it meets."""
        return ALPHA / len(self.with_rivals)

    def duel(self, meeting: RivalMeeting) -> Duel:
        showing = meeting.showing
        return Duel(showing.own, showing.other, UNITS[showing.metric], self.alpha)

    @property
    def over_the_lesser(self) -> Showing:
        """The learner against its less trained self. With a target, each is measured against that."""
        last = self.meetings[-1].showing
        return Showing(last.metric, self.meetings[0].showing.own, last.own) if self.target else last
