"""Which unclear rules matter, ranked, each with its question."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import pandas as pd
from more_itertools import map_reduce

from sim.results.estimate import UNKNOWN
from sim.results.plots import Ranking, RankingRow
from sim.results.section import Chart, Numbers, Section, Tile, estimates_table, some_of
from sim.results.view import ResultView
from sim.results.wording import counted, number, span, with_unit
from sim.studies.audit.result import AuditFacts, Reading

INTRO = "Where the rulebook can be read in more than one way, does the reading change the game?"
# Weightiest first: each verdict's level, and the heading of its tile.
VERDICTS = {
    "matters": ("warning", "Rules that matter"),
    "unsure": ("unsure", "Undecided"),
    "negligible": ("fine", "Too small to matter"),
    "not tested": ("unsure", "Not tested"),
}


def section(view: ResultView[AuditFacts]) -> Section:
    readings = [one if one.tested else replace(one, verdict="not tested") for one in view.facts.readings]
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


def _weight(reading: Reading) -> tuple[int, float]:
    return -list(VERDICTS).index(reading.verdict), reading.effect.value


def _weightiest(readings: list[Reading], key: Callable[[Reading], object]) -> list[Reading]:
    """One reading for each value of the key, in the audit's own order."""
    return [max(group, key=_weight) for group in map_reduce(readings, key).values()]


def _tiles(readings: list[Reading]) -> Iterator[Tile]:
    rulings = _weightiest(readings, lambda reading: reading.ruling)
    for verdict, (level, label) in VERDICTS.items():
        names = [reading.ruling for reading in rulings if reading.verdict == verdict]
        figure = f"{len(names)} of {len(rulings)}"
        if names or verdict != "not tested":
            yield Tile(label, figure, some_of(names), "effects", level if names else "")


def _rows(view: ResultView[AuditFacts], readings: list[Reading]) -> Iterator[RankingRow]:
    ruling = None
    for reading in _weightiest(readings, lambda reading: (reading.ruling, reading.reading)):
        question = f"{reading.question} (See {reading.place}.)" if reading.place else reading.question
        heading = (reading.ruling, question) if reading.ruling != ruling else ("", "")
        ruling, tone = reading.ruling, VERDICTS[reading.verdict][0]
        meaning = f"\n{reading.meaning}" if reading.meaning else ""
        label = (
            f"{reading.reading}, not {reading.current}{meaning}\nwith {counted(reading.players, 'player')}"
        )
        if reading.verdict == "not tested":
            yield RankingRow(label, UNKNOWN, "Not tested\nno game differed", tone, *heading)
            continue
        change = _change(view, reading)
        if reading.change.value and not reading.change.excludes_zero:
            change += ", or luck"
        yield RankingRow(label, reading.effect, f"{reading.verdict.title()}\n{change}", tone, *heading)


def _change(view: ResultView[AuditFacts], reading: Reading) -> str:
    change, metric = reading.change, reading.metric
    if not change.value:
        return "no change seen"
    label, unit = view.metric(metric).label, view.metric(metric).unit
    label = label if view.metric(metric).kind == "role wins" else label.lower()
    return f"{label} {with_unit(number(change, unit, change=True), unit)}"


def _lines(reading: Reading) -> list[float]:
    """The least change that matters, either way. The effect is the change in multiples of that."""
    return (
        [sign * reading.change.value / reading.effect.value for sign in (-1, 1)]
        if reading.effect.value
        else []
    )


def _table(view: ResultView[AuditFacts], readings: list[Reading]) -> Numbers:
    def share(value: float) -> str:
        return "" if pd.isna(value) else f"{value:.1%}" if value >= 0.001 or not value else "under 0.1%"

    headings = ["Ruling", "Reading", "Players", "Verdict", "Largest change", "Its range"]
    lines = [
        [
            *(reading.ruling, reading.reading, str(reading.players), reading.verdict),
            _change(view, reading),
            span(reading.change, view.metric(reading.metric).unit, True, _lines(reading)),
            share(reading.arises),
            share(reading.winner_changed),
            f"{reading.unfinished:,}",
        ]
        for reading in readings
    ]
    headings += ["Games where it arises", "Winner changed", "Unfinished games"]
    return Numbers(headings, lines, view.tables["readings"])
