"""Tallies made from arrays of games whose true figures are known."""

from collections import Counter

import numpy as np

from sim.results.tally import ENDINGS, GROUPS, WIN, Tally
from sim.stats.sample import Sample


def sample(winners, seats, turns=None, stalls=None, stride=1, **how):
    """`winners` holds each game's winning seat, from 0, or -1 for a draw. Player K sits in seat K."""
    ones = np.ones(len(winners), int)
    turns = ones * 9 if turns is None else turns
    stalls = ones * 0 if stalls is None else stalls
    sums = {"games": ones, "turns": turns, "decisions": turns, "choices": 2 * turns}
    sums |= {f"end.{ending}": ones * 0 for ending in ENDINGS} | {
        "end.win": winners >= 0,
        "end.draw": winners < 0,
    }
    sums |= {f"win.{who}{k + 1}": WIN * (winners == k) for who in ("seat", "player") for k in range(seats)}
    sums |= {"count.stall": stalls, "games.stall": stalls > 0}
    group = np.arange(len(winners)) // stride % GROUPS
    groups = np.transpose([np.bincount(group, column, GROUPS) for column in sums.values()])
    longest = (int(turns.max()), int(turns.argmax()))
    lengths = dict(Counter(turns.tolist()))
    return Sample(Tally(tuple(sums), groups.astype(int).astype(object), lengths, longest, {}, {}), **how)
