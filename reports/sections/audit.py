"""Which unclear rules matter, ranked, each with its question."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from sim.results.estimate import Estimate
from sim.results.studies import AuditFacts
from sim.results.wording import counted, number, span, with_unit

from ..parts import Chart, Numbers, Section, Tile, estimates_table, some_of
from ..plots.ranking import Ranking
from ..plots.rows import Row
from ..view import View, setting

INTRO = "Where the rulebook can be read in more than one way, does the reading change the game?"
# Weightiest first: each verdict's level, and the heading of its tile.
VERDICTS = {
    "matters": ("warning", "Rules that matter"),
    "unsure": ("unsure", "Undecided"),
    "negligible": ("fine", "Too small to matter"),
}


def section(view: View[AuditFacts]) -> Section:
    readings = view.records("readings")
    if not readings:
        return Section("Rules audit")
    guide = (
        "Each unclear rule was played the other way, on the same deals. The mark is its largest effect on "
        "fairness, length, stalls or endings, at the number of players where it does most. It matters if its "
        "whole line lies beyond the shaded band."
    )
    axis = "Largest effect, as a multiple of the least that matters"
    rows = list(_rows(view, readings))
    plot = Ranking(rows, "number", axis, band=(0, 1, "Too small to matter"), logarithmic=True, wide=True)
    chart = Chart("effects", "Which unclear rules matter", guide, plot, _table(view, readings))
    figures = estimates_table(view, view.rows, ["players", "ruling", "reading"], change=True)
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


def _rows(view: View[AuditFacts], readings: list[dict]) -> Iterator[Row]:
    ruling = None
    for row in _weightiest(readings, "ruling", "reading"):
        heading = (row["ruling"], row["question"]) if row["ruling"] != ruling else ("", "")
        ruling = row["ruling"]
        label = f"{row['reading']}, not {row['current']}\nwith {counted(row['players'], 'player')}"
        clear = Estimate.of(row, "change").excludes_zero
        figure = f"{row['verdict'].title()}\n{_change(view, row) if clear else 'no clear change'}"
        yield Row(label, Estimate.of(row, "effect"), figure, VERDICTS[row["verdict"]][0], *heading)


def _change(view: View[AuditFacts], row: Mapping[str, Any]) -> str:
    change, metric = Estimate.of(row, "change"), row["metric"]
    if not change.value:
        return "no change seen"
    label, unit = view.metric(metric).label, view.metric(metric).unit
    label = label if view.metric(metric).kind == "role wins" else label.lower()
    return f"{label} {with_unit(number(change, unit, change=True), unit)}"


def _lines(row: Mapping[str, Any]) -> list[float]:
    """The least change that matters, either way. The effect is the change in multiples of that."""
    return [sign * row["change"] / row["effect"] for sign in (-1, 1)] if row["effect"] else []


def _table(view: View[AuditFacts], readings: list[dict]) -> Numbers:
    def share(value: float) -> str:
        return "" if pd.isna(value) else f"{value:.1%}" if value >= 0.001 or not value else "under 0.1%"

    headings = ["Ruling", "Reading", "Players", "Verdict", "Largest change", "Its range"]
    lines = [
        [
            *(setting(row[name]) for name in ("ruling", "reading", "players", "verdict")),
            _change(view, row),
            span(Estimate.of(row, "change"), view.metric(row["metric"]).unit, True, _lines(row)),
            share(row["arises"]),
            share(row["winner_changed"]),
            f"{row['unfinished']:,}",
        ]
        for row in readings
    ]
    headings += ["Games where it arises", "Winner changed", "Unfinished games"]
    return Numbers(headings, lines, view.tables["readings"])
