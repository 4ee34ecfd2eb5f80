import re

import pytest

import sim
from tests.studies.games import LOTTERY, said


@pytest.fixture(scope="module")
def result():
    return sim.audit(LOTTERY, games=200_000, seed=1)


def verdicts(result):
    return result.tables["readings"].groupby("ruling", sort=False)["verdict"].agg(set).to_dict()


def test_rulings_are_ranked_and_judged_at_every_player_count(result):
    readings = result.tables["readings"]
    assert list(result.rows)[:7] == ["players", "ruling", "reading", "verdict", "before", "after", "metric"]
    assert list(readings["players"]) == [2, 3, 4] * 4
    assert list(readings["ruling"].iloc[[0, -1]]) == ["host", "ink"]
    assert verdicts(result) == {
        "host": {"matters"},
        **{name: {"negligible"} for name in ("stir", "lid", "ink")},
    }
    assert "host matters. Does seat 1 hold a spare ticket?" in said(result)


def test_a_ruling_that_changes_nothing_differs_by_exactly_zero(result):
    rows = result.rows.query("ruling == 'ink'")
    assert set(rows["value"]) == {0} and (rows["high"] > 0).all()
    assert verdicts(sim.audit(LOTTERY, games=2000, seed=1))["ink"] == {"negligible"}


def test_shifted_dice_change_winners_but_decide_no_verdict(result):
    stir = result.tables["readings"].query("ruling == 'stir' and players == 2").iloc[0]
    assert stir["winner_changed"] == pytest.approx(0.125, abs=0.005)
    assert stir["arises"] == pytest.approx(0.25, abs=0.005) and stir["verdict"] == "negligible"


def test_a_reading_that_deadlocks_is_pointed_out_however_rarely(result):
    first = result.findings[0]
    assert first.text.startswith("With lid=sticky") and "could never finish" in first.text


def test_the_command_replays_a_game_where_the_readings_part(result):
    command = result.tables["readings"].query("ruling == 'host' and players == 3")["command"].item()
    index = next(
        reading.command.values_of("--index")[0]
        for reading in result.facts.readings
        if str(reading.command) == command
    )
    endings = [
        sim.replay(LOTTERY, seed=1, index=index, rules={"host": host}).about["ending"]
        for host in ("plain", "favoured")
    ]
    assert "host=favoured" in command and endings[0] != endings[1] and endings[1].startswith("Seat 1 wins")


def test_few_games_or_other_thresholds_change_the_verdict():
    assert verdicts(sim.audit(LOTTERY, games=1000, players=3, seed=1))["stir"] == {"unsure"}
    assert verdicts(sim.audit(LOTTERY, games=5000, players=3, seed=1, threshold="30%"))["host"] == {
        "negligible"
    }


def test_a_reading_that_only_shifts_the_dice_hardly_ever_matters():
    audits = (sim.audit(LOTTERY, games=500, players=3, seed=seed, threshold=1e-9) for seed in range(40))
    assert sum(verdicts(each)["stir"] == {"matters"} for each in audits) <= 2


def test_the_current_reading_is_the_one_that_is_set():
    result = sim.audit(LOTTERY, games=2000, seed=1, rules={"host": "favoured", "length": 3})
    rows = result.rows.query("ruling == 'host' and metric == 'win.seat1'")
    assert set(rows["reading"]) == {"plain"} and (rows["high"] < 0).all()
    assert result.about["players"] == [2, 3] and "Not played: players=4" in said(result)


def test_a_game_without_rulings_says_so():
    result = sim.audit("pig")
    assert result.rows.empty and "declares no rulings" in said(result)


def test_both_readings_unfinished_games_are_told_in_one_unit():
    result = sim.audit(LOTTERY, games=50_000, players=3, seed=1, rules={"jam": 0.05})
    assert re.search(
        r"of games could never finish, against 5\.\d% \(±0\.2\) of games as read now", said(result)
    )


def test_a_ruling_that_these_games_never_met_is_not_cleared():
    result = sim.audit("bejeweled", only="sides", players=4, games=300, seed=7, threads=1)
    (finding,), (reading,) = result.findings, result.about["readings"]
    assert (finding.level, reading["verdict"], reading["tested"]) == ("unsure", "not tested", False)
    assert "adjacent (south and west)" in finding.text and "Pieces and seats" in finding.text


def test_an_effect_lies_within_its_own_range(result):
    assert all(one["effect_low"] <= one["effect"] <= one["effect_high"] for one in result.about["readings"])
