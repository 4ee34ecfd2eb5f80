"""How do the results move with these options? Each point of the grid is a run of its own, on one seed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sim import names
from sim.engine.experiment import Experiment
from sim.errors import BadInput
from sim.results.result import Finding, Result
from sim.stats.intervals import ALPHA, Estimate
from sim.stats.metrics import Metric
from sim.stats.sample import Sample
from sim.stats.wording import counted, figure
from sim.studies import tables
from sim.studies.effects import subject, worded
from sim.studies.findings import UNFINISHED, findings_of, how_many, point_text, refusals, unfinished
from sim.studies.settings import DEFAULT_GAME, Pairs, Settings
from sim.studies.study import GameSource, Study, estimates_of, sample_of
from sim.studies.vary import Axis, grid, player_parameter, read_axes, settled
from sim.values import Value, spelt

MOST_COLUMNS = 6  # Of metrics in the terminal's table. More than that get a line each.


@dataclass
class Point:
    changes: Mapping[str, Value]
    experiment: Experiment
    sample: Sample
    estimates: Mapping[str, Estimate]


def sweep(game: GameSource = DEFAULT_GAME, *, vary: Pairs = None, **settings: Any) -> Result:
    """Run `game` at every combination of the values in `vary`. The settings are those of `run`.

    `vary` maps options, rulings, `players`, `playerK.PARAMETER` or `TABLE.ROW.COLUMN` to lists of values,
    or to texts such as `"0:1:0.1"`.
    """
    axes = read_axes(vary)
    points = grid(axes)
    study = Study("sweep", game, settings)
    _refuse_overridden(axes, study.settings)
    planned, refused = study.plan_each(points)
    # Two spellings of one value, such as 2 and 2.0, are one point.
    distinct = {tuple(settled(experiment, point).items()): experiment for point, experiment in planned}
    experiments = list(distinct.values())
    varied = [name for name, _ in next(iter(distinct))]
    flags: dict[str, Any] = {"--vary": {name: axis.text for name, axis in zip(varied, axes, strict=True)}}
    if "players" in varied:
        flags["--players"] = None
    with study.open(experiments, flags):
        jobs = [study.job(experiment) for experiment in experiments]
        played = study.play(jobs, estimates_of)
        done = [
            Point(dict(changes), job.experiments[0], sample, sample.estimates())
            for changes, job, each in zip(distinct, jobs, played, strict=True)
            if each
            for sample in [sample_of(job.experiments[0], each.tallies[0])]
        ]
        values = {name: list(dict.fromkeys(point.changes[name] for point in done)) for name in varied}
        about = study.about(experiments[0], max(point.sample.games for point in done))
        about["rules"] |= {name: each for name, each in values.items() if name in about["rules"]}
        about["players"] = values.get("players", about["players"])
        about |= {"varied": varied, "refused": refused}
        about["assumed"] = list(dict.fromkeys(text for each in experiments for text in each.assumptions))
        shown = [
            study.metrics[name] for name in (study.chosen if study.settings.metrics else _headlines(done))
        ]
        about["headlines"] = [metric.name for metric in shown]
        return study.finish(
            about,
            pd.DataFrame([row for point in done for row in _rows(study, point)]),
            [*_trends(done, shown[:MOST_COLUMNS]), *_unfinished(done), *refusals(refused)],
            {"summary": _summary(done, shown)},
        )


def _refuse_overridden(axes: Sequence[Axis], settings: Settings) -> None:
    """A value that every point replaces would never be played."""
    fixed = {names.fold(name): f"--set {name}" for name in settings.rules or {}}
    if settings.players is not None:
        fixed["players"] = "--players"
    for axis in axes:
        if flag := fixed.get(names.fold(axis.name)):
            raise BadInput(f"{flag} fixes what --vary {axis.name} varies. Leave one of them out.")


def _rows(study: Study, point: Point) -> list[dict[str, Any]]:
    experiment = point.experiment
    changed = settled(experiment, study.settings.rules or {}) | dict(point.changes)
    leading = tables.leading(study.about(experiment, point.sample.games), changed)
    return tables.tidy(leading, point.estimates, study.chosen)


def _headlines(points: Sequence[Point]) -> list[str]:
    """The metrics that are shown when none was asked for."""
    samples = [point.sample for point in points]
    players = [f"win.{name.partition('.')[0]}" for name in points[0].changes if player_parameter(name)]
    shown = (players or ["win.player1"]) if any(sample.mixed for sample in samples) else []
    if any(sample.contested for sample in samples):
        shown += ["first_player_advantage" if "players" in points[0].changes else "win.seat1", "seat_gap"]
    elif any(sample.totals["end.loss"] for sample in samples):
        shown.append("end.win")
    shown += [name for name in ("turns.mean", "stall.games") if name in samples[0].metrics]
    shown += [name for name in ("end.draw", *UNFINISHED) if any(sample.totals[name] for sample in samples)]
    return list(dict.fromkeys(shown))


def _summary(points: Sequence[Point], shown: Sequence[Metric]) -> pd.DataFrame:
    lines = []
    for point in points:
        line = {name: spelt(value) for name, value in point.changes.items()}
        figures = {
            each.name: figure(point.estimates[each.name], each.unit)
            for each in shown
            if each.name in point.estimates
        }
        if len(shown) > MOST_COLUMNS:
            lines += [line | {"metric": name, "value": text} for name, text in figures.items()]
        else:
            lines.append(line | figures)
    return pd.DataFrame(lines).fillna("")


def _trends(points: Sequence[Point], metrics: Sequence[Metric]) -> Iterator[Finding]:
    """Where each metric is lowest and highest, if the points surely differ in it."""
    if len(points) == 1:
        yield from findings_of(points[0].experiment, points[0].sample)
        return
    alpha, flat = ALPHA / len(points), []
    for metric in metrics:
        known = [point for point in points if point.estimates.get(metric.name, Estimate(0)).reach >= 0]
        if len(known) < 2:
            continue
        ends = [pick(known, key=lambda point: point.estimates[metric.name].value) for pick in (min, max)]
        least, most = (point.sample.estimates(alpha)[metric.name] for point in ends)
        if not most.low > least.high:
            flat.append(subject(metric))
            continue
        low, high = (
            f"{worded(end.estimates[metric.name], metric)} at {point_text(end.changes)}" for end in ends
        )
        yield Finding(f"Over the sweep, {subject(metric)} runs from {low} to {high}.", "fine", metric.name)
    if flat:
        yield Finding(f"These games show no clear change in {names.listed(flat)}.", "fine", "sweep")


def _unfinished(points: Sequence[Point]) -> Iterator[Finding]:
    for ending in UNFINISHED:
        if len(points) > 1 and (stuck := [point for point in points if point.sample.totals[ending]]):
            worst = max(stuck, key=lambda point: point.estimates[ending].value)
            sample, experiment = worst.sample, worst.experiment
            games = how_many(sample.totals[ending], sample.games, worst.estimates[ending])
            text = f"At {point_text(worst.changes)}, {games} {unfinished(ending, experiment.max_turns)}"
            text += f", as did some at {counted(len(stuck) - 1, 'other point')}" * (len(stuck) > 1)
            text += ", so lengths there are lower bounds" * (ending == "end.timeout")
            command = experiment.replay_command(sample.tally.examples[ending][0])
            yield Finding(f"{text}; see one with:", "warning", "sweep", command)
