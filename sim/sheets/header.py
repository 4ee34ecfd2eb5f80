"""Finding the header: which sheet, which separator, which row, and where each column is."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from sim import names
from sim.errors import BadInput
from sim.sheets.cells import fits
from sim.sheets.model import Cell, Column, Row, Sheet, fault, letters, shown

MAX_TITLE_ROWS = 50


@dataclass(frozen=True)
class Header:
    """A row that names columns. The sheet's remaining rows are those below it, if it is `complete`."""

    sheet: Sheet
    number: int
    cells: list[Cell]
    places: dict[Column, int]
    complete: bool
    above: list[Row]

    def pick(self, cells: list[Cell], column: Column) -> Cell:
        """The cell of a row that lies in `column`, which is empty if either is lacking."""
        place = self.places.get(column, len(cells))
        return cells[place] if place < len(cells) else ""


def find_header(sheets: list[Sheet], columns: Sequence[Column], name: str) -> Header:
    """The one header among `sheets` that names every required column."""
    found, errors = [], []
    for sheet in sheets:
        try:
            found += _candidates(sheet, columns)
        except BadInput as error:  # Quotes look misplaced when the separator is the wrong one.
            errors.append(error)
    if not found:
        wanted = names.listed([column.name for column in columns], "and")
        if errors and len(errors) == len(sheets):
            raise errors[-1]
        raise BadInput(f"{name} has no header row. Start the table with a row that names {wanted}.")
    tables = [header.sheet.name for header in found if header.complete and not header.sheet.separator]
    if len(tables) > 1:
        titles = names.listed([table.removeprefix(f"{name}, ") for table in tables], "and")
        raise BadInput(f"{name} has such a table on {titles}. Hide or delete all but one.")
    header = max(found, key=lambda each: (each.complete, len(each.places)))
    _check_names(header, columns)
    _check_above(header)
    return header


def _candidates(sheet: Sheet, columns: Sequence[Column]) -> list[Header]:
    """The rows that name any column, up to the first that names all the required ones."""
    by_name = {names.fold(column.name): column for column in columns}
    found: list[Header] = []
    above: list[Row] = []
    for number, cells in islice(sheet.rows, MAX_TITLE_ROWS + 1):
        keys = [_key(cell) for cell in cells]
        if places := {column: keys.index(key) for key, column in by_name.items() if key in keys}:
            complete = all(column in places or column.default is not None for column in columns)
            found.append(Header(sheet, number, cells, places, complete, above.copy()))
            if complete:
                break
        above.append((number, cells))
    return found


def _key(cell: Cell) -> str:
    return names.fold(cell) if isinstance(cell, str) else ""


def _check_names(header: Header, columns: Sequence[Column]) -> None:
    name, keys = header.sheet.name, [_key(cell) for cell in header.cells]
    extra = {key: place for place, key in enumerate(keys) if key and place not in header.places.values()}
    for column in columns:
        key = names.fold(column.name)
        if column in header.places:
            if key in extra:
                why = f"{column.name!r} also heads column {letters(header.places[column])}. Keep only one."
                raise fault(name, header.number, why, extra[key])
            continue
        near = difflib.get_close_matches(key, extra, cutoff=0.75) or [
            other for other in extra if f"_{key}_" in f"_{other}_"
        ]
        if near:
            why = f"{shown(header.cells[extra[near[0]]])} is not a column. Did you mean {column.name!r}?"
            if column.default is not None:
                why += f" If not, add an empty column headed {column.name!r}."
            raise fault(name, header.number, why, extra[near[0]])
        if column.default is None:
            needed = names.listed([each.name for each in columns if each.default is None], "and")
            raise fault(
                name, header.number, f"there is no column {column.name!r}. The header needs {needed}."
            )


def _check_above(header: Header) -> None:
    """Sorting a sheet can move its header down, and the rows above must not then pass for a title."""
    for number, cells in header.above:
        filled = [column for column in header.places if header.pick(cells, column) != ""]
        typed = any(column.domain.choices or column.domain.kind is not str for column in filled)
        if typed and all(fits(header.pick(cells, column), column) for column in header.places):
            why = f"this looks like data, but the header is in row {header.number}. Move the header above it."
            raise fault(header.sheet.name, number, why)
