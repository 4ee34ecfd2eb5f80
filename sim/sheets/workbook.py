"""Reading and writing the cells of an .xlsx workbook."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries
from openpyxl.utils.exceptions import IllegalCharacterError

from sim.errors import BadInput
from sim.sheets.cells import tidy
from sim.sheets.formulas import guard
from sim.sheets.model import MERGED, UNCALCULATED, Cell, Edits, Row, check_span, dated
from sim.text.values import Value


def sheets(data: bytes, name: str) -> dict[str, list[Row]]:
    """The rows of each visible sheet."""
    with warnings.catch_warnings(action="ignore"):  # They are about styles and the like.
        # One pass gives the values that formulas had when saved; the other, which cells are formulas.
        saved, typed = (
            openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=flag, keep_links=False)
            for flag in (True, False)
        )
        visible = [sheet for sheet in saved.worksheets if sheet.sheet_state == "visible"]
        return {sheet.title: list(_rows(sheet, typed[sheet.title], name)) for sheet in visible}


def _rows(saved: Any, typed: Any, name: str) -> Iterator[Row]:
    merges = _merges(saved)
    for sheet in (saved, typed):
        sheet.reset_dimensions()  # Some programs record too small a size, which would drop rows.
    walked = 0
    for number, (values, sources) in enumerate(zip(saved.rows, typed.rows, strict=True), 1):
        cells = [_cell(value, source) for value, source in zip(values, sources, strict=True)]
        walked += len(cells) or 1
        if any(cell != "" for cell in cells):
            walked += len(merges)
            for left, top, right, bottom in merges:
                if top <= number <= bottom:
                    first = left if number == top else left - 1
                    cells += [""] * (right - len(cells))
                    cells[first:right] = [MERGED] * (right - first)
                    walked += right
            yield number, cells
        check_span(walked, name)


def _merges(sheet: Any) -> list[Any]:
    """The merged ranges, which openpyxl lists only in a mode that builds every cell they cover."""
    with sheet._get_source() as source:
        ranges = re.findall(rb'mergeCell\s+ref="([A-Z]+\d+:[A-Z]+\d+)"', source.read())
    return [range_boundaries(each.decode()) for each in ranges]


def _cell(saved: Any, typed: Any) -> Cell:
    value = saved.value
    if value is None:
        if typed.data_type == "f" and saved.data_type != "str":  # "str" marks a formula that gave "".
            return UNCALCULATED
        return ""
    if isinstance(value, str):
        return tidy(value.replace("_x000D_", "\r").replace("\r\n", "\n"))
    if isinstance(value, int | float):
        return int(value) if isinstance(value, float) and value.is_integer() else value
    return dated(value)


def workbook_bytes(rows: Iterable[Iterable[Value]], name: str) -> bytes:
    """A workbook of one sheet, in which no cell is a formula."""
    book = openpyxl.Workbook()
    for number, row in enumerate(rows, 1):
        for place, value in enumerate(row):
            try:
                _put(book.worksheets[0], number, place, value)
            except IllegalCharacterError:
                raise BadInput(f"{name}, row {number}: .xlsx cannot hold control codes. Use CSV.") from None
    return _saved(book)


def edited(data: bytes, sheet: str, edits: Edits) -> bytes:
    """The workbook with some cells changed. Of a formula and its value, openpyxl can keep only one."""
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(data), data_only=True, keep_links=False, rich_text=True)
        for (number, place), value in edits.items():
            _put(book[sheet], number, place, value)
        return _saved(book)


def _put(sheet: Any, number: int, place: int, value: Value) -> None:
    if isinstance(value, str):
        # The cell's type keeps it text. Only what the reader would alter needs a guard.
        value = value if tidy(value) == value else guard(value)
    elif float(f"{value:.15g}") != value:  # A spreadsheet keeps only 15 digits of a number.
        value = str(value)
    cell = sheet.cell(number, place + 1, value)
    if isinstance(value, str):
        cell.data_type = "s"


def _saved(book: openpyxl.Workbook) -> bytes:
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
