"""What a verb's section is made of. The page lays these out in the same way for every verb."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from sim.results.estimate import ESTIMATE, Estimate
from sim.results.metrics import Unit
from sim.results.plots import Plot
from sim.results.records import row_estimates, rows_of_table
from sim.results.view import ResultView, setting
from sim.results.wording import beside, number, span

T = TypeVar("T")

MOST_NAMED = 6
MOST_ROWS = 40  # A ranking draws at most this many rows.
MOST_LINES = 300  # A table on the page shows at most this many rows. Its CSV has them all.
# Three groups of topics. A game's length or tension is for its designer to judge, so it is only described.
# A finding on one of the TROUBLES is shown as a fault, whatever badges its study uses.
BY_DESIGN = "by design"
DESCRIPTIONS = ("length", "lead", "scores", BY_DESIGN)
TROUBLES = ("endings", "refused", "learned", "replays")
DOUBTS = ("precision", "skew")  # These call for more games, and find no fault.


@dataclass(frozen=True)
class Numbers:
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
    table: Numbers
    also: Collection[str] = ()  # Other topics that it shows.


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
    figures: Numbers | None = None  # Everything that was measured, charted or not.
    intro: str = ""
    each: str = ""  # What `--games` counts the games of, such as "for each pair".
    badges: Mapping[str, str] = field(default_factory=dict)  # Levels that this verb shows under another.
    descriptions: Collection[str] = DESCRIPTIONS  # On these topics, a sound finding is not praise.
    is_computed: bool = False  # Whether its figures come from the solver, and not from a sample of games.

    def badge(self, level: str, topic: str) -> str:
        if level == "fine" and topic in self.descriptions:
            return "result"
        if topic in DOUBTS:
            return "unsure"
        return level if topic in TROUBLES and level != "fine" else self.badges.get(level, level)

    def chart_of(self, topic: str) -> Chart | None:
        named = (chart for chart in self.charts if chart.name == topic)
        return next(named, None) or next((chart for chart in self.charts if topic in chart.also), None)


def estimates_table(
    view: ResultView,
    rows: pd.DataFrame,
    columns: Sequence[str] = (),
    unit: Unit | None = None,
    change: bool = False,
    lines: Sequence[float] = (),
) -> Numbers:
    """Some `columns` of tidy rows, then what each row measures, its estimate and its interval."""
    sides = [side for side in ("before", "after") if side in rows]
    named = "metric" in rows

    def line(row: Mapping[str, Any], estimate: Estimate) -> list[str]:
        metric = row.get("metric", "")
        own_unit = unit or view.metric(metric).unit
        signed = (change and metric != "winner_changed") or view.metric(metric).kind in ("effect", "loss")
        return [
            *("" if pd.isna(row[column]) else setting(row[column]) for column in columns),
            *([view.metric(metric).label] if named else []),
            *("" if pd.isna(row[side]) else beside(row[side], estimate, own_unit) for side in sides),
            number(estimate, own_unit, signed),
            span(estimate, own_unit, signed, lines),
        ]

    headings = [
        *columns,
        *(["What"] if named else []),
        *map(str.title, sides),
        "Change" if change else "Estimate",
    ]
    shown = rows.head(MOST_LINES)
    return Numbers(
        [*headings, "Likely range"], list(map(line, rows_of_table(shown), row_estimates(shown))), rows
    )


def metrics_table(view: ResultView, estimates: Mapping[str, Estimate], metrics: Iterable[str]) -> Numbers:
    rows = [(metric, *estimates[metric]) for metric in metrics if metric in estimates]
    return estimates_table(view, pd.DataFrame(rows, columns=["metric", *ESTIMATE]))


def some_of(names: Sequence[str]) -> str:
    """As many names as a tile has room for."""
    return ", ".join(names[:MOST_NAMED]) + (", and more" if len(names) > MOST_NAMED else "")


def extremes(ranked: Sequence[T], noun: str) -> tuple[list[T], str]:
    """The rows to draw, and a sentence about any that are left off."""
    if len(ranked) <= MOST_ROWS:
        return list(ranked), ""
    words = f" The {len(ranked) - MOST_ROWS:,} {noun}s in the middle are only in the table."
    return [*ranked[: MOST_ROWS // 2], *ranked[-MOST_ROWS // 2 :]], words
