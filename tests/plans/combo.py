"""A draft with a planted pair. Lens and Mirror score nothing alone, and six other kinds are duds."""

from sim import kit

PLAYERS = kit.players(1, 4, usual=2)
KINDS = ("Tin", "Lead", "Iron", "Gold", *(f"Dud{number}" for number in range(1, 7)), "Lens", "Mirror")
POINTS, FIRST_DUD, LENS, MIRROR = (2, 3, 3, 4), 4, 10, 11
TAKES = 20


class Rules(kit.Rules):
    power: int = kit.option(20, "Hundredths of a point for the cube of the pairs", low=0, high=100)


class State(kit.State):
    offer: kit.Array = kit.array(len(KINDS), of=bool)
    lenses: kit.PerSeat
    mirrors: kit.PerSeat
    sold: kit.PerSeat


def setup(state, rules, dice):
    for kind in range(len(KINDS)):
        state.offer[kind] = dice.chance(0.5)


def moves(state, rules, legal):
    for kind in range(len(KINDS)):
        if state.offer[kind]:
            legal.add(kind)
    if not legal:
        legal.add(len(KINDS))


def play(state, rules, move, dice):
    seat = state.seat
    state.lenses[seat] += move == LENS
    state.mirrors[seat] += move == MIRROR
    state.sold[seat] += POINTS[move] + dice.below(3) - 1 if move < FIRST_DUD else move < LENS
    setup(state, rules, dice)
    if state.turn + 1 == TAKES * state.players:
        finish(state, rules)
    else:
        state.end_turn()


def finish(state, rules):
    best = max(score(state, rules, seat) for seat in range(state.players))
    for seat in range(state.players):
        if score(state, rules, seat) == best:
            state.win(seat)


def score(state, rules, seat):
    return metals(state, rules, seat) + pairs(state, rules, seat)


@kit.points
def metals(state, rules, seat):
    return state.sold[seat]


@kit.points
def pairs(state, rules, seat):
    return rules.power * min(state.lenses[seat], state.mirrors[seat]) ** 3 // 100


@kit.move_name
def name(state, rules, move):
    return ("take", KINDS[move]) if move < len(KINDS) else "pass"
