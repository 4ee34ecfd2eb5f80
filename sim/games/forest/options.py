"""Enchanted Forest's cards, options and rulings."""

from collections.abc import Callable

from sim import kit

SYMBOLS = ("mountains", "clear", "raid", "give_two", "others_draw", "give_right", "again", "discard")
MOUNTAINS, CLEAR, RAID, GIVE_TWO, OTHERS_DRAW, GIVE_RIGHT, AGAIN, DISCARD = range(8)
MOST_CARDS = 1000


class Card(kit.Row):
    a: kit.Choice = kit.column(choices=SYMBOLS)
    b: kit.Choice = kit.column(choices=SYMBOLS)
    road: kit.Choice = kit.column(choices=("left", "straight", "right"))  # From a to b.


def every_pair(road: Callable[[int, int], str]) -> list[dict[str, str]]:
    return [
        {"a": a, "b": b, "road": road(i, j)} for i, a in enumerate(SYMBOLS) for j, b in enumerate(SYMBOLS)
    ]


DECKS = {
    "mixed": every_pair(lambda i, j: "straight" if i < j else "right" if (i + j) % 2 else "left"),
    "bends": every_pair(lambda i, j: "left"),
    "straights": every_pair(lambda i, j: "straight"),
}


class Rules(kit.Rules):
    empty_deck: kit.Choice = kit.ruling(
        "What happens when a card is needed and the deck is empty?",
        ("reshuffle", "the discards become a new deck"),
        ("no_draw", "the draw is skipped"),
        event="reshuffle",
        place="“A turn”, on drawing",
    )
    mountains_draw: kit.Choice = kit.ruling(
        "Does a player who draws while mountains show take the penalty on top?",
        ("added", "1 card and then 2"),
        ("instead", "only the 2"),
        place="“A turn”, on mountains",
    )
    raid_tie: kit.Choice = kit.ruling(
        "Who is raided when players tie for most cards?",
        ("random", "one of them, by chance"),
        ("next", "the first of them after the mover"),
        ("nobody", "there is no raid"),
        event="raid_tie",
        place="“A turn”, the symbol raid",
    )
    give_two: kit.Choice = kit.ruling(
        "May both cards that are given go to one player?",
        ("anyone", "they may"),
        ("different", "with three or more players, they may not"),
        place="“A turn”, the symbol give_two",
    )
    extra_turns: kit.Choice = kit.ruling(
        "Does `again` on a blocking play earn two extra turns?",
        ("stack", "it earns two"),
        ("single", "it earns one"),
        place="“A turn”, step 3",
    )
    ring_symbols: kit.Choice = kit.ruling(
        "May a ring close on different symbols?",
        ("any", "it may"),
        ("match", "such a play is illegal"),
        event="ring",
        place="“A turn”, step 1",
    )

    hand_size: int = kit.option(
        0, "Cards dealt to each; 0 means 7, or 6 with four or more players", low=0, high=20
    )
    mountains: kit.Choice = kit.option(
        "exposed", "When ignoring the mountains costs two cards", choices=("exposed", "never")
    )
    deck: kit.Table = kit.table(
        Card,
        DECKS,
        "The cards",
        most=MOST_CARDS,
        assumed="The deck is assumed: the rulebook does not list its 64 cards. To use the real ones, write "
        "a table with `simulate describe forest --table deck -o my-deck.csv`, edit it, and add "
        "`--set deck=my-deck.csv`.",
    )

    dealt: int
    all_cards: kit.Pile = kit.pile(MOST_CARDS, of="deck")
    joins: kit.Array = kit.array(MOST_CARDS)  # Bit 2 × symbol + side is set if that is a way to lay the card.


def prepare(rules: Rules) -> None:
    rules.dealt = rules.hand_size or (7 if rules.players < 4 else 6)
    rules.all_cards.stock(rules.deck)
    for number, card in enumerate(rules.deck):
        same_either_way = card.a == card.b and card.road == "straight"
        rules.joins[number] = 1 << 2 * card.a | (not same_either_way) << 2 * card.b + 1

    needed = rules.dealt * rules.players + 1
    if len(rules.all_cards) < needed:
        raise kit.BadRules(
            f"the deck has {len(rules.all_cards)} cards, and {rules.players} hands of {rules.dealt} with a "
            f"starting card take {needed}. Add cards, or lower hand_size."
        )
    if not any(card.count and card.a != card.b for card in rules.deck):
        raise kit.BadRules("every card of the deck has the same symbol twice, so none can start the road.")
