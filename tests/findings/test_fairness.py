"""Unfinished games never make seats or roles look even or uneven."""

from pathlib import Path

import pytest

import sim
from tests.findings.reader import contradictions, figures
from tests.studies.games import LOTTERY, said

STALLING = Path(__file__).with_name("stalling.py")


def levels(result):
    return {each.topic: each.level for each in reversed(result.findings)}


@pytest.mark.parametrize(("players", "spoils"), [(2, "deadlock"), (3, "deadlock"), (2, "draw")])
def test_a_role_whose_games_have_no_winner_is_not_called_weak(players, spoils):
    result = sim.run(STALLING, players=players, rules={"spoils": spoils}, games=200_000, seed=1)
    assert said(result, "roles").startswith("The roles are evenly matched")
    assert all(each.low < 100 / players < each.high for each in figures(said(result, "roles")))
    assert ("Games with monk deadlock more often: 5" in said(result).replace(": 49.", ": 50.")) == (
        spoils == "deadlock"
    )
    assert contradictions(result) == []


def test_a_strong_role_is_still_found():
    result = sim.run(STALLING, rules={"smith": 0.2}, games=20_000, seed=1)
    smith = figures(said(result, "roles"))[0]
    assert (
        said(result, "roles").startswith("The roles are not evenly matched: smith")
        and smith.low < 60 < smith.high
    )


def test_games_that_time_out_might_have_gone_to_anybody():
    result = sim.run(STALLING, rules={"spoils": "timeout"}, max_turns=3, games=20_000, seed=1)
    assert levels(result)["roles"] == levels(result)["seats"] == "unsure"
    assert "The roles are not judged" in said(result) and "Raise --max-turns" in said(result, "seats")
    grave = sim.run(LOTTERY, rules={"edge": 0.9, "length": 3}, max_turns=4, games=2000, seed=1)
    assert said(grave, "seats").startswith("Going first is an advantage")


def test_seats_are_judged_by_the_games_that_finish_unless_few_do():
    result = sim.run(LOTTERY, rules={"jam": 0.4, "edge": 0.1}, games=20_000, seed=1)
    first = figures(said(result, "seats"))[0]
    assert first.low < 40 < first.high and "of finished games, where a fair share is 33.3%" in said(result)
    few = sim.run(LOTTERY, rules={"jam": 0.998}, games=5000, seed=1)
    assert (
        said(few, "seats").startswith("The seats are not judged: only") and levels(few)["seats"] == "unsure"
    )


def test_the_seat_that_is_furthest_from_fair_is_named():
    result = sim.run("bejeweled", rules={"head_start": 0.75}, games=10_000, seed=7)
    assert said(result, "seats").startswith("Going fourth is an advantage: seat 4 wins")
    assert contradictions(result) == []


def test_no_study_takes_deadlocks_for_a_way_to_make_seats_even():
    given = {"rules": {"edge": 0.3}, "games": 4000, "seed": 1}
    compared = sim.compare(LOTTERY, changes={"jam": 0.9}, **given).findings[0].text
    assert "deadlocks rises" in compared and "seat" not in compared and "Fairness is not judged" in compared
    swept = said(sim.sweep(LOTTERY, vary={"jam": [0, 0.001, 0.9]}, **given), "seat_gap")
    assert "no clear change" in swept and "leaves out 1 point" in swept
    assert not sim.balance(LOTTERY, vary={"jam": [0.45, 0.99]}, targets="seat_gap<0.2", **given).about["met"]


def test_a_sweep_has_a_chart_and_a_game_for_its_deadlocks():
    result = sim.sweep(LOTTERY, vary={"jam": [0, 0.2], "length": [4, 5]}, games=300, seed=1)
    result.record_replays()
    finding, (replay,) = result.findings[0], result.replays
    assert finding.topic == "end.deadlock" in result.figures()
    assert replay["command"] == finding.command and replay["ending"].startswith("Deadlock")
    assert "jam=0.2" in replay["title"]


def test_balance_gives_the_value_that_it_replaces():
    result = sim.balance(
        LOTTERY, rules={"edge": 0.3}, vary={"edge": [0]}, targets="seat_gap<0.1", games=4000, seed=1
    )
    assert "edge=0.0 (was 0.3)" in said(result, "targets") and result.about["current"] == {"edge": 0.3}
