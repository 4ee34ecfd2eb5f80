"""Bids: all play a card face down, and the highest takes the trick. Tests set FAULT, to plant a bug."""

import random

from sim import kit

PLAYERS = kit.players(2, 3)
FAULT = "none"
GAMES_PLAYED = [0]


class State(kit.State):
    deck = kit.pile(12, hidden=True)
    hands = kit.hands(3)
    bid = kit.per_seat(start=-1, private=True)
    played = kit.pile(12)
    tricks: kit.PerSeat


def setup(state, rules, dice):
    state.deck.extend(range(12))
    state.deck.shuffle(dice)
    if FAULT == "chance":
        state.deck.swap(11, random.randrange(12))
    if FAULT == "counter":
        GAMES_PLAYED[0] += 1
        state.deck.rotate(GAMES_PLAYED[0])
    for hand in state.hands:
        hand.extend([state.deck.draw() for _ in range(3)])


def moves(state, rules, legal):
    if not (FAULT == "no_move" and state.turn == 2):
        legal.extend(state.hands[state.seat])


def play(state, rules, card, dice):
    if FAULT == "crash" or (FAULT == "three_players" and state.players == 3):
        state.tricks[state.seat + 1] += 0
    if FAULT == "rare_crash" and dice.below(200) == 0:
        state.tricks[0] //= 0
    while FAULT == "stuck":
        pass
    if FAULT == "endless":
        return state.end_turn()
    state.hands[state.seat].remove(card)
    state.bid[state.seat] = card
    state.seat += 1
    if state.seat == state.players:
        take_trick(state, rules)


def take_trick(state, rules):
    state.tricks[state.bid.index(max(state.bid))] += 1
    state.played.extend(list(state.bid)[FAULT == "invariant" :])
    state.bid.fill(-1)
    state.end_turn(0)
    if not state.hands[0]:
        state.win(state.tricks.index(max(state.tricks)))


def invariant(state, rules):
    bids = sum(card >= 0 for card in state.bid)
    return len(state.deck) + sum(map(len, state.hands)) + bids + len(state.played) == 12 and all(
        state.deck.count(card) < 2 for card in state.deck
    )


def redeal(state, rules, seat, dice):
    if FAULT == "redeal_forgets":
        return state.deck.redeal(state.hands, seat, dice)
    others = [other for other in range(state.players) if other != seat and state.bid[other] >= 0]
    state.deck.extend([state.bid[other] for other in others])
    state.deck.redeal(state.hands, -1 if FAULT == "redeal_changes_hand" else seat, dice)
    for other in others:
        state.bid[other] = state.deck.draw()
    if FAULT == "redeal_loses_card":
        state.deck[0] = state.deck[1]


def show_state(state, rules, seat):
    everything = seat is None or FAULT == "show_state"
    return f"tricks {state.tricks}, hand {state.hands if everything else state.hands[seat]}"


def show_move(state, rules, card):
    return f"bid {card}"


def draw_state(state, rules, canvas):
    canvas.text(0, 0, state.played[0] if FAULT == "drawing" else "")


@kit.strategy
def thrifty(state, rules, legal, dice):
    """Bids its lowest card."""
    if FAULT == "meddle":
        state.tricks[state.seat] += 1
    if FAULT == "peek":
        return min((card for card in legal if card > max(state.bid)), default=min(legal))
    return min(legal)
