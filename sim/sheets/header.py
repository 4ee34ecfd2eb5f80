"""Finding the header: which sheet, which separator, which row, and where each column is."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from sim.errors import BadInput
from sim.sheets.cells import fits
from sim.sheets.column_matching import Match, is_slip, letters_of, match, title_tests
from sim.sheets.model import Cell, Column, Row, Sheet, declaration, fault, letters, shown
from sim.text import names

MAX_TITLE_ROWS = 50


@dataclass(frozen=True)
class Header:
    """A row that names columns. Its sheet's rows are those below it."""

    sheet: Sheet
    number: int
    cells: list[Cell]
    match: Match
    complete: bool  # Whether it has every required column.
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


def cell_at(cells: list[Cell], place: int | None) -> Cell:
    return cells[place] if place is not None and place < len(cells) else ""


def find_header(sheets: list[Sheet], columns: Sequence[Column], name: str, choosing: str) -> Header:
    """The header among `sheets` that names the most columns. `choosing` says how to choose a sheet."""
    found, errors = [], []
    for sheet in sheets:
        top, failure = top_rows(sheet)
        header = _best_row(sheet, top, failure, columns)
        if header and (header.complete or not failure):
            found.append(header)
        elif failure:  # Quotes look misplaced when the separator is the wrong one.
            errors.append(failure)
    if not found:
        wanted = names.listed([column.name for column in columns], "and")
        if errors and len(errors) == len(sheets):
            raise errors[-1]
        raise BadInput(f"{name} has no header row. Start the table with a row that names {wanted}.")
    header = max(found, key=_merit)
    if not header.sheet.separator:
        tied = [
            each
            for each in found
            if each is header or (each.complete and not each.places.keys() < header.places.keys())
        ]
        if len(tied) > 1:
            titles = names.listed([f"sheet {each.sheet.title!r}" for each in tied], "and")
            raise BadInput(f"{name} has such a table on {titles}. {choosing}")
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


def _best_row(
    sheet: Sheet, top: list[Row], failure: BadInput | None, columns: Sequence[Column]
) -> Header | None:
    def rest() -> Iterator[Row]:
        if failure:
            raise failure
        yield from sheet.rows

    best = None
    for index, (number, cells) in enumerate(top):
        if (matched := match(cells, columns)).places:
            complete = all(column in matched.places or column.default is not None for column in columns)
            below = replace(sheet, rows=chain(top[index + 1 :], rest()))
            header = Header(below, number, cells, matched, complete, top[:index])
            if best is None or _displaces(header, best):
                best = header
    return best


def _displaces(lower: Header, upper: Header) -> bool:
    """A title such as `Card` may pass for a header, and so may a card whose type is `Attack`."""
    doubtful = not upper.complete or not _exact(upper) or upper.places.keys() < lower.places.keys()
    return doubtful and _merit(lower) > _merit(upper)


def _merit(header: Header) -> tuple[bool, int, int, int]:
    """The last part is against a whole line that was not split, whose end passes for a unit."""
    return header.complete, len(header.places), _exact(header), sum(cell != "" for cell in header.cells)


def _exact(header: Header) -> int:
    """How many columns it calls by their own names, or as the game says."""
    return sum(
        letters_of(str(header.cells[place])) in map(letters_of, (column.name, *column.headers))
        for column, place in header.places.items()
    )


def _check_names(header: Header, columns: Sequence[Column]) -> None:
    name, extra = header.sheet.name, {names.fold(text): place for place, text in header.extra.items()}
    for column, place in header.match.rivals.items():
        first, second = header.cells[header.places[column]], header.cells[place]
        why = f"{column.name!r} also heads column {letters(header.places[column])}. Keep only one."
        if names.fold(str(first)) != names.fold(str(second)):
            why = (
                f"{shown(first)} and {shown(second)} could each be the {column.name}. Rename one, or choose "
                f"in the game's row: {declaration(column, f'header={first!r}')}"
            )
        raise fault(name, header.number, why, place)
    for column in columns:
        if column in header.places or column.default is not None:
            continue
        key = names.fold(column.name)
        near = difflib.get_close_matches(key, extra, cutoff=0.75)
        if near := near or [other for other in extra if f"_{key}_" in f"_{other}_"]:
            why = f"{shown(header.cells[extra[near[0]]])} is not a column. Did you mean {column.name!r}?"
            raise fault(name, header.number, f"{why} {_way_out(column)}", extra[near[0]])
        needed = names.listed([_called(each) for each in columns if each.default is None], "and")
        why = f"there is no column {_called(column)!r}. The header needs {needed}."
        raise fault(name, header.number, f"{why} {_way_out(column)}" if extra else why)


def _called(column: Column) -> str:
    return column.headers[0] if column.headers else column.name


def _way_out(column: Column) -> str:
    return f"A game names another header with {declaration(column, 'header=...')}."


def check_slips(header: Header, rows: list[Row], columns: Sequence[Column]) -> None:
    """Refuse a header that is nearly that of an absent column, if the cells below it would do for that."""
    for column in columns:
        for place, text in header.extra.items() if column not in header.places else ():
            if is_slip(text, column.name) and all(fits(cell_at(cells, place), column) for _, cells in rows):
                why = (
                    f"{shown(text)} is not a column. Did you mean {column.name!r}? "
                    f"If not, add an empty column headed {column.name!r}."
                )
                raise fault(header.sheet.name, header.number, why, place)


def _check_above(header: Header) -> None:
    """Sorting a sheet can move its header down, and the rows above must not then pass for a title."""
    for number, cells in header.above:
        filled = [column for column in header.places if header.pick(cells, column) != ""]
        typed = any(column.domain.choices or column.domain.kind is not str for column in filled)
        if typed and all(fits(header.pick(cells, column), column) for column in header.places):
            why = f"this looks like data, but the header is in row {header.number}. Move the header above it."
            raise fault(header.sheet.name, number, why)
