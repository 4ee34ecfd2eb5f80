"""Enchanted Forest's moves, its events and its state."""

from collections import Counter

from sim import kit
from sim.games.forest.options import MOST_CARDS, Rules

NO_JOINT = -1


# A move is DRAW, or a card with three bits that say its use: the way of a play, or the taker of a gift.
DRAW = -1
WAYS = 4


def card_move(card: int, use: int) -> int:
    return card << 3 | use


def card_and_use(move: int) -> tuple[int, int]:
    return move >> 3, move & 7


def end_and_side(way: int) -> tuple[int, int]:
    """Which end of the road a card is laid at, and which of its sides, a or b, is at the joint."""
    return way >> 1, way & 1


class Events(kit.Events):
    stall: int = kit.event("A turn began with no playable card")
    blocked: int = kit.event("An end of the road faced a card")
    ring: int = kit.event("The two ends faced each other")
    mountains: int = kit.event("A player ignored the mountains")
    reshuffle: int = kit.event("The discards became a new deck")
    raid_tie: int = kit.event("Players tied for most cards in a raid")
    empty_draw: int = kit.event("A card could not be drawn")


class End(kit.Record):
    tile: int  # Which of the road's cards it belongs to,
    side: int  # and which side of that card it is.
    symbol: int
    heading: int  # North, east, south and west are 0 to 3.
    faces: int  # A cell.


class State(kit.State):
    events: Events
    step: kit.Choice | str = kit.choice("play", "give_two", "give_second", "give_right", "discard")
    owed_turns: int
    ends: kit.Array = kit.array(2, of=End)
    footprint: int  # The road's cells, folded onto an 8×8 grid: a quick first test of whether one is taken.

    # What the rest of this turn must remember.
    joint: int  # The symbol that was played on, or NO_JOINT after a draw.
    joined: End  # The end that was played on, as it was.
    blocked: bool
    ring: bool
    penalised: bool
    first_taker: int

    hands: kit.PerSeat = kit.hands(MOST_CARDS, of="deck")
    deck: kit.Pile = kit.pile(MOST_CARDS, of="deck", hidden=True)
    discards: kit.Pile = kit.pile(MOST_CARDS, of="deck")
    road: kit.Pile = kit.pile(MOST_CARDS, of="deck")  # In the order that they were laid.
    places: kit.Pile = kit.pile(MOST_CARDS)  # For each of those, 4 × its cell + the edge that its a is on.


def invariant(state: State, rules: Rules) -> None:
    piles = [*state.hands, state.deck, state.discards, state.road]
    assert Counter(card for pile in piles for card in pile) == Counter(rules.all_cards), "cards are conserved"
    assert len({place >> 2 for place in state.places}) == len(state.road), "no two cards share a cell"
    assert state.ending or all(state.hands), "an empty hand wins at once"
