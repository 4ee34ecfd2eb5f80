"""Taking a value case by case: each alternative of an `Either`, or each constant that it may be."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sim.compiler.diagnostics import NOTHING, Mismatch, Uncompiled
from sim.compiler.library import arrays
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.types import (
    BOOL,
    FAULTY,
    UNKNOWN,
    Chosen,
    Either,
    Fixed,
    Member,
    Objects,
    Value,
    Words,
    fixed,
)
from sim.kit import scalars, views

MOST_CASES = 4096
WORDS_ARE_FIXED = (
    "play can compare a word or look it up, but this would make a new one. Use a tuple of its parts"
)


def split(flow: Flow, value: Value, step: Callable[[Value], Value | None]) -> Any:
    """Call `step` for each kind that the value may have, and each function or other object that it may be."""
    if isinstance(value.kind, Either):
        which, *held = value.items
        return flow.switch(
            which.part, [([tag], partial(split, flow, each, step)) for tag, each in enumerate(held)]
        )
    if isinstance(value.kind, Objects):
        return each_constant(flow, value, step)
    if _is_constant_array(value):
        return step(flow.convert(value, flow.joiner.general(value.kind)))
    return FAULTY if value.kind is UNKNOWN else step(value)


def _is_constant_array(value: Value) -> bool:
    return value.is_fixed and arrays.class_for(value.kind.value) is not None


def split_all(flow: Flow, values: Sequence[Value], step: Callable[..., Value | None]) -> Any:
    for place, value in enumerate(values):
        if isinstance(value.kind, Either | Objects) or value.kind is UNKNOWN or _is_constant_array(value):
            before, after = values[:place], values[place + 1 :]
            return split(flow, value, lambda each: split_all(flow, [*before, each, *after], step))  # noqa: B023
    return step(*values)


def constants_of(kind: Any) -> Sequence[Any] | None:
    """Every value of this kind, or None if they cannot be listed."""
    if isinstance(kind, Fixed):
        return [kind.value]
    if isinstance(kind, Words):
        return None if kind.among is None else sorted(kind.among)
    if isinstance(kind, Chosen):
        return scalars.choices(kind.among)
    if isinstance(kind, Member):
        return views.members_of(kind.cls)
    if isinstance(kind, Objects):
        return [each.value for each in kind.among]
    return (False, True) if kind is BOOL else None


def can_fold(*values: Value) -> bool:
    lists = [constants_of(value.kind) for value in values]
    return None not in lists and math.prod(len(each or ()) for each in lists) <= MOST_CASES


def _code(flow: Flow, value: Value) -> tuple[str, Callable[[Any], int]]:
    if value.kind is BOOL:
        return flow.body.emit("i64", f"zext i1 {value.part} to i64"), int
    return value.part, flow.module.code_of


def each_constant(flow: Flow, value: Value, step: Callable[[Value], Value | None]) -> Any:
    if value.is_fixed:
        return step(value)
    if (constants := constants_of(value.kind)) is None:
        raise Uncompiled(WORDS_ARE_FIXED)
    if len(constants) == 1:
        return step(fixed(constants[0]))
    code, code_of = _code(flow, value)
    return flow.switch(code, [([code_of(each)], partial(step, fixed(each))) for each in constants])


def fold(flow: Flow, function: Callable[..., Any], *values: Value) -> Value:
    """Let Python itself work out `function` now, for every constant that each value may be."""
    if not can_fold(*values):
        raise Uncompiled(WORDS_ARE_FIXED)
    varying = [place for place, value in enumerate(values) if not value.is_fixed]
    if not varying:
        return _result(flow, _attempt(function, [value.kind.value for value in values]))
    first = varying[0]
    before, value, after = values[:first], values[first], values[first + 1 :]
    if len(varying) > 1:
        return each_constant(flow, value, lambda each: fold(flow, function, *before, each, *after))
    code, code_of = _code(flow, value)
    results: dict[Any, list[int]] = {}
    for each in constants_of(value.kind) or ():
        arguments = [other.kind.value for other in (*before, fixed(each), *after)]
        results.setdefault(_attempt(function, arguments), []).append(code_of(each))
    if len(results) == 1:
        return _result(flow, *results)
    ordered = sorted(results, key=lambda result: len(results[result]))  # The last needs no list of codes.
    return flow.switch(code, [(results[each], partial(_result, flow, each)) for each in ordered])


def _attempt(function: Callable[..., Any], arguments: list[Any]) -> Fixed | str:
    """The result; or why these are the wrong kinds of thing; or nothing, for any other error."""
    try:
        return Fixed(function(*arguments))
    except Uncompiled:
        raise
    except (TypeError, AttributeError) as error:
        return NOTHING if "NoneType" in str(error) else str(error)
    except Exception:
        return ""


def _result(flow: Flow, result: Fixed | str) -> Value:
    if isinstance(result, Fixed):
        return Value(result)
    if result:
        raise Mismatch(result)
    flow.fail()
