"""The judgements of a review's parts, each with the part that made it, so that players can be compared."""

from collections.abc import Hashable
from dataclasses import dataclass

from sim.results.judgement import Judgement
from sim.reviewing.parts import ReviewPart
from sim.studies.run.fairness import SLIGHT

OF_TABLES = ("endings", "draws", "seats", "roles", "stalls")  # These are judged at each number of players.
OF_ANY_PLAYERS = (*OF_TABLES, "rulings")  # A designer must know of these even if only weak players meet them.


@dataclass(frozen=True, kw_only=True)
class PartJudgement(Judgement):
    part: ReviewPart

    @property
    def may_be_luck(self) -> bool:
        """Whether it calls seats or roles uneven, by a gap that its games do not put well beyond slight."""
        doubt = self.size.high - self.size.low
        return self.kind in ("seats", "roles") and self.is_grave and self.weight - doubt < SLIGHT

    @property
    def is_worth_asking_the_weak(self) -> bool:
        """Random players make every move, so they cannot show that one is unused."""
        return self.kind in OF_ANY_PLAYERS or (self.is_grave and self.finding.topic not in ("use", "played"))

    @property
    def question(self) -> Hashable:
        """It is equal for two judgements of the same thing, whoever played."""
        return self.part.study, self.finding.topic, self.name, self.detail, self.players
