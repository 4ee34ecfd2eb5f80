"""A sweep's rows, and its table for the terminal."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from sim.results.metrics import UNFINISHED, Metric
from sim.results.wording import figure
from sim.studies.shared import tables
from sim.studies.shared.study import Study
from sim.studies.shared.vary import player_parameter, settled
from sim.studies.sweep.point import Point
from sim.values import spelt

MOST_COLUMNS = 6  # Of metrics in the terminal's table. More than that get a line each.


def rows_of(study: Study, point: Point) -> list[dict[str, Any]]:
    experiment = point.experiment
    changed = settled(experiment, study.settings.rules or {}) | dict(point.changes)
    leading = tables.leading(study.facts(experiment, point.sample.games), changed)
    return tables.tidy(leading, point.estimates, study.chosen)


def headlines(points: Sequence[Point]) -> list[str]:
    """The metrics that are shown when none was asked for."""
    samples = [point.sample for point in points]
    players = [f"win.player{whose[0]}" for name in points[0].changes if (whose := player_parameter(name))]
    shown = (players or ["win.player1"]) if any(sample.mixed for sample in samples) else []
    if any(sample.contested for sample in samples):
        shown += ["first_player_advantage" if "players" in points[0].changes else "win.seat1", "seat_gap"]
    elif any(sample.totals["end.loss"] for sample in samples):
        shown.append("end.win")
    shown += [name for name in ("turns.mean", "stall.games") if name in samples[0].metrics]
    shown += [name for name in ("end.draw", *UNFINISHED) if any(sample.totals[name] for sample in samples)]
    return list(dict.fromkeys(shown))


def summary(points: Sequence[Point], shown: Sequence[Metric]) -> pd.DataFrame:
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
