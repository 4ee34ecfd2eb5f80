from pathlib import Path

import pytest

import sim
from tests.studies.games import LOTTERY, covers, said


def test_a_change_is_measured_and_told():
    result = sim.compare(LOTTERY, changes={"edge": 0.3, "length": 6}, games=5000, seed=1)
    assert covers(result, "win.seat1", 0.2) and covers(result, "seat_gap", 0.3)
    assert covers(result, "winner_changed", 0.2) and covers(result, "turns.mean", 2)
    row = result.metrics.loc["turns.mean"]
    assert row["value"] == pytest.approx(row["after"] - row["before"])
    assert row["high"] - row["low"] < 0.01  # Unpaired, it would be 0.06.
    assert "the mean length rises by 2.0" in result.findings[0].text
    assert row["before"] == sim.run(LOTTERY, games=5000, seed=1).metrics.loc["turns.mean", "value"]


def test_a_change_that_changes_nothing():
    result = sim.compare(LOTTERY, changes="ink=blue", games=5000, seed=1)
    assert set(result.rows["value"]) == {0} and "nothing moves" in said(result)


def test_the_change_starts_from_what_is_set():
    result = sim.compare(LOTTERY, rules={"length": 9}, changes={"Length": 5}, games=200, seed=1)
    assert result.metrics.loc["turns.mean", "value"] == -4 and set(result.rows["length"]) == {9}


def test_other_numbers_of_players_are_not_paired():
    result = sim.compare(LOTTERY, changes={"players": 2}, games=2000, seed=1)
    assert not result.about["paired"] and "winner_changed" not in result.metrics.index
    assert str(result).startswith("lottery compare: 2,000 games each, 3 and 2 players, seed 1")
    assert covers(result, "win.seat1", 1 / 2 - 1 / 3) and "win.seat3" not in result.metrics.index


def test_two_drafts(tmp_path):
    draft = tmp_path / "longer.py"
    draft.write_text(Path(LOTTERY).read_text().replace("kit.option(4,", "kit.option(7,"))
    result = sim.compare(LOTTERY, draft, games=60, seed=1, jit=False)
    assert result.metrics.loc[["turns.mean", "winner_changed"], "value"].tolist() == [3, 0]


@pytest.fixture
def save(tmp_path):
    def save(name, **settings):
        sim.run(LOTTERY, **{"games": 3000, "seed": 1, "out": tmp_path / name} | settings)
        return tmp_path / name

    return save


def test_saved_runs_on_one_seed_are_paired(save, tmp_path):
    first, second = save("a", keep_games=True), save("b", rules={"edge": 0.1}, keep_games=True)
    result = sim.compare(first, second, out=tmp_path / "both")
    assert result.metrics.equals(sim.compare(LOTTERY, changes={"edge": 0.1}, games=3000, seed=1).metrics)
    assert sim.load(tmp_path / "both").metrics.equals(result.metrics)


@pytest.mark.parametrize(("other", "words"), [({"seed": 2}, "seed"), ({"games": 2000}, "number of games")])
def test_other_saved_runs_are_unpaired_and_say_so(save, other, words):
    result = sim.compare(save("a"), save("b", rules={"edge": 0.3}, **other))
    assert f"unpaired, because they differ in {words}" in said(result)
    assert covers(result, "win.seat1", 0.2) and "winner_changed" not in result.metrics.index


def test_what_cannot_be_compared(save, tmp_path):
    run = save("a")
    sim.sweep(LOTTERY, vary="edge=0,1", games=10, out=tmp_path / "sweep")
    for arguments, settings, words in [
        ([LOTTERY], {}, "nothing to compare"),
        ([LOTTERY], {"changes": "edge"}, "--with takes"),
        ([LOTTERY], {"changes": "edge=1", "threshold": 5}, "--threshold"),
        ([run, tmp_path / "absent"], {}, "does not exist"),
        ([run, tmp_path / "sweep"], {}, "two folders of `simulate run`"),
        ([run, run], {"games": 10}, "--games needs games to play"),
        ([run, run], {"seed": 0}, "--seed needs games to play"),
        ([run, run], {"changes": "edge=1"}, "--with needs games to play"),
    ]:
        with pytest.raises(sim.BadInput, match=words):
            sim.compare(*arguments, **settings)


def test_what_else_changes_is_told_in_a_few_plain_words():
    assert (
        "Other things that change: the scores, changes of leader, comebacks, the winning margin "
        "and the frequency of “bust”."
    ) in said(sim.compare("pig", changes={"goal": 30}, games=5000, seed=1))
    longer = sim.compare(LOTTERY, changes="tickets.Gold.turns=2", games=500, seed=1)
    assert "Other things that change: the mean of “overtime”." in said(longer)
