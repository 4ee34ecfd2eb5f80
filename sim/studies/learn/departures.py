"""Where a learned player departs from the strategy that it builds on."""

from dataclasses import dataclass

import numpy as np

from sim.learning.notes import Notes
from sim.results.estimate import Estimate
from sim.studies.learn.habits import per_game, rate

FEWEST_ADVICES = 30  # A move that the mentor chose less often than this is left out.


@dataclass(frozen=True)
class Departure:
    advised: str  # The mentor's move.
    instead: str  # The move that it most often makes in its place. Two moves may have one name.
    rate: Estimate  # The share of the times that the move was advised.
    per_game: Estimate  # For one seat.


@dataclass(frozen=True)
class Departures:
    mentor: str
    rate: Estimate  # The share of all its decisions.
    moves: list[Departure]  # The commonest come first.


def departures_of(notes: Notes, mentor: str) -> Departures | None:
    if not (mentor and len(notes.advice)):
        return None
    (decisions, advised, made), departs = notes.advice.T, notes.departs
    games, moves = notes.game[decisions], []
    for label in np.unique(advised[departs]).tolist():
        own = advised == label
        if own.sum() >= FEWEST_ADVICES:
            others, counts = np.unique(made[own & departs], return_counts=True)
            name, instead = (".".join(notes.names[move]) for move in (label, int(others[counts.argmax()])))
            share, often = rate(games[own], departs[own]), per_game(notes, games[own & departs])
            moves.append(Departure(name, instead, share, often))
    moves.sort(key=lambda move: (-move.per_game.value, move.advised))
    return Departures(mentor, rate(games, departs), moves)
