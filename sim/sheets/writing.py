"""Writing rows of values as a table that reads back the same."""

import csv
import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from sim.errors import BadInput
from sim.sheets.formulas import guard
from sim.sheets.model import Column, fault, shown
from sim.sheets.reading import parse
from sim.values import Value, spelt

Rows = Iterable[Mapping[str, Value]]


def table_text(columns: Sequence[Column], rows: Rows) -> str:
    """The table as clean CSV. A row may leave out a column that has a default."""
    return _text(_grid(columns, rows), ",")


def write_table(path: str | os.PathLike[str], columns: Sequence[Column], rows: Rows) -> None:
    """Write a new file: TSV or .xlsx if its name ends so, and otherwise CSV."""
    name, target = os.fspath(path), Path(os.path.expanduser(path))
    grid, suffix = _grid(columns, rows), target.suffix.lower()
    if suffix in (".xls", ".xlsm", ".ods", ".numbers"):
        raise BadInput(f"{name} cannot be written as {suffix}. End its name in .csv, .tsv or .xlsx.")
    if suffix == ".xlsx":
        from sim.sheets.workbook import workbook_bytes  # openpyxl is slow to import.

        data = workbook_bytes(grid, name)
    else:
        text = _text(grid, "\t" if suffix == ".tsv" else ",")
        data = text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the BOM to see UTF-8.
    _check_reads_back(data, name, columns, grid[1:])
    _create(target, name, data)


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


def _check_reads_back(data: bytes, name: str, columns: Sequence[Column], rows: list[list[Value]]) -> None:
    """The reader forgives stray spaces and the like, so some text cannot be stored."""
    back = parse(data, name, columns, len(rows)) if rows else []
    if len(back) < len(rows):
        raise BadInput(f"{name} cannot be written with an empty row. Fill it in or remove it.")
    for number, (row, read) in enumerate(zip(rows, back, strict=True), 2):
        for value, (column, got) in zip(row, read.items(), strict=True):
            if value != got:
                raise fault(name, number, f"{shown(value)} would be read back as {shown(got)}.", column)


def _create(target: Path, name: str, data: bytes) -> None:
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
