"""Turning one cell into a value of its column."""

import re
import traceback
import unicodedata
from pathlib import Path

from sim.errors import BadInput
from sim.sheets import numerals
from sim.sheets.cell_conventions import Conventions
from sim.sheets.formulas import unguard
from sim.sheets.model import Cell, Column, Unreadable, declaration, failed_formula, number_cell, quoted
from sim.text import names
from sim.text.values import Value, spelt, words_of

_INVISIBLE = str.maketrans("\xa0\u2007\u2009\u202f", "    ", "\u200b\u200e\u200f\u2060\ufeff\xad")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # East Asian keyboards type these.
_DASH = re.compile(r"[-‐‑‒–—―−]{1,3}")
_NEARLY_WHOLE = re.compile(r"-?\d+\.(0{9}|9{9})\d+")  # A program may export a formula's rounding error.
_FAILURE = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|CALC!|ERROR!)")


def tidy(text: str) -> str:
    """A cell's text without stray spaces, invisible characters or the marks that keep it text."""
    text = unicodedata.normalize("NFC", text.translate(_INVISIBLE)).strip()
    literal = re.fullmatch(r'="([^"]*)"', text)
    return literal[1].strip() if literal else unguard(text)


def value_of(cell: Cell, column: Column, conventions: Conventions) -> Value:
    """The value of `cell`. An error does not say where it is."""
    if isinstance(cell, Unreadable):
        raise BadInput(cell.why)
    text = spelt(cell)
    if not text:
        return _empty_value(column, conventions)
    if "\ufffd" in text:
        raise BadInput(
            f"{quoted(text)} lost a letter when it was saved in the wrong encoding. Type it again."
        )
    if _FAILURE.fullmatch(text):
        raise BadInput(failed_formula(text).why)
    if column.read:
        return _custom_value(text, column, conventions)
    domain = column.domain
    if domain.kind is str and not (domain.choices or domain.several):
        return text
    if text not in domain.choices:
        text = text.translate(_FULL_WIDTH)
    if domain.kind in (int, float):
        text = conventions.without_currency(text)
    if _DASH.fullmatch(text) and text not in domain.choices:
        return _dash_value(cell, column, conventions)
    if domain.several:
        return domain.read(text, "it" if len(words_of(text)) == 1 or not domain.choices else "each word")
    if domain.kind is bool and (truth := conventions.truth(text)) is not None:
        return truth
    if domain.kind in (int, float):
        text = numerals.plain(text, conventions.decimal_marks) if isinstance(cell, str) else text
        if domain.kind is int and _NEARLY_WHOLE.fullmatch(text):
            text = str(number_cell(float(text)))
    elif text not in domain.choices:
        text = re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", text)
    try:
        return domain.read(text, column.name)
    except BadInput:
        raise BadInput(_refusal(cell, text, column)) from None


def _empty_value(column: Column, conventions: Conventions) -> Value:
    if column.domain.kind is bool and conventions.marks:  # Among ticks, the lack of one says no.
        return False
    if column.default is not None:
        return column.default
    if column.domain.several:
        return ""
    raise BadInput(f"the cell is empty. Fill in {column.domain}, or delete the row.")


def _dash_value(cell: Cell, column: Column, conventions: Conventions) -> Value:
    if column.domain.several:
        return ""
    if column.domain.kind is bool:
        return False
    if column.default is None:
        way_out = "Fill it in, or give the column a default in the game."
        raise BadInput(
            f"{quoted(cell)} stands for nothing, but {column.name} must be {column.domain}. {way_out}"
        )
    if column.domain.kind is not str and float(column.default) > 0:
        raise BadInput(f"{quoted(cell)} could mean 0, or the usual {column.default}. Write one of those.")
    return _empty_value(column, conventions)


def _custom_value(text: str, column: Column, conventions: Conventions) -> Value:
    assert column.read
    try:
        value = column.read(text)
    except Exception as error:
        if _DASH.fullmatch(text):
            return _dash_value(text, column, conventions)
        frames = traceback.extract_tb(error.__traceback__)[1:]
        where = f" ({Path(frames[0].filename).name}, line {frames[0].lineno})" if frames else ""
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise BadInput(f"the game's reader{where} failed on {quoted(text)}: {cause}") from error
    if value is None and column.default is not None:
        return column.default
    try:
        if value is not None:
            is_number = isinstance(value, bool) and column.domain.kind in (int, float)
            return column.domain.read(int(value) if is_number else value, column.name)
    except BadInput:
        pass
    raise BadInput(f"the game's reader made {quoted(text)} into {value!r}, which is not {column.domain}.")


def _refusal(cell: Cell, text: str, column: Column) -> str:
    domain = column.domain
    if domain.choices:
        article = "an" if column.name.lower().startswith(tuple("aeio")) else "a"
        several = len(words_of(text)) > 1 and all(names.find(word, domain.choices) for word in words_of(text))
        way_out = f" For several in a cell, the game declares {column.name}: list[str]." if several else ""
        return f"{quoted(cell)} is not {article} {column.name}. Use {domain}.{way_out}"
    if re.fullmatch(r"[+-]?\d*\.?\d+", text):
        return f"{quoted(cell)} is not {domain}."
    way_out = f"Change it, or let the game read such cells: {declaration(column, 'read=FUNCTION')}"
    return f"{quoted(cell)} is not {domain}. {way_out}"


def fits(cell: Cell, column: Column) -> bool:
    """Whether `cell` would be accepted in `column`."""
    try:
        value_of(cell, column, Conventions())
    except BadInput:
        return False
    return True
