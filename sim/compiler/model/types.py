"""The kinds of value that compiled code tells apart. Each is held in some slots, which are LLVM types."""

import enum
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sim.kit import scalars
from sim.kit.vector import Lanes

VECTOR = "<8 x i64>"


class Type:
    slots: tuple[str, ...] = ()


class Basic(Type):
    def __init__(self, name: str, cls: type, *slots: str) -> None:
        self.name, self.cls, self.slots = name, cls, slots

    def __repr__(self) -> str:
        return self.name


INT, FLOAT = Basic("a whole number", int, "i64"), Basic("a float", float, "double")
BOOL, LANES = Basic("True or False", bool, "i1"), Basic("lanes", Lanes, VECTOR)
FUNCTION_POINTER = Basic("a compiled function", object, "ptr")
NEVER = Basic("nothing", object)  # What an empty list holds, or a function that always raises gives.
UNSET = Basic("not yet set", object)  # A variable before its first assignment.
UNKNOWN = Basic("unknown", object)  # What a line with a fault gives, so that later faults can be found too.


class Const(Type):
    """Any Python object that is known before play. It takes no slots."""

    def __init__(self, value: Any) -> None:
        self.value, self._key = value, _identity(value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Const) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"Fixed({self.value!r})"


def _identity(value: Any) -> Any:
    type_ = type(value)
    if type_ is int or type_ is str or type_ is bool or type_ is range:
        return type_, value
    if type_ is float:
        return type_, value.hex()
    if isinstance(value, np.generic):
        return type_, value.tobytes()
    if type_ is slice:
        return type_, *map(_identity, (value.start, value.stop, value.step))
    return (type_, *map(_identity, value)) if isinstance(value, tuple) and len(value) < 32 else id(value)


class Coded(Type):
    """A kind that is held as one whole number."""

    slots = ("i64",)


@dataclass(frozen=True)
class Str(Coded):
    """One of these words, or with None any word, held as its code. It may come from a table's `column`."""

    among: frozenset[str] | None
    column: tuple[type, str] | None = None


@dataclass(frozen=True)
class OneOf(Coded):
    """One of some constants, such as functions, held as its number in the program."""

    among: tuple[Const, ...]


@dataclass(frozen=True)
class ChoiceOf(Coded):
    """A `kit.Choice`."""

    among: tuple[str, ...]


@dataclass(frozen=True)
class EnumMember(Coded):
    """A member of an enum, held as its place."""

    cls: type[enum.Enum]


@dataclass(frozen=True)
class CardOf(Coded):
    table: str


@dataclass(frozen=True)
class NumpyNumber(Type):
    """One of NumPy's numbers. However narrow, it is held in 64 bits."""

    cls: type

    @property
    def slots(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("i1" if self.cls is np.bool_ else "double" if issubclass(self.cls, np.floating) else "i64",)


@dataclass(frozen=True)
class ViewOf(Type):
    """The address of a record or a sequence."""

    shape: Any
    frozen: bool = False
    slots = ("ptr",)


@dataclass(frozen=True)
class ObjectOf(Type):
    """The address of an object in the heap, whose class is this one or descends from it."""

    cls: type
    slots = ("ptr",)


class Compound(Type):
    """A kind that is held as the slots of some others, one after another."""

    items: tuple[Type, ...]

    @cached_property
    def slots(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(slot for item in self.items for slot in item.slots)


@dataclass(frozen=True)
class TupleOf(Compound):
    """A tuple of known length, a named tuple or a dataclass."""

    items: tuple[Type, ...]
    cls: type = tuple


@dataclass(frozen=True)
class Union(Compound):
    """One of several kinds. The first slot says which, and each has slots of its own."""

    alternatives: tuple[Type, ...]

    @property
    def items(self) -> tuple[Type, ...]:  # type: ignore[override]
        return (INT, *self.alternatives)


@dataclass(frozen=True)
class Generator(Compound):
    """A generator that has not begun: its function and its arguments. It is run where it is looped over."""

    items: tuple[Type, ...]
    function: Any
    names: tuple[str, ...]
    origin: int  # Where it was made.


@dataclass(frozen=True)
class Closure(Type):
    """A function that was defined inside another. It is run in place, where it can reach their variables."""

    node: Any
    scope: Any


@dataclass(eq=False)
class Cell:
    """What some lists hold. Lists that meet in one variable come to share a cell."""

    item: Type = NEVER
    constant: bool = False  # Whether a global is among them,
    made: bool = False  # and whether one that is made during play is.
    relied_on: bool = False  # Whether code has been written that depends on the three above.
    in_heap: bool = False  # Whether any may be kept in an object or in the state. Then all lie in the heap.
    merged_into: "Cell | None" = field(default=None, repr=False)

    @property
    def root(self) -> "Cell":
        return self.merged_into.root if self.merged_into else self


class ListOf(Type):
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

    type: Any
    parts: tuple[str, ...] = ()

    @property
    def part(self) -> str:
        return self.parts[0]

    @property
    def is_const(self) -> bool:
        return type(self.type) is Const

    @property
    def items(self) -> list["Value"]:
        """The values within a compound one."""
        result, start = [], 0
        for type_ in self.type.items:
            result.append(Value(type_, self.parts[start : start + len(type_.slots)]))
            start += len(type_.slots)
        return result


def const(constant: Any) -> Value:
    return Value(Const(int(constant) if type(constant) is scalars.Seat else constant))


def int_value(part: str) -> Value:
    return Value(INT, (part,))


def bool_value(part: str) -> Value:
    return Value(BOOL, (part,))


def tuple_of(items: Any, cls: type = tuple) -> Value:
    if cls is tuple and all(item.is_const for item in items):
        return const(tuple(item.type.value for item in items))
    return Value(TupleOf(tuple(item.type for item in items), cls), parts_of(items))


def parts_of(values: Any) -> tuple[str, ...]:
    return tuple(part for value in values for part in value.parts)


NONE, TRUE, FALSE, FAULTY = const(None), const(True), const(False), Value(UNKNOWN)


def alternatives(type_: Type) -> tuple[Type, ...]:
    return type_.alternatives if isinstance(type_, Union) else (type_,)


def leaves(type_: Type) -> list[Type]:
    """The kind that each slot belongs to."""
    if isinstance(type_, Compound):
        return [leaf for item in type_.items for leaf in leaves(item)]
    return [type_] * len(type_.slots)


def is_in_heap(leaf: Type) -> bool:
    return isinstance(leaf, ObjectOf) or (isinstance(leaf, ListOf) and leaf.cell.in_heap)


def reaches_heap(type_: Type, seen: tuple[Type, ...] = ()) -> bool:
    """Whether it has a list of the heap, at any depth."""
    lists = (leaf for leaf in leaves(type_) if isinstance(leaf, ListOf) and leaf not in seen)
    return any(leaf.cell.in_heap or reaches_heap(leaf.cell.item, (*seen, leaf)) for leaf in lists)


def is_local(type_: Type) -> bool:
    """Whether it means something only within the function that made it."""
    return isinstance(type_, Closure | Generator) or (
        isinstance(type_, Compound) and any(map(is_local, type_.items))
    )


def class_of(type_: Any) -> type:
    """What `type` would say of such a value in Python."""
    if isinstance(type_, Const):
        return type(type_.value)
    if isinstance(type_, ViewOf):
        return type_.shape.cls
    if hasattr(type_, "cls"):
        return getattr(type_.cls, "stands_for", type_.cls)
    known = {Str: str, ChoiceOf: scalars.Choice, CardOf: scalars.Card, Closure: type(class_of)}
    return known.get(type(type_), object)


def described(type_: Any) -> str:
    """A kind in a designer's words."""
    if isinstance(type_, Union):
        return " or ".join(map(described, type_.alternatives))
    if isinstance(type_, Generator | OneOf):
        return "a generator" if isinstance(type_, Generator) else described(type_.among[0])
    cls = class_of(type_)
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
