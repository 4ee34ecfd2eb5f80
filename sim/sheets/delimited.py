"""Splitting CSV and TSV text into rows, and changing its cells."""

import csv
import io
import re
from collections.abc import Iterator

from sim.errors import BadInput
from sim.sheets.cells import tidy
from sim.sheets.formulas import guard
from sim.sheets.model import Edits, Row, Sheet, error_at
from sim.text.values import spelt

# The comma comes last, so that a table of one column keeps its decimal commas.
SEPARATORS = "\t;|,"
MAX_COLUMNS = 16_384  # This is Excel's limit.
_BYTE_ORDER_MARK = "\ufeff"
_HINT = re.compile(r'"?sep=([^\w\n"])"?[,;\t ]*\n', re.IGNORECASE)  # Excel does not show or number this line.


def splittings(text: str, name: str) -> list[Sheet]:
    """The text as each separator would split it. The one under which the header fits best is chosen later."""
    text = _plain_lines(text)
    if "\0" in text:
        raise BadInput(f"{name} holds NUL bytes, so it is not a text table. Save it as CSV or .xlsx.")
    separators = SEPARATORS
    if hint := _HINT.match(text):
        separators, text = hint[1], text[hint.end() :]
    return [Sheet(name, _rows(text, separator, name), separator) for separator in separators]


def edited(data: bytes, encoding: str, separator: str, edits: Edits) -> bytes:
    """The file with some cells changed, in the same encoding and with the same line ends."""
    original = data.decode(encoding)
    mark = _BYTE_ORDER_MARK if original.startswith(_BYTE_ORDER_MARK) else ""
    text, end = _plain_lines(original), "\r\n" if "\r\n" in original else "\n"
    hint = found[0] if (found := _HINT.match(text)) else ""
    rows = list(_records(text.removeprefix(hint), separator))
    for (number, place), value in edits.items():
        row = rows[number - 1]
        row += [""] * (place + 1 - len(row))
        row[place] = guard(spelt(value))
    lines = io.StringIO()
    csv.writer(lines, delimiter=separator, lineterminator="\n").writerows(rows)
    return (mark + hint + lines.getvalue()).replace("\n", end).encode(encoding, "replace")


def _plain_lines(text: str) -> str:
    text = text.lstrip(_BYTE_ORDER_MARK)
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a\0")


def _records(text: str, separator: str) -> Iterator[list[str]]:
    # Strict parsing keeps a stray quote from swallowing rows, but it allows no spaces around quotes.
    edge, gap = re.escape(separator) + r"\n", rf"[^\S\n{re.escape(separator)}]*+"
    text = re.sub(rf'(?<![^{edge}]){gap}("(?:[^"]++|"")*+"){gap}(?![^{edge}])', r"\1", text)
    return csv.reader(io.StringIO(text), delimiter=separator, strict=True)


def _rows(text: str, separator: str, name: str) -> Iterator[Row]:
    number = 0
    try:
        for number, cells in enumerate(_records(text, separator), 1):
            if len(cells) > MAX_COLUMNS:
                raise error_at(name, number, f"there are more than {MAX_COLUMNS:,} columns. Remove some.")
            if "".join(cells).strip() and any(row := [tidy(cell) for cell in cells]):
                yield number, [*row]
    except csv.Error as error:
        why = 'a quote (") is not closed at the end of its cell. Close it or remove it.'
        if "limit" in str(error):
            why = 'a cell is too long. Shorten it, or look for a quote (") that is not closed.'
        raise error_at(name, number + 1, why) from None
