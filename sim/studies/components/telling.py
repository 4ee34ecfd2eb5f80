"""The cards' verdicts, in sentences and tables."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sim import names
from sim.engine.experiment import Experiment
from sim.engine.game import PARTS, Game
from sim.engine.hands import hands_of, tables_of
from sim.results.result import Finding
from sim.stats import wording
from sim.stats.intervals import ALPHA, Estimate, wilson
from sim.stats.metrics import Metric
from sim.stats.wording import counted
from sim.studies.components.worth import DRAWN, PLAYED, USED, WORTH, Cards
from sim.studies.findings import UNFINISHED, how_many, unfinished
from sim.studies.study import lineup_text
from sim.tally import ENDINGS

MOST_NAMED = 8  # Cards in the findings of one kind.
MOST_LINES = 80  # Of the terminal's table.
ENOUGH_DRAWS = 100  # To call a card that was never played a fault, and not chance.
UNKNOWN = Estimate(math.nan)
TITLES = {DRAWN: "drawn a game", PLAYED: "played a game", USED: "played per draw"}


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
    done: Sequence[Cards], labels: Mapping[str, list[str]], measured: Mapping[str, list[Metric]], least: float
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
    faults = [(card, card.verdict) for card in _worst_first(card for card in judged if card.flagged)]
    faults += [(card, "never played") for card in judged if card.never_played]
    return [{"table": card.table, "component": card.name, "verdict": verdict} for card, verdict in faults]


def _worst_first(cards: Iterable[Card]) -> list[Card]:
    return sorted(cards, key=lambda card: -abs(card.worth.value))


def findings(judged: Sequence[Card], done: Sequence[Cards], least: float) -> Iterator[Finding]:
    yield from _worths(judged, least)
    for cards in done:
        own = [card for card in judged if card.table == cards.job.table and card.copies]
        yield from _gaps(cards, own)
        yield from _plays(cards, own)
    yield from _unfinished(done[0])


def _worths(judged: Sequence[Card], least: float) -> Iterator[Finding]:
    limit = f"{least * 100:g} point{'s' * (least != 0.01)}"
    faulty = _worst_first(card for card in judged if card.flagged)
    for card in faulty[:MOST_NAMED]:
        value, low, high = card.worth
        size = wording.points(card.worth if value > 0 else Estimate(-value, -high, -low))
        text = (
            f"{card.name} is {card.verdict}: one copy in an opening hand, in place of an average card, "
            f"{'raises' if value > 0 else 'lowers'} the chance of winning by {size}."
        )
        yield Finding(text, "warning", "worth")
    if rest := faulty[MOST_NAMED:]:
        yield Finding(f"Also beyond ±{limit}: {_some(rest)}.", "warning", "worth")
    if unsure := _worst_first(card for card in judged if card.verdict == "unsure"):
        question = f"within {limit} of" if least else "any different from"
        text = f"Too few games to say whether {_some(unsure)} {_are(unsure)} {question} the average card."
        yield Finding(text, "unsure", "worth")
    if fine := [card for card in judged if card.verdict == "fine"]:
        who = (
            f"{counted(len(fine), 'card')} {_are(fine)}"
            if faulty or unsure
            else "Every card that is dealt is"
        )
        yield Finding(f"{who} within {limit} of the average card's worth.", "fine", "worth")


def _gaps(cards: Cards, own: Sequence[Card]) -> Iterator[Finding]:
    """What could not be measured, and what the game would need."""
    experiment, table = cards.job.experiment, cards.job.table
    if not hands_of(experiment.game, table, experiment.players):
        yield Finding(no_hands(experiment.game, table), "unsure", "worth")
    elif not cards.dealt.any():
        text = f"No hand holds any of {table} after set-up, so worth cannot be measured. Deal in setup()."
        yield Finding(text, "unsure", "worth")
    elif missing := [card for card in own if card.verdict == "not measured"]:
        text = f"The worth of {_some(missing)} is not measured: chance put none in these opening hands."
        yield Finding(text, "unsure", "worth")
    if not experiment.game.has("card_played"):
        yield Finding(no_plays(experiment.game, table), "unsure", "played")


def _plays(cards: Cards, own: Sequence[Card]) -> Iterator[Finding]:
    idle, games = [card for card in own if card.never_played], counted(cards.games, "game")
    kinds = names.listed(dict.fromkeys(player.strategy.name for player in cards.job.experiment.lineup))
    if drawn := [card for card in idle if card.draws]:
        draws = sum(card.draws for card in drawn)
        text = f"{_some(drawn)} {_are(drawn)} never played by {kinds}, though drawn {counted(draws, 'time')}"
        sure = min(card.draws for card in drawn) >= ENOUGH_DRAWS
        yield Finding(f"{text} in {games}.", "warning" if sure else "unsure", "played")
    if unseen := [card for card in idle if not card.draws]:
        never = "never drawn, and never played," if DRAWN in unseen[0].rates else "never played"
        text = f"{_some(unseen)} {_are(unseen)} {never} in {games}."
        yield Finding(text, "warning" if cards.games >= ENOUGH_DRAWS * len(own) else "unsure", "played")
    if cards.job.counts.sees_plays and not idle:
        yield Finding("Every card gets played.", "fine", "played")


def _unfinished(cards: Cards) -> Iterator[Finding]:
    experiment, totals = cards.job.experiment, cards.followed["endings"].sum(axis=0).tolist()
    for ending, count in zip(ENDINGS, totals, strict=True):
        if count and f"end.{ending}" in UNFINISHED:
            games = how_many(count, cards.games, wilson(count / cards.games, cards.games))
            text = (
                f"{games} {unfinished(f'end.{ending}', experiment.max_turns)}, so nobody won; see one with:"
            )
            command = experiment.replay_command(cards.followed.examples[ending])
            yield Finding(text, "warning", "endings", command)


def no_hands(game: Game, table: str) -> str:
    return (
        f"{game.name} has no hands of {table}, so draws and worth cannot be measured. "
        f'Declare them in its State, as `hands = kit.hands(MOST, of="{table}")`, and deal them in setup().'
    )


def no_plays(game: Game, table: str) -> str:
    if game.has("card_played"):
        return f"Its card_played is about another table than {table}."
    return (
        f"To count the cards played, add `def card_played({PARTS['card_played']}):` to {game.name}. "
        f"It returns the row of {table} that the move plays, or -1."
    )


def method(experiment: Experiment, judged: Sequence[Card]) -> Iterator[str]:
    if count := sum(card.verdict != "not measured" for card in judged):
        yield (
            "Worth is measured by the opening deal: one copy against the average card, among hands of the "
            f"same seat, role and size, as {lineup_text(map(str, experiment.lineup))} play them. "
            f"Its intervals and verdicts are corrected for {counted(count, 'card')}."
        )
    if left := [table for table in tables_of(experiment.game) if all(card.table != table for card in judged)]:
        yield f"Not followed: {names.listed(left, 'and')}."


def _some(cards: Sequence[Card]) -> str:
    more = len(cards[MOST_NAMED:])
    return names.listed(
        [*(card.name for card in cards[:MOST_NAMED]), *[f"{more:,} more"] * bool(more)], "and"
    )


def _are(cards: Sequence[Card]) -> str:
    return "is" if len(cards) == 1 else "are"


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
    return line | {"verdict": card.verdict + ", never played" * card.never_played}
