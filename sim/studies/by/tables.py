"""The set-ups' tables, for the charts and the terminal."""

from collections.abc import Sequence

import pandas as pd

from sim.results import wording
from sim.results.estimate import ESTIMATE
from sim.results.metrics import Metric
from sim.studies.by.setups import SHARE, Setup
from sim.studies.shared.tables import shortened


def effects(setups: Sequence[Setup]) -> pd.DataFrame:
    """With the intervals that the verdicts used."""
    rows = [
        (setup.name, each.ratio.aspect, each.verdict, each.ratio.effect.name, *each.change)
        for setup in setups
        for each in setup.effects
    ]
    return pd.DataFrame(rows, columns=["setup", "aspect", "verdict", "metric", *ESTIMATE])


def summary(by: str, setups: Sequence[Setup], shown: Sequence[Metric]) -> pd.DataFrame:
    def line(setup: Setup) -> dict[str, str]:
        odd = ", ".join(each.ratio.aspect for each in setup.effects if each.verdict == "stands out")
        figures = {
            each.name: wording.figure(setup.estimates[each.name], each.unit, each.kind == "effect")
            for each in shown
            if each.name in setup.estimates
        }
        return {
            by: setup.name,
            "of games": wording.number(setup.estimates[SHARE.name]),
            **figures,
            "verdict": setup.verdict + (f": {odd}" if odd else ""),
        }

    return shortened([line(each) for each in setups], by)
