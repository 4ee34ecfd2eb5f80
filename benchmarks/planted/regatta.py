"""A race for two with luck and no secrets, which can be solved.

Both boats move in each round. Rowing is sure, and a sail is a gamble that suits the boat that is behind.
"""

from sim import kit

PLAYERS = kit.players(2, 2)
FAULTS = ("seat", "starter", "deadlock", "move")
HARBOUR, SANDBANK = 10, 7


class Rules(kit.Rules):
    fault: str = kit.option("none", "What is wrong", choices=("none", *FAULTS))


class State(kit.State):
    place: kit.PerSeat
    first: kit.Seat
    wind: int


def setup(state: State, rules: Rules, dice: kit.Dice) -> None:
    state.seat = state.first = dice.below(2) if rules.fault == "starter" else 0
    state.place[state.first] = 2 * (rules.fault in ("seat", "starter"))
    state.wind = dice.below(3)


def turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    seat = state.seat
    way = state.ask(seat, "go", ("row", "sail", "drift"))
    if way == "row":
        steps = 5 if rules.fault == "move" else 2
    elif way == "sail":
        steps = 2 + state.wind if dice.chance(0.6) else 0
    else:
        steps = 3 - state.wind
    if not (rules.fault == "deadlock" and state.place[seat] == SANDBANK):
        state.place[seat] += steps
    if seat != state.first:
        state.wind = dice.below(3)
        lead = state.place[0] - state.place[1]
        if max(state.place) >= HARBOUR and abs(lead) < 2:  # This makes up for what the second boat knows.
            state.win(state.first if dice.chance(0.56) else seat)
        elif max(state.place) >= HARBOUR:
            state.win(int(lead < 0))


def score(state: State, rules: Rules, seat: int) -> int:
    return state.place[seat]
