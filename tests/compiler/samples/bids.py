"""Sealed bids of cards that are dataclasses, and a strategy that plays their options in its copies."""

from dataclasses import dataclass

from sim import kit

PLAYERS = kit.players(2, 3)


@dataclass
class Card:
    name: str
    value: int
    used: int = 0


class State(kit.State):
    deck: list[Card] = kit.hidden()
    hands = kit.per_seat(list[Card], private=True)
    table: list[Card]
    points: kit.PerSeat


def setup(state, rules, dice):
    state.deck = [Card(name, value) for name, value in (("low", 1), ("mid", 2), ("top", 3)) for _ in range(7)]
    dice.shuffle(state.deck)
    for hand in state.hands:
        for _ in range(4):
            hand.append(state.deck.pop())


def turn(state, rules, dice):
    picks = state.ask_all("bid", lambda seat: state.hands[seat])
    for seat, card in enumerate(picks):
        state.hands[seat].remove(card)
        card.used += 1
        state.table.append(card)
    best = max(range(state.players), key=lambda seat: picks[seat].value)
    state.points[best] += 1
    for card in state.ask_some(best, "mark", state.table, 2):
        card.used += 1
    if not state.hands[0]:
        state.win(max(range(state.players), key=lambda seat: state.points[seat]))


def redeal(state, rules, seat, dice):
    state.deck.redeal(state.hands, seat, dice)


def show_move(state, rules, move):
    question, card = move
    return (
        f"{question} {card.name if card else None} at {[other is card for other in state.table].count(True)}"
    )


@kit.strategy
def peek(state, rules, legal, dice, search):
    best, choice = -1, legal[0]
    for option in legal:
        trial = search.imagine(state, dice)
        search.play(trial, option, dice)
        value = trial.points[state.seat] + (option.value if option is not None else 0)
        if not trial.ending:
            value += sum(
                offer is card
                for offer in search.moves(search.copy(trial, 1))
                for card in search.copies[1].table
            )
        if value > best:
            best, choice = value, option
    return choice


@kit.measure
def used(state, rules):
    return sum(card.used * place for place, card in enumerate(state.table))
