"""Constant tables that tell a walk of the heap what the game's tags and codes mean."""

import collections
from collections.abc import Callable
from typing import Any

from sim.compiler.catalog import family_of
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import (
    FLOAT,
    CardOf,
    ChoiceOf,
    EnumMember,
    OneOf,
    Str,
    TupleOf,
    Value,
    class_of,
    const,
)
from sim.compiler.translate.primitives import raw
from sim.kit import codes
from sim.kit.objects import sights_of
from sim.kit.words import hash_of


def _table(builder: FunctionBuilder, name: str, make: Callable[[], Any]) -> Value:
    """Each pass must be given the same constant."""
    tables = builder.program.heap_tables
    return const(tables[name] if name in tables else tables.setdefault(name, make()))


def _tags(builder: FunctionBuilder, is_wanted: Callable[[Any], bool]) -> Value:
    return const(tuple(sorted(tag for tag, type_ in builder.program.heap.tags.items() if is_wanted(type_))))


@raw
def _deque_tags(builder: FunctionBuilder) -> Value:
    return _tags(builder, lambda type_: class_of(type_) is collections.deque)


@raw
def _constant_tags(builder: FunctionBuilder) -> Value:
    return _tags(builder, lambda type_: isinstance(type_, OneOf))


@raw
def _kind_tags(builder: FunctionBuilder) -> Value:
    """Those whose payload means the same in plain play."""
    return _tags(builder, lambda type_: isinstance(type_, Str | EnumMember | ChoiceOf | CardOf))


@raw
def _record_tags(builder: FunctionBuilder) -> Value:
    def is_record(type_: Any) -> bool:
        cls = class_of(type_)
        is_own = isinstance(type_, TupleOf) and cls is type_.cls
        return is_own and (issubclass(cls, tuple) or codes.is_frozen(cls))

    return _tags(builder, is_record)


@raw
def _constant_labels(builder: FunctionBuilder) -> Value:
    """By its code, the hash of the label of each class and constant that the heap may hold."""
    catalog = builder.world.catalog
    held = [*catalog.classes, *builder.program.heap.constants.values()]
    numbered = [thing for thing in held if id(thing) in catalog.numbers]
    labels = {catalog.numbers[id(thing)]: hash_of(codes.label_of(thing)) for thing in numbered}
    return _table(builder, "labels", lambda: {-1: 0} | labels)


@raw
def _attribute_keys(builder: FunctionBuilder) -> Value:
    """By the code of a class: for each slot, its name's hash, and whether it is open or private."""
    catalog = builder.world.catalog

    def of_class(cls: type) -> list[tuple[int, bool, bool]]:
        names, sights = builder.program.heap.slots_of(family_of(cls), catalog), sights_of(cls)
        return [(hash_of(name), name not in sights, sights.get(name) == "owner") for name in names]

    def make() -> dict[int, Any]:
        return {-1: [(0, False, False)]} | {
            catalog.numbers[id(cls)]: of_class(cls) for cls in catalog.classes
        }

    return _table(builder, "attributes", make)


@raw
def _float_of_bits(builder: FunctionBuilder, bits: Value) -> Value:
    return Value(FLOAT, (builder.body.emit("double", f"bitcast i64 {bits.part} to double"),))
