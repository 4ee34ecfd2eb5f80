"""A player for any game that looks one move ahead."""

import math
from typing import Any

from sim import kit

CHECKED = False
# Players who will not give up a point can pass for ever, so late in a game it sometimes ignores the score.
LATE_TURN, RESTLESSNESS = 200, 0.1
# A move that costs nothing can look best for ever, so after this many choices it looks for the turn's end.
LONG_TURN = 100
TURN, CHOICES = range(2)  # What it remembers: the turn of its last choice, and how many it has made in it.


@kit.generic(budget=lambda params: params.samples, memory=lambda params: 2)
@kit.strategy(samples=kit.option(8, "How often it tries a move that depends on chance", low=1, high=10_000))
def lookahead(
    state: kit.State, rules: kit.Rules, legal: kit.Legal, dice: kit.Dice, params: Any, search: kit.Search
) -> int:
    """Wins at once if it can, or else makes the move that leaves it furthest ahead on the score."""
    if len(legal) == 1:
        return legal[0]
    if choices_in_turn(state, search.ints) > LONG_TURN:
        return way_out(state, legal, dice, search)
    restless = state.turn >= LATE_TURN and dice.chance(RESTLESSNESS)
    luck, own = dice.bits(), dice.position
    best, chosen, ties = (-math.inf, -math.inf), 0, 0
    for move in legal:
        result, standing = try_out(state, move, luck, dice, params.samples, search)
        worth = (result, 0.0 if restless else standing)
        dice.position = own
        if worth > best:
            best, ties = worth, 0
        if worth == best:
            # Always taking the first of equal moves could repeat it for ever, as in Pig with an empty pot.
            ties += 1
            chosen = move if dice.below(ties) == 0 else chosen
        own = dice.position
    return chosen


def choices_in_turn(state: kit.State, memory: kit.Array) -> int:
    memory[CHOICES] = memory[CHOICES] + 1 if memory[TURN] == state.turn else 1
    memory[TURN] = state.turn
    return memory[CHOICES]


def way_out(state: kit.State, legal: kit.Legal, dice: kit.Dice, search: kit.Search) -> int:
    """The best move that ends the turn, or any move if none does."""
    best, chosen = (-math.inf, -math.inf), dice.choice(legal)
    for move in legal:
        after = search.imagine(state, dice)
        search.play(after, move, dice)
        if after.turn > state.turn or after.is_over():
            result = 0.0 if search.for_score else search.result(after, state.seat)
            worth = (result, search.standing(after, state.seat))
            if worth > best:
                best, chosen = worth, move
    return chosen


def try_out(
    state: kit.State, move: int, luck: int, dice: kit.Dice, samples: int, search: kit.Search
) -> tuple[float, float]:
    """The mover's mean result and mean standing after `move`. Every move meets the same `luck`."""
    result = standing = 0.0
    for sample in range(samples):
        start = dice.position = luck ^ kit.shl(sample, 40)
        after = search.imagine(state, dice)
        search.play(after, move, dice)
        # Running means, since a sum of equal samples, once divided, may not tie with a single one.
        if not search.for_score:
            result += (search.result(after, state.seat) - result) / (sample + 1)
        standing += (search.standing(after, state.seat) - standing) / (sample + 1)
        if dice.position == start:  # No chance came into it.
            break
    return result, standing
