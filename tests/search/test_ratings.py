"""Ratings and shares, from made-up deals whose true strengths are known."""

import math
from itertools import combinations

import numpy as np
import pytest

from sim.stats.deals import Mean
from sim.stats.ratings import ratings


def mean_of(points):
    """From the points, 0 to 2, that a side took from each deal's two games."""
    groups = np.arange(len(points)) % 100
    sums, deals = np.bincount(groups, points, 100), np.bincount(groups, minlength=100)
    return Mean.of(sums.astype(int), 2 * deals, len(points))


def test_odds_of_ten_to_one_are_400_points():
    first, second = ratings({(0, 1): mean_of([2] * 100_000 + [0] * 10_000)})
    assert (first.value, second.value) == pytest.approx((1700, 1300), abs=0.1)


def test_a_chain_of_meetings_adds_up():
    found = ratings({(rung + 1, rung): mean_of([2] * 30_000 + [0] * 10_000) for rung in range(12)})
    assert np.diff([each.value for each in found]) == pytest.approx(400 * math.log10(3), abs=0.1)


@pytest.mark.parametrize("deals", [10, 10**5])
def test_a_strategy_that_never_wins_has_a_finite_rating_and_a_wide_interval(deals):
    found = ratings({pair: mean_of([2] * deals) for pair in combinations(range(4), 2)})
    assert sorted(found, reverse=True) == found and np.isfinite(found).all()
    assert found[-1].high < 1500 and found[-1].margin > 100


def test_deals_that_all_split_evenly_leave_some_doubt():
    level = mean_of([1] * 200)
    assert 0 < ratings({(0, 1): level})[0].margin < 10
    assert level.share().low < 0.5 < level.share().high < 0.52


@pytest.mark.parametrize("deals", [15, 400])
@pytest.mark.parametrize("shared_luck", [False, True])
def test_the_intervals_cover_the_truth(deals, shared_luck):
    """With `shared_luck`, one roll decides all the games of a deal, in every meeting."""
    truth, random = np.array([1700, 1500, 1300]), np.random.default_rng(1)
    chances = {(a, b): 1 / (1 + 10 ** ((truth[b] - truth[a]) / 400)) for a, b in combinations(range(3), 2)}
    covered = []
    for _ in range(400):
        rolls = random.random((3, deals, 2))
        rolls = np.broadcast_to(rolls[0, :, :1], rolls.shape) if shared_luck else rolls
        means = {pair: mean_of((rolls[n] < chances[pair]).sum(axis=1)) for n, pair in enumerate(chances)}
        found = [*ratings(means), means[0, 1].share(), (means[0, 2] - means[0, 1]).estimate()]
        exact = [*truth, chances[0, 1], chances[0, 2] - chances[0, 1]]
        covered.append([each.low <= true <= each.high for each, true in zip(found, exact, strict=True)])
    rates = np.mean(covered, axis=0)
    assert rates.min() > 0.92
    assert deals < 100 or rates[[0, 2, 3]].max() < 0.99
