"""Numbers as different countries write them: 1,234.5 or 1.234,5 or 1 234,5."""

import re
from collections.abc import Collection, Iterable

from sim.errors import BadInput
from sim.sheets.model import quoted


def _readings(text: str) -> dict[str, str]:
    """For each decimal mark under which `text` is a number, that number as Python writes it."""
    text = text.replace("\u2212", "-")
    readings = {}
    for mark, other in (".,", ",."):
        grouped = rf"[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+"
        if match := re.fullmatch(rf"([+-]?(?:{grouped}|\d*))(?:[{mark}](\d*))?([eE][+-]?\d+)?", text):
            whole, fraction, exponent = match.groups("")
            readings[mark] = re.sub(r"[^\d+-]", "", whole) + (fraction and f".{fraction}") + exponent
    return readings


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that a table is seen to use, in numbers that can be read only one way."""
    return {mark for readings in map(_readings, texts) if len(readings) == 1 for mark in readings}


def plain(text: str, marks: Collection[str]) -> str:
    """`text` as Python writes numbers, or unchanged if it is none. `marks` settles the likes of 1,234."""
    readings = _readings(text)
    if len(set(readings.values())) < 2:
        return next(iter(readings.values()), text)
    if len(marks) == 1:
        return readings[next(iter(marks))]
    small, large = sorted(readings.values(), key=len, reverse=True)
    clear = small.removesuffix(".000") if small.endswith(".000") else f"{small}0"
    raise BadInput(f"{quoted(text)} can be read in two ways. Write {large} or {clear}.")
