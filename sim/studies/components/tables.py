"""The cards' rows, and their tables for the chart and the terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from sim.results import wording
from sim.results.estimate import UNKNOWN
from sim.results.metrics import Metric
from sim.studies.components.verdicts import Card
from sim.studies.components.worth import DRAWN, PLAYED, USED, WORTH, CardEstimates
from sim.studies.shared import tables

MOST_LINES = 80  # Of the terminal's table.
TITLES = {DRAWN: "drawn a game", PLAYED: "played a game", USED: "played per draw"}


def rows_of(
    cards: CardEstimates, labels: list[str], metrics: list[Metric], chosen: list[str]
) -> Iterator[dict[str, Any]]:
    found = {metric.name: cards.estimates(metric) for metric in metrics}
    for row, label in enumerate(labels):
        columns = {"table": cards.job.table, "component": label}
        yield from tables.tidy(columns, {name: each[row] for name, each in found.items()}, chosen)


def chart(judged: Sequence[Card]) -> pd.DataFrame:
    return pd.DataFrame(
        {"table": card.table, "component": card.name, "copies": card.copies, **card.worth._asdict()}
        | {"verdict": card.verdict, "drawn": card.rates.get(DRAWN, UNKNOWN).value}
        | {"played": card.rates.get(PLAYED, UNKNOWN).value, "never_played": card.never_played}
        for card in judged
    )


def summary(judged: Sequence[Card], chosen: Sequence[str]) -> pd.DataFrame:
    several = len({card.table for card in judged}) > 1
    lines = [({"table": card.table} if several else {}) | _line(card, chosen) for card in judged]
    if (hidden := len(lines) - MOST_LINES) > 1:
        gap = {"card": f"({hidden:,} more: see --format csv)"}
        lines = [*lines[: MOST_LINES // 2], gap, *lines[-MOST_LINES // 2 :]]
    return pd.DataFrame(lines).fillna("")


def _line(card: Card, chosen: Sequence[str]) -> dict[str, str]:
    line = {"card": card.name, "copies": f"{card.copies:,}"}
    if WORTH.name in chosen:
        line["worth"] = wording.figure(card.worth, "share", change=True)
    line |= {
        TITLES[metric]: wording.figure(rate, "number")
        for metric, rate in card.rates.items()
        if metric.name in chosen
    }
    return line | {"verdict": card.verdict + (", never played" if card.never_played else "")}
