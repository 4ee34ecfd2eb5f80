"""What a sweep shows, in sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

from sim.results.estimate import Estimate
from sim.results.finding import Evidence, Finding
from sim.results.metrics import UNFINISHED, Metric
from sim.results.wording import changes_text, counted, figure, with_unit
from sim.stats.intervals import ALPHA
from sim.stats.recounts import with_recounts
from sim.stats.sample import Sample
from sim.studies.run.text import findings_of
from sim.studies.shared.effects import comparable
from sim.studies.shared.examples import example_game
from sim.studies.shared.text import how_many, not_judged, occurrence, unfinished
from sim.studies.sweep.point import SWAYED, SweepPoint, SweepPoints


def trends(points: SweepPoints, metrics: Sequence[Metric]) -> Iterator[Finding]:
    """Where each metric is lowest and highest, if the points surely differ in it."""
    if len(points) == 1:
        yield from findings_of(points[0].experiment, points.sample_at(points[0]))
        return
    alike = set(compress(points, comparable([point.unfinished for point in points])))
    for metric in metrics:
        swayed = metric.kind in SWAYED and any(point.is_contested for point in points)
        known = [point for point in points if point.estimates.get(metric.name, Estimate(0)).margin >= 0]
        kept = [point for point in known if not swayed or point in alike]
        if len(kept) > 1:
            yield _trend(metric, points, kept, len(known) - len(kept))
        elif len(known) > 1:
            text = f"Over the sweep, {metric.subject} is not judged, as unfinished games would sway it."
            yield not_judged(text, metric.name)


def _trend(metric: Metric, points: SweepPoints, kept: Sequence[SweepPoint], left_out: int) -> Finding:
    ends = [pick(kept, key=lambda point: point.estimates[metric.name].value) for pick in (min, max)]
    widened = partial(Sample.estimates, alpha=ALPHA / len(points))
    least, most = (with_recounts(points.sample_at(point), widened)[metric.name] for point in ends)
    low, high = (
        f"{with_unit(figure(estimate, metric.unit, lines=[(least.high + most.low) / 2]), metric.unit)} "
        f"at {changes_text(end.changes)}"
        for end, estimate in zip(ends, (least, most), strict=True)
    )
    if most.low > least.high:
        text = f"Over the sweep, {metric.subject} runs from {low} to {high}."
    else:
        text = f"These games show no clear change in {metric.subject}"
        text += "." if least.value == most.value else f": it is {low}, and {high}."
    if left_out:
        text += f" That leaves out {counted(left_out, 'point')} where unfinished games sway it."
    evidence = Evidence(metric.name, least), Evidence(metric.name, most)
    return Finding(text, "fine", metric.name).on(
        "apart" if most.low > least.high else "overlapping", *evidence
    )


def method(points: Sequence[SweepPoint]) -> Iterator[str]:
    if len(points) > 1:
        yield (
            f"The ranges in the sentences hold for all {len(points):,} points at once. "
            "The table and the charts give each point's own 95% range, which is narrower."
        )


def stuck_points(points: SweepPoints) -> Iterator[Finding]:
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
            example = example_game(experiment, sample.tally.examples[ending][0])
            yield replace(occurrence(f"{text}.", ending, worst.estimates[ending], example), topic=ending)
