"""Saving a changed table as a copy of the user's own file, so that it can go back to their other tools."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from sim.errors import BadInput
from sim.sheets import delimited, formats, writing
from sim.sheets.cell_conventions import Habits
from sim.sheets.cells import value_of
from sim.sheets.header import cell_at
from sim.sheets.model import Cell, Column, Edits, Unreadable
from sim.sheets.reading import parse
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
    if origin.separator and suffix not in writing.WORKBOOKS and _keeps_separator(origin, suffix):
        data = delimited.edited(origin.data, origin.separator, edits)
    elif not origin.separator and suffix == formats.suffix_of(origin.data):
        data = formats.library_for(suffix).edited(origin.data, origin.sheet, edits)
    else:
        data = writing.file_bytes(_grid(origin, edits), name)
    writing.create(name, data, columns, rows, origin.sheet)


def _keeps_separator(origin: Origin, suffix: str) -> bool:
    return suffix == Path(origin.name).suffix.lower() or (suffix == ".tsv") == (origin.separator == "\t")


def _edits(origin: Origin, columns: Sequence[Column], rows: Rows) -> Edits:
    before = parse(origin.data, origin.name, columns, len(rows), origin.sheet)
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
                edits[number, place] = _respelt(cell, [new[each.name] for each in changed], cells, wanted)
            elif readers[0] not in origin.places:
                edits[number, place] = new[readers[0].name]
    return edits


def _respelt(cell: Cell, values: list[Value], column: list[Cell], wanted: dict[Column, Value]) -> Value:
    """A cell that gives what is `wanted`, as its author writes: `$8` becomes `$7`, and `3+` becomes `4+`."""
    commas = any(isinstance(each, str) and re.search(r"\d,\d{1,2}(?!\d)", each) for each in column)
    habits = Habits.of(column, "," if commas else ".")
    numbers = [spelt(value).replace(".", "," if commas else ".") for value in values]
    trials: list[Cell] = [*_with_numbers(cell, numbers)] if isinstance(cell, str) else [values[0]]
    for trial in (*trials, *dict.fromkeys(each for each in column if each != ""), numbers[0]):
        with suppress(BadInput):
            if not isinstance(trial, Unreadable) and all(
                value_of(trial, each, habits) == value for each, value in wanted.items()
            ):
                return trial
    return values[0]


def _with_numbers(text: str, numbers: list[str]) -> Iterator[str]:
    """`text`, with each way of putting `numbers` in place of its own."""
    if not numbers:
        yield text
    for found in _NUMBER.finditer(text) if numbers else ():
        yield from _with_numbers(text[: found.start()] + numbers[0] + text[found.end() :], numbers[1:])


def _grid(origin: Origin, edits: Edits) -> list[list[Value]]:
    """The table's sheet from its header down, for a file of another format."""
    sheet = next(
        each
        for each in formats.sheets_of(origin.data, origin.name)
        if (each.title, each.separator) == (origin.sheet, origin.separator)
    )
    rows = {number: cells for number, cells in sheet.rows if number >= origin.header[0]}
    width = max(*map(len, rows.values()), *(place + 1 for _, place in edits), 1)
    return [
        [edits.get((number, place), _plain(cell_at(cells, place))) for place in range(width)]
        for number, cells in rows.items()
    ]


def _plain(cell: Cell) -> Value:
    return cell.text if isinstance(cell, Unreadable) else cell
