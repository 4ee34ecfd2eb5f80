"""How the results move with some options: lines for one, heat maps for two, and small multiples beyond."""

from collections.abc import Iterator, Sequence
from itertools import islice

import pandas as pd

from reports.parts import Chart, Section, estimates_table
from reports.plots.curves import Lines
from reports.plots.heat import Heat
from reports.plots.ranking import Ranking
from reports.plots.rows import Row
from reports.plots.sheet import Plot
from reports.sections import outcomes
from reports.source import Estimate, Source, estimates_in, settings_text, spelt

MOST_CHARTS = 12
MOST_PANELS = 12
MOST_ROWS = 40


def section(source: Source) -> Section:
    varied, rows = source.about["varied"], source.rows
    moving = [name for name in varied if rows[name].nunique() > 1]
    charts = list(_trends(source, moving) if moving else _one_point(source))
    many = bool(moving) and len(source.about.get("headlines", ())) > MOST_CHARTS
    return Section(
        f"Varying {', '.join(varied)}",
        charts,
        figures=estimates_table(source, rows, varied),
        intro=source.explained(varied) + f" The first {MOST_CHARTS} metrics are charted." * many,
        each="for each setting",
        badges={"fine": "result"} if moving else {},  # A trend is neither good nor bad.
    )


def _one_point(source: Source) -> Iterator[Chart]:
    found = estimates_in(source.rows)
    yield from outcomes.seats(source, found)
    if lengths := [metric for metric in found if source.unit(metric) == "turns"]:
        rows = [Row(source.label(name), found[name], source.number(found[name], "turns")) for name in lengths]
        table = estimates_table(source, source.rows[source.rows["metric"].isin(lengths)])
        plot = Ranking(rows, "number", "Turns", bars=True)
        yield Chart("length", "How long a game lasts", outcomes.WHISKERS, plot, table)
    for charts in (outcomes.endings, outcomes.lead, outcomes.events):
        yield from charts(source, found)


def _trends(source: Source, moving: list[str]) -> Iterator[Chart]:
    known = source.rows[source.rows["value"].notna()]
    metrics = source.about.get("headlines") or list(known["metric"].unique())
    numbered = len(moving) == 1 and known[moving[0]].dtype.kind in "iuf"
    seats = [name for name in known["metric"].unique() if name.startswith("win.seat")]
    if numbered and moving != ["players"] and len(seats) > 1 and "win.seat1" in metrics:
        metrics = [name for name in metrics if name not in seats]
        names = {seat: f"Seat {seat.removeprefix('win.seat')}" for seat in seats}
        rows = known[known["metric"].isin(seats)]
        guide = "In a fair game the lines run together. Each band is a 95% range."
        plot = _lines(source, rows, moving[0], names, "Share of games won")
        yield Chart("seats", "Wins by seat", guide, plot, estimates_table(source, rows, moving))
    for metric in metrics[:MOST_CHARTS]:
        if len(rows := known[known["metric"] == metric]):
            drawn, guide = _trend(source, rows, moving, numbered)
            yield Chart(metric, source.label(metric), guide, drawn, estimates_table(source, rows, moving))


def _trend(source: Source, rows: pd.DataFrame, moving: list[str], numbered: bool) -> tuple[Plot, str]:
    metric = rows["metric"].iloc[0]
    unit = source.unit(metric)
    axis = "Turns" if unit == "turns" else source.label(metric)
    pace = ""
    if unit == "turns" and source.seconds_per_turn:
        ends = (source.minutes(turns) for turns in (rows["value"].min(), rows["value"].max()))
        pace = f"At the table, that is from {' to '.join(ends)}. "
    if numbered:
        return _lines(
            source, rows, moving[0], {metric: ""}, "Turns" * (unit == "turns")
        ), f"{pace}The band is the 95% range."
    if len(moving) == 1:
        listed = [
            Row(spelt(row[moving[0]]), Estimate.of(row), source.number(Estimate.of(row), unit))
            for row in rows.head(MOST_ROWS).to_dict("records")
        ]
        more = f" The first {MOST_ROWS} are drawn." * (len(rows) > MOST_ROWS)
        return Ranking(listed, unit, axis, bars=True), f"{pace}{outcomes.WHISKERS}{more}"
    plot, panels = _heat(source, rows, moving, axis, unit)
    more = f" The first {MOST_PANELS} of {panels:,} maps are drawn." * (panels > MOST_PANELS)
    return plot, f"{pace}Darker is more. Small differences may be chance: the table has the ranges.{more}"


def _lines(source: Source, rows: pd.DataFrame, name: str, metrics: dict[str, str], axis: str) -> Lines:
    records = rows.sort_values(name).to_dict("records")
    lines = {
        label: [(row[name], Estimate.of(row)) for row in records if row["metric"] == metric]
        for metric, label in metrics.items()
    }
    across = "whole" if (rows[name] % 1 == 0).all() else "number"
    return Lines(lines, name, across, axis, source.unit(next(iter(metrics))))


def _heat(source: Source, rows: pd.DataFrame, moving: Sequence[str], key: str, unit: str) -> tuple[Heat, int]:
    """The two options with most values make each map, and the others tell the maps apart."""
    down, across, *others = sorted(moving, key=lambda name: -rows[name].nunique())
    panels: dict[str, dict] = {}
    for row in rows.to_dict("records"):
        panels.setdefault(settings_text(others, (row[name] for name in others)), {})[
            spelt(row[down]), spelt(row[across])
        ] = row["value"], source.number(Estimate.of(row), unit)
    labels = [_values(rows[name]) for name in (down, across)]
    drawn = dict(islice(panels.items(), MOST_PANELS))
    return Heat(drawn, labels[0], labels[1], down, across, key, unit), len(panels)


def _values(column: pd.Series) -> list[str]:
    values = column.drop_duplicates()
    return list(map(spelt, (values.sort_values() if values.dtype.kind in "iuf" else values).tolist()))
