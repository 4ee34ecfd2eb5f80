"""`copy.copy` and `copy.deepcopy`."""

import copy
import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np

from sim.compiler import library
from sim.compiler.diagnostics import Uncompiled
from sim.compiler.model import arena, cases, heap
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import (
    Compound,
    Const,
    ListOf,
    ObjectOf,
    OneOf,
    TupleOf,
    Type,
    Value,
    ViewOf,
    class_of,
    int_value,
)
from sim.compiler.translate import boxes, calls, numbers, objects
from sim.compiler.translate.calls import intrinsic
from sim.compiler.translate.primitives import raw
from sim.kit import codes
from sim.kit.graph import is_atom
from sim.kit.heap import COUNT, KEYS, ROOM, SLOT

NOT_COPIED = "the compiler cannot make a deep copy of {}. Use copy.copy, and then copy each list that changes"


@intrinsic(copy.copy)
def _shallow_copy(builder: FunctionBuilder, thing: Value) -> Value:
    def of_one(thing: Value) -> Value:
        if thing.is_const and objects.is_object_class(builder, type(thing.type.value)):
            return objects.copy_of_constant(builder, thing.type.value, None)
        if not isinstance(thing.type, ObjectOf):
            return calls.call(builder, library.objects.shallow_copy, thing)
        count = len(objects.slots_of(builder, thing.type.cls))
        block = heap.allocate(builder, heap.state_of(builder, thing.part), count)
        for offset in (COUNT, ROOM):
            heap.set_word(builder, block, offset, heap.word(builder, thing.part, offset))
        builder.move_bytes(
            heap.slot_of(builder, block, 0), heap.slot_of(builder, thing.part, 0), SLOT * count
        )
        return Value(thing.type, (block,))

    return cases.split(builder, thing, of_one)


@intrinsic(copy.deepcopy)
def _deep_copy(builder: FunctionBuilder, thing: Value) -> Value:
    def of_one(thing: Value) -> Value:
        if thing.is_const and not library.arrays.class_for(thing.type.value):
            return boxes.thawed(builder, thing.type.value, {})
        if _is_deep(builder, thing):
            return _copy_in_heap(builder, thing)
        return calls.call(builder, library.objects.deep_copy, thing)

    return cases.split(builder, thing, of_one)


def _types_within(builder: FunctionBuilder, type_: Type, met: list[Type]) -> Iterator[Type]:
    """All that such a value can reach, but for what a function holds, which a deep copy shares."""
    if type_ in met:
        return
    met.append(type_)
    yield type_
    cells = [type_.cell] if isinstance(type_, ListOf) else []
    if isinstance(type_, ObjectOf):
        cells = [
            builder.program.heap.cell((type_.cls, name)) for name in objects.slots_of(builder, type_.cls)
        ]
    for cell in cells:
        cell.relied_on = True
    inner = type_.items if isinstance(type_, Compound) else type_.among if isinstance(type_, OneOf) else ()
    for item in (*inner, *(cell.item for cell in cells)):
        yield from _types_within(builder, item, met)


def _is_deep(builder: FunctionBuilder, thing: Value) -> bool:
    """Whether it holds objects, or containers three deep, so that only a walk of the heap will do."""

    def depth(type_: Type, within: tuple[Type, ...]) -> int:
        if isinstance(type_, ObjectOf) or type_ in within:
            return 3
        if isinstance(type_, ListOf):
            type_.cell.relied_on = True
            return 1 + depth(type_.cell.item, (*within, type_))
        items = type_.items if isinstance(type_, Compound) and class_of(type_) is not np.ndarray else ()
        deepest = max((depth(item, within) for item in items), default=0)
        # The simple copy knows only lists of flat containers, so a list within anything else counts twice.
        return deepest + (isinstance(type_, TupleOf) and deepest > (class_of(type_) is not tuple))

    return depth(thing.type, ()) >= 3


def _is_changeless(constant: Any) -> bool:
    if isinstance(constant, tuple) or codes.is_frozen(type(constant)):
        return all(map(_is_changeless, codes.items_of(constant)))
    return (
        is_atom(type(constant))
        or inspect.isfunction(constant)
        or isinstance(constant, calls.Method | frozenset)
    )


def _obstacle(builder: FunctionBuilder, type_: Any) -> str:
    if isinstance(type_, ViewOf):
        return "what holds a part of State, of the rules or the dice"
    if isinstance(type_, Const) and not _is_changeless(type_.value):
        return "what holds a global"
    if builder.program.dispatch.closures.is_converted(type_) and type_.slots:
        return "what holds an inner function"
    is_keyed = isinstance(type_, TupleOf) and issubclass(class_of(type_), dict | set | frozenset)
    if is_keyed and any(isinstance(key, ObjectOf) for key in _types_within(builder, type_.items[KEYS], [])):
        return "a dict or a set whose keys are objects"
    return ""


def _copy_in_heap(builder: FunctionBuilder, thing: Value) -> Value:
    """The value is put in a block of its own, which is copied with all that it reaches."""
    for type_ in _types_within(builder, thing.type, []):
        if obstacle := _obstacle(builder, type_):
            raise Uncompiled(NOT_COPIED.format(obstacle))
    state = heap.state_of(builder, thing.part) if isinstance(thing.type, ObjectOf) else heap.home(builder)
    block, cell = heap.allocate(builder, state, 1), builder.cell()
    heap.set_word(builder, block, COUNT, 1)
    heap.store(builder, state, heap.slot_of(builder, block, 0), cell, thing)
    given = Value(ViewOf(builder.world.state), (state,)), int_value(arena.distance(builder, block, state))
    copied = builder.body.offset(state, calls.call(builder, library.heap.deep_copy, *given).part)
    return heap.load(builder, state, heap.slot_of(builder, copied, 0), cell)


@raw
def _new_block(builder: FunctionBuilder, state: Value, slots: Value) -> Value:
    """The handle of a new block. It is not counted, so that no loop around it collects garbage."""
    block = heap.allocate(builder, state.part, numbers.as_int(builder, slots))
    builder.heap_allocations -= 1
    return int_value(arena.distance(builder, block, state.part))
