"""Two players raise a levee together before the river tops it. Pumping buys time, but builds nothing."""

from sim import kit

PLAYERS = kit.players(2, 2)
COOPERATIVE = True
FAULTS = ("easy", "hopeless")
HEIGHT, FLOOD = 6, 6


class Rules(kit.Rules):
    fault: str = kit.option("none", "What is wrong", choices=("none", *FAULTS))


class State(kit.State):
    levee: int
    water: int
    sandbags: int


def turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    work = state.ask(state.seat, "work", ("fill", "build", "pump"))
    if work == "fill":
        state.sandbags = min(3, state.sandbags + 2)
    elif work == "build":
        state.levee += state.sandbags
        state.sandbags = 0
    else:
        state.water = max(0, state.water - 1)
    if state.levee >= (HEIGHT * 5 if rules.fault == "hopeless" else HEIGHT):
        state.win_together()
        return
    state.water += dice.chance(0.05) if rules.fault == "easy" else dice.below(3)
    if state.water >= FLOOD or state.turn == 29:
        state.lose_together()
