"""Options that cannot lie in the state's bytes as they are, since those may hold no address.

A tuple of unknown length, or a frozenset, is packed into a length and a fixed number of places, and is made
afresh when the option is read. An object is packed into its handle, and a constant one into its type alone.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, ClassVar

from sim.compiler import library
from sim.compiler.diagnostics import Mismatch
from sim.compiler.model import cases, heap
from sim.compiler.model.constant_keys import number_of
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import (
    INT,
    NEVER,
    Compound,
    ListOf,
    ObjectOf,
    OneOf,
    TupleOf,
    Type,
    Value,
    bool_value,
    class_of,
    const,
    described,
    int_value,
    leaves,
    tuple_of,
)
from sim.compiler.translate import calls, lists, numbers
from sim.kit import codes
from sim.kit.heap import BASE
from sim.kit.object_options import is_object

PLACES = 24
TOO_LONG = f"a tuple or a frozenset in an option has at most {PLACES} items. Ask for them with state.ask_some"


class PackedTuple:
    """Marks a length, and then `PLACES` items, of which those past the length are unused."""


class PackedFrozenset(PackedTuple):
    pass


class PackedObject:
    """Marks an object's handle plus 1, as a paused call saves one; or for a constant, nothing."""

    type_: ClassVar[Type]


@cache
def _packed_class(type_: Type, number: int) -> type:
    """Its name tells it from any other in the layout of a question's options."""
    return type(f"Object {number}", (PackedObject,), {"type_": type_})


def _pack_object(builder: FunctionBuilder, thing: Value) -> Value:
    if thing.is_const:
        return tuple_of([], _packed_class(thing.type, number_of(builder.program, thing.type.value)))
    saved = builder.body.binop("sub", 1, heap.word(builder, thing.part, BASE))
    return tuple_of(
        [int_value(saved)], _packed_class(thing.type, -1 - number_of(builder.program, thing.type.cls))
    )


def _unpack_object(builder: FunctionBuilder, packed: Value, state: str) -> Value:
    if not packed.parts:
        return Value(packed.type.cls.type_)
    heap.use(builder)
    return Value(
        packed.type.cls.type_, (builder.body.offset(state, builder.body.binop("sub", packed.part, 1)),)
    )


def pack(builder: FunctionBuilder, option: Value) -> Value:
    type_ = builder.unifier.general(option.type)
    if "ptr" not in type_.slots and not any(isinstance(leaf, OneOf) for leaf in leaves(type_)):
        return option
    return cases.split(builder, option, partial(_pack_one, builder))


def _pack_one(builder: FunctionBuilder, option: Value) -> Value:
    cls = class_of(option.type)
    if numbers.is_row(option.type):
        return numbers.card_of_row(builder, option)
    catalog = builder.world.catalog
    is_global = (
        option.is_const and catalog and codes.is_frozen(cls) and id(option.type.value) in catalog.numbers
    )
    if is_global or (is_object(cls) and (option.is_const or isinstance(option.type, ObjectOf))):
        return _pack_object(builder, option)
    if cls is frozenset:
        members = calls.call(builder, library.keyed.in_any_order, option)
        return _pack_items(builder, calls.call(builder, list, members), PackedFrozenset)
    if not issubclass(cls, tuple) and not codes.is_frozen(cls):
        if "ptr" in (type_ := builder.unifier.general(option.type)).slots or isinstance(type_, OneOf):
            raise Mismatch(f"{codes.NOT_AN_ANSWER}, not {described(option.type)}")
        return option
    if option.is_const and issubclass(cls, tuple):
        option = builder.convert(option, builder.unifier.general(option.type))
    elif option.is_const:
        fields = [const(getattr(option.type.value, name)) for name in cls.__dataclass_fields__]  # type: ignore[attr-defined]
        option = tuple_of(fields, cls)
    if isinstance(option.type, ListOf):
        return _pack_items(builder, option, PackedTuple)
    return tuple_of(_each(builder, pack, option.items), cls)


def _pack_items(builder: FunctionBuilder, items: Value, cls: type) -> Value:
    body, length = builder.body, lists.length(builder, items)
    items.type.cell.relied_on = True
    builder.check(body.compare("ule", length.part, PLACES), TOO_LONG)
    if items.type.cell.item is NEVER:
        return tuple_of([length, *[Value(NEVER)] * PLACES], cls)

    def at(index: int) -> Value:
        return builder.choose(
            bool_value(body.compare("ugt", length.part, index)),
            lambda: pack(builder, lists.item_at(builder, items, str(index))),
            lambda: Value(NEVER),
        )

    return tuple_of([length, *map(at, range(PLACES))], cls)


def unpack(builder: FunctionBuilder, option: Value, state: str) -> Value:
    """`state` is the address of the state that holds the option."""
    if not _is_packed(option.type):
        return option
    return cases.split(builder, option, lambda each: _unpack_one(builder, each, state))


def _is_packed(type_: Any) -> bool:
    if isinstance(type_, TupleOf) and issubclass(type_.cls, PackedTuple | PackedObject):
        return True
    return isinstance(type_, Compound) and any(map(_is_packed, type_.items))


def _unpack_one(builder: FunctionBuilder, option: Value, state: str) -> Value:
    if not _is_packed(option.type):
        return option
    if issubclass(option.type.cls, PackedObject):
        return _unpack_object(builder, option, state)
    if not issubclass(option.type.cls, PackedTuple):
        return tuple_of(_each(builder, partial(unpack, state=state), option.items), option.type.cls)
    length, *places = option.items
    if places[0].type is NEVER:
        items = lists.variable_tuple(builder, [])
    else:
        items = calls.call(builder, library.asking.unpacked, tuple_of(places), Value(INT, length.parts))
    return calls.call(builder, frozenset, items) if option.type.cls is PackedFrozenset else items


def _each(builder: FunctionBuilder, step: Callable[..., Value], values: list[Value]) -> list[Value]:
    """Each value is a case of its own, so that the lists which are made for two of them share no type."""
    outer, results = builder.case, []
    for index, value in enumerate(values):
        builder.case = (*outer, index)
        results.append(step(builder, value))
    builder.case = outer
    return results
