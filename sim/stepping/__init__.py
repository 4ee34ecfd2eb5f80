"""Stepping a game from outside: from Python, from a user's Numba kernel, or as a PettingZoo environment."""
