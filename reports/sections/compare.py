"""What one change does, with the largest effects first."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from reports.parts import Chart, Section, estimates_table
from reports.plots.ranking import Ranking
from reports.plots.rows import Row
from reports.source import Estimate, Source, settings_text

HEADLINES = ("win.seat", "win.role.", "seat_gap", "stall.games", "end.", "turns.mean")
# These say again what another metric says, or have no zero to measure a change from.
MINOR = ("leader_wins.", "score.", "turns.", "first_player_advantage", "winner_changed")
MOST_ROWS = 14
FEW = 8  # So few metrics were asked for by name, and all are drawn.


def section(source: Source) -> Section:
    changes, before, after = source.about["with"], source.about["game"], source.about["after"]["game"]
    title = f"With {settings_text(changes, changes.values())}" if changes else "Before and after"
    if before != after:
        title = f"{after} against {before}{f', {title[0].lower()}{title[1:]}' if changes else ''}"
    charts = list(effects(source, source.rows))
    return Section(
        title,
        charts,
        figures=estimates_table(source, source.rows, change=True),
        intro=source.explained(changes),
        each="each way",
        badges={"warning": "matters", "fine": "result"},  # A change that matters may be for the better.
    )


def effects(source: Source, rows: pd.DataFrame) -> Iterator[Chart]:
    """Charts of tidy rows that have `before` and `after`: one of the shares, and one of all else."""
    records = [row for row in rows.to_dict("records") if Estimate.of(row).known and pd.notna(row["before"])]
    records = [row for row in records if len(rows) <= FEW or _worth_drawing(source, row)]
    marks = "Each line is a 95% range. Grey marks a change that could be chance: its line touches zero."
    if shares := [row for row in records if source.unit(row["metric"]) == "share"]:
        least = source.about.get("thresholds", {}).get("share")
        band = (-least, least, "Too small to matter") if least else None
        ranked = _ranked(source, shares, relative=False)
        plot = Ranking(ranked, "change", "Change, in percentage points", line=(0, "No change"), band=band)
        table = estimates_table(source, pd.DataFrame(shares), change=True)
        yield Chart("effects", "Changes in wins, stalls and endings", marks, plot, table)
    if counts := [row for row in records if row not in shares and row["before"] > 0]:
        ranked = _ranked(source, counts, relative=True)
        plot = Ranking(ranked, "change", "Change, in per cent of the figure before", line=(0, "No change"))
        table = estimates_table(source, pd.DataFrame(counts), change=True)
        yield Chart(
            "counts", "Changes in length and other counts", marks + _pace(source, counts), plot, table
        )


def _worth_drawing(source: Source, row: Mapping[Any, Any]) -> bool:
    metric = row["metric"]
    if metric.startswith("win.player"):
        return len({*source.about["strategies"], *source.about.get("after", {}).get("strategies", ())}) > 1
    if metric.startswith("end.") and row["before"] == row["after"]:
        return False
    minor = metric.startswith(MINOR) or metric.endswith((".per_turn", ".games"))
    return metric.startswith(HEADLINES) or (Estimate.of(row).excludes_zero and not minor)


def _ranked(source: Source, records: list[dict], relative: bool) -> list[Row]:
    rows = [
        Row(
            source.label(row["metric"]),
            change.times(1 / row["before"] if relative else 1),
            source.number(change, unit, change=True) + " turns" * (unit == "turns"),
            "" if change.excludes_zero else "quiet",
        )
        for row in records
        for change, unit in [(Estimate.of(row), source.unit(row["metric"]))]
    ]
    return sorted(rows, key=lambda row: -abs(row.estimate.value))[:MOST_ROWS]


def _pace(source: Source, records: list[dict]) -> str:
    for row in records:
        if row["metric"] == "turns.mean" and source.seconds_per_turn:
            return (
                f" A game took {source.minutes(row['before'])}, and now takes {source.minutes(row['after'])}."
            )
    return ""
