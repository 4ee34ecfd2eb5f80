"""Which unclear rules matter, ranked, each with its question."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from reports.parts import Chart, Section, Table, Tile, counted, estimates_table, some_of
from reports.plots.ranking import Ranking
from reports.plots.rows import Row
from reports.source import Estimate, Source, spelt

INTRO = "Where the rulebook can be read in more than one way, does the reading change the game?"
# Weightiest first: each verdict's level, and the heading of its tile.
VERDICTS = {
    "matters": ("warning", "Rules that matter"),
    "unsure": ("unsure", "Undecided"),
    "negligible": ("fine", "Too small to matter"),
}


def section(source: Source) -> Section:
    readings = source.records("readings")
    if not readings:
        return Section("Rules audit")
    guide = (
        "Each unclear rule was played the other way, on the same deals. The mark is its largest effect on "
        "fairness, length, stalls or endings, at the number of players where it does most. It matters if its "
        "whole line lies beyond the shaded band."
    )
    axis = "Largest effect, as a multiple of the least that matters"
    rows = list(_rows(source, readings))
    plot = Ranking(rows, "number", axis, band=(0, 1, "Too small to matter"), logarithmic=True, wide=True)
    chart = Chart("effects", "Which unclear rules matter", guide, plot, _table(source, readings))
    figures = estimates_table(source, source.rows, ["players", "ruling", "reading"], change=True)
    return Section(
        "Rules audit",
        [chart],
        list(_tiles(readings)),
        figures,
        intro=INTRO,
        each="for each reading",
        badges={"warning": "matters"},
    )


def _weight(row: Mapping[str, Any]) -> tuple[int, float]:
    return -list(VERDICTS).index(row["verdict"]), row["effect"]


def _weightiest(readings: list[dict], *keys: str) -> list[dict]:
    """One row for each value of the keys, in the audit's own order."""
    groups: dict[tuple, list[dict]] = {}
    for row in readings:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    return [max(group, key=_weight) for group in groups.values()]


def _tiles(readings: list[dict]) -> Iterator[Tile]:
    rulings = _weightiest(readings, "ruling")
    for verdict, (level, label) in VERDICTS.items():
        names = [row["ruling"] for row in rulings if row["verdict"] == verdict]
        figure = f"{len(names)} of {len(rulings)}"
        yield Tile(label, figure, some_of(names), "effects", level if names else "")


def _rows(source: Source, readings: list[dict]) -> Iterator[Row]:
    ruling = None
    for row in _weightiest(readings, "ruling", "reading"):
        heading = (row["ruling"], row["question"]) if row["ruling"] != ruling else ("", "")
        ruling = row["ruling"]
        label = (
            f"{spelt(row['reading'])}, not {spelt(row['current'])}\nwith {counted(row['players'], 'player')}"
        )
        clear = Estimate.of(row, "change").excludes_zero
        figure = f"{row['verdict'].title()}\n{_change(source, row) if clear else 'no clear change'}"
        yield Row(label, Estimate.of(row, "effect"), figure, VERDICTS[row["verdict"]][0], *heading)


def _change(source: Source, row: Mapping[str, Any]) -> str:
    change, metric = Estimate.of(row, "change"), row["metric"]
    if not change.value:
        return "no change seen"
    label, unit = source.label(metric), source.unit(metric)
    label = label if metric.startswith("win.role.") else label.lower()
    return f"{label} {source.number(change, unit, change=True)}{' turns' * (unit == 'turns')}"


def _table(source: Source, readings: list[dict]) -> Table:
    def share(value: float) -> str:
        return "" if pd.isna(value) else f"{value:.1%}" if value >= 0.001 or not value else "under 0.1%"

    headings = ["Ruling", "Reading", "Players", "Verdict", "Largest change", "Its range"]
    lines = [
        [
            *(spelt(row[name]) for name in ("ruling", "reading", "players", "verdict")),
            _change(source, row),
            source.span(Estimate.of(row, "change"), source.unit(row["metric"]), change=True),
            share(row["arises"]),
            share(row["winner_changed"]),
            f"{row['unfinished']:,}",
        ]
        for row in readings
    ]
    headings += ["Games where it arises", "Winner changed", "Unfinished games"]
    return Table(headings, lines, source.tables["readings"])
