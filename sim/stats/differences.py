"""What changed between two samples: after less before, for each metric that both have."""

import math
from itertools import permutations

import numpy as np

from sim.results.estimate import Estimate, Skewed
from sim.stats import intervals
from sim.stats.intervals import ALPHA
from sim.stats.sample import Sample


def unpaired(before: Sample, after: Sample, alpha: float = ALPHA) -> dict[str, Estimate]:
    """The differences between two independent samples."""
    old, new = before.estimates(alpha), after.estimates(alpha)
    changes = {name: intervals.subtract(new[name], old[name]) for name in old if name in new}
    # A gap's error is not normal, so the two margins are added in full.
    first, second = old["seat_gap"], new["seat_gap"]
    changes["seat_gap"] = Estimate(
        second.value - first.value, second.low - first.high, second.high - first.low
    )
    for name, change in changes.items():
        if isinstance(old[name], Skewed) or isinstance(new[name], Skewed):
            changes[name] = Skewed(*change)
    return changes


def paired(before: Sample, after: Sample, alpha: float = ALPHA) -> dict[str, Estimate]:
    """The differences between two samples of the same seeds and seats, in the same groups.

    Luck that the two sides share cancels. Percentiles stay unpaired, as a tally has no histogram by group.
    """
    changes = unpaired(before, after, alpha)
    if before.groups < 2:
        return changes
    hidden = intervals.could_hide(alpha) * before.repeats

    def around(name: str, deviations: np.ndarray, unseen: float) -> Estimate:
        value = changes[name].value
        half = float(intervals.half_width(np.square(deviations).sum(), before.groups, alpha, unseen))
        return changes[name] if math.isnan(half) else Estimate(value, value - half, value + half)

    for name in changes.keys() & before.deviations.keys():
        metric, old, new = before.metrics[name], before.deviations[name], after.deviations[name]
        if bottom := min(before.totals[metric.bottom], after.totals[metric.bottom]):
            # One game that went another way moves a mean by about the difference between two games.
            typical = math.sqrt((np.square(old).sum() + np.square(new).sum()) / before.games) * bottom
            odd = before.repeats * max(1, typical)
            if metric.is_mean:
                changes[name] = _mean_change(changes[name], old, new, alpha, bottom, odd)
            else:
                changes[name] = around(name, new - old, hidden * max(1, typical) / bottom)
    if before.contested or after.contested:
        moved = np.array([after.deviations[seat] - before.deviations[seat] for seat in before.seats])
        name = "first_player_advantage"
        changes[name] = around(name, moved[0] - moved.mean(axis=0), hidden / before.games)
        changes["seat_gap"] = _seat_gap(
            before, after, changes["seat_gap"].value, alpha, 2 * hidden / before.games
        )
    for name, estimate in changes.items():
        true_or_false = all(side.is_true_or_false(side.metrics[name]) for side in (before, after))
        if true_or_false or (before.metrics[name].unit == "share" and name != "first_player_advantage"):
            changes[name] = estimate.clipped(-1.0, 1.0)
    return changes


def _mean_change(
    unpaired: Estimate, old: np.ndarray, new: np.ndarray, alpha: float, games: int, odd: float
) -> Estimate:
    """The change in a mean. An outlier that both sides had cancels, but the next may hit only one."""
    outlier = max(abs(intervals.outlier_step(side, odd / games)) for side in (old, new))
    change = intervals.mean(unpaired.value, new - old, len(old), alpha, games, max(odd, outlier * games))
    if math.isnan(change.margin):
        return unpaired
    return Skewed(*change) if outlier else change


def _seat_gap(before: Sample, after: Sample, value: float, alpha: float, unseen: float) -> Estimate:
    """Bound every pair of seats' gap after, less every pair's before, as we cannot know which are widest.

    The lower bound can fail only through the pair that is truly widest before, and the upper only through
    the one widest after. So the correction is for the number of pairs, and not for its square.
    """
    (old, old_deviations), (new, new_deviations) = _pair_gaps(before), _pair_gaps(after)
    change = new[:, None] - old[None, :]
    variance = np.square(new_deviations[:, None] - old_deviations[None, :]).sum(axis=2)
    half = intervals.half_width(variance, before.groups, alpha / len(old), unseen)
    low, high = (change - half).max(axis=0).min(), (change + half).min(axis=1).max()
    return Estimate(value, float(low), float(high))


def _pair_gaps(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """For each ordered pair of seats, the first's wins less the second's, and its deviations."""
    shares = np.array([sample.ratio(sample.metrics[seat]).value for seat in sample.seats])
    deviations = np.array([sample.deviations[seat] for seat in sample.seats])
    first, second = np.transpose(list(permutations(range(len(shares)), 2)))
    return shares[first] - shares[second], deviations[first] - deviations[second]
