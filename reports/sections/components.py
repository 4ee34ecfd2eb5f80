"""Which cards are too strong, too weak or never played."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from reports.parts import Chart, Section, Tile, estimates_table, some_of
from reports.plots.ranking import Ranking
from reports.plots.rows import Row
from reports.sections.outcomes import WHISKERS
from reports.source import ESTIMATE, Estimate, Source

TONES = {"too strong": "warning", "too weak": "warning", "unsure": "unsure", "fine": "fine"}
MOST_ROWS = 40


def section(source: Source) -> Section:
    cards = [card for card in source.records("cards") if card["copies"]]
    several = len({card["table"] for card in cards}) > 1
    columns = ["table", "component"] if several else ["component"]
    charts = [*_worth(source, columns), *_played(source, columns)]
    return Section("Card by card", charts, list(_tiles(cards)), estimates_table(source, source.rows, columns))


def _tiles(cards: list[dict]) -> Iterator[Tile]:
    groups = []
    if any(card["verdict"] in TONES for card in cards):
        for verdict, label in (("too strong", ""), ("too weak", ""), ("unsure", "Undecided")):
            chosen = [card for card in cards if card["verdict"] == verdict]
            groups.append((label or verdict.capitalize(), chosen, "worth", TONES[verdict]))
    if any(pd.notna(card["played"]) for card in cards):
        groups.append(("Never played", [card for card in cards if card["never_played"]], "played", ""))
    for label, chosen, topic, level in groups:
        names = some_of([card["component"] for card in chosen])
        yield Tile(label, f"{len(chosen):,} of {len(cards):,}", names, topic, level if chosen else "")


def _worth(source: Source, columns: list[str]) -> Iterator[Chart]:
    cards = source.tables["cards"]
    if len(cards := cards[cards["value"].notna()]):
        drawn, left_off = _extremes(cards)
        rows = [
            Row(
                _name(card, columns),
                worth,
                f"{source.number(worth, change=True)}{flag}",
                TONES[card["verdict"]],
            )
            for card in drawn
            for worth in [Estimate.of(card)]
            for flag in [f", {card['verdict']}" * (card["verdict"] != "fine")]
        ]
        guide = (
            "What one copy in an opening hand adds to the chance of winning, against an average card. "
            f"A card is flagged only if its whole line lies outside the shaded band.{left_off}"
        )
        least = source.about["threshold"]
        band = (-least, least, "Close enough") if least else None
        axis = "Change in the chance of winning, in percentage points"
        plot = Ranking(rows, "change", axis, line=(0, "Average card"), band=band, wide=True)
        shown = [*columns, "copies", "verdict"]
        table = estimates_table(source, cards[[*shown, *ESTIMATE]], shown, "share", change=True)
        yield Chart("worth", "What each card is worth", guide, plot, table)


def _played(source: Source, columns: list[str]) -> Iterator[Chart]:
    """By the draw if draws are known, since a card with more copies is played more for that alone."""
    dealt = source.tables["cards"].query("copies > 0")[["table", "component"]].drop_duplicates()
    known = source.rows[source.rows["value"].notna()].merge(dealt)
    for metric in ("played.per_draw", "played.per_game", "drawn.per_game"):
        if len(
            rates := known[known["metric"] == metric].sort_values("value", ascending=False, kind="stable")
        ):
            drawn, left_off = _extremes(rates)
            unit = source.unit(metric)
            rows = [
                Row(_name(card, columns), rate, source.number(rate, unit) if rate.value else "never")
                for card in drawn
                for rate in [Estimate.of(card)]
            ]
            plot = Ranking(rows, unit, source.label(metric), bars=True, wide=True)
            table = estimates_table(source, known[known["metric"] != "worth"], columns)
            title = f"How often each card is {metric.partition('.')[0]}"
            yield Chart("played", title, WHISKERS + left_off, plot, table)
            return


def _extremes(ranked: pd.DataFrame) -> tuple[list[dict], str]:
    """The rows to draw, and words for any that are left off."""
    rows = ranked.to_dict("records")
    if len(rows) <= MOST_ROWS:
        return rows, ""
    words = f" The {len(rows) - MOST_ROWS:,} cards in the middle are only in the table."
    return rows[: MOST_ROWS // 2] + rows[-MOST_ROWS // 2 :], words


def _name(card: Mapping[str, Any], columns: list[str]) -> str:
    return ": ".join(str(card[column]) for column in columns)
