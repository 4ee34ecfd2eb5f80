"""Three players take a coin each in turn. A game is short or long, and in a long one seat 3 drops out."""

from sim import kit

PLAYERS = 3
ROLES = ("hare", "fox", "owl")


class Rules(kit.Rules):
    luck: float = kit.option(0.0, "The chance that a coin toss, and not the set-up, picks the winner")
    broken: bool = kit.option(False, "Whether a track fails")


class Events(kit.Events):
    pass_: int = kit.event("Seat 2 had a turn")


class State(kit.State):
    turns: int
    favourite: int
    coins: kit.PerSeat


def setup(state, rules, dice):
    state.turns, state.favourite = dice.choice((3, 9)), dice.below(2)


def turn(state, rules, dice):
    state.ask(state.seat, "hand", ("left", "right"))
    state.ask(state.seat, "only", ("one",))
    state.coins[state.seat] += 1
    state.events.pass_ += state.seat == 1
    if state.turn + 1 == state.turns:
        state.win(dice.below(2) if dice.chance(rules.luck) else state.favourite)
    elif state.seat == 2:
        state.eliminate(2)


def score(state, rules, seat):
    return state.coins[seat] + 0.25 + 10 * state.has_won(seat)


@kit.track
def debt(state, rules, seat):
    return -1000.5 * state.coins[seat] / (1 - rules.broken * state.turn)


@kit.points
def prize(state, rules, seat):
    return 10 * state.has_won(seat)


@kit.measure
def all_coins(state, rules):
    return sum(state.coins)


@kit.split
def serial(state, rules):
    return [state.turns * 10_000 + each for each in range(600)]
