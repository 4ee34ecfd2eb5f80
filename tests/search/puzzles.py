"""Tiny games whose best first move is known, each of which a faulty search would get wrong."""

from sim import kit

PLAYERS = kit.players(2, 3)
COMBINATION, NEEDLE = (2, 0, 1), 321 * 2**40
PUZZLES = (
    "gamble",
    "combination",
    "toss",
    "share",
    "haystack",
    "endless",
    "dawdle",
    "forced",
    "limbo",
    "slow",
)


class Rules(kit.Rules):
    puzzle: str = kit.option("gamble", choices=PUZZLES)
    luck: float = kit.option(0.7, low=0, high=1)


class State(kit.State):
    step: int
    points: kit.PerSeat


def moves(state, rules, legal):
    if rules.puzzle == "haystack":
        for move in range(-500, 500):
            legal.add(move * 2**40)
    else:
        for move in range(1 if rules.puzzle == "forced" else 3):
            legal.add(move)
        if rules.puzzle == "share":
            legal.add(0)  # A game may list a move twice, to make it likelier.


def play(state, rules, move, dice):
    if rules.puzzle == "gamble":
        state.win(0 if dice.chance((0.3, 0.8, 0.1)[move]) else 1)
    elif rules.puzzle == "combination":
        enter_digit(state, move)
    elif rules.puzzle == "toss":
        toss(state, rules, move, dice)
    elif rules.puzzle == "share":
        for seat in range((0, 0, 1)[move], (3, 2, 2)[move]):
            state.win(seat)
    elif rules.puzzle == "haystack":
        state.win(0 if move == NEEDLE else 1)
    elif rules.puzzle == "endless":
        state.points[state.seat] += 100 * (move == 1)
        state.end_turn()
    elif rules.puzzle == "limbo":
        state.end_turn()
    elif rules.puzzle == "slow":  # The first move decides it, but nothing shows that for 300 turns.
        state.step = state.step if state.turn else move
        state.end_turn()
        if state.turn == 300:
            state.win(0 if state.step == 1 else 1)
    elif rules.puzzle == "dawdle" and move != 2:
        state.end_turn(0)
    else:
        state.win(0)


def enter_digit(state, move):
    """Three moves by one seat win. Guessing is worse than the draw that move 1 offers at once."""
    if move == COMBINATION[state.step]:
        state.step += 1
        if state.step == len(COMBINATION):
            state.win(0)
    elif state.step == 0 and move == 1:
        state.end_in_draw()
    else:
        state.win(1)


def toss(state, rules, move, dice):
    """Take a draw, or with move 1 toss for who names the winner."""
    if state.turn:
        state.win(move % 2)
    elif move == 1:
        state.end_turn(0 if dice.chance(rules.luck) else 1)
    else:
        state.end_in_draw()


def score(state, rules, seat):
    return state.points[seat]
