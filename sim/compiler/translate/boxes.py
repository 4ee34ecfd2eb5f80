"""Storing values in the heap as an author means them, and the steps that the heap's library cannot write."""

import collections
from typing import Any

from sim.compiler import library
from sim.compiler.model import arena, cases, heap
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import (
    NONE,
    Cell,
    ListOf,
    OneOf,
    Value,
    alternatives,
    bool_value,
    class_of,
    const,
    int_value,
    tuple_of,
)
from sim.compiler.translate import calls, lists, numbers
from sim.kit import shapes
from sim.kit.graph import is_atom
from sim.kit.heap import BOX_BASE, PAYLOAD, ROOM, start_of
from sim.kit.objects import is_mutable_dataclass
from sim.kit.sequences import Array


def load(builder: FunctionBuilder, shape: shapes.Boxed, box: str) -> Value:
    return heap.load(
        builder, heap.state_of(builder, box, BOX_BASE), box, builder.program.heap.cell(shape.name)
    )


def store(builder: FunctionBuilder, shape: shapes.Boxed, box: str, value: Value) -> None:
    state, cell = heap.state_of(builder, box, BOX_BASE), builder.program.heap.cell(shape.name)
    assign_declared(builder, state, box, cell, value, shape.holds_list)


def assign_declared(
    builder: FunctionBuilder, state: str, slot: str, cell: Cell, value: Value, holds_list: bool
) -> None:
    """The compiled form of `kit.objects.as_declared`."""
    body = builder.body

    def assign_one(value: Value) -> None:
        if value.is_const:
            value = thawed(builder, value.type.value)
            if class_of(value.type) is list:
                return assign(builder, state, slot, cell, value)
        if not (holds_list and issubclass(class_of(value.type), list | tuple | range | Array)):
            return assign(builder, state, slot, cell, value)
        is_held = const(False)
        if isinstance(value.type, ListOf) and value.type.cell.in_heap:  # As it is after `+=`.
            handle = arena.distance(builder, value.part, state)
            is_held = bool_value(body.compare("eq", handle, heap.word(builder, slot, PAYLOAD)))
        builder.choose(
            is_held,
            lambda: NONE,
            lambda: assign(builder, state, slot, cell, calls.call(builder, list, value)),
        )
        return None

    constants = [
        member for type_ in alternatives(value.type) for member in getattr(type_, "among", None) or ()
    ]
    if (
        holds_list
        or value.is_const
        or any(_is_thawed(getattr(constant, "value", None)) for constant in constants)
    ):
        cases.split(builder, value, assign_one)
    else:
        assign(builder, state, slot, cell, value)


def _is_thawed(constant: Any) -> bool:
    return isinstance(constant, dict | set | collections.deque) or is_mutable_dataclass(type(constant))


def assign(builder: FunctionBuilder, state: str, slot: str, cell: Cell, value: Value) -> None:
    """A constant list is copied, and marked as one. Otherwise its every use would be from the heap."""
    value = builder.program.dispatch.closures.kept(builder, value)
    if not value.is_const and calls.entries_of(value):  # It is `**keywords`, which cannot change as it is.
        value = calls.call(builder, dict, value)
    type_ = builder.unifier.general(value.type)
    if isinstance(type_, ListOf) and type_.cell.constant and not (type_.cell.made or type_.cell.in_heap):
        type_.cell.relied_on = True
        items = calls.call(builder, list, value)
        builder.unifier.outdated |= not items.type.cell.constant
        items.type.cell.constant = True
        builder.store("i64", "-1", builder.body.offset(items.part, ROOM), "list")
        value = Value(ListOf(items.type.cell, type_.cls), items.parts)
    elif value.is_const and isinstance(type_, OneOf) and not builder.module.is_shared(value.type.value):
        value = _unshared(builder, value.type.value)
    heap.store(builder, state, slot, cell, value)


def _unshared(builder: FunctionBuilder, constant: Any) -> Value:
    """A constant that the translator has worked out, and which other kernels do not know, as a value."""
    if constant == {} and type(constant) is dict:  # It is an empty `**keywords`.
        return calls.call(builder, dict)
    if isinstance(constant, range):
        return calls.call(builder, library.sequences.new_range, *map(const, constant.__reduce__()[1]))
    return (
        calls.call(builder, library.keyed.new_frozenset, const(constant))
        if type(constant) is frozenset
        else const(constant)
    )


def thawed(builder: FunctionBuilder, constant: Any, memo: dict[int, Value] | None = None) -> Value:
    """The compiled form of `kit.objects.thawed`; or with a `memo`, of `copy.deepcopy` of a constant."""
    if memo is not None and id(constant) in memo:
        return memo[id(constant)]
    cls, outer = type(constant), builder.case

    def each_of(parts: Any) -> list[Value]:
        values = []
        for index, part in enumerate(parts):
            builder.case = (*outer, index)  # So that each part's lists may hold another type.
            values.append(thawed(builder, part, memo))
        builder.case = outer
        return values

    if cls is tuple:
        return tuple_of(each_of(constant))
    if isinstance(constant, list) and all(is_atom(type(item)) for item in constant):
        made = calls.call(builder, list, const(constant))
    elif isinstance(constant, list):
        made = lists.list_of(builder, each_of(constant))
    elif isinstance(constant, dict):
        pairs = [
            tuple_of([const(key), value])
            for key, value in zip(constant, each_of(constant.values()), strict=True)
        ]
        factory = [const(constant.default_factory)] if isinstance(constant, collections.defaultdict) else []
        made = calls.call(builder, cls, *factory)
        calls.call(builder, library.Dict.update, made, lists.list_of(builder, pairs))
    elif cls is set:
        made = calls.call(builder, set, const(constant))
    elif cls is collections.deque:
        made = calls.call(builder, cls, lists.list_of(builder, each_of(constant)), const(constant.maxlen))
    elif memo is not None or is_mutable_dataclass(cls):
        return builder.program.dispatch.objects.copy_of_constant(
            builder, constant, {} if memo is None else memo
        )
    else:
        return const(constant)
    if memo is not None:
        memo[id(constant)] = made
    return made


def _context_word(builder: FunctionBuilder, offset: Value) -> Value:
    return int_value(builder.load("i64", arena.at(builder, numbers.as_int(builder, offset)), ""))


def _may_collect(builder: FunctionBuilder) -> None:
    builder.collects = True


_STEPS = {
    "heap_start": lambda builder: const(start_of(builder.world.state.size)),
    "state_size": lambda builder: const(builder.world.state.size),
    "boxes": lambda builder: const(shapes.boxes_in(builder.world.state)),
    "context_field": lambda builder, name: int_value(builder.context(name.type.value)),
    "context_word": _context_word,
    "address_of": lambda builder, view: int_value(
        builder.body.emit("i64", f"ptrtoint ptr {view.part} to i64")
    ),
    "may_collect": _may_collect,
}
INTRINSICS = {library.raw.Primitive(name): step for name, step in _STEPS.items()}
