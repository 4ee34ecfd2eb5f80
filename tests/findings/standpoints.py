"""A race that whoever starts must win, and a table at which roles change hands. `twist` says which."""

from sim import kit

PLAYERS = kit.players(2, 4, usual=3)
ROLES = kit.roles({2: ["black", "white"], 3: ["black", "white", "white"], 4: ["black", "white"] * 2})
TWISTS = ("rolled", "asked", "last starts", "swapped", "alone", "teams")


class Rules(kit.Rules):
    twist: str = kit.option("rolled", choices=TWISTS)
    prize: str = kit.ruling("Who takes the prize?", "first home", "anyone")


class State(kit.State):
    steps: kit.PerSeat


def setup(state, rules, dice):
    if rules.twist == "rolled":
        state.seat = dice.below(state.players)
    elif rules.twist == "asked":
        state.seat = state.ask(0, "starter", range(state.players))
    elif rules.twist == "last starts":
        state.seat = state.players - 1


def turn(state, rules, dice):
    if rules.twist == "swapped":
        if state.ask(1, "swap", [False, True]):
            state.role[0], state.role[1] = state.role[1], state.role[0]
        state.win(0 if state.role[0] == "black" else 1)
    elif rules.twist == "alone":
        state.win(dice.below(state.players))
    elif rules.twist == "teams":
        state.win_team("black" if dice.chance(0.5) else "white")
    else:
        state.ask(state.seat, "walk", ["left", "right"])
        state.steps[state.seat] += 1
        if state.steps[state.seat] == 3:
            state.win(state.seat if rules.prize == "first home" else dice.below(state.players))
