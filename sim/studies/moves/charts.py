"""Which moves a player cannot do without, and which are never worth making. Cards have the same charts."""

from collections.abc import Iterator

import pandas as pd

from sim.results.estimate import ESTIMATE, Estimate
from sim.results.metrics import Unit
from sim.results.plots import Ranking, RankingRow
from sim.results.records import records_of, row_estimates
from sim.results.section import Chart, Section, Tile, estimates_table, extremes, some_of
from sim.results.view import ResultView
from sim.results.wording import number
from sim.studies.moves.result import MATTERS, LossRecord, MovesFacts, PairRecord
from sim.studies.shared.charts import WHISKERS

TONES = {
    "essential": "warning",
    "harmful": "warning",
    "dead": "quiet",
    "other plan": "quiet",
    "unsure": "unsure",
    "fine": "fine",
}
TONES["by design"] = "quiet"
PAIR_TONES = {"together": "warning", "unsure": "unsure"}
MOST_COMPARED = 12


def section(view: ResultView[MovesFacts]) -> Section:
    facts = view.facts
    charts = [*ban_charts(view, "move", facts.stake, facts.threshold), *_winners(view)]
    figures = estimates_table(view, view.rows, ["question", "answer"])
    return Section("Move by move", charts, list(ban_tiles(view)), figures, each="for each ban")


def ban_tiles(view: ResultView) -> Iterator[Tile]:
    judged = [loss for loss in view.records("losses", LossRecord) if loss.verdict in TONES]
    for label, verdict, topic in (
        ("Cannot do without", "essential", "loss"),
        ("Better left alone", "harmful", "loss"),
        ("Not used by these players", "dead", "use"),
    ):
        chosen = [loss.name for loss in judged if loss.verdict == verdict]
        if judged:
            yield Tile(
                label,
                f"{len(chosen):,} of {len(judged):,}",
                some_of(chosen),
                topic,
                view.level(topic) if chosen and view.level(topic) != "fine" else "",
            )


def ban_charts(view: ResultView, noun: str, stake: str, threshold: float) -> Iterator[Chart]:
    metric = view.metric(stake)
    unit, axis = (
        ("change", f"{metric.label}, in points") if metric.unit == "share" else ("number", metric.label)
    )
    losses = view.tables["losses"]
    if len(losses := losses[losses["value"].notna()]):
        drawn, left_off = extremes(records_of(losses, LossRecord), noun)
        rows = [
            RankingRow(loss.name, loss.estimate, _figure(loss, metric.unit, "fine"), TONES[loss.verdict])
            for loss in drawn
        ]
        guide = (
            "What a player loses by never choosing it, "
            f"while the others still may. Further right is stronger.{left_off}"
        )
        lines = (-MATTERS, threshold) if metric.unit == "share" else ()
        table = estimates_table(view, losses, ["name", "verdict"], metric.unit, True, lines)
        plot = Ranking(rows, unit, axis, line=(0, "Not missed"), wide=True)
        yield Chart("loss", f"How much each {noun} is missed", guide, plot, table)
    if pairs := view.records("pairs", PairRecord):
        rows = [
            RankingRow(
                f"{pair.first} with {pair.second}",
                pair.estimate,
                _figure(pair, metric.unit, "unrelated"),
                PAIR_TONES.get(pair.verdict, "fine"),
            )
            for pair in pairs
        ]
        guide = (
            "On fresh seeds. Two that need each other lie to the left, "
            "since either ban has already spoilt both. "
            "So do any two large losses, as no more than all can be lost, and the verdict allows for that."
        )
        axis = "Loss without both, less the two single losses" + (", in points" if unit == "change" else "")
        shown = view.tables["pairs"].drop(columns=["summed", "joint"])
        table = estimates_table(view, shown, ["first", "second", "verdict"], metric.unit, change=True)
        plot = Ranking(rows, unit, axis, line=(0, "They add up"), wide=True)
        yield Chart("pairs", f"{noun.title()}s that go together", guide, plot, table)
    uses = view.tables["uses"]
    # A folder of release 0.2.0 does not tell forced moves apart.
    rate_name = "pick_rate.free" if len(_of(uses, "pick_rate.free")) else "pick_rate"
    if len(rates := _of(uses, rate_name)):
        picks, left_off = extremes(list(zip(rates["name"], row_estimates(rates), strict=True)), noun)
        forced = _of(uses, "forced.per_game")
        forced_names = set(forced["name"][forced["value"] > 0])
        rows = [
            RankingRow(
                name,
                rate,
                number(rate) if rate.value else "only if forced" if name in forced_names else "never",
            )
            for name, rate in picks
        ]
        plot = Ranking(rows, "share", view.metric(rate_name).label, bars=True, wide=True)
        guide = "Decisions that offered nothing else are left out. " * bool(forced_names) + WHISKERS
        table = estimates_table(view, uses[uses["value"].notna()], ["name"])
        yield Chart("use", f"How often each {noun} is chosen", guide + left_off, plot, table)


def _figure(row: LossRecord | PairRecord, unit: Unit, usual: str) -> str:
    return number(row.estimate, unit, change=True) + ("" if row.verdict == usual else f", {row.verdict}")


def _of(uses: pd.DataFrame, metric: str) -> pd.DataFrame:
    rows = uses[(uses["metric"] == metric) & uses["value"].notna()]
    return rows.sort_values("value", ascending=False, kind="stable")


def _winners(view: ResultView[MovesFacts]) -> Iterator[Chart]:
    uses = view.tables["uses"]
    winners, losers = (_of(uses, f"chosen.per_{side}").set_index("name") for side in ("winner", "loser"))
    gaps = (winners["value"] - losers["value"]).abs().dropna().sort_values(ascending=False, kind="stable")
    rows = [
        RankingRow(
            side, estimate, number(estimate, "number"), tone, heading=str(name) if side == "Winners" else ""
        )
        for name in gaps[gaps > 0].index[:MOST_COMPARED]
        for side, tone, estimate in (
            ("Winners", "", Estimate(*winners.loc[name, ESTIMATE])),
            ("Losers", "quiet", Estimate(*losers.loc[name, ESTIMATE])),
        )
    ]
    if rows:
        guide = "The widest gaps. This only describes: a move may be the fruit of winning, and not its cause."
        table = estimates_table(
            view, uses[uses["metric"].isin(["chosen.per_winner", "chosen.per_loser"])], ["name"]
        )
        plot = Ranking(rows, "number", "Times chosen by one player in a game", bars=True, wide=True)
        yield Chart("winners", "What winners and losers choose", guide, plot, table)
