"""Pig: roll to build a pot, hold to bank it, lose it on a 1."""

from typing import Any

from sim import kit

PLAYERS = kit.players(1, 6, usual=2)
ROLL, HOLD = 0, 1


class Rules(kit.Rules):
    goal: int = kit.option(100, "Points that win", low=1, high=100_000)


class Events(kit.Events):
    bust: int = kit.event("A 1 was rolled, and the pot was lost")


class State(kit.State):
    banked: kit.PerSeat
    pot: int


def moves(state: State, rules: Rules, legal: kit.Legal) -> None:
    legal.add(ROLL)
    legal.add(HOLD)


def play(state: State, rules: Rules, move: int, dice: kit.Dice) -> None:
    if move == HOLD:
        state.banked[state.seat] += state.pot
        if state.banked[state.seat] >= rules.goal:
            state.win(state.seat)
    else:
        roll = dice.roll(6)
        if roll > 1:
            state.pot += roll
            return
        state.events.bust += 1
    state.pot = 0
    state.end_turn()


def score(state: State, rules: Rules, seat: int) -> int:
    return state.banked[seat]


@kit.move_name
def named(state: State, rules: Rules, move: int) -> tuple[str, str]:
    return "push", "roll" if move == ROLL else "hold"


def show_move(state: State, rules: Rules, move: int) -> str:
    return "roll" if move == ROLL else f"hold {state.pot}"


@kit.strategy(at=kit.option(20, "The pot at which it holds", low=1))
def hold(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice, params: Any) -> int:
    """Rolls until the pot is big enough, or would win."""
    return HOLD if state.pot >= min(params.at, rules.goal - state.banked[state.seat]) else ROLL
