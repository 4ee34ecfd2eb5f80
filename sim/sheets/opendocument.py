"""Reading and writing the cells of an .ods workbook."""

import io
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from odfdo import Document, Table

from sim.errors import BadInput
from sim.sheets.cells import tidy
from sim.sheets.formulas import guard
from sim.sheets.model import MERGED, UNCALCULATED, Cell, Edits, Row, Unreadable, check_span, dated
from sim.text.values import Value

_ROWS = ".//table:table-row[count(ancestor::table:table) = 1]"  # Some are within groups.
_CELLS = "table:table-cell|table:covered-table-cell"


def sheets(data: bytes, name: str) -> dict[str, list[Row]]:
    """The rows of each visible sheet."""
    document = Document(io.BytesIO(data))
    visible = [table for table in document.body.tables if document.get_table_displayed(table)]
    return {str(table.name): list(_rows(table, name)) for table in visible}


def _rows(table: Any, name: str) -> Iterator[Row]:
    """Equal rows and cells are stored once, with a count. The empty ones at the end run to millions."""
    number, walked = 1, 0
    for row in table.get_elements(_ROWS):
        cells: list[Cell] = []
        width = 0
        for element in row.get_elements(_CELLS):
            times = _times(element, "columns")
            if (cell := _cell(element)) != "":
                check_span(walked + width + times, name)
                cells += [""] * (width - len(cells)) + [cell] * times
            width += times
        times = _times(row, "rows")
        if any(cell is not MERGED for cell in cells):
            check_span(walked := walked + len(cells) * times, name)
            yield from ((number + each, cells) for each in range(times))
        number += times


def _times(element: Any, what: str) -> int:
    return max(int(element.get_attribute_string(f"table:number-{what}-repeated") or 1), 1)


def _cell(element: Any) -> Cell:
    if element.tag == "table:covered-table-cell":
        return MERGED
    text = "\n".join(paragraph.inner_text for paragraph in element.get_elements("text:p"))
    formula = element.get_attribute_string("table:formula")
    if formula and text.startswith(("#", "Err:")) and not element.get_attribute_string("office:string-value"):
        return Unreadable(f"the formula failed with {text}. Mend it, or type the value.")
    value = element.get_value()
    if value is None:
        return UNCALCULATED if formula and not element.children else tidy(text)
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, int | float | Decimal):
        return value if isinstance(value, int) else float(value)
    return dated(value)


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


def edited(data: bytes, sheet: str, edits: Edits) -> bytes:
    """The workbook with some cells changed."""
    document = Document(io.BytesIO(data))
    table = next(table for table in document.body.tables if table.name == sheet)
    for (number, place), value in edits.items():
        table.set_value(
            (place, number - 1), _storable(value), style=table.get_cell((place, number - 1)).style
        )
    return _saved(document)


def _storable(value: Value) -> Value:
    return guard(value) if isinstance(value, str) and tidy(value) != value else value


def _saved(document: Document) -> bytes:
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()
