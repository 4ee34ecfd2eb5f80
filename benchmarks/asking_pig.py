"""Pig written with `ask`: the same rules, events and player as sim/examples/pig.py, to be timed beside it."""

from typing import Any

from sim import kit

PLAYERS = kit.players(1, 6, usual=2)


class Rules(kit.Rules):
    goal: int = kit.option(100, "Points that win", low=1, high=100_000)


class Events(kit.Events):
    bust: int = kit.event("A 1 was rolled, and the pot was lost")


class State(kit.State):
    banked: kit.PerSeat
    pot: int


def turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    state.pot = 0
    while state.ask(state.seat, "push", ("roll", "hold")) == "roll":
        roll = dice.roll(6)
        if roll == 1:
            state.events.bust += 1
            return
        state.pot += roll
    state.banked[state.seat] += state.pot
    if state.banked[state.seat] >= rules.goal:
        state.win(state.seat)


def score(state: State, rules: Rules, seat: int) -> int:
    return state.banked[seat]


@kit.strategy(at=kit.option(20, "The pot at which it holds", low=1))
def hold(state: State, rules: Rules, legal: Any, dice: kit.Dice, params: Any) -> str:
    """Rolls until the pot is big enough, or would win."""
    enough = min(params.at, rules.goal - state.banked[state.seat])
    return "hold" if state.pot >= enough else "roll"
