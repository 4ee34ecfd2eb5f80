"""How one plan plays, from games in which every seat follows it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sim.engine.experiment import Experiment
from sim.results.estimate import Estimate
from sim.runner.total import Total
from sim.studies.moves.picks import CHOICES, TURN, Pick
from sim.studies.shared.plans import SeatedPlan
from sim.studies.shared.study import sample_of

LENGTH = "turns.mean"


@dataclass(frozen=True)
class Habit:
    move: str
    per_game: Estimate  # For one player.
    turn: Estimate | None  # None, if the move was too rare to give an interval.


@dataclass(frozen=True)
class Portrait:
    seated: SeatedPlan
    table: Experiment
    habits: Mapping[str, Habit]  # For the marks of all the plans.
    turns: Estimate
    points: Mapping[str, Estimate]  # What one player gets from each of the game's sources.

    @classmethod
    def of(
        cls, seated: SeatedPlan, table: Experiment, played: Total, counted: Total, moves: Sequence[str]
    ) -> "Portrait":
        estimates = sample_of(table, played.tallies[0]).estimates()
        points = {name: estimates[points_metric(name)] for name in table.game.scorers}
        habits = {habit.move: habit for habit in _habits(counted, moves, table.players)}
        return cls(seated, table, habits, estimates[LENGTH], points)


def points_metric(source: str) -> str:
    return f"points.{source}.mean"


def _habits(counted: Total, moves: Sequence[str], players: int) -> Iterator[Habit]:
    picks = {pick.label: pick for pick in Pick.each_move(counted.summed)}
    for move in moves:
        uses = (picks.get(move) or Pick.never(tuple(move.split(".")), counted.summed)).uses()
        turn = uses[TURN.name]
        yield Habit(move, uses[CHOICES.name].times(1 / players), turn if math.isfinite(turn.margin) else None)
