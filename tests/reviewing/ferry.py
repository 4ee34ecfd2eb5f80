"""A duel with faults to plant, some of which only weak or only strong players meet."""

from sim import kit

PLAYERS = kit.players(2, 3, usual=2)
STRATEGY = "random"


class Rules(kit.Rules):
    current: float = kit.option(0.0, "Seat 1's edge, whatever it does", low=0, high=0.4)
    knack: float = kit.option(
        0.0, "Seat 1's edge in the one good berth, and its loss in the bad one", low=0, high=0.4
    )
    reef: bool = kit.option(False, "Whether berth 0 strands everyone")
    toll: str = kit.ruling("Does the <b>toll</b> take a turn?", "no", "yes")
    flag: str = kit.ruling("Which flag is flown?", "red", "blue")


class State(kit.State):
    edge: float


def turn(state, rules, dice):
    if state.turn == 0:
        berth = state.ask(0, "berth", range(10))
        state.edge = rules.current + rules.knack * ((berth == 7) - (berth == 8))
        if rules.reef and berth == 0:
            state.end_in_deadlock()
    elif state.turn == 2 + (rules.toll == "yes"):
        first = dice.chance(1 / state.players + state.edge)
        state.win(0 if first else 1 + dice.below(state.players - 1))
