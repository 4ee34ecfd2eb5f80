"""Reading and writing the cells of an .ods workbook."""

import io
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import cast

import odfdo
from odfdo import Document, Element, Table

from sim.errors import BadInput
from sim.sheets.cells import tidy
from sim.sheets.formulas import guard
from sim.sheets.model import (
    MERGED,
    UNCALCULATED,
    Cell,
    Edits,
    Row,
    check_span,
    date_cell,
    failed_formula,
    number_cell,
)
from sim.text.values import Value

_ROWS = ".//table:table-row[count(ancestor::table:table) = 1]"  # Some are within groups.
_ROW_REPEATS = "table:number-rows-repeated"
_CELLS = "table:table-cell|table:covered-table-cell"


def visible_sheets(data: bytes) -> list[str]:
    document = _opened(data)
    return [str(table.name) for table in document.body.tables if document.get_table_displayed(table)]


@lru_cache(maxsize=1)  # Each sheet is read by a call of its own.
def _opened(data: bytes) -> Document:
    return Document(io.BytesIO(data))


def _table(document: Document, title: str) -> Table:
    return next(table for table in document.body.tables if table.name == title)


def read_rows(data: bytes, title: str, name: str) -> Iterator[Row]:
    """Equal rows and cells are stored once, with a count. The empty ones at the end run to millions."""
    table = _table(_opened(data), title)
    number, walked = 1, 0
    for row in table.get_elements(_ROWS):
        cells: list[Cell] = []
        width = 0
        for element in row.get_elements(_CELLS):
            times = _times(element, "columns")
            if (cell := _cell(cast(odfdo.Cell, element))) != "":
                check_span(walked + width + times, name)
                cells += [""] * (width - len(cells)) + [cell] * times
            width += times
        times = _times(row, "rows")
        if any(cell is not MERGED for cell in cells):
            check_span(walked := walked + len(cells) * times, name)
            yield from ((number + step, cells) for step in range(times))
        number += times


def _times(element: Element, what: str) -> int:
    return max(int(element.get_attribute_string(f"table:number-{what}-repeated") or 1), 1)


def _cell(element: odfdo.Cell) -> Cell:
    if element.tag == "table:covered-table-cell":
        return MERGED
    text = "\n".join(paragraph.inner_text for paragraph in element.get_elements("text:p"))
    formula = element.get_attribute_string("table:formula")
    if formula and text.startswith(("#", "Err:")) and not element.get_attribute_string("office:string-value"):
        return failed_formula(text)
    value = element.get_value()
    if value is None:
        return UNCALCULATED if formula and not element.children else tidy(text)
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, int | float | Decimal):
        return value if isinstance(value, int) else number_cell(float(value))
    return date_cell(value)


def workbook_bytes(rows: Iterable[Iterable[Value]], name: str) -> bytes:
    """A workbook of one sheet, in which no cell is a formula."""
    document, table = Document("spreadsheet"), Table("Sheet")
    document.body.clear()
    try:
        table.set_values([[_storable(value) for value in row] for row in rows])
    except ValueError:
        raise BadInput(f"{name}: .ods cannot hold control codes. Use CSV.") from None
    document.body.append(table)
    return _saved(document)


def edited(data: bytes, title: str, edits: Edits) -> bytes:
    """The workbook with some cells changed."""
    document = Document(io.BytesIO(data))
    table = _table(document, title)
    for (number, place), value in edits.items():
        row = _single_row(table, number)
        cell = row.get_cell(place)
        row.set_value(place, _storable(value), style=cell.style if cell is not None else None)
    return _saved(document)


def _single_row(table: Table, number: int) -> odfdo.Row:
    """The element of this row alone, split from its equals. odfdo's own numbering misses nested groups."""
    start = 1
    for row in table.get_elements(_ROWS):
        end = start + _times(row, "rows")
        if number < end:
            for times, side in ((number - start, odfdo.PREV_SIBLING), (end - number - 1, odfdo.NEXT_SIBLING)):
                if times:
                    equals = row.clone
                    equals.set_attribute(_ROW_REPEATS, str(times))
                    row.insert(equals, side)
            row.set_attribute(_ROW_REPEATS, None)
            return cast(odfdo.Row, row)
        start = end
    raise IndexError(number)


def _storable(value: Value) -> Value:
    """A value in a form that is read back unchanged."""
    if isinstance(value, str):
        return value if tidy(value) == value else guard(value)
    return value if number_cell(value) == value else str(value)


def _saved(document: Document) -> bytes:
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()
