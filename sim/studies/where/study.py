"""Playing many games, and reporting on those that meet a condition."""

from collections.abc import Iterable

import pandas as pd

from sim.results.estimate import UNKNOWN, Estimate
from sim.results.result import Result
from sim.runner.job import Job
from sim.runner.total import Total
from sim.stats.intervals import wilson
from sim.studies.shared import tables
from sim.studies.shared.conditions import MATCHED, for_a_folder, read_condition
from sim.studies.shared.examples import Example
from sim.studies.shared.planning import AnyGame, Planner, all_metrics
from sim.studies.shared.settings import StudyKeywords
from sim.studies.shared.study import Study, sample_of
from sim.studies.where.result import WhereFacts
from sim.studies.where.tables import charts, summary
from sim.studies.where.text import findings

SELECTED = "These games were picked by how they went, so their figures describe them, and show no cause."


def run_where(game: AnyGame, condition: str, settings: StudyKeywords) -> Result[WhereFacts]:
    planner = Planner(game, settings)
    planned = planner.plan()
    text, steps = read_condition(condition, planned)
    with Study(
        "where",
        planner,
        [planned],
        {"--where": for_a_folder(text)},
        {"--where": text},
        metrics=[MATCHED, *all_metrics([planned])],
        aims=[MATCHED.name],
        words=["run", planner.game.reference],
    ) as study:
        experiment = study.seeded(planned)
        job = Job((experiment,), condition=steps)
        played = study.play_one(job, _aims)
        estimates, every = _estimates(job, played), sample_of(experiment, played.tallies[0])
        count = played.matching.games if played.matching else 0
        facts = WhereFacts(
            **vars(study.facts(experiment, played.games)),
            examples={MATCHED.name: list(played.matches)},
            where=text,
            matched=count,
        )
        rows = tables.tidy(
            tables.leading(facts, experiment.changed), estimates, dict.fromkeys([MATCHED.name, *study.chosen])
        )
        return study.finish(
            facts,
            pd.DataFrame(rows),
            findings(experiment, text, played, estimates),
            charts(played, estimates) | {"summary": summary(study, estimates, every)},
            assumptions=[SELECTED] if count else [],
            examples=[
                Example(experiment, index, f"Match {number}")
                for number, index in enumerate(played.matches, 1)
            ],
        )


def _estimates(job: Job, played: Total) -> dict[str, Estimate]:
    every, matching = sample_of(job.experiments[0], played.tallies[0]), played.matching
    share = wilson((matching.games if matching else 0) / every.games, every.games / every.repeats)
    return {MATCHED.name: share, **(sample_of(job.experiments[0], matching).estimates() if matching else {})}


def _aims(job: Job, played: Total) -> Iterable[tuple[str, Estimate]]:
    """Until a game matches, nothing is known of the other metrics."""
    unknown = {metric.name: UNKNOWN for metric in all_metrics(job.experiments)}
    return (unknown | _estimates(job, played)).items()
