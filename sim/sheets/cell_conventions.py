"""What a column's other cells say about how one of them is meant."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from sim.errors import BadInput
from sim.sheets.model import Cell, quoted

TICKS = frozenset("✓✔☑✅√☒●•")
CROSSES = frozenset("x×х")  # The last is Cyrillic.
STRIKES = frozenset("✗✘✖✕❌")
_TRUTHS = {
    **dict.fromkeys(("y", "t", "wahr", "vrai", "verdadero", "истина", "ja", "oui", "sí", "да"), True),
    **dict.fromkeys(("n", "f", "falsch", "faux", "falso", "ложь", "nein", "non", "нет", "☐", "○"), False),
}


@dataclass(frozen=True)
class Conventions:
    """The decimal marks of a table, and the ticks, crosses and currency signs in one of its columns."""

    decimal_marks: frozenset[str] = frozenset(".")
    marks: frozenset[str] = frozenset()
    currencies: frozenset[str] = frozenset()

    @classmethod
    def of(cls, cells: Iterable[Cell], decimal_marks: Iterable[str]) -> "Conventions":
        texts = {mark_of(cell) for cell in cells if isinstance(cell, str)}
        signs = frozenset(sign for text in texts for sign in currencies_in(text))
        return cls(frozenset(decimal_marks), frozenset(texts & (TICKS | CROSSES)), signs)

    def truth(self, text: str) -> bool | None:
        """What a mark or a short word says, if anything."""
        mark, ticked = mark_of(text), bool(self.marks & TICKS)
        if (mark in CROSSES and ticked) or (mark in STRIKES and not ticked):
            raise BadInput(f"{quoted(text)} could mean either true or false here. Write yes or no.")
        if mark in TICKS | CROSSES | STRIKES:
            return mark not in STRIKES
        return _TRUTHS.get(mark)

    def without_currency(self, text: str) -> str:
        """`$3` and `3 €` are 3."""
        signs = currencies_in(text)
        if len(signs) != 1 or signs[0] not in (text.lstrip("+-−")[:1], text[-1]):
            return text
        if len(self.currencies) > 1:
            raise BadInput(f"the column has both {' and '.join(sorted(self.currencies))}. Use one of them.")
        return "".join(part.strip() for part in text.split(signs[0]))


def mark_of(text: str) -> str:
    return text.casefold().rstrip("\ufe0e\ufe0f")  # Those only choose how an emoji is drawn.


def currencies_in(text: str) -> list[str]:
    return [sign for sign in text if unicodedata.category(sign) == "Sc"]
