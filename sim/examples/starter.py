"""A race: walk two spaces or roll the die, and send back any rival that you land on."""

from typing import Any

from sim import kit

PLAYERS = kit.players(2, 4)


class Rules(kit.Rules):
    """What you may change with --set, sweep or audit."""

    track: int = kit.option(30, "Spaces to the finish", low=6, high=1000)
    setback: int = kit.option(5, "Spaces that a bumped pawn goes back", low=0, high=10)
    finish: kit.Choice = kit.ruling("Must a pawn land on the finish exactly?", "any", "exact")


class Events(kit.Events):
    """What you want counted."""

    bump: int = kit.event("A pawn landed on a rival")


class State(kit.State):
    """All that changes during a game. `state.seat`, whose turn it is, comes with it."""

    space: kit.PerSeat  # A number for each seat. Seats count from 0.


def turn(state: State, rules: Rules, dice: kit.Dice) -> None:
    """One whole turn. `state.ask` waits for a seat to choose, and all chance comes from `dice`."""
    me = state.seat
    steps = 2 if state.ask(me, "go", ("walk", "roll")) == "walk" else dice.roll(6)
    kit.tell("moves", steps, seat=me)  # For replays. It costs nothing in fast play.
    state.space[me] += steps
    if state.space[me] > rules.track and rules.finish == "exact":
        state.space[me] = 2 * rules.track - state.space[me]  # It bounces back.
    if state.space[me] >= rules.track:
        state.win(me)
    for rival in range(state.players):
        if rival != me and state.space[rival] == state.space[me]:
            bump(state, rules, rival, dice)


def bump(state: State, rules: Rules, rival: int, dice: kit.Dice) -> None:
    """Any function may ask, and any seat may be asked."""
    state.events.bump += 1
    gambles = state.ask(rival, "retreat", ("accept", "gamble")) == "gamble"
    state.space[rival] = max(state.space[rival] - (dice.roll(8) if gambles else rules.setback), 0)


# The rest is optional.


def score(state: State, rules: Rules, seat: int) -> int:
    """How well a seat is doing, for lead changes and the lookahead player."""
    return state.space[seat]


@kit.answers("go")  # It leaves any other question to chance.
@kit.strategy
def eager(state: State, rules: Rules, legal: Any, dice: kit.Dice) -> str:
    """Rolls, unless walking would finish."""
    return "walk" if state.space[state.seat] + 2 == rules.track else "roll"
