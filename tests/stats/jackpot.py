"""A game of one move, whose means are known and rest on rare games."""

from sim import kit

PLAYERS = kit.players(1, 2, usual=1)
FOR_SCORE = True


class Rules(kit.Rules):
    odds: float = 0.002  # Of the jackpot, and of a burst.
    prize: int = 1000
    payout: str = kit.ruling("Is the prize doubled?", "single", "double")


class Events(kit.Events):
    spark = kit.event("One of a burst of 1 to 400")


class State(kit.State):
    out: float


def moves(state, rules, legal):
    legal.add(0)


def play(state, rules, move, dice):
    prize = 2 * rules.prize if rules.payout == "double" else rules.prize
    state.out = prize if dice.chance(rules.odds) else dice.roll(6)
    if dice.chance(rules.odds):
        state.events.spark += dice.roll(400)
    state.win(0)


def score(state, rules, seat):
    return state.out


@kit.measure
def out(state, rules):
    return state.out


@kit.measure
def lucky(state, rules):
    return state.out > 6


@kit.measure
def unlucky(state, rules):
    return state.out <= 6
