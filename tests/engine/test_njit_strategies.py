"""A strategy may be an `@njit` function. Each here has a twin in ordinary Python that must play alike."""

import pytest

from sim.engine.compiling import is_compiled
from sim.engine.experiment import plan
from sim.errors import GameError
from sim.observers.block import play_block

BOTS = """
import numpy as np
from numba import njit
from sim import kit
from sim.examples.pig import HOLD, ROLL

@njit
@kit.strategy(most=kit.option(30, "The pot at which it holds at the start"))
def sliding(state, rules, legal, dice, params):
    limit = np.interp(state.banked[state.seat], np.array([0.0, 128.0]), np.array([params.most, 14.0]))
    return HOLD if state.pot >= limit and dice.chance(0.9) else ROLL

def sliding_twin(state, rules, legal, dice):
    return HOLD if state.pot >= 30 - state.banked[state.seat] / 8 and dice.chance(0.9) else ROLL

def is_enough(pot):
    return pot >= 20

@njit
def untypable(state, rules, legal, dice):
    return HOLD if is_enough(state.pot) else ROLL

def untypable_twin(state, rules, legal, dice):
    return HOLD if state.pot >= 20 else ROLL

@njit
def off_the_table(state, rules, legal, dice):
    return legal[state.banked[state.pot + 40] % 2]

@njit
def off_an_array(state, rules, legal, dice):
    return legal[np.zeros(3, np.int64)[state.pot]]

@njit
def cheat(state, rules, legal, dice):
    rules.goal = 1
    return ROLL
"""
ASKING = """
from numba import njit
from sim import kit

PLAYERS = 2

class State(kit.State):
    coins = kit.per_seat(int)

def turn(state, rules, dice):
    if state.ask(state.seat, "path", ["safe", "bold"]) == "bold":
        state.coins[state.seat] += dice.below(state.ask(state.seat, "stake", [2, 5, 9]))
    state.coins[state.seat] += 1
    if state.coins[state.seat] >= 20:
        state.win(state.seat)

def _choose(state, rules, legal, dice):
    return legal[len(legal) - 1] if state.coins[state.seat] < 15 else dice.choice(legal)

@kit.strategy
@njit
def jitted(state, rules, legal, dice):
    return legal[len(legal) - 1] if state.coins[state.seat] < 15 else dice.choice(legal)

@kit.strategy
def twin(state, rules, legal, dice):
    return _choose(state, rules, legal, dice)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bots")
    (folder / "bots.py").write_text(BOTS)
    (folder / "asking.py").write_text(ASKING)
    return folder


def lengths(game, strategy, jit=True):
    experiment = plan(game, seed=1, strategies=[strategy], jit=jit)
    assert is_compiled(experiment) == jit
    return play_block(experiment, 0, 60).turns.tolist()


@pytest.mark.parametrize("jit", [True, False])
@pytest.mark.parametrize("name", ["sliding", "untypable"])
def test_it_plays_as_its_twin(folder, name, jit):
    bots = folder / "bots.py"
    assert lengths("pig", f"{bots}:{name}", jit) == lengths("pig", f"{bots}:{name}_twin")


@pytest.mark.parametrize("jit", [True, False])
def test_in_a_game_that_asks(folder, jit):
    assert lengths(folder / "asking.py", "jitted", jit) == lengths(folder / "asking.py", "twin")


@pytest.mark.parametrize("name", ["off_the_table", "off_an_array", "cheat"])
def test_what_it_may_not_touch_is_an_error_at_its_line(folder, name):
    line = BOTS.splitlines().index(f"def {name}(state, rules, legal, dice):") + 2
    with pytest.raises(GameError, match=rf"bots\.py, line {line}"):
        lengths("pig", f"{folder / 'bots.py'}:{name}")
