"""The length, the winners and the scores of each game, for a study that draws small samples of games."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sim.engine.labels import Name
from sim.engine.loop import length
from sim.engine.match import Match
from sim.engine.observer import NUMBERS, Observer, add_points, points_in
from sim.kit import layout
from sim.observers.statistic import Statistic
from sim.results.tally import POINT

# The games are kept in chunks of so many rows. A row is 0 until its game is played, so blocks add up.
CHUNK = 1000
TURNS, WINNERS, FIRST_SCORE = range(3)  # Each column is a fixed-point number, of two words.
NAME = "games"


class SampleObserver(Observer):
    first: int  # The index of the game in the first of `rows`.
    rows: Any = NUMBERS

    def end(self, match: Match, number: int) -> None:
        seats = match.state.players
        row = (match.index - self.first) * (FIRST_SCORE + seats)
        self.rows[2 * (row + TURNS)], self.rows[2 * (row + WINNERS)] = length(match), match.state.winners
        for seat in range(seats):
            add_points(self.rows, row + FIRST_SCORE + seat, match.scores[seat])


class SampledGames(Statistic):
    observer = SampleObserver

    @property
    def key(self) -> tuple[str, ...]:
        return ("sampled games",)

    def ready(self, observer: SampleObserver, match: Match, games: range) -> None:
        observer.first = games.start - games.start % CHUNK
        chunks = -(-(games.stop - observer.first) // CHUNK)
        observer.rows = layout.scratch("q", chunks * CHUNK * (FIRST_SCORE + self.experiment.players) * 2)

    def named(self, observer: SampleObserver) -> Iterator[tuple[Name, np.ndarray]]:
        chunks = layout.as_array(observer.rows).reshape(-1, CHUNK, FIRST_SCORE + self.experiment.players, 2)
        for number, chunk in enumerate(chunks, observer.first // CHUNK):
            yield (NAME, f"{number:09}"), chunk.copy()


def sampled_rows(chunks: Any, games: int) -> np.ndarray:
    """A row of floats for each game, from the sums of `SampledGames` in the order of their names."""
    return np.asarray(points_in(np.concatenate(list(chunks))[:games]) / POINT, float)
