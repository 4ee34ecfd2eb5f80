"""The compiled forms of `sim.kit.primitives`."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from sim.compiler.sequences import item_at
from sim.compiler.stores import check_store
from sim.compiler.twins import compiled_form
from sim.compiler.types import I8, I64, POINTER, advance, fail_unless, load, store
from sim.kit import primitives
from sim.kit.shapes import INT

WHOLE = types.int64
RESULT_BYTES = 256


@compiled_form(primitives.require)
def _require(typing: Any, view: Any, holds: Any, complaint: Any, value: Any = None) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        fail_unless(context, builder, view, args[1])
        return context.get_dummy_value()

    return types.none(view, types.boolean, complaint, value or types.Omitted(None)), emit


@compiled_form(primitives.call)
def _call(typing: Any, function: Any, *arguments: Any) -> Any:
    """In Numba's own calling convention, so that a failure comes back as a status and is passed on."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        values = cgutils.unpack_tuple(builder, args[1])
        with builder.goto_entry_block():  # Numba's own `alloca_once` would clear it before every call.
            result = builder.alloca(ir.ArrayType(I8, RESULT_BYTES))
        result.align = 64
        values = [
            builder.bitcast(result, POINTER),
            builder.bitcast(builder.function.args[1], POINTER),
            *values,
        ]
        kind = ir.FunctionType(ir.IntType(32), [value.type for value in values])
        status = builder.call(builder.inttoptr(args[0], kind.as_pointer()), values)
        # Numba's status is 0 after a value and -2 after None.
        fine = [builder.icmp_signed("==", status, status.type(code)) for code in (0, -2)]
        with cgutils.if_unlikely(builder, builder.not_(builder.or_(*fine))):
            context.call_conv.return_exc(builder)
        return builder.load(builder.bitcast(result, I64.as_pointer()))

    return WHOLE(WHOLE, types.StarArgTuple.from_types(arguments)), emit


@compiled_form(primitives.copy)
def _copy(typing: Any, source: Any, target: Any, size: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        cgutils.raw_memmove(builder, args[1], args[0], args[2], 1)
        return context.get_dummy_value()

    return types.none(source, target, WHOLE), emit


@compiled_form(primitives.word)
def _word(typing: Any, view: Any, offset: Any) -> Any:
    return WHOLE(view, WHOLE), lambda context, builder, sig, args: load(
        builder, INT, advance(builder, *args), ""
    )


@compiled_form(primitives.set_word)
def _set_word(typing: Any, view: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        store(context, builder, view, INT, advance(builder, *args[:2]), "", args[2])
        return context.get_dummy_value()

    return types.none(view, WHOLE, WHOLE), emit


@compiled_form(primitives.capacity)
def _capacity(typing: Any, series: Any) -> Any:
    return WHOLE(series), lambda *_: I64(series.shape.capacity)


@compiled_form(primitives.resize)
def _resize(typing: Any, series: Any, length: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        store(context, builder, series, INT, args[0], "length", args[1])
        return context.get_dummy_value()

    check_store(series, WHOLE, WHOLE)
    return types.none(series, WHOLE), emit


@compiled_form(primitives.slot)
def _slot(typing: Any, series: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return load(builder, series.shape.item, item_at(builder, series, *args), "item")

    return series.item(series, WHOLE), emit


@compiled_form(primitives.set_slot)
def _set_slot(typing: Any, series: Any, index: Any, item: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        value = context.cast(builder, args[2], item, series.item)
        pointer = item_at(builder, series, *args[:2])
        store(context, builder, series, series.shape.item, pointer, "item", value)
        return context.get_dummy_value()

    check_store(series, series.item, item)
    return types.none(series, WHOLE, item), emit


@compiled_form(primitives.swap_slots)
def _swap_slots(typing: Any, series: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        shape = series.shape.item
        places = [item_at(builder, series, args[0], index) for index in args[1:]]
        held = [load(builder, shape, place, "item") for place in places]
        if held[0] is places[0]:  # A record, of which `load` gives only the address.
            held[0] = builder.bitcast(cgutils.alloca_once(builder, ir.ArrayType(I8, shape.size)), POINTER)
            store(context, builder, series, shape, held[0], "item", places[0])
        for place, value in zip(places, reversed(held), strict=True):
            store(context, builder, series, shape, place, "item", value)
        return context.get_dummy_value()

    check_store(series, WHOLE, WHOLE)
    return types.none(series, WHOLE, WHOLE), emit
