"""What lies on the table, who can see it, and the ways in which cards move."""

from collections import Counter

from sim import kit
from sim.games.dominion.options import Card, Rules, pile_size


class Events(kit.Events):
    reshuffle: int = kit.event("A discard pile was shuffled to make a deck")
    spared: int = kit.event("A Moat spared a player an attack")
    three_piles: int = kit.event("Three empty piles ended the game, with Provinces left")
    tie: int = kit.event("The most points were shared")


class Mat(kit.Record):
    """One player's cards. The top of a pile is its last card."""

    hand: list[Card] = kit.private()
    deck: list[Card] = kit.hidden()
    on_deck: list[Card] = kit.private()  # Put on top of the deck, so their owner knows what they are.
    aside: list[Card] = kit.private()  # Looked at or set aside, in the middle of a card.
    in_play: list[Card]
    discard: list[Card]
    owned: Counter[Card]  # All of those together, which anyone can tell from what was gained and trashed.


class State(kit.State):
    kingdom: list[Card]
    supply: Counter[Card]
    empty_piles: int
    trash: list[Card]
    mats: kit.PerSeat = kit.per_seat(Mat)

    actions: int
    buys: int
    coins: int
    silver_bonus: int  # What the Merchants add to this turn's first Silver.
    resolving: Card | None  # The card that is asking, since several ask to `trash` or to `discard`.


def draw(state: State, mat: Mat, count: int, into: list[Card], dice: kit.Dice) -> int:
    """Take `count` cards from the deck, or as many as there are. Gives the number taken."""
    for drawn in range(count):
        if not (mat.deck or mat.on_deck):
            if not mat.discard:
                return drawn
            move_all(mat.discard, mat.deck)
            dice.shuffle(mat.deck)
            state.events.reshuffle += 1
        into.append(mat.on_deck.pop() if mat.on_deck else mat.deck.pop())
    return count


def move(card: Card, source: list[Card], target: list[Card]) -> None:
    source.remove(card)
    target.append(card)


def move_all(source: list[Card], target: list[Card]) -> None:
    target += source
    source.clear()


def gain(state: State, mat: Mat, card: Card, into: list[Card]) -> None:
    if state.supply[card]:
        state.supply[card] -= 1
        state.empty_piles += state.supply[card] == 0
        mat.owned[card] += 1
        into.append(card)


def trash(state: State, mat: Mat, card: Card, source: list[Card]) -> None:
    move(card, source, state.trash)
    mat.owned[card] -= 1


def on_sale(state: State, most: int) -> list[Card]:
    """The cards in the supply that cost at most this much."""
    return [card for card, left in state.supply.items() if left and card.cost <= most]


def redeal(state: State, rules: Rules, seat: int, dice: kit.Dice) -> None:
    """`seat` knows all but the order of its deck, and where each rival's unseen cards lie."""
    for owner, mat in enumerate(state.mats):
        unseen = [] if owner == seat else [mat.hand, mat.on_deck, mat.aside]
        for pile in unseen:
            mat.deck += pile
        mat.deck.sort()  # So that the shuffle owes nothing to where the cards really were.
        dice.shuffle(mat.deck)
        for pile in unseen:
            pile[:] = [mat.deck.pop() for _ in pile]


def invariant(state: State, rules: Rules) -> None:
    """No card is ever made or lost, even in the middle of another."""
    found = [0] * len(rules.cards)
    for card in state.trash:
        found[card] += 1
    for mat in state.mats:
        unowned = [0] * len(rules.cards)
        for pile in (mat.hand, mat.deck, mat.on_deck, mat.aside, mat.in_play, mat.discard):
            for card in pile:
                unowned[card] += 1
        for card, copies in mat.owned.items():
            unowned[card] -= copies
            found[card] += copies
        assert not any(unowned), "a player holds other cards than they own"
    for card, left in state.supply.items():
        found[card] += left - pile_size(rules, card)
    for row, copies in zip(rules.cards, found, strict=True):
        extra = copies - row.dealt * rules.players
        assert not extra, f"the count of {row.name} is out by {extra}"
    assert state.empty_piles == list(state.supply.values()).count(0)
    assert min(state.actions, state.buys, state.coins, *state.supply.values()) >= 0
