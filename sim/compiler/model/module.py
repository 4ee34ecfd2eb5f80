"""What a kernel's functions share: constants, declarations and metadata for LLVM."""

import enum
import inspect
import struct
from typing import Any

import numpy as np

from sim.compiler.catalog import Catalog, is_authors
from sim.compiler.context import name_of_place
from sim.compiler.library import arrays
from sim.compiler.model.body import zero
from sim.compiler.model.types import (
    BOOL,
    FLOAT,
    INT,
    LANES,
    ChoiceOf,
    Const,
    EnumMember,
    ListOf,
    NumpyNumber,
    OneOf,
    Str,
    TupleOf,
    Type,
    Union,
)
from sim.compiler.model.unify import Unifier
from sim.kit import scalars, views
from sim.kit.vector import Lanes
from sim.kit.words import code_of_word, hash_of

_METADATA = [
    "distinct !{!0, !1}",
    # A game's loops run a few times each, so unrolling one of unknown length only adds jumps to guess.
    '!{!"llvm.loop.unroll.runtime.disable"}',
    '!{!"branch_weights", i32 2000, i32 1}',
    '!{!"playtester"}',
    "!{}",
]
ARENA = "arena"  # The one place that holds others: the lists, and the context.


def double(number: float) -> str:
    return f"0x{struct.pack('>d', number).hex()}"


def fits(number: int) -> bool:
    return -(2**63) <= number < 2**63


class Module:
    def __init__(self, unifier: Unifier, catalog: Catalog | None) -> None:
        self.unifier, self.catalog = unifier, catalog
        self.definitions: dict[str, str] = {}  # Of each global and each function that is not the author's.
        self.words: set[str] = set()
        self._metadata = {text: f"!{place}" for place, text in enumerate(_METADATA)}
        self._tables: dict[str, str] = {}
        self._lists: dict[Any, str | None] = {}
        self._numbers: dict[Const, int] = {}

    def metadata(self, text: str) -> str:
        return self._metadata.setdefault(text, f"!{len(self._metadata)}")

    def tag(self, place: str, stored: str = "") -> str:
        """Tells LLVM that differently named places never overlap, so that it keeps values in registers.

        Numba's kernels name the same places, but no `stored` type. Such a tag overlaps all that do.
        """
        if not place:
            return ""
        type_ = self._place(place)
        if stored:
            type_ = self.metadata(f'!{{!"{stored}", {type_}, i64 0}}')
        return f", !tbaa {self.metadata(f'!{{{type_}, {type_}, i64 0}}')}"

    def _place(self, place: str) -> str:
        around = self._place(ARENA) if place == "list" or place.startswith("context ") else "!3"
        return self.metadata(f'!{{!"{name_of_place(place)}", {around}, i64 0}}')

    def declared(self, name: str, gives: str, *takes: str, attributes: str = "") -> str:
        self.definitions.setdefault(name, f'declare {gives} @"{name}"({", ".join(takes)}) {attributes}')
        return f'@"{name}"'

    def table(self, slots: list[str], parts: list[str]) -> str:
        """A constant in memory, with eight bytes for each slot."""
        types = ["i64" if slot == "i1" else slot for slot in slots]
        content = f"<{{{', '.join(types)}}}> <{{{', '.join(map('{} {}'.format, types, parts))}}}>"
        name = self._tables.setdefault(content, f"@table{len(self._tables)}")
        self.definitions[name] = f"{name} = private constant {content}, align 8"
        return name

    def code_of(self, value: Any) -> int:
        """The whole number that stands for a constant in a `Coded` kind."""
        if type(value) is str:
            self.words.add(value)
            return code_of_word(value)
        if isinstance(value, scalars.Choice):
            return int(value)
        if isinstance(value, enum.Enum):
            return views.members_of(type(value)).index(value)
        if self.catalog is None:
            return self._numbers.setdefault(Const(value), len(self._numbers))
        if id(value) in self.catalog.numbers:
            return self.catalog.numbers[id(value)]
        if name := _library_name(value):
            return hash_of(name)
        return self._numbers.setdefault(Const(value), len(self.catalog.numbers) + len(self._numbers))

    def is_shared(self, value: Any) -> bool:
        """Whether a constant has the same code in every kernel that could meet it in the heap."""
        return self.catalog is None or id(value) in self.catalog.numbers or bool(_library_name(value))

    def constant(self, value: Any, type_: Any) -> tuple[str, ...] | None:
        """The slots of a Python value as this kind, or None if it is not of that kind."""
        if type_ is INT:
            return (str(value),) if type(value) is int and fits(value) else None
        if type_ is BOOL:
            return (str(int(value)),) if type(value) is bool else None
        if type_ is FLOAT:
            return (double(value),) if type(value) is float else None
        if type_ is LANES:
            return (
                (f"<{', '.join(f'i64 {lane}' for lane in value.values)}>",) if type(value) is Lanes else None
            )
        if isinstance(type_, Const):
            return () if type_ == Const(value) else None
        if isinstance(type_, Union):
            return self._alternative(value, type_)
        if isinstance(type_, NumpyNumber):
            return tuple(_operands(np.array([value]))) if type(value) is type_.cls else None
        if isinstance(type_, TupleOf) and issubclass(type_.cls, arrays.Array):
            return self._array(value) if arrays.class_for(value) is type_.cls else None
        if isinstance(type_, TupleOf):
            if not isinstance(value, tuple) or (type(value), len(value)) != (type_.cls, len(type_.items)):
                return None
            return self._all(value, type_.items)
        if isinstance(type_, ListOf):
            name = self._list(value, type_) if isinstance(value, type_.cls) else None
            return None if name is None else (name,)
        return (str(self.code_of(value)),) if _is_among(value, type_) else None

    def _all(self, values: Any, types: Any) -> tuple[str, ...] | None:
        result: list[str] = []
        for value, type_ in zip(values, types, strict=True):
            if (parts := self.constant(value, type_)) is None:
                return None
            result += parts
        return tuple(result)

    def _alternative(self, value: Any, union: Union) -> tuple[str, ...] | None:
        for tag, type_ in enumerate(union.alternatives):
            if (parts := self.constant(value, type_)) is not None:
                return placed(union, tag, parts)
        return None

    def _list(self, items: Any, type_: ListOf) -> str | None:
        """Its length, its room, which is -1 to show that it cannot change, and the address of its items."""
        item, key = type_.cell.item, (Const(items), type_.cell.item)
        type_.cell.relied_on = True
        if key not in self._lists:
            self._lists[key] = None
            if (parts := self._all(items, [item] * len(items))) is not None:
                data = self.table(list(item.slots) * len(items), list(parts))
                self._lists[key] = self.table(["i64", "i64", "ptr"], [str(len(items)), "-1", data])
        return self._lists[key]

    def _array(self, array: Any) -> tuple[str, ...]:
        if (key := Const(array)) not in self._lists:
            slot, name = "double" if array.dtype.kind == "f" else "i64", f"@array{len(self._lists)}"
            items = ", ".join(f"{slot} {each}" for each in _operands(array))
            self.definitions[name] = f"{name} = private constant [{array.size} x {slot}] [{items}], align 8"
            self._lists[key] = self.table(["i64", "i64", "ptr"], [str(array.size), "-1", name])
        return tuple(map(str, (self._lists[key], 0, *array.shape, *arrays.row_steps(array.shape))))

    def text(self, functions: list[str]) -> str:
        metadata = (f"{name} = {text}" for text, name in self._metadata.items())
        return "\n".join([*self.definitions.values(), *functions, *metadata])


def _library_name(value: Any) -> str:
    """The full name of a class or a function that is not the author's, if no other can have that name."""
    is_named = "<" not in getattr(value, "__qualname__", "<") and hasattr(value, "__module__")
    is_wanted = is_named and not inspect.ismethod(value) and not is_authors(value)
    return f"{value.__module__}.{value.__qualname__}" if is_wanted else ""


def _operands(array: Any) -> list[str]:
    if array.dtype.kind == "f":
        return list(map(double, array.ravel().tolist()))
    return list(map(str, array.astype(np.int64).ravel().tolist()))


def _is_among(value: Any, type_: Type) -> bool:
    if isinstance(type_, Str):
        return type(value) is str and (type_.among is None or value in type_.among)
    if isinstance(type_, ChoiceOf):
        return isinstance(value, scalars.Choice) and value.among == type_.among
    if isinstance(type_, EnumMember):
        return type(value) is type_.cls
    return isinstance(type_, OneOf) and Const(value) in type_.among


def placed(union: Union, tag: int, parts: tuple[str, ...]) -> tuple[str, ...]:
    """The slots of an `Either` that holds these parts as its alternative number `tag`."""
    result = [str(tag)]
    for place, type_ in enumerate(union.alternatives):
        result += parts if place == tag else map(zero, type_.slots)
    return tuple(result)
