"""Two slips that only make the figures wrong: a seat that moves when it is out, and a score upside down."""

from collections.abc import Mapping

import numpy as np

from sim.authoring.check.faults import Fault
from sim.engine.experiment import Experiment
from sim.engine.match import Match
from sim.engine.observer import Observer
from sim.observers.statistic import Statistic
from sim.replaying.playthrough import Playthrough

FEWEST_GAMES = 20  # In which the winners scored less, before that is taken for the rule.
ODDS = 3  # And they must be this many times those in which the winners scored more.


class SeatIsOut(Exception):
    """A seat that has been eliminated is to move."""


class MoverObserver(Observer):
    def offered(self, match: Match) -> None:
        if not match.state.is_in(match.state.seat):
            raise SeatIsOut


class OnlySeatsIn(Statistic):
    observer = MoverObserver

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
