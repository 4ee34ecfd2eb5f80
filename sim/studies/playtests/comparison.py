"""Whether some real games could have been bot games: a Monte Carlo test, with Westfall and Young's min-p.

Each replicate stands a bot game, of the same number of players, in for each real one, and leaves out what
that one did not record. The replicates give the range of each figure. The ranges are as wide as makes one
replicate in twenty fall outside any of them, so that is how often bots are said to differ from themselves.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sim.results.estimate import Estimate
from sim.results.metrics import Metric
from sim.stats import intervals
from sim.stats.intervals import ALPHA

REPLICATES = 10_000
POWER = 0.8  # The chance with which a further set of playtests should show a gap that is real.
NEGLIGIBLE_NOISE = 0.01  # Real games up to this share of the bot games need no allowance for the bots' luck.
RIDGE = 0.01  # This share of a figure's usual variance is added to its own, since some never vary.
DIGITS = 9  # Means are compared to so many decimal places, so that equal ones are equal.

Tables = Mapping[
    int, np.ndarray
]  # For each number of players, a row for each game and a column for each figure.


@dataclass(frozen=True)
class Comparison:
    """Each array has an item for each figure."""

    counts: np.ndarray  # How many real games recorded it.
    people: np.ndarray
    bots: np.ndarray
    low: np.ndarray
    high: np.ndarray
    covariance: np.ndarray  # Among the means of so few bot games.
    level: float  # The two-sided chance at which each range is cut.

    @property
    def differs(self) -> np.ndarray:
        return np.asarray((self.people < self.low) | (self.people > self.high))

    @property
    def gaps(self) -> np.ndarray:
        """How far the people are from the bots, in standard errors."""
        errors = np.sqrt(np.diag(self.covariance))
        return np.asarray(np.abs(self.people - self.bots) / np.where(errors > 0, errors, math.inf))

    def expected(self, place: int) -> Estimate:
        return Estimate(float(self.bots[place]), float(self.low[place]), float(self.high[place]))

    def more_games(self, place: int) -> int | None:
        """How many more real games would probably show the gap that was seen, or None if there is none."""
        gap = abs(self.people[place] - self.bots[place])
        if not (gap > 0 and (variance := self.covariance[place, place]) > 0):
            return None
        needed = (intervals.normal(self.level) + intervals.normal(2 * (1 - POWER))) ** 2 * variance / gap**2
        more = max(1, math.ceil((needed - 1) * self.counts[place]))
        return int(float(f"{more:.2g}"))


def compare(people: Tables, bots: Tables, seed: int) -> Comparison:
    counts = sum((~np.isnan(table)).sum(axis=0) for table in people.values())
    assert isinstance(counts, np.ndarray)
    # The raw output of a bit generator is the same in every version of NumPy, and its distributions are not.
    dice, sums, expected = np.random.PCG64(seed), np.zeros((REPLICATES, len(counts))), np.zeros(len(counts))
    for players, table in people.items():
        pool = np.nan_to_num(bots[players])
        expected += pool.mean(axis=0) * (~np.isnan(table)).sum(axis=0)
        for is_recorded in ~np.isnan(table):
            sums += pool[dice.random_raw(REPLICATES) % np.uint64(len(pool))] * is_recorded
    means, centre = sums / counts, expected / counts
    if (
        noise := max(len(table) / len(bots[players]) for players, table in people.items())
    ) > NEGLIGIBLE_NOISE:
        means = centre + (means - centre) * math.sqrt(1 + noise)
    means = means.round(DIGITS)
    chances = np.column_stack([_two_sided(column) for column in means.T])
    least = np.sort(chances.min(axis=1))
    level = float(least[int(ALPHA * REPLICATES)])  # At most so many replicates have a smaller chance.
    usual = np.where(chances >= level, means, math.nan)
    observed = sum(np.nansum(table, axis=0) for table in people.values()) / counts
    covariance = np.atleast_2d(np.cov((means - means[0]).T)).round(2 * DIGITS)
    return Comparison(
        counts, observed.round(DIGITS), centre.round(DIGITS),
        np.nanmin(usual, axis=0), np.nanmax(usual, axis=0), covariance, min(level, ALPHA),
    )  # fmt: skip


def _two_sided(values: np.ndarray) -> np.ndarray:
    """For each replicate, twice the share of them that are at least as extreme on its side."""
    ranked = np.sort(values)
    at_most, below = np.searchsorted(ranked, values, "right"), np.searchsorted(ranked, values, "left")
    return np.asarray(np.minimum(1, 2 * np.minimum(at_most, len(values) - below) / len(values)))


def likelihoods(comparisons: Sequence[Comparison]) -> list[float]:
    """How likely the people's figures are under each kind of bot, as a share of the likeliest.

    The means are taken to be jointly normal, which is Wood's synthetic likelihood.
    """
    usual = np.mean(
        [np.diag(one.covariance) + (one.people - one.bots) ** 2 / one.counts for one in comparisons], axis=0
    )
    ridge, logs = np.diag(np.where(usual > 0, RIDGE * usual, 1.0)), []
    for one in comparisons:
        covariance, gap = one.covariance + ridge, one.people - one.bots
        logs.append(-(gap @ np.linalg.solve(covariance, gap) + np.linalg.slogdet(covariance)[1]) / 2)
    return [float(f"{math.exp(log - max(logs)):.3g}") for log in logs]


def own_estimate(metric: Metric, values: np.ndarray) -> Estimate:
    """The people's figure, with the interval that their games alone give it."""
    values = values[~np.isnan(values)]
    mean = float(values.mean())
    if metric.unit == "share":
        return intervals.wilson(mean, len(values))
    if len(values) < 2:
        return Estimate(mean)
    half = intervals.student(ALPHA, len(values) - 1) * float(values.std(ddof=1)) / math.sqrt(len(values))
    return Estimate(mean, mean - half, mean + half)
