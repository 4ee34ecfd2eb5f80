"""`if test: legal.add(move)` is compiled with no jump, and must still mean what it says."""

import pytest

from sim.engine.experiment import plan
from sim.errors import GameError
from sim.replaying.playthrough import Playthrough

GAME = """
from sim import kit

PLAYERS = 2
FIRST, VAST = 100, 2**62

class State(kit.State):
    board = kit.array(6)
    size: int = 4

def setup(state, rules, dice):
    state.board = [1, 0, 0, 2, 0, 1]

def is_free(state, square):
    return state.board[square] == 0

def moves(state, rules, legal):
{}

def play(state, rules, move, dice):
    state.win(0)
"""
FORMS = """
    size = state.size
    for square in range(8):
        if square < 6 and state.board[square] == 0:
            legal.add(square)
        if square < 6 and not is_free(state, square):
            legal.append(FIRST + size * square - 1)
        if square < 2:
            legal.add(square * VAST + 50)
        if square < 6:
            legal.add(200 + state.board[square] * 10 + square)
        last = square if square == 7 else None
        if last is not None:
            legal.add(last)
        if square == 6:
            sixth = 66
        if square == 6:
            legal.add(sixth)
"""
FULL = """
    for move in range(9000):
        if move < {}:
            legal.add(move)
"""


def offered(folder, body, jit=True):
    (folder / "game.py").write_text(GAME.format(body))
    game = Playthrough(plan(folder / "game.py", seed=1, jit=jit), 0)
    assert bool(game.compiled) == jit
    return game.legal()


def test_the_same_moves_are_offered_in_the_same_order(tmp_path):
    assert offered(tmp_path, FORMS) == offered(tmp_path, FORMS, jit=False)


def test_a_move_that_is_not_offered_needs_no_room(tmp_path):
    assert offered(tmp_path, FULL.format(8192)) == list(range(8192))


@pytest.mark.parametrize(
    ("body", "words"), [(FULL.format(8193), "no room is left"), (FORMS.replace("< 2", "< 3"), "64 bits")]
)
def test_a_move_that_does_not_fit_is_an_error(tmp_path, body, words):
    with pytest.raises(GameError, match=words):
        offered(tmp_path, body)
