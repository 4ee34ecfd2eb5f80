"""Bejeweled: Hasbro's board game. Swap gems to make lines, and be first to collect sets of coins."""

from sim import kit
from sim.games.bejeweled.go import moves, play, score, setup
from sim.games.bejeweled.naming import kind_of_move
from sim.games.bejeweled.options import Rules, prepare
from sim.games.bejeweled.pieces import Events, State, invariant
from sim.games.bejeweled.show import draw_state, show_move, show_state

PLAYERS = kit.players(2, 4, usual=4)
STRATEGY = "collector"
CHECKED = False

__all__ = [
    "Events", "Rules", "State", "draw_state", "invariant", "kind_of_move", "moves", "play", "prepare",
    "score", "setup", "show_move", "show_state",
]  # fmt: skip
