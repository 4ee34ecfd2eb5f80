"""A strategy that answers only some questions, in a game that asks and in one whose moves have names."""

import pytest

import sim
from tests.asking.secret_games import written

HEAD = """\
from sim import kit

PLAYERS = 1

class State(kit.State):
    size: int
    red: bool

@kit.measure
def size(state, rules):
    return state.size

@kit.measure
def red(state, rules):
    return state.red
"""
ASKING = """
def turn(state, rules, dice):
    state.size = state.ask(0, "size", range(1, 6))
    state.red = state.ask(0, "paint", ("red", "blue")) == "red"
    state.win(0)

def answer(option):
    return option
"""
NAMED = """
def moves(state, rules, legal):
    for number in (0, 1) if state.size else range(1, 6):
        legal.add(("paint" if state.size else "size", number))

def play(state, rules, move, dice):
    if move[0] == "size":
        state.size = move[1]
    else:
        state.red = move[1] == 0
        state.win(0)
"""
PLAYERS = """
@kit.answers("paint")
@kit.strategy(place=0)
def painter(state, rules, legal, dice, params):
    return legal[params.place]

@kit.answers("size")
@kit.strategy
def large(state, rules, legal, dice):
    return max(legal)

@kit.answers("size", otherwise=painter)
@kit.strategy
def both(state, rules, legal, dice):
    return min(legal)
"""


@pytest.mark.parametrize("jit", [True, False])
@pytest.mark.parametrize("rules", [ASKING, NAMED], ids=["asking", "named"])
def test_other_questions_go_to_another_strategy_or_to_chance(tmp_path, rules, jit):
    path = written(tmp_path, HEAD + rules + PLAYERS)

    def means(strategy):
        values = sim.run(path, strategies=[strategy], games=600, seed=1, jit=jit).metrics["value"]
        return values["size.mean"], values["red.mean"]

    assert means("large") == (5, pytest.approx(0.5, abs=0.07))
    assert means("painter:place=1") == (pytest.approx(3, abs=0.2), 0)
    assert means("both") == (1, 1)


@pytest.mark.parametrize("jit", [True, False])
def test_a_misspelt_question_is_refused(tmp_path, jit):
    path = written(tmp_path, HEAD + ASKING + PLAYERS, ('"paint")\n@kit', '"piant")\n@kit'))
    with pytest.raises(sim.GameError, match=r"line \d+: the game never asks 'piant'. Did you mean 'paint'"):
        sim.run(path, strategies=["painter"], games=1, jit=jit)
