"""Saving a changed table as a copy of the user's own file, so that it can go back to their other tools."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from sim.errors import BadInput
from sim.sheets import delimited, formats, writing
from sim.sheets.cell_conventions import Conventions
from sim.sheets.cells import value_of
from sim.sheets.model import GIVEN_HEADER, Cell, Column, Edits, Unreadable, cell_at
from sim.sheets.reading import parse
from sim.sheets.settings import NO_SETTINGS, Flags
from sim.sheets.table import Origin, Rows
from sim.text.values import Value, spelt

_NUMBER = re.compile(r"[-−]?\d+(?:[.,]\d+)?")


def write_changed(path: str | os.PathLike[str], columns: Sequence[Column], rows: Rows) -> None:
    """Write a new file: the one that `rows` came from, but for the cells that have changed since."""
    if (origin := rows.origin) is None:
        writing.write_table(path, columns, rows)
        return
    name, suffix = os.fspath(path), Path(path).suffix.lower()
    edits = _edits(origin, columns, rows)
    data, settings = _edited_copy(origin, edits, suffix), origin.settings
    if data is None:
        data, settings = writing.file_bytes(_grid(origin, edits), name), NO_SETTINGS
    writing.create(name, data, columns, rows, settings)


def _edited_copy(origin: Origin, edits: Edits, suffix: str) -> bytes | None:
    """The original file with the edits made in place, or None if the new file must be laid out afresh."""
    file = origin.file
    if any(number == GIVEN_HEADER for number, _ in edits):  # A column was added, so the copy needs a header.
        return None
    if origin.separator and suffix not in writing.WORKBOOKS and _keeps_separator(origin, suffix):
        return delimited.edited(file.data, file.encoding, origin.separator, edits)
    if not origin.separator and suffix == formats.suffix_of(file.data):
        return formats.workbook_format(suffix).edited(file.data, origin.settings.sheet, edits)
    return None


def _keeps_separator(origin: Origin, suffix: str) -> bool:
    return suffix == Path(origin.file.name).suffix.lower() or (suffix == ".tsv") == (origin.separator == "\t")


def _edits(origin: Origin, columns: Sequence[Column], rows: Rows) -> Edits:
    before = parse(origin.file, columns, len(rows), origin.settings, Flags())
    places = dict(origin.places)
    edits: Edits = {}
    width = max(len(cells) for _, cells in (origin.header, *origin.rows))
    for column in columns:
        if column not in places and any(row[column.name] != column.default for row in rows):
            places[column], width = width, width + 1
            edits[origin.header[0], places[column]] = column.headers[0] if column.headers else column.name
    for place in dict.fromkeys(places.values()):
        readers = [column for column in places if places[column] == place]
        cells = [cell_at(cells, place) for _, cells in origin.rows]
        for (number, _), cell, old, new in zip(origin.rows, cells, before, rows, strict=True):
            if changed := [column for column in readers if old[column.name] != new[column.name]]:
                wanted = {column: new[column.name] for column in readers}
                edits[number, place] = _rewritten_cell(
                    cell, [new[column.name] for column in changed], cells, wanted
                )
            elif readers[0] not in origin.places:
                edits[number, place] = new[readers[0].name]
    return edits


def _rewritten_cell(
    cell: Cell, values: list[Value], column: list[Cell], wanted: dict[Column, Value]
) -> Value:
    """A cell that gives what is `wanted`, as its author writes: `$8` becomes `$7`, and `3+` becomes `4+`."""
    commas = any(isinstance(other, str) and re.search(r"\d,\d{1,2}(?!\d)", other) for other in column)
    conventions = Conventions.of(column, "," if commas else ".")
    numbers = [spelt(value).replace(".", "," if commas else ".") for value in values]
    trials: list[Cell] = [*_with_numbers(cell, numbers)] if isinstance(cell, str) else [values[0]]
    for trial in (*trials, *dict.fromkeys(other for other in column if other != ""), numbers[0]):
        with suppress(BadInput):
            if not isinstance(trial, Unreadable) and all(
                value_of(trial, reader, conventions) == value for reader, value in wanted.items()
            ):
                return trial
    return values[0]


def _with_numbers(text: str, numbers: list[str]) -> Iterator[str]:
    """`text`, with each way of putting `numbers` in place of its own."""
    if not numbers:
        yield text
    for number in _NUMBER.finditer(text) if numbers else ():
        yield from _with_numbers(text[: number.start()] + numbers[0] + text[number.end() :], numbers[1:])


def _grid(origin: Origin, edits: Edits) -> list[list[Value]]:
    """The table's sheet from its header down, for a file of another format."""
    sheets = origin.file.sheets(origin.settings.sheet)
    sheet = next(sheet for sheet in sheets if sheet.separator == origin.separator)
    rows = dict([origin.header, *(row for row in sheet.rows if row[0] > origin.header[0])])
    width = max(*map(len, rows.values()), *(place + 1 for _, place in edits), 1)
    return [
        [edits.get((number, place), _plain(cell_at(cells, place))) for place in range(width)]
        for number, cells in rows.items()
    ]


def _plain(cell: Cell) -> Value:
    return cell.text if isinstance(cell, Unreadable) else cell
