"""Armies are raised in secret, and then they fight. Pikes beat horses, horses bows, and bows pikes."""

from sim import kit

PLAYERS = kit.players(2)
UNITS = ("pike", "horse", "bow")


class Rules(kit.Rules):
    rounds: int = kit.option(6, "Units that each player raises", low=1, high=12)
    drill: bool = kit.option(True, "Units of one kind fight better together")
    counter: int = kit.option(2, "What a unit gains over the kind that it beats", low=0, high=4)
    pike_bonus: int = kit.option(0, "What a pike gains over any other kind", low=0, high=9)


class State(kit.State):
    armies: kit.PerSeat = kit.per_seat(kit.array(len(UNITS)), private=True)


def turn(state, rules, dice):
    unit = state.ask(state.seat, "raise", UNITS, secret=True)
    state.armies[state.seat][UNITS.index(unit)] += 1
    if state.turn + 1 == 2 * rules.rounds:
        fight(state, rules, dice)


def might(state, rules, seat):
    own, theirs, total = state.armies[seat], state.armies[1 - seat], 0
    for kind in range(len(UNITS)):
        total += rules.counter * own[kind] * theirs[(kind + 1) % len(UNITS)]
        total += 2 * own[kind] ** 2 if rules.drill else 0
    return total + rules.pike_bonus * own[0] * rules.rounds


def fight(state, rules, dice):
    luck = 3 * rules.rounds**2
    lead = might(state, rules, 0) - might(state, rules, 1) + dice.below(2 * luck) - luck
    state.win(0 if lead >= 0 else 1)
