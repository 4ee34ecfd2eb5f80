"""The rows of each seat, and the studies whose figures pandas can work out again from those rows."""

import json
from pathlib import Path

import pytest

import sim
from tests.findings.reader import contradictions

RAIDERS = Path(__file__).with_name("raiders.py")
TABLE = {"strategies": ["random:mistakes=1", "random"], "games": 3000, "seed": 2}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rows") / "run"
    sim.run(RAIDERS, out=folder, keep_games=True, **TABLE | {"games": 1000})
    sim.run(RAIDERS, out=folder, keep_games=True, **TABLE)
    return sim.load(folder)


def test_the_means_of_the_seats_are_the_runs_metrics(saved):
    seats, metrics = saved.seats, saved.metrics["value"]
    assert list(seats)[1:] == [
        *("game", "seat", "player", "strategy", "result", "won", "score"),
        *("purse", "luck", "richer", "coins", "keeps"),
    ]
    assert len(seats) == 9000 and seats["keeps"].equals(seats["score"])
    for metric, column in (("win", "won"), ("score", "score")):
        for seat, mean in seats.groupby("seat")[column].mean().items():
            assert mean == pytest.approx(metrics[f"{metric}.seat{seat}"])
        by_strategy = seats.groupby("strategy")[column].mean()
        assert by_strategy["random:mistakes=1.0"] == pytest.approx(metrics[f"{metric}.player1"])
        assert by_strategy["random"] == pytest.approx(metrics[f"{metric}.player3"])


def test_the_splits_are_those_of_the_set_up(saved):
    for index in (0, 1, 2999):
        coins = list(sim.start(RAIDERS, seed=2, index=index, jit=False).state.coins)
        seats = saved.seats.query("game == @index")
        assert list(seats["purse"]) == coins
        assert list(seats["luck"]) == [own + sum(coins) / 100 for own in coins]
        richer = [f"seat{seat + 1}" for seat in range(3) if coins[seat] > coins[0]]
        assert seats["richer"].iloc[0] == "+".join(richer)
        assert saved.games["split.opening"][index] == ("rich" if sum(coins) > 7 else "poor")
    assert not any(column.startswith("track.") for column in saved.games)


def test_a_shared_win_is_split_as_the_metrics_split_it(tmp_path):
    metrics = sim.run("spies", games=300, seed=1, out=tmp_path, keep_games=True).metrics["value"]
    seats = sim.load(tmp_path).seats
    assert seats.query("seat == 2")["won"].mean() == pytest.approx(metrics["win.seat2"])
    assert set(seats["result"]) == {"win", "loss"} and seats["role"].nunique() > 1


def test_studies_know_the_tracks_of_winners_and_of_the_rest(saved):
    sides = saved.seats.groupby("result")[["coins", "keeps"]].mean()
    compared = sim.compare(RAIDERS, changes={"forts": 5}, **TABLE)
    before = compared.metrics["before"]
    assert before["track.coins.winner"] == pytest.approx(sides.loc["win", "coins"])
    assert before["points.keeps.loser"] == pytest.approx(sides.loc["loss", "keeps"])
    assert before["track.coins.mean"] == pytest.approx(saved.seats["coins"].mean())
    assert compared.metrics.loc["points.keeps.winner", "value"] == 2
    assert any("a winner's score from “keeps” rises by 2" in finding.text for finding in compared.findings)
    assert not contradictions(compared)
    swept = sim.sweep(RAIDERS, vary={"forts": [2, 4]}, metrics="points.*.winner", **TABLE)
    assert list(swept.rows["value"]) == [2, 4]
    balanced = sim.balance(RAIDERS, vary={"forts": "2:6"}, targets="points.keeps.winner>4.5", **TABLE)
    assert balanced.about["best"] == {"forts": 5}


def test_a_folder_without_the_tracks_is_played_again_for_them(tmp_path):
    asked = {"out": tmp_path, **TABLE}
    plain = sim.run(RAIDERS, **asked | {"games": 500})
    assert "track.coins.mean" not in plain.metrics.index
    tracked = sim.run(RAIDERS, metrics="track.*", **asked | {"games": 800})
    assert tracked.rows.equals(sim.run(RAIDERS, metrics="track.*", **TABLE | {"games": 800}).rows)
    assert sim.run(RAIDERS, **asked).rows.equals(sim.run(RAIDERS, **TABLE).rows)


def test_a_game_for_the_score_judges_its_players_by_it():
    result = sim.run("kuhn_poker", strategies=["random:ban=bet+call", "random"], games=5000, seed=1)
    (finding,) = (finding for finding in result.findings if finding.topic == "players")
    assert finding.text.startswith("By their scores, the players are not evenly matched: random averages 0.")
    assert not contradictions(result)


@pytest.mark.parametrize("split", ["purse", "luck", "richer"])
def test_by_gives_the_wins_of_a_seat_with_each_value(saved, split):
    result, seats = sim.run(RAIDERS, by=split, **TABLE), saved.seats
    setups = json.loads(result.to_json())["setups"]
    assert len(setups) == {"purse": 4, "luck": 5, "richer": 3}[split]
    for setup in setups:
        if split == "richer":
            own = seats[seats[split].str.contains(setup["setup"])]
        else:
            ends = list(map(float, setup["setup"].split(" to ")))
            own = seats[seats[split].between(ends[0] - 1e-9, ends[-1] + 1e-9)]
        figures = result.metrics["value"][setup["setup"]]
        assert setup["games"] == len(own)
        assert figures["win"] == pytest.approx(own["won"].mean())
        usual = own["seat"].map(seats.groupby("seat")["won"].mean()).mean()
        assert figures["effect.win"] == pytest.approx(own["won"].mean() - usual)
    assert result.findings[0].text.startswith(f"A seat's {split} matters") and not contradictions(result)
    assert len(result.figures()) == 1
