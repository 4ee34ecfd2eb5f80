"""The search, on made-up metrics whose simplest answer is known."""

import itertools
import math
import random

import pytest

from sim.errors import BadInput
from sim.results.estimate import Estimate
from sim.studies.balance.goals import Objective, read_targets, settle_goals
from sim.studies.balance.race import Race
from sim.studies.balance.search import search
from sim.studies.balance.space import Knob, Space


def knobs(names, size, current):
    return [Knob(name, tuple(range(size)), current, size - 1, "") for name in names]


def raced(knobs, metric, target=None, trials=256):
    """`metric` gives None where the rules forbid the values."""
    goals = settle_goals(
        read_targets(target), None if target else Objective("m", False), {2: ["m"]}, (), "game"
    )

    def read(changes, games):
        if (value := metric(**{knob.name: knob.current for knob in knobs} | changes)) is None:
            return "forbidden"
        error = 20 / math.sqrt(games)
        value += random.Random(f"{changes}{games}").gauss(0, error)
        return {(2, "m"): Estimate(value, value - 2.8 * error, value + 2.8 * error)}

    race = Race(
        Space(knobs), goals, lambda batch, games: [read(each, games) for each in batch], 100_000, trials
    )
    return race, search(race, seed=1)


def test_points_come_by_fewest_changes_and_then_least_distance_as_a_share_of_each_range():
    space = Space([*knobs("a", 5, 2), Knob("b", (0, 10, 100), 0, 100, ""), Knob("c", ("x", "y"), "x", 0, "")])
    points = list(space.simplest_first())
    assert points == sorted(itertools.product(range(5), range(3), range(2)), key=space.cost)
    assert [space.changes(point) for point in points[:3]] == [{}, {"b": 10}, {"a": 1}]
    assert [space.cost(point)[:2] for point in points[7:9]] == [(1, 1.0), (2, 0.35)]


@pytest.mark.parametrize(
    "knobs, metric, target, simplest",
    [
        (knobs("a", 1000, 10), lambda a: a, "m=699.5..720", {"a": 700}),
        (knobs("abc", 100, 10), lambda a, b, c: a + 1.5 * b + 0.3 * c, "m=139.8..150", {"b": 85}),
        (knobs("abcdefgh", 10, 5), lambda a, f, c, **_: 30 * (9 - a + f) + c, "m<15", {"a": 9, "f": 0}),
        (
            knobs("abc", 50, 12),
            lambda a, b, c: math.hypot(a - 2, b - 42, c - 30),
            None,
            {"a": 2, "b": 42, "c": 30},
        ),
    ],
    ids=["far along one knob", "one knob is enough", "two knobs of eight", "a minimum"],
)
def test_a_large_space_gives_up_its_simplest_answer_within_the_budget(knobs, metric, target, simplest):
    race, method = raced(knobs, metric, target)
    assert method == "optuna" and next(each for each in race.finalists() if each.sure).changes == simplest
    assert len(race.candidates) <= 256
    assert sum(each.games for each in race.candidates.values()) <= race.budget <= 40 * 100_000


def test_hopeless_candidates_are_dropped_early_and_a_near_answer_needs_no_optuna():
    race, method = raced(knobs("abc", 100, 50), lambda a, b, c: 10 * b, "m>555")
    assert method == "simplest first" and race.finalists()[0].changes == {"b": 56}
    assert {each.games for each in race.candidates.values() if each.failed} == {100_000 // 64}


def test_forbidden_candidates_use_up_no_trial():
    race, _ = raced(knobs("a", 200, 0), lambda a: None if 0 < a < 40 else a, "m>44.5", trials=32)
    assert len(race.refused) == 39 and race.finalists()[0].changes == {"a": 45}


@pytest.mark.parametrize(
    "text, spelt",
    [
        ("seat_gap<0.02", "seat_gap<0.02"),
        (" end.win >= 99% ", "end.win>=0.99"),
        ("turns.mean=25..35 @4", "turns.mean=25..35@4"),
        ("-.5<x<=1e2", "-0.5<x<=100"),
        ("cards.Old Tom.worth=-2%..2%", "cards.Old Tom.worth=-0.02..0.02"),
        ("end.deadlock<1e-5", "end.deadlock<1e-05"),
    ],
)
def test_targets_are_read_and_written_back(text, spelt):
    (target,) = read_targets(text)
    assert target.typed == spelt and read_targets([spelt]) == [target]


@pytest.mark.parametrize(
    "text",
    ["", "seat_gap", "<1", "x<", "x<nan", "x<1e999", "x<1+1", "x=3", "x=5..2", "x<1@0", "x<__import__('os')"],
)
def test_a_target_that_cannot_be_read_is_refused(text):
    with pytest.raises(BadInput, match="--target"):
        read_targets([text])


def test_a_target_holds_or_fails_only_with_its_whole_interval():
    (target,) = read_targets("1<=x<3")
    cases = [(2, 1, 2.5), (2, 1, 3), (4, 3, 5), (0, -1, 1), (0, -1, 0.5), (2, 0, 4), (2,), (9,)]
    assert [each for each in cases if target.holds(Estimate(*each))] == [(2, 1, 2.5)]
    assert [each for each in cases if target.fails(Estimate(*each))] == [(4, 3, 5), (0, -1, 0.5)]
