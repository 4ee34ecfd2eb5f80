"""Dominion: Donald X. Vaccarino's deck-building game. Buy cards for your deck, and own the most points."""

from sim import kit
from sim.games.dominion.options import Rules, prepare
from sim.games.dominion.pieces import Events, State, invariant, redeal
from sim.games.dominion.turn import score, setup, turn

PLAYERS = kit.players(2, 4, usual=2)
STRATEGY = "money"

__all__ = ["Events", "Rules", "State", "invariant", "prepare", "redeal", "score", "setup", "turn"]
