"""Pick the door with the prize. Only a `hint` tells which: the prize itself is hidden."""

from sim import kit

PLAYERS = kit.players(1, 2)


class Rules(kit.Rules):
    hint: float = kit.option(1.0, "The chance that the hint is true, and not a guess", low=0, high=1)
    shift: int = kit.option(0, "The prize is so many doors on from the hint", low=0, high=2)
    ends: bool = kit.option(True, "Whether a pick ends the game")
    breaks: bool = kit.option(False, "Whether the last door fails, late in a run")


class State(kit.State):
    prize: int = kit.hidden()
    hint: int


def turn(state, rules, dice):
    state.prize = dice.below(3)
    state.hint = (state.prize - rules.shift) % 3 if dice.chance(rules.hint) else dice.below(3)
    door = state.ask(state.seat, "door", range(3))
    if rules.breaks and door == state.prize == 2:
        raise ValueError("the door is stuck")
    if rules.ends and door == state.prize:
        state.win(state.seat)
    elif rules.ends and state.players == 1:
        state.lose_together()


def redeal(state, rules, seat, dice):
    state.prize = dice.below(3)


@kit.strategy
def cheat(state, rules, legal, dice):
    return state.prize
