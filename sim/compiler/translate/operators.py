"""Operators, indexing and `in`: which translation fits the kinds in hand."""

import enum
import operator
from functools import partial
from typing import Any

import numpy as np

from sim.compiler import library
from sim.compiler.diagnostics import CHANGED_GLOBAL, NOTHING, Mismatch
from sim.compiler.model import cases
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import (
    FAULTY,
    FLOAT,
    LANES,
    UNKNOWN,
    ChoiceOf,
    EnumMember,
    Generator,
    ListOf,
    ObjectOf,
    Str,
    Value,
    class_of,
    const,
    described,
    int_value,
    tuple_of,
)
from sim.compiler.translate import calls, comparing, lanes, lists, loops, numbers, numpy_scalars, places
from sim.kit import shapes
from sim.kit.sequences import Array

SIGNS = {
    **{"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**"},
    **{"lshift": "<<", "rshift": ">>", "and_": "&", "or_": "|", "xor": "^", "matmul": "@"},
}
_SHORT = 8


def is_mutable(constant: Any) -> bool:
    if isinstance(constant, tuple):
        return any(map(is_mutable, constant))
    return isinstance(constant, list | dict | set | np.ndarray | np.generic) or library.is_foreign(constant)


def binary(
    builder: FunctionBuilder, operation: str, first: Value, second: Value, in_place: bool = False
) -> Value:
    types = first.type, second.type
    if (
        operation not in numbers.BITWISE
        and all(map(numbers.is_int, types))
        and not (first.is_const and second.is_const)
    ):
        return _on_numbers(builder, operation, first, second)
    return cases.split_all(builder, [first, second], partial(_binary, builder, operation, in_place))


def _binary(builder: FunctionBuilder, operation: str, in_place: bool, first: Value, second: Value) -> Value:
    if numpy_scalars.takes(operation, first, second):
        return numpy_scalars.by_operator(builder, operation, first, second, in_place=in_place)
    both = first, second
    ours, theirs = (lists.known_items(side) if class_of(side.type) is tuple else None for side in both)
    if operation == "add" and ours is not None and theirs is not None:
        if lists.keeps_growing(builder, len(ours + theirs)):
            return lists.variable_tuple(builder, ours + theirs)
    if all(side.is_const and not is_mutable(side.type.value) for side in both):
        return cases.fold(builder, getattr(operator, operation), first, second)
    for side in both:
        library.leave_to_python(side.type)
    flags = operation in numbers.BITWISE and any(isinstance(side.type, EnumMember) for side in both)
    if all(numbers.is_number(side.type) for side in both) and not (flags and cases.can_fold(*both)):
        return _on_numbers(builder, operation, first, second)
    if class_of(first.type) is LANES.cls:
        return lanes.operate(builder, operation, first, second)
    if flags or (
        any(comparing.is_word(side.type) for side in both)
        and not any(lists.is_sequence(side.type) for side in both)
    ):
        if any(numbers.is_number(side.type) for side in both) and operation not in ("mul", "mod"):
            raise Mismatch(f"{SIGNS[operation]} cannot be used between a word and a number")
        return cases.fold(builder, getattr(operator, operation), first, second)
    ours, theirs = map(lists.known_items, both)
    if ours is not None and issubclass(class_of(first.type), tuple) and len(ours) <= _SHORT:
        if operation == "add" and theirs is not None and issubclass(class_of(second.type), tuple):
            return tuple_of(ours + theirs)
        if operation == "mul" and second.is_const and type(second.type.value) is int:
            return tuple_of(ours * second.type.value)
    return _by_method(builder, operation, in_place, *(_container(builder, side) for side in both))


def _container(builder: FunctionBuilder, value: Value) -> Value:
    return value if comparing.is_word(value.type) else loops.as_container(builder, value)


def _by_method(
    builder: FunctionBuilder, operation: str, in_place: bool, first: Value, second: Value
) -> Value:
    name = operation.rstrip("_")
    tries = [(first, f"__{name}__", second), (second, f"__r{name}__", first)]
    if lists.is_sequence(first.type) and places.is_series(second.type):
        tries.reverse()
    for one, method_name, other in [(first, f"__i{name}__", second), *tries] if in_place else tries:
        if method := loops.method_of(one, method_name):
            return calls.call(builder, method, one, other)
    if type(None) in (class_of(first.type), class_of(second.type)):
        raise Mismatch(NOTHING)
    raise Mismatch(
        f"{SIGNS[operation]} cannot be used between {described(first.type)} and {described(second.type)}"
    )


def _on_numbers(builder: FunctionBuilder, operation: str, first: Value, second: Value) -> Value:
    integers = numbers.is_int(first.type) and numbers.is_int(second.type)
    if operation == "pow":
        function: Any = library.numbers.int_power if integers else library.numbers.power
        return calls.call(
            builder, function, *(_plain_number(builder, side, integers) for side in (first, second))
        )
    if integers and operation != "truediv":
        return numbers.int_binop(builder, operation, first, second)
    if operation in ("floordiv", "mod"):
        function = library.numbers.floor_quotient if operation == "floordiv" else library.numbers.remainder
        return calls.call(
            builder, function, *(_plain_number(builder, side, False) for side in (first, second))
        )
    power_of_two = second.is_const and integers and abs(second.type.value).bit_count() == 1
    if (
        integers
        and builder.world.checked
        and not power_of_two
        and not (numbers.is_exact(first) and numbers.is_exact(second))
    ):
        return calls.call(
            builder,
            library.numbers.quotient,
            *(_plain_number(builder, side, True) for side in (first, second)),
        )
    return numbers.float_binop(builder, operation, first, second)


def _plain_number(builder: FunctionBuilder, value: Value, as_int: bool) -> Value:
    if value.is_const:
        return cases.fold(builder, int if as_int else float, value)
    return (
        int_value(numbers.as_int(builder, value))
        if as_int
        else Value(FLOAT, (numbers.as_float(builder, value),))
    )


def unary(builder: FunctionBuilder, operation: str, value: Value) -> Value:
    """`operation` is neg, pos or invert."""
    return cases.split(builder, value, partial(_unary, builder, operation))


def _unary(builder: FunctionBuilder, operation: str, value: Value) -> Value:
    library.leave_to_python(value.type)
    if numpy_scalars.is_numpys(value.type):
        return numpy_scalars.by_operator(builder, operation, value)
    if value.is_const or isinstance(value.type, EnumMember):
        return cases.fold(builder, getattr(operator, operation), value)
    if value.type is LANES and operation == "invert":
        return lanes.operate(builder, "xor", value, const(-1))
    if value.type is FLOAT and operation != "invert":
        return (
            value
            if operation == "pos"
            else Value(FLOAT, (builder.body.emit("double", f"fneg double {value.part}"),))
        )
    if method := loops.method_of(value, f"__{operation}__"):
        return calls.call(builder, method, value)
    number = int_value(numbers.as_int(builder, value))
    if operation == "pos":
        return number
    return numbers.int_binop(
        builder, *(("xor", const(-1)) if operation == "invert" else ("sub", const(0))), number
    )


def index(builder: FunctionBuilder, items: Value, key: Value) -> Value:
    return (
        FAULTY
        if key.type is UNKNOWN
        else cases.split(builder, items, lambda each: _index(builder, each, key))
    )


def _is_index(key: Value) -> bool:
    return not any(
        issubclass(class_of(type_), tuple | slice) for type_ in getattr(key.type, "alternatives", [key.type])
    )


def _index(builder: FunctionBuilder, items: Value, key: Value) -> Value:
    type_ = items.type
    library.leave_to_python(type_)
    if places.is_series(type_) and _is_index(key):
        return places.item(builder, items, places.inside(builder, items, key))
    if class_of(type_) is LANES.cls:
        return lanes.lane(builder, items, key)
    if comparing.is_word(type_) and not cases.can_fold(items, key) and class_of(key.type) in (int, slice):
        return cases.fold(builder, operator.getitem, items, key)
    if _folds(items, key):
        if isinstance(key.type, Str) and isinstance(type_.value, dict):
            comparing.refuse_misspelt(key.type, list(type_.value))
        return cases.fold(builder, library.looked_up, items, key)
    known = lists.known_items(items)
    if (
        known is not None
        and key.is_const
        and isinstance(key.type.value, int)
        and abs(key.type.value + 0.5) > len(known)
    ):
        raise Mismatch(f"index {key.type.value} is out of range")
    if known is not None and key.is_const and issubclass(class_of(type_), tuple):
        if isinstance(key.type.value, int | slice):
            result = known[key.type.value]
            return tuple_of(result) if isinstance(result, list) else result
    if lists.is_sequence(type_) and _is_index(key):
        count = numbers.as_int(builder, lists.length(builder, items))
        return lists.item_at(builder, items, lists.inside(builder, numbers.as_int(builder, key), count))
    if isinstance(key.type, Str) and items.is_const and isinstance(type_.value, dict):
        comparing.refuse_misspelt(key.type, list(type_.value))
    items = loops.as_container(builder, items)
    if method := loops.method_of(items, "__getitem__"):
        return _call_with_key(builder, method, items, key)
    raise Mismatch(_no_items(type_))


def _folds(items: Value, key: Value) -> bool:
    """Whether Python itself can look it up now, for each key that there may be."""
    if comparing.is_word(items.type):
        return cases.can_fold(items, key)
    if not items.is_const or class_of(key.type) is slice:
        return False
    if lists.is_sequence(items.type):
        return (
            key.is_const
            and isinstance(key.type.value, int)
            and abs(key.type.value + 0.5) < len(items.type.value)
        )
    return cases.can_fold(key) and not getattr(key.type, "column", None)


def _no_items(type_: Any) -> str:
    if numbers.is_number(type_) or numbers.numpy_class(type_):
        return "a number has no items. Declare it as a list[int] or a kit.array"
    return NOTHING if class_of(type_) is type(None) else f"{described(type_)} has no items to index"


def set_index(builder: FunctionBuilder, items: Value, key: Value, value: Value) -> None:
    def set_one(items: Value) -> None:
        library.leave_to_python(items.type)
        if places.is_series(items.type) and _is_index(key):
            places.set_item(builder, items, places.inside(builder, items, key), value)
        elif isinstance(items.type, ListOf) and _is_index(key):
            lists.must_be_changeable(builder, items)
            place = lists.inside(builder, numbers.as_int(builder, key), lists.length(builder, items).part)
            lists.set_item(builder, items, place, value)
        else:
            change(builder, items, "__setitem__", key, value)

    cases.split(builder, items, set_one)


def change(builder: FunctionBuilder, items: Value, name: str, *arguments: Value) -> None:
    if (items.is_const and not numbers.is_number(items.type) and items.type.value is not None) or issubclass(
        class_of(items.type), tuple
    ):
        raise Mismatch(CHANGED_GLOBAL)
    if not (method := loops.method_of(items, name)):
        raise Mismatch(_no_items(items.type))
    _call_with_key(builder, method, items, *arguments)


def _call_with_key(builder: FunctionBuilder, method: Any, items: Value, *arguments: Value) -> Value:
    if numpy_scalars.is_array(items.type):  # What kind the key is decides how many dimensions are left.
        return cases.split_all(builder, arguments, partial(calls.call, builder, method, items))
    return calls.call(builder, method, items, *arguments)


def contains(builder: FunctionBuilder, items: Value, item: Value) -> Value:
    return (
        FAULTY
        if item.type is UNKNOWN
        else cases.split(builder, items, lambda each: _contains(builder, each, item))
    )


def _contains(builder: FunctionBuilder, items: Value, item: Value) -> Value:
    type_ = items.type
    library.leave_to_python(type_)
    if comparing.is_word(type_) or issubclass(class_of(type_), enum.Flag):
        return cases.split(builder, item, lambda each: cases.fold(builder, operator.contains, items, each))
    if items.is_const and isinstance(type_.value, tuple | list | dict | set | frozenset):
        if lists.is_sequence(type_) or not isinstance(item.type, ChoiceOf):
            comparing.refuse_misspelt(item.type, list(type_.value))
        if cases.can_fold(item) and not getattr(item.type, "column", None):
            return cases.fold(builder, operator.contains, items, item)
    known = lists.known_items(items)
    if known is not None and len(known) <= _SHORT:
        return comparing.first_that(
            builder, True, [partial(comparing.equal, builder, operand, item) for operand in known]
        )
    items = loops.as_container(builder, items)
    if _is_small_array(type_) and numbers.is_int(item.type):
        return comparing.truth(builder, calls.call(builder, Array.count, items, item))
    if method := loops.method_of(items, "__contains__"):
        return comparing.truth(builder, calls.call(builder, method, items, item))
    if (
        isinstance(items.type, Generator)
        or isinstance(items.type, ObjectOf)
        or loops.method_of(items, "__iter__")
    ):
        return calls.call(builder, library.Tuple.__contains__, items, item)
    raise Mismatch(
        NOTHING if class_of(type_) is type(None) else f"`in` cannot look inside {described(type_)}"
    )


def _is_small_array(type_: Any) -> bool:
    """Counting all through such an array is quicker than guessing where a search will stop."""
    if not places.is_series(type_) or type_.shape.cls is not Array:
        return False
    return type_.shape.item is shapes.INT and type_.shape.capacity <= 2 * _SHORT
