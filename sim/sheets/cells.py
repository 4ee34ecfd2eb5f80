"""Turning one cell into a value of its column."""

import re
import unicodedata

from sim.errors import BadInput
from sim.sheets import numerals
from sim.sheets.encoding import UNKNOWN
from sim.sheets.formulas import unguard
from sim.sheets.model import Cell, Column, Unreadable, shown
from sim.values import Value, spelt

_INVISIBLE = str.maketrans("\xa0\u2007\u2009\u202f", "    ", "\u200b\u200e\u200f\u2060\ufeff\xad")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # As East Asian keyboards type ASCII.
_FAILURE = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|CALC!|ERROR!)")


def tidy(text: str) -> str:
    """A cell's text without stray spaces, invisible characters or the marks that keep it text."""
    text = unicodedata.normalize("NFC", text.translate(_INVISIBLE)).strip()
    literal = re.fullmatch(r'="([^"]*)"', text)
    return literal[1].strip() if literal else unguard(text)


def value_of(cell: Cell, column: Column, marks: set[str]) -> Value:
    """The value of `cell` in a table that uses the decimal `marks`. An error does not say where it is."""
    domain = column.domain
    if isinstance(cell, Unreadable):
        raise BadInput(cell.why)
    text = spelt(cell)
    if not text:
        if column.default is None:
            raise BadInput(f"the cell is empty. Fill in {domain}, or delete the row.")
        return column.default
    if UNKNOWN in text:
        raise BadInput(f"the encoding of {shown(text)} cannot be told. Save the file as CSV UTF-8 or .xlsx.")
    if _FAILURE.fullmatch(text):
        raise BadInput(f"the formula failed with {text}. Mend it, or type the value.")
    if domain.kind is str and not domain.choices:
        return text
    if text not in domain.choices:
        text = text.translate(_FULL_WIDTH)
    if domain.kind in (int, float):
        text = numerals.plain(text, marks) if isinstance(cell, str) else text
    elif text not in domain.choices:
        text = re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", text)
    try:
        return domain.read(text, column.name)
    except BadInput:
        if not domain.choices:
            raise BadInput(f"{shown(cell)} is not {domain}.") from None
        article = "an" if column.name.lower().startswith(tuple("aeio")) else "a"
        raise BadInput(f"{shown(cell)} is not {article} {column.name}. Use {domain}.") from None


def fits(cell: Cell, column: Column) -> bool:
    """Whether `cell` would be accepted in `column`."""
    try:
        value_of(cell, column, {"."})
    except BadInput:
        return False
    return True
