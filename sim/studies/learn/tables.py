"""A learned player's rows, and its tables for the terminal and the charts."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import pandas as pd

from sim.learning.evaluation import VERBS
from sim.learning.player_file import TrainedPlayer
from sim.results.estimate import ESTIMATE, Estimate
from sim.results.wording import figure
from sim.studies.learn.departures import Departures
from sim.studies.learn.habits import Habit
from sim.studies.learn.result import CurvePoint, DepartureRecord, HabitRecord
from sim.studies.learn.strength import Strength

MOST_HABITS = 16  # A terminal lists at most this many moves.


def rows(strength: Strength) -> Iterator[tuple[object, ...]]:
    """Both sides of each meeting."""
    for meeting in strength.meetings:
        showing = meeting.showing
        yield str(meeting.one), str(meeting.other), showing.metric, *showing.told(showing.own)
        yield str(meeting.other), str(meeting.one), showing.metric, *showing.told(showing.other)


def curve(learnt: TrainedPlayer) -> list[CurvePoint]:
    return [
        CurvePoint(decisions, opponent, metric, Estimate(*figures))
        for decisions, opponent, metric, *figures in learnt.curve
    ]


def habits(own_habits: Sequence[Habit]) -> list[HabitRecord]:
    return [
        HabitRecord(habit.question, habit.answer, metric, estimate, habit.sign)
        for habit in own_habits
        for metric, estimate in (("chosen.per_game", habit.per_game), ("pick_rate", habit.pick_rate))
    ]


def departures(given: Departures | None) -> list[DepartureRecord]:
    if not given:
        return []
    records = [
        DepartureRecord(move.advised, move.instead, metric, estimate)
        for move in given.moves
        for metric, estimate in (("departure_rate", move.rate), ("departures.per_game", move.per_game))
    ]
    return [DepartureRecord("", "", "departure_rate", given.rate), *records]


def tables_of(strength: Strength, own_habits: Sequence[Habit]) -> dict[str, pd.DataFrame]:
    metric = strength.learner.learnt.metric
    beside = [
        (str(meeting.other), *(figure(side, duel.unit, lines=[duel.middle]) for side in duel.ranges))
        for meeting in strength.with_rivals
        for duel in [strength.duel(meeting)]
    ]
    commonest = sorted(own_habits, key=lambda habit: -habit.per_game.value)[:MOST_HABITS]
    moves = [
        (habit.name, figure(habit.per_game, "number"), figure(habit.pick_rate), habit.condition)
        for habit in own_habits
        if habit in commonest and habit.per_game.low > 0
    ]
    verb = VERBS[metric]
    judged = [
        (str(one), str(other), metric, *side)
        for meeting in strength.with_rivals
        for (one, other), side in zip(
            permutations((meeting.one, meeting.other)), strength.duel(meeting).ranges, strict=True
        )
    ]
    return {
        "judged": pd.DataFrame(judged, columns=["strategy", "opponent", "metric", *ESTIMATE]),
        "summary": pd.DataFrame(beside, columns=["strategy", f"the learned player {verb}", f"it {verb}"]),
        "summary_habits": pd.DataFrame(moves, columns=["move", "a game", "when offered", "likelier when"]),
    }
