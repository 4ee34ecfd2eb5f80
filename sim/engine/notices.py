"""Telling a user that Numba is compiling, or that a game is being solved, deep within any study."""

from collections.abc import Callable

# The command line listens while a verb runs. A program that calls us hears nothing.
listeners: list[Callable[[str], None]] = []
solving_listeners: list[Callable[[str, int, float | None], None]] = []


def compiling(description: str) -> None:
    for listener in listeners:
        listener(description)


def solving(doing: str, positions: int, share: float | None) -> None:
    for listener in solving_listeners:
        listener(doing, positions, share)
