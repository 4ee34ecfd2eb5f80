"""The events that the loop reports. It is compiled with its observers, so an empty method is free."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sim import kit
from sim.engine.match import Match
from sim.kit import layout
from sim.kit.shapes import Struct
from sim.kit.state import MOST_SEATS
from sim.results.tally import POINT, WIN

# Declare a field as a row of any length, which `layout.scratch` makes.
NUMBERS, FRACTIONS = layout.link(layout.scratch_shape("q")), layout.link(layout.scratch_shape("d"))
# A winner's share of a win, indexed by the number of winners.
SHARES = tuple(WIN // max(winners, 1) for winners in range(MOST_SEATS + 1))


def add_points(sums: Any, place: int, number: float) -> None:
    """Add a float to a fixed-point sum, which is two integers and so adds exactly in any order."""
    whole = math.floor(number)
    sums[2 * place] += whole
    sums[2 * place + 1] += int((number - whole) * POINT + 0.5)


def points_in(sums: np.ndarray) -> np.ndarray:
    """Those sums in `POINT` units, from an array whose last axis has the two parts."""
    return sums[..., 0].astype(object) * POINT + sums[..., 1].astype(object)


class Observer(kit.Record):
    """An observer's fields hold its counts. It reads the match, and never changes it."""

    def start(self, match: Match) -> None:
        """A game has been set up."""

    def offered(self, match: Match) -> None:
        """The mover is about to choose from `match.legal`."""

    def decided(self, match: Match, move: int) -> None:
        """`move` is about to be made."""

    def moved(self, match: Match, turn: int) -> None:
        """A move was made in `turn`, from 0."""

    def turn_ended(self, match: Match, turn: int) -> None:
        """That move ended `turn`, and any after it that are below `match.state.turn`."""

    def end(self, match: Match, number: int) -> None:
        """The game with this `number` in its block is over, and has its scores and measures."""


class Both(Observer):
    first: Any
    rest: Any

    def start(self, match: Match) -> None:
        self.first.start(match)
        self.rest.start(match)

    def offered(self, match: Match) -> None:
        self.first.offered(match)
        self.rest.offered(match)

    def decided(self, match: Match, move: int) -> None:
        self.first.decided(match, move)
        self.rest.decided(match, move)

    def moved(self, match: Match, turn: int) -> None:
        self.first.moved(match, turn)
        self.rest.moved(match, turn)

    def turn_ended(self, match: Match, turn: int) -> None:
        self.first.turn_ended(match, turn)
        self.rest.turn_ended(match, turn)

    def end(self, match: Match, number: int) -> None:
        self.first.end(match, number)
        self.rest.end(match, number)


def joined(observers: Sequence[type[Observer]]) -> Struct:
    """The shape of one observer that tells each of these in turn."""
    first = layout.shape_of(observers[0])
    return layout.shape_of(Both, first=first, rest=joined(observers[1:])) if observers[1:] else first


def parts_of(observer: Observer) -> list[Any]:
    """The observers that were `joined` in this one."""
    return [observer.first, *parts_of(observer.rest)] if isinstance(observer, Both) else [observer]
