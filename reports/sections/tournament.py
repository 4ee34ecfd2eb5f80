"""Which strategy is best, and how far thought keeps paying."""

from collections.abc import Iterator

import pandas as pd

from reports.parts import Chart, Section, estimates_table
from reports.plots.ranking import Ranking
from reports.plots.rows import Row
from reports.sections import outcomes
from reports.source import Estimate, Source

AVERAGE_RATING = 1500


def section(source: Source) -> Section:
    standings = source.tables["standings"]
    alone = standings["opponent"] == ""
    overall, pairs = standings[alone], standings[~alone]
    charts = [*_ladder(source), *_ratings(source, overall), *_overall(source, overall)]
    if not source.about["ladder"]:
        charts += _head_to_head(source, pairs)
    figures = estimates_table(source, standings, ["strategy", "opponent"])
    return Section(
        "Skill ladder" if source.about["ladder"] else "Tournament",
        charts,
        figures=figures,
        each="for each pair" if source.about["contested"] else "for each strategy",
        badges={"fine": "result"},
    )


def _ratings(source: Source, overall: pd.DataFrame) -> Iterator[Chart]:
    if len(rated := overall[overall["metric"] == "rating"]):
        rows = [Row(row["strategy"], Estimate.of(row), f"{row['value']:,.0f}") for _, row in rated.iterrows()]
        guide = "A player rated 200 higher wins about three games in four. Each line is a 95% range."
        plot = Ranking(rows, "whole", "Rating", line=(AVERAGE_RATING, "Average"))
        yield Chart("ratings", "Ratings", guide, plot, estimates_table(source, rated, ["strategy"]))


def _overall(source: Source, overall: pd.DataFrame) -> Iterator[Chart]:
    stake = source.about["stake"]
    if len(ranked := overall[overall["metric"] == stake]):
        unit, label = source.unit(stake), source.label(stake)
        rows = [
            Row(row["strategy"], Estimate.of(row), source.number(Estimate.of(row), unit))
            for _, row in ranked.iterrows()
        ]
        how = (
            "Averaged over all its opponents." if source.about["contested"] else "Each played the same deals."
        )
        plot = Ranking(rows, unit, "Turns, where fewer is better" if unit == "turns" else label, bars=True)
        table = estimates_table(source, overall[overall["metric"] != "rating"], ["strategy"])
        yield Chart("overall", "How each strategy does", f"{how} {outcomes.WHISKERS}", plot, table)


def _head_to_head(source: Source, pairs: pd.DataFrame) -> Iterator[Chart]:
    stake, contested = source.about["stake"], source.about["contested"]
    metric = stake if contested else "win.difference"
    if len(pairs := pairs[pairs["metric"] == metric]) and stake != "turns.mean":
        order = list(dict.fromkeys([*source.tables["standings"]["strategy"], *pairs["opponent"]]))
        guide = "Read along a row: each cell is how the strategy on the left does against the one below."
        # Opposite cells average to what equal players would get, however many games are drawn.
        plot = outcomes.matrix(source, pairs, order, float(pairs["value"].mean()), metric)
        yield Chart(
            "matrix", "Head to head", guide, plot, estimates_table(source, pairs, ["strategy", "opponent"])
        )


def _ladder(source: Source) -> Iterator[Chart]:
    if rungs := source.records("ladder"):
        even, stake = rungs[0]["even"], source.about["stake"]
        unit = "share" if even else source.unit(stake)
        rows = [
            Row(
                f"{rung['rollouts']:,} against {rung['below']:,}",
                found,
                source.number(found, unit, change=not even),
                "" if found.low > even or found.high < even else "quiet",
            )
            for rung in rungs
            for found in [Estimate.of(rung)]
        ]
        edge = "Turns saved" if stake == "turns.mean" else "Lead in score"
        axis = "Its share of the points, with a draw as half" if even else edge
        guide = (
            "Each bot tries out that many games in its head before a move, and meets one that tries half as "
            "many. Thinking longer pays where the 95% range lies wholly right of the dashed line."
        )
        table = estimates_table(source, source.tables["ladder"], ["rollouts", "below"], unit)
        plot = Ranking(rows, unit, axis, line=(even, "No better"))
        yield Chart("ladder", "Does thinking longer pay?", guide, plot, table)
