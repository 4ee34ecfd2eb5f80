"""A choice is the number of its word. It is compared with words, and with other choices, by that word."""

import operator
from functools import reduce
from types import MappingProxyType
from typing import Any

from llvmlite import ir
from numba.core import cgutils, imputils, types
from numba.core.typing import signature, templates
from numba.extending import overload

from sim.compiler.refusals import plain_words
from sim.compiler.types import I64, ChoiceType, ViewType
from sim.kit import views

WORDS = (types.StringLiteral, types.UnicodeType)


def place(word: Any, choice: ChoiceType) -> Any:
    try:
        return I64(views.place(word.literal_value, choice.among))
    except ValueError as error:
        raise plain_words(str(error)) from None


@imputils.lower_cast(types.StringLiteral, ChoiceType)
def _from_literal(context: Any, builder: Any, word: Any, choice: ChoiceType, value: Any) -> Any:
    return place(word, choice)


@imputils.lower_cast(types.UnicodeType, ChoiceType)
def _from_word(context: Any, builder: Any, word: Any, choice: ChoiceType, value: Any) -> Any:
    """A word that is known only during play. Numba's own comparison is slow, to compile and to run."""
    text = context.make_helper(builder, word, value)
    found = cgutils.alloca_once_value(builder, I64(-1))
    for number, each in enumerate(choice.among):
        widest = max(map(ord, each), default=0)
        width = 1 if widest < 2**8 else 2 if widest < 2**16 else 4  # Python keeps a word as narrow as it can.
        sized = [(text.length, len(each)), (text.kind, width)]
        with builder.if_then(_all_equal(builder, sized)):
            letters = builder.bitcast(text.data, ir.IntType(8 * width).as_pointer())
            spelt = [(builder.load(cgutils.gep(builder, letters, k)), ord(x)) for k, x in enumerate(each)]
            with builder.if_then(_all_equal(builder, spelt)):
                builder.store(I64(number), found)
    with cgutils.if_unlikely(builder, builder.icmp_signed("<", builder.load(found), I64(0))):
        context.call_conv.return_exc(builder)
    return builder.load(found)


def _all_equal(builder: Any, pairs: list[tuple[Any, int]]) -> Any:
    tests = (builder.icmp_unsigned("==", value, value.type(wanted)) for value, wanted in pairs)
    return reduce(builder.and_, tests, cgutils.true_bit)


@imputils.lower_cast(ChoiceType, ChoiceType)
def _from_other(context: Any, builder: Any, source: ChoiceType, choice: ChoiceType, value: Any) -> Any:
    """-1 for a word that `choice` lacks: it equals nothing, and cannot be stored."""
    found = I64(-1)
    for number, word in enumerate(source.among):
        if word in choice.among:
            is_it = builder.icmp_signed("==", value, I64(number))
            found = builder.select(is_it, I64(choice.among.index(word)), found)
    return found


@imputils.lower_cast(types.Integer, ChoiceType)
@imputils.lower_cast(types.Boolean, ChoiceType)
def _from_number(context: Any, builder: Any, source: Any, choice: ChoiceType, value: Any) -> Any:
    return context.cast(builder, value, source, types.int64)


@imputils.lower_cast(ChoiceType, types.Number)
@imputils.lower_cast(ChoiceType, types.Boolean)
def _to_number(context: Any, builder: Any, choice: ChoiceType, target: Any, value: Any) -> Any:
    return context.cast(builder, value, types.int64, target)


def _conversion(function: Any, target: Any) -> None:
    @templates.infer_global(function)
    class Convert(templates.AbstractTemplate):
        def generic(self, args: Any, keywords: Any) -> Any:
            return signature(target, *args) if len(args) == 1 and isinstance(args[0], ChoiceType) else None

    @imputils.lower_builtin(function, ChoiceType)
    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return context.cast(builder, args[0], types.int64, target)


def _comparison(function: Any, test: str, *kinds: tuple[Any, Any]) -> None:
    def sides(args: Any) -> tuple[int, Any]:
        side = 0 if isinstance(args[0], ChoiceType) else 1
        return side, list(args[0]) if function is operator.contains else [args[1 - side]]

    @templates.infer_global(function)
    class Compare(templates.AbstractTemplate):
        prefer_literal = True
        metadata = MappingProxyType({"target": "cpu"})  # So it comes before Numba's, which would say False.

        def generic(self, args: Any, keywords: Any) -> Any:
            if not any(all(map(isinstance, args, pair)) for pair in kinds):
                return None
            _, words = sides(args)  # `stores` refuses a misspelt one: an error here would pass the job on.
            if not words or not all(isinstance(word, (*WORDS, ChoiceType, types.Integer)) for word in words):
                return None
            return signature(types.boolean, *args)

    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        side, words = sides(sig.args)
        values = cgutils.unpack_tuple(builder, args[0]) if function is operator.contains else [args[1 - side]]
        tests = [
            builder.icmp_signed(test, args[side], context.cast(builder, value, word, sig.args[side]))
            for word, value in zip(words, values, strict=True)
        ]
        return reduce(builder.or_, tests)

    for pair in kinds:
        imputils.lower_builtin(function, *pair)(lower)


def _extreme(function: Any) -> None:
    @overload(function)
    def of_two(first: Any, second: Any) -> Any:
        def as_numbers(first: Any, second: Any) -> Any:
            return function(first + 0, second + 0)

        return as_numbers if ChoiceType in (type(first), type(second)) else None


@overload(operator.getitem)
def _get(items: Any, index: Any) -> Any:
    def by_number(items: Any, index: Any) -> Any:
        return items[index + 0]

    return by_number if isinstance(index, ChoiceType) and not isinstance(items, ViewType) else None


@overload(operator.setitem)
def _set(items: Any, index: Any, item: Any) -> Any:
    def by_number(items: Any, index: Any, item: Any) -> None:
        items[index + 0] = item

    return by_number if isinstance(index, ChoiceType) and not isinstance(items, ViewType) else None


_PAIRS = [(ChoiceType, ChoiceType), *((ChoiceType, w) for w in WORDS), *((w, ChoiceType) for w in WORDS)]
_conversion(int, types.int64)
_conversion(bool, types.boolean)
_comparison(operator.eq, "==", *_PAIRS)
_comparison(operator.ne, "!=", *_PAIRS)
_comparison(operator.contains, "==", (types.BaseTuple, ChoiceType), (types.UniTuple, ChoiceType))
_extreme(max)
_extreme(min)
