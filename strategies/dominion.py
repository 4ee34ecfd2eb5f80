"""Dominion's own players. Each buys from a short list, and all answer the other questions alike."""

from typing import Any

from sim import kit
from sim.games.dominion.cards import EFFECTS
from sim.games.dominion.options import Card, Rules
from sim.games.dominion.pieces import State

KINGDOM_CARDS = tuple(
    sorted([*EFFECTS, "Festival", "Gardens", "Laboratory", "Market", "Moat", "Smithy", "Village"])
)
# The order in which they part with cards. Any kingdom card comes between Silver and Gold.
KEEPING = {"Curse": 0, "Estate": 1, "Duchy": 2, "Province": 3, "Copper": 4, "Silver": 5, "Gold": 7}
KINGDOM_KEEPING = 6
LEAST_COINS = 7  # They trash Coppers only while their cards give more coins than a first deck does.


def routine(state: State, rules: Rules, legal: Any, dice: kit.Dice) -> Card | None:
    """The answer to any question but what to buy or gain."""
    if legal.question in ("play", "show"):
        return legal[0]
    if legal.question == "set_aside":
        return None if state.actions else legal[0]
    cards, optional = [card for card in legal if card is not None], None in legal
    if legal.question == "put_on_deck":
        best = max(cards, key=keeping)
        return None if optional and keeping(best) < KEEPING["Silver"] else best
    if legal.question == "discard":
        worst = min(cards, key=keeping)
        return None if optional and worst.kind in ("treasure", "action") else worst
    if junk := [card for card in cards if is_junk(state, card)]:
        return min(junk, key=keeping)
    return None if optional else min(cards, key=lambda card: card.cost)


@kit.answers("buy", "gain", otherwise=routine)
@kit.strategy(
    card=kit.option("Smithy", "The kingdom card that it buys", choices=KINGDOM_CARDS),
    copies=kit.option(2, "How many of it to own", low=0, high=100),
)
def money(state: State, rules: Rules, legal: Any, dice: kit.Dice, params: Any) -> Card | None:
    """Buys treasure and a few of one kingdom card, and lesser victory cards as the Provinces run out."""
    if rules.province in legal:
        return rules.province
    provinces = state.supply[rules.province]
    if provinces <= 4 and (card := offered(legal, "Duchy")) is not None:
        return card
    if provinces <= 2 and (card := offered(legal, "Estate")) is not None:
        return card
    if params.card == "Witch" or rules.gold not in legal:
        card = offered(legal, KINGDOM_CARDS[params.card])
        if card is not None and state.mats[state.seat].owned[card] < params.copies:
            return card
    return treasure(rules, legal)


@kit.answers("buy", "gain", otherwise=routine)
@kit.strategy
def big_money(state: State, rules: Rules, legal: Any, dice: kit.Dice) -> Card | None:
    """Buys a Province, a Gold or a Silver, and nothing else."""
    return rules.province if rules.province in legal else treasure(rules, legal)


@kit.answers("buy", "gain", otherwise=routine)
@kit.strategy
def smithy(state: State, rules: Rules, legal: Any, dice: kit.Dice) -> Card | None:
    """Plays as big_money does, but buys a Smithy when it has exactly 4 coins."""
    choice = big_money(state, rules, legal, dice)
    if state.coins == 4 and legal.question == "buy" and choice != rules.province and choice != rules.gold:
        if (card := offered(legal, "Smithy")) is not None:
            return card
    return choice


def offered(legal: Any, name: str) -> Card | None:
    for card in legal:
        if card is not None and card.name == name:
            return card
    return None


def treasure(rules: Rules, legal: Any) -> Card | None:
    """The end of every list: Gold, Silver, and then nothing, unless a card must be gained."""
    if rules.gold in legal:
        return rules.gold
    if rules.silver in legal:
        return rules.silver
    return None if None in legal else max([card for card in legal if card is not None], key=keeping)


def keeping(card: Card) -> int:
    return KEEPING.get(card.name, KINGDOM_KEEPING)


def is_junk(state: State, card: Card) -> bool:
    if card.name == "Copper":
        owned = state.mats[state.seat].owned
        return sum(each.coins * copies for each, copies in owned.items()) > LEAST_COINS
    return card.name in ("Curse", "Estate")
