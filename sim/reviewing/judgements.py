"""The judgements of a review's parts, each with the part that made it, so that players can be compared."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from sim.results.judgement import ConcernKind, Judgement
from sim.reviewing.parts import ReviewPart
from sim.studies.run.fairness import SLIGHT

# A run judges these at each number of players.
OF_TABLES: tuple[ConcernKind, ...] = ("endings", "draws", "difficulty", "seats", "roles", "stalls")
CARDS, MOVES = "the cards", "the moves"
ANY_DEADLOCK = 0.15  # How far from right a game is if it can get stuck at all, however rarely.


class KindWording(NamedTuple):
    title: str  # The heading of a concern, with `{}` for the rulings, cards or moves that it names.
    aspect: str = ""  # What a review says that it found sound, if it has no concern of the kind.


KINDS: dict[ConcernKind, KindWording] = {
    "endings": KindWording("Some games do not end properly", "the endings"),
    "draws": KindWording("Most games are drawn", "the endings"),
    "difficulty": KindWording("It is too {}", "the difficulty"),
    "seats": KindWording("The seats are not equal", "the seats"),
    "roles": KindWording("The roles are not equal", "the roles"),
    "rulings": KindWording("The rulebook must settle {}", "the unclear rules"),
    "strong cards": KindWording("Too strong: {}", CARDS),
    "stalls": KindWording("Play often stalls", "stalls"),
    "course": KindWording("Players may have too little to do with the result", "the course of a game"),
    "pairs": KindWording("Strong together: {}"),
    "weak cards": KindWording("Too weak: {}", CARDS),
    "needed moves": KindWording("Nobody can do without {}", MOVES),
    "dead moves": KindWording("Not worth choosing: {}", MOVES),
    "foregone": KindWording("Hardly a decision: {}", MOVES),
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
        """Random players give every answer alike, so they cannot show that one is preferred or shunned."""
        if self.kind == "foregone" or self.peers:
            return False
        return self.kind in (*OF_TABLES, "rulings") or self.is_grave

    @property
    def is_beyond_the_solver(self) -> bool:
        """Whether it is about wins that are counted other than by seat."""
        return self.kind == "roles" or (self.kind == "seats" and bool(self.detail))

    @property
    def question(self) -> Hashable:
        """It is equal for two judgements of the same thing, whoever played."""
        if self.kind in OF_TABLES:
            return self.kind, self.detail, self.players
        return self.part.study, self.name or self.finding.topic, self.detail, self.players

    @property
    def distance(self) -> float:
        """How far the game is from right: 0 if not at all, and 1 for such as a seat that always wins.

        A change in a chance of winning counts as a share of a fair one, since that shrinks with more players.
        """
        of_a_fair_share = abs(self.weight) * max(self.players, 2)
        match self.kind:
            case "endings":
                distance = ANY_DEADLOCK + 2 * math.sqrt(self.weight)
            case "draws":
                distance = 2 * self.weight - 1
            case "difficulty":
                distance = self.weight / 2
            case "seats":
                distance = of_a_fair_share / 2
            case "roles":
                distance = self.weight
            case "rulings" | "strong cards":
                distance = of_a_fair_share
            case "stalls":
                distance = self.weight / 4
            case "course":
                distance = self.size.value / 3
            case "foregone":  # The rest of a game may be sound, though one of its questions is empty.
                distance = min(of_a_fair_share, 1.0) / 6
            case _ if self.peers:
                distance = self.weight / 4
            case _:  # A weak card spoils less of a game than a card that wins it.
                distance = of_a_fair_share / 2
        return min(distance, 1.0)
