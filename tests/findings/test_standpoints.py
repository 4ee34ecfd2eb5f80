"""Fairness is measured from the right place: from whoever starts, by the roles as they end, and by team."""

from dataclasses import replace
from pathlib import Path

import pytest

import sim
from sim.engine.experiment import plan
from sim.observers.block import play_block
from sim.results.tally import Tally
from sim.studies.run.fairness import contests_of
from sim.studies.shared.study import sample_of
from tests.findings.reader import contradictions

GAME = Path(__file__).with_name("standpoints.py")
SKIPPING = """
from sim import kit

PLAYERS = kit.players(3, 4)

class State(kit.State):
    moves: int

def turn(state, rules, dice):
    state.moves += state.ask(state.seat, "go", [1, 2])
    if state.moves > 8:
        state.win(dice.below(state.players))
    state.end_turn()
    state.end_turn()
"""


def run(twist, players):
    result = sim.run(GAME, rules={"twist": twist}, players=players, games=60_000, seed=1, threads=1)
    assert not contradictions(result)
    shares = result.tables["fairness"].set_index("metric")
    return {finding.topic: finding for finding in result.findings}, shares, result


@pytest.mark.parametrize("twist", ["rolled", "asked"])
def test_whoever_starts_wins_every_game(twist):
    findings, shares, result = run(twist, 3)
    assert result.findings[0] == findings["order"] and findings["order"].level == "broken"
    assert "whoever starts wins 100%" in findings["order"].text
    assert list(shares["value"].filter(like="win.order")) == [1, 0, 0]
    assert findings["seats"].text.startswith("Apart from who starts, no seat has an advantage")
    assert "order" in result.figures()


def test_a_last_seat_that_always_starts_is_not_said_to_go_third():
    findings, _, _ = run("last starts", 3)
    assert "order" not in findings and findings["seats"].text.startswith("Seat 3 has an advantage")


def test_roles_that_change_are_counted_both_ways():
    findings, shares, _ = run("swapped", 2)
    assert "as they are dealt, are evenly matched" in findings["roles"].text
    assert "as they end, are not evenly matched: black wins 100%" in findings["final roles"].text
    assert list(shares["value"].filter(like="final_role")) == [1, 0]


def test_two_teams_are_each_due_a_half_and_their_wins_are_split():
    findings, shares, _ = run("teams", 4)
    assert shares["fair"]["win.role.black"] == 0.5 and "split among them" in findings["seats"].text
    assert "The black team (seats" in "".join(
        sim.replay(GAME, rules={"twist": "teams"}, players=4, seed=1, index=index).to_text()
        for index in range(6)
    )


def test_a_role_that_two_rivals_hold_is_not_twice_as_strong():
    findings, shares, _ = run("alone", 3)
    assert findings["roles"].level == "fine" and "each white wins" in findings["roles"].text
    assert shares["value"]["win.role.white"] == pytest.approx(1 / 3, abs=0.01)


@pytest.mark.parametrize("twist, players", [("asked", 3), ("swapped", 2)])
def test_recounts_are_the_same_in_plain_play_in_pieces_and_from_json(twist, players):
    experiment = plan(GAME, seed=1, rules={"twist": twist}, players=players)
    whole = play_block(experiment, 0, 40).tally
    pieces = play_block(experiment, 0, 15).tally + play_block(replace(experiment, jit=False), 15, 40).tally
    assert whole.to_json() == Tally.from_json(pieces.to_json()).to_json()


def test_games_saved_before_starters_were_noted_give_no_verdict_on_them():
    experiment = plan(GAME, seed=1)
    tally = (
        replace(play_block(experiment, 0, 500).tally, recounts={}) + play_block(experiment, 500, 900).tally
    )
    topics = [contest.finding.topic for contest in contests_of(experiment, sample_of(experiment, tally))]
    assert "order" not in topics and "saved" in topics


def test_check_names_the_seats_that_never_move(tmp_path):
    path = tmp_path / "skipping.py"
    path.write_text(SKIPPING)
    checked = sim.check(path, players=4, games=60, jit=False)
    assert checked.ok and "seats 2 and 4 never move" in checked.warnings[0].text
    assert not sim.check(path, players=3, games=60, jit=False).warnings


def test_a_change_that_only_moves_the_starters_wins_matters():
    given = {"games": 4000, "seed": 1, "threads": 1}
    compared = sim.compare(GAME, changes={"twist": "alone"}, **given)
    change = compared.rows.set_index("metric")["value"]
    assert change["win.order1"] == pytest.approx(-2 / 3, abs=0.03) and abs(change["win.seat1"]) < 0.05
    assert "turn order" in compared.findings[0].text and not contradictions(compared)
    audited = sim.audit(GAME, players=3, **given)
    assert [(row["verdict"], row["metric"]) for row in audited.about["readings"]] == [
        ("matters", "order_gap")
    ]
    swept = sim.sweep(GAME, vary={"twist": ["rolled", "alone"]}, **given)
    assert "for whoever starts runs from 3" in swept.findings[0].text and "win.order1" in swept.figures()


def test_roles_are_compared_as_they_end_only_where_they_change():
    given = {"players": 2, "games": 1000, "seed": 1, "threads": 1}
    swapped = sim.compare(GAME, rules={"twist": "alone"}, changes={"twist": "swapped"}, **given).rows
    assert swapped.set_index("metric")["after"]["win.final_role.black"] == 1
    assert not swapped["metric"].str.contains("order|starter").any()
    plain = sim.compare(GAME, rules={"twist": "alone"}, changes={"twist": "teams"}, **given).rows
    assert not plain["metric"].str.contains("order|starter|final").any()


def test_rolling_for_the_start_does_not_meet_a_target_for_the_seats():
    result = sim.balance(
        GAME, vary={"twist": ["rolled", "alone"]}, targets="seat_gap<0.1", games=4000, seed=1, threads=1
    )
    assert result.about["met"] and "twist=alone" in result.findings[0].text
    assert "places in the turn order" in result.findings[0].text
