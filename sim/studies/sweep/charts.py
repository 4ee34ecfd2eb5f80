"""How the results move with some options: lines for one, heat maps for two, and small multiples beyond."""

from collections.abc import Iterator, Sequence
from itertools import islice

import pandas as pd

from sim.results.metrics import Unit
from sim.results.plots import Heat, LinePlot, Plot, Ranking, RankingRow
from sim.results.records import row_estimates
from sim.results.section import Chart, Section, estimates_table
from sim.results.view import ResultView, estimates_in, setting
from sim.results.wording import changes_text, number
from sim.studies.shared.charts import (
    WHISKERS,
    ending_chart,
    event_chart,
    lead_chart,
    player_chart,
    role_charts,
    seat_chart,
    seat_names,
)
from sim.studies.sweep.result import SweepFacts

MOST_CHARTS = 12
MOST_PANELS = 12
MOST_ROWS = 40


def section(view: ResultView[SweepFacts]) -> Section:
    varied, rows = view.facts.varied, view.rows
    moving = [name for name in varied if rows[name].nunique() > 1]
    charts = list(_trends(view, moving) if moving else _one_point(view))
    many = bool(moving) and len(view.facts.headlines) > MOST_CHARTS
    return Section(
        f"Varying {', '.join(varied)}",
        charts,
        figures=estimates_table(view, rows, varied),
        intro=view.explained(varied) + (f" The first {MOST_CHARTS} metrics are charted." if many else ""),
        each="for each setting",
        badges={"fine": "result"} if moving else {},  # A trend is neither good nor bad.
    )


def _one_point(view: ResultView[SweepFacts]) -> Iterator[Chart]:
    estimates = estimates_in(view.rows)
    for charts in (seat_chart, player_chart, role_charts):
        yield from charts(view, estimates)
    if lengths := [metric for metric in estimates if view.metric(metric).unit == "turns"]:
        rows = [
            RankingRow(view.metric(name).label, estimates[name], number(estimates[name], "turns"))
            for name in lengths
        ]
        table = estimates_table(view, view.rows[view.rows["metric"].isin(lengths)])
        plot = Ranking(rows, "number", "Turns", bars=True)
        yield Chart("length", "How long a game lasts", WHISKERS, plot, table)
    for charts in (ending_chart, lead_chart, event_chart):
        yield from charts(view, estimates)


def _trends(view: ResultView[SweepFacts], moving: list[str]) -> Iterator[Chart]:
    known = view.rows[view.rows["value"].notna()]
    metrics = view.facts.headlines or list(known["metric"].unique())
    numbered = len(moving) == 1 and known[moving[0]].dtype.kind in "iuf"
    seats = seat_names(view, known["metric"].unique())
    if numbered and moving != ["players"] and len(seats) > 1 and "win.seat1" in metrics:
        metrics = [name for name in metrics if name not in seats]
        rows = known[known["metric"].isin(seats)]
        guide = "In a fair game the lines run together. Each band is a 95% range."
        plot = _lines(view, rows, moving[0], seats, "Share of games won")
        yield Chart(
            "seats", "Wins by seat", guide, plot, estimates_table(view, rows, moving), also=list(seats)
        )
    for metric in metrics[:MOST_CHARTS]:
        if len(rows := known[known["metric"] == metric]):
            drawn, guide = _trend(view, rows, moving, numbered)
            yield Chart(metric, view.metric(metric).label, guide, drawn, estimates_table(view, rows, moving))


def _trend(
    view: ResultView[SweepFacts], rows: pd.DataFrame, moving: list[str], numbered: bool
) -> tuple[Plot, str]:
    metric = rows["metric"].iloc[0]
    unit = view.metric(metric).unit
    axis = "Turns" if unit == "turns" else view.metric(metric).label
    pace = ""
    if unit == "turns" and view.seconds_per_turn:
        ends = (view.minutes(turns) for turns in (rows["value"].min(), rows["value"].max()))
        pace = f"At the table, that is from {' to '.join(ends)}. "
    if numbered:
        lines = _lines(view, rows, moving[0], {metric: ""}, "Turns" if unit == "turns" else "")
        return lines, f"{pace}The band is the 95% range."
    if len(moving) == 1:
        listed = [
            RankingRow(setting(value), estimate, number(estimate, unit))
            for value, estimate in zip(rows[moving[0]], row_estimates(rows.head(MOST_ROWS)), strict=False)
        ]
        more = f" The first {MOST_ROWS} are drawn." if len(rows) > MOST_ROWS else ""
        return Ranking(listed, unit, axis, bars=True), f"{pace}{WHISKERS}{more}"
    signed = metric == "first_player_advantage" or rows["value"].min() < 0 < rows["value"].max()
    plot, panels = _heat(rows, moving, axis, unit, 0.0 if signed else None)
    scale = "Blue is above zero, and orange is below." if signed else "Darker is more."
    more = f" The first {MOST_PANELS} of {panels:,} maps are drawn." if panels > MOST_PANELS else ""
    return plot, f"{pace}{scale} Small differences may be chance: the table has the ranges.{more}"


def _lines(
    view: ResultView[SweepFacts], rows: pd.DataFrame, name: str, metrics: dict[str, str], axis: str
) -> LinePlot:
    ordered = rows.sort_values(name)
    lines = {
        label: list(zip(own[name], row_estimates(own), strict=True))
        for metric, label in metrics.items()
        for own in [ordered[ordered["metric"] == metric]]
    }
    across = "whole" if (rows[name] % 1 == 0).all() else "number"
    return LinePlot(lines, name, across, axis, view.metric(next(iter(metrics))).unit)


def _heat(
    rows: pd.DataFrame, moving: Sequence[str], key: str, unit: Unit, centre: float | None
) -> tuple[Heat, int]:
    """The two options with most values make each map, and the others tell the maps apart."""
    down, across, *others = sorted(moving, key=lambda name: -rows[name].nunique())
    panels: dict[str, dict[tuple[str, str], tuple[float, str]]] = {}
    points = rows[[down, across, *others]].itertuples(index=False)
    for (row, column, *rest), estimate in zip(points, row_estimates(rows), strict=True):
        cells = panels.setdefault(changes_text(dict(zip(others, rest, strict=True)), setting), {})
        cells[setting(row), setting(column)] = estimate.value, number(estimate, unit)
    labels = [_values(rows[name]) for name in (down, across)]
    drawn = dict(islice(panels.items(), MOST_PANELS))
    return Heat(drawn, labels[0], labels[1], down, across, key, unit, centre), len(panels)


def _values(column: pd.Series) -> list[str]:
    values = column.drop_duplicates()
    return list(map(setting, (values.sort_values() if values.dtype.kind in "iuf" else values).tolist()))
