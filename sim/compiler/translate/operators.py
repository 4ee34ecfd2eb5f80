"""Operators, indexing and `in`: which translation fits the kinds in hand."""

import enum
import operator
from functools import partial
from typing import Any

import numpy as np

from sim.compiler import library
from sim.compiler.diagnostics import CHANGED_GLOBAL, NOTHING, Mismatch
from sim.compiler.model import cases
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.types import (
    FAULTY,
    FLOAT,
    LANES,
    UNKNOWN,
    Chosen,
    Generator,
    ListOf,
    Member,
    Value,
    Words,
    class_of,
    described,
    fixed,
    tuple_of,
    whole,
)
from sim.compiler.translate import calls, comparing, lanes, lists, loops, numbers, numpy_scalars, places, rows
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


def binary(flow: Flow, operation: str, first: Value, second: Value, in_place: bool = False) -> Value:
    kinds = first.kind, second.kind
    if (
        operation not in numbers.BITWISE
        and all(map(numbers.is_whole, kinds))
        and not (first.is_fixed and second.is_fixed)
    ):
        return _on_numbers(flow, operation, first, second)
    return cases.split_all(flow, [first, second], partial(_binary, flow, operation, in_place))


def _binary(flow: Flow, operation: str, in_place: bool, first: Value, second: Value) -> Value:
    if flow.in_numba:
        first, second = numpy_scalars.as_numba_sees(flow, operation, first, second)
    if numpy_scalars.takes(operation, first, second):
        return numpy_scalars.by_operator(flow, operation, first, second, in_place=in_place)
    both = first, second
    if operation == "pow" and flow.in_numba and all(numbers.is_number(each.kind) for each in both):
        return _on_numbers(flow, operation, first, second)
    if all(each.is_fixed and not is_mutable(each.kind.value) for each in both):
        return cases.fold(flow, getattr(operator, operation), first, second)
    for each in both:
        library.leave_to_python(each.kind)
    flags = operation in numbers.BITWISE and any(isinstance(each.kind, Member) for each in both)
    if all(numbers.is_number(each.kind) for each in both) and not (flags and cases.can_fold(*both)):
        return _on_numbers(flow, operation, first, second)
    if class_of(first.kind) is LANES.cls:
        return lanes.operate(flow, operation, first, second)
    if first.kind is rows.ROW:
        return rows.operate(flow, operation, first, second)
    if flags or (
        any(comparing.is_word(each.kind) for each in both)
        and not any(lists.is_sequence(each.kind) for each in both)
    ):
        if any(numbers.is_number(each.kind) for each in both) and operation not in ("mul", "mod"):
            raise Mismatch(f"{SIGNS[operation]} cannot be used between a word and a number")
        return cases.fold(flow, getattr(operator, operation), first, second)
    ours, theirs = map(lists.known_items, both)
    if ours is not None and issubclass(class_of(first.kind), tuple) and len(ours) <= _SHORT:
        if operation == "add" and theirs is not None and issubclass(class_of(second.kind), tuple):
            return tuple_of(ours + theirs)
        if operation == "mul" and second.is_fixed and type(second.kind.value) is int:
            return tuple_of(ours * second.kind.value)
    return _by_method(flow, operation, in_place, *(_container(flow, each) for each in both))


def _container(flow: Flow, value: Value) -> Value:
    return value if comparing.is_word(value.kind) else loops.opened(flow, value)


def _by_method(flow: Flow, operation: str, in_place: bool, first: Value, second: Value) -> Value:
    name = operation.rstrip("_")
    tries = [(first, f"__{name}__", second), (second, f"__r{name}__", first)]
    if lists.is_sequence(first.kind) and places.is_series(second.kind):
        tries.reverse()
    for one, method_name, other in [(first, f"__i{name}__", second), *tries] if in_place else tries:
        if method := loops.method_of(one, method_name):
            return calls.call(flow, method, one, other)
    if type(None) in (class_of(first.kind), class_of(second.kind)):
        raise Mismatch(NOTHING)
    raise Mismatch(
        f"{SIGNS[operation]} cannot be used between {described(first.kind)} and {described(second.kind)}"
    )


def _on_numbers(flow: Flow, operation: str, first: Value, second: Value) -> Value:
    wholes = numbers.is_whole(first.kind) and numbers.is_whole(second.kind)
    if operation == "pow" and flow.in_numba:
        return calls.call(flow, library.numpy_scalars.numba_power, first, second)
    if operation == "pow":
        function: Any = library.numbers.whole_power if wholes else library.numbers.power
        return calls.call(flow, function, *(_plain_number(flow, each, wholes) for each in (first, second)))
    if wholes and operation != "truediv":
        return numbers.on_wholes(flow, operation, first, second)
    if operation in ("floordiv", "mod"):
        function = library.numbers.floor_quotient if operation == "floordiv" else library.numbers.remainder
        return calls.call(flow, function, *(_plain_number(flow, each, False) for each in (first, second)))
    power_of_two = second.is_fixed and wholes and abs(second.kind.value).bit_count() == 1
    if (
        wholes
        and flow.world.checked
        and not power_of_two
        and not (numbers.is_exact(first) and numbers.is_exact(second))
    ):
        return calls.call(
            flow, library.numbers.quotient, *(_plain_number(flow, each, True) for each in (first, second))
        )
    return numbers.on_fractions(flow, operation, first, second)


def _plain_number(flow: Flow, value: Value, as_whole: bool) -> Value:
    if value.is_fixed:
        return cases.fold(flow, int if as_whole else float, value)
    return (
        whole(numbers.as_whole(flow, value))
        if as_whole
        else Value(FLOAT, (numbers.as_fraction(flow, value),))
    )


def unary(flow: Flow, operation: str, value: Value) -> Value:
    """`operation` is neg, pos or invert."""
    return cases.split(flow, value, partial(_unary, flow, operation))


def _unary(flow: Flow, operation: str, value: Value) -> Value:
    library.leave_to_python(value.kind)
    if flow.in_numba:
        (value,) = numpy_scalars.as_numba_sees(flow, operation, value)
    if numpy_scalars.is_numpys(value.kind):
        return numpy_scalars.by_operator(flow, operation, value)
    if value.is_fixed or isinstance(value.kind, Member):
        return cases.fold(flow, getattr(operator, operation), value)
    if value.kind is LANES and operation == "invert":
        return lanes.operate(flow, "xor", value, fixed(-1))
    if value.kind is FLOAT and operation != "invert":
        return (
            value
            if operation == "pos"
            else Value(FLOAT, (flow.body.emit("double", f"fneg double {value.part}"),))
        )
    if method := loops.method_of(value, f"__{operation}__"):
        return calls.call(flow, method, value)
    number = whole(numbers.as_whole(flow, value))
    if operation == "pos":
        return number
    return numbers.on_wholes(
        flow, *(("xor", fixed(-1)) if operation == "invert" else ("sub", fixed(0))), number
    )


def index(flow: Flow, items: Value, key: Value) -> Value:
    return FAULTY if key.kind is UNKNOWN else cases.split(flow, items, lambda each: _index(flow, each, key))


def _is_index(key: Value) -> bool:
    return not any(
        issubclass(class_of(kind), tuple | slice) for kind in getattr(key.kind, "alternatives", [key.kind])
    )


def _index(flow: Flow, items: Value, key: Value) -> Value:
    kind = items.kind
    library.leave_to_python(kind)
    if places.is_series(kind) and _is_index(key):
        return places.item(flow, items, places.inside(flow, items, key))
    if class_of(kind) is LANES.cls:
        return lanes.lane(flow, items, key)
    if _folds(items, key):
        if isinstance(key.kind, Words) and isinstance(kind.value, dict):
            comparing.refuse_misspelt(key.kind, list(kind.value))
        return cases.fold(flow, library.looked_up, items, key)
    known = lists.known_items(items)
    if (
        known is not None
        and key.is_fixed
        and isinstance(key.kind.value, int)
        and abs(key.kind.value + 0.5) > len(known)
    ):
        raise Mismatch(f"index {key.kind.value} is out of range")
    if known is not None and key.is_fixed and issubclass(class_of(kind), tuple):
        if isinstance(key.kind.value, int | slice):
            found = known[key.kind.value]
            return tuple_of(found) if isinstance(found, list) else found
    if lists.is_sequence(kind) and _is_index(key):
        count = numbers.as_whole(flow, lists.length(flow, items))
        return lists.item_at(flow, items, lists.inside(flow, numbers.as_whole(flow, key), count))
    if isinstance(key.kind, Words) and items.is_fixed and isinstance(kind.value, dict):
        comparing.refuse_misspelt(key.kind, list(kind.value))
    items = loops.opened(flow, items)
    if method := loops.method_of(items, "__getitem__"):
        return _call_with_key(flow, method, items, key)
    raise Mismatch(_no_items(kind))


def _folds(items: Value, key: Value) -> bool:
    """Whether Python itself can look it up now, for each key that there may be."""
    if comparing.is_word(items.kind):
        return cases.can_fold(items, key)
    if not items.is_fixed or class_of(key.kind) is slice:
        return False
    if lists.is_sequence(items.kind):
        return (
            key.is_fixed
            and isinstance(key.kind.value, int)
            and abs(key.kind.value + 0.5) < len(items.kind.value)
        )
    return cases.can_fold(key) and not getattr(key.kind, "column", None)


def _no_items(kind: Any) -> str:
    if numbers.is_number(kind) or numbers.numpy_class(kind):
        return "a number has no items. Declare it as a list[int] or a kit.array"
    return NOTHING if class_of(kind) is type(None) else f"{described(kind)} has no items to index"


def set_index(flow: Flow, items: Value, key: Value, value: Value) -> None:
    def set_one(items: Value) -> None:
        library.leave_to_python(items.kind)
        if places.is_series(items.kind) and _is_index(key):
            places.set_item(flow, items, places.inside(flow, items, key), value)
        elif isinstance(items.kind, ListOf) and _is_index(key):
            lists.must_be_changeable(flow, items)
            place = lists.inside(flow, numbers.as_whole(flow, key), lists.length(flow, items).part)
            lists.set_item(flow, items, place, value)
        else:
            change(flow, items, "__setitem__", key, value)

    cases.split(flow, items, set_one)


def change(flow: Flow, items: Value, name: str, *arguments: Value) -> None:
    if (items.is_fixed and not numbers.is_number(items.kind) and items.kind.value is not None) or issubclass(
        class_of(items.kind), tuple
    ):
        raise Mismatch(CHANGED_GLOBAL)
    if not (method := loops.method_of(items, name)):
        raise Mismatch(_no_items(items.kind))
    _call_with_key(flow, method, items, *arguments)


def _call_with_key(flow: Flow, method: Any, items: Value, *arguments: Value) -> Value:
    if numpy_scalars.is_array(items.kind):  # What kind the key is decides how many dimensions are left.
        return cases.split_all(flow, arguments, partial(calls.call, flow, method, items))
    return calls.call(flow, method, items, *arguments)


def contains(flow: Flow, items: Value, item: Value) -> Value:
    return (
        FAULTY if item.kind is UNKNOWN else cases.split(flow, items, lambda each: _contains(flow, each, item))
    )


def _contains(flow: Flow, items: Value, item: Value) -> Value:
    kind = items.kind
    library.leave_to_python(kind)
    if comparing.is_word(kind) or issubclass(class_of(kind), enum.Flag):
        return cases.split(flow, item, lambda each: cases.fold(flow, operator.contains, items, each))
    if items.is_fixed and isinstance(kind.value, tuple | list | dict | set | frozenset):
        if lists.is_sequence(kind) or not isinstance(item.kind, Chosen):
            comparing.refuse_misspelt(item.kind, list(kind.value))
        if cases.can_fold(item) and not getattr(item.kind, "column", None):
            return cases.fold(flow, operator.contains, items, item)
    known = lists.known_items(items)
    if known is not None and len(known) <= _SHORT:
        return comparing.first_that(
            flow, True, [partial(comparing.equal, flow, each, item) for each in known]
        )
    items = loops.opened(flow, items)
    if _is_small_array(kind) and numbers.is_whole(item.kind):
        return comparing.truth(flow, calls.call(flow, Array.count, items, item))
    if method := loops.method_of(items, "__contains__"):
        return comparing.truth(flow, calls.call(flow, method, items, item))
    if isinstance(items.kind, Generator) or loops.method_of(items, "__iter__"):
        return calls.call(flow, library.Tuple.__contains__, items, item)
    raise Mismatch(NOTHING if class_of(kind) is type(None) else f"`in` cannot look inside {described(kind)}")


def _is_small_array(kind: Any) -> bool:
    """Counting all through such an array is quicker than guessing where a search will stop."""
    if not places.is_series(kind) or kind.shape.cls is not Array:
        return False
    return kind.shape.item is shapes.INT and kind.shape.capacity <= 2 * _SHORT
