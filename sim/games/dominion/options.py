"""What a designer may change: the cards' numbers, and the kingdom."""

from sim import kit

KINGDOM_SIZE = 10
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
        "first_game", "The ten kingdom piles", choices=(*KINGDOMS, "random"), or_cards_of="cards"
    )

    candidates: list[Card]  # The kingdom is ten of these.
    copper: Card
    silver: Card
    gold: Card
    province: Card
    curse: Card


def prepare(rules: Rules) -> None:
    rules.copper, rules.silver, rules.gold = (named(rules, name) for name in ("Copper", "Silver", "Gold"))
    rules.province, rules.curse = named(rules, "Province"), named(rules, "Curse")
    if rules.kingdom == "random":
        rules.candidates = [card for card in rules.cards if not card.basic and card.count]
    else:
        rules.candidates = [
            named(rules, name) for name in KINGDOMS.get(rules.kingdom, rules.kingdom).split("+")
        ]
    for card in rules.candidates:
        if card.basic:
            raise kit.BadRules(f"{card.name} is in every game, so it cannot be one of the kingdom's piles.")
        if card.name == "Gardens" and card.amount == 0:
            raise kit.BadRules("Gardens gives a point for each `amount` cards, so that cannot be 0.")
    found = len(rules.candidates)
    if found < KINGDOM_SIZE or (found > KINGDOM_SIZE and rules.kingdom != "random"):
        raise kit.BadRules(f"a kingdom takes {KINGDOM_SIZE} cards, and {rules.kingdom} has {found}.")
    if pile_size(rules, rules.copper) < 0:
        raise kit.BadRules(f"there are too few Coppers to deal {rules.copper.dealt} to each player.")


def named(rules: Rules, name: str) -> Card:
    if not any(card.name == name for card in rules.cards):
        raise kit.BadRules(f"this game needs {name}, and the table of cards has none.")
    return rules.cards.named(name)


def pile_size(rules: Rules, card: Card) -> int:
    """The first decks' Coppers come out of the pile, and their Estates do not."""
    more = (0, card.more_for_3, card.more_for_4)[rules.players - 2]
    return card.count + more - (card.dealt * rules.players if card == rules.copper else 0)
