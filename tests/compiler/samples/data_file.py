import json
import pathlib

from sim import kit

ODDS = json.loads((pathlib.Path(__file__).parent / "odds.json").read_text())
PLAYERS = kit.players(2, 2)


class State(kit.State):
    x: int


def moves(state, rules, legal):
    legal.add(0)


def play(state, rules, move, dice):
    state.win(0 if dice.chance(ODDS[0]) else 1)
