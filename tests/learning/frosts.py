"""A game with all that format 2 added: tracks, parts, entries, seats, memory and a strategy to build on.

`format_2.player` was trained on it, so it must not be edited.
"""

from sim import kit

PLAYERS = kit.players(2)
SIDE, CLAIMS = 5, 6


class State(kit.State):
    crops = kit.array(SIDE, of=kit.array(SIDE, of=bool))
    owners: dict[tuple[int, int], kit.Seat]
    frost: int = kit.hidden()


def setup(state, rules, dice):
    state.frost = dice.below(SIDE)
    for x in range(SIDE):
        for y in range(SIDE):
            state.crops[x][y] = dice.chance(0.3)


def turn(state, rules, dice):
    plots = [(x, y) for x in range(SIDE) for y in range(SIDE) if (x, y) not in state.owners]
    state.owners[state.ask(state.seat, "claim", plots)] = state.seat
    state.frost = dice.below(SIDE)
    if len(state.owners) == CLAIMS:
        state.win(int(score(state, rules, 1) >= score(state, rules, 0)))


def score(state, rules, seat):
    return sum(
        state.crops[x][y] for (x, y), owner in state.owners.items() if owner == seat and x != state.frost
    )


def redeal(state, rules, seat, dice):
    state.frost = dice.below(SIDE)


@kit.strategy
def greedy(state, rules, legal, dice):
    """Takes the best plot of the first row, while there is one."""
    return max(legal, key=lambda plot: state.crops[plot[0]][plot[1]] - 2 * plot[0])
