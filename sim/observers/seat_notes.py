"""The part of the standard observer that reads tracks and splits, for tallies and for kept games."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from sim import kit
from sim.engine.experiment import Experiment
from sim.engine.labels import text_of
from sim.engine.loop import check_size
from sim.engine.match import Match, context_of
from sim.engine.observer import FRACTIONS, NUMBERS
from sim.engine.rule_functions import LEGAL, RuleFunction, RuleFunctions, functions_of
from sim.kit import layout
from sim.kit.codes import code_of
from sim.kit.primitives import call
from sim.kit.state import MOST_SEATS
from sim.kit.views import Function
from sim.observers.curves import read_tracks
from sim.observers.split_values import MarkedSplit, code_of_number, marked_splits, numbers_of
from sim.observers.tracks import MOST_TRACKS, tracks_function, tracks_of
from sim.replaying.playthrough import Playthrough
from sim.text.values import JOINER

END = code_of("\0end")  # It follows the codes of each cell.
MOST_IN_A_CELL = 40  # A cell has only the first so many values of a split, and then "…".


def has_set_up(match: Match) -> bool:
    """A game that asks may put questions to the players during its set-up."""
    return not match.blank._between_turns or match.state._between_turns != 0 or match.state.ending != 0


class SeatNotes(kit.Record):
    tracks: int  # How many there are to read. If none is wanted, it is 0.
    track_reader: Function
    values: kit.Array = kit.array(MOST_TRACKS * MOST_SEATS, of=float)
    kept_values: Any = FRACTIONS  # For each game of the block, if rows are kept.
    has_splits: bool
    setting_up: bool
    split_reader: Function
    code_count: int
    kept_codes: Any = NUMBERS
    codes: kit.Legal

    def start(self, match: Match) -> None:
        self.setting_up = True
        self.moved(match)

    def moved(self, match: Match) -> None:
        if self.setting_up and has_set_up(match):
            self.setting_up = False
            self.codes.clear()
            call(self.split_reader, match.state, match.rules, self.codes)
            for code in self.codes:
                self.kept_codes[self.code_count] = code
                self.code_count += 1

    def read_tracks(self, match: Match, number: int) -> None:
        count = self.tracks * match.state.players
        call(self.track_reader, match.state, match.rules, self.values)
        check_size(self.values, count)
        for place in range(count if self.kept_values else 0):
            self.kept_values[number * count + place] = self.values[place]


@dataclass(frozen=True)
class SeatReadings:
    """The side of `SeatNotes` in plain Python."""

    experiment: Experiment
    keeps_rows: bool

    @property
    def _track_count(self) -> int:
        tracks = tracks_of(self.experiment.game) if self.keeps_rows or self.experiment.is_tracked else ()
        return len(tracks) if any(track.kind != "score" for track in tracks) else 0

    @property
    def _splits(self) -> tuple[MarkedSplit, ...]:
        return marked_splits(self.experiment) if self.keeps_rows else ()

    @property
    def _cells(self) -> list[tuple[str, MarkedSplit]]:
        """The column of each cell that a game's splits fill, in the order in which they are read."""
        seats = [f".seat{seat + 1}" for seat in range(self.experiment.players)]
        return [
            (f"split.{split.name}{seat}", split)
            for split in self._splits
            for seat in (seats if split.is_of_a_seat else [""])
        ]

    @property
    def rule_functions(self) -> list[RuleFunction]:
        functions = functions_of(self.experiment)
        tracks = [tracks_function(functions, self._track_count)] if self._track_count else []
        return tracks + ([_splits_function(functions, self._splits)] if self._splits else [])

    def ready(self, notes: SeatNotes, match: Match, games: range) -> None:
        readers = [function.bound_to(context_of(match)) for function in self.rule_functions]
        notes.tracks, notes.has_splits = self._track_count, bool(self._splits)
        notes.kept_values = layout.scratch(
            "d", self.keeps_rows * len(games) * notes.tracks * self.experiment.players
        )
        room = sum(2 if split.is_numeric else 2 + MOST_IN_A_CELL for _, split in self._cells)
        notes.kept_codes = layout.scratch("q", len(games) * room)
        if notes.tracks:
            notes.track_reader = readers[0]
        if notes.has_splits:
            notes.split_reader = readers[-1]

    def rows(self, notes: SeatNotes, games: range) -> dict[str, np.ndarray]:
        if not self.keeps_rows:
            return {}
        seats, rows = self.experiment.players, self._split_rows(notes, games)
        values = layout.as_array(notes.kept_values).reshape(len(games), notes.tracks, seats)
        for place, track in enumerate(tracks_of(self.experiment.game)[: notes.tracks]):
            if track.kind != "score":
                rows |= {f"{track.key}.seat{seat + 1}": values[:, place, seat] for seat in range(seats)}
        return rows

    def _split_rows(self, notes: SeatNotes, games: range) -> dict[str, np.ndarray]:
        codes, cells = layout.as_array(notes.kept_codes)[: notes.code_count], self._cells
        ends = np.flatnonzero(codes == END)
        starts, rows = np.r_[0, ends[:-1] + 1], {}
        for place, (column, split) in enumerate(cells):
            first, last = starts[place :: len(cells)], ends[place :: len(cells)]
            if split.is_numeric:
                rows[column] = numbers_of(codes[first])
                continue
            values = [
                tuple(codes[lo:hi].tolist()) for lo, hi in zip(first.tolist(), last.tolist(), strict=True)
            ]
            met = {label: index for index, value in zip(games, values, strict=True) for label in value}
            names = split.names_of(self.experiment, met)
            texts = {value: _cell_text([text_of(names[label]) for label in value]) for value in set(values)}
            rows[column] = np.array([texts[value] for value in values], object)
        return rows

    def explain(self, index: int) -> None:
        for split in self._splits:
            split.labels_in(self.experiment, index)
        if self._track_count:
            game = Playthrough(self.experiment, index)
            game.finish()
            read_tracks(game, tracks_of(self.experiment.game))


def _cell_text(names: list[str]) -> str:
    return JOINER.join([*names[:MOST_IN_A_CELL], *["…"] * (len(names) > MOST_IN_A_CELL)])


def _nothing(state: Any, rules: Any, out: kit.Legal) -> None:
    pass


def _then(earlier: Any, split: MarkedSplit) -> Any:
    read, is_of_a_seat = split.reader(), split.is_of_a_seat
    code, most = (code_of_number, 1) if split.is_numeric else (code_of, MOST_IN_A_CELL + 1)

    def splits(state: Any, rules: Any, out: kit.Legal) -> None:
        earlier(state, rules, out)
        for seat in range(state.players if is_of_a_seat else 1):
            end = len(out) + most
            read(state, rules, seat, lambda value: out.add_if(len(out) < end, code(value)))  # noqa: B023
            out.add(END)

    return splits


@lru_cache(maxsize=64)
def _splits_function(rule_functions: RuleFunctions, splits: tuple[MarkedSplit, ...]) -> RuleFunction:
    function = _nothing
    for split in splits:
        function = _then(function, split)
    return rule_functions.reader("splits", function, LEGAL)
