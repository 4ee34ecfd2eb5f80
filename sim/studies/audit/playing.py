"""Playing each other reading of each ruling against the current one."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from sim.engine.experiment import Experiment
from sim.results.result import ESTIMATE, Result
from sim.runner.job import Job, Played
from sim.stats.intervals import ALPHA
from sim.studies import effects
from sim.studies.audit import telling
from sim.studies.audit.trial import Trial
from sim.studies.effects import WINNER_CHANGED, Effect, Thresholds
from sim.studies.examples import Example
from sim.studies.findings import UNFINISHED, refusals
from sim.studies.settings import DEFAULT_GAME
from sim.studies.study import GameSource, Study, all_metrics

ROW = ["players", "ruling", "reading", "verdict", "before", "after", "metric", *ESTIMATE]
READING = [
    *(
        "players",
        "ruling",
        "question",
        "current",
        "reading",
        "verdict",
        "effect",
        "effect_low",
        "effect_high",
    ),
    *("metric", "change", "change_low", "change_high", "arises", "winner_changed", "unfinished", "command"),
]
MOST_EXAMPLES = 3


def audit(
    game: GameSource = DEFAULT_GAME,
    *,
    threshold: float | str | None = None,
    length_threshold: float | str | None = None,
    **settings: Any,
) -> Result:
    """Rank the game's rulings by their effect. `tables["readings"]` has a row for each verdict.

    A change matters from `threshold` in a share (0.01), or `length_threshold` of the mean length (0.02).
    The settings are those of `run`. Without `players`, every number of players is tried.
    """
    thresholds = Thresholds.read(threshold, length_threshold)
    study = Study("audit", game, settings)
    tables, refused = _plan(study)
    experiments = [experiment for table in tables for experiment in table]
    study.choose([*all_metrics(experiments), WINNER_CHANGED])
    readings = len(experiments) - len(tables)
    given = {} if study.settings.players is not None else {"--players": None}
    with study.open(experiments, given, thresholds.flags()):
        jobs = [study.job(*table) for table in tables if len(table) > 1]
        comparisons = sum(len(effects.judged_of(each)) for table in tables for each in table[1:])

        def trials_of(job: Job, played: Played | None) -> list[Trial]:
            return list(_trials(job, played, thresholds, readings, comparisons)) if played else []

        played = study.play(
            jobs, lambda *done: (pair for each in trials_of(*done) for pair in each.changes.items())
        )
        trials = _ranked([trial for each in map(trials_of, jobs, played) for trial in each])
        games = max((trial.effect.before.games for trial in trials), default=0)
        verdicts = pd.DataFrame(map(_verdict_row, trials), columns=READING)
        about = study.about(experiments[0], games) | {"players": [table[0].players for table in tables]}
        about |= {
            "thresholds": asdict(thresholds),
            "refused": refused,
            "readings": verdicts.to_dict("records"),
        }
        return study.finish(
            about,
            pd.DataFrame([row for trial in trials for row in _rows(trial, study)], columns=ROW),
            [*telling.findings(trials, study.game), *refusals(refused)],
            {"readings": verdicts, "summary": telling.summary(trials)},
            assumptions=telling.method(trials, thresholds, comparisons),
            examples=list(_examples(trials)),
        )


def _plan(study: Study) -> tuple[list[list[Experiment]], list[dict[str, Any]]]:
    """For each number of players, the current rules and then each other reading; and what is forbidden."""
    game, given = study.game, study.settings
    fewest = min(max(game.fewest, len(given.strategies)), game.most)
    counts = range(fewest, game.most + 1) if given.players is None else [given.players]
    baselines, refused = study.plan_each({"players": count} for count in counts)
    tables = []
    for _, current in baselines:
        others = [
            {"players": current.players, name: reading}
            for name, option in game.options.items()
            if option.kind == "ruling"
            for reading in option.domain.choices
            if reading != current.rules[name]
        ]
        planned, forbidden = study.plan_each(others, none_is_fine=True)
        tables.append([current, *(experiment for _, experiment in planned)])
        refused += forbidden
    return tables, refused


def _trials(
    job: Job, played: Played, thresholds: Thresholds, readings: int, comparisons: int
) -> Iterator[Trial]:
    before, *others = job.experiments
    for after, effect in zip(others, Effect.each_in(job, played), strict=True):
        (ruling,) = (
            each for name, each in before.game.options.items() if before.rules[name] != after.rules[name]
        )
        # Where no game differed, one bound on how often a game could differ covers all the metrics.
        changes = effect.changes(ALPHA / (readings if effect.identical else comparisons))
        yield Trial(ruling, before, after, effect, changes, effect.in_thresholds(changes, thresholds))


def _ranked(trials: Sequence[Trial]) -> list[Trial]:
    """The weightiest ruling first, and its weightiest reading. Each reading's trials stay together."""
    best: dict[object, int] = {}
    for place, trial in enumerate(sorted(trials, key=lambda trial: trial.rank)):
        best.setdefault(trial.ruling.name, place)
        best.setdefault((trial.ruling.name, trial.reading), place)
    return sorted(trials, key=lambda trial: (best[trial.ruling.name], best[trial.ruling.name, trial.reading]))


def _rows(trial: Trial, study: Study) -> Iterator[dict[str, Any]]:
    chosen = study.chosen if study.settings.metrics else [*trial.effect.judged, WINNER_CHANGED.name]
    leading = (trial.after.players, trial.ruling.name, trial.reading, trial.verdict)
    return trial.effect.rows(dict(zip(ROW, leading, strict=False)), trial.changes, chosen)


def _verdict_row(trial: Trial) -> tuple[Any, ...]:
    return (
        trial.after.players,
        trial.ruling.name,
        trial.ruling.meaning,
        trial.before.rules[trial.ruling.name],
        trial.reading,
        trial.verdict,
        *trial.size,
        trial.largest,
        *trial.changes[trial.largest],
        trial.arises.value,
        trial.changes[WINNER_CHANGED.name].value,
        sum(trial.effect.after.totals[ending] for ending in UNFINISHED),
        trial.command,
    )


def _examples(trials: Sequence[Trial]) -> Iterator[Example]:
    for trial in [each for each in telling.weightiest(trials) if each.index is not None][:MOST_EXAMPLES]:
        for experiment in (trial.before, trial.after):
            name = trial.ruling.name
            yield Example(experiment, trial.index, f"Game {trial.index} with {name}={experiment.rules[name]}")
