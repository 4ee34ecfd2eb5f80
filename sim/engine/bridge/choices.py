"""A `kit.Choice` in a user's Numba code. Left to itself, Numba would find no number equal to any word."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types

from sim.engine.bridge.intrinsics import Site, intrinsic
from sim.engine.bridge.view_types import BOOL, I64, INT, ChoiceType
from sim.kit.scalars import Choice, choices


@extending.typeof_impl.register(Choice)
def _typeof(choice: Choice, context: Any) -> ChoiceType:
    return ChoiceType(choice.among)


@extending.unbox(ChoiceType)
def _unbox(choice_type: ChoiceType, choice: ir.Value, unboxing: Any) -> Any:
    return extending.NativeValue(unboxing.pyapi.long_as_longlong(choice))


@extending.box(ChoiceType)
def _box(choice_type: ChoiceType, place: ir.Value, boxing: Any) -> ir.Value:
    python = boxing.pyapi
    arguments = [
        python.unserialize(python.serialize_object(part)) for part in (_choice_at, choice_type.words)
    ]
    arguments.append(python.long_from_longlong(place))
    choice = python.call_function_objargs(arguments[0], arguments[1:])
    for reference in arguments:
        python.decref(reference)
    return choice


def _choice_at(words: tuple[str, ...], place: int) -> Choice:
    return choices(words)[place]


@extending.lower_cast(ChoiceType, types.Number)
@extending.lower_cast(ChoiceType, types.Boolean)
def _as_number(context: Any, builder: ir.IRBuilder, source: Any, target: Any, place: ir.Value) -> ir.Value:
    return context.cast(builder, place, INT, target)


intrinsic(int, INT, ChoiceType)(lambda site, place: place)


@intrinsic(bool, BOOL, ChoiceType)
def _is_true(site: Site, place: ir.Value) -> ir.Value:
    return site.builder.icmp_signed("!=", place, I64(0))


@extending.overload(operator.eq, target="cpu")
def _equal(first: Any, second: Any) -> Callable[..., bool] | None:
    if not isinstance(first, ChoiceType):
        return (lambda first, second: second == first) if isinstance(second, ChoiceType) else None
    words = first.words
    if isinstance(second, ChoiceType):
        others = second.words
        return lambda first, second: words[int(first)] == others[int(second)]
    if not isinstance(second, types.UnicodeType):
        return lambda first, second: int(first) == second
    complaint = f"this word is not one of {', '.join(words)}"

    def equals_word(first: Any, second: Any) -> bool:
        if words[int(first)] == second:
            return True
        if second not in words:
            raise ValueError(complaint)
        return False

    return equals_word


@extending.overload(operator.ne, target="cpu")
def _differ(first: Any, second: Any) -> Callable[..., bool] | None:
    if isinstance(first, ChoiceType) or isinstance(second, ChoiceType):
        return lambda first, second: not first == second
    return None
