"""Reading and writing the fields and items of views from Numba's code, and calling their methods."""

import inspect
import operator
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils
from numba.core.errors import TypingError
from numba.core.typing import templates

from sim.engine.bridge.intrinsics import Site, intrinsic, is_integer
from sim.engine.bridge.settings import SettingSite, is_setting
from sim.engine.bridge.subroutines import method_type
from sim.engine.bridge.view_types import (
    BOOL,
    I1,
    I8,
    I16,
    I32,
    I64,
    INT,
    NONE,
    POINTER,
    Access,
    ChoiceType,
    CursorType,
    SeriesType,
    ViewType,
    is_kit_function,
    type_of,
)
from sim.kit import bits, primitives, shapes, views

_STORED = {"q": I64, "i": I32, "h": I16, "B": I8, "?": I8, "d": ir.DoubleType()}


def _load(site: Site, shape: Any, pointer: ir.Value, place: str) -> ir.Value:
    if shapes.is_place(shape) or shape is shapes.FUNCTION:
        return pointer
    if isinstance(shape, shapes.Link):
        return site.load(pointer, POINTER, place)
    value = site.load(pointer, _STORED[shape.code], place)
    if shape.code == "?":
        return site.builder.icmp_unsigned("!=", value, I8(0))
    if shape.size < 8:
        return site.builder.sext(value, I64) if shape.code in "hi" else site.builder.zext(value, I64)
    return value


def _store(site: Site, shape: Any, pointer: ir.Value, value: ir.Value, place: str) -> None:
    """The owner's type is the first of the site's, and the value's type is the last."""
    owner, builder = site.types[0], site.builder
    if owner.access is Access.READ_ONLY:
        raise TypingError(views.READ_ONLY)
    if not isinstance(shape, shapes.Scalar):
        if owner.is_checked or not shapes.is_place(shape):
            raise TypingError("Numba's code can change a list or a record, but cannot replace it")
        cgutils.raw_memmove(builder, pointer, value, I64(shape.size), 1)
        return
    value = site.context.cast(builder, value, site.types[-1], type_of(shape, owner.access))
    if shape.code == "?":
        value = builder.zext(value, I8)
    elif shape.size < 8:
        if owner.is_checked:
            from_least = builder.add(value, I64(2**15 if shape.code == "h" else 0))
            too_large = builder.icmp_unsigned(">=", from_least, I64(2 ** (8 * shape.size)))
            site.raise_if(too_large, OverflowError, "this number does not fit in its field")
        value = builder.trunc(value, _STORED[shape.code])
    site.store(value, pointer, place)


@extending.infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = ViewType

    def generic_resolve(self, view: ViewType, name: str) -> types.Type | None:
        if name in getattr(view.shape, "members", ()):
            return type_of(view.shape.members[name][1], view.access)
        method = inspect.getattr_static(view.shape.cls, name, None)
        # An author's own method means what it means in Python, so it is left to the translator.
        if inspect.isfunction(method) and (is_kit_function(method) or not view.is_checked):
            return method_type(method, view)
        return None


@extending.lower_getattr_generic(ViewType)
def _get_field(context: Any, builder: ir.IRBuilder, view: ViewType, pointer: ir.Value, name: str) -> ir.Value:
    site, (offset, shape) = Site(context, builder, (view,)), view.shape.members[name]
    field = site.offset(pointer, offset)
    if is_setting(view, name):
        site = SettingSite(context, builder, (view,))
        if shape is shapes.FUNCTION:
            return site.function(field, f".{name}")
    return _load(site, shape, field, f".{name}")


@extending.lower_setattr_generic(ViewType)
def _set_field(context: Any, builder: ir.IRBuilder, signature: Any, values: Any, name: str) -> None:
    site, (offset, shape) = Site(context, builder, signature.args), signature.args[0].shape.members[name]
    _store(site, shape, site.offset(values[0], offset), values[1], f".{name}")


def _length(site: Site, series_type: SeriesType, series: ir.Value) -> ir.Value:
    shape = series_type.shape
    return site.load(series, I64, "length") if shape.start else I64(shape.capacity)


def _slot(site: Site, series_type: SeriesType, series: ir.Value, index: ir.Value) -> ir.Value:
    shape = series_type.shape
    distance = site.builder.mul(index, I64(shape.item.size), flags=["nsw"])
    return site.offset(site.offset(series, shape.start), distance)


def _item_type(series_type: Any, index_type: types.Type) -> types.Type | None:
    for part in index_type if isinstance(index_type, types.BaseTuple) else [index_type]:
        if not (isinstance(series_type, SeriesType) and is_integer(part)):
            return None
        series_type = series_type.item_type
    return series_type


def _locate(site: Site, series: ir.Value, index: ir.Value, tests_index: bool) -> tuple[Any, ir.Value]:
    """The shape and the address of an item. A tuple of indices goes down through several series."""
    (series_type, index_type), builder = site.types[:2], site.builder
    indices = [(index, index_type)]
    if isinstance(index_type, types.BaseTuple):
        indices = list(zip(cgutils.unpack_tuple(builder, index), index_type, strict=True))
    shape = series_type.shape
    for index, index_type in indices:
        if isinstance(shape, shapes.Link):
            series = _load(site, shape, series, "item")
        index = site.context.cast(builder, index, index_type, INT)
        if tests_index and series_type.is_checked:
            length = _length(site, series_type, series)
            index = builder.select(builder.icmp_signed("<", index, I64(0)), builder.add(index, length), index)
            site.raise_if(builder.icmp_unsigned(">=", index, length), IndexError, "index is out of range")
        shape, series = series_type.shape.item, _slot(site, series_type, series, index)
        series_type = series_type.item_type
    return shape, series


def _get_item(site: Site, series: ir.Value, index: ir.Value, tests_index: bool = False) -> ir.Value:
    return _load(site, *_locate(site, series, index, tests_index), "item")


def _set_item(
    site: Site, series: ir.Value, index: ir.Value, value: ir.Value, tests_index: bool = False
) -> None:
    _store(site, *_locate(site, series, index, tests_index), value, "item")


def _if_assignable(series_type: SeriesType, index_type: types.Type, value_type: types.Type) -> Any:
    item_type = _item_type(series_type, index_type)
    fits = is_integer(value_type) or (isinstance(value_type, types.Float) and item_type != INT)
    return NONE if item_type and (value_type == item_type or fits) else None


intrinsic(operator.getitem, _item_type, SeriesType)(partial(_get_item, tests_index=True))
intrinsic(operator.setitem, _if_assignable, SeriesType)(partial(_set_item, tests_index=True))
intrinsic(primitives.slot, _item_type, SeriesType)(_get_item)
intrinsic(primitives.set_slot, _if_assignable, SeriesType)(_set_item)


@intrinsic(primitives.swap_slots, NONE, SeriesType)
def _swap_slots(site: Site, series: ir.Value, first: ir.Value, second: ir.Value) -> None:
    writing = Site(site.context, site.builder, (site.types[0], INT, site.types[0].item_type))
    first_item, second_item = (_get_item(site, series, index) for index in (first, second))
    _set_item(writing, series, first, second_item)
    _set_item(writing, series, second, first_item)


@intrinsic(primitives.resize, NONE, SeriesType)
def _resize(site: Site, series: ir.Value, length: ir.Value) -> None:
    _store(site, shapes.INT, series, length, "length")


@intrinsic(len, INT, SeriesType)
def _len(site: Site, series: ir.Value) -> ir.Value:
    return _length(site, site.types[0], series)


@intrinsic(bool, BOOL, SeriesType)
def _has_items(site: Site, series: ir.Value) -> ir.Value:
    return site.builder.icmp_signed("!=", _length(site, site.types[0], series), I64(0))


@intrinsic(operator.not_, BOOL, SeriesType)
def _is_empty(site: Site, series: ir.Value) -> ir.Value:
    return site.builder.not_(_has_items(site, series))


def _comparable(series_type: SeriesType, item_type: types.Type) -> types.Type | None:
    return BOOL if isinstance(series_type.item_type, types.Number | types.Boolean | ChoiceType) else None


@intrinsic(operator.contains, _comparable, SeriesType)
def _contains(site: Site, series: ir.Value, item: ir.Value) -> ir.Value:
    series_type, item_type = site.types
    method = method_type(series_type.shape.cls.__contains__, series_type)
    signature = method.get_call_type(site.context.typing_context, (item_type,), {})
    return site.context.get_function(method, signature)(site.builder, (series, item))


def _cursor(site: Site, cursor_type: CursorType, source: ir.Value, position: ir.Value) -> ir.Value:
    cursor = site.context.make_helper(site.builder, cursor_type)
    cursor.source, cursor.position = source, cgutils.alloca_once_value(site.builder, position)
    return cursor._getvalue()


@intrinsic(bits.each_bit, CursorType(INT, INT))
def _each_bit(site: Site, mask: ir.Value) -> ir.Value:
    """The cursor's position is the bits that are yet to come."""
    mask = site.context.cast(site.builder, mask, site.types[0], INT)
    return _cursor(site, CursorType(INT, INT), mask, mask)


@extending.lower_builtin("getiter", SeriesType)
def _iterate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
    return _cursor(Site(context, builder, signature.args), signature.return_type, values[0], I64(0))


@extending.lower_builtin("iternext", CursorType)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _advance(context: Any, builder: ir.IRBuilder, signature: Any, values: Any, result: Any) -> None:
    site, source_type = Site(context, builder, signature.args), signature.args[0].source
    cursor = context.make_helper(builder, signature.args[0], values[0])
    position = builder.load(cursor.position)
    if source_type == INT:
        has_more = builder.icmp_signed("!=", position, I64(0))
    else:
        has_more = builder.icmp_signed("<", position, _length(site, source_type, cursor.source))
    result.set_valid(has_more)
    with builder.if_then(has_more):
        if source_type == INT:
            result.yield_(builder.cttz(position, I1(0)))
            builder.store(builder.and_(position, builder.sub(position, I64(1))), cursor.position)
        else:
            address = _slot(site, source_type, cursor.source, position)
            result.yield_(_load(site, source_type.shape.item, address, "item"))
            builder.store(builder.add(position, I64(1), flags=["nsw"]), cursor.position)
