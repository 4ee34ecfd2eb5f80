"""How the plans differ, and how they do against each other."""

from collections.abc import Iterator

import pandas as pd

from sim.results.plots import Heat, Ranking, RankingRow
from sim.results.records import row_estimates
from sim.results.section import Chart, Section, Tile, estimates_table
from sim.results.view import ResultView
from sim.results.wording import number
from sim.studies.plans.result import SHARE, PlansFacts
from sim.studies.shared.charts import WHISKERS

View = ResultView[PlansFacts]
VERDICTS = {"dominant": "One dominates", "several": "Several are viable", "circle": "A circle"}
MARKS_OF_A_PLAN = 6


def section(view: View) -> Section:
    facts, short = (
        view.facts,
        {plan.strategy: f"plan {place}" for place, plan in enumerate(view.facts.plans, 1)},
    )
    rows = view.rows.fillna({"opponent": "", "move": ""}).replace({"strategy": short, "opponent": short})
    charts = [*_marks(view, rows), *_table(view, rows), *_mix(view, rows), *_points(view, rows)]
    found = f"{len(facts.plans)} found, of which {sum(plan.viable for plan in facts.plans)} viable"
    tile = Tile("Plans", VERDICTS[facts.verdict], found, "verdict", view.level("verdict"))
    return Section(
        "Plans",
        charts if facts.has_choices else [],
        [tile] if facts.has_choices else [],
        figures=estimates_table(view, view.rows, ["strategy", "opponent", "move"]),
        each="for each meeting",
        badges={"fine": "result"},
    )


def _heat(rows: pd.DataFrame, down: str, across: str, view: View) -> dict[tuple[str, str], tuple[float, str]]:
    return {
        (row, column): (estimate.value, number(estimate, view.metric(metric).unit))
        for row, column, metric, estimate in zip(
            rows[down], rows[across], rows["metric"], row_estimates(rows), strict=True
        )
    }


def _marks(view: View, rows: pd.DataFrame) -> Iterator[Chart]:
    moves = list(dict.fromkeys(mark for plan in view.facts.plans for mark in plan.marks[:MARKS_OF_A_PLAN]))
    made = rows[(rows["metric"] == "chosen.per_game") & rows["move"].isin(moves)]
    if len(made):
        plans = list(dict.fromkeys(made["strategy"]))
        plot = Heat(
            {"": _heat(made, "move", "strategy", view)},
            moves,
            plans,
            "Move",
            "Plan",
            "Times a game",
            "number",
        )
        guide = "How often one player makes each move in a game, at a table where all follow that plan."
        table = estimates_table(view, rows[rows["move"] != ""], ["strategy", "move"])
        yield Chart("marks", "How the plans differ" if plans[1:] else "How it plays", guide, plot, table)


def _table(view: View, rows: pd.DataFrame) -> Iterator[Chart]:
    facts, metric, met = view.facts, view.metric(view.facts.stake), rows[rows["opponent"] != ""]
    plans = [f"plan {place + 1}" for place in range(len(facts.plans))]
    table = estimates_table(view, met, ["strategy", "opponent"])
    if facts.contested and plans[1:]:
        own, even = (
            met[met["strategy"].isin(plans)],
            1 / facts.player_counts[0] if metric.unit == "share" else None,
        )
        rivals = list(dict.fromkeys([*plans, *own["opponent"]]))
        cells = {"": _heat(own, "strategy", "opponent", view)}
        plot = Heat(cells, plans, rivals, "Plan", "Opponent", metric.label, metric.unit, even)
        guide = "Read along a row: each cell is how the plan on the left does against the one below."
        yield Chart("table", "Head to head", guide, plot, table, ["verdict"])
        return
    shown = met[met["strategy"] == plans[0]] if facts.contested else met.drop_duplicates("strategy")
    labels = "against " + shown["opponent"] if facts.contested else shown["strategy"]
    bars = [
        RankingRow(label, estimate, number(estimate, metric.unit))
        for label, estimate in zip(labels, row_estimates(shown), strict=True)
    ]
    ranking = Ranking(bars, metric.unit, metric.label, bars=True)
    yield Chart("table", "How strong is it?", WHISKERS, ranking, table, ["verdict"])


def _mix(view: View, rows: pd.DataFrame) -> Iterator[Chart]:
    shares = rows[rows["metric"] == SHARE.name]
    if sum(plan.viable for plan in view.facts.plans) > 1:
        bars = [
            RankingRow(plan.name, share, number(share), "" if plan.viable else "quiet")
            for plan, share in zip(view.facts.plans, row_estimates(shares), strict=True)
        ]
        guide = (
            "If players chose among the plans in these shares, none could gain by choosing otherwise. "
            "Between plans that are about equal any mix would do, so their ranges are wide."
        )
        plot = Ranking(bars, "share", "Share of players", bars=True)
        yield Chart(
            "mix",
            "The mix that cannot be exploited",
            guide,
            plot,
            estimates_table(view, shares, ["strategy"]),
        )


def _points(view: View, rows: pd.DataFrame) -> Iterator[Chart]:
    points = rows[rows["metric"].map(lambda name: view.metric(name).kind == "points")]
    if len(points):
        bars = [
            RankingRow(
                view.metric(metric).of, estimate, number(estimate, "number"), heading=plan if is_first else ""
            )
            for plan, metric, estimate, is_first in zip(
                points["strategy"],
                points["metric"],
                row_estimates(points),
                ~points["strategy"].duplicated(),
                strict=True,
            )
        ]
        plot = Ranking(bars, "number", "A player's points", bars=True)
        yield Chart(
            "points",
            "Where the points come from",
            WHISKERS,
            plot,
            estimates_table(view, points, ["strategy"]),
        )
