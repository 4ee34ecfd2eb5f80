"""The kinds of value that compiled code tells apart. Each is held in some slots, which are LLVM types."""

import enum
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sim.kit import scalars
from sim.kit.vector import Lanes

VECTOR = "<8 x i64>"


class Kind:
    slots: tuple[str, ...] = ()


class Basic(Kind):
    def __init__(self, name: str, cls: type, *slots: str) -> None:
        self.name, self.cls, self.slots = name, cls, slots

    def __repr__(self) -> str:
        return self.name


INT, FLOAT = Basic("a whole number", int, "i64"), Basic("a fraction", float, "double")
BOOL, LANES = Basic("True or False", bool, "i1"), Basic("lanes", Lanes, VECTOR)
NEVER = Basic("nothing", object)  # What an empty list holds, or a function that always raises gives.
UNSET = Basic("not yet set", object)  # A variable before its first assignment.
UNKNOWN = Basic("unknown", object)  # What a line with a fault gives, so that later faults can be found too.


class Fixed(Kind):
    """Any Python object that is known before play. It takes no slots."""

    def __init__(self, value: Any) -> None:
        self.value, self._key = value, _identity(value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fixed) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"Fixed({self.value!r})"


def _identity(value: Any) -> Any:
    kind = type(value)
    if kind is int or kind is str or kind is bool or kind is range:
        return kind, value
    if kind is float:
        return kind, value.hex()
    if isinstance(value, np.generic):
        return kind, value.tobytes()
    if kind is slice:
        return kind, *map(_identity, (value.start, value.stop, value.step))
    return (kind, *map(_identity, value)) if isinstance(value, tuple) and len(value) < 32 else id(value)


class Coded(Kind):
    """A kind that is held as one whole number."""

    slots = ("i64",)


@dataclass(frozen=True)
class Words(Coded):
    """One of these words, or with None any word, held as its code. It may come from a table's `column`."""

    among: frozenset[str] | None
    column: tuple[type, str] | None = None


@dataclass(frozen=True)
class Objects(Coded):
    """One of some constants, such as functions, held as its number in the program."""

    among: tuple[Fixed, ...]


@dataclass(frozen=True)
class Chosen(Coded):
    """A `kit.Choice`."""

    among: tuple[str, ...]


@dataclass(frozen=True)
class Member(Coded):
    """A member of an enum, held as its place."""

    cls: type[enum.Enum]


@dataclass(frozen=True)
class CardOf(Coded):
    table: str


@dataclass(frozen=True)
class NumpyNumber(Kind):
    """One of NumPy's numbers. However narrow, it is held in 64 bits."""

    cls: type

    @property
    def slots(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("i1" if self.cls is np.bool_ else "double" if issubclass(self.cls, np.floating) else "i64",)


@dataclass(frozen=True)
class ViewOf(Kind):
    """The address of a record or a sequence."""

    shape: Any
    frozen: bool = False
    slots = ("ptr",)


class Compound(Kind):
    """A kind that is held as the slots of some others, one after another."""

    items: tuple[Kind, ...]

    @cached_property
    def slots(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(slot for item in self.items for slot in item.slots)


@dataclass(frozen=True)
class TupleOf(Compound):
    """A tuple of known length, a named tuple or a dataclass."""

    items: tuple[Kind, ...]
    cls: type = tuple


@dataclass(frozen=True)
class Either(Compound):
    """One of several kinds. The first slot says which, and each has slots of its own."""

    alternatives: tuple[Kind, ...]

    @property
    def items(self) -> tuple[Kind, ...]:  # type: ignore[override]
        return (INT, *self.alternatives)


@dataclass(frozen=True)
class Generator(Compound):
    """A generator that has not begun: its function and its arguments. It is run where it is looped over."""

    items: tuple[Kind, ...]
    function: Any
    names: tuple[str, ...]
    origin: int  # Where it was made.


@dataclass(frozen=True)
class Closure(Kind):
    """A function that was defined inside another. It is run in place, where it can reach their variables."""

    node: Any
    scope: Any


@dataclass(eq=False)
class Cell:
    """What some lists hold. Lists that meet in one variable come to share a cell."""

    item: Kind = NEVER
    constant: bool = False  # Whether a global is among them,
    made: bool = False  # and whether one that is made during play is.
    relied_on: bool = False  # Whether code has been written that depends on the three above.
    merged_into: "Cell | None" = field(default=None, repr=False)

    @property
    def root(self) -> "Cell":
        return self.merged_into.root if self.merged_into else self


class ListOf(Kind):
    """A list, or a tuple whose length is known only during play."""

    slots = ("ptr",)

    def __init__(self, cell: Cell, cls: type = list) -> None:
        self._cell, self.cls = cell, cls

    @property
    def cell(self) -> Cell:
        return self._cell.root

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ListOf) and self.cell is other.cell and self.cls is other.cls

    def __hash__(self) -> int:
        return hash(self.cls)


class Value(NamedTuple):
    """A kind, and the LLVM operand in each of its slots."""

    kind: Any
    parts: tuple[str, ...] = ()

    @property
    def part(self) -> str:
        return self.parts[0]

    @property
    def is_fixed(self) -> bool:
        return type(self.kind) is Fixed

    @property
    def items(self) -> list["Value"]:
        """The values within a compound one."""
        found, start = [], 0
        for kind in self.kind.items:
            found.append(Value(kind, self.parts[start : start + len(kind.slots)]))
            start += len(kind.slots)
        return found


def fixed(constant: Any) -> Value:
    return Value(Fixed(constant))


def whole(part: str) -> Value:
    return Value(INT, (part,))


def truth_value(part: str) -> Value:
    return Value(BOOL, (part,))


def tuple_of(items: Any, cls: type = tuple) -> Value:
    if cls is tuple and all(item.is_fixed for item in items):
        return fixed(tuple(item.kind.value for item in items))
    return Value(TupleOf(tuple(item.kind for item in items), cls), parts_of(items))


def parts_of(values: Any) -> tuple[str, ...]:
    return tuple(part for value in values for part in value.parts)


NONE, TRUE, FALSE, FAULTY = fixed(None), fixed(True), fixed(False), Value(UNKNOWN)


def alternatives(kind: Kind) -> tuple[Kind, ...]:
    return kind.alternatives if isinstance(kind, Either) else (kind,)


def leaves(kind: Kind) -> list[Kind]:
    """The kind that each slot belongs to."""
    if isinstance(kind, Compound):
        return [leaf for item in kind.items for leaf in leaves(item)]
    return [kind] * len(kind.slots)


def is_local(kind: Kind) -> bool:
    """Whether it means something only within the function that made it."""
    return isinstance(kind, Closure | Generator) or (
        isinstance(kind, Compound) and any(map(is_local, kind.items))
    )


def class_of(kind: Any) -> type:
    """What `type` would say of such a value in Python."""
    if isinstance(kind, Fixed):
        return type(kind.value)
    if isinstance(kind, ViewOf):
        return kind.shape.cls
    if hasattr(kind, "cls"):
        return getattr(kind.cls, "stands_for", kind.cls)
    known = {Words: str, Chosen: scalars.Choice, CardOf: scalars.Card, Closure: type(class_of)}
    return known.get(type(kind), object)


def described(kind: Any) -> str:
    """A kind in a designer's words."""
    if isinstance(kind, Either):
        return " or ".join(map(described, kind.alternatives))
    if isinstance(kind, Generator | Objects):
        return "a generator" if isinstance(kind, Generator) else described(kind.among[0])
    cls = class_of(kind)
    known = {
        int: "a whole number",
        float: "a fraction",
        bool: "True or False",
        str: "a word",
        type(None): "None",
        np.ndarray: "a NumPy array",
    }
    name = cls.__name__
    return known.get(cls) or f"{'an' if name[0] in 'AEIOUaeiou' else 'a'} {name}"
