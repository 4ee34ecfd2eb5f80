"""Every study, a saved folder, a cluster and plain play, on games that ask or that name their moves."""

from pathlib import Path

import pytest

import sim
from tests.asking.secret_games import TRICKS, written

NATURAL = Path(__file__).parent / "games" / "natural.py"
LAYING = "\ndef card_played(state, rules, move):\n    question, card = move\n    return card\n"


@pytest.fixture(scope="module")
def tricks(tmp_path_factory):
    return written(tmp_path_factory.mktemp("tricks"), TRICKS + LAYING)


def test_a_game_written_in_everyday_python_runs_as_it_is():
    compiled, plain = (sim.run(NATURAL, games=20, seed=1, jit=jit) for jit in (True, False))
    assert compiled.metrics.equals(plain.metrics) and compiled.metrics["value"]["turns.mean"] == 40
    assert sim.check(NATURAL, games=20, players=2).ok


def test_threads_plain_play_a_folder_and_a_cluster_all_give_the_same_games(tricks, tmp_path):
    settings = {"games": 300, "seed": 1}
    wanted = sim.run(tricks, threads=1, **settings).metrics
    sim.run(tricks, games=100, seed=1, out=tmp_path / "run")
    for way in (
        {"jit": False, "threads": 2},
        {"out": tmp_path / "run"},
        {"scheduler": "local", "threads": 1},
    ):
        assert sim.run(tricks, **settings, **way).metrics.equals(wanted)
    saved = sim.load(tmp_path / "run")
    assert saved.metrics.equals(wanted)
    assert saved.replays[0]["frames"][2]["caption"].startswith("Seat 1: lay.C")


def test_a_sweep_and_a_comparison_follow_a_rule(tricks):
    swept = sim.sweep(tricks, vary={"size": [2, 5]}, games=200, seed=1).rows
    assert swept.query("metric == 'turns.mean'")["value"].tolist() == [2, 5]
    compared = sim.compare(tricks, changes={"size": 5}, games=200, seed=1).rows
    assert compared.query("metric == 'turns.mean'")["value"].tolist() == [1]


def test_an_audit_finds_that_the_winner_changes(tricks):
    readings = sim.audit(tricks, players=2, games=500, seed=1).tables["readings"]
    assert readings["winner_changed"].item() > 0.8  # All but the ties.


def test_balance_finds_the_rule_that_meets_a_target(tricks):
    result = sim.balance(tricks, vary={"size": "1:5"}, targets=["turns.mean<2.5"], games=500, seed=1)
    assert result.ok and "size=2" in result.to_text()


def test_a_tournament_ranks_a_search_above_chance(tricks):
    result = sim.tournament(tricks, strategies=["random", "mcts:rollouts=50"], players=2, games=600, seed=1)
    assert result.findings[0].text.startswith("mcts")


def test_components_finds_that_high_cards_are_worth_more(tricks):
    rows = sim.components(tricks, games=20_000, seed=1).rows
    worth, played = (
        rows[rows["metric"] == name].set_index("component") for name in ("worth", "played.per_game")
    )
    assert worth["low"]["C19"] > 0 > worth["high"]["C0"]
    assert played["value"].sum() == pytest.approx(3 * 4)
