"""Mistakes, options that belong to a player, and strategies that users write or install."""

import json
import os
import re
import subprocess
import sys

import pytest

import sim
from tests.search.conftest import BOTS, SIGNS, near, run


def test_a_mistake_is_a_random_move():
    """Paper beats rock unless it errs, and a third of its mistakes are paper too."""
    found = run(SIGNS, "paper:mistakes=0.3", "rock", games=100_000)
    assert near(found["win.player1"], 0.8) and near(found["win.player2"], 0.1)


def test_a_search_that_always_errs_plays_at_random():
    assert near(run("tic_tac_toe", "mcts:mistakes=1", games=50_000)["win.seat1"], 737 / 1260)


def test_a_players_option_travels_round_the_table():
    found = run(SIGNS, "paper:nerve=0.25", "rock", players=3, games=60_000)
    assert near(found["win.player1"], 0.25) and found["win.player2"].value == 0
    assert all(near(found[f"win.seat{seat}"], 0.25 / 3) for seat in (1, 2, 3))


def test_a_players_option_overrides_the_one_set_for_all():
    found = run(SIGNS, "paper:nerve=1", "paper", games=60_000, rules={"nerve": 0.4})
    assert near(found["win.player1"], 0.6) and found["win.player2"].value == 0


def test_a_child_loses_bejeweled_to_adults():
    assert run("bejeweled", "collector:sight=0.3", "collector", games=4000)["win.player1"].high < 0.2


def test_a_users_function_plays_as_the_shipped_one_that_it_copies():
    own, shipped = (
        sim.run("pig", strategies=[each], games=2000, seed=1) for each in (f"{BOTS}:careful", "hold")
    )
    assert own.metrics.equals(shipped.metrics)


def test_a_users_strategy_can_look_ahead():
    assert run("tic_tac_toe", f"{BOTS}:sampler:tries=20", "random", games=400)["win.player1"].low > 0.8


@pytest.mark.parametrize(
    ("name", "words"), [("outlaw", "move 7, which is not legal"), ("clumsy", "bots.py, line")]
)
def test_a_faulty_strategy_is_named_with_a_command_that_replays_it(simulate, name, words):
    ran = simulate(f"pig -s {BOTS}:{name} -s hold --games 1000 --seed 1")
    assert (ran.status, ran.out) == (2, "")
    assert words in ran.err and f"bots.py:{name}, in seat" in ran.err and "Traceback" not in ran.err
    again = simulate(re.search(r"simulate replay .*", ran.err)[0])
    assert again.status == 2 and words in again.err
    assert re.search(r"in game \d+, turn \d+", ran.err)[0] in again.err


def test_a_package_offers_strategies_through_entry_points(tmp_path):
    (tmp_path / "more_bots.py").write_text("def first(state, rules, legal, dice):\n    return legal[0]\n")
    (info := tmp_path / "more_bots-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: more-bots\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[playtester.strategies]\nfirst = more_bots:first\npig.porky = more_bots:first\n"
    )
    script = (
        "import json, sim\n"
        "from sim.loading.strategy import strategies_of\n"
        "from sim.loading.game import load_game\n"
        "offered = [list(strategies_of(load_game(game))) for game in ('pig', 'tic_tac_toe')]\n"
        "found = sim.run('tic_tac_toe', strategies=['first'], games=3, jit=False).metrics.value\n"
        "print(json.dumps([*offered, found['win.seat1'], found['turns.mean']]))"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, check=True)
    pig, tic_tac_toe, wins, turns = json.loads(done.stdout)
    assert {"first", "porky"} <= {*pig} and "porky" not in tic_tac_toe
    assert (pig[0], tic_tac_toe[0]) == ("hold", "random")
    assert (wins, turns) == (1, 7)  # Filling the squares in order gives X a diagonal.


def test_the_default_size_follows_from_the_budget(monkeypatch):
    monkeypatch.setattr("sim.studies.shared.planning.USUAL_ROLLOUTS", 40_000)
    sizes = [sim.run("kuhn_poker", strategies=[f"mcts:rollouts={each}"]).about["games"] for each in (20, 200)]
    assert sizes[0] == 10 * sizes[1]
