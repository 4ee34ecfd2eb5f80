import math

import numpy as np
import pytest
from scipy import stats

from sim.results import wording
from sim.results.estimate import Estimate
from sim.results.tally import Tally
from sim.stats import intervals
from sim.stats.sample import Sample
from tests.stats.tallies import sample


@pytest.mark.parametrize("alpha", [0.05, 1e-3, 1e-7])
def test_students_t_matches_scipy(alpha):
    for freedom in (1, 2, 3, 4, 9, 50, 99):
        assert intervals.student(alpha, freedom) == pytest.approx(stats.t.isf(alpha / 2, freedom), rel=1e-6)


@pytest.mark.parametrize(("wins", "games"), [(0, 10), (3, 10), (10, 10), (298, 1000)])
def test_wilson_matches_scipy(wins, games):
    theirs = stats.binomtest(wins, games).proportion_ci(method="wilson")
    assert intervals.wilson(wins / games, games)[1:] == pytest.approx(tuple(theirs))


def test_the_jackknife_of_a_mean_is_its_standard_error():
    values = np.random.default_rng(1).normal(size=(40, 1))
    deviations = intervals.jackknife(values, np.ones_like(values))
    assert math.sqrt(np.square(deviations).sum()) == pytest.approx(stats.sem(values[:, 0]))


def test_a_median_lies_between_the_textbook_order_statistics():
    assert intervals.quantile(dict.fromkeys(range(1, 101), 1), 50, 100) == (50, 40, 61)
    assert math.isnan(intervals.quantile({4: 10}, 5, 10).low)


def test_one_game_has_shares_but_no_interval_for_a_mean():
    found = sample(np.array([1]), 2).estimates()
    assert found["win.seat2"] == pytest.approx((1, 0.2065, 1), abs=1e-4)
    assert found["turns.mean"].value == 9 and math.isnan(found["turns.mean"].low)
    assert found["seat_gap"] == pytest.approx((1, 0, 1))


def test_what_was_never_seen_or_never_varied_still_has_an_interval():
    found = sample(np.zeros(1000, int), 2).estimates()
    assert found["stall.per_game"] == found["stall.games"] == pytest.approx((0, 0, 0.003827), abs=1e-6)
    assert found["stall.per_turn"].high == pytest.approx(0.003827 / 9, abs=1e-6)
    assert found["turns.mean"].low < 9 < found["turns.mean"].high


def test_what_was_seen_once_has_a_rate_above_zero():
    found = sample(np.zeros(1000, int), 2, stalls=(np.arange(1000) == 5).astype(int)).estimates()
    assert 0 < found["stall.per_game"].low < 0.001 < 0.0055 < found["stall.per_game"].high


def test_the_first_players_advantage_is_seat_one_less_the_mean():
    found = sample(np.array([0] * 50 + [1] * 20 + [2] * 20 + [-1] * 10), 3).estimates()
    assert found["first_player_advantage"].value == pytest.approx(0.2)
    assert found["seat_gap"].value == pytest.approx(0.3)


def test_equal_players_share_their_wins():
    found = sample(np.array([0] * 40 + [1] * 60), 3, kinds="abb").estimates()
    assert [found[f"win.player{k}"].value for k in (1, 2, 3)] == [0.4, 0.3, 0.3]
    assert found["win.player2"].high == pytest.approx(intervals.wilson(0.6, 100).high / 2)


def test_solitaire_has_no_gap():
    found = sample(np.array([0, -1, 0]), 1).estimates()
    assert found["seat_gap"] == found["first_player_advantage"] == (0, 0, 0)


def test_a_trillion_games_do_not_overflow():
    small = sample(np.arange(1000) % 2, 2).tally
    big = Tally(small.columns, small.groups * 10**9, {9: 10**12}, (9, 0), {}, {})
    found = Sample(big).estimates()
    assert found["win.seat1"].value == 0.5 and found["win.seat1"].margin == pytest.approx(0.98e-6, rel=0.01)
    assert found["turns.median"] == (9, 9, 9)


@pytest.mark.parametrize(
    ("estimate", "unit", "figure", "span"),
    [
        (intervals.wilson(0.29813, 1e6), "share", "29.8% (±0.1)", "29.7% to 30.0%"),
        (intervals.wilson(0.6, 50), "share", "60% (±14)", "46% to 73%"),
        (intervals.wilson(0, 1e6), "share", "under 3.8 in a million", "under 3.8 in a million"),
        (intervals.wilson(8e-6, 1e6), "share", "8 in a million (4.1 to 16)", "4.1 to 16 in a million"),
        (intervals.wilson(1, 10), "share", "100% (72% to 100%)", "72% to 100%"),
        (Estimate(32.0612, 32.0411, 32.0813), "turns", "32.06 (±0.03)", "32.04 to 32.09"),
        (Estimate(2, 2 - 1e-7, 2 + 1e-7), "number", "2.000 (±0.001)", "1.999 to 2.001"),
        (Estimate(67), "turns", "67", ""),
        (Estimate(math.nan), "share", "n/a", ""),
    ],
)
def test_figures_have_only_the_digits_that_they_can_support(estimate, unit, figure, span):
    assert (wording.figure(estimate, unit), wording.span(estimate, unit)) == (figure, span)
