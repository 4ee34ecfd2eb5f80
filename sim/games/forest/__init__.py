"""Enchanted Forest: Hobby World's card game. Extend the road, and be first to run out of cards."""

from sim import kit
from sim.games.forest.offers import kind_of_move
from sim.games.forest.options import Rules, prepare
from sim.games.forest.pieces import Events, State, invariant
from sim.games.forest.show import draw_state, show_move, show_state
from sim.games.forest.turn import card_played, moves, play, redeal, score, setup

PLAYERS = kit.players(2, 6, usual=4)
STRATEGY = "planner"
CHECKED = False

__all__ = [
    "Events", "Rules", "State", "card_played", "draw_state", "invariant", "kind_of_move", "moves", "play",
    "prepare", "redeal", "score", "setup", "show_move", "show_state",
]  # fmt: skip
