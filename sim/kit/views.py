"""Reading and writing shaped memory from plain Python. `sim.compiler` does the same for compiled code."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from sim import names
from sim.kit.shapes import FUNCTION, LANES, TEXT, Link, Scalar, Series, Shape, Struct
from sim.kit.vector import Lanes

FRACTION = "{} has a fraction, and this field holds whole numbers. Divide with //, or declare it as a float"
WHOLE_FIELD = "this field cannot be replaced whole. Set its items, or use .fill(), .clear() or .extend()"
ONE_NUMBER = (
    "a field, a card or a move is one number. Pack a pair as 10 * a + b, "
    "and for words declare the field with kit.choice(...)"
)
READ_ONLY = "the rules cannot change during a game. Keep what changes in State"
# What Python's lists and `random` call the things that the kit has under other names.
_OUR_NAMES = {
    "Pile": {"append": "add(card)", "pop": "draw(), or .take(index)"},
    "Legal": {"append": "add(move)"},
    "Dice": {"randint": "roll(sides)", "randrange": "below(n)", "random": "fraction()"},
}


class Memory:
    """Zeroed bytes at a fixed address, with the Python objects that some of them stand for."""

    def __init__(self, size: int) -> None:
        padded = -(-size // 64) * 64
        room = np.zeros(padded + 64, np.uint8)
        skip = -room.ctypes.data % 64
        self.bytes = room[skip : skip + padded]
        self.address: int = room.ctypes.data + skip
        self.cast: dict[str, Any] = {code: self.bytes.data.cast(code) for code in "qdhB?"}  # type: ignore[call-overload]
        self.objects: dict[int, Any] = {}
        self.frozen = False


@dataclass(frozen=True)
class Function:
    """A function that can be called from a field: as Python, or at `address` once it is compiled."""

    python: Callable[..., Any]
    address: int = 0


class Choice(int):
    """One of a fixed list of words. It equals its word and prints as it, and is its place in the list."""

    among: tuple[str, ...]

    def __repr__(self) -> str:
        return self.among[self]

    def __format__(self, spec: str) -> str:
        return format(repr(self), spec)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Choice):
            return repr(self) == repr(other)
        return int(self) == (place(other, self.among) if isinstance(other, str) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def place(word: Any, among: tuple[str, ...]) -> int:
    """The number of a choice that is given as a word, or as that number already."""
    word = repr(word) if isinstance(word, Choice) else word
    if not isinstance(word, str):
        return operator.index(word)
    if word not in among:
        raise ValueError(f"{word!r} is not one of {names.listed(among)}")
    return among.index(word)


@cache
def _choice(among: tuple[str, ...], number: int) -> Choice:
    choice = Choice(number)
    choice.among = among
    return choice


class View:
    """A window on memory. Assigning one to a field copies its contents."""

    _shape: Any
    _memory: Memory
    _offset: int


class Record(View):
    """Named fields. Subclass it for a group of fields that belongs together, such as a player's mat."""


def new(shape: Shape) -> Any:
    """A view of fresh, zeroed memory."""
    return load(shape, Memory(shape.size), 0)


def address(view: View) -> int:
    return view._memory.address + view._offset


def raw(view: View) -> np.ndarray:
    """The view's bytes, not copied."""
    return view._memory.bytes[view._offset : view._offset + view._shape.size]


def freeze(view: View) -> None:
    view._memory.frozen = True


def clone(view: View) -> Any:
    copy = new(view._shape)
    store(view._shape, copy._memory, 0, view)
    return copy


def load(shape: Shape, memory: Memory, offset: int) -> Any:
    if isinstance(shape, Scalar):
        value = memory.cast[shape.code][offset // shape.size]
        return _choice(shape.choices, value) if shape.choices else value
    if isinstance(shape, Struct | Series):
        view: View = object.__new__(_view_class(shape))
        vars(view).update(_memory=memory, _offset=offset)
        return view
    if shape is LANES:
        return Lanes(memory.cast["q"][offset // 8 : offset // 8 + 8])
    return memory.objects.get(offset)


def store(shape: Shape, memory: Memory, offset: int, value: Any) -> None:
    if memory.frozen:
        raise TypeError(READ_ONLY)
    if isinstance(shape, Scalar):
        _store_scalar(shape, memory, offset, value)
    elif shape is LANES:
        memory.bytes[offset : offset + 64].view(np.int64)[:] = value.values
    elif isinstance(shape, Link) or shape in (FUNCTION, TEXT):
        memory.objects[offset] = value
        if shape is not TEXT:
            memory.cast["q"][offset // 8] = value.address if shape is FUNCTION else address(value)
    elif isinstance(value, View) and value._shape is shape:
        memory.bytes[offset : offset + shape.size] = raw(value)
        for at, kept in list(value._memory.objects.items()):
            if 0 <= at - value._offset < shape.size:
                memory.objects[offset + at - value._offset] = kept
    else:
        raise TypeError(WHOLE_FIELD)


def _store_scalar(shape: Scalar, memory: Memory, offset: int, value: Any) -> None:
    if shape.choices:
        value = place(value, shape.choices)
        if not 0 <= value < len(shape.choices):
            raise ValueError(f"{value} is not the number of one of {names.listed(shape.choices)}")
    elif not isinstance(value, int | float | np.number | np.bool_):
        raise TypeError(f"{value!r} cannot be kept here: {ONE_NUMBER}")
    elif shape.code not in "d?":
        if isinstance(value, float | np.floating):
            raise TypeError(FRACTION.format(value))
        value = int(value)
    try:
        memory.cast[shape.code][offset // shape.size] = value
    except (ValueError, OverflowError):
        raise OverflowError(f"{value} does not fit in this field's {8 * shape.size} bits") from None


def no_such_field(shape: Struct | Series, name: str) -> str:
    if ours := _OUR_NAMES.get(shape.cls.__name__, {}).get(name):
        return f"{shape.cls.__name__} has no {name!r}. Use .{ours}."
    known = [*getattr(shape, "members", ()), *(each for each in dir(shape.cls) if not each.startswith("_"))]
    return f"{shape.cls.__name__} has no {name!r}. {names.suggest(name, known)}".strip()


@cache
def _view_class(shape: Struct | Series) -> type:
    def member(offset: int, inner: Shape) -> property:
        return property(
            lambda view: load(inner, view._memory, view._offset + offset),
            lambda view, value: store(inner, view._memory, view._offset + offset, value),
        )

    def missing(view: View, name: str) -> None:
        raise AttributeError(no_such_field(shape, name))

    def assign(view: View, name: str, value: Any) -> None:
        if name not in members:
            missing(view, name)
        object.__setattr__(view, name, value)

    members = {name: member(*where) for name, where in getattr(shape, "members", {}).items()}
    body = {**members, "_shape": shape, "__getattr__": missing, "__setattr__": assign}
    return type(shape.cls.__name__, (shape.cls,), body)
