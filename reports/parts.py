"""What a verb's section is made of. The page lays these out in the same way for every verb."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from reports.plots.sheet import Plot
from reports.source import ESTIMATE, Estimate, Source, spelt

MOST_NAMED = 6
MOST_LINES = 300  # Of a table on the page. Its CSV has every row.


@dataclass(frozen=True)
class Table:
    """Text to read, and the exact figures behind it to download."""

    headings: Sequence[str]
    lines: Sequence[Sequence[str]]
    exact: pd.DataFrame


@dataclass(frozen=True)
class Chart:
    name: str  # The topic of the findings that link to it.
    title: str
    guide: str  # How to read it.
    plot: Plot
    table: Table


@dataclass(frozen=True)
class Tile:
    """One of the few figures that are read in ten seconds."""

    label: str
    figure: str
    detail: str
    topic: str
    level: str = ""
    brief: str = ""  # Its label where there is no room for the detail, if that differs.


@dataclass(frozen=True)
class Section:
    title: str
    charts: Sequence[Chart] = ()
    tiles: Sequence[Tile] = ()
    figures: Table | None = None  # Everything that was measured, charted or not.
    intro: str = ""
    each: str = ""  # What `--games` counts the games of, such as "for each pair".
    badges: Mapping[str, str] = field(default_factory=dict)  # Levels that this verb shows under another.


def estimates_table(
    source: Source,
    rows: pd.DataFrame,
    columns: Sequence[str] = (),
    unit: str = "",
    change: bool = False,
) -> Table:
    """Some `columns` of tidy rows, then what each row measures, its estimate and its interval."""
    sides = [side for side in ("before", "after") if side in rows]
    named = "metric" in rows

    def line(row: Mapping[Any, Any]) -> list[str]:
        metric, estimate = row.get("metric", ""), Estimate.of(row)
        kind = unit or source.unit(metric)
        signed = change and metric != "winner_changed"
        return [
            *("" if pd.isna(row[column]) else spelt(row[column]) for column in columns),
            *[source.label(metric)] * named,
            *(_side(source, row[side], estimate, kind) for side in sides),
            source.number(estimate, kind, signed),
            source.span(estimate, kind, signed),
        ]

    headings = [*columns, *["What"] * named, *map(str.title, sides), "Change" if change else "Estimate"]
    return Table(
        [*headings, "Likely range"], [line(row) for row in rows.head(MOST_LINES).to_dict("records")], rows
    )


def metrics_table(source: Source, found: Mapping[str, Estimate], metrics: Iterable[str]) -> Table:
    rows = [(metric, *found[metric]) for metric in metrics if metric in found]
    return estimates_table(source, pd.DataFrame(rows, columns=["metric", *ESTIMATE]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def some_of(names: Sequence[str]) -> str:
    """As many names as a tile has room for."""
    return ", ".join(names[:MOST_NAMED]) + ", and more" * (len(names) > MOST_NAMED)


def _side(source: Source, value: float, change: Estimate, unit: str) -> str:
    """A figure before or after a change, to as many places as the change has."""
    if pd.isna(value):
        return ""
    reach = (change.high - change.low) / 2 or abs(value) / 100
    return source.number(Estimate(value, value - reach, value + reach), unit)
