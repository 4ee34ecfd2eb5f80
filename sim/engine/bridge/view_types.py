"""Numba's types for the kit's views. A view is one pointer, and its type says what lies there.

A type holds only a name with a digest of its layout, so that Numba's disk cache can pickle it.
"""

import enum
import hashlib
import inspect
from functools import cache
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core.errors import TypingError
from numba.core.typeconv import Conversion

from sim import kit
from sim.kit import shapes, views

I1, I8, I16, I32, I64 = map(ir.IntType, (1, 8, 16, 32, 64))
POINTER = I8.as_pointer()
INT, FLOAT, BOOL, NONE = types.int64, types.float64, types.boolean, types.none


class Access(enum.Enum):
    """What code may do through a view, and through every view that it reaches from that one."""

    TRUSTED = "trusted"  # Our own kernels test no index.
    CHECKED = "checked"  # A user's code tests every index.
    READ_ONLY = "read_only"  # The same, and it may write nothing.


_described: dict[str, tuple[Any, Access]] = {}


class ViewType(types.Type):
    @property
    def shape(self) -> Any:
        return _described[self.name][0]

    @property
    def access(self) -> Access:
        return _described[self.name][1]

    @property
    def is_checked(self) -> bool:
        return self.access is not Access.TRUSTED


class SeriesType(ViewType, types.IterableType):
    @property
    def item_type(self) -> types.Type:
        return type_of(self.shape.item, self.access)

    @property
    def iterator_type(self) -> "CursorType":
        return CursorType(self, self.item_type)


class CursorType(types.SimpleIteratorType):
    """An iterator over the items of a series, or over the set bits of an integer."""

    def __init__(self, source: types.Type, item: types.Type) -> None:
        self.source = source
        super().__init__(f"cursor({source})", item)


class ChoiceType(types.Type):
    """A `kit.Choice`, which equals both its word and its place in the list of words."""

    def __init__(self, words: tuple[str, ...]) -> None:
        self.words = words
        super().__init__(f"choice{words}")

    def can_convert_to(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if other == INT else None


class FunctionType(types.Type):
    """A field that holds a compiled function. Its value is the field's address."""


FUNCTION = FunctionType("compiled function")


@extending.register_model(ViewType)
@extending.register_model(SeriesType)
@extending.register_model(FunctionType)
def _pointer_model(manager: Any, numba_type: types.Type) -> Any:
    return extending.models.PrimitiveModel(manager, numba_type, POINTER)


@extending.register_model(ChoiceType)
def _choice_model(manager: Any, numba_type: ChoiceType) -> Any:
    return extending.models.PrimitiveModel(manager, numba_type, I64)


@extending.register_model(CursorType)
def _cursor_model(manager: Any, numba_type: CursorType) -> Any:
    members = [("source", numba_type.source), ("position", types.EphemeralPointer(INT))]
    return extending.models.StructModel(manager, numba_type, members)


@cache
def type_of(shape: shapes.Shape, access: Access) -> types.Type:
    """The type of what is read from a field of this shape. Raises `TypingError` if Numba has none for it."""
    if type(shape) is shapes.Link:
        is_rules = issubclass(shape.target.cls, kit.Rules)  # type: ignore[attr-defined]
        return type_of(shape.target, Access.READ_ONLY if is_rules and access is Access.CHECKED else access)
    if type(shape) is shapes.Struct or type(shape) is shapes.Series:
        name = f"{shape.cls.__name__}_{access.value}_{_layout_digest(shape)}"
        _described[name] = shape, access
        return SeriesType(name) if type(shape) is shapes.Series else ViewType(name)
    if shape is shapes.FUNCTION:
        return FUNCTION
    if type(shape) is shapes.Scalar and shape.choices:
        return ChoiceType(shape.choices)
    if type(shape) is shapes.Scalar and not shape.is_coded:
        return {"d": FLOAT, "?": BOOL}.get(shape.code, INT)
    raise TypingError("Numba's code can read numbers, choices, and records and lists of those")


@cache
def _layout_digest(shape: Any) -> str:
    facts: list[Any] = [type(shape).__name__, shape.size]
    if type(shape) is shapes.Link:
        facts += [_layout_digest(shape.target)]
    elif type(shape) is shapes.Scalar:
        facts += [shape.code, shape.choices, shape.is_coded]
    elif type(shape) is shapes.Series:
        facts += [shape.cls.__qualname__, _layout_digest(shape.item), shape.capacity, shape.start]
    elif type(shape) is shapes.Struct:
        facts += [(name, offset, _layout_digest(member)) for name, (offset, member) in shape.members.items()]
        facts += [shape.cls.__module__, shape.cls.__qualname__]
        facts += [name for cls in shape.cls.__mro__ for name, value in vars(cls).items() if _is_own(value)]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]


def _is_own(value: object) -> bool:
    """Whether it is a method that the kit does not define, and so may override one that the kit does."""
    return inspect.isfunction(value) and not is_kit_function(value)


def is_kit_function(function: Any) -> bool:
    return (function.__module__ or "").startswith(("sim.kit.", "sim.stepping."))


@extending.typeof_impl.register(views.View)
def _typeof_view(view: views.View, context: Any) -> types.Type:
    """This is how a user's function sees a view. Our kernels are called with the types that we state."""
    return type_of(view._shape, Access.READ_ONLY if view._memory.frozen else Access.CHECKED)


@extending.unbox(ViewType)
def _unbox_view(view_type: ViewType, view: ir.Value, unboxing: Any) -> Any:
    python = unboxing.pyapi
    memory = python.object_getattr_string(view, "_memory")
    start, offset = (
        python.object_getattr_string(memory, "address"),
        python.object_getattr_string(view, "_offset"),
    )
    pointer = unboxing.builder.gep(python.long_as_voidptr(start), [python.long_as_longlong(offset)])
    for reference in (memory, start, offset):
        python.decref(reference)
    return extending.NativeValue(pointer)
