"""An author's `numba.njit` and `numba.vectorize` functions.

Plain play calls Numba's own code for these, so they are translated with Numba's meaning: whole numbers wrap
at 64 bits, and narrow ones are widened. Where its rules go further, the game is left to plain Python.
"""

import types
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from sim.compiler import library
from sim.compiler.diagnostics import NUMBAS_RULES, Mismatch, Uncompiled
from sim.compiler.library.numpy_scalars import number_type, strong
from sim.compiler.model import cases
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import FLOAT, UNKNOWN, Value, alternatives, class_of, const, int_value, tuple_of
from sim.compiler.translate import calls, lists, numbers, numpy_scalars


def call_numba(
    builder: FunctionBuilder, function: Any, values: Sequence[Value], keywords: Mapping[str, Value]
) -> Any:
    if not _is_numbas(function):
        return None
    if getattr(function, "__name__", "") == "prange":
        return calls.call_with(builder, const(range), values, keywords)
    if hasattr(function, "py_func"):
        return _call_jitted(builder, function, values, keywords)
    if hasattr(function, "_frozen") and not keywords:
        operands = [numpy_scalars.as_operand(builder, each) for each in values]
        return cases.split_all(builder, operands, partial(_call_vectorized, builder, function))
    if hasattr(function, "bitwidth"):  # A type, as in `numba.int64(x)`.
        return calls.call_with(builder, const(number_type(function)), values, keywords)
    return None


def _is_numbas(thing: Any) -> bool:
    return (thing if isinstance(thing, type) else type(thing)).__module__.startswith("numba.")


@lru_cache(maxsize=1024)
def _marked(function: Any) -> Any:
    """A copy that is known to be Numba's. The function itself may be called with no decorator too."""
    copy = types.FunctionType(
        function.__code__,
        function.__globals__,
        function.__name__,
        function.__defaults__,
        function.__closure__,
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    vars(copy)["by_numba"] = True
    return copy


def _function_of(dispatcher: Any) -> Any:
    options = dispatcher.targetoptions
    if dispatcher.locals or any(options.get(name) for name in ("fastmath", "parallel", "forceobj")):
        raise Uncompiled(NUMBAS_RULES)
    return _marked(dispatcher.py_func)


def _call_jitted(
    builder: FunctionBuilder, dispatcher: Any, values: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    gives = None
    if not dispatcher._can_compile:  # It was given its types.
        signature, *others = dispatcher.nopython_signatures
        if others or keywords or len(values) != len(signature.args):
            raise Uncompiled(NUMBAS_RULES)
        values, gives = list(map(partial(_as_stated, builder), signature.args, values)), signature.return_type
    result = calls.call_with(builder, const(_function_of(dispatcher)), values, keywords)
    result = _as_stated(builder, gives, _as_one_type(builder, result))
    return result if builder.in_numba else _for_python(builder, result)


def _as_stated(builder: FunctionBuilder, stated: Any, value: Value) -> Value:
    if not hasattr(stated, "bitwidth") and str(stated) != "bool":
        return value
    return cases.split(builder, value, partial(numpy_scalars.cast, builder, number_type(stated)))


def _as_one_type(builder: FunctionBuilder, value: Value) -> Value:
    """Numba gives a function one type of result, where Python's might be whole or a fraction."""
    classes = [class_of(type_) for type_ in alternatives(value.type)]
    if len(classes) < 2 or not all(issubclass(cls, int | float | np.generic) for cls in classes):
        return value
    if any(issubclass(cls, float | np.floating) for cls in classes):
        return Value(FLOAT, (numbers.as_float(builder, value),))
    if np.uint64 in classes:
        raise Uncompiled(NUMBAS_RULES)
    if set(classes) == {bool, np.bool_}:
        return _for_python(builder, value)
    return int_value(numbers.as_int(builder, _for_python(builder, value)))


def _for_python(builder: FunctionBuilder, value: Value) -> Value:
    """Numba hands back Python's own numbers."""

    def of_one(value: Value) -> Value:
        if (items := lists.known_items(value)) is not None and class_of(value.type) is tuple:
            return tuple_of([_for_python(builder, _as_one_type(builder, each)) for each in items])
        if class_of(value.type) is list and not value.is_const:
            value.type.cell.relied_on = True
            if any(map(numbers.numpy_class, alternatives(value.type.cell.item))):
                return calls.call(builder, library.array_making.plain_items, value)
        return numbers.plain(builder, value)

    return cases.split(builder, value, of_one)


def _call_vectorized(builder: FunctionBuilder, vectorized: Any, *operands: Value) -> Value:
    function = _function_of(vectorized._dispatcher)
    takes = [strong(numpy_scalars.operand_type(builder, each)) for each in operands]
    if vectorized._frozen:  # It was given its types, of which the first that fit are used.
        loops = ([number_type(code) for code in each.replace("->", "")] for each in vectorized.types)
        given = [numpy_scalars.operand_type(builder, each) for each in operands]
        *takes, gives = next((loop for loop in loops if all(map(_can_become, given, loop))), [None])
    else:
        gives = _result_type(builder, function, takes)
    if gives is None:
        raise Mismatch("this function was not vectorized for numbers of these types")
    if len(takes) != len(operands):
        raise Uncompiled(NUMBAS_RULES)
    return calls.call(
        builder, library.arrays.vectorized, *map(const, (function, tuple(takes), gives)), *operands
    )


def _can_become(given: type, wanted: Any) -> bool:
    return library.arrays.common_type(given, wanted) is wanted


def _result_type(builder: FunctionBuilder, function: Any, takes: Sequence[Any]) -> Any:
    """It is found by translating a call where play never comes."""
    here, variables = builder.body.current, builder.variables
    builder.enter(builder.body.block(), variables)
    result = _as_one_type(
        builder, calls.call(builder, function, *(numpy_scalars.cast(builder, cls, const(0)) for cls in takes))
    )
    builder.enter(here, variables)
    return np.int64 if result.type is UNKNOWN else strong(class_of(result.type))
