"""Indexing, `len`, `if`, `in` and `for` on arrays and piles."""

import operator
from typing import Any

from numba.core import cgutils, imputils, types
from numba.core.typing import signature, templates
from numba.extending import overload

from sim.compiler.advice import NOT_WHOLE
from sim.compiler.records import method_call, method_signature
from sim.compiler.refusals import plain_words
from sim.compiler.types import I64, ChoiceType, SeriesType, WalkType, advance, fail_unless, load, store
from sim.kit.shapes import INT

WHOLE = (types.Integer, types.Boolean, ChoiceType)


def length(builder: Any, series: SeriesType, pointer: Any) -> Any:
    return load(builder, INT, pointer, "length") if series.shape.start else I64(series.shape.capacity)


def item_at(builder: Any, series: SeriesType, pointer: Any, index: Any) -> Any:
    shape = series.shape
    return advance(builder, advance(builder, pointer, shape.start), builder.mul(index, I64(shape.item.size)))


def _indices(index: Any) -> list[Any]:
    return list(index) if isinstance(index, types.BaseTuple) else [index]


def holder(series: Any, index: Any) -> SeriesType:
    """The innermost sequence that `series[index]` reaches into."""
    inner = series
    for each in _indices(index):
        if not isinstance(inner, SeriesType):
            raise plain_words("there are more indices here than the array has dimensions")
        if isinstance(each, types.SliceType):
            raise plain_words("an array or pile cannot be sliced. Slice a list of it, as in list(pile)[:3]")
        if not isinstance(each, WHOLE):
            raise plain_words(NOT_WHOLE)
        series, inner = inner, inner.item
    return series


def _locate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    series, pointer = sig.args[0], args[0]
    several = isinstance(sig.args[1], types.BaseTuple)
    for kind, value in zip(
        _indices(sig.args[1]), cgutils.unpack_tuple(builder, args[1]) if several else args[1:2], strict=True
    ):
        index = context.cast(builder, value, kind, types.int64)
        if series.checked:
            count = length(builder, series, pointer)
            with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, count)):
                fail_unless(
                    context, builder, series, builder.icmp_unsigned("<", builder.add(index, count), count)
                )
            index = builder.select(builder.icmp_unsigned("<", index, count), index, builder.add(index, count))
        series, pointer = series.item, item_at(builder, series, pointer, index)
    return pointer


def _template(function: Any) -> Any:
    def register(typer: Any) -> Any:
        @templates.infer_global(function)
        class Template(templates.AbstractTemplate):
            def generic(self, args: Any, keywords: Any) -> Any:
                return typer(self.context, *args) if args and isinstance(args[0], SeriesType) else None

        return typer

    return register


@_template(operator.getitem)
def _type_get(context: Any, series: SeriesType, index: Any) -> Any:
    return signature(holder(series, index).item, series, index)


@imputils.lower_builtin(operator.getitem, SeriesType, types.Any)
def _get(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return load(builder, holder(*sig.args).shape.item, _locate(context, builder, sig, args), "item")


@_template(operator.setitem)
def _type_set(context: Any, series: SeriesType, index: Any, value: Any) -> Any:
    item = holder(series, index).item
    return signature(types.none, series, index, item)


@imputils.lower_builtin(operator.setitem, SeriesType, types.Any, types.Any)
def _set(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    series = holder(*sig.args[:2])
    store(context, builder, series, series.shape.item, _locate(context, builder, sig, args), "item", args[2])
    return context.get_dummy_value()


@_template(len)
def _type_len(context: Any, series: SeriesType) -> Any:
    return signature(types.int64, series)


@imputils.lower_builtin(len, SeriesType)
def _len(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return length(builder, sig.args[0], args[0])


@_template(bool)
@_template(operator.not_)
def _type_truth(context: Any, series: SeriesType) -> Any:
    return signature(types.boolean, series)


@imputils.lower_builtin(bool, SeriesType)
def _truth(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.icmp_signed("!=", length(builder, sig.args[0], args[0]), I64(0))


@imputils.lower_builtin(operator.not_, SeriesType)
def _empty(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.not_(_truth(context, builder, sig, args))


@_template(operator.contains)
def _type_contains(context: Any, series: SeriesType, item: Any) -> Any:
    return method_signature(context, series, "__contains__", (item,), {})


@imputils.lower_builtin(operator.contains, SeriesType, types.Any)
def _contains(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return method_call(context, builder, "__contains__", sig, args)


@imputils.lower_builtin("getiter", SeriesType)
def _walk(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    walk = context.make_helper(builder, sig.return_type)
    walk.series, walk.next = args[0], cgutils.alloca_once_value(builder, I64(0))
    return walk._getvalue()


@imputils.lower_builtin("iternext", WalkType)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _step(context: Any, builder: Any, sig: Any, args: Any, result: Any) -> None:
    series, walk = sig.args[0].series, context.make_helper(builder, sig.args[0], args[0])
    index = builder.load(walk.next)
    more = builder.icmp_signed("<", index, length(builder, series, walk.series))
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(load(builder, series.shape.item, item_at(builder, series, walk.series, index), "item"))
        builder.store(builder.add(index, I64(1), flags=["nsw"]), walk.next)


@overload(operator.getitem)
def _of_range(numbers: Any, index: Any) -> Any:
    def item(numbers: Any, index: Any) -> Any:
        if not -len(numbers) <= index < len(numbers):
            raise IndexError
        return numbers.start + numbers.step * (index % len(numbers))

    return item if isinstance(numbers, types.RangeType) and isinstance(index, types.Integer) else None
