"""Ratings from head-to-head results: Bradley and Terry's model, on the Elo scale."""

import math
from collections.abc import Mapping

import numpy as np

from sim.results.estimate import Estimate
from sim.stats import intervals
from sim.stats.deals import Mean
from sim.stats.intervals import ALPHA

AVERAGE_RATING = 1500
SCALE = 400 / math.log(10)  # A gap of 400 stands for odds of ten to one.
# Each side of each meeting is granted this much of a deal, or one that never won would be rated at -inf.
GRANTED = 0.5
MOST_STEPS = 200


def ratings(points: Mapping[tuple[int, int], Mean], alpha: float = ALPHA) -> list[Estimate]:
    """A rating for each strategy, numbered from 0, given the first's share of the points in each meeting.

    The meetings must link every strategy to every other, directly or not.
    """
    numbers = np.eye(1 + max(map(max, points)))
    sides = np.array([numbers[first] - numbers[second] for first, second in points])
    deals = np.array([mean.deals for mean in points.values()])
    won = deals * [mean.value for mean in points.values()] + GRANTED
    played = deals + 2 * GRANTED

    strengths = np.zeros(len(numbers))
    for _ in range(MOST_STEPS):  # Newton's method, in steps short enough not to overshoot.
        expected = 1 / (1 + np.exp(-sides @ strengths))
        information = sides.T * (played * expected * (1 - expected)) @ sides
        # Only differences are known. Adding a constant pins the mean strength at 0.
        pull = np.linalg.solve(information + 1, sides.T)
        step = pull @ (won - played * expected)
        strengths += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-12:
            break

    # Meetings share their deals, so their errors are added group by group before they are squared.
    deviations = pull @ (deals[:, None] * [mean.deviations for mean in points.values()])
    variances = np.square(deviations).sum(axis=1) + GRANTED * np.square(pull).sum(axis=1)
    groups = min(mean.groups for mean in points.values())
    halves = intervals.student(alpha, groups - 1) * np.sqrt(variances)
    # Rounded, since the last digits of linear algebra differ between machines.
    ends = np.round(AVERAGE_RATING + SCALE * np.array([strengths, strengths - halves, strengths + halves]), 4)
    return [Estimate(*figures) for figures in ends.T.tolist()]
