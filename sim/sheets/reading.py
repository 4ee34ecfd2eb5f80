"""Reading a file into rows of values."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from sim.errors import BadInput
from sim.sheets import formats, numerals, summary
from sim.sheets.cell_conventions import Conventions
from sim.sheets.cells import fits, value_of
from sim.sheets.column_matching import TITLES, header_key
from sim.sheets.formats import TableFile
from sim.sheets.header import REPEATED, Header, NoHeader, check_typos, find_header, with_header
from sim.sheets.model import Cell, Column, Row, cell_at, error_at, quoted
from sim.sheets.row_kinds import is_note
from sim.sheets.settings import NO_SETTINGS, FileSettings, Flags
from sim.sheets.table import Origin, Rows, TableBody
from sim.text import names
from sim.text.values import Domain, Value, spelt

_TOTAL = re.compile(r"((grand )?totals?|totaa?le?|sum|summe|somme|suma|gesamt|итого|всего|сумма):?", re.I)
_TEXT = Column("", Domain(str))


def read_table(
    path: str | os.PathLike[str],
    columns: Sequence[Column],
    max_rows: int,
    given: FileSettings = NO_SETTINGS,
    usual: FileSettings = NO_SETTINGS,
    option: str = "TABLE",
) -> Rows:
    """The rows of a CSV, TSV, .xlsx or .ods file, each with every one of `columns`, in their order.

    The `given` settings must hold. The `usual` ones are those of the game's own file, and are used where
    they suit this one. `option` is what `--set` calls the table.
    """
    name, flags = os.fspath(path), Flags.for_table(option)
    file = formats.open_file(formats.contents(name), name, given, usual)
    given = replace(given, sheet=given.sheet or names.find(usual.sheet, file.titles) or "")
    with file.explaining_errors(flags, given.sheet):
        try:
            return parse(file, columns, max_rows, given, flags)
        except NoHeader:
            if not usual.header:
                raise
        return parse(file, columns, max_rows, replace(given, header=usual.header), flags)


def parse(
    file: TableFile, columns: Sequence[Column], max_rows: int, given: FileSettings, flags: Flags
) -> Rows:
    """Like `read_table`, for a file that is open."""
    header = find_header(with_header(file.sheets(given.sheet), given.header), columns, file.name, flags)
    is_named = any(header_key(column.name) in TITLES[:-1] for column in header.places)
    title = None if is_named else header.title_place()
    a_name_will_do = all(column.default is not None for column in columns)
    body = _body(header, title if a_name_will_do else None, max_rows)
    rows = body.cards
    check_typos(header, rows, columns)
    table = _values(header, rows, columns)
    if title is not None:
        titles = (cell_at(cells, title) for _, cells in rows)
        table.titles = tuple(spelt(cast(Value, cell)) if fits(cell, _TEXT) else "" for cell in titles)
    table.renamed = tuple(
        column.name
        for column, place in header.places.items()
        if names.fold(str(header.cells[place])) != names.fold(column.name)
    )
    source = os.path.basename(file.name) + header.sheet.name.removeprefix(file.name)
    unread = summary.unread_columns(header, rows, title)
    table.warning = summary.warning_of(source, header, rows, columns, unread)
    table.count_note = summary.count_note(header, rows, columns)
    table.summary = (
        f"{summary.summary_of(source, table, header, body, unread)} {file.encoding_note(flags)}".strip()
    )
    settings = FileSettings(header.sheet.title, file.encoding, given.header)
    table.origin = Origin(
        file, settings, header.sheet.separator, (header.number, header.cells), header.places, rows
    )
    return table


def _body(header: Header, title: int | None, max_rows: int) -> TableBody:
    body = TableBody()
    for number, cells in header.sheet.rows:
        if all(cell_at(cells, place) == "" for place in (*header.places.values(), title)):
            body.empty.append(number)
        elif is_note(cells, header.cells, header.places):
            body.notes.append((number, cells))
        else:
            body.cards.append((number, cells))
        if len(body.cards) > max_rows:
            why = f"the table may have at most {max_rows:,} rows. Remove some."
            raise error_at(header.sheet.name, number, why)
    if body.notes and not body.cards:  # Reading them as cards says what they lack.
        body.cards, body.notes = body.notes, []
    if not body.cards:
        why = "there are no rows below this header. Add at least one."
        raise error_at(header.sheet.name, header.number, why)
    return body


def _values(header: Header, rows: list[Row], columns: Sequence[Column]) -> Rows:
    conventions, table = _conventions(header, rows), Rows()
    for number, cells in rows:
        _check_shape(header, number, cells, columns)
        row = {}
        for column in columns:
            cell = header.pick(cells, column)
            try:
                row[column.name] = value_of(
                    cell, _as_headed(header, column, cell), conventions.get(column, Conventions())
                )
            except BadInput as error:
                heading = header.pick(header.cells, column) if column.headers else column.name
                raise error_at(header.sheet.name, number, str(error), str(heading)) from error.__cause__
        table.append(row)
    _check_total(header.sheet.name, rows[-1], table)
    return table


def _as_headed(header: Header, column: Column, cell: Cell) -> Column:
    """The column without its custom reader if it is under its own name, as in a table that we wrote."""
    if column.read and column.headers and header.pick(header.cells, column) == column.name:
        if header_key(column.name) not in map(header_key, column.headers):
            return plain if fits(cell, plain := replace(column, read=None)) else column
    return column


def _conventions(header: Header, rows: list[Row]) -> dict[Column, Conventions]:
    cells = {column: [header.pick(row, column) for _, row in rows] for column in header.places}
    numeric = [column for column in cells if column.domain.kind in (int, float) and not column.read]
    texts = [
        Conventions().without_currency(cell)
        for column in numeric
        for cell in cells[column]
        if isinstance(cell, str)
    ]
    seen = numerals.decimal_marks(texts)
    # With no sign either way, 1.234 is a fraction, except where it may well mean thousands: among whole
    # numbers, beside 1,234, and in the semicolon files of countries that write a decimal comma.
    usual = "" if header.sheet.separator == ";" or any("," in text for text in texts) else "."
    return {
        column: Conventions.of(cells[column], seen or (usual if column.domain.kind is float else ""))
        for column in cells
    }


def _check_total(name: str, last: Row, table: list[dict[str, Value]]) -> None:
    """A row of totals can be a valid row, and would then double the deck."""
    number, cells = last
    if any(_TOTAL.fullmatch(str(cell)) for cell in cells):
        for column, total in table[-1].items():
            above = [float(row[column]) for row in table[:-1] if type(total) in (int, float)]
            if any(above) and math.isclose(sum(above), float(total), rel_tol=1e-3):
                raise error_at(name, number, "this is the total of the rows above. Delete this row.", column)


def _check_shape(header: Header, number: int, cells: list[Cell], columns: Sequence[Column]) -> None:
    """Refuse a row whose cells could be read, but probably not as its author meant."""
    name, separator, width = header.sheet.name, header.sheet.separator, len(header.cells)
    pairs = ((header.pick(cells, column), header.pick(header.cells, column)) for column in header.places)
    if all(names.fold(str(cell)) == names.fold(str(heading)) for cell, heading in pairs):
        raise error_at(name, number, REPEATED)
    if separator and len(cells) > width:
        split_number = separator == "," and any(
            column.domain.kind is float and "." not in str(cells[place]) and str(cells[place + 1]).isdigit()
            for column, place in header.places.items()
        )
        if split_number or any(cells[width:]):
            why = (
                f"the row is longer than the header. Add a header, or quote a value that holds {separator!r}."
            )
            raise error_at(name, number, why, width)
    absent = [column for column in columns if column not in header.places]
    for place in range(min(header.places.values()), len(cells)):
        if cells[place] != "" and (place >= width or header.cells[place] == ""):
            for column in absent:
                if fits(cells[place], column):
                    why = f"{quoted(cells[place])} has no header. Head it {column.name!r}, or what it is."
                    raise error_at(name, number, why, place)
