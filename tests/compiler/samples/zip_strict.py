from sim import kit

PLAYERS = kit.players(2, 2)


class Mat(kit.Record):
    g: int
    h: int


class State(kit.State):
    out: float
    x: int
    y: int
    fl: float
    flag: bool
    flag2: bool
    phase = kit.choice("bid", "buy", "end")
    other = kit.choice("end", "bid", "zz")
    p = kit.pile(30)
    q = kit.pile(30)
    arr = kit.array(6)
    grid = kit.array(3, 4)
    bools = kit.array(4, of=bool)
    pts: kit.PerSeat
    hands = kit.hands(8)
    mats = kit.per_seat(Mat)


def h(xs):
    t = 0
    for v in xs:
        t = (t * 31 + int(v) + 7) % 1000003
    return t


def moves(state, rules, legal):
    legal.add(0)


def f(state, rules, dice, a, b, c):
    t = 0
    for x, y in zip(state.p, range(c), strict=True):
        t += x * y
    return t


def play(state, rules, move, dice):
    for i in range(6):
        state.p.add(dice.below(9))
        state.arr[i] = dice.below(9) - 3
    state.out = f(state, rules, dice, dice.below(21) - 10, dice.below(21) - 10, dice.roll(6))
    state.win(0)


@kit.measure
def out(state, rules):
    return state.out
