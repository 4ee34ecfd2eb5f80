"""How values lie in memory. Plain Python and compiled code read the same bytes through one shape.

Shapes compare by identity, and the functions that make them return the same one for the same arguments.
"""

import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from sim.system.interning import interned


@dataclass(frozen=True, eq=False)
class Shape:
    size: int
    align: int


@dataclass(frozen=True, eq=False)
class Scalar(Shape):
    """A number or truth value, by its `struct` code. One of the other fields may say what it stands for."""

    code: str
    choices: tuple[str, ...] = ()  # It is the place of one of these words.
    enum: Any = None  # It is the place of a member of this enum.
    table: Any = None  # It is a card of the table with this name, or with this class of row.
    text: tuple[Any, ...] | None = None  # It is a word's code: of this row class and column, or of any word.

    @property
    def is_coded(self) -> bool:
        """Whether its number stands for a choice, a member or a word."""
        return bool(self.choices or self.enum or self.text is not None)


@dataclass(frozen=True, eq=False)
class Bundle(Shape):
    """A tuple or a frozen dataclass. It is read and written whole, as a number is."""

    cls: type
    items: tuple[tuple[int, Shape], ...]  # Each item's offset and shape.


@dataclass(frozen=True, eq=False)
class Maybe(Shape):
    """None, or else the value that follows a word which is 1."""

    inner: Shape


@dataclass(frozen=True, eq=False)
class Series(Shape):
    """Room for `capacity` items. If `start` is not 0, a word before them says how many are in use."""

    cls: type
    item: Shape
    capacity: int
    start: int


@dataclass(frozen=True, eq=False)
class Struct(Shape):
    cls: type
    members: Mapping[str, tuple[int, Shape]]  # Each member's offset and shape.


@dataclass(frozen=True, eq=False)
class Link(Shape):
    """The address of something that is kept elsewhere."""

    target: Shape


@dataclass(frozen=True, eq=False)
class Boxed(Shape):
    """Any Python value, such as an object or a list of them. `sim.kit.heap` says how it is compiled."""

    name: str  # Of its field, as in "State.units".
    holds_list: bool  # Whether it is declared as a list, so that a list which is assigned to it is copied.


@interned
def boxed(name: str, holds_list: bool) -> Boxed:
    return Boxed(24, 8, name, holds_list)


@cache
def boxes_in(shape: Shape) -> tuple[int, ...]:
    """The offset of each `Boxed` part."""
    if isinstance(shape, Struct):
        return tuple(start + at for start, member in shape.members.values() for at in boxes_in(member))
    if isinstance(shape, Series) and (inner := boxes_in(shape.item)):
        starts = range(shape.start, shape.start + shape.capacity * shape.item.size, shape.item.size)
        return tuple(start + at for start in starts for at in inner)
    return (0,) if isinstance(shape, Boxed) else ()


def scalar(
    code: str, choices: tuple[str, ...] = (), *, enum: Any = None, table: Any = None, text: Any = None
) -> Scalar:
    return _scalar(code, choices, enum, table, text)


@interned
def _scalar(code: str, *meaning: Any) -> Scalar:
    size = struct.calcsize(code)
    return Scalar(size, size, code, *meaning)


INT, FLOAT, BOOL, TEXT = scalar("q"), scalar("d"), scalar("?"), scalar("q", text=())
SEAT = Scalar(8, 8, "q")  # Of a `kit.Seat`. Only its identity tells it from INT.
LANES = Shape(64, 64)
FUNCTION = Shape(16, 8)  # The address of its machine code, and then that of its context.


@interned
def bundle(cls: type, items: tuple[Shape, ...]) -> Bundle:
    laid = structure(cls, ((str(place), item) for place, item in enumerate(items)))
    return Bundle(laid.size, laid.align, cls, tuple(laid.members.values()))


@interned
def maybe(inner: Shape) -> Maybe:
    return Maybe(8 + _round_up(inner.size, 8), 8, inner)


@interned
def series(cls: type, item: Shape, capacity: int, counted: bool) -> Series:
    align = max(item.align, 8)
    start = align if counted else 0
    return Series(_round_up(start + item.size * capacity, align), align, cls, item, capacity, start)


@interned
def link(target: Shape) -> Link:
    return Link(8, 8, target)


def structure(cls: type, members: Iterable[tuple[str, Shape]]) -> Struct:
    return _structure(cls, tuple(members))


@interned
def _structure(cls: type, members: tuple[tuple[str, Shape], ...]) -> Struct:
    placed, end, align = {}, 0, 8
    for name, shape in members:
        offset = _round_up(end, shape.align)
        placed[name] = (offset, shape)
        end, align = offset + shape.size, max(align, shape.align)
    return Struct(_round_up(max(end, 1), align), align, cls, placed)


def _round_up(size: int, align: int) -> int:
    return -(-size // align) * align


def is_place(shape: Shape) -> bool:
    """Whether reading it gives a view of the place, as for a pile, and not a value, as for a number."""
    return isinstance(shape, Struct | Series)


def is_pythonic(shape: Shape) -> bool:
    """Whether it was declared as a list, a dict, a set or a dataclass.

    When such a field is replaced, a variable that named it keeps what it held, as in Python.
    """
    return getattr(getattr(shape, "cls", None), "_pythonic", False)


@cache
def places_within(shape: Shape) -> frozenset[Shape]:
    """This shape, and that of every record and sequence inside it."""
    if isinstance(shape, Series):
        return places_within(shape.item) | {shape}
    if isinstance(shape, Struct):
        return frozenset({shape}).union(*(places_within(inner) for _, inner in shape.members.values()))
    return frozenset()
