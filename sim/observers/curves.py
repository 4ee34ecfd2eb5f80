"""Each track by turn, for the winners and for the rest.

A game that is over keeps its final values at every later turn. So every game counts at every turn, and the
curves cannot bend merely because the short games have left.
"""

import math
from typing import Any

import numpy as np

from sim import kit
from sim.engine.labels import Name
from sim.engine.loop import LARGEST_SCORE, check_size
from sim.engine.match import Match, context_of
from sim.engine.observer import FRACTIONS, NUMBERS, Observer, add_points
from sim.engine.rule_functions import RuleFunction, functions_of
from sim.kit import layout, views
from sim.kit.primitives import call
from sim.kit.state import MOST_SEATS
from sim.kit.views import Function
from sim.observers.statistic import Statistic
from sim.observers.tracks import MOST_TRACKS, Track, followed, tracks_function
from sim.replaying.playthrough import Playthrough
from sim.results.tally import GROUPS

WINNERS, OTHERS, GAMES = range(3)
GOING, ENDED = 0, 1  # A value is that of a game still going at a turn, or of one that has just ended.
STEPS_TO_DOUBLE = 16


def turns_noted(most: int) -> list[int]:
    """The turns to sample: each at first, and then further apart. The last is past the end of any game."""
    turns = [0]
    while turns[-1] <= most:
        turns.append(turns[-1] + 2 ** max(0, (turns[-1] // STEPS_TO_DOUBLE).bit_length() - 1))
    return turns


class CurveObserver(Observer):
    read: Function
    tracks: int
    turns: Any = NUMBERS  # The turns at which the tracks are sampled.
    reached: int  # The number of those turns that the current game has reached.
    furthest: int  # The most of them that any game has reached.
    values: kit.Array = kit.array(MOST_TRACKS * MOST_SEATS, of=float)
    noted: Any = FRACTIONS  # The current game's samples, indexed by turn, track and seat.
    sums: Any = NUMBERS  # These are indexed by turn, group, `GOING` or `ENDED`, track and side.
    # For each turn and group, this counts the games that have just ended, and their seats on each side.
    ended: Any = NUMBERS

    def start(self, match: Match) -> None:
        self.reached = 0
        self.turn_ended(match, 0)

    def turn_ended(self, match: Match, turn: int) -> None:
        while not match.state.ending and match.state.turn >= self.turns[self.reached]:
            self.note(match)
            self.reached += 1

    def note(self, match: Match) -> None:
        count = self.tracks * match.state.players
        call(self.read, match.state, match.rules, self.values)
        check_size(self.values, count)
        for place in range(count):
            self.noted[self.reached * count + place] = self.values[place]

    def end(self, match: Match, number: int) -> None:
        state, at = match.state, 0
        self.note(match)
        for turn in range(self.reached + 1):
            first = (2 * (turn * GROUPS + match.group) + (turn == self.reached)) * self.tracks
            for track in range(self.tracks):
                for seat in range(state.players):
                    add_points(self.sums, 2 * (first + track) + side_of(state, seat), self.noted[at])
                    at += 1
        first = 3 * (self.reached * GROUPS + match.group)
        self.ended[first + GAMES] += 1
        for seat in range(state.players):
            self.ended[first + side_of(state, seat)] += 1
        self.furthest = max(self.furthest, self.reached)


def side_of(state: kit.State, seat: int) -> int:
    return kit.pick(state.has_won(seat), WINNERS, OTHERS)


class Curves(Statistic):
    observer = CurveObserver

    @property
    def key(self) -> tuple[str, ...]:
        return ("curves",)

    @property
    def tracks(self) -> tuple[Track, ...]:
        return followed(self.experiment.game)

    @property
    def rule_functions(self) -> list[RuleFunction]:
        return [tracks_function(functions_of(self.experiment), len(self.tracks))]

    def ready(self, observer: CurveObserver, match: Match, games: range) -> None:
        turns, tracks = turns_noted(self.experiment.max_turns), len(self.tracks)
        observer.read, observer.tracks = self.rule_functions[0].bound_to(context_of(match)), tracks
        observer.turns = layout.scratch("q", len(turns))
        layout.as_array(observer.turns)[:] = turns
        observer.noted = layout.scratch("d", len(turns) * tracks * self.experiment.players)
        observer.sums = layout.scratch("q", len(turns) * GROUPS * 8 * tracks)
        observer.ended = layout.scratch("q", len(turns) * GROUPS * 3)

    def named(self, observer: CurveObserver) -> list[tuple[Name, np.ndarray]]:
        turns = layout.as_array(observer.turns).tolist()
        sums = layout.as_array(observer.sums).reshape(len(turns), GROUPS, 2, observer.tracks, 2, 2)
        endings = layout.as_array(observer.ended).reshape(len(turns), GROUPS, 3)
        return [
            ((what, str(turns[place])), totals[place].copy())
            for place in range(observer.furthest + 1)
            for what, totals in (("curve", sums), ("ended", endings))
        ]

    def explain(self, index: int, error: Exception) -> None:
        game = Playthrough(self.experiment, index, stepwise=True)
        read_tracks(game, self.tracks)
        while not game.ending:
            turn = game.state.turn
            if game.is_between_turns:
                game.open_turn()
            else:
                game.legal()
                game.make(game.choose())
            if game.state.turn > turn and not game.ending:
                read_tracks(game, self.tracks)


def read_tracks(game: Playthrough, tracks: tuple[Track, ...]) -> None:
    """Read the tracks in plain Python, whose error says why one of them fails."""
    for track in tracks:
        for seat in range(game.state.players):
            value = game.attempt(
                f"reading {track.name}", track.read, views.clone(game.state), game.rules, seat
            )
            if not isinstance(value, int | float | np.number) or not math.fabs(value) <= LARGEST_SCORE:
                raise game.failure(
                    f"{track.name} gave {value!r}, which is no number within ±{LARGEST_SCORE:,.0f}."
                )
