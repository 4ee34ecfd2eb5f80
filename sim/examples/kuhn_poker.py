"""Kuhn poker: three cards, one each, and one round of betting."""

from sim import kit

PLAYERS = kit.players(2)
FOR_SCORE = True  # Chips are the stake, so a search will give up a hand to save one.
CARDS = ("jack", "queen", "king")
JACK = 0
PASS, BET = 0, 1  # Facing a bet, these are to fold and to call.


class Events(kit.Events):
    showdown: int = kit.event("Nobody folded, and the higher card won")
    bluff: int = kit.event("The jack bet, and the better card folded")


class State(kit.State):
    deck: kit.Pile = kit.pile(3, hidden=True)
    hands: kit.PerSeat = kit.hands(1)
    staked: kit.PerSeat = kit.per_seat(start=1)  # Each player antes a chip.
    winnings: kit.PerSeat


def setup(state: State, rules: kit.Rules, dice: kit.Dice) -> None:
    for card in range(len(CARDS)):
        state.deck.add(card)
    state.deck.shuffle(dice)
    for hand in state.hands:
        hand.add(state.deck.draw())


def moves(state: State, rules: kit.Rules, legal: kit.Legal) -> None:
    legal.add(PASS)
    legal.add(BET)


def play(state: State, rules: kit.Rules, move: int, dice: kit.Dice) -> None:
    seat, other = state.seat, 1 - state.seat
    if move == BET:
        state.staked[seat] += 1
    if state.staked[seat] < state.staked[other]:
        state.events.bluff += state.hands[other][0] == JACK
        take_pot(state, other)
    elif state.staked[seat] == state.staked[other] and state.turn > 0:
        state.events.showdown += 1
        take_pot(state, seat if state.hands[seat][0] > state.hands[other][0] else other)
    state.end_turn()


def take_pot(state: State, winner: int) -> None:
    loser = 1 - winner
    state.winnings[winner], state.winnings[loser] = state.staked[loser], -state.staked[loser]
    state.win(winner)


def score(state: State, rules: kit.Rules, seat: int) -> int:
    return state.winnings[seat]


def redeal(state: State, rules: kit.Rules, seat: int, dice: kit.Dice) -> None:
    """Shuffle the cards that `seat` cannot see, so that a search cannot peek at them."""
    state.deck.redeal(state.hands, seat, dice)


def show_state(state: State, rules: kit.Rules, seat: int | None) -> str:
    """What `seat` sees, or with None, everything."""
    lines = []
    for each, hand in enumerate(state.hands):
        card = CARDS[hand[0]] if seat in (None, each) or state.events.showdown else "a hidden card"
        lines.append(f"Seat {each + 1} holds {card}, and has staked {state.staked[each]}.")
    return "\n".join(lines)


@kit.move_name
def show_move(state: State, rules: kit.Rules, move: int) -> str:
    facing_bet = state.staked[state.seat] < state.staked[1 - state.seat]
    if facing_bet:
        return "call" if move == BET else "fold"
    return "bet" if move == BET else "check"
