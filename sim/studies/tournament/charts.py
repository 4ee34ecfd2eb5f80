"""Which strategy is best, and how far thought keeps paying."""

from collections.abc import Iterator

import pandas as pd

from sim.results.metrics import Unit
from sim.results.plots import Ranking, RankingRow
from sim.results.records import row_estimates
from sim.results.section import Chart, Section, estimates_table
from sim.results.view import ResultView
from sim.results.wording import number
from sim.stats.ratings import AVERAGE_RATING
from sim.studies.shared.charts import WHISKERS, matrix
from sim.studies.tournament.result import Rung, TournamentFacts


def section(view: ResultView[TournamentFacts]) -> Section:
    standings = view.tables.get("judged", view.tables["standings"])
    alone = standings["opponent"] == ""
    overall, pairs = standings[alone], standings[~alone]
    charts = [*_ladder(view), *_ratings(view, overall), *_overall(view, overall)]
    if not view.facts.ladder:
        charts += _head_to_head(view, pairs)
    figures = estimates_table(view, standings, ["strategy", "opponent"])
    return Section(
        "Skill ladder" if view.facts.ladder else "Tournament",
        charts,
        figures=figures,
        each="for each pair" if view.facts.contested else "for each strategy",
        badges={"fine": "result"},
    )


def _ratings(view: ResultView[TournamentFacts], overall: pd.DataFrame) -> Iterator[Chart]:
    if len(rated := overall[overall["metric"] == "rating"]):
        rows = [
            RankingRow(name, rating, f"{rating.value:,.0f}")
            for name, rating in zip(rated["strategy"], row_estimates(rated), strict=True)
        ]
        guide = "A player rated 200 higher wins about three games in four. Each line is a 95% range."
        plot = Ranking(rows, "whole", "Rating", line=(AVERAGE_RATING, "Average"))
        yield Chart("ratings", "Ratings", guide, plot, estimates_table(view, rated, ["strategy"]))


def _overall(view: ResultView[TournamentFacts], overall: pd.DataFrame) -> Iterator[Chart]:
    stake = view.facts.stake
    if len(ranked := overall[overall["metric"] == stake]):
        unit, label = view.metric(stake).unit, view.metric(stake).label
        rows = [
            RankingRow(name, estimate, number(estimate, unit))
            for name, estimate in zip(ranked["strategy"], row_estimates(ranked), strict=True)
        ]
        how = "Averaged over all its opponents." if view.facts.contested else "Each played the same deals."
        plot = Ranking(rows, unit, "Turns, where fewer is better" if unit == "turns" else label, bars=True)
        table = estimates_table(view, overall[overall["metric"] != "rating"], ["strategy"])
        yield Chart("overall", "How each strategy does", f"{how} {WHISKERS}", plot, table, ["matrix"])


def _head_to_head(view: ResultView[TournamentFacts], pairs: pd.DataFrame) -> Iterator[Chart]:
    stake, contested = view.facts.stake, view.facts.contested
    metric = stake if contested else "win.difference"
    if len(pairs := pairs[pairs["metric"] == metric]) and stake != "turns.mean":
        order = list(dict.fromkeys([*view.tables["standings"]["strategy"], *pairs["opponent"]]))
        guide = "Read along a row: each cell is how the strategy on the left does against the one below."
        # Opposite cells average to what equal players would get, however many games are drawn.
        shown = view.metric(metric)
        plot = matrix(pairs, order, float(pairs["value"].mean()), shown.label, shown.unit)
        yield Chart(
            "matrix", "Head to head", guide, plot, estimates_table(view, pairs, ["strategy", "opponent"])
        )


def _ladder(view: ResultView[TournamentFacts]) -> Iterator[Chart]:
    if rungs := view.records("ladder", Rung):
        even, stake = rungs[0].even, view.facts.stake
        unit: Unit = "share" if even else view.metric(stake).unit
        rows = [
            RankingRow(
                f"{rung.rollouts:,} against {rung.below:,}",
                estimate,
                number(estimate, unit, change=not even),
                "" if estimate.low > even or estimate.high < even else "quiet",
            )
            for rung in rungs
            for estimate in [rung.estimate]
        ]
        edge = "Turns saved" if stake == "turns.mean" else "Lead in score"
        axis = "Its share of the points, with a draw as half" if even else edge
        guide = (
            "Each bot tries out that many games in its head before a move, and meets one that tries half as "
            "many. Thinking longer pays where the range lies wholly right of the dashed line."
        )
        table = estimates_table(view, view.tables["ladder"], ["rollouts", "below"], unit, lines=[even])
        plot = Ranking(rows, unit, axis, line=(even, "No better"))
        yield Chart("ladder", "Does thinking longer pay?", guide, plot, table)
