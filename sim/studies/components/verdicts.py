"""Each card, judged."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from sim.results.estimate import UNKNOWN, Estimate
from sim.results.finding import Evidence
from sim.results.metrics import Metric
from sim.stats.intervals import ALPHA
from sim.studies.components.result import FlaggedCard
from sim.studies.components.worth import PLAYED, WORTH, CardEstimates
from sim.studies.moves.verdicts import BanVerdict, JudgedPick, worst_first
from sim.studies.shared.design import is_meant

# Of its verdicts by worth and by a ban, a card gets the one that comes first here.
CardVerdict = Literal["too strong", "too weak", "unsure", "fine", "not measured"]
BY_A_BAN: dict[BanVerdict, CardVerdict] = {
    "essential": "too strong", "harmful": "too weak", "dead": "too weak", "unsure": "unsure", "fine": "fine",
    "other plan": "fine", "forced": "not measured", "not measured": "not measured",
}  # fmt: skip


@dataclass(frozen=True)
class JudgedCard:
    table: str
    name: str
    copies: int
    worth: Estimate  # Its interval is corrected for the number of cards.
    by_worth: CardVerdict  # The verdict on its worth alone.
    rates: Mapping[Metric, Estimate]
    draws: int
    least: float  # The worth beyond which it is flagged.
    banned: JudgedPick | None = None
    is_meant: bool = False  # Whether it is so by design.

    @property
    def shown_verdict(self) -> str:
        """That the players left a card alone is a fact about them, and does not make it weak."""
        if self.is_meant and self.verdict in ("too strong", "too weak"):
            return "by design"
        if self.banned and self.banned.verdict == "other plan" and not self.flagged:
            return self.banned.verdict
        return (
            "not used" if self.banned and self.banned.verdict == "dead" and not self.flagged else self.verdict
        )

    @property
    def verdict(self) -> CardVerdict:
        by_ban = BY_A_BAN[self.banned.verdict if self.banned else "not measured"]
        return min(self.by_worth, by_ban, key=get_args(CardVerdict).index)

    @property
    def flagged(self) -> bool:
        """Whether its worth alone puts it at fault."""
        return self.by_worth in ("too strong", "too weak")

    @property
    def evidence(self) -> Evidence:
        return Evidence(WORTH.name, self.worth, (-self.least, self.least))

    @property
    def never_played(self) -> bool:
        return self.copies > 0 and self.rates.get(PLAYED, UNKNOWN).value == 0


def judge(
    done: Sequence[CardEstimates],
    labels: Mapping[str, list[str]],
    measured: Mapping[str, list[Metric]],
    least: float,
) -> list[JudgedCard]:
    """Every card, the strongest first."""
    count = sum(not math.isnan(worth.value) for cards in done for worth in cards.estimates(WORTH))
    judged = []
    for cards in done:
        table = cards.table
        rates = {metric: cards.estimates(metric) for metric in measured[table] if metric is not WORTH}
        for row, worth in enumerate(cards.estimates(WORTH, ALPHA / max(count, 1))):
            copies = int(cards.experiment.tables[table][row]["count"])
            own = {metric: column[row] for metric, column in rates.items()}
            name, verdict = labels[table][row], _verdict(worth, least)
            card = JudgedCard(table, name, copies, worth, verdict, own, int(cards.drawn[row]), least)
            judged.append(replace(card, is_meant=is_meant(cards.experiment.game, (name,))))
    return sorted(judged, key=lambda card: math.inf if math.isnan(card.worth.value) else -card.worth.value)


def with_bans(cards: Sequence[JudgedCard], banned: Mapping[tuple[str, str], JudgedPick]) -> list[JudgedCard]:
    """`banned` is by table and name, the greatest loss first. Its cards come first, in that order."""
    by_name = {(card.table, card.name): card for card in cards}
    return [
        *(replace(by_name.pop(key), banned=pick) for key, pick in banned.items() if key in by_name),
        *by_name.values(),
    ]


def _verdict(worth: Estimate, least: float) -> CardVerdict:
    if math.isnan(worth.value):
        return "not measured"
    if worth.low > least or worth.high < -least:
        return "too strong" if worth.value > 0 else "too weak"
    return "fine" if -least <= worth.low and worth.high <= least else "unsure"


def flagged(judged: Sequence[JudgedCard]) -> list[FlaggedCard]:
    """For the JSON: the cards at fault, the worst first."""
    taken = {card.banned: card for card in judged if card.banned and not card.flagged}
    faulty = [
        *furthest_first(card for card in judged if card.flagged),
        *map(taken.__getitem__, worst_first(taken)),
    ]
    faults: list[tuple[JudgedCard, str]] = [(card, card.verdict) for card in faulty]
    faults += [(card, "never played") for card in judged if card.never_played]
    return [FlaggedCard(card.table, card.name, verdict) for card, verdict in faults]


def furthest_first(cards: Iterable[JudgedCard]) -> list[JudgedCard]:
    return sorted(cards, key=lambda card: -abs(card.worth.value))
