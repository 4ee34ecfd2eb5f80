"""How values lie in memory. Plain Python and compiled code read the same bytes through one shape.

Shapes compare by identity, and the functions that make them return the same one for the same arguments.
"""

import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True, eq=False)
class Shape:
    size: int
    align: int


@dataclass(frozen=True, eq=False)
class Scalar(Shape):
    """A number or truth value, by its `struct` code. With `choices`, the number of one of those words."""

    code: str
    choices: tuple[str, ...] = ()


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


def scalar(code: str, choices: tuple[str, ...] = ()) -> Scalar:
    return _scalar(code, choices)


@cache
def _scalar(code: str, choices: tuple[str, ...]) -> Scalar:
    size = struct.calcsize(code)
    return Scalar(size, size, code, choices)


INT, FLOAT, BOOL = scalar("q"), scalar("d"), scalar("?")
LANES = Shape(64, 64)
FUNCTION = Shape(8, 8)
TEXT = Shape(1, 1)  # Only plain Python can read it. It takes a byte so that it has an offset of its own.


@cache
def series(cls: type, item: Shape, capacity: int, counted: bool) -> Series:
    align = max(item.align, 8)
    start = align if counted else 0
    return Series(_round_up(start + item.size * capacity, align), align, cls, item, capacity, start)


@cache
def link(target: Shape) -> Link:
    return Link(8, 8, target)


def structure(cls: type, members: Iterable[tuple[str, Shape]]) -> Struct:
    return _structure(cls, tuple(members))


@cache
def _structure(cls: type, members: tuple[tuple[str, Shape], ...]) -> Struct:
    placed, end, align = {}, 0, 8
    for name, shape in members:
        offset = _round_up(end, shape.align)
        placed[name] = (offset, shape)
        end, align = offset + shape.size, max(align, shape.align)
    return Struct(_round_up(max(end, 1), align), align, cls, placed)


def _round_up(size: int, align: int) -> int:
    return -(-size // align) * align
