"""How seats fare, counted separately for each value that the set-up gave them."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from sim import kit
from sim.engine.labels import Name
from sim.engine.loop import LARGEST_SCORE
from sim.engine.match import Match
from sim.engine.observer import NUMBERS, SHARES, add_points
from sim.engine.rule_functions import LEGAL, RuleFunction, RuleFunctions, functions_of
from sim.kit import layout
from sim.kit.codes import NONE, code_of
from sim.observers.finals import bin_of, value_of
from sim.observers.seat_notes import END
from sim.observers.setups import SplitCounts, SplitObserver
from sim.observers.split_values import MarkedSplit, marked_splits
from sim.results.tally import GROUPS

NUMBER = "\0number"  # The first part of the name of a value that is a number.
# Each column is a fixed-point sum, of two words. After these comes a count for each seat.
WINS, SCORE, MATCHED, FIRST_SEAT = range(4)


class SeatSetupObserver(SplitObserver):
    last_seen: Any = NUMBERS  # For each label's place, the last seat that it counted for, from 1.
    by_seat: Any = NUMBERS  # The sums over all games, indexed by group, seat and column.

    def end(self, match: Match, number: int) -> None:
        seats, seat, matched = match.state.players, 0, self.condition.holds(match)
        for code in self.decided_labels:
            if code == END:
                add_seat(self.by_seat, match.group * seats + seat, match, seat, matched)
                seat += 1
                continue
            place = self.labels.place_of(code, match.index)
            if self.last_seen[place] != number * seats + seat + 1:
                self.last_seen[place] = number * seats + seat + 1
                add_seat(self.sums, place * GROUPS + match.group, match, seat, matched)


def add_seat(sums: Any, row: int, match: Match, seat: int, matched: bool) -> None:
    state = match.state
    first = row * (FIRST_SEAT + state.players)
    sums[2 * (first + WINS)] += SHARES[kit.popcount(state.winners)] * state.has_won(seat)
    sums[2 * (first + MATCHED)] += matched
    sums[2 * (first + FIRST_SEAT + seat)] += 1
    add_points(sums, first + SCORE, match.scores[seat])


@dataclass(frozen=True)
class SeatSetupCounts(SplitCounts):
    observer = SeatSetupObserver
    room = 2**13
    way_to_fewer = "Let it return fewer, or a number, which is put into bands."

    @property
    def split(self) -> MarkedSplit:
        return next(split for split in marked_splits(self.experiment) if split.name == self.name)

    @property
    def key(self) -> tuple[str, ...]:
        return "by seat", self.name, repr(self.steps)

    @property
    def width(self) -> int:
        return FIRST_SEAT + self.experiment.players

    @property
    def columns(self) -> dict[str, tuple[int, ...]]:
        return {"by_seat": (self.experiment.players, self.width, 2), "choices": ()}

    @property
    def rule_functions(self) -> list[RuleFunction]:
        return [_labels_function(functions_of(self.experiment), self.split)]

    def ready(self, observer: SeatSetupObserver, match: Match, games: range) -> None:
        super().ready(observer, match, games)
        self.ready_labels(observer, match, 2 * self.width)
        observer.last_seen = layout.scratch("q", self.room)

    def named(self, observer: SeatSetupObserver) -> list[tuple[Name, np.ndarray]]:
        met = self.labels_met(observer)
        names: dict[int, Name]
        if self.split.is_numeric:
            names = {label: ("none",) if label == NONE else (NUMBER, repr(value_of(label))) for label in met}
        else:
            names = self.split.names_of(self.experiment, met)
        sums = layout.as_array(observer.sums).reshape(self.room, GROUPS, self.width, 2)
        return [(names[label], sums[place].copy()) for place, label in enumerate(met)]

    def explain(self, index: int, error: Exception) -> None:
        self.split.labels_in(self.experiment, index)


def _rounded(number: Any) -> int:
    """A number's label is its bin, which is its value to three digits. Not-a-number counts as None."""
    if number is None or number != number:
        return NONE
    return bin_of(max(-LARGEST_SCORE, min(float(number + 0), LARGEST_SCORE)))


@lru_cache(maxsize=64)
def _labels_function(rule_functions: RuleFunctions, split: MarkedSplit) -> RuleFunction:
    read, label = split.reader(), _rounded if split.is_numeric else code_of

    def seat_labels(state: Any, rules: Any, out: kit.Legal) -> None:
        for seat in range(state.players):
            read(state, rules, seat, lambda value: out.add(label(value)))
            out.add(END)

    return rule_functions.reader(f"split {split.name}", seat_labels, LEGAL)
