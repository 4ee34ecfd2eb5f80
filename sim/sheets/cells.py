"""Turning one cell into a value of its column."""

import re
import traceback
import unicodedata
from pathlib import Path

from sim.errors import BadInput
from sim.sheets import numerals
from sim.sheets.cell_conventions import Habits
from sim.sheets.encoding import UNKNOWN
from sim.sheets.formulas import unguard
from sim.sheets.model import Cell, Column, Unreadable, declaration, shown
from sim.text import names
from sim.text.values import Value, spelt, words_of

_INVISIBLE = str.maketrans("\xa0\u2007\u2009\u202f", "    ", "\u200b\u200e\u200f\u2060\ufeff\xad")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # As East Asian keyboards type ASCII.
_DASH = re.compile(r"[-‐‑‒–—―−]{1,3}")
_FAILURE = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|CALC!|ERROR!)")


def tidy(text: str) -> str:
    """A cell's text without stray spaces, invisible characters or the marks that keep it text."""
    text = unicodedata.normalize("NFC", text.translate(_INVISIBLE)).strip()
    literal = re.fullmatch(r'="([^"]*)"', text)
    return literal[1].strip() if literal else unguard(text)


def value_of(cell: Cell, column: Column, habits: Habits) -> Value:
    """The value of `cell`. An error does not say where it is."""
    if isinstance(cell, Unreadable):
        raise BadInput(cell.why)
    text = spelt(cell)
    if not text:
        return _of_nothing(column, habits)
    if UNKNOWN in text:
        raise BadInput(f"the encoding of {shown(text)} cannot be told. Save the file as CSV UTF-8 or .xlsx.")
    if _FAILURE.fullmatch(text):
        raise BadInput(f"the formula failed with {text}. Mend it, or type the value.")
    if column.read:
        return _by_reader(text, column, habits)
    domain = column.domain
    if domain.kind is str and not (domain.choices or domain.several):
        return text
    if text not in domain.choices:
        text = text.translate(_FULL_WIDTH)
    if domain.kind in (int, float):
        text = habits.without_currency(text)
    if _DASH.fullmatch(text) and text not in domain.choices:
        return _of_dash(cell, column, habits)
    if domain.several:
        return domain.read(text, "it" if len(words_of(text)) == 1 or not domain.choices else "each word")
    if domain.kind is bool and (truth := habits.truth(text)) is not None:
        return truth
    if domain.kind in (int, float):
        text = numerals.plain(text, habits.decimal_marks) if isinstance(cell, str) else text
    elif text not in domain.choices:
        text = re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", text)
    try:
        return domain.read(text, column.name)
    except BadInput:
        raise BadInput(_refusal(cell, text, column)) from None


def _of_nothing(column: Column, habits: Habits) -> Value:
    if column.domain.kind is bool and habits.marks:  # Among ticks, the lack of one says no.
        return False
    if column.default is not None:
        return column.default
    if column.domain.several:
        return ""
    raise BadInput(f"the cell is empty. Fill in {column.domain}, or delete the row.")


def _of_dash(cell: Cell, column: Column, habits: Habits) -> Value:
    if column.domain.several:
        return ""
    if column.domain.kind is bool:
        return False
    if column.default is None:
        way_out = "Fill it in, or give the column a default in the game."
        raise BadInput(
            f"{shown(cell)} stands for nothing, but {column.name} must be {column.domain}. {way_out}"
        )
    if column.domain.kind is not str and float(column.default) > 0:
        raise BadInput(f"{shown(cell)} could mean 0, or the usual {column.default}. Write one of those.")
    return _of_nothing(column, habits)


def _by_reader(text: str, column: Column, habits: Habits) -> Value:
    assert column.read
    try:
        value = column.read(text)
    except Exception as error:
        if _DASH.fullmatch(text):
            return _of_dash(text, column, habits)
        frames = traceback.extract_tb(error.__traceback__)[1:]
        where = f" ({Path(frames[0].filename).name}, line {frames[0].lineno})" if frames else ""
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise BadInput(f"the game's reader{where} failed on {shown(text)}: {cause}") from error
    if value is None and column.default is not None:
        return column.default
    try:
        if value is not None:
            is_number = isinstance(value, bool) and column.domain.kind in (int, float)
            return column.domain.read(int(value) if is_number else value, column.name)
    except BadInput:
        pass
    raise BadInput(f"the game's reader made {shown(text)} into {value!r}, which is not {column.domain}.")


def _refusal(cell: Cell, text: str, column: Column) -> str:
    domain = column.domain
    if domain.choices:
        article = "an" if column.name.lower().startswith(tuple("aeio")) else "a"
        several = len(words_of(text)) > 1 and all(names.find(word, domain.choices) for word in words_of(text))
        way_out = f" For several in a cell, the game declares {column.name}: list[str]." if several else ""
        return f"{shown(cell)} is not {article} {column.name}. Use {domain}.{way_out}"
    if re.fullmatch(r"[+-]?\d*\.?\d+", text):
        return f"{shown(cell)} is not {domain}."
    way_out = f"Change it, or let the game read such cells: {declaration(column, 'read=FUNCTION')}"
    return f"{shown(cell)} is not {domain}. {way_out}"


def fits(cell: Cell, column: Column) -> bool:
    """Whether `cell` would be accepted in `column`."""
    try:
        value_of(cell, column, Habits())
    except BadInput:
        return False
    return True
