"""What an .xlsx file says about its cells that calamine leaves out: which of them have no usable value."""

import posixpath
import re
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

from sim.sheets.model import UNCALCULATED, Unreadable, failed_formula

_REFERENCE = re.compile(r"([A-Z]+)(\d+)")


@dataclass
class SheetCells:
    """Rows are numbered from 1, and the places in a row from 0."""

    widths: dict[int, int] = field(default_factory=dict)  # This holds only the rows that have contents.
    unreadable: dict[tuple[int, int], Unreadable] = field(default_factory=dict)


def scan(archive: ZipFile, title: str) -> SheetCells:
    """Go through one sheet. Tags are matched in any namespace, because Strict workbooks have their own."""
    main = next(path for kind, path in _links(archive, "").values() if kind.endswith("/officeDocument"))
    book = ElementTree.fromstring(archive.read(main))
    sheet = next(sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == title)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    recalculates = any(calc.get("fullCalcOnLoad") in ("1", "true") for calc in book.iterfind("{*}calcPr"))
    return _scan_sheet(ElementTree.fromstring(archive.read(_links(archive, main)[link][1])), recalculates)


def _links(archive: ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The type and the path of each file that `part` refers to, by the id of the relationship."""
    folder, name = posixpath.split(part)
    links = ElementTree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    paths = (posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/") for link in links)
    return {link.get("Id", ""): (link.get("Type", ""), path) for link, path in zip(links, paths, strict=True)}


def _scan_sheet(sheet: ElementTree.Element, recalculates: bool) -> SheetCells:
    cells, number = SheetCells(), 0
    results: dict[int, dict[int, str]] = {}  # These are the saved values of formulas, by place and by row.
    for row in sheet.iterfind("{*}sheetData/{*}row"):
        number, place = int(row.get("r", number + 1)), -1
        for cell in row.iterfind("{*}c"):
            reference = _REFERENCE.fullmatch(cell.get("r", "").upper())
            number, place = (int(reference[2]), _place(reference[1])) if reference else (number, place + 1)
            if not len(cell):
                continue
            cells.widths[number] = max(cells.widths.get(number, 0), place + 1)
            value = cell.findtext("{*}v", "")
            if cell.get("t") == "e":
                cells.unreadable[number, place] = failed_formula(value)
            elif cell.find("{*}f") is not None and (value or cell.get("t") not in ("str", "inlineStr")):
                results.setdefault(place, {})[number] = value
    for place, column in results.items():
        # A program that cannot calculate saves 0 for each formula, and asks Excel to calculate on loading.
        placeholders = recalculates and set(column.values()) <= {"", "0"}
        cells.unreadable |= {(row, place): UNCALCULATED for row in column if placeholders or not column[row]}
    return cells


def _place(letters: str) -> int:
    """Column A is 0, and column AA is 26."""
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1
