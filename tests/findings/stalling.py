"""A coin toss among roles, one of which spoils half of its games."""

from sim import kit

PLAYERS = kit.players(2, 3, usual=2)
ROLES = ("monk", "thief", "smith", "cook")


class Rules(kit.Rules):
    spoils: str = kit.option(
        "deadlock", "What the monk does to a game", choices=("deadlock", "timeout", "draw")
    )
    smith: float = kit.option(0.0, "The chance that a smith wins without a toss", low=0, high=1)


class State(kit.State):
    spoilt: bool


def setup(state, rules, dice):
    state.spoilt = any(state.role[seat] == "monk" for seat in range(state.players)) and dice.chance(0.5)


def moves(state, rules, legal):
    legal.add(0)


def play(state, rules, move, dice):
    winner = dice.below(state.players)
    for seat in range(state.players):
        if state.role[seat] == "smith" and dice.chance(rules.smith):
            winner = seat
    if not state.spoilt:
        state.win(winner)
    elif rules.spoils == "deadlock":
        state.end_in_deadlock()
    elif rules.spoils == "draw":
        state.end_in_draw()
    else:
        state.end_turn()
