"""Playing each point of a grid as a run of its own, on one seed."""

from collections.abc import Iterable, Sequence
from typing import Any, Unpack, overload

from sim.errors import BadInput
from sim.results.result import Result
from sim.stats.recounts import with_twins
from sim.studies.each.study import sweep_each
from sim.studies.run.tables import fairness
from sim.studies.shared.effects import read_thresholds
from sim.studies.shared.planning import AnyGame, Planner, all_metrics
from sim.studies.shared.settings import DEFAULT_GAME, Pairs, Settings, StudyKeywords, texts_of
from sim.studies.shared.study import Study
from sim.studies.shared.text import refusals
from sim.studies.shared.vary import Axis, grid, read_axes, settled
from sim.studies.sweep.point import SweepPoints
from sim.studies.sweep.result import SweepFacts
from sim.studies.sweep.tables import MOST_COLUMNS, headlines, rows_of, summary
from sim.studies.sweep.text import method, stuck_points, trends
from sim.text import names


@overload
def sweep(
    game: AnyGame = ..., *, vary: Pairs = None, each: None = None, **settings: Unpack[StudyKeywords]
) -> Result[SweepFacts]: ...
@overload
def sweep(
    game: AnyGame = ...,
    *,
    vary: Pairs = None,
    each: bool | str | Iterable[str] | None = None,
    threshold: float | str | None = None,
    length_threshold: float | str | None = None,
    **settings: Unpack[StudyKeywords],
) -> Result[Any]: ...
def sweep(
    game: AnyGame = DEFAULT_GAME,
    *,
    vary: Pairs = None,
    each: bool | str | Iterable[str] | None = None,
    threshold: float | str | None = None,
    length_threshold: float | str | None = None,
    **settings: Unpack[StudyKeywords],
) -> Result[Any]:
    """Run `game` at every combination of the values in `vary`. The settings are those of `run`.

    `vary` maps options, rulings, `players`, `playerK.PARAMETER` or `TABLE.ROW.COLUMN` to lists of values,
    or to texts such as `"0:1:0.1"`.

    With `each=True`, or patterns such as `"cards.*"`, it nudges each number in turn and ranks them by their
    effect. The thresholds are then as for `audit`.
    """
    if each:
        if vary:
            raise BadInput("--each nudges one number at a time, and --vary plays a grid. Leave one out.")
        patterns = ("*",) if each is True else texts_of(each)
        return sweep_each(game, patterns, read_thresholds(threshold, length_threshold), settings)
    if threshold is not None or length_threshold is not None:
        raise BadInput("a threshold is for the verdicts of --each. Add --each, or leave it out.")
    planner = Planner(game, settings, tracks=True)
    axes = read_axes(vary, planner.game)
    points = grid(axes)
    _refuse_overridden(axes, Settings.read(settings, planner.game))
    planned, refused = planner.plan_each(points)
    # Two spellings of one value, such as 2 and 2.0, are one point.
    distinct = {tuple(settled(experiment, point).items()): experiment for point, experiment in planned}
    experiments = list(distinct.values())
    varied = [name for name, _ in next(iter(distinct))]
    flags: dict[str, object] = {"--vary": {name: axis.text for name, axis in zip(varied, axes, strict=True)}}
    if "players" in varied:
        flags["--players"] = None
    with Study("sweep", planner, experiments, flags, metrics=with_twins(all_metrics(experiments))) as study:
        changes = {study.job(experiment): dict(point) for point, experiment in distinct.items()}
        done = SweepPoints()
        for job, sample, estimates in study.play_each(list(changes)):
            done.add(changes[job], job.experiments[0], sample, estimates)
        if not done:
            raise KeyboardInterrupt
        study.leave_out_twins(done.recounted)
        values: dict[str, Any] = {
            name: list(dict.fromkeys(point.changes[name] for point in done)) for name in varied
        }
        facts = study.facts(experiments[0], max(point.games for point in done))
        facts.rules |= {name: own for name, own in values.items() if name in facts.rules}
        facts.players = values.get("players", facts.players)
        facts.assumed = list(
            dict.fromkeys(text for experiment in experiments for text in experiment.assumptions)
        )
        chosen = study.chosen if study.settings.metrics else headlines(done)
        shown = [study.metrics[name] for name in chosen]
        return study.finish(
            SweepFacts(**vars(facts), varied=varied, refused=refused, headlines=chosen),
            rows_of(study, done),
            [*trends(done, shown[:MOST_COLUMNS]), *stuck_points(done), *refusals(refused)],
            {"summary": summary(done, shown)}
            | ({"fairness": fairness(done[0].experiment, done.sample_at(done[0]))} if len(done) == 1 else {}),
            assumptions=method(done),
        )


def _refuse_overridden(axes: Sequence[Axis], settings: Settings) -> None:
    """A value that every point replaces would never be played."""
    fixed = {names.fold(name): f"--set {name}" for name in settings.rules or {}}
    if settings.players is not None:
        fixed["players"] = "--players"
    for axis in axes:
        if flag := fixed.get(names.fold(axis.name)):
            raise BadInput(f"{flag} fixes what --vary {axis.name} varies. Leave one of them out.")
