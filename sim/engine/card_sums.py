"""Playing a range of games and counting what becomes of each card. One compiled loop serves every game."""

from typing import Any

from sim import kit
from sim.engine.loop import Match, apply, begin, decide, offer
from sim.engine.sums import NUMBERS, SHARES, Flag
from sim.kit import layout
from sim.kit.primitives import call
from sim.kit.state import MOST_SEATS
from sim.kit.views import Function
from sim.tally import ENDINGS, GROUPS, WIN

MOST_HANDS = 8 * MOST_SEATS
USES = ("drawn", "played")
# Sums over opening hands, of the hand's `size`, its `copies` of a row, and its share of the `win`.
BY_HAND = ("hands", "size", "size × size", "win", "size × win")
BY_CARD = ("copies", "copies × copies", "copies × size", "copies × win")


class NoSuchCard(Exception):
    """`card_played` gave a number beyond the table."""


class Cards(kit.Record):
    stop: Any = layout.link(layout.shape_of(Flag))
    stride: int
    rows: int
    roles: int
    cooperative: bool
    sees_plays: bool
    card_played: Function
    hands: kit.Array = kit.array(MOST_HANDS, of=layout.link(layout.scratch_shape("h")))  # Within the state.
    owners: kit.Pile = kit.pile(MOST_HANDS)  # The seat of each hand.

    group: int
    copies: Any = NUMBERS  # A count for each row, which whoever uses it leaves at 0.
    held: Any = NUMBERS  # Every card that was in a hand after the last move, up to `holding`.
    holding: int
    dealt: Any = NUMBERS  # The opening hands, one seat after another.
    dealt_from: kit.Array = kit.array(MOST_SEATS + 1)

    examples: kit.Array = kit.array(len(ENDINGS))
    endings: Any = NUMBERS  # This and the rest are the arrays of `Followed`, flattened.
    uses: Any = NUMBERS
    by_hand: Any = NUMBERS
    by_card: Any = NUMBERS


CARDS = layout.shape_of(Cards)


def follow_games(match: Match, cards: Cards, lo: int, hi: int) -> int:
    """Returns how many were played, which is fewer only if it was told to stop."""
    state, rules, stop = match.state, match.rules, cards.stop
    for index in range(lo, hi):
        begin(match, index)
        cards.group, cards.holding = index // cards.stride % GROUPS, 0
        note_deal(cards, state.players)
        count_draws(cards)
        while not state.ending and not stop.raised:
            offer(match, state, rules)
            follow_move(match, cards, decide(match, state, rules))
        if stop.raised:
            return index - lo
        cards.endings[cards.group * len(ENDINGS) + state.ending - 1] += 1
        if cards.examples[state.ending - 1] < 0:
            cards.examples[state.ending - 1] = index
        for seat in range(state.players):
            count_hand(match, cards, seat)
    return hi - lo


def note_deal(cards: Cards, players: int) -> None:
    end = 0
    for seat in range(players):
        for number, owner in enumerate(cards.owners):
            if owner == seat:
                for card in cards.hands[number]:
                    if 0 <= card < cards.rows:  # A game may mark an empty place with another number.
                        cards.dealt[end] = card
                        end += 1
        cards.dealt_from[seat + 1] = end


def follow_move(match: Match, cards: Cards, move: int) -> None:
    state = match.state
    row = call(cards.card_played, state, match.rules, move) if cards.sees_plays else -1
    if row >= cards.rows:
        raise NoSuchCard
    source = had = 0
    if row >= 0:
        count_use(cards, row, 1)
        for number, owner in enumerate(cards.owners):
            if owner == state.seat and not had:
                source, had = number, cards.hands[number].count(row)
    apply(match, state, match.rules, move)
    if had and cards.hands[source].count(row) >= had:
        # Another copy took the place of the one played, so that one must not be taken for it.
        for place in range(cards.holding):
            if cards.held[place] == row:
                cards.holding -= 1
                cards.held[place] = cards.held[cards.holding]
                break
    count_draws(cards)


def count_draws(cards: Cards) -> None:
    """A card is drawn if it is in a hand now and was in none before. Passing one on is no draw."""
    copies, held = cards.copies, cards.held
    for place in range(cards.holding):
        copies[held[place]] += 1
    for number in range(len(cards.owners)):
        for card in cards.hands[number]:
            if 0 <= card < cards.rows:
                if copies[card]:
                    copies[card] -= 1
                else:
                    count_use(cards, card, 0)
    for place in range(cards.holding):
        copies[held[place]] = 0
    holding = 0
    for number in range(len(cards.owners)):
        for card in cards.hands[number]:
            if 0 <= card < cards.rows:
                held[holding] = card
                holding += 1
    cards.holding = holding


def count_use(cards: Cards, row: int, use: int) -> None:
    cards.uses[(cards.group * cards.rows + row) * len(USES) + use] += 1


def count_hand(match: Match, cards: Cards, seat: int) -> None:
    state, first, last = match.state, cards.dealt_from[seat], cards.dealt_from[seat + 1]
    size, role = last - first, match.roles[seat] if match.role_cards else 0
    win = state.has_won(seat) * (WIN if cards.cooperative else SHARES[kit.popcount(state.winners)])
    place = (cards.group * state.players + seat) * cards.roles + role
    for column, amount in enumerate((1, size, size * size, win, size * win)):
        cards.by_hand[place * len(BY_HAND) + column] += amount
    for at in range(first, last):
        cards.copies[cards.dealt[at]] += 1
    for at in range(first, last):
        row = cards.dealt[at]
        copies, cards.copies[row] = cards.copies[row], 0  # So that a second copy adds nothing more.
        for column, amount in enumerate((1, copies, size, win)):
            cards.by_card[(place * cards.rows + row) * len(BY_CARD) + column] += copies * amount
