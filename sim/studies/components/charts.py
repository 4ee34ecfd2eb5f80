"""Which cards are too strong, too weak or never played."""

from collections.abc import Iterator

import pandas as pd

from sim.results.estimate import ESTIMATE
from sim.results.plots import Ranking, RankingRow
from sim.results.records import records_of, row_estimates
from sim.results.section import Chart, Section, Tile, estimates_table, extremes, some_of
from sim.results.view import ResultView
from sim.results.wording import number
from sim.studies.components.result import CardRecord, ComponentsFacts
from sim.studies.moves.charts import ban_charts
from sim.studies.shared.charts import WHISKERS

TONES = {"too strong": "warning", "too weak": "warning", "unsure": "unsure", "fine": "fine"}
USES = {"played.per_draw": "played", "played.per_game": "played", "drawn.per_game": "drawn"}


def section(view: ResultView[ComponentsFacts]) -> Section:
    cards = [card for card in view.records("cards", CardRecord) if card.copies]
    several = len({card.table for card in cards}) > 1
    columns = ["table", "component"] if several else ["component"]
    banned = (
        ban_charts(view, "card", view.facts.stake, view.facts.loss_threshold or view.facts.threshold)
        if view.facts.stake
        else ()
    )
    charts = [*banned, *_worth(view, columns), *_played(view, columns)]
    return Section(
        "Card by card",
        charts,
        list(_tiles(cards, "loss" if view.facts.stake else "worth")),
        estimates_table(view, view.rows, columns),
    )


def _tiles(cards: list[CardRecord], judged_by: str) -> Iterator[Tile]:
    groups = []
    if any(card.verdict in TONES for card in cards):
        for verdict, label in (("too strong", ""), ("too weak", ""), ("unsure", "Undecided")):
            chosen = [card for card in cards if card.verdict == verdict]
            groups.append((label or verdict.capitalize(), chosen, judged_by, TONES[verdict]))
    if unused := [card for card in cards if card.verdict == "not used"]:
        groups.append(("Not used by these players", unused, "use", "unsure"))
    if unknown := [card for card in cards if card.verdict == "not measured"]:
        groups.append(("Not measured", unknown, judged_by, "unsure"))
    if any(pd.notna(card.played) for card in cards):
        groups.append(("Never played", [card for card in cards if card.never_played], "played", ""))
    for label, chosen, topic, level in groups:
        names = some_of([card.component for card in chosen])
        yield Tile(label, f"{len(chosen):,} of {len(cards):,}", names, topic, level if chosen else "")


def _worth(view: ResultView[ComponentsFacts], columns: list[str]) -> Iterator[Chart]:
    cards = view.tables["cards"].sort_values("value", ascending=False, kind="stable")
    cards = cards.assign(verdict=cards.get("by_worth", cards["verdict"]))
    if len(cards := cards[cards["value"].notna()]):
        drawn, left_off = extremes(records_of(cards, CardRecord), "card")
        rows = []
        for card in drawn:
            worth, verdict = card.estimate, card.verdict
            figure = number(worth, change=True) + ("" if verdict == "fine" else f", {verdict}")
            rows.append(RankingRow(_name(card.table, card.component, columns), worth, figure, TONES[verdict]))
        guide = (
            "What one copy in an opening hand adds to the chance of winning, against an average card. "
            f"A card is flagged only if its whole line lies outside the shaded band.{left_off}"
        )
        least = view.facts.threshold
        band = (-least, least, "Close enough") if least else None
        axis = "Change in the chance of winning, in percentage points"
        plot = Ranking(rows, "change", axis, line=(0, "Average card"), band=band, wide=True)
        shown = [*columns, "copies", "verdict"]
        table = estimates_table(view, cards[[*shown, *ESTIMATE]], shown, "share", True, (-least, least))
        yield Chart("worth", "What each card is worth", guide, plot, table)


def _played(view: ResultView[ComponentsFacts], columns: list[str]) -> Iterator[Chart]:
    """Plays per draw, if draws are known, since a card with more copies is played more often anyway."""
    dealt = view.tables["cards"].query("copies > 0")[["table", "component"]].drop_duplicates()
    known = view.rows[view.rows["value"].notna()].merge(dealt)
    for metric, done in USES.items():
        rates = known[known["metric"] == metric].sort_values("value", ascending=False, kind="stable")
        if len(rates):
            drawn, left_off = extremes(
                list(zip(rates["table"], rates["component"], row_estimates(rates), strict=True)), "card"
            )
            unit = view.metric(metric).unit
            rows = [
                RankingRow(_name(table, card, columns), rate, number(rate, unit) if rate.value else "never")
                for table, card, rate in drawn
            ]
            plot = Ranking(rows, unit, view.metric(metric).label, bars=True, wide=True)
            table = estimates_table(view, known[known["metric"].isin(USES)], columns)
            title = f"How often each card is {done}"
            yield Chart("played", title, WHISKERS + left_off, plot, table)
            return


def _name(table: str, card: str, columns: list[str]) -> str:
    return f"{table}: {card}" if "table" in columns else card
