"""The cards' rows, and their tables for the chart and the terminal."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from sim.results import wording
from sim.results.estimate import UNKNOWN, Estimates
from sim.results.metrics import Metric
from sim.results.records import table_of
from sim.studies.components.result import CardRecord
from sim.studies.components.verdicts import JudgedCard
from sim.studies.components.worth import DRAWN, PLAYED, USED, WORTH, CardEstimates
from sim.studies.moves.picks import CHOICES, PICK_RATE
from sim.studies.shared import tables

TITLES = {DRAWN: "drawn a game", PLAYED: "played a game", USED: "played per draw"}


def rows_of(
    cards: CardEstimates,
    labels: list[str],
    metrics: list[Metric],
    by_bans: Mapping[tuple[str, str], Estimates],
    chosen: list[str],
) -> Iterator[dict[str, object]]:
    estimates = {metric.name: cards.estimates(metric) for metric in metrics}
    for row, label in enumerate(labels):
        columns = {"table": cards.table, "component": label}
        own = {name: column[row] for name, column in estimates.items()}
        yield from tables.tidy(columns, {**own, **by_bans.get((cards.table, label), {})}, chosen)


def chart(judged: Sequence[JudgedCard]) -> pd.DataFrame:
    records = (
        CardRecord(
            card.table, card.name, card.copies, card.worth, card.shown_verdict, card.by_worth,
            card.rates.get(DRAWN, UNKNOWN).value, card.rates.get(PLAYED, UNKNOWN).value, card.never_played,
        )
        for card in judged
    )  # fmt: skip
    return table_of(records, CardRecord)


def summary(judged: Sequence[JudgedCard], stake: Metric, chosen: Sequence[str]) -> pd.DataFrame:
    several = len({card.table for card in judged}) > 1
    lines = [({"table": card.table} if several else {}) | _line(card, stake, chosen) for card in judged]
    return tables.shortened(lines, "card")


def _line(card: JudgedCard, stake: Metric, chosen: Sequence[str]) -> dict[str, str]:
    line = {"card": card.name, "copies": f"{card.copies:,}"}
    uses = card.banned.pick.uses() if card.banned else {}
    if stake.name in chosen:
        line["loss if banned"] = wording.figure(
            card.banned.lost if card.banned else UNKNOWN,
            stake.unit,
            True,
            card.banned.lines if card.banned else (),
        )
    for metric, title in ((CHOICES, "taken a game"), (PICK_RATE, "pick rate")):
        if metric.name in chosen:
            line[title] = wording.number(uses.get(metric.name, UNKNOWN), metric.unit)
    if WORTH.name in chosen:
        line["worth"] = wording.figure(card.worth, "share", True, (-card.least, card.least))
    line |= {
        TITLES[metric]: wording.figure(rate, "number")
        for metric, rate in card.rates.items()
        if metric.name in chosen
    }
    return line | {"verdict": card.shown_verdict + (", never played" if card.never_played else "")}
