"""Strategies such as a user writes, and some of the faults that they have."""

from sim import kit


def careful(state, rules, legal, dice):
    return 1 if state.pot >= 20 or state.banked[state.seat] + state.pot >= rules.goal else 0


@kit.strategy(tries=30)
def sampler(state, rules, legal, dice, params, search):
    best, most = legal[0], -1.0
    for move in legal:
        total = 0.0
        for _ in range(params.tries):
            game = search.imagine(state, dice)
            search.play(game, move, dice)
            search.play_out(game, dice)
            total += search.result(game, state.seat)
        if total > most:
            best, most = move, total
    return best


def outlaw(state, rules, legal, dice):
    return 7 if state.pot > 30 else 0


def clumsy(state, rules, legal, dice):
    return state.banked[5] if state.pot > 30 else 0


def peeker(state, rules, legal, dice):
    return int(state.hands[state.seat][0] > state.hands[1 - state.seat][0])
