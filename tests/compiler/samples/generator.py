from sim import kit

PLAYERS = kit.players(2, 2)


class State(kit.State):
    out: float
    pile = kit.pile(9)


def moves(state, rules, legal):
    legal.add(0)


def play(state, rules, move, dice):
    state.pile.extend([1, 1, 1])
    for i in (i for i in range(3) if state.pile[i]):
        state.pile[(i + 1) % 3] = 0
        state.out += 1
    state.win(0)


@kit.measure
def out(state, rules):
    return state.out
