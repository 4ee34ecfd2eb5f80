"""Searches on games that ask: in the middle of a card, with secret answers, and never seeing them."""

import pytest

import sim
from sim.engine.experiment import plan
from sim.engine.observation import seen
from sim.replaying.playthrough import Playthrough
from tests.asking.secret_games import ALL_AT_ONCE, NIGHT, ONE_BY_ONE, ONE_TURN, SIGNS, TRICKS, written

SEARCHES = ["mcts:rollouts=40", "lookahead"]
WAYS = {"at once": [], "one by one": [(ALL_AT_ONCE, ONE_BY_ONE)], "in one turn": [ONE_TURN]}


def share(path, metric, strategies, games, **settings):
    result = sim.run(path, strategies=strategies, games=games, seed=1, threads=1, **settings)
    return result.metrics["value"][metric]


@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_does_not_see_a_sign_that_was_shown_at_the_same_time(tmp_path, search):
    won = share(written(tmp_path, SIGNS), "win.seat2", ["random", search], 3000, fixed_seats=True)
    assert won == pytest.approx(1 / 3, abs=0.03)


def test_a_search_does_not_fear_that_its_own_secret_is_seen(tmp_path):
    """Hiding in one of four places wins three times in four. Giving up draws, and beats being seen."""
    rule = SIGNS[SIGNS.index("    first, second") :]
    hiding = (
        '    place, look = state.ask_all("place", lambda seat: range(5 - seat))\n'
        "    state.end_in_draw() if place == 4 else state.win(int(place == look))\n"
    )
    path = written(tmp_path, SIGNS, (rule, hiding))
    assert share(path, "end.draw", ["mcts:rollouts=1000", "random"], 200, fixed_seats=True) < 0.25


@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_does_not_learn_a_role_from_who_woke_in_the_night(tmp_path, search):
    won = share(written(tmp_path, NIGHT), "win.seat1", [search], 3000)
    assert won == pytest.approx(1 / 4 + 3 / 4 / 3, abs=0.03)


@pytest.mark.parametrize("way", WAYS)
def test_cards_laid_from_hidden_hands_are_searched_alike_compiled_and_plain(tmp_path, way):
    path = written(tmp_path, TRICKS, *WAYS[way])
    assert share(path, "win.player1", ["mcts:rollouts=50", "random", "random"], 1000) > 0.36
    settings = {"strategies": ["mcts:rollouts=4", "lookahead:samples=2"], "games": 2, "seed": 1}
    settings |= {"players": 2, "rules": {"size": 3}}
    assert sim.run(path, **settings).metrics.equals(sim.run(path, jit=False, **settings).metrics)


@pytest.mark.parametrize("way", WAYS)
def test_a_laid_card_is_imagined_from_the_imagined_hand(tmp_path, way):
    game = Playthrough(plan(written(tmp_path, TRICKS, *WAYS[way]), seed=1, strategies=["mcts"], jit=False), 0)
    for _ in range(5):  # The second trick waits for its last card.
        game.make(game.legal()[0])
    search, dice, laid = game.match.chairs[0].search, game.match.seat_rngs[0], set()
    for _ in range(80):
        imagined = search.imagine(game.state, dice)
        assert seen(imagined, 2) == seen(game.state, 2)
        search.play(imagined, game.legal()[0], dice)
        laid.add(imagined.played[3])
    assert len(laid) >= 20 - 3 - 3 - 1  # All but those played and its own, or nearly.


def test_a_search_plays_dominion_in_the_middle_of_its_cards():
    settings = {"rules": {"kingdom": "random"}, "players": 3, "max_turns": 60}
    assert (
        share("dominion", "turns.mean", ["mcts:rollouts=5", "lookahead:samples=2", "random"], 30, **settings)
        > 30
    )
