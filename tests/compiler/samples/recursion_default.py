from sim import kit

PLAYERS = kit.players(2, 2)


class State(kit.State):
    x: int


def moves(state, rules, legal):
    legal.add(0)


def steps(n, done=0):
    if n == 0:
        return done
    return steps(n - 1, done + 1)


def play(state, rules, move, dice):
    state.win(steps(dice.roll(6)) % 2)
