"""What a sweep shows, in sentences."""

from collections.abc import Iterator, Sequence

from sim import names
from sim.results.estimate import Estimate
from sim.results.finding import Finding
from sim.results.metrics import UNFINISHED, Metric
from sim.results.wording import changes_text, counted
from sim.stats.intervals import ALPHA
from sim.studies.run.findings import findings_of
from sim.studies.shared.effects import worded
from sim.studies.shared.findings import how_many, unfinished
from sim.studies.sweep.point import Points


def trends(points: Points, metrics: Sequence[Metric]) -> Iterator[Finding]:
    """Where each metric is lowest and highest, if the points surely differ in it."""
    if len(points) == 1:
        yield from findings_of(points[0].experiment, points.sample_at(points[0]))
        return
    alpha, flat = ALPHA / len(points), []
    for metric in metrics:
        known = [point for point in points if point.estimates.get(metric.name, Estimate(0)).reach >= 0]
        if len(known) < 2:
            continue
        ends = [pick(known, key=lambda point: point.estimates[metric.name].value) for pick in (min, max)]
        least, most = (points.sample_at(point).estimates(alpha)[metric.name] for point in ends)
        if not most.low > least.high:
            flat.append(metric.subject)
            continue
        low, high = (
            f"{worded(end.estimates[metric.name], metric)} at {changes_text(end.changes)}" for end in ends
        )
        yield Finding(f"Over the sweep, {metric.subject} runs from {low} to {high}.", "fine", metric.name)
    if flat:
        yield Finding(f"These games show no clear change in {names.listed(flat)}.", "fine", "sweep")


def stuck_points(points: Points) -> Iterator[Finding]:
    for ending in UNFINISHED:
        if len(points) > 1 and (stuck := [point for point in points if point.estimates[ending].value]):
            worst = max(stuck, key=lambda point: point.estimates[ending].value)
            sample, experiment = points.sample_at(worst), worst.experiment
            games = how_many(sample.totals[ending], sample.games, worst.estimates[ending])
            happened = unfinished(ending, experiment.max_turns, sample.tally)
            text = f"At {changes_text(worst.changes)}, {games} {happened}"
            if len(stuck) > 1:
                text += f", as did some at {counted(len(stuck) - 1, 'other point')}"
            if ending == "end.timeout":
                text += ", so lengths there are lower bounds"
            command = experiment.replay_command(sample.tally.examples[ending][0])
            yield Finding(f"{text}; see one with:", "warning", "sweep", command)
