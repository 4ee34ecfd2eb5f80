"""Slips that only make the figures wrong: a seat that moves when out, or never, and a score upside down."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sim.authoring.check.faults import Fault
from sim.engine.experiment import Experiment
from sim.engine.match import Match
from sim.engine.observer import NUMBERS, Observer
from sim.kit import layout
from sim.kit.state import MOST_SEATS
from sim.observers.statistic import Statistic
from sim.replaying.playthrough import Playthrough

FEWEST_GAMES = 20  # In which the winners scored less, before that is taken for the rule.
ODDS = 3  # And they must be this many times those in which the winners scored more.


class SeatIsOut(Exception):
    """A seat that has been eliminated is to move."""


class MoverObserver(Observer):
    has_moved: Any = NUMBERS  # For each seat, 1 once it has had a turn or a question.

    def start(self, match: Match) -> None:
        self.moved(match, 0)

    def offered(self, match: Match) -> None:
        if not match.state.is_in(match.state.seat):
            raise SeatIsOut

    def moved(self, match: Match, turn: int) -> None:
        state = match.state
        if not state.ending and 0 <= state.seat < state.players:
            self.has_moved[state.seat] = 1


@dataclass(frozen=True)
class OnlySeatsIn(Statistic):
    """Blocks that are played side by side share `has_moved`, which is safe as they only ever write 1."""

    has_moved: Any = field(default_factory=lambda: layout.scratch("q", MOST_SEATS), compare=False)

    observer = MoverObserver

    def ready(self, observer: MoverObserver, match: Match, games: range) -> None:
        observer.has_moved = self.has_moved

    @property
    def idle_seats(self) -> list[int]:
        """The seats, counted from 1, that have not moved in any game so far."""
        return [seat + 1 for seat in range(self.experiment.players) if not self.has_moved[seat]]

    def explain(self, index: int, error: Exception) -> None:
        game = Playthrough(self.experiment, index)
        while not game.ending:
            game.legal()
            if not game.state.is_in(game.state.seat):
                text = (
                    f"seat {game.state.seat + 1} has been eliminated, but it is to move. "
                    "state.end_turn() with no seat, and state.after(seat), skip those that are out."
                )
                raise Fault.at(game, "eliminated", text)
            game.make(game.choose())


class ScoreDirection:
    """Counts the games in which winning went with the lower score, and with the higher."""

    def __init__(self) -> None:
        self.lower = self.higher = 0.0

    @property
    def is_backward(self) -> bool:
        return self.lower >= max(FEWEST_GAMES, ODDS * self.higher)

    def add(self, experiment: Experiment, rows: Mapping[str, np.ndarray]) -> None:
        seats = range(1, experiment.players + 1)
        scores, won = (np.array([rows[f"{name}.seat{seat}"] for seat in seats]) for name in ("score", "won"))
        if experiment.game.cooperative or experiment.players == 1:
            totals = scores.sum(axis=0)
            self._add_across_games(totals[won.any(axis=0)], np.sort(totals[rows["ending"] == "loss"]))
            return
        decided = won.any(axis=0) & ~won.all(axis=0)
        scores, won = scores[:, decided], won[:, decided]
        lead = scores.mean(axis=0, where=won) - scores.mean(axis=0, where=~won)
        self.lower += (lead < 0).sum()
        self.higher += (lead > 0).sum()

    def _add_across_games(self, wins: np.ndarray, losses: np.ndarray) -> None:
        """With no rivals, every game won is held against every game lost. The rarer kind is the evidence."""
        most = max(len(wins), len(losses), 1)
        self.lower += (len(losses) - np.searchsorted(losses, wins, side="right")).sum() / most
        self.higher += np.searchsorted(losses, wins, side="left").sum() / most
