"""Finding the header: which sheet, which separator, which row, and where each column is."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from sim.errors import BadInput
from sim.sheets.cells import fits
from sim.sheets.column_matching import ColumnMatch, header_key, is_typo, match, title_tests
from sim.sheets.model import (
    GIVEN_HEADER,
    Cell,
    Column,
    Row,
    Sheet,
    cell_at,
    column_letters,
    declaration,
    error_at,
    quoted,
)
from sim.sheets.row_kinds import filled, header_index
from sim.sheets.settings import Flags
from sim.text import names
from sim.text.values import Domain

MAX_TITLE_ROWS = 50
REPEATED = "the header is repeated here. Delete this row."


@dataclass(frozen=True)
class Header:
    """A row that names columns. Its sheet's rows are those below it."""

    sheet: Sheet
    number: int
    cells: list[Cell]
    match: ColumnMatch
    complete: bool  # It is complete if it has every required column.
    above: list[Row]

    @property
    def places(self) -> dict[Column, int]:
        return self.match.places

    @property
    def extra(self) -> dict[int, str]:
        """The headers that no column reads, by place."""
        taken = set(self.places.values())
        return {at: str(cell) for at, cell in enumerate(self.cells) if cell != "" and at not in taken}

    def pick(self, cells: list[Cell], column: Column) -> Cell:
        """The cell of a row that lies in `column`, which is empty if either is lacking."""
        return cell_at(cells, self.places.get(column))

    def title_place(self) -> int | None:
        """Where the cards' names are, if that is among the extra columns."""
        extra = self.extra
        return next((place for test in title_tests() for place in extra if test(extra[place])), None)


class NoHeader(BadInput):
    """No row names any of the game's columns."""


def with_header(sheets: list[Sheet], given: Sequence[str]) -> list[Sheet]:
    """The sheets, each starting at the header that the user gave. If a row spells it out, that is the one."""
    if not given:
        return sheets
    headed = []
    for sheet in sheets:
        top, failure = top_rows(sheet)
        spelt_out = (
            [(number, [*given, *cells[len(given) :]]), *top[index + 1 :]]
            for index, (number, cells) in enumerate(top)
            if [names.fold(str(cell)) for cell in cells[: len(given)]] == list(map(names.fold, given))
        )
        rows: list[Row] = next(spelt_out, [(GIVEN_HEADER, [*given]), *top])
        fit = sum(len(cells) == len(given) for _, cells in top), sum(len(cells) > 1 for _, cells in top)
        if top or failure:
            rest = chain(rows, _remaining_rows(sheet, failure))
            headed.append((fit, replace(sheet, rows=rest, starts_at_header=True)))
    if headed and sheets[0].separator:  # The right separator gives the rows as many cells as the header.
        headed = [max(headed, key=lambda pair: pair[0])]
    return [sheet for _, sheet in headed]


def find_header(
    sheets: list[Sheet], columns: Sequence[Column], name: str, flags: Flags, wanted: str = ""
) -> Header:
    """The header among `sheets` that names the most columns. An error lists those, or `wanted`."""
    candidates, errors = [], []
    for sheet in sheets:
        top, failure = top_rows(sheet)
        if failure and sheet.title:
            raise failure
        header = _best_row(sheet, top, failure, columns)
        if header and (header.complete or not failure):
            candidates.append(header)
        elif failure:  # Quotes look misplaced when the separator is the wrong one.
            errors.append(failure)
    if not candidates:
        wanted = wanted or names.listed([column.name for column in columns], "and")
        if errors and len(errors) == len(sheets):
            raise errors[-1]
        if any(sheet.starts_at_header for sheet in sheets):
            raise BadInput(f"the header given for {name} has none of the game's columns, which are {wanted}.")
        raise NoHeader(
            f"{name} has no header row. Start the table with a row that names {wanted}, "
            f"or name its columns in order with {flags.header}."
        )
    header = max(candidates, key=_rank)
    if not header.sheet.separator:
        tied = [
            other
            for other in candidates
            if other is header or (other.complete and not other.places.keys() < header.places.keys())
        ]
        if len(tied) > 1:
            titles = names.listed([f"sheet {other.sheet.title!r}" for other in tied], "and")
            raise BadInput(f"{name} has such a table on {titles}. Choose one with {flags.sheet}.")
    _check_names(header, columns)
    _check_above(header)
    return header


def top_rows(sheet: Sheet) -> tuple[list[Row], BadInput | None]:
    """The rows that may be the header, and what kept any more from being read."""
    rows: list[Row] = []
    try:
        for row in islice(sheet.rows, MAX_TITLE_ROWS + 1):
            rows.append(row)
    except BadInput as error:
        return rows, error
    return rows, None


def _remaining_rows(sheet: Sheet, failure: BadInput | None) -> Iterator[Row]:
    if failure:
        raise failure
    yield from sheet.rows


def _best_row(
    sheet: Sheet, top: list[Row], failure: BadInput | None, columns: Sequence[Column]
) -> Header | None:
    best = None
    for index, (number, cells) in enumerate(top[:1] if sheet.starts_at_header else top):
        if (matched := match(cells, columns)).places:
            complete = all(column in matched.places or column.default is not None for column in columns)
            below = replace(sheet, rows=chain(top[index + 1 :], _remaining_rows(sheet, failure)))
            header = Header(below, number, cells, matched, complete, top[:index])
            if (best is None or _displaces(header, best)) and not _is_card(header, top):
                best = header
    return best


def _is_card(header: Header, top: list[Row]) -> bool:
    """Whether the row is a card that happens to hold the name of one column, such as `card` or `Attack`."""
    width = len(filled(header.cells))
    if header.sheet.starts_at_header or len(header.places) > 1 or width == 1:
        return False
    [column], index = header.places, len(header.above)
    below = filled([header.pick(cells, column) for _, cells in top[index + 1 :]])
    if column.domain != Domain(str) and below and all(fits(cell, column) for cell in below[:3]):
        return False
    if _exact(header) and not any(len(filled(cells)) >= width for _, cells in header.above):
        return False
    return header_index(top) != index


def _displaces(lower: Header, upper: Header) -> bool:
    """Whether a lower row is the better header. The upper one may be a title, such as `Card`."""
    doubtful = not upper.complete or not _exact(upper) or upper.places.keys() < lower.places.keys()
    return doubtful and _rank(lower) > _rank(upper)


def _rank(header: Header) -> tuple[bool, int, int, int]:
    """Better headers sort later. The width counts against an unsplit line, whose end passes for a unit."""
    return header.complete, len(header.places), _exact(header), sum(cell != "" for cell in header.cells)


def _exact(header: Header) -> int:
    """How many columns it calls by their own names, or as the game says."""
    return sum(
        header_key(str(header.cells[place])) in map(header_key, (column.name, *column.headers))
        for column, place in header.places.items()
    )


def _check_names(header: Header, columns: Sequence[Column]) -> None:
    name, extra = header.sheet.name, {names.fold(text): place for place, text in header.extra.items()}
    for column, place in header.match.rivals.items():
        first, second = header.cells[header.places[column]], header.cells[place]
        why = f"{column.name!r} also heads column {column_letters(header.places[column])}. Keep only one."
        if names.fold(str(first)) != names.fold(str(second)):
            why = (
                f"{quoted(first)} and {quoted(second)} could each be the {column.name}. Rename one, "
                f"or choose in the game's row: {declaration(column, f'header={first!r}')}"
            )
        raise error_at(name, header.number, why, place)
    for column in columns:
        if column in header.places or column.default is not None:
            continue
        key = names.fold(column.name)
        near = difflib.get_close_matches(key, extra, cutoff=0.75)
        if near := near or [other for other in extra if f"_{key}_" in f"_{other}_"]:
            why = f"{quoted(header.cells[extra[near[0]]])} is not a column. Did you mean {column.name!r}?"
            raise error_at(name, header.number, f"{why} {_way_out(column)}", extra[near[0]])
        needed = names.listed([_called(other) for other in columns if other.default is None], "and")
        why = f"there is no column {_called(column)!r}. The header needs {needed}."
        raise error_at(name, header.number, f"{why} {_way_out(column)}" if extra else why)


def _called(column: Column) -> str:
    return column.headers[0] if column.headers else column.name


def _way_out(column: Column) -> str:
    return f"A game names another header with {declaration(column, 'header=...')}."


def check_typos(header: Header, rows: list[Row], columns: Sequence[Column]) -> None:
    """Refuse a header that is nearly that of an absent column, if the cells below it would do for that."""
    for column in columns:
        for place, text in header.extra.items() if column not in header.places else ():
            if is_typo(text, column.name) and all(fits(cell_at(cells, place), column) for _, cells in rows):
                why = (
                    f"{quoted(text)} is not a column. Did you mean {column.name!r}? "
                    f"If not, add an empty column headed {column.name!r}."
                )
                raise error_at(header.sheet.name, header.number, why, place)


def _check_above(header: Header) -> None:
    """Sorting a sheet can move its header down, and the rows above must not then pass for a title."""
    for number, cells in header.above:
        present = [column for column in header.places if header.pick(cells, column) != ""]
        typed = any(column.domain.choices or column.domain.kind is not str for column in present)
        if typed and all(fits(header.pick(cells, column), column) for column in header.places):
            why = f"this looks like data, but the header is in row {header.number}. Move the header above it."
            raise error_at(header.sheet.name, number, why)
