"""Playing many games while following each seat's numbers, the waiting and the deal."""

from collections.abc import Iterable
from typing import Unpack

import pandas as pd

from sim.errors import BadInput
from sim.observers.curves import Curves
from sim.observers.deals import Deals
from sim.observers.finals import Finals
from sim.observers.pace import Pace
from sim.observers.tracks import tracks_of
from sim.results.estimate import ESTIMATE, Estimate
from sim.results.result import Result
from sim.runner.job import Job
from sim.runner.total import Total
from sim.studies.shared import tables
from sim.studies.shared.planning import AnyGame, Planner
from sim.studies.shared.settings import DEFAULT_GAME, StudyKeywords
from sim.studies.shared.study import Study
from sim.studies.shared.text import never_finished
from sim.studies.unfold import shapes
from sim.studies.unfold.figures import DEAL, figures_of
from sim.studies.unfold.result import TrackRecord, UnfoldFacts
from sim.studies.unfold.tables import summaries
from sim.studies.unfold.text import findings, judgements_of, method


def unfold(game: AnyGame = DEFAULT_GAME, **settings: Unpack[StudyKeywords]) -> Result[UnfoldFacts]:
    """Each seat's score and tracks by turn and at the end, the waiting, and how much the set-up decides.

    `tables["curves"]` and `tables["histograms"]` hold the charts' figures. The settings are those of `run`.
    """
    planner = Planner(game, settings)
    planned = planner.plan()
    figures = dict(figures_of(planned))

    def estimates(job: Job, played: Total) -> Iterable[tuple[str, Estimate]]:
        aims = study.precision.aims if study.precision else ()
        pairs = (
            (metric.name, read(played.summed)) for metric, read in figures.items() if metric.name in aims
        )
        return (pair for pair in pairs if pair[1].known)

    metrics = [*figures, *shapes.metrics_of(planned)]
    with Study("unfold", planner, [planned], metrics=metrics, aims=[DEAL.name]) as study:
        if study.precision and not study.precision.aims & {metric.name for metric in figures}:
            raise BadInput("--precision cannot apply to a curve or a histogram. Add another --metric.")
        if DEAL.name not in study.chosen:  # It would take twice as many games again.
            del figures[DEAL]
        experiment = study.seeded(planned)
        kinds = [Curves, Finals, Pace, Deals] if DEAL in figures else [Curves, Finals, Pace]
        played = study.play_one(Job.summing(*(kind(experiment) for kind in kinds)), estimates).summed
        by_name = {metric.name: read(played) for metric, read in figures.items()}
        curves, histograms = shapes.curves(experiment, played), shapes.histograms(played)
        tracks = [TrackRecord(track.key, track.name, track.meaning) for track in tracks_of(study.game)]
        facts = UnfoldFacts(**vars(study.facts(experiment, played.games)), tracks=tracks)
        whole = pd.DataFrame(tables.tidy({}, by_name, by_name))
        rows = pd.concat([table for table in (whole, curves, histograms) if len(table)], ignore_index=True)
        rows = rows[rows["metric"].isin(study.chosen)].reindex(columns=["at", "metric", *ESTIMATE])
        return study.finish(
            facts,
            rows.reset_index(drop=True),
            [*findings(experiment, by_name, curves), *never_finished(experiment, played)],
            {"metrics": whole, "curves": curves, "histograms": histograms}
            | summaries((study.metrics[name] for name in study.chosen), by_name),
            assumptions=list(method(experiment, by_name)),
            judgements=judgements_of(experiment, by_name),
        )
