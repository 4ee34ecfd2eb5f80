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
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.types import FLOAT, UNKNOWN, Value, alternatives, class_of, fixed, tuple_of, whole
from sim.compiler.translate import calls, lists, numbers, numpy_scalars


def _of_numba(flow: Flow, function: Any, values: Sequence[Value], keywords: Mapping[str, Value]) -> Any:
    if not _is_numbas(function):
        return None
    if getattr(function, "__name__", "") == "prange":
        return calls.call_with(flow, fixed(range), values, keywords)
    if hasattr(function, "py_func"):
        return _call_jitted(flow, function, values, keywords)
    if hasattr(function, "_frozen") and not keywords:
        operands = [numpy_scalars.as_operand(flow, each) for each in values]
        return cases.split_all(flow, operands, partial(_call_vectorized, flow, function))
    if hasattr(function, "bitwidth"):  # A type, as in `numba.int64(x)`.
        return calls.call_with(flow, fixed(number_type(function)), values, keywords)
    return None


calls.OTHERS.insert(0, _of_numba)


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
    flow: Flow, dispatcher: Any, values: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    gives = None
    if not dispatcher._can_compile:  # It was given its types.
        signature, *others = dispatcher.nopython_signatures
        if others or keywords or len(values) != len(signature.args):
            raise Uncompiled(NUMBAS_RULES)
        values, gives = list(map(partial(_as_stated, flow), signature.args, values)), signature.return_type
    found = calls.call_with(flow, fixed(_function_of(dispatcher)), values, keywords)
    found = _as_stated(flow, gives, _as_one_type(flow, found))
    return found if flow.in_numba else _for_python(flow, found)


def _as_stated(flow: Flow, stated: Any, value: Value) -> Value:
    if not hasattr(stated, "bitwidth") and str(stated) != "bool":
        return value
    return cases.split(flow, value, partial(numpy_scalars.cast, flow, number_type(stated)))


def _as_one_type(flow: Flow, value: Value) -> Value:
    """Numba gives a function one type of result, where Python's might be whole or a fraction."""
    classes = [class_of(kind) for kind in alternatives(value.kind)]
    if len(classes) < 2 or not all(issubclass(cls, int | float | np.generic) for cls in classes):
        return value
    if any(issubclass(cls, float | np.floating) for cls in classes):
        return Value(FLOAT, (numbers.as_fraction(flow, value),))
    if np.uint64 in classes:
        raise Uncompiled(NUMBAS_RULES)
    if set(classes) == {bool, np.bool_}:
        return _for_python(flow, value)
    return whole(numbers.as_whole(flow, _for_python(flow, value)))


def _for_python(flow: Flow, value: Value) -> Value:
    """Numba hands back Python's own numbers."""

    def of_one(value: Value) -> Value:
        if (items := lists.known_items(value)) is not None and class_of(value.kind) is tuple:
            return tuple_of([_for_python(flow, _as_one_type(flow, each)) for each in items])
        if class_of(value.kind) is list and not value.is_fixed:
            value.kind.cell.relied_on = True
            if any(map(numbers.numpy_class, alternatives(value.kind.cell.item))):
                return calls.call(flow, library.array_making.plain_items, value)
        return numbers.plain(flow, value)

    return cases.split(flow, value, of_one)


def _call_vectorized(flow: Flow, vectorized: Any, *operands: Value) -> Value:
    function = _function_of(vectorized._dispatcher)
    takes = [strong(numpy_scalars.operand_type(flow, each)) for each in operands]
    if vectorized._frozen:  # It was given its types, of which the first that fit are used.
        loops = ([number_type(code) for code in each.replace("->", "")] for each in vectorized.types)
        given = [numpy_scalars.operand_type(flow, each) for each in operands]
        *takes, gives = next((loop for loop in loops if all(map(_can_become, given, loop))), [None])
    else:
        gives = _result_type(flow, function, takes)
    if gives is None:
        raise Mismatch("this function was not vectorized for numbers of these types")
    if len(takes) != len(operands):
        raise Uncompiled(NUMBAS_RULES)
    return calls.call(
        flow, library.arrays.vectorized, *map(fixed, (function, tuple(takes), gives)), *operands
    )


def _can_become(given: type, wanted: Any) -> bool:
    return library.arrays.common_type(given, wanted) is wanted


def _result_type(flow: Flow, function: Any, takes: Sequence[Any]) -> Any:
    """It is found by translating a call where play never comes."""
    here, variables = flow.body.current, flow.variables
    flow.enter(flow.body.block(), variables)
    found = _as_one_type(
        flow, calls.call(flow, function, *(numpy_scalars.cast(flow, cls, fixed(0)) for cls in takes))
    )
    flow.enter(here, variables)
    return np.int64 if found.kind is UNKNOWN else strong(class_of(found.kind))
