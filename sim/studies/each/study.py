"""Nudging each number of a game each way, on the same seeds, and ranking the numbers by their effect."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from sim.engine.experiment import Experiment
from sim.errors import BadInput, BadRules
from sim.results.estimate import Estimate
from sim.results.facts import ForbiddenPoint, Thresholds
from sim.results.finding import Finding
from sim.results.result import Result
from sim.runner.job import Job
from sim.runner.total import Total
from sim.stats.recounts import with_twins
from sim.studies.each import text
from sim.studies.each.nudges import Nudge, nudges_of
from sim.studies.each.result import EachFacts, RankedNumber
from sim.studies.each.trial import NudgeTrial
from sim.studies.shared.effects import WINNER_CHANGED, Effect, judged_of, threshold_flags
from sim.studies.shared.examples import unfinished_games
from sim.studies.shared.planning import AnyGame, Planner, all_metrics
from sim.studies.shared.study import Study
from sim.studies.shared.text import MOST_REFUSALS
from sim.text.commands import NO_COMMAND, Command, ReplayableError

Refusal = tuple[Nudge, str, Command]  # A nudge that was not played, why not, and any game that shows it.


def sweep_each(
    game: AnyGame, patterns: Sequence[str], thresholds: Thresholds, settings: Mapping[str, Any]
) -> Result[EachFacts]:
    planner = Planner(game, settings)
    baseline, planned, refused = planner.plan(), dict[Nudge, Experiment](), list[Refusal]()
    for nudge in nudges_of(baseline, patterns):
        try:
            planned[nudge] = planner.plan({"players": baseline.players, **nudge.changes})
        except BadRules as error:
            refused.append((nudge, str(error), NO_COMMAND))
    if not planned:
        raise BadInput(f"the rules forbid every nudge. With {refused[0][0].words}: {refused[0][1]}")
    with Study(
        "each", planner, [baseline, *planned.values()],
        {"--each": list(patterns)}, threshold_flags(thresholds),
        metrics=[*with_twins(all_metrics([baseline])), WINNER_CHANGED],
        words=["sweep", planner.game.reference],
    ) as study:  # fmt: skip
        trials = _play(study, baseline, planned, refused, thresholds)
        weightier: dict[str, NudgeTrial] = {}
        for trial in sorted(trials, key=lambda trial: trial.rank):
            known = weightier.setdefault(trial.nudge.name, trial)
            if known.verdict == "negligible" and trial.verdict == "unsure":  # Both ways must be negligible.
                weightier[trial.nudge.name] = trial
        ranked = sorted(weightier.values(), key=lambda trial: trial.rank)
        facts = EachFacts(
            **vars(study.facts(baseline, trials[0].effect.before.games)),
            each=list(patterns),
            runs=1 + len(trials),
            thresholds=thresholds,
            ranking=list(map(_record_of, ranked)),
            refused=[ForbiddenPoint(nudge.changes, reason) for nudge, reason, _ in refused],
        )
        findings = [*text.findings(ranked), *text.stuck(trials), *_refusals(refused)]
        places = {name: place for place, name in enumerate(trial.nudge.name for trial in ranked)}
        in_order = sorted(trials, key=lambda trial: places[trial.nudge.name])
        has_rulings = any(option.kind == "ruling" for option in study.game.options.values())
        played = [(trial.after, trial.effect.after.tally, trial.nudge.words) for trial in trials]
        return study.finish(
            facts,
            pd.DataFrame(row for trial in in_order for row in _rows_of(trial, study)),
            findings,
            {"summary": text.summary(ranked)},
            assumptions=text.method(len(ranked), thresholds, has_rulings),
            examples=list(unfinished_games(played, findings)),
            described=[baseline],
        )


def _play(
    study: Study,
    baseline: Experiment,
    planned: dict[Nudge, Experiment],
    refused: list[Refusal],
    thresholds: Thresholds,
) -> list[NudgeTrial]:
    """A nudge under which the game fails joins the `refused`, and must not cost the study all the others."""

    def trials_of(job: Job, played: Total) -> list[NudgeTrial]:
        comparisons = len(planned) * len(judged_of(baseline))
        return [
            NudgeTrial(
                nudge,
                after,
                effect,
                effect.changes_among(len(planned), comparisons),
                thresholds,
            )
            for nudge, after, effect in zip(
                planned, job.experiments[1:], Effect.each_in(job, played), strict=True
            )
        ]

    def changes_of(job: Job, played: Total) -> Iterator[tuple[str, Estimate]]:
        for trial in trials_of(job, played):
            yield from ((name, trial.changes[name]) for name in _shown(trial, study) if name in trial.changes)

    while True:
        job = study.job(baseline, *planned.values())
        try:
            trials = trials_of(job, study.play_one(job, changes_of))
            study.leave_out_twins(name for trial in trials for name in trial.effect.recounted)
            return trials
        except ReplayableError as error:
            flags = list(error.command.words[2:-2])  # Those between `simulate replay` and `--index N`.
            pairs = zip(planned, job.experiments[1:], strict=True)
            failed = next((nudge for nudge, after in pairs if after.flags() == flags), None)
            if failed is None or len(planned) == 1:
                raise
            del planned[failed]
            refused.append((failed, error.problem, error.command))


def _shown(trial: NudgeTrial, study: Study) -> Iterable[str]:
    return study.chosen if study.settings.metrics else [*trial.effect.judged, WINNER_CHANGED.name]


def _rows_of(trial: NudgeTrial, study: Study) -> Iterator[dict[str, object]]:
    nudge = trial.nudge
    leading = {"name": nudge.name, "way": nudge.way, "nudge": nudge.words, "verdict": trial.verdict}
    return trial.effect.rows(leading, trial.effect.changes(), _shown(trial, study))


def _record_of(trial: NudgeTrial) -> RankedNumber:
    name = trial.largest
    return RankedNumber(
        trial.nudge.name, trial.verdict, trial.size, trial.nudge.words, name, trial.changes[name]
    )


def _refusals(refused: Sequence[Refusal]) -> Iterator[Finding]:
    for nudge, reason, command in refused[:MOST_REFUSALS]:
        yield Finding(f"Not played: {nudge.words}: {reason}", "warning", "refused").showing(command)
    if rest := len(refused[MOST_REFUSALS:]):
        yield Finding(f"Not played: {rest:,} more, which --format json lists.", "warning", "refused")
