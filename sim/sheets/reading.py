"""Reading a file into rows of values."""

import math
import os
import re
from collections.abc import Sequence
from itertools import islice

from sim import names
from sim.errors import BadInput
from sim.sheets import delimited, numerals
from sim.sheets.cells import fits, value_of
from sim.sheets.header import Header, find_header
from sim.sheets.model import Cell, Column, Row, Sheet, fault, shown
from sim.values import Value

MAX_MB = 5

_TOTAL = re.compile(r"((grand )?totals?|totaa?le?|sum|summe|somme|suma|gesamt|итого|всего|сумма):?", re.I)


def read_table(
    path: str | os.PathLike[str], columns: Sequence[Column], max_rows: int
) -> list[dict[str, Value]]:
    """The rows of a CSV, TSV or .xlsx file, each with every one of `columns`, in their order."""
    name = os.fspath(path)
    return parse(_contents(name), name, columns, max_rows)


def parse(data: bytes, name: str, columns: Sequence[Column], max_rows: int) -> list[dict[str, Value]]:
    """Like `read_table`, for the bytes of a file called `name`."""
    header = find_header(_sheets(data, name), columns, name)
    name = header.sheet.name
    rows = list(islice(header.sheet.rows, max_rows + 1))
    if not rows:
        raise fault(name, header.number, "there are no rows below this header. Add at least one.")
    if len(rows) > max_rows:
        raise fault(name, rows[-1][0], f"the table may have at most {max_rows:,} rows. Remove some.")
    marks = _decimal_marks(header, rows)
    table = []
    for number, cells in rows:
        _check_shape(header, number, cells, columns)
        row = {}
        for column in columns:
            try:
                row[column.name] = value_of(header.pick(cells, column), column, marks.get(column, set()))
            except BadInput as error:
                raise fault(name, number, str(error), column.name) from None
        table.append(row)
    _check_total(name, rows[-1], table)
    return table


def _contents(name: str) -> bytes:
    path = os.path.expanduser(name)  # A shell leaves the ~ in `--set deck=~/deck.csv`.
    try:
        if os.path.isdir(path):
            raise BadInput(f"{name} is a folder. Give a CSV, TSV or .xlsx file.")
        with open(path, "rb") as file:
            data = file.read(MAX_MB * 10**6 + 1)
    except FileNotFoundError:
        raise BadInput(f"{name} does not exist. Check its name and folder.") from None
    except OSError as error:
        raise BadInput(f"{name} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_MB * 10**6:
        raise BadInput(f"{name} is larger than {MAX_MB} MB, the limit for a table. Save the table alone.")
    return data


def _sheets(data: bytes, name: str) -> list[Sheet]:
    """The format is told from the bytes, because people rename files."""
    if not data.strip():
        raise BadInput(f"{name} is empty. It needs a header row and the rows below it.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput(f"{name} is an old .xls file or has a password. Save it as plain .xlsx or CSV.")
    if data.startswith(b"PK\x03\x04"):
        from sim.sheets import workbook  # openpyxl is slow to import.

        return workbook.sheets(data, name)
    return delimited.splittings(data, name)


def _decimal_marks(header: Header, rows: list[Row]) -> dict[Column, set[str]]:
    """The decimal marks that each column of numbers may be using."""
    numeric = [column for column in header.places if column.domain.kind in (int, float)]
    cells = (header.pick(row, column) for _, row in rows for column in numeric)
    texts = [cell for cell in cells if isinstance(cell, str)]
    seen = numerals.decimal_marks(texts)
    # With no sign either way, 1.234 is a fraction, except where it may well mean thousands: among whole
    # numbers, beside 1,234, and in the semicolon files of countries that write a decimal comma.
    usual = set() if header.sheet.separator == ";" or any("," in text for text in texts) else {"."}
    return {column: seen or (usual if column.domain.kind is float else set()) for column in numeric}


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
    if all(names.fold(str(header.pick(cells, each))) == names.fold(each.name) for each in header.places):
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
