from sim import kit

PLAYERS = kit.players(2, 2)


class State(kit.State):
    out: float
    pile = kit.pile(9)


def moves(state, rules, legal):
    legal.add(0)


def play(state, rules, move, dice):
    n = dice.roll(1)
    state.out = 2**-n
    state.win(0)


@kit.measure
def out(state, rules):
    return state.out
