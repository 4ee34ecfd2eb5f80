"""Players that teach themselves: what a seat sees, as numbers; the network; and its training."""

from sim.learning.policy import learned

__all__ = ["learned"]
