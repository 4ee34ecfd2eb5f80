"""Calls of NumPy's functions, and the steps that the library's arrays cannot write in Python."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from sim.compiler import library
from sim.compiler.diagnostics import Uncompiled
from sim.compiler.model import arena, cases
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import (
    FLOAT,
    INT,
    ListOf,
    TupleOf,
    Value,
    ViewOf,
    alternatives,
    class_of,
    const,
    int_value,
    tuple_of,
)
from sim.compiler.translate import calls, lists, numbers, numpy_scalars
from sim.compiler.translate.primitives import raw
from sim.kit.shapes import Scalar


def call_numpy(
    builder: FunctionBuilder, function: Any, values: Sequence[Value], keywords: Mapping[str, Value]
) -> Any:
    if isinstance(function, np.ufunc) and not keywords:
        return numpy_scalars.apply(builder, function, values)
    if isinstance(function, Hashable) and function in library.numpy_names.FUNCTIONS:
        return _each(builder, const(library.numpy_names.FUNCTIONS[function]), *values, **keywords)
    if function is np.iinfo or function is np.finfo or function is np.dtype:
        return cases.fold(builder, function, *values)
    return None


@raw
def _each(builder: FunctionBuilder, function: Value, /, *values: Value, **keywords: Value) -> Value:
    """Call a function for each kind of its arguments apart, so that it knows their types and dimensions."""
    return cases.split_all(builder, values, lambda *each: calls.call_with(builder, function, each, keywords))


@raw
def _folded(builder: FunctionBuilder, function: Value, *values: Value) -> Value:
    return cases.fold(builder, function.type.value, *values)


def _array(
    builder: FunctionBuilder, cls: type, items: Value, start: Value, shape: Value, steps: Value
) -> Value:
    def integers(given: Value) -> Value:
        parts = tuple(numbers.as_int(builder, element) for element in lists.known_items(given) or ())
        return Value(TupleOf((INT,) * len(parts)), parts)

    return tuple_of([items, int_value(numbers.as_int(builder, start)), integers(shape), integers(steps)], cls)


def _class(number_type: Any, shape: Value, is_transposed: bool) -> type:
    if not (ndim := len(lists.known_items(shape) or ())):
        raise Uncompiled("the compiler needs an array to have a fixed number of dimensions, from one up")
    return library.arrays.array_class(number_type, ndim, is_transposed and ndim > 1)


@raw
def _new_array(
    builder: FunctionBuilder, number_type: Value, shape: Value, steps: Value, is_transposed: Value
) -> Value:
    def of_type(number_type: Value) -> Value:
        body, count = builder.body, "1"
        cls = _class(number_type.type.value, shape, is_transposed.type.value)
        for length in (numbers.as_int(builder, extent) for extent in lists.known_items(shape) or ()):
            builder.check(body.compare("sge", length, 0))
            count = body.binop("mul", count, length)
            builder.check(body.compare("ult", body.binop("or", count, length), 2**31), arena.FULL)
        type_ = ListOf(builder.unifier.array_cell(number_type.type.value))
        return _array(builder, cls, Value(type_, (lists.zeroed(builder, count),)), const(0), shape, steps)

    return cases.split(builder, number_type, of_type)


@raw
def _view(
    builder: FunctionBuilder, array: Value, start: Value, shape: Value, steps: Value, turns: Value
) -> Value:
    def of_one(array: Value) -> Value:
        old = array.type.cls
        cls = _class(old.number_type, shape, old.is_transposed or turns.type.value)
        return _array(builder, cls, array.items[0], start, shape, steps)

    return cases.split(builder, array, of_one)


@raw
def _holds_numbers(builder: FunctionBuilder, rows: Value) -> Value:
    """Whether a sequence holds single numbers, and not rows of them."""

    def of_one(rows: Value) -> Value:
        if isinstance(rows.type, ViewOf):
            return const(isinstance(rows.type.shape.item, Scalar))
        if isinstance(rows.type, ListOf):
            rows.type.cell.relied_on = True
            types = [rows.type.cell.item]
        else:
            types = [row.type for row in lists.known_items(rows) or ()]
        classes = (class_of(alternative) for type_ in types for alternative in alternatives(type_))
        return const(not any(issubclass(cls, (np.ndarray, *library.arrays.ROWS)) for cls in classes))

    return cases.split(builder, rows, of_one)


@raw
def _inside(builder: FunctionBuilder, index: Value, length: Value) -> Value:
    return int_value(lists.inside(builder, numbers.as_int(builder, index), numbers.as_int(builder, length)))


@raw
def _set_item(builder: FunctionBuilder, items: Value, index: Value, item: Value) -> None:
    cases.split(
        builder, item, lambda each: lists.set_item(builder, items, numbers.as_int(builder, index), each)
    )


@raw
def _cast(builder: FunctionBuilder, cls: Value, value: Value) -> Value:
    return cases.split_all(
        builder, [cls, value], lambda to, each: numpy_scalars.cast(builder, _type_of(to), each)
    )


@raw
def _fitted(builder: FunctionBuilder, cls: Value, value: Value) -> Value:
    return cases.split_all(
        builder, [cls, value], lambda to, each: numpy_scalars.fitted(builder, _type_of(to), each)
    )


def _type_of(cls: Value) -> Any:
    return library.numpy_scalars.strong(cls.type.value)


@raw
def _plain(builder: FunctionBuilder, value: Value) -> Value:
    return cases.split(builder, value, lambda each: numbers.plain(builder, each))


@raw
def _operand_type(builder: FunctionBuilder, value: Value) -> Value:
    return cases.split(builder, value, lambda each: const(numpy_scalars.operand_type(builder, each)))


@raw
def _operate(builder: FunctionBuilder, ufunc: Value, tested: Value, *values: Value) -> Value:
    return numpy_scalars.operate(builder, ufunc.type.value, tested.type.value, values)


@raw
def _unsigned(builder: FunctionBuilder, instruction: Value, first: Value, second: Value) -> Value:
    operands = numbers.as_int(builder, first), numbers.as_int(builder, second)
    return int_value(builder.body.binop(instruction.type.value, *operands))


@raw
def _divide_freely(builder: FunctionBuilder, first: Value, second: Value) -> Value:
    """Dividing by 0 gives infinity."""
    top, bottom = numbers.as_float(builder, first), numbers.as_float(builder, second)
    return Value(FLOAT, (builder.body.emit("double", f"fdiv double {top}, {bottom}"),))
