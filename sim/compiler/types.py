"""Numba's types for the kit's shapes, and how a value of each is loaded and stored."""

import itertools
from functools import cache
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typeconv import Conversion
from numba.extending import models, register_model

from sim.kit.shapes import FUNCTION, LANES, TEXT, Link, Scalar, Series, Shape, Struct

I8, I32, I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
POINTER = I8.as_pointer()
VECTOR = ir.VectorType(I64, 8)
_STORED = {"q": I64, "h": ir.IntType(16), "B": I8, "?": I8, "d": ir.DoubleType()}
_serial = itertools.count()


class ViewType(types.Type):
    """A pointer to a shape. A `checked` one tests its indices, and a `frozen` one cannot be written."""

    def __init__(self, shape: Any, checked: bool, frozen: bool) -> None:
        self.shape, self.checked, self.frozen = shape, checked, frozen
        super().__init__(f"{shape.cls.__name__}#{next(_serial)}")

    def inner(self, shape: Shape) -> Any:
        return type_of(shape, self.checked, self.frozen)


class SeriesType(ViewType, types.IterableType):
    @property
    def item(self) -> Any:
        return self.inner(self.shape.item)

    @property
    def iterator_type(self) -> Any:
        return WalkType(self)


class WalkType(types.SimpleIteratorType):
    def __init__(self, series: SeriesType) -> None:
        self.series = series
        super().__init__(f"iter({series})", series.item)


class ChoiceType(types.Type):
    def __init__(self, among: tuple[str, ...]) -> None:
        self.among = among
        super().__init__(f"Choice#{next(_serial)}")

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if other == types.int64 else None


class LanesType(types.Type):
    pass


lanes_type = LanesType("Lanes")


def _held_as(cls: type, held: Any) -> None:
    @register_model(cls)
    class Model(models.PrimitiveModel):
        def __init__(self, manager: Any, front: Any) -> None:
            super().__init__(manager, front, held)


_held_as(ViewType, POINTER)
_held_as(SeriesType, POINTER)
_held_as(ChoiceType, I64)
_held_as(LanesType, VECTOR)


@register_model(WalkType)
class WalkModel(models.StructModel):
    def __init__(self, manager: Any, front: WalkType) -> None:
        super().__init__(
            manager, front, [("series", front.series), ("next", types.EphemeralPointer(types.int64))]
        )


@cache
def type_of(shape: Shape, checked: bool, frozen: bool) -> Any:
    """The type of the value that is read from a field of this shape, or None if only Python can read it."""
    if isinstance(shape, Scalar):
        if shape.choices:
            return _choice_type(shape.choices)
        return {"d": types.float64, "?": types.boolean}.get(shape.code, types.int64)
    if isinstance(shape, Link):
        return type_of(shape.target, checked, frozen)
    if isinstance(shape, Struct | Series):
        return (ViewType if isinstance(shape, Struct) else SeriesType)(shape, checked, frozen)
    return {LANES: lanes_type, FUNCTION: types.int64, TEXT: None}[shape]


_choice_type = cache(ChoiceType)


def advance(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.gep(pointer, [I64(offset) if isinstance(offset, int) else offset], inbounds=True)


def _held(shape: Shape) -> Any:
    if isinstance(shape, Scalar):
        return _STORED[shape.code]
    return POINTER if isinstance(shape, Link) else VECTOR if shape is LANES else I64


def _tagged(builder: Any, access: Any, shape: Shape, place: str) -> Any:
    """Tell LLVM that differently named places never overlap, so that it keeps values in registers."""
    if place:
        note = builder.module.add_metadata
        kind = note([f"{place} {_held(shape)}", note(["playtester"]), I64(0)])
        access.set_metadata("tbaa", note([kind, kind, I64(0)]))
    return access


def load(builder: Any, shape: Shape, pointer: Any, place: str) -> Any:
    if isinstance(shape, Struct | Series):
        return pointer
    value = builder.load(builder.bitcast(pointer, _held(shape).as_pointer()), align=min(shape.align, 8))
    _tagged(builder, value, shape, place)
    code = getattr(shape, "code", "")
    if code == "?":
        return builder.icmp_unsigned("!=", value, I8(0))
    return builder.sext(value, I64) if code == "h" else builder.zext(value, I64) if code == "B" else value


def store(
    context: Any, builder: Any, owner: ViewType, shape: Shape, pointer: Any, place: str, value: Any
) -> None:
    if isinstance(shape, Struct | Series):
        cgutils.raw_memmove(builder, pointer, value, I64(shape.size), 1)
        return
    if isinstance(shape, Scalar):
        if shape.choices:
            fail_unless(context, builder, owner, builder.icmp_unsigned("<", value, I64(len(shape.choices))))
        if shape.code == "?":
            value = builder.zext(value, I8)
        elif shape.code in "hB":
            low = I64(2**15 if shape.code == "h" else 0)
            fits = builder.icmp_unsigned("<", builder.add(value, low), I64(2 ** (8 * shape.size)))
            fail_unless(context, builder, owner, fits)
            value = builder.trunc(value, _held(shape))
    target = builder.bitcast(pointer, _held(shape).as_pointer())
    _tagged(builder, builder.store(value, target, align=min(shape.align, 8)), shape, place)


def fail_unless(context: Any, builder: Any, owner: ViewType, holds: Any) -> None:
    """Raise, with no message: the engine repeats a failed move as plain Python to find what went wrong."""
    if owner.checked:
        with cgutils.if_unlikely(builder, builder.not_(holds)):
            context.call_conv.return_exc(builder)
