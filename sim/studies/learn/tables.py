"""A learned player's rows, and its tables for the terminal and the charts."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

import pandas as pd

from sim.learning.evaluation import VERBS
from sim.learning.player_file import Learnt
from sim.results.estimate import ESTIMATE, Estimate
from sim.results.wording import figure
from sim.studies.learn.habits import Habit
from sim.studies.learn.result import CurvePoint, HabitRecord
from sim.studies.learn.strength import Strength

MOST_HABITS = 16  # In a terminal.


def rows(strength: Strength) -> Iterator[tuple[Any, ...]]:
    """Both sides of each meeting."""
    for each in strength.meetings:
        showing = each.showing
        yield str(each.one), str(each.other), showing.metric, *showing.told(showing.own)
        yield str(each.other), str(each.one), showing.metric, *showing.told(showing.other)


def curve(learnt: Learnt) -> list[CurvePoint]:
    return [
        CurvePoint(decisions, opponent, metric, Estimate(*figures))
        for decisions, opponent, metric, *figures in learnt.curve
    ]


def habits(found: Sequence[Habit]) -> list[HabitRecord]:
    return [
        HabitRecord(habit.question, habit.answer, metric, estimate, habit.sign)
        for habit in found
        for metric, estimate in (("chosen.per_game", habit.per_game), ("pick_rate", habit.pick_rate))
    ]


def tables_of(strength: Strength, found: Sequence[Habit]) -> dict[str, pd.DataFrame]:
    metric = strength.learner.learnt.metric
    beside = [
        (
            str(each.other),
            *(figure(side, duel.unit, lines=[duel.middle]) for side in duel.ranges),
        )
        for each in strength.with_rivals
        for duel in [strength.duel(each)]
    ]
    commonest = sorted(found, key=lambda each: -each.per_game.value)[:MOST_HABITS]
    moves = [
        (each.name, figure(each.per_game, "number"), figure(each.pick_rate), each.condition)
        for each in found
        if each in commonest and each.per_game.low > 0
    ]
    verb = VERBS[metric]
    judged = [
        (str(one), str(other), metric, *side)
        for each in strength.with_rivals
        for (one, other), side in zip(
            permutations((each.one, each.other)), strength.duel(each).ranges, strict=True
        )
    ]
    return {
        "judged": pd.DataFrame(judged, columns=["strategy", "opponent", "metric", *ESTIMATE]),
        "summary": pd.DataFrame(beside, columns=["strategy", f"the learned player {verb}", f"it {verb}"]),
        "summary_habits": pd.DataFrame(moves, columns=["move", "a game", "when offered", "likelier when"]),
    }
