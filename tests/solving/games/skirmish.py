"""A duel of objects, which are made and lost in any order. It gets stuck if both sides run out of units."""

from sim import kit

PLAYERS = kit.players(2)


class Unit:
    def __init__(self, health):
        self.health = health


class State(kit.State):
    red: list[Unit]
    blue: list[Unit]


def setup(state, rules, dice):
    state.red.append(Unit(2))
    state.blue.append(Unit(2))


def turn(state, rules, dice):
    ours, theirs = (state.red, state.blue) if state.seat == 0 else (state.blue, state.red)
    if not ours:
        return
    target, odds = theirs[0], [unit.health > 0 for unit in theirs]  # Both wait across the question.
    if state.ask(state.seat, "order", ["strike", "recruit"] if len(ours) < 2 else ["strike"]) == "recruit":
        ours.append(Unit(1))
        return
    roll = dice.roll(4)
    if roll > 1 and odds[0]:
        target.health -= 1
        if target.health == 0:
            theirs.remove(target)
    if roll < 3:
        ours.pop()
    if bool(ours) != bool(theirs):
        state.win(state.seat if ours else 1 - state.seat)
