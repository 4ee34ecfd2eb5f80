"""Writing rows of values as a table that reads back the same."""

import csv
import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from sim.errors import BadInput
from sim.sheets import formats
from sim.sheets.encoding import for_spreadsheets
from sim.sheets.formulas import guard
from sim.sheets.model import Column, error_at, quoted
from sim.sheets.reading import parse
from sim.sheets.settings import NO_SETTINGS, FileSettings, Flags
from sim.text.values import Value, spelt

Rows = Iterable[Mapping[str, Value]]
WORKBOOKS = (".xlsx", ".ods", ".xls", ".xlsm", ".numbers")


def table_text(columns: Sequence[Column], rows: Rows) -> str:
    """The table as clean CSV. A row may leave out a column that has a default."""
    return _text(_grid(columns, rows), ",")


def write_table(path: str | os.PathLike[str], columns: Sequence[Column], rows: Rows) -> None:
    """Write a new file: TSV, .xlsx or .ods if its name ends so, and otherwise CSV."""
    name, rows = os.fspath(path), list(rows)
    create(name, file_bytes(_grid(columns, rows), name), columns, rows)


def file_bytes(grid: list[list[Value]], name: str) -> bytes:
    suffix = Path(name).suffix.lower()
    if suffix in (".xlsx", ".ods"):
        return formats.workbook_format(suffix).workbook_bytes(grid, name)
    if suffix in WORKBOOKS:
        raise BadInput(f"{name} cannot be written as {suffix}. End its name in .csv, .tsv, .xlsx or .ods.")
    return for_spreadsheets(_text(grid, "\t" if suffix == ".tsv" else ","))


def _grid(columns: Sequence[Column], rows: Rows) -> list[list[Value]]:
    grid: list[list[Value]] = [[column.name for column in columns]]
    for row in rows:
        grid.append([row[c.name] if c.default is None else row.get(c.name, c.default) for c in columns])
    return grid


def _text(grid: list[list[Value]], separator: str) -> str:
    lines = []
    for row in grid:
        # Quoting follows the line end in use, and both CR and LF need it, so CRLF is cut off afterwards.
        line = io.StringIO()
        writer = csv.writer(line, delimiter=separator)
        if len(row) == 1 and re.search(r"[\t;|]", str(row[0])):  # One column does not show its separator.
            writer = csv.writer(line, quoting=csv.QUOTE_ALL)
        writer.writerow(guard(spelt(value)) for value in row)
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)


def _check_reads_back(
    data: bytes, name: str, columns: Sequence[Column], rows: list[list[Value]], settings: FileSettings
) -> None:
    """The reader forgives stray spaces and the like, so some text cannot be stored."""
    if not rows:
        return
    back = parse(formats.open_file(data, name, settings), columns, len(rows), settings, Flags())
    if len(back) < len(rows) or not back.origin:
        raise BadInput(f"{name} cannot be written with a row that is empty or looks like a note. Fill it in.")
    for (number, _), row, read in zip(back.origin.rows, rows, back, strict=True):
        for value, (column, got) in zip(row, read.items(), strict=True):
            if value != got:
                raise error_at(name, number, f"{quoted(value)} would be read back as {quoted(got)}.", column)


def create(
    name: str, data: bytes, columns: Sequence[Column], rows: Rows, settings: FileSettings = NO_SETTINGS
) -> None:
    """Write `data` to a new file, if it reads back as `rows`."""
    _check_reads_back(data, name, columns, _grid(columns, rows)[1:], settings)
    target = Path(os.path.expanduser(name))
    created = False
    try:
        with target.open("xb") as file:
            created = True
            file.write(data)
    except FileExistsError:
        raise BadInput(f"{name} already exists. Choose another name, or delete it first.") from None
    except OSError as error:
        if created:  # Half a deck would be read as a smaller deck.
            target.unlink(missing_ok=True)
        raise BadInput(f"{name} cannot be written: {error.strerror}. Choose another place.") from None
