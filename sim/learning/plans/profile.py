"""What a player does in a game, as counts of its named moves, and what follows from those.

These figures decide what is trained next. So they are integers, or floats that are summed in a fixed order.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sim.engine import labels
from sim.engine.experiment import Experiment
from sim.engine.labels import Labels, Name
from sim.engine.loop import label_of
from sim.engine.match import Match
from sim.engine.observer import NUMBERS, Observer
from sim.engine.rule_functions import RuleFunction, functions_of
from sim.engine.seating import ready_labels
from sim.kit import layout
from sim.kit.state import MOST_SEATS
from sim.observers import block
from sim.observers.statistic import Statistic
from sim.replaying.move_names import learn_names

MOST_LABELS, MOST_MOVES = 2**16, 400  # Only the moves that are most often on offer are kept.
MOST_DECISIONS = 2**18
PILOT = 0.08  # This share of the games is played first, to see whether they fill the log.
WHOLE = 2**20  # A decision is shared among its options in these units.
# A move is neglected if it is made under so many times a game, and under this share of what chance would.
SELDOM, NEGLECT = 0.3, 0.5
USUAL = 0.5  # A move that marks a plan out is made at least so many times a game,
MARKED = 2.5  # and at least so many times as often as in another plan.
# Two plans differ if such moves are the first share of each one's decisions, or the second share of either's.
DISTINCT, MOSTLY_NEW = 0.2, 0.6
SHARED = 0.35  # They do not if this share of the decisions of each goes to the same new moves.
# They differ too if a choice that comes once a game, such as a faction, differs in this share of games.
ONCE, OTHER_CHOICE = 1.1, 0.45
# A fork's move is made at least so many times a game, but at under this share of its offers.
OPTIONAL, NEARLY_ALWAYS = 0.15, 0.9
COMPANION = 2.0  # A move goes with another if it is this much more common in that one's games.
FAVOURED = 0.4  # A favourite move is made so many times a game more than chance would make it.
MOST_MARKS = 12


class MoveLogger(Observer):
    labels: Labels
    offers: Any = NUMBERS  # This and the next two are indexed by the label's place.
    last_offered: Any = NUMBERS
    by_chance: Any = NUMBERS  # How often a player who chose at random would have made it, in `WHOLE`s.
    log: Any = NUMBERS  # For each decision, its game and seat as one number, and the place of its move.
    decisions: int
    whole_games: int  # The number of games that were logged to their ends.
    turns: int
    longest: int

    def decided(self, match: Match, move: int) -> None:
        if len(match.legal) < 2 or self.decisions == MOST_DECISIONS:
            return
        self.log[2 * self.decisions] = match.index * MOST_SEATS + match.state.seat
        self.log[2 * self.decisions + 1] = self.labels.place_of(label_of(match, move), match.index)
        self.decisions += 1
        for option in match.legal:
            place = self.labels.place_of(label_of(match, option), match.index)
            self.by_chance[place] += WHOLE // len(match.legal)
            self.offers[place] += self.last_offered[place] != self.decisions
            self.last_offered[place] = self.decisions

    def end(self, match: Match, number: int) -> None:
        if self.decisions < MOST_DECISIONS or not self.whole_games:
            self.whole_games += 1
            self.turns += match.state.turn + 1
            self.longest = max(self.longest, match.state.turn + 1)


class _Logging(Statistic):
    observer = MoveLogger

    @property
    def rule_functions(self) -> list[RuleFunction]:
        return functions_of(self.experiment).labelling

    def ready(self, observer: MoveLogger, match: Match, games: range) -> None:
        ready_labels(match, self.experiment)
        labels.make_room(observer.labels, MOST_LABELS)
        observer.offers, observer.last_offered, observer.by_chance = (
            layout.scratch("q", MOST_LABELS) for _ in range(3)
        )
        observer.log = layout.scratch("q", 2 * MOST_DECISIONS)


@dataclass(frozen=True)
class Fork:
    """A line of play that a player takes in some of its games, and not in others."""

    moves: tuple[int, ...]  # The move that tells those games apart, and then any that go with it.
    share: float  # The share of its games that take it.
    explains: float  # The share of the variance in all its counts of moves that it accounts for.


@dataclass(frozen=True)
class Profile:
    """Every figure is for one seat in one game, at a table of this player. Forced moves are left out."""

    names: Mapping[int, Name]  # This and the next two are keyed by the move's label.
    offered: Mapping[int, float]
    by_chance: Mapping[int, float]
    counts: np.ndarray  # A row for each seat of each game, and a column for each label in `offered`.
    turns: float
    longest: int

    @cached_property
    def made(self) -> dict[int, float]:
        totals = self.counts.sum(axis=0).tolist()
        return {label: total / len(self.counts) for label, total in zip(self.offered, totals, strict=True)}

    def neglects(self, label: int) -> bool:
        return self.made.get(label, 0.0) < min(SELDOM, NEGLECT * self.by_chance.get(label, math.inf))

    def plays_like(self, other: "Profile") -> bool:
        """A plan with something added is a variant of it. Another plan also gives something up."""
        for label in {**self.made, **other.made}:
            comes_once = max(side.offered.get(label, 0) for side in (self, other)) < ONCE
            if comes_once and abs(self.made.get(label, 0.0) - other.made.get(label, 0.0)) >= OTHER_CHOICE:
                return False
        less, more = sorted([self.novelty(other), other.novelty(self)])
        return less <= DISTINCT and more <= MOSTLY_NEW

    def departs_like(self, other: "Profile", first: "Profile") -> bool:
        """Whether they are built on the same moves, which the first plan neglects."""
        own, theirs = (
            {label: made for label, made in side.made.items() if first.neglects(label)}
            for side in (self, other)
        )
        shared = math.fsum(min(made, theirs.get(label, 0.0)) for label, made in own.items())
        return shared > SHARED * max(math.fsum(side.made.values()) for side in (self, other))

    def novelty(self, other: "Profile") -> float:
        """The share of its decisions that go to moves which the other makes far less often."""
        pairs = ((made, other.made.get(label, 0.0)) for label, made in self.made.items())
        excess = (made - theirs for made, theirs in pairs if made >= max(MARKED * theirs, theirs + OPTIONAL))
        return math.fsum(excess) / (math.fsum(self.made.values()) or 1.0)

    def marks(self, others: Sequence["Profile"]) -> list[int]:
        """The moves that it makes far more often than another does."""
        usual = {label: made for label, made in self.made.items() if made >= USUAL}
        theirs = {label: [other.made.get(label, 0.0) for other in others] for label in usual}
        excess = {
            label: made - mean
            for label, made in usual.items()
            if others and made >= max(MARKED * min(theirs[label]), NEGLECT * self.by_chance[label])
            if made > (mean := math.fsum(theirs[label]) / len(others))
        }
        return _greatest(excess)

    @property
    def favourites(self) -> list[int]:
        """The moves that it makes far more often than chance would."""
        excess = {label: made - self.by_chance[label] for label, made in self.made.items()}
        return _greatest({label: more for label, more in excess.items() if more >= FAVOURED})

    def is_a_blend_of(self, others: Sequence["Profile"]) -> bool:
        """Whether it makes each of the others' marks at times, and has no move of its own."""
        if len(others) < 2:
            return False
        marks = [other.marks([one for one in others if one is not other])[:1] for other in others]
        borrows = [
            (1 - NEARLY_ALWAYS) / 2 * other.made[label]
            <= self.made.get(label, 0.0)
            <= NEARLY_ALWAYS * other.made[label]
            for other, own in zip(others, marks, strict=True)
            for label in own
        ]
        invents = [
            made >= max(USUAL, MARKED * max(other.made.get(label, 0.0) for other in others))
            for label, made in self.made.items()
        ]
        return sum(borrows) >= 2 and not any(invents)

    def forks(self, most: int) -> list[Fork]:
        """Its optional moves, by how much of its play turns on each. No two share a move."""
        counts, every_label, rows = self.counts, list(self.offered), len(self.counts)
        totals, forks = counts.sum(axis=0), []
        variance = sum(rows * square - total**2 for square, total in _pairs((counts**2).sum(axis=0), totals))
        for column, label in enumerate(every_label):
            takes = counts[:, column] * rows > totals[column]
            taken = int(takes.sum())
            if not (taken and OPTIONAL <= self.made[label] <= NEARLY_ALWAYS * self.offered[label]):
                continue
            sums = _pairs(counts[takes].sum(axis=0), totals)
            between = sum((rows * within - taken * total) ** 2 for within, total in sums)
            companions = [
                other
                for other, (within, total) in zip(every_label, sums, strict=True)
                if other != label
                and within / taken >= max(USUAL, COMPANION * (total - within) / (rows - taken))
            ]
            forks.append(
                Fork((label, *companions), taken / rows, between / (taken * (rows - taken) * variance))
            )
        chosen: list[Fork] = []
        for fork in sorted(forks, key=lambda fork: -fork.explains):
            if not any({*fork.moves} & {*earlier.moves} for earlier in chosen):
                chosen.append(fork)
        return chosen[:most]

    def named(self, moves: Iterable[int]) -> list[str]:
        return [labels.text_of(self.names[label]) for label in moves]


def _greatest(excess: Mapping[int, float]) -> list[int]:
    return sorted(excess, key=lambda label: -excess[label])[:MOST_MARKS]


def _pairs(one: np.ndarray, other: np.ndarray) -> list[tuple[int, int]]:
    """Python's integers cannot overflow."""
    return list(zip(one.tolist(), other.tolist(), strict=True))


def profile_of(table: Experiment, games: int) -> Profile:
    """`table` has the same player in every seat."""
    # A table of players that put off the end fills the log in a few games, and the rest would be wasted.
    for played in (math.ceil(games * PILOT), games):
        logger = block.observe(table, [_Logging(table)], range(played), 1, None)[0]
        if logger.decisions == MOST_DECISIONS:
            break
    met, games = list(labels.met(logger.labels)), logger.whole_games
    offers, by_chance = (layout.as_array(row)[: len(met)] for row in (logger.offers, logger.by_chance))
    kept = np.argsort(-offers, kind="stable")[:MOST_MOVES]
    columns = np.full(len(met), -1)
    columns[kept] = range(len(kept))
    seats, places = layout.as_array(logger.log)[: 2 * logger.decisions].reshape(-1, 2).T
    wanted = (seats < games * MOST_SEATS) & (columns[places] >= 0)
    rows = seats // MOST_SEATS * table.players + seats % MOST_SEATS
    counts = np.zeros((games * table.players, len(kept)), np.int64)
    np.add.at(counts, (rows[wanted], columns[places[wanted]]), 1)
    return Profile(
        learn_names(table, logger.labels),
        {met[place]: int(offers[place]) / len(counts) for place in kept},
        {met[place]: int(by_chance[place]) / WHOLE / len(counts) for place in kept},
        counts,
        logger.turns / games,
        logger.longest,
    )
