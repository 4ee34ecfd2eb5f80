"""The `learned` strategy: features of what a seat sees, a small network, and self-play by actor-critic."""

from sim.learning.policy import learned

__all__ = ["learned"]
