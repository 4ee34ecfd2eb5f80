"""Each figure of the playtests, beside the range that so few bot games give."""

import pandas as pd

from sim.results.estimate import Estimate
from sim.results.plots import Ranking, RankingRow
from sim.results.records import table_of
from sim.results.section import Chart, Numbers, Section, Tile, some_of
from sim.results.view import ResultView
from sim.studies.playtests.result import BotFit, ComparedFigure, PlaytestFacts, written

FURTHEST = 10.0  # A figure that is further out, in half-widths of the bots' range, is drawn here.


def section(view: ResultView[PlaytestFacts]) -> Section:
    facts = view.facts
    odd = [view.metric(figure.metric).label for figure in facts.figures if figure.verdict == "differs"]
    tiles = [
        Tile(
            "Figures that differ",
            f"{len(odd)} of {len(facts.figures)}",
            some_of(odd),
            "figures",
            view.level("figures") if odd else "",
        ),
        Tile("Most like these people", facts.bots[0].strategy, f"of {len(facts.bots)} kinds of bot", "bots"),
    ]
    charts = [_figures(view), _bots(view)]
    return Section(
        "People and bots", charts, tiles, each="for each kind of bot", descriptions=("bots", "figures")
    )


def _figures(view: ResultView[PlaytestFacts]) -> Chart:
    rows = []
    for figure in view.facts.figures:
        metric, place = view.metric(figure.metric), _place_of(figure)
        people, low, high = written(figure, metric.unit)
        tone = "warning" if figure.verdict == "differs" else ""
        rows.append(
            RankingRow(metric.label, Estimate(place, place, place), f"{people}\nbots {low} to {high}", tone)
        )
    axis, band = "People less bots, where the ends of the bots' range are ±1", (-1.0, 1.0, "So few bot games")
    guide = "Each mark is a figure of the playtests. One outside the shaded range differs from the bots."
    plot = Ranking(rows, "number", axis, line=(0, "The bots' mean"), band=band, wide=True)
    table = _numbers(view.tables["summary"], table_of(view.facts.figures, ComparedFigure))
    return Chart("figures", f"People beside {view.facts.strategies[0]}", guide, plot, table)


def _place_of(figure: ComparedFigure) -> float:
    gap, bots = round(figure.people.value - figure.bots.value, 9), figure.bots
    reach = bots.high - bots.value if gap > 0 else bots.value - bots.low
    return max(-FURTHEST, min(gap / max(reach, 1e-12), FURTHEST))


def _bots(view: ResultView[PlaytestFacts]) -> Chart:
    rows = [
        RankingRow(
            fit.strategy,
            Estimate(fit.likelihood),
            "differs" if fit.differs else "fits",
            "quiet" * fit.differs,
        )
        for fit in view.facts.bots
    ]
    guide = (
        "How likely the playtests' figures are if people play as each kind of bot does. The likeliest is 1."
    )
    table = _numbers(view.tables["summary_bots"], table_of(view.facts.bots, BotFit))
    return Chart(
        "bots",
        "Which bots are most like these people",
        guide,
        Ranking(rows, "number", "Relative likelihood", bars=True),
        table,
    )


def _numbers(shown: pd.DataFrame, exact: pd.DataFrame) -> Numbers:
    shown = shown.drop(columns="metric", errors="ignore").astype(str)
    return Numbers([heading.capitalize() for heading in shown.columns], shown.to_numpy().tolist(), exact)
