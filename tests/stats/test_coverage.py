"""Over many seeds of games with known answers, about 95% of intervals hold the truth."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from sim.stats import differences
from tests.stats.tallies import sample

SEEDS = 300
FLOOR = 0.92  # Over two standard errors below 95%, at this many seeds.


def coverage(estimates_of, truths):
    held = Counter()
    for seed in range(SEEDS):
        found = estimates_of(np.random.default_rng(seed))
        held.update(name for name, truth in truths.items() if found[name].low <= truth <= found[name].high)
    return {name: held[name] / SEEDS for name in truths}


@pytest.mark.parametrize("games", [150, 2000])
def test_the_intervals_of_one_run(games):
    def estimates_of(rng):
        winners = rng.choice([0, 1, 2, -1], games, p=[0.4, 0.3, 0.2, 0.1])
        stalls = (rng.random(games) < 0.2) * rng.integers(1, 4, games)
        return sample(winners, 3, rng.poisson(1000, games), stalls).estimates()

    close = {"win.seat1": 0.4, "first_player_advantage": 0.1, "turns.mean": 1000, "stall.per_game": 0.4}
    close |= {"stall.games": 0.2, "stall.per_turn": 0.0004}
    safe = {"seat_gap": 0.2, "turns.median": 1000, "turns.p95": stats.poisson.ppf(0.95, 1000)}
    held = coverage(estimates_of, close | safe)
    assert min(held.values()) >= FLOOR, held
    assert max(held[name] for name in close) <= 0.985, held


@pytest.mark.parametrize("seats", [2, 4, 6])
def test_a_fair_game_is_rarely_called_unfair(seats):
    held = coverage(lambda rng: sample(rng.integers(seats, size=1000), seats).estimates(), {"seat_gap": 0})
    assert FLOOR <= held["seat_gap"] < 0.995


def test_the_rate_of_a_rare_event():
    def estimates_of(rng):
        return sample(np.zeros(1000, int), 2, stalls=rng.poisson(0.002, 1000)).estimates()

    assert coverage(estimates_of, {"stall.per_game": 0.002})["stall.per_game"] >= FLOOR


def test_games_on_one_deal_count_as_one_where_the_deal_decides():
    def estimates_of(rng):
        return sample(np.repeat(rng.integers(2, size=150), 6), 2, stride=6, repeats=6).estimates()

    assert min(coverage(estimates_of, {"win.seat1": 0.5, "seat_gap": 0}).values()) >= FLOOR


@pytest.mark.parametrize(("shift", "reshuffled"), [(0, 0.3), (0.002, 0), (0.1, 0.3)])
@pytest.mark.parametrize("method", [differences.paired, differences.unpaired])
def test_the_intervals_of_a_difference(method, shift, reshuffled):
    """Seat 1 is handed `shift` of the games, and `reshuffled` of them are played afresh."""

    def estimates_of(rng):
        winners, turns = rng.integers(4, size=(2, 1000)), rng.poisson(30, (2, 1000))
        fresh = rng.random(1000) < (reshuffled if method is differences.paired else 1)
        handed = rng.random(1000) < shift
        after = (
            np.where(handed, 0, np.where(fresh, *winners[::-1])),
            np.where(fresh, *turns[::-1]) + 5 * handed,
        )
        return method(sample(winners[0], 4, turns[0]), sample(after[0], 4, after[1]))

    truths = {"win.seat1": 0.75 * shift, "first_player_advantage": 0.75 * shift, "seat_gap": shift}
    held = coverage(estimates_of, truths | {"turns.mean": 5 * shift})
    assert min(held.values()) >= FLOOR, held


def test_pairing_narrows_an_interval_but_never_to_nothing():
    same = sample(np.random.default_rng(0).integers(4, size=10_000), 4)
    paired, unpaired = differences.paired(same, same), differences.unpaired(same, same)
    assert {estimate.value for estimate in paired.values()} == {0}
    # A game that differs could be missed 10,000 times if one in 2,700 did, but hardly if more did.
    assert paired["win.seat1"].high == pytest.approx(3.69e-4, rel=0.01)
    assert paired["seat_gap"][1:] == pytest.approx((-7.38e-4, 7.38e-4), rel=0.01)
    assert unpaired["win.seat1"].high > 0.01
