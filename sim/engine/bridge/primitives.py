"""Numba's forms of `sim.kit.bits` and `sim.kit.primitives`."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from sim.engine.bridge.intrinsics import Site, intrinsic, is_integer
from sim.engine.bridge.view_types import BOOL, I1, I32, I64, INT, NONE, POINTER, SeriesType, ViewType
from sim.kit import bits, primitives

I128 = ir.IntType(128)


class RulesFailed(Exception):
    """A function that was called by address failed. The engine repeats the step as plain Python."""


def _on_integers(function: Any, result: types.Type = INT) -> Callable[[Any], Any]:
    """Mark `write(builder, *values)` as the form of a function that takes only integers."""

    def register(write: Any) -> Any:
        @intrinsic(function, lambda *given: result if all(map(is_integer, given)) else None)
        def convert(site: Site, *values: ir.Value) -> ir.Value:
            pairs = zip(values, site.types, strict=True)
            return write(site.builder, *(site.context.cast(site.builder, *pair, INT) for pair in pairs))

        return write

    return register


@_on_integers(bits.shl)
def _shl(builder: ir.IRBuilder, mask: ir.Value, places: ir.Value) -> ir.Value:
    return builder.shl(mask, builder.and_(places, I64(63)))


@_on_integers(bits.shr)
def _shr(builder: ir.IRBuilder, mask: ir.Value, places: ir.Value) -> ir.Value:
    return builder.lshr(mask, builder.and_(places, I64(63)))


@_on_integers(bits.rotate)
def _rotate(builder: ir.IRBuilder, mask: ir.Value, places: ir.Value) -> ir.Value:
    return builder.or_(_shl(builder, mask, places), _shr(builder, mask, builder.neg(places)))


@_on_integers(bits.pick)
def _pick(builder: ir.IRBuilder, condition: ir.Value, chosen: ir.Value, otherwise: ir.Value) -> ir.Value:
    choice = builder.select(builder.icmp_signed("!=", condition, I64(0)), chosen, otherwise)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


@_on_integers(bits.rarely, BOOL)
def _rarely(builder: ir.IRBuilder, condition: ir.Value) -> ir.Value:
    expect = builder.module.declare_intrinsic("llvm.expect.i1", fnty=ir.FunctionType(I1, [I1, I1]))
    return builder.call(expect, [builder.icmp_signed("!=", condition, I64(0)), I1(0)])


@_on_integers(bits.folded_product)
def _folded_product(builder: ir.IRBuilder, first: ir.Value, second: ir.Value) -> ir.Value:
    product = builder.mul(builder.zext(first, I128), builder.zext(second, I128))
    return builder.trunc(builder.xor(product, builder.lshr(product, I128(64))), I64)


_on_integers(bits.wrapping_sum)(ir.IRBuilder.add)
_on_integers(bits.wrapping_product)(ir.IRBuilder.mul)
_on_integers(bits.popcount)(ir.IRBuilder.ctpop)
_on_integers(bits.signed)(lambda builder, pattern: pattern)
_on_integers(bits.lowest)(lambda builder, mask: builder.cttz(mask, I1(0)))
_on_integers(bits.without_lowest)(lambda builder, mask: builder.and_(mask, builder.sub(mask, I64(1))))
intrinsic(operator.index, INT, types.Integer)(lambda site, number: number)
intrinsic(primitives.capacity, INT, SeriesType)(lambda site, series: I64(site.types[0].shape.capacity))
intrinsic(primitives.surely_not_before, INT, SeriesType)(lambda site, series, item: I64(0))
intrinsic(primitives.detached, lambda item: None if isinstance(item, ViewType) else item)(
    lambda site, item: item
)


@intrinsic(primitives.require, NONE, ViewType)
def _require(site: Site, view: ir.Value, holds: ir.Value, *complaint: ir.Value) -> None:
    if site.types[0].is_checked:
        fails = site.builder.not_(site.context.cast(site.builder, holds, site.types[1], BOOL))
        site.raise_if(fails, ValueError, "a pile, the dice or the state refused this step")


@intrinsic(primitives.is_same, BOOL, ViewType)
def _is_same(site: Site, first: ir.Value, second: ir.Value) -> ir.Value:
    return site.builder.icmp_unsigned("==", first, second)


@intrinsic(primitives.word, INT, ViewType)
def _word(site: Site, view: ir.Value, offset: ir.Value) -> ir.Value:
    return site.load(site.offset(view, offset), I64)


@intrinsic(primitives.set_word, NONE, ViewType)
def _set_word(site: Site, view: ir.Value, offset: ir.Value, value: ir.Value) -> None:
    site.store(value, site.offset(view, offset))


@intrinsic(primitives.copy, NONE, ViewType)
def _copy(site: Site, source: ir.Value, target: ir.Value, size: ir.Value) -> None:
    cgutils.raw_memmove(site.builder, target, source, size, 1)


@intrinsic(primitives.copy_line, NONE, ViewType)
def _copy_line(site: Site, source: ir.Value, target: ir.Value, offset: ir.Value) -> None:
    _copy(site, site.offset(source, offset), site.offset(target, offset), I64(primitives.LINE))


@intrinsic(primitives.same_bytes, BOOL, ViewType)
def _same_bytes(site: Site, first: ir.Value, second: ir.Value, offset: ir.Value, size: ir.Value) -> ir.Value:
    builder = site.builder
    memcmp = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(I32, [POINTER, POINTER, I64]), "memcmp"
    )
    order = builder.call(memcmp, [site.offset(first, offset), site.offset(second, offset), size])
    return builder.icmp_signed("==", order, I32(0))


def _invoke(site: Site, function: ir.Value, arguments: Any) -> tuple[ir.Value, ir.Value]:
    """Whether it failed, and where its result is. The field holds its address and then its context's."""
    builder, result = site.builder, site.on_stack(I64)
    given = [result, site.load(site.offset(function, 8), POINTER, "function"), *arguments]
    prototype = ir.FunctionType(I32, [value.type for value in given])
    status = builder.call(site.load(function, prototype.as_pointer(), "function"), given)
    return builder.icmp_signed("!=", status, I32(0)), result


@intrinsic(primitives.call, INT)
def _call(site: Site, function: ir.Value, *arguments: ir.Value) -> ir.Value:
    failed, result = _invoke(site, function, arguments)
    site.raise_if(failed, RulesFailed)
    return site.builder.load(result)


@intrinsic(primitives.attempt, BOOL)
def _attempt(site: Site, function: ir.Value, *arguments: ir.Value) -> ir.Value:
    return site.builder.not_(_invoke(site, function, arguments)[0])
