"""The kind that covers two others. No value is ever changed to fit: 1 stays whole beside 0.5."""

import enum
from collections.abc import Iterable
from functools import reduce
from typing import Any

from sim.compiler.library import arrays, numpy_scalars
from sim.compiler.model.types import (
    BOOL,
    FLOAT,
    INT,
    LANES,
    NEVER,
    UNKNOWN,
    UNSET,
    Cell,
    ChoiceOf,
    Compound,
    Const,
    EnumMember,
    ListOf,
    NumpyNumber,
    OneOf,
    Str,
    TupleOf,
    Type,
    Union,
    alternatives,
)
from sim.kit.scalars import Choice
from sim.kit.vector import Lanes

LONGEST_TUPLE = 8  # A longer constant one is kept in memory, and not in slots.
_BASIC = {bool: BOOL, int: INT, float: FLOAT, Lanes: LANES}


class Unifier:
    """Joins kinds, and notes when that widens a list for which code has been written already."""

    def __init__(self) -> None:
        self.outdated = False
        self._constants: dict[Const, Cell] = {}
        self._of_arrays: dict[Any, Cell] = {}

    def general(self, type_: Type) -> Type:
        """The kind that a constant has in a variable which may also hold others."""
        if isinstance(type_, TupleOf):
            return TupleOf(tuple(map(self.general, type_.items)), type_.cls)
        if not isinstance(type_, Const) or type_.value is None:
            return type_
        value = type_.value
        if type(value) in _BASIC:
            return _BASIC[type(value)]
        if type(value) is str:
            return Str(frozenset([value]))
        if type(value) in numpy_scalars.NUMBER_TYPES:
            return NumpyNumber(type(value))
        if cls := arrays.class_for(value):
            cell = self._constants.setdefault(type_, Cell(NumpyNumber(cls.number_type), constant=True))
            lengths = TupleOf((INT,) * cls.ndim)
            return TupleOf((ListOf(cell), INT, lengths, lengths), cls)
        if isinstance(value, Choice):
            return ChoiceOf(value.among)
        if isinstance(value, enum.Enum):
            return EnumMember(type(value))
        if isinstance(value, tuple) and (len(value) <= LONGEST_TUPLE or type(value) is not tuple):
            return TupleOf(tuple(self.general(Const(item)) for item in value), type(value))
        return self.in_memory(type_) if type(value) in (list, tuple) else OneOf((type_,))

    def in_memory(self, constant: Const) -> ListOf:
        """A constant list or tuple, as one that can be indexed during play."""
        if constant not in self._constants:
            cell = self._constants[constant] = Cell(constant=True)
            rows = constant.value
            uneven = all(type(row) is tuple for row in rows) and len(set(map(len, rows))) > 1
            self.widen(
                cell, self.unify_all(map(self.in_memory if uneven else self.general, map(Const, rows)))
            )
        return ListOf(self._constants[constant], list if isinstance(constant.value, list) else tuple)

    def array_cell(self, number_type: type) -> Cell:
        """All the arrays of one type that are made during play share it."""
        return self._of_arrays.setdefault(number_type, Cell(NumpyNumber(number_type), made=True))

    def unify_all(self, types: Iterable[Type]) -> Type:
        return reduce(self.unify, (NEVER, *types))

    def unify(self, first: Type, second: Type) -> Type:
        """It is `first` itself if that covers `second`."""
        if first is second or first == second or second is NEVER:
            return first
        if first is NEVER:
            return second
        if first is UNKNOWN or second is UNKNOWN:
            other = second if first is UNKNOWN else first
            return UNKNOWN if other is UNSET else other
        families: dict[Any, Type] = {}
        for alternative in map(self.general, (*alternatives(first), *alternatives(second))):
            known = families.get(family(alternative))
            families[family(alternative)] = (
                alternative if known is None else self._unify_family(known, alternative)
            )
        types = tuple(families.values())
        return types[0] if len(types) == 1 else Union(types)

    def _unify_family(self, first: Any, second: Any) -> Type:
        if first == second:
            return first
        if isinstance(first, Str):
            return Str(None if None in (first.among, second.among) else first.among | second.among)
        if isinstance(first, OneOf):
            return OneOf(tuple(dict.fromkeys(first.among + second.among)))
        if isinstance(first, TupleOf):
            return TupleOf(tuple(map(self.unify, first.items, second.items)), first.cls)
        self._merge(first.cell, second.cell)
        return first

    def _merge(self, kept: Cell, other: Cell) -> None:
        before = [(cell.relied_on, cell.item, cell.constant, cell.made) for cell in (kept, other)]
        other.merged_into = kept
        self.outdated |= kept.in_heap != other.in_heap
        kept.in_heap |= other.in_heap
        kept.constant, kept.made = kept.constant or other.constant, kept.made or other.made
        kept.relied_on = kept.relied_on or other.relied_on
        kept.root.item = self.unify(kept.item, other.item)
        root = kept.root
        if root.in_heap:
            self.keep_in_heap(root.item)
        for relied_on, *facts in before:
            self.outdated |= relied_on and facts != [root.item, root.constant, root.made]

    def widen(self, cell: Cell, type_: Type) -> None:
        """Let the lists of this cell hold this kind too."""
        if type_ is UNKNOWN:
            return
        wider = self.unify(cell.root.item, self.general(type_))
        if wider != cell.root.item:
            cell.root.item = wider
            self.outdated |= cell.root.relied_on
            if cell.root.in_heap:
                self.keep_in_heap(wider)

    def keep_in_heap(self, type_: Type) -> None:
        """Let every list within this type be made in the heap, from the next pass on."""
        if isinstance(type_, ListOf) and not type_.cell.in_heap:
            type_.cell.in_heap = self.outdated = True
            self.keep_in_heap(type_.cell.item)
        elif isinstance(type_, Compound) and not issubclass(getattr(type_, "cls", object), arrays.Array):
            for item in type_.items:
                self.keep_in_heap(item)


def family(type_: Type) -> Any:
    """Kinds of one family share an alternative of an `Either`."""
    if isinstance(type_, TupleOf):
        return type_.cls, len(type_.items)
    if isinstance(type_, ListOf):
        return type_.cls
    return type(type_) if isinstance(type_, Str | OneOf) else type_
