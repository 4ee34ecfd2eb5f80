"""Each track and measure as games end: its sums by seat and by side, and its histogram."""

from typing import Any

import numpy as np

from sim import kit
from sim.engine.labels import Name
from sim.engine.loop import check_size
from sim.engine.match import Match, context_of
from sim.engine.observer import NUMBERS, Observer, add_points
from sim.engine.rule_functions import RuleFunction, functions_of
from sim.kit import layout
from sim.kit.primitives import call
from sim.kit.state import MOST_SEATS
from sim.kit.views import Function
from sim.observers.curves import read_tracks, side_of
from sim.observers.statistic import Statistic
from sim.observers.tracks import MOST_TRACKS, tracks_function, tracks_of
from sim.replaying.playthrough import Playthrough

# A histogram needs no range in advance, since a bin is a value rounded to three digits.
SMALLEST_POWER, POWERS, DIGITS = -6, 17, 1000  # Those digits are in units of ten to some power.
BINS = 2 * POWERS * DIGITS
_UNITS = tuple(float(f"1e{SMALLEST_POWER + power}") for power in range(POWERS))


def bin_of(value: float) -> int:
    power = 0
    while abs(value) >= (DIGITS - 0.5) * _UNITS[power]:
        power += 1
    return (2 * power + (value < 0)) * DIGITS + int(abs(value) / _UNITS[power] + 0.5)


def value_of(place: int) -> float:
    (power, negative), digits = divmod(place // DIGITS, 2), place % DIGITS
    return float(f"{'-' if negative and digits else ''}{digits}e{SMALLEST_POWER + power}")


class FinalObserver(Observer):
    read: Function
    tracks: int
    values: kit.Array = kit.array(MOST_TRACKS * MOST_SEATS, of=float)
    finals: Any = NUMBERS  # For each group and track, these sum each seat's values and then each side's.
    sides: Any = NUMBERS  # For each group, this counts the seats on each side.
    histograms: Any = NUMBERS  # The tracks' histograms come first, and then the measures'.

    def end(self, match: Match, number: int) -> None:
        state, seats = match.state, match.state.players
        call(self.read, state, match.rules, self.values)
        check_size(self.values, self.tracks * seats)
        for seat in range(seats):
            self.sides[2 * match.group + side_of(state, seat)] += 1
            for track in range(self.tracks):
                value, first = (
                    self.values[track * seats + seat],
                    (match.group * self.tracks + track) * (seats + 2),
                )
                add_points(self.finals, first + seat, value)
                add_points(self.finals, first + seats + side_of(state, seat), value)
                self.histograms[track * BINS + bin_of(value)] += 1
        for measure in range(match.measure_count):
            self.histograms[(self.tracks + measure) * BINS + bin_of(match.measures[measure])] += 1


class Finals(Statistic):
    observer = FinalObserver

    @property
    def key(self) -> tuple[str, ...]:
        return ("finals",)

    @property
    def columns(self) -> dict[str, tuple[int, ...]]:
        return {
            "finals": (len(tracks_of(self.experiment.game)), self.experiment.players + 2, 2),
            "sides": (2,),
        }

    @property
    def rule_functions(self) -> list[RuleFunction]:
        return [tracks_function(functions_of(self.experiment), len(tracks_of(self.experiment.game)))]

    @property
    def histograms(self) -> list[str]:
        game = self.experiment.game
        return [*(track.key for track in tracks_of(game)), *(f"measure.{name}" for name in game.measures)]

    def ready(self, observer: FinalObserver, match: Match, games: range) -> None:
        super().ready(observer, match, games)
        observer.read = self.rule_functions[0].bound_to(context_of(match))
        observer.tracks = len(tracks_of(self.experiment.game))
        observer.histograms = layout.scratch("q", len(self.histograms) * BINS)

    def named(self, observer: FinalObserver) -> list[tuple[Name, np.ndarray]]:
        counts, names = layout.as_array(observer.histograms), self.histograms
        return [
            (
                ("histogram", names[place // BINS], repr(value_of(place % BINS))),
                counts[place : place + 1].copy(),
            )
            for place in np.flatnonzero(counts).tolist()
        ]

    def explain(self, index: int, error: Exception) -> None:
        game = Playthrough(self.experiment, index)
        game.finish()
        read_tracks(game, tracks_of(self.experiment.game))
