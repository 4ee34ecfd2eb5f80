"""A new statistic needs nothing but what is in this file."""

from typing import Any

import pytest

from sim.engine.experiment import plan
from sim.engine.observer import NUMBERS, Observer
from sim.observers.block import play_block
from sim.observers.cards import CardCounts
from sim.observers.statistic import Statistic
from sim.runner.job import Job

CALLS = ("start", "offered", "decided", "moved", "turn_ended", "end")


class CallObserver(Observer):
    calls: Any = NUMBERS

    def count(self, match, call):
        self.calls[match.group * len(CALLS) + call] += 1

    def start(self, match):
        self.count(match, 0)

    def offered(self, match):
        self.count(match, 1)

    def decided(self, match, move):
        if move in match.legal:
            self.count(match, 2)

    def moved(self, match, turn):
        self.count(match, 3)

    def turn_ended(self, match, turn):
        self.count(match, 4)

    def end(self, match, number):
        self.count(match, 5)


class CallCounts(Statistic):
    observer = CallObserver
    key = ("calls",)

    @property
    def columns(self):
        return {"calls": (len(CALLS),)}


@pytest.mark.parametrize(("game", "jit"), [("pig", True), ("orchard", True), ("orchard", False)])
def test_an_observer_is_told_of_every_game_move_and_turn(game, jit):
    experiment = plan(game, seed=1, jit=jit)
    calls = Job.summing(CallCounts(experiment)).play(30, 160).summed["calls"]
    tally = play_block(experiment, 30, 160).tally
    columns = ("games", "decisions", "decisions", "decisions", "turns", "games")
    assert calls.T.tolist() == [tally[column].tolist() for column in columns]


def test_observers_count_together_what_they_count_alone():
    experiment, kept = plan("menagerie", seed=1), []
    cards, calls = CardCounts(experiment, "cards"), CallCounts(experiment)
    together = Job.summing(cards, calls).play(5, 60, keep=lambda *given: kept.append(given[-1])).summed
    alone = {**Job.summing(cards).play(5, 60).summed.columns, **Job.summing(calls).play(5, 60).summed.columns}
    assert {name: together[name].tolist() for name in alone} == {name: alone[name].tolist() for name in alone}
    assert kept[0]["turns"].tolist() == play_block(experiment, 5, 60).turns.tolist()
