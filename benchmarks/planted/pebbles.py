"""Take one to three pebbles, and win with the last. Half of the heaps that may be dealt suit each seat."""

from sim import kit

PLAYERS = kit.players(2, 2)
FAULTS = ("first", "second")


class Rules(kit.Rules):
    fault: str = kit.option("none", "What is wrong", choices=("none", *FAULTS))


class State(kit.State):
    heap: int


def setup(state: State, rules: Rules, dice: kit.Dice) -> None:
    if rules.fault == "none":
        state.heap = dice.choice((8, 9, 12, 14))
    else:
        state.heap = 13 if rules.fault == "first" else 12


def turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    state.heap -= state.ask(state.seat, "take", range(1, min(3, state.heap) + 1))
    if not state.heap:
        state.win(state.seat)
