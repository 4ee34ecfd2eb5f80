"""Reading the standard observer's sums as a tally, and its notes on each game as rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from sim.engine.experiment import Experiment
from sim.engine.match import Match
from sim.engine.rule_functions import RuleFunction
from sim.kit import layout, views
from sim.kit.shapes import Struct
from sim.kit.state import MOST_SEATS, TIMED_OUT
from sim.loading.game import MOST_EVENTS
from sim.observers.seat_notes import SeatReadings
from sim.observers.standard import Group, StandardObserver, TallyKind, columns_of, recounts_of, tally_columns
from sim.observers.statistic import Statistic
from sim.results.tally import ENDINGS, ENDLESS_TURN, EXAMPLES, GROUPS, POINT, TIMED_GAMES, Tally


@dataclass(frozen=True)
class StandardCounts(Statistic):
    keeps_rows: bool = False
    keeps_seats: bool = False  # Whether those rows have the splits, and each seat's tracks.

    observer = StandardObserver

    @cached_property
    def _seats(self) -> SeatReadings:
        return SeatReadings(self.experiment, self.keeps_seats)

    @property
    def rule_functions(self) -> list[RuleFunction]:
        return self._seats.rule_functions

    def explain(self, index: int, error: Exception) -> None:
        self._seats.explain(index)

    def ready(self, observer: StandardObserver, match: Match, games: range) -> None:
        game, seats = self.experiment.game, self.experiment.players
        rows = len(games) if self.keeps_rows else 0
        observer.events = len(game.events)
        observer.turns, observer.outcomes = layout.scratch("q", len(games)), layout.scratch("q", len(games))
        observer.kept_numbers = layout.scratch("q", rows * (len(game.events) + seats))
        observer.kept_fractions = layout.scratch("d", rows * (seats + len(game.measures)))
        self._seats.ready(observer.seats, match, games)

    def tally(self, observer: StandardObserver, games: Sequence[int]) -> Tally:
        turns = layout.as_array(observer.turns)
        longest = int(turns.argmax())
        kinds = dict(enumerate(self.experiment.game.events))
        timed = {
            name: _counts(layout.as_array(observer.event_turns[kind]), 1)
            for kind, name in kinds.items()
            if games[0] < TIMED_GAMES
        }
        kinds |= {MOST_EVENTS + place: f"end.{ending}" for place, ending in enumerate(ENDINGS)}
        examples = {name: tuple(observer.examples[kind]) for kind, name in kinds.items()}
        if examples["end.timeout"]:
            timed_out = layout.as_array(observer.outcomes) >> MOST_SEATS == TIMED_OUT
            endless = np.flatnonzero(timed_out & (turns < self.experiment.max_turns))
            examples[ENDLESS_TURN] = tuple(games[number] for number in endless[:EXAMPLES])
        return Tally(
            tally_columns(self.experiment),
            self._groups(observer),
            _counts(np.bincount(turns), 0),
            (int(turns[longest]), games[longest]),
            {name: indices for name, indices in examples.items() if indices},
            {name: counts for name, counts in timed.items() if counts},
            self._recounts(observer),
        )

    def _recounts(self, observer: StandardObserver) -> dict[str, np.ndarray]:
        words = views.raw(observer.groups).view(np.int64).reshape(GROUPS, -1)
        names, places = _recount_places(TallyKind.of(self.experiment))
        sums = words[:, places]
        return {names[column]: sums[:, column].astype(object) for column in np.flatnonzero(sums.any(axis=0))}

    def _groups(self, observer: StandardObserver) -> np.ndarray:
        places, points = _places(TallyKind.of(self.experiment))
        words = views.raw(observer.groups).view(np.int64).reshape(GROUPS, -1)
        groups = words[:, places].astype(object)
        parts = words[:, [places[column] + 1 for column in points]].astype(object)
        groups[:, points] = groups[:, points] * POINT + parts
        return groups

    def rows(self, observer: StandardObserver, games: range) -> dict[str, np.ndarray]:
        experiment = self.experiment
        game, seats = experiment.game, range(experiment.players)
        index, outcomes = np.arange(games.start, games.stop), layout.as_array(observer.outcomes)
        numbers = layout.as_array(observer.kept_numbers).reshape(len(games), -1)
        fractions = layout.as_array(observer.kept_fractions).reshape(len(games), -1)
        sitting = np.array(experiment.orders, np.int8)[index % experiment.seatings] + 1
        rows = {
            "index": index,
            "ending": np.array(ENDINGS, object)[(outcomes >> MOST_SEATS) - 1],
            "turns": layout.as_array(observer.turns),
        }
        rows |= {f"won.seat{seat + 1}": (outcomes >> seat & 1).astype(bool) for seat in seats}
        rows |= {f"player.seat{seat + 1}": sitting[:, seat] for seat in seats}
        if game.roles:
            rows |= {
                f"role.seat{seat + 1}": np.array(game.roles, object)[numbers[:, len(game.events) + seat]]
                for seat in seats
            }
        if game.has("score"):
            rows |= {f"score.seat{seat + 1}": fractions[:, seat] for seat in seats}
        rows |= {f"count.{event}": numbers[:, place] for place, event in enumerate(game.events)}
        rows |= {
            f"measure.{name}": fractions[:, len(seats) + place] for place, name in enumerate(game.measures)
        }
        return rows | self._seats.rows(observer.seats, games)


@lru_cache(maxsize=64)
def _places(kind: TallyKind) -> tuple[list[int], list[int]]:
    """Which word of a group holds each column, and which columns are `Points`, of two words."""
    located = [_locate(path) for path in columns_of(kind).values()]
    points = [column for column, (_, shape) in enumerate(located) if isinstance(shape, Struct)]
    return [place for place, _ in located], points


@lru_cache(maxsize=64)
def _recount_places(kind: TallyKind) -> tuple[list[str], list[int]]:
    paths = recounts_of(kind)
    return list(paths), [_locate(path)[0] for path in paths.values()]


def _locate(path: Sequence[Any]) -> tuple[int, Any]:
    """The word of a group at which this path ends, and the shape that lies there."""
    offset = 0
    shape: Any = layout.shape_of(Group)
    for step in path:
        if isinstance(step, str):
            start, shape = shape.members[step]
        else:
            start, shape = step * shape.item.size, shape.item
        offset += start
    return offset // 8, shape


def _counts(bins: np.ndarray, first: int) -> dict[int, int]:
    used = np.flatnonzero(bins)
    return dict(zip((used + first).tolist(), bins[used].tolist(), strict=True))


def conformed(tally: Tally, experiment: Experiment) -> Tally | None:
    """A saved tally with just the columns that the experiment counts now, or None if it lacks some."""
    paths = columns_of(TallyKind.of(experiment))
    # Where players keep their seats, a player's score and its seat's are one sum.
    saved = {path: tally.columns.index(name) for name, path in paths.items() if name in tally.columns}
    if not saved.keys() >= set(paths.values()):
        return None
    return replace(
        tally, columns=tuple(paths), groups=tally.groups[:, [saved[path] for path in paths.values()]]
    )
