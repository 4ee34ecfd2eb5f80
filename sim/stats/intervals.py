"""The interval formulas. `alpha` is the chance that an interval misses, on either side."""

import math
from collections.abc import Mapping
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from sim.results.estimate import Estimate, Skewed

ALPHA = 0.05
MOST_SKEW = 0.2  # Of a mean, for Student's interval to hold: Cochran's rule.


@cache
def normal(alpha: float) -> float:
    """The normal distribution's two-sided critical value."""
    return -NormalDist().inv_cdf(alpha / 2)


@cache
def student(alpha: float, freedom: int) -> float:
    """Student's two-sided critical value, found by bisection: importing SciPy would double the start-up."""
    if freedom < 1:
        return math.nan
    low, high = 0.0, math.pi / 2
    for _ in range(52):
        angle = (low + high) / 2
        low, high = (angle, high) if _within(angle, freedom) < 1 - alpha else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _within(angle: float, freedom: int) -> float:
    """The chance that |t| < sqrt(freedom) × tan(angle): a finite series, for whole degrees of freedom."""
    odd, cosine = freedom % 2, math.cos(angle)
    total, term = 0.0, cosine**odd
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if odd else total


def wilson(share: float, trials: float, alpha: float = ALPHA) -> Estimate:
    """A share of independent trials. It errs on the wide side where a trial can count as a fraction."""
    if not trials or math.isnan(share):
        return Estimate(math.nan)
    pull = normal(alpha) ** 2 / trials
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, centre - half if share > 0 else 0.0, centre + half if share < 1 else 1.0)


def jackknife(tops: np.ndarray, bottoms: np.ndarray) -> np.ndarray:
    """For each column's ratio of sums, a deviation for each group (row).

    Their squares sum to the ratio's variance, and their products to a covariance. So the deviations of a
    difference between two samples of the same groups are just the difference of their deviations.
    """
    groups = len(tops)
    with np.errstate(divide="ignore", invalid="ignore"):
        left_out = (tops.sum(axis=0) - tops) / (bottoms.sum(axis=0) - bottoms)
        return (left_out - left_out.mean(axis=0)) * math.sqrt((groups - 1) / groups)


def half_width(variance: ArrayLike, groups: int, alpha: float, unseen: ArrayLike) -> np.ndarray:
    """Student's half-width, widened as Wilson's is, so that no variance leaves `unseen` and not zero."""
    half = np.asarray(unseen) / 2
    return half + np.sqrt(student(alpha, groups - 1) ** 2 * np.asarray(variance) + half**2)


def mean(
    value: float, deviations: np.ndarray, groups: int, alpha: float, games: float, odd: float = 1
) -> Estimate:
    """A mean over `games`, from its jackknife. A kind of game not seen is taken to differ by `odd`.

    Where a few games sway it, the side that more of them would move it toward is widened by their own step.
    """
    variance = np.square(deviations).sum()
    half = float(half_width(variance, groups, alpha, could_hide(alpha) * odd / games))
    if not (outlier := outlier_step(deviations, odd / games)):
        return Estimate(value, value - half, value + half)
    long = float(half_width(variance, groups, alpha, could_hide(alpha) * abs(outlier)))
    return (
        Skewed(value, value - half, value + long)
        if outlier > 0
        else Skewed(value, value - long, value + half)
    )


def ratio(tops: np.ndarray, bottoms: np.ndarray, alpha: float = ALPHA, scale: int = 1) -> Estimate:
    """A mean, from each group's sum in units of `scale` and its count. Groups with no count are left out."""
    used, count = bottoms > 0, int(bottoms.sum())
    if not count:
        return Estimate(math.nan)
    deviations = jackknife(tops[used].astype(float), bottoms[used].astype(float)) / scale
    return mean(int(tops.sum()) / (count * scale), deviations, int(used.sum()), alpha, count)


def share(
    tops: np.ndarray, bottoms: np.ndarray, trials: float, alpha: float = ALPHA, scale: int = 1
) -> Estimate:
    """The same for a share: Wilson's interval at the effective sample size, which is at most `trials`."""
    used, count = bottoms > 0, int(bottoms.sum())
    if not count:
        return Estimate(math.nan)
    value = int(tops.sum()) / (count * scale)
    variance = float(
        np.square(jackknife(tops[used].astype(float), bottoms[used].astype(float)) / scale).sum()
    )
    variance *= (student(alpha, int(used.sum()) - 1) / normal(alpha)) ** 2
    if variance > 0:
        return wilson(value, min(trials, value * (1 - value) / variance), alpha)
    return wilson(value, trials if used.sum() > 1 else 1, alpha)


def outlier_step(deviations: np.ndarray, step: float) -> float:
    """How far one of the games that skew a mean moves it, or 0 if none do, or not by much more than `step`.

    For a sum of rare jumps, the third cumulant over the second is the size of a jump.
    """
    second = float(np.square(deviations).sum())
    if not second > 0:
        return 0.0
    outlier = -float((np.square(deviations) * deviations).sum()) / second  # A high game's deviation is low.
    return outlier if abs(outlier) > max(MOST_SKEW * math.sqrt(second), 2 * step) else 0.0


def could_hide(alpha: float) -> float:
    """How many games of some kind a run may expect, and yet show none: the rule of three, for any alpha."""
    return math.log(2 / alpha)


def quantile(counts: Mapping[int, int], percent: int, trials: float, alpha: float = ALPHA) -> Estimate:
    """A percentile of a histogram, between two order statistics. Too few trials leave no interval."""
    values = sorted(counts)
    running = np.cumsum([counts[value] for value in values])
    total = int(running[-1])

    def ranked(rank: float) -> float:
        return float(values[np.searchsorted(running, rank)])

    value = ranked(-(-total * percent // 100))
    middle = trials * percent / 100 + 0.5
    spread = normal(alpha) * math.sqrt(trials * percent * (100 - percent)) / 100
    first, last = math.floor(middle - spread), math.ceil(middle + spread)
    if first < 1 or last > trials:
        return Estimate(value)
    return Estimate(value, ranked(first / trials * total - 1e-3), ranked(last / trials * total - 1e-3))


def subtract(first: Estimate, second: Estimate, correlation: float = 0.0) -> Estimate:
    """`first` less `second`, keeping the skew of each one's interval (Newcombe's method)."""

    def joined(one: float, other: float) -> float:
        return math.sqrt(abs(one**2 + other**2 - 2 * correlation * one * other))

    value = first.value - second.value
    down = joined(first.value - first.low, second.high - second.value)
    up = joined(first.high - first.value, second.value - second.low)
    return Estimate(value, value - down, value + up)


def rivalry(first: float, second: float) -> float:
    """The correlation of two shares of the same games, when no game can count for both."""
    rest = (1 - first) * (1 - second)
    return -math.sqrt(min(first * second / rest, 1)) if rest > 0 else -1.0
