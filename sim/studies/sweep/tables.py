"""A sweep's rows, and its table for the terminal."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sim.results.estimate import ESTIMATE
from sim.results.metrics import UNFINISHED, Metric
from sim.results.wording import figure
from sim.studies.shared import tables
from sim.studies.shared.study import Study
from sim.studies.shared.vary import player_parameter, settled
from sim.studies.sweep.point import SweepPoint, SweepPoints
from sim.text.values import spelt

MOST_COLUMNS = 6  # The terminal's table has a column for up to this many metrics, or else a line each.


def rows_of(study: Study, points: Sequence[SweepPoint]) -> pd.DataFrame:
    """The tidy rows. They are built by columns, as a dict for each would take ten times the memory."""
    chosen = [[name for name in study.chosen if name in point.estimates] for point in points]
    leading = pd.DataFrame([_leading(study, point) for point in points])
    rows = leading.take(np.repeat(leading.index, list(map(len, chosen)))).reset_index(drop=True)
    rows["metric"] = [name for names in chosen for name in names]
    figures = (point.estimates[name] for point, names in zip(points, chosen, strict=True) for name in names)
    rows[ESTIMATE] = np.fromiter(figures, np.dtype((float, len(ESTIMATE))), len(rows))
    return rows


def _leading(study: Study, point: SweepPoint) -> dict[str, object]:
    changed = settled(point.experiment, study.settings.rules or {}) | dict(point.changes)
    return tables.leading(study.facts(point.experiment, point.games), changed)


def headlines(points: SweepPoints) -> list[str]:
    """The metrics that are shown when none was asked for."""

    def happened(ending: str) -> bool:
        return any(point.estimates[ending].value for point in points)

    players = [f"win.player{whose[0]}" for name in points[0].changes if (whose := player_parameter(name))]
    shown = (players or ["win.player1"]) if any(point.is_mixed for point in points) else []
    if any(point.is_contested for point in points):
        usual, by_order = ("win.seat1", "seat_gap"), ("win.order1", "order_gap")
        if "players" in points[0].changes:
            usual, by_order = ("first_player_advantage", "seat_gap"), ("starter_advantage", "order_gap")
        shown += [*by_order, "seat_gap"] if "order_gap" in points.recounted else usual
        shown += [name for name in points.recounted if name.startswith("win.final_role.")][:1]
    elif happened("end.loss"):
        shown.append("end.win")
    shown += [name for name in ("turns.mean", "stall.games") if name in points[0].estimates]
    shown += filter(happened, ("end.draw", *UNFINISHED))
    return list(dict.fromkeys(shown))


def summary(points: Sequence[SweepPoint], shown: Sequence[Metric]) -> pd.DataFrame:
    lines = []
    for point in points:
        line = {name: spelt(value) for name, value in point.changes.items()}
        figures = {
            metric.name: figure(point.estimates[metric.name], metric.unit)
            for metric in shown
            if metric.name in point.estimates
        }
        if len(shown) > MOST_COLUMNS:
            lines += [line | {"metric": name, "value": text} for name, text in figures.items()]
        else:
            lines.append(line | figures)
    return pd.DataFrame(lines).fillna("")
