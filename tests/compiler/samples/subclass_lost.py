"""A Giant is a kind of Troop, and hits for 5. Seat 1 holds one, so it should always win."""

from dataclasses import dataclass

from sim import kit

PLAYERS = kit.players(2, 2)


@dataclass(frozen=True)
class Troop:
    level: int = 0

    def hit(self):
        return 1


@dataclass(frozen=True)
class Giant(Troop):
    def hit(self):
        return 5


class State(kit.State):
    army: list[Troop]


def turn(state, rules, dice):
    state.army = [Troop(0), Giant(0)]
    state.ask(state.seat, "attack", ["left", "right"])
    state.win(0 if sum(troop.hit() for troop in state.army) == 6 else 1)
