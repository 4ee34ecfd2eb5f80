"""What a designer may change: the cards' numbers, and the kingdom."""

from sim import kit

KINGDOMS = {
    "first_game": "Cellar+Market+Merchant+Militia+Mine+Moat+Remodel+Smithy+Village+Workshop",
    "witches": "Chapel+Council Room+Festival+Laboratory+Market+Militia+Moat+Smithy+Village+Witch",
}


class Card(kit.Row):
    name: str
    kind: str = kit.column(choices=("treasure", "victory", "curse", "action"))
    cost: int = kit.column(low=0, high=100)
    coins: int = kit.column(0, low=0, high=100)
    points: int = kit.column(0, low=-100, high=100)
    cards: int = kit.column(0, low=0, high=100)
    actions: int = kit.column(0, low=0, high=100)
    buys: int = kit.column(0, low=0, high=100)
    amount: int = kit.column(0, low=0, high=100)  # The number in its own rule, such as Workshop's 4.
    basic: bool = kit.column(False)  # In every game's supply.
    dealt: int = kit.column(0, low=0, high=20)  # To each player's first deck.
    more_for_3: int = kit.column(0, low=0, high=100)  # `count` is its pile for two players.
    more_for_4: int = kit.column(0, low=0, high=100)


class Rules(kit.Rules):
    cards: kit.Table = kit.table(Card, "cards.csv", "The cards")
    kingdom: str = kit.option(
        "first_game", "The kingdom's ten piles", choices=(*KINGDOMS, "random"), or_cards_of="cards"
    )

    candidates: list[Card]  # The kingdom is ten of these.
    silver: Card
    gold: Card
    province: Card
    gardens: Card
    curse: Card


def pile_size(rules: Rules, card: Card) -> int:
    """The first decks' Coppers come out of the pile, and their Estates do not."""
    more = (0, card.more_for_3, card.more_for_4)[rules.players - 2]
    return card.count + more - (card.dealt * rules.players if card.name == "Copper" else 0)
