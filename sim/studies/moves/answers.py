"""The moves that answer one question, and how far the usual answer crowds out the others."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from sim.results.estimate import Estimate
from sim.stats.intervals import ALPHA
from sim.studies.moves.picks import Pick

NEARLY_ALWAYS = 0.95


class UsualAnswer(NamedTuple):
    pick: Pick
    share: Estimate  # Of all the answers that were freely given to its question.
    is_foregone: bool
    others: list[Pick]  # The other answers that were on offer.


def usual_answers(picks: Sequence[Pick]) -> list[UsualAnswer]:
    """One for each question that left a choice. Moves that are named by one word answer the same question."""

    def question(pick: Pick) -> str:
        return pick.name[0] if len(pick.name) > 1 else ""

    offered = sorted((pick for pick in picks if pick.free_offers.any()), key=question)
    questions = [answers for _, same in groupby(offered, question) if len(answers := list(same)) > 1]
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
