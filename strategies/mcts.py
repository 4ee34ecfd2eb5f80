"""Information-set Monte Carlo tree search, for any game: UCT, with the proofs of Winands's MCTS-Solver.

Each rollout deals afresh what the mover cannot see, and rolls its own dice. So a node is not a position but
a line of play, as the seat that moves has heard it: nobody can reply to another's secret answer. As the moves
on offer after one line differ from rollout to rollout, UCB1 counts how often a node was offered, and not how
often its parent was visited.

A line in which no chance and no secret has had a part is *certain*, and only such a line can be proved. It is
proved once the game ends there, or a move after it is a proved win, or every move after it is proved.

The tree is a hash table in the search's scratch space, and a node is the place where its fields start.
"""

import math
from typing import Any

from sim import kit
from sim.kit.bits import popcount, wrapping_product
from sim.kit.dice import mix
from sim.kit.state import LOST, MOST_SEATS, TIMED_OUT, WON

CHECKED = False
CLEARS_ITS_MEMORY = True  # It does so at every move, so the engine need not before each game.
MOST_ROLLOUTS = 100_000

FIELDS = 6
# A node's integers. Its key is 0 while the place is free.
KEY, MOVE, OFFERS, VISITS, PROOF, HAS_PROVED_CHILD = range(FIELDS)
# Its floats. PARENT is the node before it in the latest rollout. EXPLORATION is no node's: see `mcts`.
MEAN, INVERSE_ROOT, PARENT, EXPLORATION = range(4)
# Before the tree come each seat's worst and best reward so far, and its latest.
WORST, BEST, REWARD, TREE = (MOST_SEATS * part for part in range(4))
SECRETS = 0  # Among the integers there, a digest of each seat's secret answers in this rollout.
ROOT = MOST_SEATS  # The root has only the last two integers, which lie after those digests.
NO_MOVES = 1  # The digest of the line that leads to the root.
SEAT_BITS = 4
SCATTER = kit.signed(0x9E3779B97F4A7C15)

# A proof is the winning seats, plus the ending times ENDING, plus the moves that are left times DEPTH.
ENDING, DEPTH = 2**MOST_SEATS, 2 ** (MOST_SEATS + 3)
SAMPLES = 48  # Where luck has a part, what comes about in so many tries running is taken to be sure.

HORIZON, LONGEST_ROLLOUT = 40, 1000  # A guide's play is worth following to the end, so it has the second.
# How far a guide is followed. A study replaces "auto" after a trial, and without one it plays the rollouts.
TRUSTS = ("auto", "moves", "rollouts", "none")
ITS_MOVES, NOTHING = TRUSTS.index("moves"), TRUSTS.index("none")
GUIDE_SAMPLES = 8  # A guide that gives the same move so many times is sure of it.
OVERRULING_ERRORS = 2.0  # The search overrules a trusted guide by so many standard errors, and no fewer.
PATIENCE = 8  # If this many rollouts all run that long, random play is going nowhere: the rest stop early.
TURN_PENALTY = 1e-7  # What a winner loses for each turn taken. It decides only between lines that all win.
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
    explore=kit.option(0.7, "How readily it tries moves that have done badly: UCT's c", low=0, high=100),
    horizon=kit.option(
        HORIZON, "Random moves after which a rollout is judged by the score", low=1, high=10_000
    ),
    trust=kit.option(
        "auto",
        "How far it follows its guide. With auto, a trial decides",
        choices=TRUSTS,
    ),
)
def mcts(
    state: kit.State, rules: kit.Rules, legal: kit.Legal, dice: kit.Dice, params: Any, search: kit.Search
) -> int:
    """Imagines many games, spends most of them on the moves that do best, and makes the one most tried."""
    if len(legal) == 1:
        return legal[0]
    place = -1 if search.for_score else winning_place(state, legal, -1, 0, dice, search)
    if place >= 0:
        return legal[place]
    ints, floats, guide = search.ints, search.floats, search.guide
    guide.present = guide.present and int(params.trust) != NOTHING
    for node in range(TREE, len(ints), FIELDS):
        ints[node + KEY] = 0
    for seat in range(state.players):
        floats[WORST + seat], floats[BEST + seat] = math.inf, -math.inf
    ints[ROOT + PROOF] = ints[ROOT + HAS_PROVED_CHILD] = 0
    longest, is_informative, logarithm = LONGEST_ROLLOUT, False, 0.0
    horizon = LONGEST_ROLLOUT if guide.present and params.horizon == HORIZON else params.horizon
    for rollout in range(1, params.rollouts + 1):
        # This is c × sqrt(ln n), for a move that was offered n times. It is worked out once, and by a series,
        # because the last digit of a library's logarithm differs between machines.
        floats[TREE + FIELDS * rollout + EXPLORATION] = params.explore * math.sqrt(logarithm)
        logarithm += 1 / (rollout + 0.5)

        luck = dice.position
        imagined = search.imagine(state, dice)
        is_certain = dice.position == luck and not (search.for_score or search.secrets.keepers)
        before = search.standing(imagined, state.seat)
        leaf = select_and_expand(imagined, rollout, is_certain, dice, search)
        is_informative |= roll_out(imagined, state.seat, before, horizon, longest, dice, search)
        note_rewards(imagined, state.turn, search)
        back_up(leaf, state.players, search)
        if rollout == PATIENCE and not is_informative:
            longest = 0
        if ints[ROOT + PROOF] and value_of(ints[ROOT + PROOF], state.seat, state.players, search) == 1:
            break
    move = best_move(state, legal, False, legal[0], dice, search)
    if guide.present and int(params.trust) == ITS_MOVES:
        move = unless_advised(move, state, legal, dice, search)
    if not search.for_score and surely_loses(state, move, dice, search):
        move = best_move(state, legal, True, move, dice, search)
    return move


def key_of(heard: int, secrets: int, seat: int) -> int:
    """It is never 0. Two lines of play share a key about once in 2**59."""
    return kit.shl(heard ^ secrets, SEAT_BITS + 1) | 1 << SEAT_BITS | seat


def followed_by(line: int, move: int) -> int:
    """The digest of a line of play, with one more move."""
    return mix(mix(line ^ SCATTER) ^ move)


def find(key: int, move: int, ints: kit.Array) -> int:
    """The node for this move, or else the free place where it belongs."""
    last = (len(ints) - TREE) // FIELDS - 1
    place = kit.shr(wrapping_product(kit.rotate(move, 24) ^ key, SCATTER), 38) & last
    node = TREE + FIELDS * place
    while ints[node + KEY] and (ints[node + KEY] != key or ints[node + MOVE] != move):
        place = (place + 1) & last
        node = TREE + FIELDS * place
    return node


def select_and_expand(state: Any, rollout: int, is_certain: bool, dice: kit.Dice, search: kit.Search) -> int:
    """Play down the tree by UCT until the game ends or a new move is tried, and return the node reached."""
    ints, floats = search.ints, search.floats
    parent, heard, is_new = ROOT, NO_MOVES, False
    for seat in range(state.players):
        ints[SECRETS + seat] = 0
    while not (state.ending or is_new):
        legal, key = search.moves(state), key_of(heard, ints[SECRETS + state.seat], state.seat)
        is_certain = is_certain and not state._secret
        node = proved_choice(parent, key, state, legal, search) if ints[parent + HAS_PROVED_CHILD] else 0
        # Rewards may be wins or points, so exploring is scaled to the range that this seat has seen.
        scale = max(floats[BEST + state.seat] - floats[WORST + state.seat], TURN_PENALTY)
        highest, untried = -math.inf, 0
        for place in range(0 if node else len(legal)):
            child = find(key, legal[place], ints)
            if not ints[child + KEY]:
                legal[untried] = legal[place]
                untried += 1
                continue
            # It counts no more than once a rollout, though a move may be listed twice.
            offers = ints[child + OFFERS] = min(ints[child + OFFERS] + 1, rollout)
            if ints[child + PROOF] and value_of(ints[child + PROOF], state.seat, state.players, search) == 0:
                continue
            exploration = floats[TREE + FIELDS * offers + EXPLORATION] * floats[child + INVERSE_ROOT]
            bound = floats[child + MEAN] + scale * exploration
            node = kit.pick(bound > highest, child, node)
            highest = max(highest, bound)
        if untried:
            move, is_new = legal[dice.below(untried)], True
            node = find(key, move, ints)
            ints[node + KEY], ints[node + MOVE], ints[node + OFFERS] = key, move, 1
            ints[node + VISITS] = ints[node + PROOF] = ints[node + HAS_PROVED_CHILD] = 0
            floats[node + MEAN] = 0.0
        floats[node + PARENT], parent, move = parent, node, ints[node + MOVE]
        if state._secret:
            ints[SECRETS + state.seat] = followed_by(key, move)
        heard, luck = followed_by(heard ^ state.seat, 0 if state._secret else move), dice.position
        search.play(state, move, dice)
        is_certain = is_certain and dice.position == luck
    # A draw is shared among the seats that are still in, which a proof does not record.
    is_told = state.ending == WON or state.ending == LOST or not state.eliminated
    if is_certain and 0 < state.ending < TIMED_OUT and is_told:
        ints[parent + PROOF] = state.winners + ENDING * state.ending
    return parent


def value_of(proof: int, seat: int, players: int, search: kit.Search) -> float:
    """What a proved line is worth to a seat. It is 1 for a whole win, and 0 for a loss."""
    winners, ending = proof & ENDING - 1, (proof & DEPTH - 1) // ENDING
    is_together = search.cooperative or players == 1
    if ending == WON:
        return (winners >> seat & 1) / (1 if is_together or search.has_teams else popcount(winners))
    return 0.0 if ending == LOST else 0.5 if is_together else 1 / players


def proved_choice(parent: int, key: int, state: Any, legal: kit.Legal, search: kit.Search) -> int:
    """The best child, if it is a proved win or if every child is proved, or else 0. That proves the parent.

    It does not if the mover may choose between equally good outcomes that are not alike to the others.
    """
    ints, chosen, best, is_open, is_ambiguous = search.ints, 0, (-1.0, 0), False, False
    for move in legal:
        child = find(key, move, ints)
        proof = ints[child + PROOF] if ints[child + KEY] else 0
        if not proof:
            is_open = True
            continue
        value = value_of(proof, state.seat, state.players, search)
        rank = value, proof // DEPTH * (1 if value == 0 else -1)  # A win is hurried, and a loss is put off.
        if value == best[0]:
            is_ambiguous |= (proof ^ ints[chosen + PROOF]) & DEPTH - 1 != 0 and state.players > 2
        elif value > best[0]:
            is_ambiguous = False
        if rank > best:
            chosen, best = child, rank
    if is_open and best[0] < 1:
        return 0
    if not is_ambiguous:
        ints[parent + PROOF] = ints[chosen + PROOF] + DEPTH
    return chosen


def roll_out(
    state: kit.State, seat: int, before: float, horizon: int, longest: int, dice: kit.Dice, search: kit.Search
) -> bool:
    """Play at random to the horizon, and on past it until there is something to judge by. Is there?

    A game may have no score, or one that is counted only at the end.
    """
    made = 0
    while True:
        made += search.play_out(state, dice, horizon)
        is_informative = state.ending != 0 or search.standing(state, seat) != before
        if is_informative or made >= longest:
            return is_informative


def note_rewards(state: kit.State, first_turn: int, search: kit.Search) -> None:
    """Note what a rollout that stopped at `state` is worth to each seat."""
    floats = search.floats
    for seat in range(state.players):
        if search.for_score:
            worth = search.standing(state, seat)
        elif 0 < state.ending < TIMED_OUT:
            worth = search.result(state, seat) - TURN_PENALTY * (state.turn - first_turn) * state.has_won(
                seat
            )
        else:
            lead = search.standing(state, seat)
            worth = search.result(state, seat) * (1 + lead / (abs(lead) + WIDE_LEAD))
        worth = worth if abs(worth) < math.inf else 0.0  # The engine refuses such a score in a real game.
        floats[REWARD + seat] = worth
        floats[WORST + seat] = min(floats[WORST + seat], worth)
        floats[BEST + seat] = max(floats[BEST + seat], worth)


def back_up(node: int, players: int, search: kit.Search) -> None:
    """Credit each move on the way to `node` with the reward of its seat. A proved win proves its parent."""
    ints, floats = search.ints, search.floats
    while node != ROOT:
        seat, parent = ints[node + KEY] & (1 << SEAT_BITS) - 1, int(floats[node + PARENT])
        proof = ints[node + PROOF]
        ints[node + VISITS] += 1
        weight = 1 / ints[node + VISITS]
        floats[node + MEAN] += weight * (floats[REWARD + seat] - floats[node + MEAN])
        floats[node + INVERSE_ROOT] = math.sqrt(weight)
        ints[parent + HAS_PROVED_CHILD] |= proof != 0
        if proof and not ints[parent + PROOF] and value_of(proof, seat, players, search) == 1:
            ints[parent + PROOF] = proof + DEPTH
        node = parent


def tier_of(node: int, state: Any, search: kit.Search) -> int:
    """It is positive for a proved win, and negative for a proved loss. A higher one is better."""
    proof = search.ints[node + PROOF] if search.ints[node + KEY] else 0
    value = value_of(proof, state.seat, state.players, search) if proof else 0.5
    return (
        MOST_ROLLOUTS - proof // DEPTH if value == 1 else proof // DEPTH - MOST_ROLLOUTS if value == 0 else 0
    )


def best_move(
    state: Any, legal: kit.Legal, must_be_safe: bool, otherwise: int, dice: kit.Dice, search: kit.Search
) -> int:
    """Proofs come first, and then the most visits. Ties go to the better mean, and then to chance."""
    ints, floats, key = search.ints, search.floats, key_of(NO_MOVES, 0, state.seat)
    best, chosen, ties = (-2 * MOST_ROLLOUTS, 0, -math.inf), otherwise, 0
    for move in legal:
        node = find(key, move, ints)
        tier = tier_of(node, state, search)
        record = (tier, ints[node + VISITS], floats[node + MEAN]) if ints[node + KEY] else (0, 0, -math.inf)
        if record < best or (must_be_safe and surely_loses(state, move, dice, search)):
            continue
        best, ties = record, ties + 1 if record == best else 1
        chosen = move if dice.below(ties) == 0 else chosen
    return chosen


def winning_place(
    state: Any, legal: kit.Legal, victim: int, copy: int, dice: kit.Dice, search: kit.Search
) -> int:
    """The place of a move that surely wins at once, for all that the mover knows, or else -1.

    The win must be one that the seat `victim` has no share in or, if that is -1, a whole one.
    """
    likely = -1
    for place in range(len(legal)):
        wins, is_certain = 0, False
        while wins < SAMPLES and not is_certain:
            luck = dice.position
            after = search.imagine(state, dice, copy)
            search.play(after, legal[place], dice)
            if after.ending != WON or not after.has_won(state.seat):
                break
            is_whole = value_of(after.winners + ENDING * WON, state.seat, state.players, search) == 1
            if after.has_won(victim) if victim >= 0 else not is_whole:
                break
            wins, is_certain = wins + 1, dice.position == luck
        if is_certain:
            return place
        likely = place if wins == SAMPLES and likely < 0 else likely
    return likely


def surely_loses(state: Any, move: int, dice: kit.Dice, search: kit.Search) -> bool:
    """Whether this move loses at once, or lets the next seat win at once, whatever the luck."""
    seat = state.seat
    is_on_its_own = not (search.cooperative or search.has_teams)
    for _ in range(SAMPLES):
        luck = dice.position
        after = search.imagine(state, dice)
        search.play(after, move, dice)
        is_certain = dice.position == luck
        if after.ending:
            is_lost = after.ending == LOST or (after.ending == WON and not after.has_won(seat))
        elif is_on_its_own and not after.is_in(seat):
            is_lost = True
        else:
            # In a copy, the next seat could act on a secret answer that it cannot know.
            can_reply = after.seat != seat and not (
                state._secret or (search.secrets.keepers and after.turn == state.turn)
            )
            is_lost = can_reply and winning_place(after, search.moves(after), seat, 1, dice, search) >= 0
        if is_certain or not is_lost:
            return is_lost
    return True


def unless_advised(move: int, state: Any, legal: kit.Legal, dice: kit.Dice, search: Any) -> int:
    """A few hundred rollouts cannot tell close moves apart, where a good guide can. A proof outranks it."""
    advised = search._advice(state, legal, dice)
    for _ in range(GUIDE_SAMPLES - 1):
        if advised == move or search._advice(state, legal, dice) != advised:
            return move
    ints, floats, key = search.ints, search.floats, key_of(NO_MOVES, 0, state.seat)
    ours, theirs = find(key, move, ints), find(key, advised, ints)
    if tier_of(ours, state, search) > tier_of(theirs, state, search):
        return move
    if not (ints[theirs + KEY] and ints[ours + KEY]):
        return advised
    widest = (floats[BEST + state.seat] - floats[WORST + state.seat]) / 2  # No deviation can be larger.
    error = widest * math.sqrt(1 / ints[ours + VISITS] + 1 / ints[theirs + VISITS])
    return move if floats[ours + MEAN] - floats[theirs + MEAN] > OVERRULING_ERRORS * error else advised
