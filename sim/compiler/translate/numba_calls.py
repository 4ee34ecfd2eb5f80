"""Calls of an author's `@njit`, `@vectorize` and `@cfunc` helpers, which Numba itself compiles.

A call that Numba cannot type is translated as ordinary Python, so that released games keep working.
"""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from sim.compiler import context, library
from sim.compiler import helper_calls as formats
from sim.compiler.diagnostics import Mismatch, Uncompiled
from sim.compiler.helper_calls import Format, Untyped
from sim.compiler.library.numpy_scalars import number_type, strong
from sim.compiler.model import cases, coroutines
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.program import used_by
from sim.compiler.model.types import (
    FLOAT,
    NEVER,
    NONE,
    ChoiceOf,
    EnumMember,
    ListOf,
    NumpyNumber,
    Str,
    TupleOf,
    Type,
    Value,
    ViewOf,
    alternatives,
    bool_value,
    class_of,
    const,
    described,
    int_value,
    tuple_of,
)
from sim.compiler.translate import calls, members, numbers, numpy_scalars
from sim.compiler.translate.primitives import raw
from sim.kit import asking, moves, scalars

_CANNOT = "Numba cannot compile this call: {}"
_C_FUNCTION = ctypes.CFUNCTYPE(None).__mro__[1]  # The base class of every ctypes function.


def call_numba(
    builder: FunctionBuilder, function: Any, values: Sequence[Value], keywords: Mapping[str, Value]
) -> Any:
    home = (function if isinstance(function, type) else type(function)).__module__
    if not (home.startswith("numba.") or isinstance(function, _C_FUNCTION)):
        return None
    if getattr(function, "__name__", "") == "prange":
        return calls.call_with(builder, const(range), values, keywords)
    if hasattr(function, "bitwidth"):  # It is a type, as in `numba.int64(x)`.
        return calls.call_with(builder, const(number_type(function)), values, keywords)
    if hasattr(function, "_frozen") and not keywords:
        operands = [numpy_scalars.as_operand(builder, value) for value in values]
        return _each_case(builder, operands, partial(_call_vectorized, builder, function))
    if hasattr(function, "__wrapped__") or isinstance(function, _C_FUNCTION):
        given = [*values, *keywords.values()]
        return _each_case(builder, given, partial(_call_helper, builder, function, tuple(keywords)))
    return None


def _each_case(builder: FunctionBuilder, values: Sequence[Value], call: Callable[..., Value]) -> Value:
    """Make the call once for each combination of its arguments' types.

    A constant is left whole, so that a large table is not copied for every call. `np.array(items)` is of
    floats when the list is empty, which a helper for integers may be unable to take. That case then fails
    when it is met, as it would in Python, and does not keep the others from being compiled.
    """
    varying = [place for place, value in enumerate(values) if not value.is_const]
    may_be_empty = [place for place in varying if _is_floats_or_other(values[place].type)]

    def one_case(*chosen: Value) -> Value:
        given = [*values]
        for place, value in zip(varying, chosen, strict=True):
            given[place] = value
        is_empty = any(_is_floats(given[place].type) for place in may_be_empty)
        return call(*given, is_optional=is_empty)

    return cases.split_all(builder, [values[place] for place in varying], one_case)


def _is_floats(type_: Type) -> bool:
    return numpy_scalars.is_array(type_) and type_.cls.number_type is np.float64  # type: ignore[attr-defined]


def _is_floats_or_other(type_: Type) -> bool:
    arrays = [alternative for alternative in alternatives(type_) if numpy_scalars.is_array(alternative)]
    return len(arrays) > 1 and any(map(_is_floats, arrays))


def _call_helper(
    builder: FunctionBuilder, helper: Any, names: tuple[str, ...], *given: Value, is_optional: bool = False
) -> Value:
    """The last of the arguments are keywords, with these names."""
    first_keyword = len(given) - len(names)
    items: tuple[Format, ...] = ()
    try:
        items = tuple(_format_of(builder, value, helper) for value in given)
        keywords = dict(zip(names, items[first_keyword:], strict=True))
        compiled = builder.world.helpers.compile_call(helper, items[:first_keyword], keywords)
    except Untyped as error:
        if is_optional and _fits_integers(builder, helper, items, names):
            builder.fail(_CANNOT.format(error))
        named = dict(zip(names, given[first_keyword:], strict=True))
        return _call_as_python(builder, helper, given[:first_keyword], named, str(error))
    calls.call(builder, library.marshalling.write_all, const(items), tuple_of(given), int_value("0"))
    unused, buffer = builder.body.slot("result", "i64"), _exchange(builder, "0")
    status = builder.llvm(compiled.symbol, "i32", ("ptr", unused), ("ptr", "%context"), ("ptr", buffer))
    builder.check(builder.body.compare("eq", status, coroutines.DONE, "i32"), _failure(helper))
    return calls.call(
        builder, library.marshalling.read_result, const(compiled.result), const(items), tuple_of(given)
    )


def _fits_integers(
    builder: FunctionBuilder, helper: Any, items: Sequence[Format], names: tuple[str, ...]
) -> bool:
    """Whether Numba could compile the call if its arrays of floats held integers."""
    floats, integers = formats.Array(np.float64, 1), formats.Array(np.int64, 1)
    others = [integers if item == floats else item for item in items]
    first_keyword = len(others) - len(names)
    try:
        keywords = dict(zip(names, others[first_keyword:], strict=False))
        builder.world.helpers.compile_call(helper, others[:first_keyword], keywords)
    except Untyped:
        return False
    return True


def _failure(helper: Any) -> str:
    """This is shown only if plain Python does not fail in the same place."""
    name = getattr(helper, "__name__", "this function")
    return f"{name} failed under Numba: it raised an error, or gave back a word that it made, or over 64 MB"


def _call_as_python(
    builder: FunctionBuilder, helper: Any, values: Sequence[Value], keywords: Mapping[str, Value], reason: str
) -> Value:
    """If the translator cannot compile it either, the author is told what stopped Numba too."""
    complaint = Uncompiled(_CANNOT.format(reason))
    if not hasattr(helper, "__wrapped__"):
        raise complaint
    instance = builder.instance
    problems, callees = len(instance.problems), len(instance.callees)
    result = calls.call_with(builder, const(helper.__wrapped__), values, keywords)
    reached = (inner for callee in instance.callees[callees:] for inner in used_by(callee))
    if len(instance.problems) > problems or any(inner.problems for inner in reached):
        builder.note(complaint)
    return result


def _call_vectorized(builder: FunctionBuilder, vectorized: Any, *operands: Value, is_optional: bool) -> Value:
    """Numba's own loop over arrays would swallow an error, so ours calls its function of single numbers."""
    operands = tuple(cases.split(builder, operand, lambda same: same) for operand in operands)
    given = [numpy_scalars.operand_type(builder, operand) for operand in operands]
    function = vectorized._dispatcher
    if vectorized._frozen:  # It was given its types, of which NumPy uses the first that fit.
        loops = ([number_type(code) for code in loop.replace("->", "")] for loop in vectorized.types)
        *takes, gives = next((loop for loop in loops if all(map(_can_become, given, loop))), [None])
    else:
        takes = list(map(strong, given))
        arguments = [formats.Number(strong(cls)) for cls in given]
        try:
            result = builder.world.helpers.compile_call(function, arguments, {}).result
        except Untyped as error:
            if is_optional:
                builder.fail(_CANNOT.format(error))
            raise Uncompiled(_CANNOT.format(error)) from None
        gives = result.cls if isinstance(result, formats.Number) else None
    if gives is None or len(takes) != len(operands):
        if is_optional:
            builder.fail()
        raise Mismatch("this function was not vectorized for such arguments")
    return calls.call(
        builder, library.arrays.vectorized, *map(const, (function, tuple(takes), gives)), *operands
    )


@raw
def _call_on_items(builder: FunctionBuilder, function: Value, *items: Value) -> Value:
    return _call_helper(builder, function.type.value, (), *items)


def _can_become(given: type, wanted: Any) -> bool:
    return library.arrays.common_type(given, wanted) is wanted


def _format_of(builder: FunctionBuilder, value: Value, helper: Any) -> Format:
    """The format of one argument."""
    cls = class_of(value.type)
    if cls in (asking.Options, moves.Moves):
        question = members.attribute(builder, value, "question") if cls is asking.Options else NONE
        return formats.List(_format_of_items(builder, value), False, question.type.value)
    if cls is dict and not isinstance(value.type, ViewOf):
        entries = calls.call(builder, members.attribute(builder, value, "values"))
        return formats.Dict(_format_of_items(builder, value), _format_of_items(builder, entries))
    if not value.is_const or isinstance(value.type.value, int | float | np.number | np.bool_):
        return _format_of_type(builder, value.type)
    constant = value.type.value
    calls.refuse_chance(constant)
    if cls is list:
        return formats.List(_format_of_items(builder, value), False)
    if cls is np.ndarray and not getattr(helper, "_can_compile", True):
        # Numba makes a constant array read-only, and then it would fit no stated signature.
        return formats.Array(constant.dtype.type, constant.ndim, False)
    return formats.Constant(constant)


def _format_of_items(builder: FunctionBuilder, items: Value) -> Format:
    cell = calls.call(builder, list, items).type.cell
    cell.relied_on = True
    return _format_of_type(builder, cell.item)


def _format_of_type(builder: FunctionBuilder, type_: Type) -> Format:
    present = [
        builder.unifier.general(alternative)
        for alternative in alternatives(type_)
        if alternative != NONE.type
    ]
    if not present:
        return formats.Constant(None)
    if len(present) < len(alternatives(type_)):
        return formats.Optional(_format_of_type(builder, builder.unifier.unify_all(present)))
    if len(present) > 1 and all(map(numbers.is_number, present)):
        return formats.Number(float if any(map(numbers.is_float, present)) else int)
    type_, cls = (present[0], class_of(present[0])) if len(present) == 1 else (type_, object)
    if isinstance(type_, ViewOf):
        return formats.View(type_.shape, type_.frozen)
    if isinstance(type_, ChoiceOf):
        return formats.Choice(type_.among)
    if isinstance(type_, EnumMember) or (isinstance(type_, Str) and type_.among):
        return formats.Listed(tuple(cases.constants_of(type_) or ()))
    if type_ is NEVER or cls is scalars.Card:
        return formats.Number(int)
    if issubclass(cls, int | float | np.number | np.bool_):
        return formats.Number(cls)
    if isinstance(type_, TupleOf) and cls is np.ndarray:
        return formats.Array(type_.cls.number_type, type_.cls.ndim)  # type: ignore[attr-defined]
    if isinstance(type_, TupleOf) and issubclass(cls, tuple):
        return formats.Tuple(tuple(_format_of_type(builder, item) for item in type_.items), cls)
    if isinstance(type_, ListOf):
        type_.cell.relied_on = True
        return formats.List(_format_of_type(builder, type_.cell.item), cls is list and type_.cell.made)
    raise Untyped(f"{described(type_)} cannot be passed to it")


def _exchange(builder: FunctionBuilder, place: str) -> str:
    return builder.body.offset(builder.body.offset("%context", context.EXCHANGE), place, 8)


@raw
def _write_word(builder: FunctionBuilder, at: Value, value: Value) -> Value:
    body, place = builder.body, numbers.as_int(builder, at)
    builder.check(body.compare("ult", place, context.EXCHANGE_WORDS), formats.TOO_LARGE)

    def write(value: Value) -> None:
        if isinstance(value.type, ViewOf):
            builder.store("ptr", value.part, _exchange(builder, place), "")
        elif issubclass(class_of(value.type), float | np.floating):
            builder.store("double", numbers.as_float(builder, value), _exchange(builder, place), "")
        else:
            bits = numbers.as_int(builder, numbers.bits_or_plain(builder, value))
            builder.store("i64", bits, _exchange(builder, place), "")

    cases.split(builder, value, write)
    return int_value(body.binop("add", place, 1))


@raw
def _read_word(builder: FunctionBuilder, at: Value, given: Value) -> Value:
    format, address = given.type.value, _exchange(builder, numbers.as_int(builder, at))
    if isinstance(format, formats.View):
        return Value(ViewOf(format.shape, format.is_read_only), (builder.load("ptr", address, ""),))
    if isinstance(format, formats.Choice):
        return Value(ChoiceOf(format.words), (builder.load("i64", address, ""),))
    if issubclass(format.cls, float | np.floating):
        return Value(FLOAT, (builder.load("double", address, ""),))
    word = builder.load("i64", address, "")
    if issubclass(format.cls, bool | np.bool_):
        return bool_value(builder.body.compare("ne", word, 0))
    return Value(NumpyNumber(np.uint64), (word,)) if format.cls is np.uint64 else int_value(word)
