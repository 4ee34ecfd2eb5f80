"""The values that an option, a strategy's parameter or a table's column may take, and reading them."""

import math
import numbers
import re
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation

from sim.errors import BadInput
from sim.text import names

Value = int | float | bool | str

LARGEST = 2**62
MOST_WORDS = 16
JOINER = "+"  # Between the cards of a list. A comma is read too, but --vary and -s split at those.
YES, NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


@dataclass(frozen=True)
class Domain:
    """A type with its limits. A `str` with `choices` is one of those words; without, it is free text."""

    kind: type
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    cards_of: str = ""  # A table. In place of a choice, the value may list several of its cards.
    several: bool = False  # The value is any number of words, which `words_of` takes apart.

    def __str__(self) -> str:
        if self.cards_of:
            return names.listed([*self.choices, f"several cards' names joined by {JOINER}"])
        if self.several:
            return f"any of {names.listed(self.choices, 'and')}" if self.choices else "words"
        if self.choices:
            return names.listed(self.choices)
        if self.kind in (bool, str):
            return "true or false" if self.kind is bool else "text"
        noun = "a whole number" if self.kind is int else "a number"
        if self.low is not None and self.high is not None:
            return f"{noun} from {self.low:,} to {self.high:,}"
        if self.low is not None:
            return f"{noun} from {self.low:,} up"
        return noun if self.high is None else f"{noun} up to {self.high:,}"

    def read(self, given: object, name: str) -> Value:
        """`given`, as typed or as a Python value, in this domain's own type. Errors call it `name`."""
        text = str(given).strip()
        if self.several:
            one = replace(self, several=False)
            words = dict.fromkeys(str(one.read(word, name)) for word in words_of(given))
            if len(words) > MOST_WORDS:
                raise BadInput(f"{name} may have at most {MOST_WORDS} words, not {len(words)}.")
            return ", ".join(words)
        if self.cards_of and len(parts := _parts(given)) > 1:
            return JOINER.join(parts)
        if self.choices:
            if (choice := names.find(text, self.choices)) is None:
                hint = names.suggest(text, self.choices, most_listed=0)
                raise BadInput(f"{name} must be {self}, not {text!r}. {hint}".strip())
            return choice
        if self.kind is str:
            return text
        value = _truth(text) if self.kind is bool else self._number(given, text)
        if value is None:
            raise BadInput(f"{name} must be {self}, not {text!r}.")
        return value

    def _number(self, given: object, text: str) -> int | float | None:
        if not isinstance(given, str | numbers.Real | Decimal):
            return None
        try:
            number = Decimal(text)
        except InvalidOperation:
            return None
        if not number.is_finite() or number.copy_abs() > LARGEST:
            return None
        if self.kind is int and number != number.to_integral_value():
            return None
        value = int(number) if self.kind is int else float(number) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        return value if low <= value <= high else None


def words_of(given: object) -> list[str]:
    """The words of `Tool, Weapon` or of `Tool/Weapon`."""
    if isinstance(given, list | tuple | set | frozenset):
        given = ",".join(map(str, given if isinstance(given, list | tuple) else sorted(given)))
    return [word for part in re.split(r"[,;/|\n]", str(given)) if (word := part.strip())]


def _parts(given: object) -> list[str]:
    parts = given if isinstance(given, list | tuple) else re.split(f"[,{JOINER}]", str(given))
    return [str(part).strip() for part in parts if str(part).strip()]


def _truth(text: str) -> bool | None:
    return True if text.lower() in YES else False if text.lower() in NO else None


def spelt(value: Value) -> str:
    """A value as a user would type it."""
    return str(value).lower() if isinstance(value, bool) else str(value)
