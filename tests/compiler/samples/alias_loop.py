from dataclasses import dataclass

from sim import kit

PLAYERS = kit.players(2, 2)


@dataclass
class Unit:
    hp: int = 0


class State(kit.State):
    units: list[Unit]


def turn(state, rules, dice):
    state.units = [Unit(1), Unit(5), Unit(3)]
    state.ask(state.seat, "go", (0, 1))
    for unit in list(state.units):  # Each takes 1 damage, and the dead leave.
        unit.hp -= 1
        if unit.hp <= 0:
            state.units.remove(unit)
    state.win(0 if [unit.hp for unit in state.units] == [4, 2] else 1)  # Python: seat 1 always wins.


@kit.measure
def first_hp(state, rules):
    return state.units[0].hp  # Python: 4
