"""The set-ups' tables, for the charts and the terminal."""

from collections.abc import Sequence

import pandas as pd

from sim.results import wording
from sim.results.estimate import ESTIMATE
from sim.results.metrics import Metric
from sim.studies.by.setups import SHARE, Setup
from sim.studies.shared.tables import shortened


def effects(setups: Sequence[Setup]) -> pd.DataFrame:
    """The tables for the charts, with the intervals that the verdicts used."""
    rows = [
        (setup.name, effect.ratio.aspect, effect.verdict, effect.ratio.effect.name, *effect.change)
        for setup in setups
        if not setup.is_unused
        for effect in setup.effects
    ]
    return pd.DataFrame(rows, columns=["setup", "aspect", "verdict", "metric", *ESTIMATE])


def summary(by: str, setups: Sequence[Setup], shown: Sequence[Metric]) -> pd.DataFrame:
    def line(setup: Setup) -> dict[str, str]:
        odd = ", ".join(effect.ratio.aspect for effect in setup.effects if effect.verdict == "stands out")
        figures = {
            metric.name: wording.figure(setup.estimates[metric.name], metric.unit, metric.kind == "effect")
            for metric in shown
            if metric.name in setup.estimates
        }
        return {
            by: setup.name,
            "of games": wording.number(setup.estimates[SHARE.name]),
            **figures,
            "verdict": setup.verdict + (f": {odd}" if odd else ""),
        }

    return shortened([line(setup) for setup in setups], by)
