import json
from pathlib import Path

import pytest

import sim
from sim.studies.shared.planning import Planner, usual_games
from sim.studies.shared.settings import read_games
from tests.studies.games import LOTTERY, covers, said, untimed


def test_pig_gives_its_known_answer_and_says_it():
    result = sim.run("pig", games=2e5, seed=2)
    assert list(result.metrics.columns) == ["value", "low", "high"]
    assert covers(result, "win.seat1", 0.534698)
    assert result.findings[0].text.startswith("Going first is an advantage: seat 1 wins 53.")
    assert result.metrics["value"].filter(regex=r"^end\.").sum() == 1


def test_every_kind_of_metric_is_right():
    result = sim.run(LOTTERY, games=20_000, seed=1, rules={"foxy": 0.4})
    truths = {"win.role.fox": 0.6, "stall.games": 0.25, "stall.per_turn": 0.05, "overtime.mean": 1}
    truths |= {
        "turns.mean": 5,
        "turns.median": 5,
        "turns.p05": 4,
        "turns.p95": 6,
        "choices.mean": 1,
        "seat_gap": 0,
    }
    assert [metric for metric, truth in truths.items() if not covers(result, metric, truth)] == []
    hare = result.tables["matchups"].set_index(["role", "opponent"]).loc[("hare", "fox")]
    assert hare["low"] < 0.2 < hare["high"]
    assert "The roles are not evenly matched: fox wins" in said(result, "roles")


@pytest.mark.parametrize(
    ("games", "edge", "words", "level"),
    [
        (50, 0, "Too few games to say", "unsure"),
        (50_000, 0, "No seat has an advantage that matters", "fine"),
        (300_000, 0.01, "Going first is a slight advantage", "fine"),
        (5000, 0.1, "Going first is an advantage", "warning"),
        (500, 0.9, "Going first is an advantage", "broken"),
    ],
)
def test_the_words_on_fairness_follow_the_interval(games, edge, words, level):
    result = sim.run(LOTTERY, games=games, seed=1, rules={"edge": edge})
    (finding,) = (each for each in result.findings if each.topic == "seats")
    assert finding.text.startswith(words) and finding.level == level


def test_a_fair_game_is_called_unfair_for_about_one_seed_in_twenty():
    verdicts = [said(sim.run(LOTTERY, games=400, players=4, seed=seed), "seats") for seed in range(100)]
    assert sum(not text.startswith("Too few games") for text in verdicts) <= 9


def test_a_rare_ending_comes_with_a_game_that_has_it():
    settings = {"seed": 3, "rules": {"jam": 0.002}}
    result = sim.run(LOTTERY, games=5000, **settings)
    (finding,) = (each for each in result.findings if each.subject == "end.deadlock")
    index = result.about["examples"]["end.deadlock"][0]
    assert finding.example.index == index and finding.command.endswith(f" --index {index}")
    assert sim.replay(LOTTERY, index=index, **settings).about["ending"].startswith("Deadlock")
    result.record_replays()
    assert [each["title"] for each in result.replays] == [
        "A typical game",
        "The longest game",
        "A deadlocked game",
    ]
    assert [each["turns"] for each in result.replays[:2]] == [5, 6]


def test_timeouts_are_counted_and_lengths_are_then_lower_bounds():
    result = sim.run("pig", games=300, seed=1, max_turns=2)
    assert result.metrics.loc["end.timeout", "value"] == 1
    assert "Nobody won" in said(result) and "lower bounds" in said(result, "length")
    assert json.loads(result.to_json())["metrics"]["margin"] == {"value": None, "low": None, "high": None}


def test_players_are_told_apart_from_seats():
    moving = sim.run("pig", games=3000, seed=1, players=3, strategies=["hold", "hold:at=5"])
    assert moving.metrics.loc["win.player2"].equals(moving.metrics.loc["win.player3"])
    assert "not evenly matched: hold wins" in said(moving, "players")
    fixed = sim.run("pig", games=3000, seed=1, players=3, strategies=["hold", "hold:at=5"], fixed_seats=True)
    assert fixed.metrics.loc["win.player3"].equals(fixed.metrics.loc["win.seat3"])
    assert "cannot be told apart" in said(fixed, "seats")


def test_solitaire_says_nothing_of_fairness():
    result = sim.run("pig", games=20_000, players=1, seed=1)
    assert covers(result, "turns.mean", 12.636769)
    assert said(result, "seats") == "" and "seat_gap" not in str(result)


def test_precision_stops_at_one_count_on_any_threads():
    one, two = (sim.run("pig", precision=0.01, seed=1, threads=threads) for threads in (1, 2))
    assert untimed(one) == untimed(two) and one.ok and one.about["games"] == 10_000
    by_length = sim.run("pig", precision=0.5, metrics="turns.mean", seed=1)
    assert (
        by_length.about["games"] == 20_000 and by_length.rows["high"][0] - by_length.rows["value"][0] <= 0.5
    )


def test_a_result_shows_in_a_notebook_with_its_text_escaped():
    html = sim.run(LOTTERY, games=10, seed=1, rules={"tickets.gold.name": "<b>$x$"})._repr_html_()
    assert "<table" in html and "&lt;b&gt;$x$" in html and "<b>" not in html


@pytest.mark.parametrize("text", ["1e6", "1000000", "1_000_000", "1,000,000", "1000k", "1M", "0.001b", 1e6])
def test_a_million_may_be_written_in_many_ways(text):
    assert read_games(text) == 10**6


@pytest.mark.parametrize(
    "text", ["0", "-5", "1.5", "1e30", "1e999999999", "nan", "", "k", "1,00", "1.000", True]
)
def test_what_is_no_number_of_games(text):
    with pytest.raises(sim.BadInput, match="--games"):
        read_games(text)


def test_a_misspelt_setting_is_named():
    with pytest.raises(sim.BadInput, match="Did you mean 'strategies'"):
        sim.run("pig", strategy="hold")


def test_a_co_operative_game_is_won_together_and_has_no_unfair_seat(tmp_path):
    source = Path(LOTTERY).read_text().replace("state.win(winner)", "state.win_together()")
    path = tmp_path / "together.py"
    path.write_text(source.replace("end_in_deadlock", "lose_together") + "\nCOOPERATIVE = True\n")
    result = sim.run(path, games=300, seed=1, rules={"jam": 0.25}, jit=False)
    assert covers(result, "end.win", 0.75) and covers(result, "win.seat2", 0.25)
    assert result.metrics.loc["seat_gap"].tolist() == [0, 0, 0]
    assert "The players win together in 7" in said(result) and said(result, "seats") == ""


@pytest.mark.parametrize(
    ("strategies", "games"),
    [(["hold"], 100_000), (["mcts:rollouts=200", "hold"], 20_000), (["mcts:rollouts=3000"], 700)],
)
def test_search_players_get_fewer_games_by_their_budget(strategies, games):
    assert usual_games([Planner("pig", {"strategies": strategies}).plan()]) == games


def test_an_edge_between_two_seats_is_said_to_be_the_first_or_the_second():
    result = sim.run("pig", games=200, seed=1)
    assert 0 < result.metrics.loc["seat_gap", "low"] < 0.01
    assert said(result, "seats").startswith("Going first is an advantage")
