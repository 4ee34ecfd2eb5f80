"""The judgements of a review's parts, each with the part that made it, so that players can be compared."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from sim.results.judgement import ConcernKind, Judgement
from sim.reviewing.parts import ReviewPart
from sim.studies.run.fairness import SLIGHT
from sim.studies.run.study import run

# A run judges these at each number of players.
OF_TABLES: tuple[ConcernKind, ...] = ("endings", "draws", "seats", "roles", "stalls")
OF_ANY_PLAYERS = (*OF_TABLES, "rulings")  # A designer must know of these even if only weak players meet them.
CARDS, MOVES = "the cards", "the moves"


class KindWording(NamedTuple):
    title: str  # The heading of a concern, with `{}` for the rulings, cards or moves that it names.
    aspect: str = ""  # What a review says that it found sound, if it has no concern of the kind.


KINDS: dict[ConcernKind, KindWording] = {
    "endings": KindWording("Some games do not end properly", "the endings"),
    "draws": KindWording("Most games are drawn", "the endings"),
    "seats": KindWording("The seats are not equal", "the seats"),
    "roles": KindWording("The roles are not equal", "the roles"),
    "rulings": KindWording("The rulebook must settle {}", "the unclear rules"),
    "strong cards": KindWording("Too strong: {}", CARDS),
    "stalls": KindWording("Play often stalls", "stalls"),
    "course": KindWording("Players may have too little to do with the result", "the course of a game"),
    "pairs": KindWording("Two cards are strong together"),
    "weak cards": KindWording("Too weak to use: {}", CARDS),
    "needed cards": KindWording("Nobody can do without {}", CARDS),
    "harmful moves": KindWording("Not worth doing: {}", MOVES),
    "needed moves": KindWording("Nobody can do without {}", MOVES),
    "dead moves": KindWording("Dead: {}", MOVES),
    "foregone": KindWording("Hardly a decision: {}"),
}


@dataclass(frozen=True, kw_only=True)
class PartJudgement(Judgement):
    part: ReviewPart

    @property
    def aspect(self) -> str:
        return KINDS[self.kind].aspect

    @property
    def may_be_luck(self) -> bool:
        """Whether it calls seats or roles uneven, by a gap that is within its interval's width of slight."""
        doubt = self.size.high - self.size.low
        return self.kind in ("seats", "roles") and self.is_grave and self.weight - doubt < SLIGHT

    @property
    def is_worth_asking_the_weak(self) -> bool:
        """Random players make every move, so they cannot show that one is unused."""
        return self.kind in OF_ANY_PLAYERS or (self.is_grave and self.finding.topic not in ("use", "played"))

    @property
    def question(self) -> Hashable:
        """It is equal for two judgements of the same thing, whoever played."""
        study = run if self.finding.basis == "proved" and self.kind in OF_TABLES else self.part.study
        return study, self.finding.topic, self.name, self.detail, self.players
