"""Calls of NumPy's functions, and the steps that the library's arrays cannot write in Python."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from sim.compiler import library
from sim.compiler.diagnostics import Uncompiled
from sim.compiler.model import arena, cases
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.types import (
    FLOAT,
    INT,
    ListOf,
    TupleOf,
    Value,
    ViewOf,
    alternatives,
    class_of,
    fixed,
    tuple_of,
    whole,
)
from sim.compiler.translate import calls, lists, numbers, numpy_scalars
from sim.compiler.translate.primitives import raw
from sim.kit.shapes import Scalar


def _of_numpy(flow: Flow, function: Any, values: Sequence[Value], keywords: Mapping[str, Value]) -> Any:
    if isinstance(function, np.ufunc) and not keywords:
        return numpy_scalars.apply(flow, function, values)
    if isinstance(function, Hashable) and function in library.numpy_names.FUNCTIONS:
        return _each(flow, fixed(library.numpy_names.FUNCTIONS[function]), *values, **keywords)
    if function is np.iinfo or function is np.finfo or function is np.dtype:
        return cases.fold(flow, function, *values)
    return None


calls.OTHERS.insert(0, _of_numpy)


@raw
def _each(flow: Flow, function: Value, /, *values: Value, **keywords: Value) -> Value:
    """Call a function for each kind of its arguments apart, so that it knows their types and dimensions."""
    return cases.split_all(flow, values, lambda *each: calls.call_with(flow, function, each, keywords))


@raw
def _folded(flow: Flow, function: Value, *values: Value) -> Value:
    return cases.fold(flow, function.kind.value, *values)


@raw
def _in_numba(flow: Flow) -> Value:
    return fixed(flow.in_numba)


def _array(flow: Flow, cls: type, items: Value, start: Value, shape: Value, steps: Value) -> Value:
    def wholes(given: Value) -> Value:
        parts = tuple(numbers.as_whole(flow, each) for each in lists.known_items(given) or ())
        return Value(TupleOf((INT,) * len(parts)), parts)

    return tuple_of([items, whole(numbers.as_whole(flow, start)), wholes(shape), wholes(steps)], cls)


def _class(number_type: Any, shape: Value, is_turned: bool) -> type:
    if not (ndim := len(lists.known_items(shape) or ())):
        raise Uncompiled("the compiler needs an array to have a fixed number of dimensions, from one up")
    return library.arrays.array_class(number_type, ndim, is_turned and ndim > 1)


@raw
def _new_array(flow: Flow, number_type: Value, shape: Value, steps: Value, is_turned: Value) -> Value:
    def of_type(number_type: Value) -> Value:
        body, count = flow.body, "1"
        cls = _class(number_type.kind.value, shape, is_turned.kind.value)
        for length in (numbers.as_whole(flow, each) for each in lists.known_items(shape) or ()):
            flow.check(body.compare("sge", length, 0))
            count = body.whole("mul", count, length)
            flow.check(body.compare("ult", body.whole("or", count, length), 2**31), arena.FULL)
        kind = ListOf(flow.joiner.array_cell(number_type.kind.value))
        return _array(flow, cls, Value(kind, (lists.zeroed(flow, count),)), fixed(0), shape, steps)

    return cases.split(flow, number_type, of_type)


@raw
def _view(flow: Flow, array: Value, start: Value, shape: Value, steps: Value, turns: Value) -> Value:
    def of_one(array: Value) -> Value:
        old = array.kind.cls
        cls = _class(old.number_type, shape, old.is_turned or turns.kind.value)
        return _array(flow, cls, array.items[0], start, shape, steps)

    return cases.split(flow, array, of_one)


@raw
def _holds_numbers(flow: Flow, rows: Value) -> Value:
    """Whether a sequence holds single numbers, and not rows of them."""

    def of_one(rows: Value) -> Value:
        if isinstance(rows.kind, ViewOf):
            return fixed(isinstance(rows.kind.shape.item, Scalar))
        if isinstance(rows.kind, ListOf):
            rows.kind.cell.relied_on = True
            kinds = [rows.kind.cell.item]
        else:
            kinds = [each.kind for each in lists.known_items(rows) or ()]
        classes = (class_of(each) for kind in kinds for each in alternatives(kind))
        return fixed(not any(issubclass(cls, (np.ndarray, *library.arrays.ROWS)) for cls in classes))

    return cases.split(flow, rows, of_one)


@raw
def _inside(flow: Flow, index: Value, length: Value) -> Value:
    return whole(lists.inside(flow, numbers.as_whole(flow, index), numbers.as_whole(flow, length)))


@raw
def _set_item(flow: Flow, items: Value, index: Value, item: Value) -> None:
    cases.split(flow, item, lambda each: lists.set_item(flow, items, numbers.as_whole(flow, index), each))


@raw
def _cast(flow: Flow, cls: Value, value: Value) -> Value:
    return cases.split_all(flow, [cls, value], lambda to, each: numpy_scalars.cast(flow, _type_of(to), each))


@raw
def _fitted(flow: Flow, cls: Value, value: Value) -> Value:
    return cases.split_all(
        flow, [cls, value], lambda to, each: numpy_scalars.fitted(flow, _type_of(to), each)
    )


def _type_of(cls: Value) -> Any:
    return library.numpy_scalars.strong(cls.kind.value)


@raw
def _plain(flow: Flow, value: Value) -> Value:
    return cases.split(flow, value, lambda each: numbers.plain(flow, each))


@raw
def _operand_type(flow: Flow, value: Value) -> Value:
    return cases.split(flow, value, lambda each: fixed(numpy_scalars.operand_type(flow, each)))


@raw
def _operate(flow: Flow, ufunc: Value, tested: Value, *values: Value) -> Value:
    return numpy_scalars.operate(flow, ufunc.kind.value, tested.kind.value, values)


@raw
def _unsigned(flow: Flow, instruction: Value, first: Value, second: Value) -> Value:
    operands = numbers.as_whole(flow, first), numbers.as_whole(flow, second)
    return whole(flow.body.whole(instruction.kind.value, *operands))


@raw
def _divide_freely(flow: Flow, first: Value, second: Value) -> Value:
    """Dividing by 0 gives infinity."""
    top, bottom = numbers.as_fraction(flow, first), numbers.as_fraction(flow, second)
    return Value(FLOAT, (flow.body.emit("double", f"fdiv double {top}, {bottom}"),))
