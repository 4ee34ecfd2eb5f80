"""Telling early, from a sample of games, that a game has far more positions than a search could list.

It is the birthday problem. If n games are each stopped at the same move, among S positions, then about
n² / 2S of them or more must meet a position that another has met. Far fewer repeats show that S is larger.
"""

from contextlib import suppress
from functools import partial
from typing import Any

from sim import kit
from sim.engine import loop
from sim.engine.bridge.kernel import kernel
from sim.engine.experiment import Experiment
from sim.engine.match import Match
from sim.engine.seating import new_match
from sim.kit import layout, views
from sim.solving.counters import CounterReads
from sim.solving.identity import Identity, attach_identity, new_identity
from sim.solving.table import TABLE, new_table
from sim.system.threads import interruptibly

FIRST_STOP, STOPS = 6, 5  # Positions are noted after 6, 12, 24, 48 and 96 moves.
MOST_MOVES = 5_000_000
# If so many repeats are due, fewer than a quarter of them come less than once in ten million samples.
FEWEST_DUE = 40


class BirthdaySample(kit.Record):
    identity: Identity
    asks: bool
    seen: Any = TABLE
    games: kit.Array = kit.array(STOPS)  # How many reached each stop,
    repeats: kit.Array = kit.array(STOPS)  # and how many of those met a position that another had.


def surely_exceeds(
    positions: int, experiment: Experiment, reads: CounterReads, seating: int, moves: int
) -> bool:
    """Whether the experiment's players reach more positions than this, as about so many moves can show."""
    match = new_match(experiment, True)
    match.seed = 0
    sample: BirthdaySample = views.new(layout.shape_of(BirthdaySample))
    sample.identity, sample.asks = new_identity(experiment, reads), experiment.game.asks
    sample.seen = new_table(moves + (FIRST_STOP << STOPS))
    attach_identity(sample.identity, match, experiment, in_turns=False)
    with suppress(Exception):  # The search meets any failure too, and can say how it came about.
        interruptibly(partial(take_sample, sample, match, seating, moves))
    due = (games * games / (2 * positions) for games in sample.games)
    return any(
        count >= FEWEST_DUE and repeats < count / 4
        for count, repeats in zip(due, sample.repeats, strict=True)
    )


@kernel("the sample that tells a game's size")
def take_sample(sample: BirthdaySample, match: Match, seating: int, moves: int) -> int:
    state, index = match.state, seating
    while moves > 0:
        loop.forget(match)
        loop.begin(match, index)
        made = stop = 0
        while not state.ending and stop < STOPS and made < FIRST_STOP << STOPS:
            move = 0
            if not state._between_turns:
                loop.offer(match, state, match.rules)
                move = loop.decide(match, state, match.rules, match.seat_rngs[state.seat])
            loop.apply(match, state, match.rules, move)
            made += 1
            if made >= FIRST_STOP << stop and (state._between_turns or not sample.asks):
                low, high = sample.identity.of(state)
                count = sample.seen.count
                sample.games[stop] += 1
                sample.repeats[stop] += sample.seen.add(low, high ^ stop) < count
                stop += 1
        moves, index = moves - made - 1, index + match.seatings
    return 0
