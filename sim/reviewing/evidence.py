"""Weighing what the solver and each player said of one question, to decide what the answer rests on."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from more_itertools import map_reduce

from sim.results.finding import Basis
from sim.results.judgement import UNTESTED
from sim.reviewing.judgements import PartJudgement
from sim.reviewing.parts import Voice
from sim.reviewing.review_plan import ReviewPlan
from sim.studies.unfold.figures import DEAL

# Why a fault that some bots showed is not confirmed.
Doubt = Literal[
    "",
    "disputed",  # The other strong player showed otherwise.
    "other plan",  # It showed otherwise, but it follows another plan, and one of the two routs the other.
    "unsettled",  # Its games were too few to say.
    "one player",  # It did not play this.
    "not strong",  # A challenger beat the players, or one of them beat the other by much.
    "slight",  # Both show it, but it is small enough to be a quirk that both trainings happened on.
    "equal skill",  # It shows between strong players, and not between random ones.
    "pure skill",  # Only best play could say.
    "random",  # Only random players showed it.
]
# These are about how games go, and not about who wins, so bots can show them even in a game of pure skill.
OF_THE_COURSE = ("endings", "stalls")
# A learner plays one seat, role or reading a little better than another by luck. So a gap of these kinds that
# is nearer to right than this is believed only if random players show it too.
QUIRKY, LARGEST_QUIRK = ("seats", "roles", "rulings"), 0.1


@dataclass(frozen=True)
class Weighed:
    """A fault, as the most trusted of those who showed it put it."""

    judgement: PartJudgement
    basis: Basis
    doubt: Doubt
    answers: Mapping[Voice, PartJudgement]  # What each of them said of the same question.


@dataclass(frozen=True)
class Scales:
    plan: ReviewPlan
    is_strong: bool  # Whether the two strong players stood up to their challengers.
    is_open: bool  # Whether it is a game of pure skill for two, and was not solved.
    beaten: Collection[str]  # The parts at other tables whose learner lost to a strategy of the game.
    plans_differ: bool = False  # Whether the two players follow different plans, and one routs the other.

    def faults(self, judgements: Sequence[PartJudgement]) -> Iterator[Weighed]:
        for same in map_reduce(judgements, lambda judgement: judgement.question).values():
            if weighed := self._weigh({judgement.part.voice: judgement for judgement in same}):
                yield weighed

    def _weigh(self, answers: Mapping[Voice, PartJudgement]) -> Weighed | None:
        if proof := answers.get("proof"):
            if proof.is_grave:
                is_exact = proof.finding.basis == "proved"
                if _may_be_a_reward(proof, answers.get("weak")) and self.plan.has_choices:
                    return Weighed(proof, "bots", "equal skill", answers)
                return Weighed(proof, "proved" if is_exact else "confirmed", "", answers)
            if not (self.plan.is_named and self.plan.has_choices):
                return None
        # Once the best player has answered, what its stand-in said no longer counts.
        first, second = answers.get("first") or answers.get("stand-in"), answers.get("second")
        shown = next((one for one in (first, second, answers.get("weak")) if one and one.is_grave), None)
        if shown is None:
            return None
        if not self.plan.has_choices:  # Nobody could play it better.
            return Weighed(shown, "confirmed", "", answers)
        other = first if shown is second else second
        if _is_one_players_quirk(shown, other, answers.get("weak")):
            return None
        doubt = self._doubt(shown, other)
        if doubt in ("", "one player", "not strong") and _may_be_a_reward(shown, answers.get("weak")):
            doubt = "equal skill"
        if not doubt and first and second and _may_be_a_quirk(first, second, answers.get("weak")):
            doubt = "slight"
        return Weighed(shown, "bots" if doubt else "confirmed", doubt, answers)

    def _doubt(self, shown: PartJudgement, other: PartJudgement | None) -> Doubt:
        if shown.part.is_weak:
            return "random"
        if self.is_open and shown.players == 2 and shown.kind not in OF_THE_COURSE:
            return "pure skill"
        disputed: Doubt = "other plan" if self.plans_differ else "disputed"
        if other and other.finding.level == "unsure" and other.finding.verdict != "not judged":
            is_apart = shown.size.low > other.size.high or shown.size.high < other.size.low
            return disputed if is_apart else "unsettled"
        if other and not (other.is_grave and shown.leans_with(other)):
            return disputed
        if not self.is_strong or any(one and one.part.name in self.beaten for one in (shown, other)):
            return "not strong"
        return "" if other and "stand-in" not in (shown.part.voice, other.part.voice) else "one player"


def _may_be_a_reward(shown: PartJudgement, weak: PartJudgement | None) -> bool:
    """Good play is meant to win a game against no rivals, and between equals any edge of the deal tells.

    So neither is a fault unless it is so for random players too.
    """
    is_too_easy = shown.kind == "difficulty" and shown.size.value > 0.5
    if not weak or not (is_too_easy or shown.metric.name == DEAL.name):
        return False
    return weak.size.value < 0.5 if is_too_easy else not weak.is_grave


def _is_one_players_quirk(
    shown: PartJudgement, other: PartJudgement | None, weak: PartJudgement | None
) -> bool:
    """Whether a slight gap is missing both with the other strong player and with random ones."""
    if not (other and weak) or other.is_grave or weak.is_grave or shown.kind not in QUIRKY:
        return False
    return shown.distance < LARGEST_QUIRK and other.distance < shown.distance * 2 / 3


def _may_be_a_quirk(first: PartJudgement, second: PartJudgement, weak: PartJudgement | None) -> bool:
    is_shared = weak and weak.is_grave and first.leans_with(weak)
    return first.kind in QUIRKY and not is_shared and min(first.distance, second.distance) < LARGEST_QUIRK


def without_noise(judgements: Sequence[PartJudgement]) -> list[PartJudgement]:
    """A learner adapts to each reading, so its games differ even under one that changes nothing.

    If no game of random players differed, and the learner showed no fault, the reading was not tested.
    """
    unmet = {
        one.question: one.finding for one in judgements if one.part.is_weak and one.finding.topic == UNTESTED
    }
    return [
        replace(one, finding=unmet[one.question])
        if one.kind == "rulings" and one.question in unmet and one.finding.level == "unsure"
        else one
        for one in judgements
    ]
