"""The matching games' tables: for the charts, and for the terminal beside all games."""

import pandas as pd

from sim.results import wording
from sim.results.estimate import Estimates
from sim.results.metrics import Metric
from sim.runner.total import Total
from sim.stats.sample import Sample
from sim.studies.shared import tables
from sim.studies.shared.study import Study

SHOWN = ("role wins", "ending", "event per game", "measure")


def charts(played: Total, estimates: Estimates) -> dict[str, pd.DataFrame]:
    lengths = sorted(played.matching.lengths.items()) if played.matching else []
    return {
        "metrics": pd.DataFrame(tables.tidy({}, estimates, estimates)),
        "lengths": pd.DataFrame(lengths, columns=["turns", "games"]),
    }


def summary(study: Study, estimates: Estimates, every: Sample) -> pd.DataFrame:
    overall = every.estimates()

    def is_shown(metric: Metric) -> bool:
        if study.settings.metrics:
            return metric.name in study.chosen
        if metric.kind in ("seat wins", "player wins"):
            return every.contested if metric.kind == "seat wins" else every.mixed
        return metric.name == "turns.mean" or (metric.kind in SHOWN and overall[metric.name].value != 0)

    lines = [
        (metric.label, *(wording.figure(side[name], metric.unit) for side in (estimates, overall)), name)
        for name, metric in every.metrics.items()
        if name in estimates and is_shown(metric)
    ]
    return pd.DataFrame(lines, columns=["what", "games that match", "all games", "metric"])
