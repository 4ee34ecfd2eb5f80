"""Reading and writing the cells of an .xlsx workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries
from openpyxl.utils.exceptions import IllegalCharacterError

from sim.errors import BadInput
from sim.sheets.cells import tidy
from sim.sheets.formulas import guard
from sim.sheets.model import Cell, Row, Sheet, Unreadable
from sim.values import Value

MAX_UNPACKED_MB = 20
MAX_CELLS = 2_000_000  # A few bytes can name a cell far away, and all the cells before it are then walked.

_MERGED = Unreadable("the cell is merged with another. Unmerge them and fill in each.")


def sheets(data: bytes, name: str) -> list[Sheet]:
    """The visible sheets of a workbook."""
    try:
        _check_archive(data, name)
        with warnings.catch_warnings(action="ignore"):  # They are about styles and the like.
            # One pass gives the values that formulas had when saved; the other, which cells are formulas.
            saved, typed = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=flag, keep_links=False)
                for flag in (True, False)
            )
            visible = [sheet for sheet in saved.worksheets if sheet.sheet_state == "visible"]
            found = []
            for sheet in visible:
                label = f"{name}, sheet {sheet.title!r}" if len(visible) > 1 else name
                found.append(Sheet(label, iter(list(_rows(sheet, typed[sheet.title], label)))))
            return found
    except BadInput:
        raise
    except Exception as error:  # A damaged workbook fails in zipfile, zlib, the XML parser or openpyxl.
        raise BadInput(f"{name} is damaged, or is not a workbook. Save it again as .xlsx or CSV.") from error


def _check_archive(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * 10**6:
            raise BadInput(f"{name} unpacks to more than {MAX_UNPACKED_MB} MB. Save the table alone, as CSV.")
        if "content.xml" in archive.namelist():
            raise BadInput(f"{name} is an .ods file, which cannot be read. Save it as .xlsx or CSV.")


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
                    cells[first:right] = [_MERGED] * (right - first)
                    walked += right
            yield number, cells
        if walked > MAX_CELLS:
            raise BadInput(f"{name} spans more than {MAX_CELLS:,} cells. Save the table alone, as CSV.")


def _merges(sheet: Any) -> list[Any]:
    """The merged ranges, which openpyxl lists only in a mode that builds every cell they cover."""
    with sheet._get_source() as source:
        ranges = re.findall(rb'mergeCell\s+ref="([A-Z]+\d+:[A-Z]+\d+)"', source.read())
    return [range_boundaries(each.decode()) for each in ranges]


def _cell(saved: Any, typed: Any) -> Cell:
    value = saved.value
    if value is None:
        if typed.data_type == "f" and saved.data_type != "str":  # "str" marks a formula that gave "".
            return Unreadable("the formula has no saved value. Open the file in a spreadsheet and save it.")
        return ""
    if isinstance(value, str):
        return tidy(value.replace("_x000D_", "\r").replace("\r\n", "\n"))
    if isinstance(value, int | float):
        return int(value) if isinstance(value, float) and value.is_integer() else value
    return Unreadable(f"the cell holds a date or time, {value}. Format it as text and type it again.")


def workbook_bytes(rows: Iterable[Iterable[Value]], name: str) -> bytes:
    """A workbook of one sheet, in which no cell is a formula."""
    book = openpyxl.Workbook()
    for number, row in enumerate(rows, 1):
        for place, value in enumerate(row, 1):
            if isinstance(value, str):
                # The cell's type keeps it text. Only what the reader would alter needs a guard.
                value = value if tidy(value) == value else guard(value)
            elif float(f"{value:.15g}") != value:  # A spreadsheet keeps only 15 digits of a number.
                value = str(value)
            try:
                cell = book.worksheets[0].cell(number, place, value)
            except IllegalCharacterError:
                raise BadInput(f"{name}, row {number}: .xlsx cannot hold control codes. Use CSV.") from None
            if isinstance(value, str):
                cell.data_type = "s"
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
