"""Putting the values of a split of each seat into a few bands, and judging how a seat with each fares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sim.engine.labels import text_of
from sim.engine.observer import points_in
from sim.observers.seat_setups import FIRST_SEAT, MATCHED, NUMBER, SCORE, WINS
from sim.results.estimate import Estimate
from sim.results.metrics import Metric
from sim.results.tally import POINT, WIN
from sim.runner.total import Sums
from sim.stats import intervals
from sim.stats.intervals import ALPHA
from sim.studies.by.setups import LARGE_SHARE

BANDS = 5
MOST_UNBANDED = 7  # So few numbers are each shown as they are.

SEAT_SHARE = Metric("seats.share", "Share of seats", "share")
SEAT_WINS = Metric("win", "Share of wins", "share", subject="its share of wins")
SEAT_SCORE = Metric("score", "Mean score", "number", subject="its mean score")
SEAT_MATCHED = Metric("matched", "Share of its games that match", "share")
WIN_EFFECT = Metric("effect.win", "Wins, less those usual for its seat", "share", "effect")
SCORE_EFFECT = Metric("effect.score", "Score, less that usual for its seat", "number", "effect")
_COLUMNS = {SEAT_WINS: (WINS, WIN), SEAT_SCORE: (SCORE, 1), SEAT_MATCHED: (MATCHED, 1)}


@dataclass(frozen=True, eq=False)
class Band:
    """The seats that had one value, or a number within one range."""

    name: str
    is_number: bool
    sums: np.ndarray  # By group and column, each in the two words of a fixed-point sum.
    played: Sums
    repeats: int  # So many games in a row have the same deal.

    @cached_property
    def by_seat(self) -> np.ndarray:
        return self.sums[:, FIRST_SEAT:, 0]

    @cached_property
    def seats(self) -> int:
        return int(self.by_seat.sum())

    @property
    def is_everywhere(self) -> bool:
        return self.seats == self.played.games * self.by_seat.shape[1]

    def share(self) -> Estimate:
        every = self.played.games_by_group * self.by_seat.shape[1]
        return intervals.share(self.by_seat.sum(axis=1), every, int(every.sum()) / self.repeats)

    def level(self, metric: Metric, alpha: float = ALPHA) -> Estimate:
        (column, scale), seats = _COLUMNS[metric], self.by_seat.sum(axis=1)
        if metric.unit == "share":
            return intervals.share(self.sums[:, column, 0], seats, self.seats / self.repeats, alpha, scale)
        return intervals.ratio(points_in(self.sums[:, column]), seats, alpha, POINT)

    def effect(self, metric: Metric, alpha: float = ALPHA) -> Estimate:
        """Its level, less that of all the seats in the same places, since a value may go with a place."""
        (column, scale), seats = _COLUMNS[metric], self.by_seat.sum(axis=1)
        own = points_in(self.sums[:, column]).astype(float) / POINT / scale
        excess, used = own - self.by_seat @ usual_by_seat(self.played, metric), seats > 0
        deviations = intervals.jackknife(excess[used], seats[used].astype(float))
        value = round(float(excess.sum()) / self.seats, 12)
        return intervals.mean(value, deviations, int(used.sum()), alpha, self.seats, self.repeats)

    def verdict(self, metric: Metric, alpha: float) -> str:
        """A score has no size that is large in every game, so any sure effect on it stands out."""
        if self.is_everywhere:
            return "in every seat"
        effect, large = self.effect(metric, alpha), LARGE_SHARE * (metric is SEAT_WINS)
        if effect.low > large or effect.high < -large:
            return "stands out"
        return "fine" if -large <= effect.low and effect.high <= large else "unsure"


def usual_by_seat(played: Sums, metric: Metric) -> np.ndarray:
    column, scale = _COLUMNS[metric]
    return points_in(played["by_seat"][:, :, column]).sum(axis=0).astype(float) / POINT / scale / played.games


def bands_of(played: Sums, repeats: int) -> list[Band]:
    """The numbers in rising order, and then the other values."""
    numbers = sorted(
        ((float(name[1]), sums) for name, sums in played.named.items() if name[0] == NUMBER),
        key=lambda pair: pair[0],
    )
    counts = [int(sums[:, FIRST_SEAT:, 0].sum()) for _, sums in numbers]
    bands = []
    for span in _spans(counts):
        low, high = (f"{numbers[place][0]:.12g}" for place in (span[0], span[-1]))
        together = np.sum([numbers[place][1] for place in span], axis=0)
        bands.append(Band(low if low == high else f"{low} to {high}", True, together, played, repeats))
    others = ((name, sums) for name, sums in played.named.items() if name[0] != NUMBER)
    return bands + [Band(text_of(name), False, sums, played, repeats) for name, sums in others]


def _spans(counts: Sequence[int]) -> Iterator[range]:
    """Runs of neighbouring values that hold about equal numbers of seats. They owe nothing to who won."""
    if len(counts) <= MOST_UNBANDED:
        yield from (range(place, place + 1) for place in range(len(counts)))
        return
    running = np.cumsum(counts)
    cuts = {int(abs(running - running[-1] * band / BANDS).argmin()) + 1 for band in range(1, BANDS)}
    edges = sorted({0, *cuts, len(counts)})
    yield from map(range, edges, edges[1:])
