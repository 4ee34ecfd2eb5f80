"""Reading a file into rows of values."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import replace

from sim.errors import BadInput
from sim.sheets import account, formats, numerals
from sim.sheets.cell_conventions import Habits
from sim.sheets.cells import fits, value_of
from sim.sheets.column_matching import TITLES, letters_of
from sim.sheets.header import Header, cell_at, check_slips, find_header
from sim.sheets.model import Cell, Column, Row, Sheet, fault, shown
from sim.sheets.table import Origin, Rows
from sim.text import names
from sim.text.values import Domain, Value, spelt

_TOTAL = re.compile(r"((grand )?totals?|totaa?le?|sum|summe|somme|suma|gesamt|итого|всего|сумма):?", re.I)
_TEXT = Column("", Domain(str))


def read_table(
    path: str | os.PathLike[str],
    columns: Sequence[Column],
    max_rows: int,
    sheet: str = "",
    *,
    insist: bool = False,
    option: str = "TABLE",
) -> Rows:
    """The rows of a CSV, TSV, .xlsx or .ods file, each with every one of `columns`, in their order.

    A file may lack the `sheet`, unless we `insist`. `option` is what `--set` calls the table.
    """
    name = os.fspath(path)
    return parse(formats.contents(name), name, columns, max_rows, sheet, insist=insist, option=option)


def parse(
    data: bytes,
    name: str,
    columns: Sequence[Column],
    max_rows: int,
    sheet: str = "",
    *,
    insist: bool = False,
    option: str = "TABLE",
) -> Rows:
    """Like `read_table`, for the bytes of a file called `name`."""
    sheets = choose_sheet(formats.sheets_of(data, name), name, sheet, insist)
    header = find_header(sheets, columns, name, f"Choose one with --set {option}.sheet=NAME.")
    is_named = any(letters_of(column.name) in TITLES[:-1] for column in header.places)
    title = None if is_named else header.title_place()
    a_name_will_do = all(column.default is not None for column in columns)
    rows, skipped = _filled_rows(header, title if a_name_will_do else None, max_rows)
    check_slips(header, rows, columns)
    table = _values(header, rows, columns)
    if title is not None:
        titles = (cell_at(cells, title) for _, cells in rows)
        table.titles = tuple(spelt(each) if fits(each, _TEXT) else "" for each in titles)  # type: ignore[arg-type]
    table.renamed = tuple(
        column.name
        for column, place in header.places.items()
        if names.fold(str(header.cells[place])) != names.fold(column.name)
    )
    source = os.path.basename(name) + header.sheet.name.removeprefix(name)
    unread = account.unread_columns(header, rows, title)
    table.doubt = account.doubt_of(source, header, rows, columns, unread)
    table.account = account.account_of(source, table, header, rows, skipped, unread)
    where = header.sheet.title, header.sheet.separator, (header.number, header.cells), header.places
    table.origin = Origin(name, data, *where, rows)
    return table


def choose_sheet(sheets: list[Sheet], name: str, wanted: str, insist: bool) -> list[Sheet]:
    titles = [sheet.title for sheet in sheets if sheet.title]
    if not wanted or not (insist or names.find(wanted, titles)):
        return sheets
    if not titles:
        raise BadInput(f"{name} is a text file, so it has no sheet {wanted!r}.")
    title = names.match(wanted, titles, f"{name} has no visible sheet")
    return [sheet for sheet in sheets if sheet.title == title]


def _filled_rows(header: Header, title: int | None, max_rows: int) -> tuple[list[Row], list[int]]:
    """The rows with something in a column that is read, and the numbers of the others."""
    rows, skipped = [], []
    for number, cells in header.sheet.rows:
        if all(cell_at(cells, place) == "" for place in (*header.places.values(), title)):
            skipped.append(number)
            continue
        rows.append((number, cells))
        if len(rows) > max_rows:
            why = f"the table may have at most {max_rows:,} rows. Remove some."
            raise fault(header.sheet.name, number, why)
    if not rows:
        raise fault(
            header.sheet.name, header.number, "there are no rows below this header. Add at least one."
        )
    return rows, skipped


def _values(header: Header, rows: list[Row], columns: Sequence[Column]) -> Rows:
    habits, table = _habits(header, rows), Rows()
    for number, cells in rows:
        _check_shape(header, number, cells, columns)
        row = {}
        for column in columns:
            cell = header.pick(cells, column)
            try:
                row[column.name] = value_of(
                    cell, _as_headed(header, column, cell), habits.get(column, Habits())
                )
            except BadInput as error:
                heading = header.pick(header.cells, column) if column.headers else column.name
                raise fault(header.sheet.name, number, str(error), str(heading)) from error.__cause__
        table.append(row)
    _check_total(header.sheet.name, rows[-1], table)
    return table


def _as_headed(header: Header, column: Column, cell: Cell) -> Column:
    """A reader is for the headers that go with it. Under the column's own name, we write its values."""
    if column.read and column.headers and header.pick(header.cells, column) == column.name:
        if letters_of(column.name) not in map(letters_of, column.headers):
            return plain if fits(cell, plain := replace(column, read=None)) else column
    return column


def _habits(header: Header, rows: list[Row]) -> dict[Column, Habits]:
    cells = {column: [header.pick(row, column) for _, row in rows] for column in header.places}
    numeric = [column for column in cells if column.domain.kind in (int, float) and not column.read]
    texts = [
        Habits().without_currency(cell) for each in numeric for cell in cells[each] if isinstance(cell, str)
    ]
    seen = numerals.decimal_marks(texts)
    # With no sign either way, 1.234 is a fraction, except where it may well mean thousands: among whole
    # numbers, beside 1,234, and in the semicolon files of countries that write a decimal comma.
    usual = "" if header.sheet.separator == ";" or any("," in text for text in texts) else "."
    return {
        column: Habits.of(cells[column], seen or (usual if column.domain.kind is float else ""))
        for column in cells
    }


def _check_total(name: str, last: Row, table: list[dict[str, Value]]) -> None:
    """A row of totals can be a valid row, and would then double the deck."""
    number, cells = last
    if any(_TOTAL.fullmatch(str(cell)) for cell in cells):
        for column, total in table[-1].items():
            above = [float(row[column]) for row in table[:-1] if type(total) in (int, float)]
            if any(above) and math.isclose(sum(above), float(total), rel_tol=1e-3):
                raise fault(name, number, "this is the total of the rows above. Delete this row.", column)


def _check_shape(header: Header, number: int, cells: list[Cell], columns: Sequence[Column]) -> None:
    """Refuse a row whose cells could be read, but probably not as its author meant."""
    name, separator, width = header.sheet.name, header.sheet.separator, len(header.cells)
    pairs = ((header.pick(cells, each), header.pick(header.cells, each)) for each in header.places)
    if all(names.fold(str(cell)) == names.fold(str(heading)) for cell, heading in pairs):
        raise fault(name, number, "the header is repeated here. Delete this row.")
    if separator and len(cells) > width:
        split_number = separator == "," and any(
            column.domain.kind is float and "." not in str(cells[place]) and str(cells[place + 1]).isdigit()
            for column, place in header.places.items()
        )
        if split_number or any(cells[width:]):
            why = (
                f"the row is longer than the header. Add a header, or quote a value that holds {separator!r}."
            )
            raise fault(name, number, why, width)
    absent = [each for each in columns if each not in header.places]
    for place in range(min(header.places.values()), len(cells)):
        if cells[place] != "" and (place >= width or header.cells[place] == ""):
            for column in absent:
                if fits(cells[place], column):
                    why = f"{shown(cells[place])} has no header. Head it {column.name!r}, or what it is."
                    raise fault(name, number, why, place)
