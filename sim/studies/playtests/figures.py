"""The figures that real games and bot games are compared by. Each is a mean over games."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from sim.loading.game import Game
from sim.observers.sampled_games import FIRST_SCORE, TURNS, WINNERS
from sim.results.metrics import Metric
from sim.studies.playtests.sheet import Playtest

LENGTH = Metric("turns.mean", "Mean length", "turns", "length", "the mean length")
WON = Metric("end.win", "Games won", "share", "ending", "the share of games won")
SEAT_WINS = Metric("win.seat{}", "Seat {} wins", "share", "seat wins", "seat {}'s share of wins")
SEAT_SCORE = Metric("score.seat{}", "Seat {}'s score", "number", "seat score", "seat {}'s score")
MEAN_SCORE = Metric("score.mean", "A player's score", "number", subject="a player's score")
LEAD = Metric(
    "score.lead", "Best score less the next", "number", subject="the best score's lead over the next"
)


def row_of(playtest: Playtest) -> list[float]:
    """A real game, as `SampledGames` has a bot game."""
    return [playtest.turns, math.nan if playtest.winners is None else playtest.winners, *playtest.scores]


def figures_in(game: Game, rows: np.ndarray) -> Iterator[tuple[Metric, np.ndarray]]:
    """Each figure's value in each of some games of one number of players. It is NaN where it is not known."""
    scores, is_known = rows[:, FIRST_SCORE:], ~np.isnan(rows[:, WINNERS])
    seats = range(scores.shape[1])
    won = np.nan_to_num(rows[:, [WINNERS]]).astype(int) >> np.arange(len(seats)) & 1
    is_contested = len(seats) > 1 and not game.cooperative
    yield LENGTH, rows[:, TURNS]
    for seat in seats if is_contested else ():
        shares = won[:, seat] / np.maximum(won.sum(axis=1), 1)
        yield SEAT_WINS.about(str(seat + 1)), np.where(is_known, shares, math.nan)
    yield WON, np.where(is_known, won.any(axis=1), math.nan)
    if game.has("score"):
        yield from ((SEAT_SCORE.about(str(seat + 1)), scores[:, seat]) for seat in seats)
    if game.has("score") and is_contested:
        ranked = np.sort(scores, axis=1)  # NaN sorts last.
        yield MEAN_SCORE, scores.mean(axis=1)
        yield LEAD, ranked[:, -1] - ranked[:, -2]


def table_of(game: Game, rows: np.ndarray, metrics: Sequence[Metric]) -> np.ndarray:
    """A row for each game, and a column for each of these metrics."""
    known, unknown = dict(figures_in(game, rows)), np.full(len(rows), math.nan)
    return np.column_stack([known.get(metric, unknown) for metric in metrics])
