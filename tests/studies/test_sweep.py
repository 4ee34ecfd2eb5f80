import pytest

import sim
from sim.engine.experiment import plan
from sim.observers.standard import tally_columns
from sim.results.metrics import metrics_of
from sim.studies.shared.settings import Watcher
from sim.studies.shared.vary import grid, read_axes
from tests.studies.games import LOTTERY, said


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0:1:0.1", "0 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 1"),
        ("10:100:45", "10 55 100"),
        ("-1:1.9:1", "-1 0 1"),
        ("2:4", "2 3 4"),
        ("5:5:1", "5"),
        ("a, b,a", "a b"),
        ("1,3:5:2", "1 3 5"),
        ("C:deck.csv", "C:deck.csv"),
    ],
)
def test_values_are_clean(text, values):
    assert [point["x"] for point in grid(read_axes(f"x={text}"))] == values.split()


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ([], "nothing to vary"),
        (["goal"], "takes NAME="),
        (["goal="], "takes NAME="),
        (["goal=1,,2"], "empty value"),
        (["goal=9:1:1"], "backward"),
        (["goal=1:9:0"], "step of 0"),
        (["goal=1:9:-1"], "step of -1"),
        (["goal=1:x:1"], "not a range"),
        (["goal=1:inf:1"], "not a range"),
        (["goal=0:1:1e-30"], "10,000"),
        (["goal=1:200:1", "player1.at=1:200:1"], "200 × 200"),
        (["goal=1", "Goal=2"], "twice"),
        ({"goal": []}, "no values"),
        (["gaol=1,2"], "Did you mean 'goal'"),
        (["goal=0,1"], "from 1"),
        (["player3.at=1,2"], "no player3"),
        (["player1.att=1,2"], "Did you mean 'at'"),
        (["players=8,9"], "1 to 6 players"),
    ],
)
def test_a_bad_grid_is_refused(vary, words):
    with pytest.raises(sim.BadInput, match=words):
        sim.sweep("pig", vary=vary)


def test_each_point_equals_the_single_run():
    result = sim.sweep("pig", vary={"Players": [2, 3], "GOAL": "20,40", "player2.at": [9]}, games=700, seed=4)
    assert list(result.rows)[:7] == ["game", "players", "games", "seed", "goal", "player2.at", "metric"]
    for (players, goal), rows in result.rows.groupby(["players", "goal"]):
        lineup = ["hold", "hold:at=9", "hold"][:players]
        alone = sim.run("pig", players=players, rules={"goal": goal}, strategies=lineup, games=700, seed=4)
        assert rows.set_index("metric")[["value", "low", "high"]].equals(alone.metrics)
    assert result.metrics.index.names == ["players", "goal", "player2.at", "metric"]


def test_a_forbidden_point_is_reported_and_the_rest_run():
    result = sim.sweep(LOTTERY, vary={"length": [2, 3, "3.0", 9]}, games=500, seed=1)
    assert list(result.rows["length"].unique()) == [3, 9] and result.ok
    assert result.about["refused"] == [
        {"point": {"length": 2}, "reason": "length must give every player a turn."}
    ]
    assert "Not played: length=2" in said(result)
    assert "the mean length runs from" in said(result) and "no clear change in seat 1's" in said(result)


def test_a_tables_cell_can_be_varied():
    result = sim.sweep(LOTTERY, vary="tickets.gold.turns=0,10", metrics="turns.max", games=100, seed=1)
    assert result.metrics["value"].to_dict() == {(0, "turns.max"): 6, (10, "turns.max"): 16}
    assert result.about["varied"] == ["tickets.Gold.turns"]


def test_each_point_stops_at_its_own_precision():
    result = sim.sweep(LOTTERY, vary={"edge": [0, 1]}, precision=0.02, metrics="win.seat1", seed=1)
    assert list(result.rows["games"]) == [2500, 200]


@pytest.mark.parametrize("game", ["pig", LOTTERY])
def test_every_metric_has_plain_words(game):
    subjects = {
        name: metric.subject for name, metric in metrics_of(tally_columns(plan(game, seed=1))).items()
    }
    assert not [name for name, words in subjects.items() if words == name or "." in words]
    assert len(set(subjects.values())) == len(subjects)


def test_a_trend_is_told_in_plain_words():
    result = sim.sweep("pig", vary="goal=30,100", metrics=["bust.per_game", "margin"], games=500, seed=1)
    assert "the count of “bust” in a game runs from" in said(result)
    assert "the winner's final lead runs from" in said(result)


def test_a_sweep_played_in_batches_gives_the_same_and_carries_on(monkeypatch, tmp_path):
    def swept(games, **more):
        return sim.sweep("pig", vary={"goal": "20:60:10", "players": [2, 3]}, games=games, seed=1, **more)

    whole = swept(300)
    swept(200, out=tmp_path)
    monkeypatch.setattr("sim.studies.shared.study.BATCH", 3)
    notes, counts = [], []
    watcher = Watcher()
    watcher.note, watcher.progress = notes.append, lambda *count: counts.append(count)
    batched = swept(300, out=tmp_path, watcher=watcher)
    assert batched.rows.equals(whole.rows) and batched.findings == whole.findings
    assert notes == [f"Carrying on from 2,000 games saved in {tmp_path}."] and counts[-1] == (3000, 3000)
    assert sim.load(tmp_path).experiments[0].tally.games == 300

    monkeypatch.setattr("sim.results.result.PIECE", 7)
    monkeypatch.setattr("sim.results.answer.PIECE", 7)
    assert "".join(pieces := list(whole.json_pieces())) == whole.to_json() and len(pieces) > 9
