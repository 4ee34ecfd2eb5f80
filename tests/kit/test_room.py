"""A game begins by clearing only the parts of the state that are in use."""

import pytest

from sim.engine.experiment import plan
from sim.errors import GameError
from sim.kit import layout
from sim.observers.block import play_block
from tests.kit.writing import totals, write_game

ROOMY = """
from dataclasses import dataclass, field
from sim import kit

PLAYERS = kit.players(2, 6)

@dataclass
class Mat:
    hand: list[int] = field(default_factory=lambda: list(range(40)))
    tally: dict[int, int] = field(default_factory=dict)
    last: int = 5

class State(kit.State):
    deck = kit.pile(500, bits=16)
    after_deck: int
    mats = kit.per_seat(Mat)
    rows: list[list[int]]
    track = kit.array(300)
    found: int

def moves(state, rules, legal):
    legal.add(0)

def play(state, rules, move, dice):
    state.found = len(state.deck) + state.after_deck + len(state.rows) + sum(state.track)
    for mat in state.mats:
        state.found += sum(mat.hand) + len(mat.tally) + mat.tally.get(200, 0) + mat.last
        mat.hand = [dice.roll() for _ in range(250)]
        mat.tally[200] = mat.last = 9
    state.deck.extend([7] * 500)
    state.after_deck = 3
    state.rows.append([1] * 60)
    state.track.fill(2)
    state.win(0)

@kit.measure
def total(state, rules):
    return state.found
"""


@pytest.mark.parametrize("players", [2, 6])
def test_nothing_is_left_over_from_the_game_before(tmp_path, players):
    (tmp_path / "roomy.py").write_text(ROOMY)
    assert list(totals(tmp_path / "roomy.py", 3, players=players)) == [players * (sum(range(40)) + 5)] * 3


def test_most_of_a_roomy_state_is_not_cleared():
    shape = plan("dominion", seed=1).game.state_shape
    assert 64 * len(layout.lines_in_use(layout.blank(shape, 2))) < shape.size / 5


def test_plain_play_says_which_field_was_meant(tmp_path):
    with pytest.raises(GameError, match=r"State has no 'totl'\. Did you mean 'total'\?"):
        play_block(plan(write_game(tmp_path, "print(state.totl)"), seed=1, jit=False), 0, 1)


GROWING = """
def scratch(size):
    return len([number for number in range(size)])
"""


def test_a_list_that_has_grown_does_not_keep_later_ones_from_being_freed(tmp_path):
    """Together the short-lived lists take ten times the arena."""
    loop = "for step in range(20_000):\n    kept.append(scratch(2000 + move))"
    body = f"kept = []\n{loop}\nstate.total = sum(kept)"
    assert totals(write_game(tmp_path, body, GROWING)).tolist() == [20_000 * 2000]
