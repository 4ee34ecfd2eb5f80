"""Hit one of two orcs, which are equal objects. The first to fell one wins."""

from dataclasses import dataclass

from sim import kit

PLAYERS = 2


@dataclass
class Unit:
    name: str
    health: int


class State(kit.State):
    units: list[Unit]


def setup(state, rules, dice):
    state.units = [Unit("Orc", 2), Unit("Orc", 2)]


def turn(state, rules, dice):
    unit = state.ask(state.seat, "hit", state.units)
    unit.health -= 1
    if not unit.health:
        state.win(state.seat)
