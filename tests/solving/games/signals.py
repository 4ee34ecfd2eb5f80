"""A family of games with a secret. Seat 1 sees a card and signals, and seat 2 replies."""

from sim import kit

PLAYERS = kit.players(2)
FOR_SCORE = True
CARDS = 3


class Rules(kit.Rules):
    number: int = kit.option(0, low=0, high=10**6)
    whisper: bool = kit.option(False, "Whether the signal is secret too")


class State(kit.State):
    card: kit.PerSeat = kit.per_seat(private=True)
    won: int


def payoff(number, card, signal, reply):
    value = number + 1
    for part in (card, signal, reply):
        value = (value * value * 31 + part * 104_729 + 12_345) % 1_000_003
    return value % 9 - 4


def setup(state, rules, dice):
    state.card[0] = dice.below(CARDS)


def turn(state, rules, dice):
    signals = list(range(2))
    signal = state.ask(0, "signal", signals, secret=rules.whisper)
    reply = state.ask(1, "reply", signals)
    state.won = payoff(rules.number, state.card[0], signal, reply)
    state.end_in_draw()


def score(state, rules, seat):
    return -state.won if seat else state.won
