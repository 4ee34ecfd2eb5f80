"""Any answer as one whole number, so that the loop and the generic strategies need know only numbers.

Equal answers have equal codes. Two that differ share a code about once in 2**64, as two hashes would.
"""

import dataclasses
import enum
import functools
import numbers
import operator
import struct
from typing import Any

from sim.kit.bits import signed, wrapping_sum
from sim.kit.class_cache import by_class
from sim.kit.dice import mix
from sim.kit.scalars import Card, Choice, SeatNumber
from sim.kit.seats import fields_with_seats
from sim.kit.words import code_of_word

NOT_AN_ANSWER = "an option is a number, a card, a word, an enum member, True, False, or a tuple of those"
NONE, TUPLE, FROZENSET = code_of_word("\0none"), code_of_word("\0tuple"), code_of_word("\0frozenset")
# By id, since hashing an enum's member is slow. Each is kept with its code, so that its id stays its own.
_member_codes: dict[int, tuple[enum.Enum, int]] = {}


def code_of(answer: Any) -> int:
    kind = type(answer)
    if kind is Card or kind is int:
        return int(answer) if -(2**63) <= answer < 2**63 else _too_large(answer)
    if answer is None:
        return NONE
    if kind is str:
        return code_of_word(answer)
    if known := _member_codes.get(id(answer)):
        return known[1]
    if kind is not tuple and isinstance(answer, str | Choice):
        return code_of_word(str.__str__(answer) if isinstance(answer, str) else repr(answer))
    if isinstance(answer, tuple) or is_frozen(kind):
        return _code_of_items(*map(code_of, items_of(answer)))
    if kind is frozenset:
        return functools.reduce(with_member, map(code_of, answer), FROZENSET)
    if hasattr(kind, "__index__"):
        return code_of(operator.index(answer))
    if isinstance(answer, enum.Enum):
        _member_codes[id(answer)] = answer, (code := code_of_word(f"\0{kind.__name__}.{answer.name}"))
        return code
    if isinstance(answer, numbers.Real):
        whole = abs(float(answer)) < 2**62 and float(answer).is_integer()
        return int(float(answer)) if whole else signed(struct.unpack("q", struct.pack("d", answer))[0])
    raise TypeError(f"{NOT_AN_ANSWER}, not {answer!r}")


@functools.lru_cache(maxsize=2**14)
def _code_of_items(*codes: int) -> int:
    return functools.reduce(joined, codes, TUPLE)


@by_class
def is_frozen(cls: Any) -> bool:
    return dataclasses.is_dataclass(cls) and cls.__dataclass_params__.frozen  # type: ignore[union-attr]


def items_of(answer: Any) -> Any:
    cls: Any = type(answer)
    return answer if isinstance(answer, tuple) else [getattr(answer, name) for name in _field_names(cls)]


@functools.cache
def _field_names(cls: Any) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(cls))


def _too_large(answer: int) -> int:
    raise OverflowError(f"{answer} does not fit in 64 bits")


def joined(code: int, item: int) -> int:
    """The code of a tuple, from that of all its items but the last, and that of the last."""
    return mix(wrapping_sum(mix(code), item))


def with_member(code: int, member: int) -> int:
    """The code of a frozenset with one more member. It is a sum, so their order does not matter."""
    return wrapping_sum(code, joined(FROZENSET, member))


def names_itself(answer: Any) -> bool:
    """Whether it is a named tuple or a frozen dataclass to which its author gave a `__str__`."""
    kind = type(answer)
    return (isinstance(answer, tuple) or is_frozen(kind)) and kind.__str__ is not object.__str__


def label_of(thing: Any) -> str:
    """What an object, a class or a function is called: its `name` if that is a word, or else Python's."""
    name = getattr(thing, "name", None)
    return name if type(name) is str else getattr(thing, "__name__", type(thing).__name__)


def name_of(answer: Any) -> str:
    """An answer in words: `Witch`, `hold`, `none`, or for a tuple `buy.Witch`."""
    if names_itself(answer):
        return str(answer)
    if isinstance(answer, tuple) or is_frozen(type(answer)):
        return ".".join(map(name_of, fields_with_seats(type(answer), items_of(answer))))
    if type(answer) is SeatNumber:
        return f"seat{answer + 1}" if answer >= 0 else "nobody"
    if isinstance(answer, frozenset):
        return ".".join(sorted(map(name_of, answer), key=lambda name: (len(name), name)))
    if isinstance(answer, enum.Enum):
        return str(answer.name)
    if hasattr(type(answer), "card"):
        answer = answer.card()
    if isinstance(answer, Card):
        return answer._label
    return str(answer).lower() if answer is None or isinstance(answer, bool) else str(answer)
