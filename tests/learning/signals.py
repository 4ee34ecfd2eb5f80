"""Seat 1 names a door aloud. It is kept in no field, and seat 2 must open it some answers later."""

from sim import kit

PLAYERS = kit.players(2)


class Rules(kit.Rules):
    whispered: bool = kit.option(False, "Whether the door is named in secret")


class State(kit.State):
    prize: int = kit.hidden()


def turn(state, rules, dice):
    if state.turn == 0:
        state.prize = state.ask(0, "name", [dice.below(3)], secret=rules.whispered)
    elif state.turn < 4:
        state.ask(state.seat, "wait", ("hum", "whistle"))
    else:
        state.win(1 if state.ask(1, "door", range(3)) == state.prize else 0)


def redeal(state, rules, seat, dice):
    state.prize = dice.below(3)
