"""Each player buys one charm of the three that are on sale, and the richer is likelier to win."""

from sim import kit

PLAYERS = 2


class Charm(kit.Row):
    name: str
    cost: int
    power: int


CHARMS = [("Orb, Great", 1, 7), ("Ring", 1, 1), ("Rod", 1, 1), ("Relic", 99, 9)]


class Rules(kit.Rules):
    charms: kit.Table = kit.table(
        Charm, {"usual": [{"name": name, "cost": cost, "power": power} for name, cost, power in CHARMS]}
    )


class State(kit.State):
    gain: kit.PerSeat


def turn(state, rules, dice):
    charm = state.ask(state.seat, "buy", [each for each in rules.charms if each.cost < 20])
    state.gain[state.seat] = charm.power - charm.cost
    if state.seat == 1:
        state.win(0 if dice.chance(0.5 + 0.075 * (state.gain[0] - state.gain[1])) else 1)
