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
    alternatives,
)
from sim.kit.scalars import Choice
from sim.kit.vector import Lanes

LONGEST_TUPLE = 8  # A longer constant one is kept in memory, and not in slots.
_BASIC = {bool: BOOL, int: INT, float: FLOAT, Lanes: LANES}


class Joiner:
    """Joins kinds, and notes when that widens a list for which code has been written already."""

    def __init__(self) -> None:
        self.outdated = False
        self._constants: dict[Fixed, Cell] = {}
        self._of_arrays: dict[Any, Cell] = {}

    def general(self, kind: Kind) -> Kind:
        """The kind that a constant has in a variable which may also hold others."""
        if isinstance(kind, TupleOf):
            return TupleOf(tuple(map(self.general, kind.items)), kind.cls)
        if not isinstance(kind, Fixed) or kind.value is None:
            return kind
        value = kind.value
        if type(value) in _BASIC:
            return _BASIC[type(value)]
        if type(value) is str:
            return Words(frozenset([value]))
        if type(value) in numpy_scalars.NUMBER_TYPES:
            return NumpyNumber(type(value))
        if cls := arrays.class_for(value):
            cell = self._constants.setdefault(kind, Cell(NumpyNumber(cls.number_type), constant=True))
            lengths = TupleOf((INT,) * cls.ndim)
            return TupleOf((ListOf(cell), INT, lengths, lengths), cls)
        if isinstance(value, Choice):
            return Chosen(value.among)
        if isinstance(value, enum.Enum):
            return Member(type(value))
        if isinstance(value, tuple) and (len(value) <= LONGEST_TUPLE or type(value) is not tuple):
            return TupleOf(tuple(self.general(Fixed(item)) for item in value), type(value))
        return self.in_memory(kind) if type(value) in (list, tuple) else Objects((kind,))

    def in_memory(self, constant: Fixed) -> ListOf:
        """A constant list or tuple, as one that can be indexed during play."""
        if constant not in self._constants:
            cell = self._constants[constant] = Cell(constant=True)
            rows = constant.value
            uneven = all(type(row) is tuple for row in rows) and len(set(map(len, rows))) > 1
            self.widen(cell, self.all_of(map(self.in_memory if uneven else self.general, map(Fixed, rows))))
        return ListOf(self._constants[constant], list if isinstance(constant.value, list) else tuple)

    def array_cell(self, number_type: type) -> Cell:
        """All the arrays of one type that are made during play share it."""
        return self._of_arrays.setdefault(number_type, Cell(NumpyNumber(number_type), made=True))

    def all_of(self, kinds: Iterable[Kind]) -> Kind:
        return reduce(self.join, (NEVER, *kinds))

    def join(self, first: Kind, second: Kind) -> Kind:
        """It is `first` itself if that covers `second`."""
        if first is second or first == second or second is NEVER:
            return first
        if first is NEVER:
            return second
        if first is UNKNOWN or second is UNKNOWN:
            other = second if first is UNKNOWN else first
            return UNKNOWN if other is UNSET else other
        families: dict[Any, Kind] = {}
        for each in map(self.general, (*alternatives(first), *alternatives(second))):
            known = families.get(family(each))
            families[family(each)] = each if known is None else self._kin(known, each)
        kinds = tuple(families.values())
        return kinds[0] if len(kinds) == 1 else Either(kinds)

    def _kin(self, first: Any, second: Any) -> Kind:
        if first == second:
            return first
        if isinstance(first, Words):
            return Words(None if None in (first.among, second.among) else first.among | second.among)
        if isinstance(first, Objects):
            return Objects(tuple(dict.fromkeys(first.among + second.among)))
        if isinstance(first, TupleOf):
            return TupleOf(tuple(map(self.join, first.items, second.items)), first.cls)
        self._merge(first.cell, second.cell)
        return first

    def _merge(self, kept: Cell, other: Cell) -> None:
        before = [(cell.relied_on, cell.item, cell.constant, cell.made) for cell in (kept, other)]
        other.merged_into = kept
        kept.constant, kept.made = kept.constant or other.constant, kept.made or other.made
        kept.relied_on = kept.relied_on or other.relied_on
        kept.root.item = self.join(kept.item, other.item)
        root = kept.root
        for relied_on, *facts in before:
            self.outdated |= relied_on and facts != [root.item, root.constant, root.made]

    def widen(self, cell: Cell, kind: Kind) -> None:
        """Let the lists of this cell hold this kind too."""
        if kind is UNKNOWN:
            return
        wider = self.join(cell.root.item, self.general(kind))
        if wider != cell.root.item:
            cell.root.item = wider
            self.outdated |= cell.root.relied_on


def family(kind: Kind) -> Any:
    """Kinds of one family share an alternative of an `Either`."""
    if isinstance(kind, TupleOf):
        return kind.cls, len(kind.items)
    if isinstance(kind, ListOf):
        return kind.cls
    return type(kind) if isinstance(kind, Words | Objects) else kind
