"""No strategy sees what its seat cannot, and none moves the deal."""

from itertools import product

import pytest

from sim.engine.experiment import plan
from sim.engine.observation import seen
from sim.kit import Dice, layout, views
from sim.loading.game import game_names, load_game
from sim.loading.strategy import strategies_of
from sim.replaying.playthrough import Playthrough
from tests.search.conftest import BOTS

DECISIONS = 60
SHIPPED = [
    (game, f"{name}:rollouts=30" if name == "mcts" else name)
    for game in game_names()
    for name, strategy in strategies_of(load_game(game)).items()
    if not (strategy.lacks(load_game(game)) or strategy.learns or strategy.solves)
]


def choices_changed(name, strategy):
    """At how many decisions the choice changes, when the hidden cards and the coming dice do."""
    experiment, dice = plan(name, seed=1, strategies=[strategy]), views.new(layout.shape_of(Dice))
    changed = moved = decisions = 0
    while decisions < DECISIONS:
        game = Playthrough(experiment, decisions)
        state, match = game.state, game.match
        while not game.ending and decisions < DECISIONS:
            game.legal()
            real, seat_rngs, coming = (
                views.clone(state),
                match.seat_rngs[state.seat].position,
                match.dice.position,
            )
            choice = game.choose()

            match.seat_rngs[state.seat].position, match.dice.position = seat_rngs, dice.bits()
            if experiment.game.redeal:
                experiment.game.redeal(state, game.rules, state.seat, dice)
                assert seen(state, state.seat) == seen(real, state.seat)
                moved += seen(state, None) != seen(real, None)
            game.legal()
            changed += game.choose() != choice

            views.raw(state)[:], match.dice.position = views.raw(real), coming
            game.make(choice)
            decisions += 1
    assert moved or not experiment.game.has_secrets
    return changed


@pytest.mark.parametrize(("game", "strategy"), SHIPPED)
def test_no_shipped_strategy_cheats(game, strategy):
    assert choices_changed(game, strategy) == 0


def test_a_cheat_would_be_caught():
    assert choices_changed("kuhn_poker", f"{BOTS}:peeker") > 0


@pytest.mark.parametrize("game", ["bejeweled", "dominion", "forest", "kuhn_poker"])
def test_changing_a_strategy_leaves_the_deal_as_it_was(game):
    lineups = (["random"], ["mcts:rollouts=5", "random"], ["random:mistakes=0.5", "lookahead"])
    deals = set()
    for index in range(8):
        games = [Playthrough(plan(game, seed=3, strategies=lineup), index) for lineup in lineups]
        for each in games:
            each.legal()
            each.choose()
        (deal,) = {(views.raw(each.state).tobytes(), each.match.dice.position) for each in games}
        deals.add(deal)
    assert len(deals) == 8


def test_thinking_does_not_move_the_dice_later_in_a_game():
    """A search's moves, made by a player who never thinks, meet the same rolls."""
    for strategy, index in product(("mcts:rollouts=10", "lookahead", "hold:mistakes=0.3"), range(3)):
        thinker = Playthrough(plan("pig", seed=3, strategies=[strategy], rules={"goal": 30}), index)
        copier = Playthrough(plan("pig", seed=3, rules={"goal": 30}), index)
        while not thinker.ending:
            thinker.legal()
            move = thinker.choose()
            thinker.make(move)
            copier.make(move)
            assert seen(thinker.state, None) == seen(copier.state, None)
