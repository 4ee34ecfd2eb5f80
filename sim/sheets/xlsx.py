"""Reading an .xlsx workbook with calamine, and writing one with openpyxl."""

import io
import warnings
from collections.abc import Iterable, Iterator
from zipfile import ZipFile

import openpyxl
from openpyxl.utils.exceptions import IllegalCharacterError
from openpyxl.worksheet.worksheet import Worksheet
from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

from sim.errors import BadInput
from sim.sheets import xlsx_cells
from sim.sheets.cells import tidy
from sim.sheets.formulas import guard
from sim.sheets.model import MERGED, Cell, Edits, Row, check_span, date_cell, number_cell
from sim.text.values import Value

_EMPTY_CELLS_PER_CELL = 10  # An empty cell costs only memory, so more are allowed than `check_span` allows.


def visible_sheets(data: bytes) -> list[str]:
    return [
        sheet.name
        for sheet in load_workbook(io.BytesIO(data)).sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def read_rows(data: bytes, title: str, name: str) -> Iterator[Row]:
    with ZipFile(io.BytesIO(data)) as archive:
        scanned = xlsx_cells.scan(archive, title)
    if not (widths := scanned.widths):
        return
    walked = sum(widths.values()) + max(widths) - len(widths)
    # Calamine allocates the whole rectangle around the cells, so its size is checked first.
    check_span(max(walked, max(widths) * max(widths.values()) // _EMPTY_CELLS_PER_CELL), name)
    sheet = load_workbook(io.BytesIO(data)).get_sheet_by_name(title, load_merged_cells=True)
    values = {
        number: row
        for number, row in enumerate(sheet.iter_rows() if sheet.start else (), 1)
        if number in widths
    }
    # Calamine leaves out the empty columns on the left.
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    merges = sheet.merged_cell_ranges or []
    for number, width in sorted(widths.items()):
        row = [*margin, *values.get(number, ())]
        row += [""] * (width - len(row))
        cells = [scanned.unreadable.get((number, place)) or _cell(row[place]) for place in range(width)]
        if any(cell != "" for cell in cells):
            walked += len(merges)
            for (top, left), (bottom, right) in merges:
                if top < number <= bottom + 1:
                    first = left + (number == top + 1)
                    cells += [""] * (right + 1 - len(cells))
                    cells[first : right + 1] = [MERGED] * (right + 1 - first)
                    walked += right
            check_span(walked, name)
            yield number, cells


def _cell(value: object) -> Cell:
    if isinstance(value, str):
        return tidy(value.replace("\r\n", "\n"))
    return number_cell(value) if isinstance(value, int | float) else date_cell(value)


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


def edited(data: bytes, title: str, edits: Edits) -> bytes | None:
    """The workbook with some cells changed, or None if openpyxl cannot open it, as with a Strict one.

    Of a formula and its value, openpyxl can keep only one, so formulas become their values.
    """
    with warnings.catch_warnings(action="ignore"):  # They are about styles and the like.
        try:
            book = openpyxl.load_workbook(io.BytesIO(data), data_only=True, keep_links=False, rich_text=True)
            sheet = book[title]
        except Exception:
            return None
        for (number, place), value in edits.items():
            _put(sheet, number, place, value)
        return _saved(book)


def _put(sheet: Worksheet, number: int, place: int, value: Value) -> None:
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
