"""The moves that answer one question, and how far the usual answer crowds out the others."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from sim.results.estimate import Estimate
from sim.runner.job import BanPatterns
from sim.stats.intervals import ALPHA
from sim.studies.moves.picks import Pick

NEARLY_ALWAYS = 0.95
IN_USE = 0.02  # A move is in use from this pick rate.
FEWEST_IN_USE, MOST_OF_THEM = (
    2,
    2 / 3,
)  # So many of its peers, and so large a share, make an unused one stand out.


class UsualAnswer(NamedTuple):
    pick: Pick
    share: Estimate  # Of all the answers that were freely given to its question.
    is_foregone: bool
    others: list[Pick]  # The other answers that were on offer.


def question_of(pick: Pick) -> str:
    """Moves that are named by one word answer the same question."""
    return pick.name[0] if len(pick.name) > 1 else ""


def held_to_each(unused: Pick, peers: Sequence[Pick], every: Sequence[Pick]) -> dict[str, BanPatterns]:
    """For `unused` and each peer in use, a ban on the rest of `every`. Empty, unless most are in use."""
    used = [pick for pick in peers if pick.free_choices.sum() >= IN_USE * pick.free_offers.sum() > 0]
    if len(used) < max(FEWEST_IN_USE, MOST_OF_THEM * len(peers)):
        return {}
    used.sort(key=lambda pick: pick.free_choices.sum())
    return {
        kept.label: tuple(pattern for pick in every if pick is not kept for pattern in pick.ban)
        for kept in (unused, *used)
    }


def usual_answers(picks: Sequence[Pick]) -> list[UsualAnswer]:
    """One for each question that left a choice."""
    offered = sorted((pick for pick in picks if pick.free_offers.any()), key=question_of)
    questions = [answers for _, same in groupby(offered, question_of) if len(answers := list(same)) > 1]
    usual = []
    for answers in questions:
        pick, alpha = max(answers, key=lambda answer: answer.free_choices.sum()), ALPHA / len(questions)
        every = np.sum([answer.free_choices for answer in answers], axis=0)
        share, rate = (pick.share(pick.free_choices, whole, alpha) for whole in (every, pick.free_offers))
        others = [answer for answer in answers if answer is not pick]
        usual.append(UsualAnswer(pick, share, min(share.low, rate.low) > NEARLY_ALWAYS, others))
    return usual


def foregone(picks: Sequence[Pick]) -> list[tuple[Pick, Estimate]]:
    """Each answer that is nearly always given, though there are others, with its share of the answers."""
    return [(usual.pick, usual.share) for usual in usual_answers(picks) if usual.is_foregone]
