"""What `lookahead` and `mcts` choose."""

import numpy as np
import pytest

import sim
from sim.engine.experiment import plan
from sim.kit import layout
from sim.observers.block import play_block
from sim.replaying.playthrough import Playthrough
from tests.search.conftest import PUZZLES, SIGNS, run
from tests.search.puzzles import NEEDLE


def opening(strategy, index=0, players=2, **rules):
    game = Playthrough(plan(PUZZLES, seed=1, players=players, strategies=[strategy], rules=rules), index)
    game.legal()
    return game


def openings(strategy, **rules):
    return {opening(strategy, index, **rules).choose() for index in range(12)}


def test_mcts_all_but_never_loses_tic_tac_toe():
    assert run("tic_tac_toe", "mcts:rollouts=2000", "random", games=1000)["win.player2"].high < 0.01
    assert run("tic_tac_toe", "mcts:rollouts=2000", games=300)["end.draw"].low > 0.95


@pytest.mark.parametrize(
    ("rules", "best"),
    [
        ({"puzzle": "gamble"}, 1),
        ({"puzzle": "combination"}, 2),
        ({"puzzle": "share", "players": 3}, 1),
        ({"puzzle": "haystack"}, NEEDLE),
        ({"puzzle": "endless"}, 1),
        ({"puzzle": "dawdle"}, 2),
        ({"puzzle": "slow"}, 1),
    ],
)
def test_mcts_finds_the_best_move(rules, best):
    assert openings("mcts:rollouts=2000,explore=1.5", **rules) == {best}


def test_mcts_tells_apart_the_seats_that_chance_may_give_a_move_to():
    assert openings("mcts:rollouts=2000", puzzle="toss", luck=0.7) == {1}
    assert openings("mcts:rollouts=2000", puzzle="toss", luck=0.3) == {0, 2}


@pytest.mark.parametrize(
    ("rules", "best"),
    [
        ({"puzzle": "gamble"}, 1),
        ({"puzzle": "combination"}, None),
        ({"puzzle": "share", "players": 3}, 1),
        ({"puzzle": "haystack"}, NEEDLE),
        ({"puzzle": "endless"}, 1),
    ],
)
def test_lookahead_finds_what_one_move_shows(rules, best):
    assert openings("lookahead:samples=50", **rules) == ({1, 2} if best is None else {best})


def test_lookahead_takes_a_win_in_a_game_with_no_score():
    for index in range(10):
        game = Playthrough(plan("tic_tac_toe", seed=1, strategies=["lookahead"]), index)
        for square in (0, 3, 1, 4):
            game.make(square)
        game.legal()
        assert game.choose() == 2


@pytest.mark.parametrize("strategy", ["lookahead", "mcts:rollouts=20"])
def test_a_search_finishes_pig(strategy):
    assert run("pig", strategy, games=50)["end.win"].value == 1


def test_lookahead_players_do_not_pass_for_ever_in_forest():
    assert run("forest", "lookahead", players=6, games=100)["end.timeout"].value == 0


def test_mcts_with_one_rollout_opens_at_random():
    experiment = plan("tic_tac_toe", seed=1, strategies=["mcts:rollouts=1"])
    games = [Playthrough(experiment, index) for index in range(100)]
    assert {game.legal() and game.choose() for game in games} == set(range(9))


def test_mcts_plays_poker_for_the_chips():
    """Played for the win, it would call with the jack, since folding surely loses too."""
    calls = {0: set(), 1: set(), 2: set()}
    for index in range(40):
        game = Playthrough(plan("kuhn_poker", seed=1, strategies=["mcts"]), index)
        game.make(1)
        game.legal()
        calls[game.state.hands[1][0]].add(game.choose())
    assert (calls[0], calls[2]) == ({0}, {1})


def test_mcts_helps_in_a_cooperative_game():
    """Emptying a tree wastes that face of the die, so the basket should be filled from the fuller one."""
    for index in range(10):
        game = Playthrough(plan("orchard", seed=1, strategies=["mcts:rollouts=20000"]), index)
        game.state.trees.fill(0)
        game.state.trees[1], game.state.trees[2], game.state.picks, game.state.raven = 1, 2, 1, 5
        assert (game.legal(), game.choose()) == ([1, 2], 2)


def test_mcts_hurries_in_a_solitaire_race():
    hurried, idle = (run("pig", each, games=40, players=1)["turns.mean"] for each in ("mcts", "random"))
    assert hurried.high < idle.low / 1.5


@pytest.mark.parametrize("game", ["bejeweled", "forest"])
def test_mcts_beats_random_play_by_a_wide_margin(game):
    assert run(game, "mcts:rollouts=200", "random", players=2, games=120)["win.player1"].low > 0.7


def test_more_rollouts_win_more_bejeweled():
    few, more, most = (
        run("bejeweled", f"mcts:rollouts={rollouts}", "random", players=2, games=1500)["win.player1"]
        for rollouts in (4, 32, 256)
    )
    assert few.high < more.low and more.high < most.low


@pytest.mark.parametrize("strategy", ["lookahead", "mcts"])
def test_a_forced_move_is_not_searched(strategy):
    game = opening(strategy, puzzle="forced")
    assert (game.choose(), game.match.chairs[0].search.played) == (0, 0)


def test_a_game_that_never_ends_costs_a_search_little():
    game = opening("mcts:rollouts=1000", puzzle="limbo")
    game.choose()
    assert 8000 < game.match.chairs[0].search.played < 60_000


def test_what_was_left_in_the_scratch_space_changes_nothing():
    for index in range(10):
        clean, dirty = (Playthrough(plan("tic_tac_toe", seed=1, strategies=["mcts"]), index) for _ in "ab")
        for chair in list(dirty.match.chairs)[:2]:
            layout.as_array(chair.search.ints)[:] = 17
            layout.as_array(chair.search.floats)[:] = np.nan
        clean.finish()
        dirty.finish()
        assert list(clean.state.marked) == list(dirty.state.marked)


def test_a_search_plays_the_same_games_in_any_blocks():
    experiment = plan("pig", seed=1, strategies=["mcts:rollouts=30", "lookahead"], rules={"goal": 30})
    parts = play_block(experiment, 0, 7).tally + play_block(experiment, 7, 40).tally
    assert parts == play_block(experiment, 0, 40).tally


@pytest.mark.parametrize("game", ["tic_tac_toe", "kuhn_poker"])
def test_a_search_plays_the_same_games_as_plain_python(game):
    compiled, plain = (
        play_block(plan(game, seed=1, strategies=["mcts:rollouts=25", "lookahead"], jit=jit), 0, 6).tally
        for jit in (True, False)
    )
    assert compiled == plain


@pytest.mark.parametrize(
    ("game", "strategy", "words"),
    [
        ("pig", "mcts:rollouts=1e9", "from 1 to 100,000"),
        ("pig", "mcts:rollouts=0", "from 1 to 100,000"),
        ("pig", "mcts:rolouts=5", "Did you mean 'rollouts'"),
        ("pig", "lookahead:samples=0", "from 1 to 10,000"),
        (SIGNS, "mcts", r"Add `def redeal\(state, rules, seat, dice\):`"),
        (SIGNS, "lookahead", "needs a redeal function"),
    ],
)
def test_a_search_that_cannot_be_made_is_refused(game, strategy, words):
    with pytest.raises(sim.BadInput, match=words):
        sim.run(game, strategies=[strategy])


def test_a_game_played_for_the_score_must_have_one(tmp_path):
    path = tmp_path / "stakes.py"
    path.write_text("from sim.examples.tic_tac_toe import *\nFOR_SCORE = True\n")
    with pytest.raises(sim.GameError, match="FOR_SCORE needs `def score"):
        sim.run(path)
