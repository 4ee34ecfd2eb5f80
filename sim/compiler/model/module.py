"""What a kernel's functions share: constants, declarations and notes for LLVM."""

import enum
import struct
from typing import Any

import numpy as np

from sim.compiler.library import arrays
from sim.compiler.model.body import zero
from sim.compiler.model.types import (
    BOOL,
    FLOAT,
    INT,
    LANES,
    Chosen,
    Either,
    Fixed,
    Kind,
    ListOf,
    Member,
    NumpyNumber,
    Objects,
    TupleOf,
    Words,
)
from sim.compiler.model.unify import Joiner
from sim.kit import scalars, views
from sim.kit.vector import Lanes
from sim.kit.words import code_of_word

_NOTES = [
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
    def __init__(self, joiner: Joiner) -> None:
        self.joiner = joiner
        self.definitions: dict[str, str] = {}  # Of each global and each function that is not the author's.
        self.words: set[str] = set()
        self._notes = {text: f"!{place}" for place, text in enumerate(_NOTES)}
        self._tables: dict[str, str] = {}
        self._lists: dict[Any, str | None] = {}
        self._numbers: dict[Fixed, int] = {}

    def note(self, text: str) -> str:
        return self._notes.setdefault(text, f"!{len(self._notes)}")

    def tag(self, place: str) -> str:
        """Tells LLVM that differently named places never overlap, so that it keeps values in registers."""
        if not place:
            return ""
        kind = self._place(place)
        return f", !tbaa {self.note(f'!{{{kind}, {kind}, i64 0}}')}"

    def _place(self, place: str) -> str:
        name = place.encode("ascii", "xmlcharrefreplace").decode()
        around = self._place(ARENA) if place == "list" or place.startswith("context ") else "!3"
        return self.note(f'!{{!"{name}", {around}, i64 0}}')

    def declared(self, name: str, gives: str, *takes: str, attributes: str = "") -> str:
        self.definitions.setdefault(name, f'declare {gives} @"{name}"({", ".join(takes)}) {attributes}')
        return f'@"{name}"'

    def table(self, slots: list[str], parts: list[str]) -> str:
        """A constant in memory, with eight bytes for each slot."""
        kinds = ["i64" if slot == "i1" else slot for slot in slots]
        content = f"<{{{', '.join(kinds)}}}> <{{{', '.join(map('{} {}'.format, kinds, parts))}}}>"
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
        return self._numbers.setdefault(Fixed(value), len(self._numbers))

    def constant(self, value: Any, kind: Any) -> tuple[str, ...] | None:
        """The slots of a Python value as this kind, or None if it is not of that kind."""
        if kind is INT:
            return (str(value),) if type(value) is int and fits(value) else None
        if kind is BOOL:
            return (str(int(value)),) if type(value) is bool else None
        if kind is FLOAT:
            return (double(value),) if type(value) is float else None
        if kind is LANES:
            return (
                (f"<{', '.join(f'i64 {lane}' for lane in value.values)}>",) if type(value) is Lanes else None
            )
        if isinstance(kind, Fixed):
            return () if kind == Fixed(value) else None
        if isinstance(kind, Either):
            return self._alternative(value, kind)
        if isinstance(kind, NumpyNumber):
            return tuple(_operands(np.array([value]))) if type(value) is kind.cls else None
        if isinstance(kind, TupleOf) and issubclass(kind.cls, arrays.Array):
            return self._array(value) if arrays.class_for(value) is kind.cls else None
        if isinstance(kind, TupleOf):
            if not isinstance(value, tuple) or (type(value), len(value)) != (kind.cls, len(kind.items)):
                return None
            return self._all(value, kind.items)
        if isinstance(kind, ListOf):
            name = self._list(value, kind) if isinstance(value, kind.cls) else None
            return None if name is None else (name,)
        return (str(self.code_of(value)),) if _is_among(value, kind) else None

    def _all(self, values: Any, kinds: Any) -> tuple[str, ...] | None:
        found: list[str] = []
        for value, kind in zip(values, kinds, strict=True):
            if (parts := self.constant(value, kind)) is None:
                return None
            found += parts
        return tuple(found)

    def _alternative(self, value: Any, either: Either) -> tuple[str, ...] | None:
        for tag, kind in enumerate(either.alternatives):
            if (parts := self.constant(value, kind)) is not None:
                return placed(either, tag, parts)
        return None

    def _list(self, items: Any, kind: ListOf) -> str | None:
        """Its length, its room, which is -1 to show that it cannot change, and the address of its items."""
        item, key = kind.cell.item, (Fixed(items), kind.cell.item)
        kind.cell.relied_on = True
        if key not in self._lists:
            self._lists[key] = None
            if (parts := self._all(items, [item] * len(items))) is not None:
                data = self.table(list(item.slots) * len(items), list(parts))
                self._lists[key] = self.table(["i64", "i64", "ptr"], [str(len(items)), "-1", data])
        return self._lists[key]

    def _array(self, array: Any) -> tuple[str, ...]:
        if (key := Fixed(array)) not in self._lists:
            slot, name = "double" if array.dtype.kind == "f" else "i64", f"@array{len(self._lists)}"
            items = ", ".join(f"{slot} {each}" for each in _operands(array))
            self.definitions[name] = f"{name} = private constant [{array.size} x {slot}] [{items}], align 8"
            self._lists[key] = self.table(["i64", "i64", "ptr"], [str(array.size), "-1", name])
        return tuple(map(str, (self._lists[key], 0, *array.shape, *arrays.row_steps(array.shape))))

    def text(self, functions: list[str]) -> str:
        notes = (f"{name} = {text}" for text, name in self._notes.items())
        return "\n".join([*self.definitions.values(), *functions, *notes])


def _operands(array: Any) -> list[str]:
    if array.dtype.kind == "f":
        return list(map(double, array.ravel().tolist()))
    return list(map(str, array.astype(np.int64).ravel().tolist()))


def _is_among(value: Any, kind: Kind) -> bool:
    if isinstance(kind, Words):
        return type(value) is str and (kind.among is None or value in kind.among)
    if isinstance(kind, Chosen):
        return isinstance(value, scalars.Choice) and value.among == kind.among
    if isinstance(kind, Member):
        return type(value) is kind.cls
    return isinstance(kind, Objects) and Fixed(value) in kind.among


def placed(either: Either, tag: int, parts: tuple[str, ...]) -> tuple[str, ...]:
    """The slots of an `Either` that holds these parts as its alternative number `tag`."""
    found = [str(tag)]
    for place, kind in enumerate(either.alternatives):
        found += parts if place == tag else map(zero, kind.slots)
    return tuple(found)
