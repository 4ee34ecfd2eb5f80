from sim import kit

PLAYERS = kit.players(2, 2)


class State(kit.State):
    out: int
    streets: dict[str, dict]


def turn(state, rules, dice):
    state.ask(state.seat, "go", [0, 1])
    state.streets["mill"] = {"price": 6, "owner": None, "colour": "red"}
    state.out = state.streets["mill"]["price"]  # 6
    state.win(dice.below(2))


@kit.measure
def out(state, rules):
    return state.out
