from typing import NamedTuple

from sim import kit


class Card(NamedTuple):
    cost: int
    power: int


PLAYERS = kit.players(2, 2)


class State(kit.State):
    out: float
    pile = kit.pile(9)


def moves(state, rules, legal):
    legal.add(0)


def play(state, rules, move, dice):
    state.out = Card(1, 9).power
    state.win(0)


@kit.measure
def out(state, rules):
    return state.out
