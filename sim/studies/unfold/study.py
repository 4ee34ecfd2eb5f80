"""Playing many games while following each seat's numbers, the waiting and the deal."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from sim.errors import BadInput
from sim.observers.curves import Curves
from sim.observers.deals import Deals
from sim.observers.finals import Finals
from sim.observers.pace import Pace
from sim.observers.tracks import tracks_of
from sim.results.estimate import ESTIMATE, Estimate
from sim.results.result import Result
from sim.results.studies import UnfoldFacts
from sim.runner.summing import Sums, SumsJob
from sim.studies.shared import tables
from sim.studies.shared.findings import never_finished
from sim.studies.shared.planning import AnyGame
from sim.studies.shared.settings import DEFAULT_GAME
from sim.studies.shared.study import Study
from sim.studies.unfold import shapes
from sim.studies.unfold.figures import DEAL, figures_of
from sim.studies.unfold.findings import findings, method
from sim.studies.unfold.tables import summaries


def unfold(game: AnyGame = DEFAULT_GAME, **settings: Any) -> Result[UnfoldFacts]:
    """Each seat's score and tracks by turn and at the end, the waiting, and how much the set-up decides.

    `tables["curves"]` and `tables["histograms"]` hold the charts' figures. The settings are those of `run`.
    """
    study = Study("unfold", game, settings)
    planned = study.planner.plan()
    figures = dict(figures_of(planned))
    study.choose([*figures, *shapes.metrics_of(planned)], aims=[DEAL.name])
    if study.precision and not study.precision.aims & {each.name for each in figures}:
        raise BadInput("--precision cannot apply to a curve or a histogram. Add another --metric.")
    if DEAL.name not in study.chosen:  # It takes twice as many games again.
        del figures[DEAL]

    def estimates(job: SumsJob, played: Sums) -> Iterable[tuple[str, Estimate]]:
        aims = study.precision.aims if study.precision else ()
        found = ((each.name, read(played)) for each, read in figures.items() if each.name in aims)
        return (pair for pair in found if pair[1].known)

    with study.open([planned]):
        experiment = study.seeded(planned)
        kinds = [Curves, Finals, Pace, Deals] if DEAL in figures else [Curves, Finals, Pace]
        (played,) = study.play([SumsJob(*(kind(experiment) for kind in kinds))], estimates)
        assert played
        found = {each.name: read(played) for each, read in figures.items()}
        curves, histograms = shapes.curves(experiment, played), shapes.histograms(played)
        tracks = [
            {"key": each.key, "name": each.name, "meaning": each.meaning} for each in tracks_of(study.game)
        ]
        facts = UnfoldFacts(**vars(study.facts(experiment, played.games)), tracks=tracks)
        whole = pd.DataFrame(tables.tidy({}, found, found))
        rows = pd.concat([each for each in (whole, curves, histograms) if len(each)], ignore_index=True)
        rows = rows[rows["metric"].isin(study.chosen)].reindex(columns=["at", "metric", *ESTIMATE])
        return study.finish(
            facts,
            rows.reset_index(drop=True),
            [*findings(experiment, found, curves), *never_finished(experiment, played)],
            {"metrics": whole, "curves": curves, "histograms": histograms}
            | summaries((study.metrics[name] for name in study.chosen), found),
            assumptions=list(method(experiment, found)),
        )
