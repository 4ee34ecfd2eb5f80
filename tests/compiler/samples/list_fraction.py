from sim import kit

PLAYERS = kit.players(2, 2)


class State(kit.State):
    out: float
    pile = kit.pile(9)


def moves(state, rules, legal):
    legal.add(0)


def play(state, rules, move, dice):
    worth = [0] * 3
    worth[1] += 0.5
    state.out = worth[1]
    state.win(0)


@kit.measure
def out(state, rules):
    return state.out
