"""Means over games that share their deals. The deal is the unit, and luck that two means share cancels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim.results.estimate import Estimate
from sim.stats import intervals
from sim.stats.intervals import ALPHA

GROUPS_FOR_A_SLOPE = 30


@dataclass(frozen=True)
class Mean:
    """A mean, with the jackknife's deviation for each group of deals."""

    value: float
    deviations: np.ndarray
    deals: float

    @classmethod
    def of(cls, sums: np.ndarray, games: np.ndarray, deals: float, scale: int = 1) -> "Mean":
        """From each group's games, and its sum in units of `scale`."""
        used, deviations = games > 0, np.zeros(len(games))
        deviations[used] = intervals.jackknife(sums[used].astype(float), games[used].astype(float)) / scale
        return cls(int(sums.sum()) / (int(games.sum()) * scale), deviations, deals)

    @classmethod
    def average(cls, means: Sequence["Mean"]) -> "Mean":
        return cls(
            math.fsum(mean.value for mean in means) / len(means),
            np.mean([mean.deviations for mean in means], axis=0),
            min(mean.deals for mean in means),
        )

    def __sub__(self, other: "Mean") -> "Mean":
        return Mean(
            self.value - other.value, self.deviations - other.deviations, min(self.deals, other.deals)
        )

    def with_control_variate(self, luck: "Mean") -> "Mean":
        """This mean, adjusted by a control variate: another mean of the same deals, whose true value is 0."""
        if self.groups < GROUPS_FOR_A_SLOPE or not luck.variance > 0:
            return self
        slope = math.fsum(self.deviations * luck.deviations) / luck.variance
        freedom = math.sqrt(
            (self.groups - 1) / (self.groups - 2) + luck.value**2 / luck.variance / (self.groups - 2)
        )
        return Mean(
            self.value - slope * luck.value, (self.deviations - slope * luck.deviations) * freedom, self.deals
        )

    @property
    def groups(self) -> int:
        return min(math.ceil(self.deals), len(self.deviations))

    @property
    def variance(self) -> float:
        return float(np.square(self.deviations).sum())

    def estimate(self, alpha: float = ALPHA) -> Estimate:
        """Its interval as a number. It has a width even if all deals agree, as an odd one may be unseen."""
        return intervals.mean(self.value, self.deviations, self.groups, alpha, self.deals)

    def share(self, alpha: float = ALPHA) -> Estimate:
        """Its interval as a share: Wilson's, at the effective sample size of these deals."""
        doubt = intervals.student(alpha, self.groups - 1) ** 2 * self.variance
        unseen = intervals.could_hide(alpha) / (2 * self.deals)
        spread = (doubt + unseen**2) / intervals.normal(alpha) ** 2
        trials = self.value * (1 - self.value) / spread
        return intervals.wilson(self.value, trials if trials > self.deals else self.deals, alpha)
