"""A race: walk two spaces or roll the die, and send back any rival that you land on."""

from sim import kit

PLAYERS = kit.players(2, 4)
WALK, ROLL = 0, 1  # A move is a whole number.


class Rules(kit.Rules):
    """What you may change with --set, sweep or audit."""

    track: int = kit.option(30, "Spaces to the finish", low=6, high=1000)
    setback: int = kit.option(5, "Spaces that a bumped pawn goes back", low=0, high=10)
    finish: kit.Choice = kit.ruling("Must a pawn land on the finish exactly?", "any", "exact")


class Events(kit.Events):
    """What you want counted."""

    bump: int = kit.event("A pawn landed on a rival")


class State(kit.State):
    """All that changes during a game. `state.seat`, who is to move, comes with it."""

    space: kit.PerSeat  # A number for each seat, from 0.


def moves(state: State, rules: Rules, legal: kit.Legal) -> None:
    """Offer each move that may be made now."""
    legal.add(WALK)
    legal.add(ROLL)


def play(state: State, rules: Rules, move: int, dice: kit.Dice) -> None:
    """Make a move. All chance comes from `dice`."""
    space = state.space[state.seat] + (2 if move == WALK else dice.roll(6))
    if space > rules.track and rules.finish == "exact":
        space = 2 * rules.track - space  # It bounces back.
    for rival in range(state.players):
        if rival != state.seat and state.space[rival] == space:
            state.space[rival] = max(space - rules.setback, 0)
            state.events.bump += 1
    state.space[state.seat] = space
    if space >= rules.track:
        state.win(state.seat)
    state.end_turn()


# The rest is optional.


def score(state: State, rules: Rules, seat: int) -> int:
    """How well a seat is doing, for lead changes and the lookahead player."""
    return state.space[seat]


def show_move(state: State, rules: Rules, move: int) -> str:
    return "walk" if move == WALK else "roll"


@kit.strategy
def eager(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """Rolls, unless walking would finish."""
    return WALK if state.space[state.seat] + 2 == rules.track else ROLL
