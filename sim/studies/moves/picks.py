"""A *pick* is what a player can be banned from: one named move, or all the ways to take one card."""

from dataclasses import dataclass

import numpy as np

from sim.engine.labels import Name, text_of
from sim.engine.patterns import pattern_of
from sim.observers.moves import (
    BY_LOSERS,
    BY_WINNERS,
    CHOSEN,
    COLUMNS,
    FORCED,
    LOSERS,
    OFFERED,
    TURNS,
    WINNERS,
)
from sim.results.estimate import Estimate
from sim.results.metrics import Metric
from sim.results.tally import GROUPS
from sim.runner.job import BanPatterns
from sim.runner.total import Sums
from sim.stats import intervals
from sim.stats.intervals import ALPHA

OFFERS = Metric("offered.per_game", "Times offered in a game", "number", "move use", "some moves' offers")
CHOICES = Metric("chosen.per_game", "Times chosen in a game", "number", "move use", "some moves' choices")
PICK_RATE = Metric("pick_rate", "Chosen when offered", "share", "move use", "some moves' pick rates")
TURN = Metric("turn.mean", "Mean turn on which it is chosen", "turns", "move use", "some moves' mean turns")
BY_WINNER = Metric("chosen.per_winner", "Times chosen by a winner", "number", "move use", "winners' choices")
BY_LOSER = Metric("chosen.per_loser", "Times chosen by a loser", "number", "move use", "losers' choices")
USES = (OFFERS, CHOICES, PICK_RATE, TURN, BY_WINNER, BY_LOSER)
# These tell a choice from a move that was the only one on offer.
FREE_RATE = Metric("pick_rate.free", "Chosen when there was a choice", "share", "move use")
FORCED_MOVES = Metric("forced.per_game", "Times that it was the only move, in a game", "number", "move use")
FREE_USES = (FREE_RATE, FORCED_MOVES)


@dataclass(frozen=True, eq=False)
class Pick:
    name: Name
    ban: BanPatterns
    counts: np.ndarray  # By group, and by the columns of `MoveCounts`.
    among: Sums  # The games that they were counted in.

    @classmethod
    def each_move(cls, counted: Sums) -> list["Pick"]:
        return [cls(name, (pattern_of(name),), counts, counted) for name, counts in counted.named.items()]

    @classmethod
    def never(cls, name: Name, counted: Sums) -> "Pick":
        """A move that was not offered in these games."""
        return cls(name, (pattern_of(name),), np.zeros((GROUPS, COLUMNS), np.int64), counted)

    @property
    def label(self) -> str:
        return text_of(self.name)

    @property
    def free_offers(self) -> np.ndarray:
        """For each group of games, the times that it was offered beside something else."""
        return self.counts[:, OFFERED] - self.counts[:, FORCED]

    @property
    def free_choices(self) -> np.ndarray:
        return self.counts[:, CHOSEN] - self.counts[:, FORCED]

    def uses(self) -> dict[str, Estimate]:
        games, seats, counts = self.among.games_by_group, self.among["seats"], self.counts
        return {
            OFFERS.name: intervals.ratio(counts[:, OFFERED], games).clipped(0),
            CHOICES.name: intervals.ratio(counts[:, CHOSEN], games).clipped(0),
            PICK_RATE.name: self.share(counts[:, CHOSEN], counts[:, OFFERED]),
            TURN.name: intervals.ratio(counts[:, TURNS], counts[:, CHOSEN]).clipped(1),
            BY_WINNER.name: intervals.ratio(counts[:, BY_WINNERS], seats[:, WINNERS]).clipped(0),
            BY_LOSER.name: intervals.ratio(counts[:, BY_LOSERS], seats[:, LOSERS]).clipped(0),
        }

    def free_uses(self) -> dict[str, Estimate]:
        return {
            FREE_RATE.name: self.share(self.free_choices, self.free_offers),
            FORCED_MOVES.name: intervals.ratio(self.counts[:, FORCED], self.among.games_by_group).clipped(0),
        }

    def share(self, some: np.ndarray, whole: np.ndarray, alpha: float = ALPHA) -> Estimate:
        """A share of decisions. Those of one game are correlated, so there are no more trials than games."""
        return intervals.share(some, whole, min(int(whole.sum()), self.among.games), alpha)
