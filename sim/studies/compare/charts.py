"""What one change does, with the largest effects first."""

import re
from collections.abc import Iterator, Mapping

import pandas as pd

from sim.results.estimate import Estimate
from sim.results.metrics import UNFINISHED
from sim.results.plots import Ranking, RankingRow
from sim.results.records import records_of
from sim.results.section import Chart, Numbers, Section, estimates_table
from sim.results.view import ResultView, setting
from sim.results.wording import changes_text, number, span
from sim.studies.compare.result import Change, CompareFacts
from sim.text.values import Value

# Each holds kinds of metric, and single ones. A minor one repeats another, or has no zero to measure from.
HEADLINES = {
    "seat wins",
    "role wins",
    "recounted wins",
    "ending",
    "seat_gap",
    "order_gap",
    "stall.games",
    "turns.mean",
}
MINOR = {"leader wins", "seat score", "player score", "length", "event games", "event per turn"}
MINOR |= {"first_player_advantage", "starter_advantage", "winner_changed"}
MOST_ROWS = 14
FEW = 8  # If there are at most this many metrics, they were asked for by name, and all are drawn.


def section(view: ResultView[CompareFacts]) -> Section:
    changes: Mapping[str, Value | list[Value]] = view.facts.with_
    before, after = view.facts.game, view.facts.after.game
    if not changes and before == after:  # Two saved runs.
        changes = {
            name: value
            for name, value in view.facts.after.rules.items()
            if view.facts.rules.get(name) != value
        }
    title = f"With {changes_text(changes, setting)}" if changes else "Before and after"
    if before != after:
        title = f"{after} against {before}{f', {title[0].lower()}{title[1:]}' if changes else ''}"
    charts = list(change_charts(view, view.tables.get("judged", view.rows), view.facts.thresholds.share))
    return Section(
        title,
        charts,
        figures=estimates_table(view, view.rows, change=True),
        intro=view.explained(changes),
        each="each way",
        badges={"warning": "matters", "fine": "result"},  # A change that matters may be for the better.
    )


def change_charts(view: ResultView, rows: pd.DataFrame, least: float = 0) -> Iterator[Chart]:
    """Charts of tidy rows that have `before` and `after`: one of the shares, and one of all else."""
    records = [row for row in records_of(rows, Change) if row.estimate.known and pd.notna(row.before)]
    records = [row for row in records if len(rows) <= FEW or _worth_drawing(view, row)]
    marks = "Each line is a likely range. Grey marks a change that could be chance: its line touches zero."
    if shares := [row for row in records if view.metric(row.metric).unit == "share"]:
        band = (-least, least, "Too small to matter") if least else None
        ranked = _ranked(view, shares, relative=False)
        plot = Ranking(ranked, "change", "Change, in percentage points", line=(0, "No change"), band=band)
        table = estimates_table(view, _rows_of(rows, shares), change=True, lines=(-least, least))
        yield Chart("effects", "Changes in wins, stalls and endings", marks, plot, table, also=["endings"])
    if counts := [row for row in records if row not in shares and row.before > 0]:
        ranked = _ranked(view, counts, relative=True)
        plot = Ranking(ranked, "per cent", "Change, in per cent of the figure before", line=(0, "No change"))
        table = _in_per_cent(view, counts, _rows_of(rows, counts))
        yield Chart("counts", "Changes in length and other counts", marks + _pace(view, counts), plot, table)


def _rows_of(rows: pd.DataFrame, changes: list[Change]) -> pd.DataFrame:
    return rows[rows["metric"].isin([change.metric for change in changes])].reset_index(drop=True)


def _worth_drawing(view: ResultView, row: Change) -> bool:
    metric = view.metric(row.metric)
    if metric.kind == "player wins":
        return len({strategy for side in view.facts.sides for strategy in side.strategies}) > 1
    if metric.kind == "ending" and row.before == row.after and not (metric.name in UNFINISHED and row.after):
        return False
    known_as = {metric.kind, metric.name}
    return bool(known_as & HEADLINES) or (row.estimate.excludes_zero and not known_as & MINOR)


def _ranked(view: ResultView, records: list[Change], relative: bool) -> list[RankingRow]:
    rows = [
        RankingRow(
            view.metric(row.metric).label,
            change,
            _per_cent(change) if relative else number(change, change=True),
            "" if change.excludes_zero else "quiet",
        )
        for row in records
        for change in [_relative(row) if relative else row.estimate]
    ]
    return sorted(rows, key=lambda row: -abs(row.estimate.value))[:MOST_ROWS]


def _relative(row: Change) -> Estimate:
    return row.estimate.times(1 / row.before)


def _per_cent(change: Estimate) -> str:
    return number(change, change=True).removesuffix(" pts") + "%"


def _in_per_cent(view: ResultView, records: list[Change], rows: pd.DataFrame) -> Numbers:
    """The chart's figures. The download has each in its own unit too."""
    own = estimates_table(view, rows, change=True)
    changes = [_relative(row) for row in records]
    lines = [
        [*line[:-2], _per_cent(change), re.sub(r"(?<=\d)(?= to|$)", "%", span(change, change=True))]
        for line, change in zip(own.lines, changes, strict=False)
    ]
    columns = pd.DataFrame(
        [change.times(100) for change in changes], columns=["percent", "percent_low", "percent_high"]
    )
    return Numbers(own.headings, lines, own.exact.join(columns))


def _pace(view: ResultView, records: list[Change]) -> str:
    for row in records:
        if row.metric == "turns.mean" and view.seconds_per_turn:
            return f" A game took {view.minutes(row.before)}, and now takes {view.minutes(row.after)}."
    return ""
