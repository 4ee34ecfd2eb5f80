"""Fairness measured from another place: from whoever starts, and by the roles as they end.

Each of these metrics is the twin of a usual one, and is that metric of `Sample.recounted`. It is news only in
a game whose starter varies, or whose roles change hands.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache

from sim.results.estimate import Estimate, Estimates
from sim.results.metrics import Metric
from sim.results.tally import NOTED
from sim.results.wording import counted
from sim.stats.sample import Sample

PLACES = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
_GAPS = {
    "seat_gap": ("order_gap", "Best place less worst", "the gap between places in the turn order"),
    "first_player_advantage": ("starter_advantage", "Starter less a fair share", "the starter's advantage"),
}


def in_order(place: int) -> str:
    """Who has this place in the turn order, which counts from 0."""
    return f"whoever sits {counted(place, 'place')} after the starter" if place else "whoever starts"


def twins_of(metrics: Iterable[Metric]) -> dict[str, Metric]:
    """The twin of each metric that has one, by the usual metric's name."""
    return _twins(tuple(metric for metric in metrics if _has_a_twin(metric)))


def _has_a_twin(metric: Metric) -> bool:
    return metric.kind in ("seat wins", "role wins") or metric.name in _GAPS


@cache
def _twins(metrics: tuple[Metric, ...]) -> dict[str, Metric]:
    twins = {}
    for metric in metrics:
        if metric.name in _GAPS:
            name, label, subject = _GAPS[metric.name]
            twins[metric.name] = replace(metric, name=name, label=label, subject=subject)
        elif metric.kind == "seat wins":
            place = int(metric.of) - 1
            twins[metric.name] = _wins(f"win.order{place + 1}", in_order(place), f"Going {PLACES[place]}")
        elif metric.kind == "role wins":
            twins[metric.name] = _wins(
                f"win.final_role.{metric.of}", f"whoever ends as {metric.of}", metric.of
            )
    return twins


def _wins(name: str, who: str, of: str) -> Metric:
    label, subject = f"{who[0].upper()}{who[1:]} wins", f"the share of wins for {who}"
    return Metric(name, label, "share", "recounted wins", subject, of=of)


def with_twins(metrics: Iterable[Metric]) -> list[Metric]:
    metrics = list(metrics)
    return [*metrics, *twins_of(metrics).values()]


def telling_twins(*samples: Sample) -> list[str]:
    """The names of the twins that say something of these games that the usual metrics do not."""
    if not all(sample.tally.noted(NOTED) == sample.games for sample in samples):
        return []
    contested = [sample for sample in samples if sample.contested]
    starters_vary = any(len(sample.starters) > 1 for sample in contested)
    roles_change = any(sample.roles_change for sample in contested)
    metrics = samples[0].metrics
    return [
        twin.name
        for name, twin in (twins_of(metrics.values()) if starters_vary or roles_change else {}).items()
        if (roles_change if metrics[name].kind == "role wins" else starters_vary)
    ]


def shown_metrics(chosen: Iterable[str], metrics: Iterable[Metric], wanted: Iterable[str]) -> list[str]:
    """The chosen metrics, less each twin that is not `wanted` by name, since it would repeat another."""
    idle = {twin.name for twin in twins_of(metrics).values()} - {*wanted}
    return [name for name in chosen if name not in idle]


def as_twins(recounted: Estimates, twins: Mapping[str, Metric]) -> dict[str, Estimate]:
    """Those estimates of recounted games that have twins, under the twins' names."""
    return {twin.name: recounted[name] for name, twin in twins.items() if name in recounted}


def with_recounts(
    sample: Sample, estimates_of: Callable[[Sample], Estimates] = Sample.estimates
) -> dict[str, Estimate]:
    """A sample's estimates, and then those of their twins."""
    usual = estimates_of(sample)
    recounted = usual if sample.recounted is sample else estimates_of(sample.recounted)
    return {**usual, **as_twins(recounted, twins_of(sample.metrics.values()))}
