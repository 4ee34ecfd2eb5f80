from sim import kit

NEAR = [[1, 2], [5], [3, 1, 2]]
PLAYERS = kit.players(2, 2)


class State(kit.State):
    out: float
    pile = kit.pile(9)


def moves(state, rules, legal):
    legal.add(0)


def play(state, rules, move, dice):
    state.out = len(NEAR[0] + NEAR[1]) + 100 * sum(NEAR[0] + NEAR[1])
    state.win(0)


@kit.measure
def out(state, rules):
    return state.out
