"""Information-set Monte Carlo tree search, for any game.

Each rollout deals afresh what the mover cannot see, and rolls its own dice. So a node is not a position but
a line of play, as the seat that moves has heard it: nobody can reply to another's secret answer. As the moves
on offer after one line differ from rollout to rollout, a node is judged by how often it was offered, not by
how often its parent was visited.

The tree is a hash table in the search's scratch space, and a node is the place where its fields start.
"""

import math
from typing import Any

from sim import kit
from sim.kit.bits import wrapping_product
from sim.kit.dice import mix
from sim.kit.state import MOST_SEATS, TIMED_OUT

CHECKED = False
CLEARS_ITS_MEMORY = True  # At every move, so the engine need not before each game.
MOST_ROLLOUTS = 100_000

FIELDS = 4
KEY, MOVE, OFFERS, VISITS = range(FIELDS)  # A node's whole numbers. Its key is 0 while the place is free.
# Its fractions. PARENT is the node before it in the latest rollout. The last is no node's: see `mcts`.
MEAN, DOUBT, PARENT, CURIOSITY = range(FIELDS)
# Before the tree come each seat's worst and best reward so far, and its latest.
WORST, BEST, REWARD, TREE = (MOST_SEATS * part for part in range(4))
SECRETS = 0  # Among the whole numbers there, a digest of each seat's secret answers in this rollout.
ROOT = 1
SEAT_BITS = 4
SCATTER = kit.signed(0x9E3779B97F4A7C15)

HORIZON, LONGEST_ROLLOUT = 40, 1000  # A guide's play is worth following to the end, so it has the second.
ASKINGS = 8  # A guide that gives the same move so many times has a view.
SURE = 2.0  # The search overrules that view by so many standard errors, and no fewer.
PATIENCE = 8  # If this many rollouts all run that long, random play is going nowhere: the rest stop early.
HASTE = 1e-7  # What a winner loses for each turn taken: it decides only between lines that all win.
WIDE_LEAD = 10.0  # In an unfinished game, this lead is worth half as much as the largest.


def places(rollouts: int) -> int:
    """A rollout adds one node at most. In a table that is three quarters empty, look-ups are short."""
    count = 4
    while count < 4 * rollouts:
        count *= 2
    return count


@kit.generic(
    budget=lambda params: params.rollouts, memory=lambda params: TREE + FIELDS * places(params.rollouts)
)
@kit.strategy(
    rollouts=kit.option(200, "Games that it imagines for each move", low=1, high=MOST_ROLLOUTS),
    explore=kit.option(0.7, "How readily it tries moves that have done badly so far", low=0, high=100),
    horizon=kit.option(
        HORIZON, "Random moves after which a rollout is judged by the score", low=1, high=10_000
    ),
)
def mcts(
    state: kit.State, rules: kit.Rules, legal: kit.Legal, dice: kit.Dice, params: Any, search: kit.Search
) -> int:
    """Imagines many games, spends most of them on the moves that do best, and makes the one most tried."""
    if len(legal) == 1:
        return legal[0]
    ints, floats = search.ints, search.floats
    for node in range(TREE, len(ints), FIELDS):
        ints[node + KEY] = 0
    for seat in range(state.players):
        floats[WORST + seat], floats[BEST + seat] = math.inf, -math.inf
    longest, telling, logarithm = LONGEST_ROLLOUT, False, 0.0
    horizon = LONGEST_ROLLOUT if search.guide.present and params.horizon == HORIZON else params.horizon
    for rollout in range(1, params.rollouts + 1):
        # The urge to try a move that was offered so many times. It is worked out once, and by a series,
        # because the last digit of a library's logarithm differs between machines.
        floats[TREE + FIELDS * rollout + CURIOSITY] = params.explore * math.sqrt(logarithm)
        logarithm += 1 / (rollout + 0.5)

        imagined = search.imagine(state, dice)
        before = search.standing(imagined, state.seat)
        leaf = descend(imagined, rollout, dice, search)
        telling |= roll_out(imagined, state.seat, before, horizon, longest, dice, search)
        reward(imagined, state.turn, search)
        back_up(leaf, ints, floats)
        if rollout == PATIENCE and not telling:
            longest = 0
    move = most_tried(key_of(ROOT, 0, state.seat), legal, dice, ints, floats)
    return unless_advised(move, state, legal, dice, search) if search.guide.present else move


def key_of(heard: int, secrets: int, seat: int) -> int:
    """It is never 0. Two lines of play share a key about once in 2**59."""
    return kit.shl(heard ^ secrets, SEAT_BITS + 1) | 1 << SEAT_BITS | seat


def followed_by(line: int, move: int) -> int:
    """The digest of a line of play, with one more move."""
    return mix(mix(line ^ SCATTER) ^ move)


def find(key: int, move: int, ints: kit.Array) -> int:
    """The node for this move, or else the free place where it belongs."""
    last = len(ints) - TREE - FIELDS
    place = kit.shr(wrapping_product(kit.rotate(move, 24) ^ key, SCATTER), 36) & last
    while ints[TREE + place + KEY] and (ints[TREE + place + KEY] != key or ints[TREE + place + MOVE] != move):
        place = (place + FIELDS) & last
    return TREE + place


def descend(state: Any, rollout: int, dice: kit.Dice, search: kit.Search) -> int:
    """Play down the tree until the game ends or a new move is tried, and return the node reached."""
    ints, floats = search.ints, search.floats
    parent = heard = ROOT
    for seat in range(state.players):
        ints[SECRETS + seat] = 0
    while not state.ending:
        legal, key = search.moves(state), key_of(heard, ints[SECRETS + state.seat], state.seat)
        # Rewards may be wins or points, so exploring is scaled to the range that this seat has seen.
        scale = max(floats[BEST + state.seat] - floats[WORST + state.seat], HASTE)
        best, chosen, untried = -math.inf, 0, 0
        for move in legal:
            node = find(key, move, ints)
            if not ints[node + KEY]:
                legal[untried] = move
                untried += 1
                continue
            # No more than once a rollout, though a move may be listed twice.
            offers = ints[node + OFFERS] = min(ints[node + OFFERS] + 1, rollout)
            curiosity = floats[TREE + FIELDS * offers + CURIOSITY]
            promise = floats[node + MEAN] + scale * curiosity * floats[node + DOUBT]
            chosen = kit.pick(promise > best, node, chosen)
            best = max(best, promise)
        if untried:
            move = legal[dice.below(untried)]
            node = find(key, move, ints)
            ints[node + KEY], ints[node + MOVE], ints[node + OFFERS], ints[node + VISITS] = key, move, 1, 0
            floats[node + MEAN], floats[node + PARENT] = 0.0, parent
            search.play(state, move, dice)
            return node
        floats[chosen + PARENT], parent, move = parent, chosen, ints[chosen + MOVE]
        if state._secret:
            ints[SECRETS + state.seat] = followed_by(key, move)
        heard = followed_by(heard ^ state.seat, 0 if state._secret else move)
        search.play(state, move, dice)
    return parent


def roll_out(
    state: kit.State, seat: int, before: float, horizon: int, longest: int, dice: kit.Dice, search: kit.Search
) -> bool:
    """Play at random to the horizon, and on past it until there is something to judge by. Is there?

    A game may have no score, or one that is counted only at the end.
    """
    made = 0
    while True:
        made += search.play_out(state, dice, horizon)
        telling = state.ending != 0 or search.standing(state, seat) != before
        if telling or made >= longest:
            return telling


def reward(state: kit.State, first_turn: int, search: kit.Search) -> None:
    """Note what a rollout that stopped at `state` is worth to each seat."""
    floats = search.floats
    for seat in range(state.players):
        if search.for_score:
            worth = search.standing(state, seat)
        elif 0 < state.ending < TIMED_OUT:
            worth = search.result(state, seat) - HASTE * (state.turn - first_turn) * state.has_won(seat)
        else:
            lead = search.standing(state, seat)
            worth = search.result(state, seat) * (1 + lead / (abs(lead) + WIDE_LEAD))
        worth = worth if abs(worth) < math.inf else 0.0  # The engine refuses such a score in a real game.
        floats[REWARD + seat] = worth
        floats[WORST + seat] = min(floats[WORST + seat], worth)
        floats[BEST + seat] = max(floats[BEST + seat], worth)


def back_up(node: int, ints: kit.Array, floats: kit.Array) -> None:
    """Credit each move on the way to `node` with the reward of the seat that made it."""
    while node != ROOT:
        seat = ints[node + KEY] & (1 << SEAT_BITS) - 1
        ints[node + VISITS] += 1
        weight = 1 / ints[node + VISITS]
        floats[node + MEAN] += weight * (floats[REWARD + seat] - floats[node + MEAN])
        floats[node + DOUBT] = math.sqrt(weight)
        node = int(floats[node + PARENT])


def most_tried(key: int, legal: kit.Legal, dice: kit.Dice, ints: kit.Array, floats: kit.Array) -> int:
    """Ties go to the better mean, and then to chance."""
    best, chosen, ties = (0, -math.inf), legal[0], 0
    for move in legal:
        node = find(key, move, ints)
        record = (ints[node + VISITS], floats[node + MEAN]) if ints[node + KEY] else (0, -math.inf)
        if record > best:
            best, ties = record, 0
        if record == best:
            ties += 1
            chosen = move if dice.below(ties) == 0 else chosen
    return chosen


def unless_advised(move: int, state: Any, legal: kit.Legal, dice: kit.Dice, search: Any) -> int:
    """A few hundred rollouts cannot tell close moves apart, where a good guide can."""
    advised = search._advice(state, legal, dice)
    for _ in range(ASKINGS - 1):
        if advised == move or search._advice(state, legal, dice) != advised:
            return move
    ints, floats, key = search.ints, search.floats, key_of(ROOT, 0, state.seat)
    ours, theirs = find(key, move, ints), find(key, advised, ints)
    if not ints[theirs + KEY]:
        return advised
    widest = (floats[BEST + state.seat] - floats[WORST + state.seat]) / 2  # No deviation can be larger.
    error = widest * math.sqrt(1 / ints[ours + VISITS] + 1 / ints[theirs + VISITS])
    return move if floats[ours + MEAN] - floats[theirs + MEAN] > SURE * error else advised
