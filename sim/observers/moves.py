"""How often, when and by whom each named move is offered and chosen."""

from collections import deque
from typing import Any

import numpy as np

from sim import kit
from sim.engine import labels
from sim.engine.labels import Labels, Name
from sim.engine.loop import label_of
from sim.engine.match import Match
from sim.engine.observer import NUMBERS, Observer
from sim.engine.rule_functions import RuleFunction, functions_of
from sim.engine.seating import ready_labels
from sim.kit import layout
from sim.kit.state import MOST_SEATS, WON
from sim.observers.statistic import Statistic
from sim.replaying import move_names
from sim.results.tally import GROUPS

ROOM = 2**12
# A move is *forced* where nothing of another name is on offer. `TURNS` sums those in which it was chosen.
OFFERED, CHOSEN, FORCED, TURNS, BY_WINNERS, BY_LOSERS, COLUMNS = range(7)
WINNERS, LOSERS = 0, 1


class MoveObserver(Observer):
    labels: Labels
    decision: int  # Decisions are numbered, so that two moves of one name count as one offer.
    last_offered: Any = NUMBERS  # For each label's place, this is the last decision at which it was offered.
    names_offered: int
    by_seat: Any = NUMBERS  # The times that each seat chose each move, in the current game.
    chosen: kit.Pile = kit.pile(ROOM * MOST_SEATS)  # The indices at which `by_seat` is not 0.
    sums: Any = NUMBERS  # These are indexed by the label's place, the group and the column.
    seats: Any = NUMBERS  # This counts the winning and the losing seats, in games that somebody won.

    def offered(self, match: Match) -> None:
        self.decision += 1
        self.names_offered = 0
        for move in match.legal:
            place = self.labels.place_of(label_of(match, move), match.index)
            if self.last_offered[place] != self.decision:
                self.last_offered[place] = self.decision
                self.names_offered += 1
                self.add(match, place, OFFERED, 1)

    def decided(self, match: Match, move: int) -> None:
        place = self.labels.place_of(label_of(match, move), match.index)
        self.add(match, place, CHOSEN, 1)
        self.add(match, place, FORCED, self.names_offered == 1)
        self.add(match, place, TURNS, match.state.turn + 1)
        at = place * MOST_SEATS + match.state.seat
        if not self.by_seat[at]:
            self.chosen.add(at)
        self.by_seat[at] += 1

    def end(self, match: Match, number: int) -> None:
        state = match.state
        if state.ending == WON:
            self.seats[2 * match.group + WINNERS] += kit.popcount(state.winners)
            self.seats[2 * match.group + LOSERS] += state.players - kit.popcount(state.winners)
        for at in self.chosen:
            if state.ending == WON:
                column = BY_WINNERS if state.has_won(at % MOST_SEATS) else BY_LOSERS
                self.add(match, at // MOST_SEATS, column, self.by_seat[at])
            self.by_seat[at] = 0
        self.chosen.clear()

    def add(self, match: Match, place: int, column: int, amount: int) -> None:
        self.sums[(place * GROUPS + match.group) * COLUMNS + column] += amount


class MoveCounts(Statistic):
    observer = MoveObserver

    @property
    def key(self) -> tuple[str, ...]:
        return ("moves",)

    @property
    def columns(self) -> dict[str, tuple[int, ...]]:
        return {"seats": (2,)}

    @property
    def rule_functions(self) -> list[RuleFunction]:
        return functions_of(self.experiment).labelling

    def ready(self, observer: MoveObserver, match: Match, games: range) -> None:
        super().ready(observer, match, games)
        ready_labels(match, self.experiment)
        labels.make_room(observer.labels, ROOM)
        observer.last_offered = layout.scratch("q", ROOM)
        observer.by_seat = layout.scratch("q", ROOM * MOST_SEATS)
        observer.sums = layout.scratch("q", ROOM * GROUPS * COLUMNS)

    def named(self, observer: MoveObserver) -> list[tuple[Name, np.ndarray]]:
        known = move_names.learn_names(self.experiment, observer.labels)
        sums = layout.as_array(observer.sums).reshape(ROOM, GROUPS, COLUMNS)
        return [(known[label], sums[place].copy()) for place, label in enumerate(labels.met(observer.labels))]

    def explain(self, index: int, error: Exception) -> None:
        if self.rule_functions:
            deque(move_names.names_offered(self.experiment, index), maxlen=0)
