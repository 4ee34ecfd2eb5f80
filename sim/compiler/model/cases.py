"""Taking a value case by case: each alternative of an `Either`, or each constant that it may be."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sim.compiler.diagnostics import NOTHING, Mismatch, Uncompiled
from sim.compiler.library import arrays
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import (
    BOOL,
    FAULTY,
    UNKNOWN,
    ChoiceOf,
    Const,
    EnumMember,
    OneOf,
    Str,
    Union,
    Value,
    const,
)
from sim.kit import scalars, views

MAX_CASES = 4096
WORDS_ARE_FIXED = (
    "the compiler must know beforehand each word that this may be. Use a tuple of its parts, or a dict"
)


def split(builder: FunctionBuilder, value: Value, step: Callable[[Value], Value | None]) -> Any:
    """Call `step` for each kind that the value may have, and each function or other object that it may be."""
    if isinstance(value.type, Union):
        which, *held = value.items
        return builder.switch(
            which.part,
            [([tag], partial(split, builder, alternative, step)) for tag, alternative in enumerate(held)],
        )
    if isinstance(value.type, OneOf):
        return each_constant(builder, value, step)
    if _is_constant_array(value):
        return step(builder.convert(value, builder.unifier.general(value.type)))
    return FAULTY if value.type is UNKNOWN else step(value)


def _is_constant_array(value: Value) -> bool:
    return value.is_const and arrays.class_for(value.type.value) is not None


def split_all(builder: FunctionBuilder, values: Sequence[Value], step: Callable[..., Value | None]) -> Any:
    for place, value in enumerate(values):
        if isinstance(value.type, Union | OneOf) or value.type is UNKNOWN or _is_constant_array(value):
            before, after = values[:place], values[place + 1 :]
            return split(builder, value, lambda each: split_all(builder, [*before, each, *after], step))  # noqa: B023
    return step(*values)


def constants_of(type_: Any) -> Sequence[Any] | None:
    """Every value of this kind, or None if they cannot be listed."""
    if isinstance(type_, Const):
        return [type_.value]
    if isinstance(type_, Str):
        return None if type_.among is None else sorted(type_.among)
    if isinstance(type_, ChoiceOf):
        return scalars.choices(type_.among)
    if isinstance(type_, EnumMember):
        return views.members_of(type_.cls)
    if isinstance(type_, OneOf):
        return [member.value for member in type_.among]
    return (False, True) if type_ is BOOL else None


def can_fold(*values: Value) -> bool:
    lists = [constants_of(value.type) for value in values]
    return None not in lists and math.prod(len(listed or ()) for listed in lists) <= MAX_CASES


def _code(builder: FunctionBuilder, value: Value) -> tuple[str, Callable[[Any], int]]:
    if value.type is BOOL:
        return builder.body.emit("i64", f"zext i1 {value.part} to i64"), int
    return value.part, builder.module.code_of


def each_constant(builder: FunctionBuilder, value: Value, step: Callable[[Value], Value | None]) -> Any:
    if value.is_const:
        return step(value)
    if (constants := constants_of(value.type)) is None:
        raise Uncompiled(WORDS_ARE_FIXED)
    if len(constants) == 1:
        return step(const(constants[0]))
    code, code_of = _code(builder, value)
    return builder.switch(
        code, [([code_of(constant)], partial(step, const(constant))) for constant in constants]
    )


def fold(builder: FunctionBuilder, function: Callable[..., Any], *values: Value) -> Value:
    """Let Python itself work out `function` now, for every constant that each value may be."""
    if not can_fold(*values):
        return builder.program.dispatch.unfoldable(builder, function, values)
    varying = [place for place, value in enumerate(values) if not value.is_const]
    if not varying:
        return _result(builder, _attempt(function, [value.type.value for value in values]))
    first = varying[0]
    before, value, after = values[:first], values[first], values[first + 1 :]
    if len(varying) > 1:
        return each_constant(builder, value, lambda each: fold(builder, function, *before, each, *after))
    code, code_of = _code(builder, value)
    builder.spend(len(constants_of(value.type) or ()))
    results: dict[Any, list[int]] = {}
    for each in constants_of(value.type) or ():
        arguments = [other.type.value for other in (*before, const(each), *after)]
        results.setdefault(_attempt(function, arguments), []).append(code_of(each))
    if len(results) == 1:
        return _result(builder, *results)
    ordered = sorted(results, key=lambda result: len(results[result]))  # The last needs no list of codes.
    return builder.switch(
        code, [(results[constant], partial(_result, builder, constant)) for constant in ordered]
    )


def _attempt(function: Callable[..., Any], arguments: list[Any]) -> Const | str:
    """The result; or why these are the wrong kinds of thing; or nothing, for any other error."""
    try:
        return Const(function(*arguments))
    except Uncompiled:
        raise
    except (TypeError, AttributeError) as error:
        return NOTHING if "NoneType" in str(error) else str(error)
    except Exception:
        return ""


def _result(builder: FunctionBuilder, result: Const | str) -> Value:
    if isinstance(result, Const):
        return Value(builder.program.interned(result))
    if result:
        raise Mismatch(result)
    builder.fail()
