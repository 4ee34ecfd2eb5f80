"""From a compiled state's heap to Python's own objects, so that the two ways of playing can be compared."""

import collections
import struct
import types
from functools import partial
from typing import Any

import numpy as np

from sim.compiler.catalog import family_of
from sim.compiler.model.heap_types import CLASSES, HeapTypes
from sim.compiler.model.types import (
    BOOL,
    FLOAT,
    CardOf,
    ChoiceOf,
    EnumMember,
    NumpyNumber,
    OneOf,
    Str,
    ViewOf,
    class_of,
)
from sim.compiler.world import World
from sim.kit import heap, scalars, shapes, views
from sim.kit.dice import Dice
from sim.kit.primitives import word
from sim.kit.words import word_of


def with_objects(state: Any, rules: Any, world: World, heap_types: HeapTypes) -> Any:
    """A copy of a compiled state that plain Python can read."""
    copy = views.clone(state)
    decoder = _Decoder(state, copy, rules, world, heap_types)
    copy._memory.objects = {offset: decoder.slot(offset) for offset in shapes.boxes_in(state._shape)}
    decoder.fill_objects()
    for fill in decoder.hashing:
        fill()
    return copy


class _Decoder:
    def __init__(self, state: Any, copy: Any, rules: Any, world: World, heap_types: HeapTypes) -> None:
        self.state, self.copy, self.rules, self.world, self.types = state, copy, rules, world, heap_types
        self.made: dict[int, Any] = {}  # By handle.
        self.waiting: list[Any] = []  # What fills each that has been made. A long chain needs no recursion.
        self.hashing: list[Any] = []  # What fills each dict and set, once its keys are whole.

    def fill_objects(self) -> None:
        while self.waiting:
            self.waiting.pop()()

    def slot(self, slot: int) -> Any:
        tag, payload = word(self.state, slot), word(self.state, slot + heap.PAYLOAD)
        kind = tag & heap.KIND_MASK
        if kind in (heap.UNSET, heap.NOTHING):
            return None
        type_ = self.types.tags[tag]
        if kind < heap.LIST:
            return self._value(type_, payload)
        if kind in (heap.TUPLE, heap.RECORD):
            return self._record(type_, payload)
        identity = payload if kind in (heap.LIST, heap.OBJECT) else self._list_in(payload, heap.KEYS)
        if identity not in self.made:
            self.made[identity] = self._mutable(kind, class_of(type_), payload)
        return self.made[identity]

    def _value(self, type_: Any, payload: int) -> Any:
        match type_:
            case Str():
                return word_of(payload)
            case OneOf():
                return self.types.constants[payload]
            case EnumMember(cls):
                return views.members_of(cls)[payload]
            case ChoiceOf(among):
                return scalars.choices(among)[payload]
            case CardOf(table):
                return self.rules._memory.cards[table][payload]
            case ViewOf(shape) if shape.cls is Dice:
                return self.copy._memory.graph.dice
            case ViewOf(shape, frozen):
                return views.load(shape, (self.rules if frozen else self.copy)._memory, payload)
        number = struct.unpack("d", struct.pack("q", payload))[0] if type_.slots == FLOAT.slots else payload
        if isinstance(type_, NumpyNumber):
            return np.array(number).astype(type_.cls)[()]
        return bool(number) if type_ is BOOL else number

    def _slots(self, block: int) -> range:
        first = word(self.state, block + heap.ITEMS)
        return range(first, first + heap.SLOT * word(self.state, block + heap.COUNT), heap.SLOT)

    def _items(self, block: int) -> list[Any]:
        return list(map(self.slot, self._slots(block)))

    def _list_in(self, block: int, index: int) -> int:
        return word(self.state, self._slots(block)[index] + heap.PAYLOAD)

    def _record(self, type_: Any, block: int) -> Any:
        cls = class_of(type_)
        if cls is collections.deque:
            if (handle := self._list_in(block, 0)) not in self.made:
                made = self.made[handle] = collections.deque[Any]((), self.slot(self._slots(block)[1]))
                self.waiting.append(lambda: made.extend(self._items(handle)))
            return self.made[handle]
        if cls is types.FunctionType:  # Only its name is ever shown.
            return types.FunctionType((lambda: None).__code__, {}, type_.cls.__name__)
        items = self._items(block)
        if cls is types.MethodType:
            return types.MethodType(getattr(type(items[1]), items[0].__name__, items[0]), items[1])
        return tuple(items) if cls is tuple else cls(*items)

    def _mutable(self, kind: int, cls: Any, block: int) -> Any:
        if cls is frozenset:
            members = self._items(self._list_in(block, heap.KEYS))
            self.fill_objects()
            return frozenset(members)
        if kind == heap.OBJECT:
            classes: Any = self.types.cell((cls, CLASSES)).item
            code = word(self.state, block + heap.ROOM)
            cls = next(
                member.value
                for member in classes.among
                if self.world.catalog.numbers[id(member.value)] == code
            )
        made = object.__new__(cls) if kind == heap.OBJECT else cls()
        self.waiting.append(lambda: self._fill(kind, made, block))
        return made

    def _fill(self, kind: int, made: Any, block: int) -> None:
        if kind == heap.LIST:
            made += self._items(block)
        elif kind == heap.DICT:
            keys, values = (self._items(self._list_in(block, index)) for index in (heap.KEYS, heap.VALUES))
            self.hashing.append(partial(dict.update, made, zip(keys, values, strict=True)))
        elif kind == heap.SET:
            self.hashing.append(partial(made.update, self._items(self._list_in(block, heap.KEYS))))
        else:
            for name, slot in zip(
                self.types.slots_of(family_of(type(made)), self.world.catalog),
                self._slots(block),
                strict=True,
            ):
                if word(self.state, slot) != heap.UNSET:
                    object.__setattr__(made, name, self.slot(slot))
