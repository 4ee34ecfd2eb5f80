"""Splitting CSV and TSV text into rows."""

import csv
import io
import re
from collections.abc import Iterator

from sim.errors import BadInput
from sim.sheets.cells import tidy
from sim.sheets.encoding import decode
from sim.sheets.model import Row, Sheet, fault

# The comma comes last, so that a table of one column keeps its decimal commas.
SEPARATORS = "\t;|,"
MAX_COLUMNS = 16_384  # As in Excel.


def splittings(data: bytes, name: str) -> list[Sheet]:
    """The file as each separator would split it. The header decides between them."""
    text = decode(data).replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.rstrip("\x1a\0")
    if "\0" in text:
        raise BadInput(f"{name} holds NUL bytes, so it is not a text table. Save it as CSV or .xlsx.")
    separators = SEPARATORS
    if hint := re.match(r'"?sep=([^\w\n"])"?[,;\t ]*\n', text, re.IGNORECASE):
        separators, text = hint[1], text[hint.end() :]  # Excel does not show or number this line.
    return [Sheet(name, _rows(text, separator, name), separator) for separator in separators]


def _rows(text: str, separator: str, name: str) -> Iterator[Row]:
    # Strict parsing keeps a stray quote from swallowing rows, but it allows no spaces around quotes.
    edge, gap = re.escape(separator) + r"\n", rf"[^\S\n{re.escape(separator)}]*+"
    text = re.sub(rf'(?<![^{edge}]){gap}("(?:[^"]++|"")*+"){gap}(?![^{edge}])', r"\1", text)
    number = 0
    try:
        for number, cells in enumerate(csv.reader(io.StringIO(text), delimiter=separator, strict=True), 1):
            if len(cells) > MAX_COLUMNS:
                raise fault(name, number, f"there are more than {MAX_COLUMNS:,} columns. Remove some.")
            if "".join(cells).strip() and any(row := [tidy(cell) for cell in cells]):
                yield number, [*row]
    except csv.Error as error:
        why = 'a quote (") is not closed at the end of its cell. Close it or remove it.'
        if "limit" in str(error):
            why = 'a cell is too long. Shorten it, or look for a quote (") that is not closed.'
        raise fault(name, number + 1, why) from None
