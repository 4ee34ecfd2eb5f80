"""Reading a spreadsheet of real games."""

import difflib
import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeGuard

from sim.errors import BadInput
from sim.kit.state import MOST_SEATS
from sim.loading.game import Game
from sim.results.wording import counted, some
from sim.sheets import Column, FileSettings, formats, numerals
from sim.sheets.cell_conventions import Conventions
from sim.sheets.cells import value_of
from sim.sheets.column_matching import header_key, without_unit
from sim.sheets.header import Header, find_header, with_header
from sim.sheets.model import Cell, Row, Unreadable, error_at, quoted
from sim.sheets.settings import Flags
from sim.text import names
from sim.text.values import Domain, Value, spelt

MOST_PLAYTESTS, MOST_NAMED = 10_000, 6
SEATS = range(1, MOST_SEATS + 1)


def _column(name: str, *headers: str) -> Column:
    return Column(name, Domain(str), "", (name, *headers))


PLAYERS = _column("players", "player count", "number of players", "no of players", "num players", "seats")
WINNER = _column("winner", "winner seat", "winner's seat", "winning seat", "winners", "won by", "result")
TURNS = _column("turns", "number of turns", "no of turns", "total turns", "turn count", "num turns")
SCORES = [
    _column(
        f"score {seat}",
        *(
            header
            for who in (f"seat {seat}", f"player {seat}", f"p{seat}", str(seat))
            for what in ("score", "points", "vp")
            for header in (f"{what} {who}", f"{who} {what}")
        ),
    )
    for seat in SEATS
]
# Such a column holds either that seat's scores or the names of those who sat there.
SITTERS = [_column(f"seat {seat}", f"player {seat}", f"p{seat}", f"name {seat}") for seat in SEATS]
COLUMNS = [PLAYERS, WINNER, TURNS, *SCORES, *SITTERS]

_UNKNOWN = re.compile(r"[-‐‑‒–—―−?]*|n/?a", re.IGNORECASE)
_SUMMARY = re.compile(r"((grand )?totals?|sum|averages?|avg|means?|medians?)\b.*|#.*[a-z].*", re.IGNORECASE)
_SEAT = re.compile(
    r"(?:seats?|players?|p|#)?\s*(-?\d+)(?:st|nd|rd|th|\.0+)?(?:\s*(?:seat|player))?", re.IGNORECASE
)
_NOBODY = ("draw", "drawn", "tie", "tied", "none", "nobody", "loss", "lost", "lose", "no", "false")
_EVERYONE = ("win", "won", "yes", "true", "all", "everyone")


@dataclass(frozen=True)
class Playtest:
    """One real game. What was not recorded is NaN, or None."""

    players: int
    turns: float
    winners: int | None  # A bit for each seat that won.
    scores: tuple[float, ...]


@dataclass(frozen=True)
class Playtests:
    games: list[Playtest]
    account: str  # What was read, in a sentence.
    warning: str  # What was not, if anything.


def read_playtests(path: str, game: Game, players: int | None, given: FileSettings) -> Playtests:
    """`players` is for the rows that do not give their number."""
    file, flags = formats.open_file(formats.contents(path), path, given), Flags()
    with file.explaining_errors(flags, given.sheet):
        sheets = with_header(file.sheets(given.sheet), given.header)
        header = find_header(
            sheets, COLUMNS, path, flags, "players, winner, turns, score 1, score 2 and so on"
        )
        _refuse_near_misses(header)
        rows, skipped = _rows_of_games(header)
        reader = _RowReader(header, rows, game, players)
        games = [reader.playtest(*row) for row in rows]
    source = os.path.basename(path) + header.sheet.name.removeprefix(path)
    read = [quoted(header.cells[place]) for place in sorted(header.places.values())]
    account = f"Read {counted(len(games), 'playtest')} from {source}, by {names.listed(read, 'and')}."
    columns, numbers = list(map(quoted, header.extra.values())), list(map(str, skipped))
    left_out = [
        f"{noun}{'s' * (len(items) > 1)} {some(items, MOST_NAMED)}"
        for noun, items in (("the column", columns), ("row", numbers))
        if items
    ]
    warning = f"Left out of {source}: {', and '.join(left_out)}." if left_out else ""
    return Playtests(games, account, warning)


def _refuse_near_misses(header: Header) -> None:
    absent = [column for column in COLUMNS if column not in header.places and column not in SITTERS]
    spellings = {header_key(text): column.name for column in absent for text in column.headers}
    for place, text in header.extra.items():
        key = header_key(without_unit(text))
        if (seat := re.search(r"\d+", key)) and key.replace(seat[0], "1") in _SPELLINGS_OF_SEAT_1:
            why = f"there is no seat {int(seat[0])}. Seats count from 1, in the order of play."
            raise error_at(header.sheet.name, header.number, f"{quoted(text)}: {why}", place)
        alike = [other for other in spellings if re.findall(r"\d+", other) == re.findall(r"\d+", key)]
        if near := difflib.get_close_matches(key, alike, 1, 0.8):
            why = f"{quoted(text)} is not a column. Did you mean {spellings[near[0]]!r}? If not, rename it."
            raise error_at(header.sheet.name, header.number, why, place)


_SPELLINGS_OF_SEAT_1 = {header_key(text) for text in (*SCORES[0].headers, *SITTERS[0].headers)}


def _rows_of_games(header: Header) -> tuple[list[Row], list[int]]:
    """The rows that are games, and the numbers of those that are totals, comments or the header again."""
    rows, skipped = [], []
    for number, cells in header.sheet.rows:
        picked = [header.pick(cells, column) for column in header.places]
        first = next((cell for cell in cells if cell != ""), "")
        is_summary = isinstance(first, str) and _SUMMARY.fullmatch(first) and first == cells[0]
        if is_summary or cells == header.cells or all(cell == "" for cell in picked):
            skipped.append(number)
        elif header.sheet.separator and any(cell != "" for cell in cells[len(header.cells) :]):
            why = f"the row is longer than the header. Quote a value that holds {header.sheet.separator!r}."
            raise error_at(header.sheet.name, number, why, len(header.cells))
        else:
            rows.append((number, cells))
        if len(rows) > MOST_PLAYTESTS:
            raise error_at(header.sheet.name, number, f"there may be at most {MOST_PLAYTESTS:,} playtests.")
    if not rows:
        raise error_at(header.sheet.name, header.number, "there are no games below this header.")
    return rows, skipped


class _RowReader:
    def __init__(self, header: Header, rows: list[Row], game: Game, players: int | None) -> None:
        self.header, self.game, self.players = header, game, players
        cells = {column: [header.pick(row, column) for _, row in rows] for column in header.places}
        texts = [
            cell for column in (*SCORES, *SITTERS) for cell in cells.get(column, ()) if isinstance(cell, str)
        ]
        marks = numerals.decimal_marks(texts) or ("" if header.sheet.separator == ";" else ".")
        self.conventions = {column: Conventions.of(own, marks) for column, own in cells.items()}
        sitters = [
            spelt(cell) for column in SITTERS for cell in cells.get(column, ()) if self._is_filled(cell)
        ]
        numbers = sum(bool(re.fullmatch(r"[-+−]?[\d.,]+", text)) for text in sitters)
        has_scores = any(column in cells for column in SCORES)
        self.scores = SITTERS if 2 * numbers > len(sitters) and not has_scores else SCORES

    @staticmethod
    def _is_filled(cell: Cell) -> TypeGuard[Value]:
        return not isinstance(cell, Unreadable) and not _UNKNOWN.fullmatch(spelt(cell))

    def playtest(self, number: int, cells: list[Cell]) -> Playtest:
        self.number, self.cells = number, cells
        players = self._players()
        for seat, column in (*enumerate(SCORES, 1), *enumerate(SITTERS, 1)):
            if seat > players and self._text(column):
                raise self._no_such_seat(seat, players, column)
        scores = tuple(self._number(column, Domain(float)) for column in self.scores[:players])
        return Playtest(players, self._number(TURNS, Domain(int, 0)), self._winners(players), scores)

    def _players(self) -> int:
        game = self.game
        if self._text(PLAYERS):
            listed = [name for name in re.split(r"[,;/&+]| and ", self._text(PLAYERS)) if name.strip()]
            is_list = len(listed) > 1 and not any(name.strip().isdigit() for name in listed)
            players = len(listed) if is_list else int(self._number(PLAYERS, Domain(int)))
            if not game.fewest <= players <= game.most:
                span = f"{game.fewest} to {game.most}" if game.fewest < game.most else game.most
                raise self._error(PLAYERS, f"{game.name} is for {span} players, not {players}.")
            return players
        seated = [seat for seat in SEATS if self._text(SCORES[seat - 1]) or self._text(SITTERS[seat - 1])]
        is_whole = len(seated) > 1 and seated[-1] == len(seated) and game.fewest <= len(seated)
        return self.players or (min(len(seated), game.most) if is_whole else game.usual)

    def _winners(self, players: int) -> int | None:
        text, together = self._text(WINNER), self.game.cooperative or players == 1
        if not text:
            return None
        listed = [name.strip() for name in re.split(r"[,;/&+]| and ", self._text(PLAYERS))]
        sitters = [self._text(column) for column in SITTERS[:players]] if self.scores is SCORES else []
        sitters = sitters if any(sitters) or len(listed) != players or players == 1 else listed
        if not names.find(text, sitters):
            if names.fold(text) in _NOBODY:
                return 0
            if together and names.fold(text) in _EVERYONE:
                return 2**players - 1
        winners = sum({1 << seat - 1 for seat in self._seats_in(text, players, sitters)})
        return 2**players - 1 if together else winners

    def _seats_in(self, text: str, players: int, sitters: list[str]) -> Iterator[int]:
        for part in map(str.strip, re.split(r"[,;/&+]| and ", text)):
            if part and (name := names.find(part, sitters)):
                yield sitters.index(name) + 1
            elif not (match := _SEAT.fullmatch(part)):
                words = ["won", "lost"] if self.game.cooperative or players == 1 else ["draw"]
                near = names.nearest(
                    part, [*filter(None, sitters), *words, *(f"seat {n}" for n in SEATS[:players])]
                )
                hint = (
                    f"Did you mean {near!r}?"
                    if near
                    else f"Write a seat from 1 to {players}, or {names.listed(words)}."
                )
                raise self._error(WINNER, f"{quoted(part)} is not a seat. {hint}")
            elif not 1 <= int(match[1]) <= players:
                raise self._no_such_seat(int(match[1]), players, WINNER)
            else:
                yield int(match[1])

    def _no_such_seat(self, seat: int, players: int, column: Column) -> BadInput:
        nearest = max(1, min(seat, players))
        why = f"there is no seat {seat} in a game of {players}. The nearest is seat {nearest}."
        if seat < 1:
            why += " Seats count from 1."
        elif seat <= self.game.most and not self._text(PLAYERS):
            why += " For a larger table, add a column 'players', or give --players."
        return self._error(column, why)

    def _text(self, column: Column) -> str:
        """The cell's text, or nothing if it is empty or says that the figure is not known."""
        cell = self.header.pick(self.cells, column)
        if isinstance(cell, Unreadable):
            raise self._error(column, cell.why)
        return spelt(cell) if self._is_filled(cell) else ""

    def _number(self, column: Column, domain: Domain) -> float:
        if not self._text(column):
            return math.nan
        cell = self.header.pick(self.cells, column)
        try:
            return float(value_of(cell, Column(column.name, domain), self.conventions[column]))
        except BadInput:
            raise self._error(
                column, f"{quoted(cell)} is not {domain}. Mend it, or leave it empty."
            ) from None

    def _error(self, column: Column, why: str) -> BadInput:
        return error_at(
            self.header.sheet.name, self.number, why, str(self.header.pick(self.header.cells, column))
        )
