from sim import kit

PLAYERS = kit.players(1, 1)


class State(kit.State):
    deck = kit.pile(9)
    discard = kit.pile(9)


def setup(state, rules, dice):
    state.discard.extend([1, 2, 3])


def moves(state, rules, legal):
    legal.add(0)


def play(state, rules, move, dice):
    state.deck, state.discard = state.discard, state.deck
    state.end_turn()
    state.win(0)


@kit.measure
def out(state, rules):
    return len(state.deck) + len(state.discard)
