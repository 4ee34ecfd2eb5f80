"""Rock, paper, scissors, won by the better sign unless a player's `nerve` fails. Its answers are exact."""

from sim import kit

PLAYERS = kit.players(2, 5)
ROCK, PAPER, SCISSORS = range(3)


class Rules(kit.Rules):
    nerve: float = kit.option(1.0, "The chance that a player's sign counts", low=0, high=1, per_player=True)


class State(kit.State):
    signs: kit.PerSeat = kit.per_seat(private=True)  # It has no redeal, so no search may play it.


def moves(state, rules, legal):
    for sign in (ROCK, PAPER, SCISSORS):
        legal.add(sign)


def play(state, rules, move, dice):
    state.signs[state.seat] = move if dice.chance(rules.nerve[state.seat]) else ROCK
    state.end_turn()
    if state.turn < state.players:
        return
    state.end_in_draw()
    for seat in range(state.players):
        sign = state.signs[seat]
        if (sign + 2) % 3 in state.signs and (sign + 1) % 3 not in state.signs:
            state.win(seat)


@kit.strategy
def rock(state, rules, legal, dice):
    return ROCK


@kit.strategy
def paper(state, rules, legal, dice):
    return PAPER


@kit.strategy
def scissors(state, rules, legal, dice):
    return SCISSORS
