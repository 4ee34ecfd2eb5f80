"""Telling a user that Numba is compiling one of our kernels, which may happen deep within any study."""

from collections.abc import Callable

# The command line listens while a verb runs. A program that calls us hears nothing.
listeners: list[Callable[[str], None]] = []


def compiling(description: str) -> None:
    for listener in listeners:
        listener(description)
