"""Each card, judged."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sim.results.estimate import UNKNOWN, Estimate
from sim.results.metrics import Metric
from sim.stats.intervals import ALPHA
from sim.studies.components.worth import PLAYED, WORTH, CardEstimates


@dataclass(frozen=True)
class Card:
    table: str
    name: str
    copies: int
    worth: Estimate  # Its interval is corrected for the number of cards.
    verdict: str
    rates: Mapping[Metric, Estimate]
    draws: int

    @property
    def flagged(self) -> bool:
        return self.verdict.startswith("too")

    @property
    def never_played(self) -> bool:
        return self.copies > 0 and self.rates.get(PLAYED, UNKNOWN).value == 0


def judge(
    done: Sequence[CardEstimates],
    labels: Mapping[str, list[str]],
    measured: Mapping[str, list[Metric]],
    least: float,
) -> list[Card]:
    """Every card, the strongest first."""
    count = sum(not math.isnan(each.value) for cards in done for each in cards.estimates(WORTH))
    judged = []
    for cards in done:
        table = cards.job.table
        rates = {metric: cards.estimates(metric) for metric in measured[table] if metric is not WORTH}
        for row, worth in enumerate(cards.estimates(WORTH, ALPHA / max(count, 1))):
            copies = int(cards.job.experiment.tables[table][row]["count"])
            own = {metric: each[row] for metric, each in rates.items()}
            verdict = _verdict(worth, least)
            judged.append(Card(table, labels[table][row], copies, worth, verdict, own, int(cards.drawn[row])))
    return sorted(judged, key=lambda card: math.inf if math.isnan(card.worth.value) else -card.worth.value)


def _verdict(worth: Estimate, least: float) -> str:
    if math.isnan(worth.value):
        return "not measured"
    if worth.low > least or worth.high < -least:
        return "too strong" if worth.value > 0 else "too weak"
    return "fine" if -least <= worth.low and worth.high <= least else "unsure"


def flagged(judged: Sequence[Card]) -> list[dict[str, Any]]:
    """For the JSON: the cards at fault, the worst first."""
    faults = [(card, card.verdict) for card in furthest_first(card for card in judged if card.flagged)]
    faults += [(card, "never played") for card in judged if card.never_played]
    return [{"table": card.table, "component": card.name, "verdict": verdict} for card, verdict in faults]


def furthest_first(cards: Iterable[Card]) -> list[Card]:
    return sorted(cards, key=lambda card: -abs(card.worth.value))
