"""A figure and its interval."""

import math
from collections.abc import Mapping
from typing import NamedTuple

ESTIMATE = ["value", "low", "high"]  # The columns that an estimate takes in a table.


class Estimate(NamedTuple):
    """A figure and its interval. Whatever the games cannot tell is NaN, which fails every comparison."""

    value: float
    low: float = math.nan
    high: float = math.nan

    def __neg__(self) -> "Estimate":
        return Estimate(-self.value, -self.high, -self.low)

    def __abs__(self) -> "Estimate":
        return self if self.value > 0 else -self

    @property
    def known(self) -> bool:
        return math.isfinite(self.value)

    @property
    def margin(self) -> float:
        """The margin of error: the length of the longer side of the interval."""
        return max(self.value - self.low, self.high - self.value)

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def side_of(self, line: float) -> int:
        """1 if the whole interval is above the line, -1 if it is below, and otherwise 0."""
        return int(self.low > line) - int(self.high < line)

    def times(self, factor: float) -> "Estimate":
        """This estimate scaled by a positive factor."""
        return Estimate(self.value * factor, self.low * factor, self.high * factor)

    def clipped(self, least: float, most: float = math.inf) -> "Estimate":
        """This estimate, with its interval cut to what is possible."""
        return self._replace(low=max(self.low, least), high=min(self.high, most))


class Skewed(Estimate):
    """A mean that rests on a few games unlike the rest. Its interval allows for more of them, roughly."""


UNKNOWN = Estimate(math.nan)
NOT_JUDGED = Estimate(math.nan)  # Unlike UNKNOWN, more games would not help. Compare the two with `is`.


Estimates = Mapping[str, Estimate]  # By metric.
