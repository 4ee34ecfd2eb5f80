"""Claim plots of a field that is shuffled for each game, so that a plot's name says nothing of its worth."""

from sim import kit

PLAYERS = kit.players(2)
SIDE, TURNS = 6, 6


class State(kit.State):
    crops = kit.array(SIDE, of=kit.array(SIDE))
    owners: dict[tuple[int, int], kit.Seat]
    sealed: int = kit.hidden()


def setup(state, rules, dice):
    for x in range(SIDE):
        for y in range(SIDE):
            state.crops[x][y] = dice.below(10)


def turn(state, rules, dice):
    plots = [(x, y) for x in range(SIDE) for y in range(SIDE) if (x, y) not in state.owners]
    state.owners[state.ask(state.seat, "claim", plots)] = state.seat
    if len(state.owners) == TURNS:
        state.win(int(harvest(state, 1) >= harvest(state, 0)))


def harvest(state, seat):
    return sum(state.crops[x][y] for (x, y), owner in state.owners.items() if owner == seat)


@kit.strategy
def greedy(state, rules, legal, dice):
    return max(legal, key=lambda plot: state.crops[plot[0]][plot[1]])
