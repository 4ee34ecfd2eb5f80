"""Telling values apart by their codes where they may be objects: as keys, and as a question's options."""

import ast
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from sim.compiler import library
from sim.compiler.diagnostics import Mismatch, Refusal, Uncompiled
from sim.compiler.model import cases, constant_keys, heap
from sim.compiler.model.constant_keys import compared_fields, has_own_hash, refuse_unhashable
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
    const,
    int_value,
    tuple_of,
)
from sim.compiler.translate import calls, lists, members, numbers, objects
from sim.compiler.translate.calls import intrinsic
from sim.compiler.translate.primitives import code_of, raw
from sim.kit import codes, object_options
from sim.kit.annotations import is_generated
from sim.kit.heap import BASE
from sim.kit.object_options import FLAT_RECORD, is_object

ANY_LENGTH = "the compiler knows objects in an option only in a tuple of fixed length. Use state.ask_some"
_SHORT_HASH = 2**24 - 1  # A hash that takes part in arithmetic is cut to this, so that it cannot overflow.


def _classes_in(builder: FunctionBuilder, type_: Type, within: tuple[Type, ...] = ()) -> Iterator[type]:
    """The class of such a value, and of all that it is made of."""
    if isinstance(type_, ObjectOf):
        yield from (type_.cls, *objects.classes_of(builder, type_))
    elif isinstance(type_, OneOf):
        for constant in type_.among:
            yield from _classes_in(builder, constant)
    elif isinstance(type_, Const):
        yield type(value := type_.value)
        is_bundle = isinstance(value, tuple | frozenset) or codes.is_frozen(type(value))
        for item in (value if isinstance(value, frozenset) else codes.items_of(value)) if is_bundle else ():
            yield from _classes_in(builder, Const(item))
    elif isinstance(type_, ListOf) and type_ not in within:
        type_.cell.relied_on = True
        yield from _classes_in(builder, type_.cell.item, (*within, type_))
    elif isinstance(type_, Compound):
        yield class_of(type_)
        for item in type_.items:
            yield from _classes_in(builder, item, within)
    elif isinstance(type_, ViewOf) and hasattr(type_.shape.cls, "_dataclass"):
        raise Mismatch(FLAT_RECORD.format(type_.shape.cls.__name__))


def holds_objects(builder: FunctionBuilder, type_: Type) -> bool:
    return any(map(is_object, _classes_in(builder, type_)))


def _has_more_than_a_code(builder: FunctionBuilder, type_: Type) -> bool:
    return any(is_object(cls) or codes.is_frozen(cls) for cls in _classes_in(builder, type_))


@raw
def _has_identity(builder: FunctionBuilder, option: Value) -> Value:
    """Whether two such options may share a name and yet be two. It may be given a constant list of them."""
    is_list = option.is_const and isinstance(option.type.value, list)
    return const(_has_more_than_a_code(builder, Const(tuple(option.type.value)) if is_list else option.type))


@raw
def _has_own_hash(builder: FunctionBuilder, key: Value) -> Value:
    return const(any(map(has_own_hash, _classes_in(builder, key.type))))


def _joined(builder: FunctionBuilder, start: int, items: list[Value], step: Callable[..., Value]) -> Value:
    code = const(start)
    for item in items:
        code = calls.call(builder, codes.joined, code, step(builder, item))
    return code


def _fields(builder: FunctionBuilder, value: Value, names: Any) -> list[Value]:
    return [members.attribute(builder, value, name) for name in names]


def _items(builder: FunctionBuilder, bundle: Value) -> list[Value]:
    """Those of a tuple of known length, or of a frozen dataclass."""
    if issubclass(cls := class_of(bundle.type), tuple):
        return lists.known_items(bundle) or []
    return _fields(builder, bundle, members.field_names(cls))


def _address_code(builder: FunctionBuilder, thing: Value) -> Value:
    """A handle is the same in every copy of a state. It is negative here, and a constant's number is not."""
    if thing.is_const:
        return const(codes.joined(codes.NONE, constant_keys.number_of(builder.program, thing.type.value)))
    if not isinstance(thing.type, ObjectOf):
        raise Uncompiled(
            "the compiler cannot tell two inner functions apart. Define them at the top of the file"
        )
    return calls.call(
        builder, codes.joined, const(codes.NONE), int_value(heap.word(builder, thing.part, BASE))
    )


def _code_by_parts(
    builder: FunctionBuilder, value: Value, function: Any, of_instance: Callable[[Value], Value]
) -> Value:
    """`function` is the one that is being translated, and `of_instance` serves for the author's classes."""

    def of_one(value: Value) -> Value:
        cls = class_of(value.type)
        if not _has_more_than_a_code(builder, value.type):
            return code_of(builder, value)
        if cls is frozenset:
            return calls.call(builder, library.keyed.code_of_frozenset, value, const(function))
        if not issubclass(cls, tuple):
            return of_instance(value) if is_object(cls) or codes.is_frozen(cls) else code_of(builder, value)
        if isinstance(value.type, ListOf):
            return calls.call(builder, library.sequences.code_of_tuple, value, const(function))
        return _joined(
            builder, codes.TUPLE, _items(builder, value), lambda _, item: calls.call(builder, function, item)
        )

    return cases.split(builder, value, of_one)


@raw
def _key_code(builder: FunctionBuilder, key: Value) -> Value:
    """Equal keys have equal codes. Unequal ones have others, unless `raw.has_own_hash` of them."""

    def of_class(key: Value, cls: Any) -> Value:
        refuse_unhashable(cls)
        if has_own_hash(cls) and not is_generated(cls.__hash__):
            return int_value(numbers.as_int(builder, calls.call(builder, cls.__hash__, key)))
        if is_object(cls) and not has_own_hash(cls):
            return _address_code(builder, key)
        start = codes.TUPLE if has_own_hash(cls) else constant_keys.key_code(builder.program, cls)
        return _joined(builder, start, _fields(builder, key, compared_fields(cls)), _key_code)

    def of_instance(key: Value) -> Value:
        if isinstance(key.type, ObjectOf):
            return objects.by_class(
                builder, key, lambda cls: (cls.__hash__, cls.__eq__), partial(of_class, key)
            )
        return of_class(key, class_of(key.type))

    return _code_by_parts(builder, key, library.raw.key_code, of_instance)


def hash_in_method(builder: FunctionBuilder, value: Value) -> Value:
    """`hash`, within a `__hash__`. Its result only ever chooses where a key is looked for."""
    code = _key_code(builder, value)
    match builder.frame.scope.node.body[-1]:
        case ast.Return(ast.Call(ast.Name("hash"))):
            return code
    return int_value(builder.body.binop("and", numbers.as_int(builder, code), _SHORT_HASH))


@intrinsic(object_options.identity_of)
def _identity_of(builder: FunctionBuilder, option: Value) -> Value:
    def of_instance(option: Value) -> Value:
        if is_object(cls := class_of(option.type)):
            return _address_code(builder, option)
        return _joined(
            builder, constant_keys.key_code(builder.program, cls), _items(builder, option), _identity_of
        )

    return _code_by_parts(builder, option, object_options.identity_of, of_instance)


@intrinsic(object_options.has_objects)
def _has_objects(builder: FunctionBuilder, option: Value) -> Value:
    return cases.split(builder, option, lambda case: const(holds_objects(builder, case.type)))


@intrinsic(object_options.labelled)
def _labelled(builder: FunctionBuilder, option: Value) -> Value:
    def of_one(option: Value) -> Value:
        cls = class_of(option.type)
        if not holds_objects(builder, option.type):
            return option
        if option.is_const and is_object(cls):
            return cases.fold(builder, codes.label_of, option)
        if isinstance(option.type, ObjectOf):
            return calls.call(builder, library.asking.label_of, option)
        if isinstance(option.type, ListOf) or cls is frozenset:
            raise Uncompiled(ANY_LENGTH)
        if not (issubclass(cls, tuple) or codes.is_frozen(cls)):
            return option  # It is refused as an option where its code is needed.
        return tuple_of([_labelled(builder, item) for item in _items(builder, option)])

    return cases.split(builder, option, of_one)


@intrinsic(object_options.remove_option)
def _remove_option(builder: FunctionBuilder, options: Value, chosen: Value) -> Value:
    has_objects = holds_objects(builder, chosen.type)
    return calls.call(
        builder, library.asking.remove_object if has_objects else library.List.remove, options, chosen
    )


@raw
def _state_holding(builder: FunctionBuilder, option: Value, default: Value) -> Value:
    """The state in whose heap an option's first object lies."""

    def of_one(option: Value) -> Value:
        if isinstance(option.type, ObjectOf):
            return Value(default.type, (heap.state_of(builder, option.part),))
        state = default
        for item in reversed(option.items) if isinstance(option.type, TupleOf) else ():
            state = _state_holding(builder, item, state)
        return state

    return cases.split(builder, option, of_one) if "ptr" in option.type.slots else default


@intrinsic(object_options.refuse_objects)
def _refuse_objects(builder: FunctionBuilder, move: Value) -> None:
    if holds_objects(builder, move.type):
        raise Refusal(object_options.NOT_IN_A_MOVE)
