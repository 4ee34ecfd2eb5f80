"""A game with no choices, whose scores after each turn are written out. The best final score wins."""

from sim import kit

PLAYERS = kit.players(3)
SCRIPTS = (
    ((0, 0, 0), (2, 0, 0), (2, 3, 0), (3, 3, 0), (3, 4, 0), (3, 4, 5), (9, 4, 5)),
    ((0, 0, 0), (1, 0, 0), (1, 1, 0), (2, 1, 0), (2, 2, 0), (3, 2, 0), (3, 2, 1)),
    ((0, 0, 0), (0, 0, 1), (0, 0, 2), (0, 0, 3), (5, 0, 3), (5, 0, 3), (5, 5, 3)),
)


class Rules(kit.Rules):
    script: int = 0
    drawn: bool = False


class State(kit.State):
    pass


def moves(state, rules, legal):
    legal.add(0)


def play(state, rules, move, dice):
    state.end_turn()
    if state.turn == 6 and rules.drawn:
        state.end_in_draw()
    elif state.turn == 6:
        for seat in range(3):
            if score(state, rules, seat) == max(SCRIPTS[rules.script][6]):
                state.win(seat)


def score(state, rules, seat):
    return SCRIPTS[rules.script][state.turn][seat]
