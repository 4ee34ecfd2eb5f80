"""What follows a dot: a field, a property, a method or a constant."""

import dataclasses
import enum
import inspect
import operator
import types
from typing import Any

import numpy as np

from sim.compiler import fingerprint, library
from sim.compiler.catalog import is_ordinary
from sim.compiler.diagnostics import CHANGED_GLOBAL, NOTHING, Mismatch, Refusal, Uncompiled
from sim.compiler.model import cases
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import (
    CardOf,
    ChoiceOf,
    EnumMember,
    ObjectOf,
    OneOf,
    Str,
    TupleOf,
    Value,
    ViewOf,
    class_of,
    const,
    described,
)
from sim.compiler.translate import calls, lists, loops, numbers, objects, places
from sim.kit import codes, views
from sim.text import names

_MISSING = object()
_SPECIAL = {"__getitem__": operator.getitem, "__contains__": operator.contains, "__len__": len}
_PARTS = ("start", "stop", "step", "real", "imag", "numerator", "denominator")
_CHANGERS = set("append pop remove extend insert clear sort add update discard reverse".split())
GLOBAL_OBJECT = (
    "this {} is a global, so a change to it would last into the next game. "
    "Keep what changes in State: make it in `setup`, or take copy.deepcopy of it there"
)
OWN_RECORD = (
    "a dataclass that is made during play cannot be changed. Make a new one with dataclasses.replace, "
    "or store it in State first"
)


class Super:
    """Marks what `super()` gives: a pair of a class and an object."""


def attribute(builder: FunctionBuilder, value: Value, name: str) -> Value:
    if isinstance(value.type, OneOf) and all(_is_data(member.value, name) for member in value.type.among):
        return cases.fold(builder, lambda each: getattr(each, name), value)
    if isinstance(value.type, OneOf) and (method := objects.shared_method(value, name)):
        return method
    return cases.split(builder, value, lambda each: _attribute(builder, each, name))


def _is_data(constant: Any, name: str) -> bool:
    """Whether it is simply stored, and not a method or the result of the author's code."""
    result = inspect.getattr_static(constant, name, _MISSING)
    if isinstance(constant, enum.Enum) and name in ("name", "value"):
        return True
    if not isinstance(constant, type) and name in getattr(constant, "__dict__", ()):
        return True  # Even a function, which is then no method.
    return result is not _MISSING and (
        not hasattr(result, "__get__") or isinstance(result, types.MemberDescriptorType)
    )


def _attribute(builder: FunctionBuilder, value: Value, name: str) -> Value:
    type_ = value.type
    if isinstance(type_, ObjectOf):
        return objects.attribute(builder, value, name)
    if isinstance(type_, ViewOf) and name in getattr(type_.shape, "members", ()):
        return places.member(builder, value, name)
    if getattr(type_, "cls", None) is Super:
        cls, owner = value.items
        return _of_base(builder, cls, owner, name)
    if name in _SPECIAL and (places.is_series(type_) or lists.is_sequence(type_)):
        return calls.bound(_SPECIAL[name], value)
    if (cls := numbers.numpy_class(type_)) and name in ("item", "dtype"):
        return calls.bound(library.raw.plain, value) if name == "item" else const(np.dtype(cls))
    if isinstance(type_, CardOf) and not hasattr(int, name):
        return _attribute(builder, places.row_of(builder, value), name)
    if isinstance(type_, TupleOf) and name in (fields := field_names(type_.cls)):
        return value.items[fields.index(name)]
    if isinstance(type_, EnumMember) and all(
        _is_data(member, name) for member in views.members_of(type_.cls)
    ):
        return cases.fold(builder, lambda each: getattr(each, name), value)
    if name == "__class__" and is_ordinary(class_of(type_)):
        return const(class_of(type_))
    if value.is_const:
        library.leave_to_python(type_)
        if (result := _of_constant(value.type.value, name)) is not _MISSING:
            calls.refuse_chance(result)
            return const(result)
        if not isinstance(type_.value, str | type | types.ModuleType):
            value = loops.as_container(builder, value)
    return _of_class(builder, value, name)


def _of_base(builder: FunctionBuilder, cls: Value, owner: Value, name: str) -> Value:
    def of_one(owner: Value) -> Value:
        if isinstance(owner.type, ObjectOf):
            return objects.attribute(builder, owner, name, cls.type.value)
        is_class = owner.is_const and isinstance(owner.type.value, type)  # As it is in a class method.
        if is_class and issubclass(owner.type.value, cls.type.value):
            return const(getattr(super(cls.type.value, owner.type.value), name))
        bases = class_of(owner.type).__mro__
        if cls.type.value not in bases:
            raise Mismatch(f"this is a method of {cls.type.value.__name__}, not of {described(owner.type)}")
        later = bases[bases.index(cls.type.value) + 1 :]
        result = next((vars(base)[name] for base in later if name in vars(base)), None)
        if not isinstance(result, types.FunctionType):
            raise Uncompiled("the compiler knows `super()` only for a method. Name the class instead")
        return calls.bound(result, owner)

    return cases.split(builder, owner, of_one)


def _of_constant(constant: Any, name: str) -> Any:
    if isinstance(constant, types.ModuleType | type):
        if not hasattr(constant, name):
            known = (member for member in dir(constant) if not member.startswith("_"))
            raise Refusal(f"{constant.__name__} has no {name!r}. {names.suggest(name, known)}".strip())
        return getattr(constant, name)
    if isinstance(constant, np.iinfo | np.finfo | np.dtype):
        return getattr(constant, name, _MISSING)
    stored = _is_data(constant, name) or name in getattr(constant, "_fields", ())
    return (
        getattr(constant, name)
        if stored or (name in _PARTS and type(constant).__module__ == "builtins" and hasattr(constant, name))
        else _MISSING
    )


def field_names(cls: Any) -> tuple[str, ...]:
    if dataclasses.is_dataclass(cls):
        return tuple(field.name for field in dataclasses.fields(cls))
    return getattr(cls, "_fields", ())


def _of_class(builder: FunctionBuilder, value: Value, name: str) -> Value:
    type_ = value.type
    if method := loops.method_of(value, name):
        return calls.bound(method, value)
    cls = type_.cls if isinstance(type_, TupleOf) else class_of(type_)
    result = inspect.getattr_static(cls, name, _MISSING)
    getter = getattr(result, "fget", None) or getattr(result, "func", None)
    if isinstance(getter, types.FunctionType) and fingerprint.is_ours(getter):
        return calls.call(builder, getter, value)
    if isinstance(result, staticmethod | classmethod) and not name.startswith("_"):
        return const(getattr(cls, name))
    if name == "_replace" and hasattr(cls, "_fields"):
        return calls.bound(dataclasses.replace, value)
    if result is not _MISSING and not hasattr(result, "__get__"):
        return const(result)
    if callable(result) and (cls is str or isinstance(type_, Str | EnumMember) or numbers.is_number(type_)):
        return calls.bound(result, value)
    raise Mismatch(_no_such(value, name))


def _no_such(value: Value, name: str) -> str:
    type_ = value.type
    if isinstance(type_, ViewOf):
        return views.no_such_field(type_.shape, name)
    if name in _CHANGERS and lists.is_sequence(type_) and class_of(type_) is not list:
        return CHANGED_GLOBAL
    if class_of(type_) is type(None):
        return NOTHING
    if isinstance(type_, ChoiceOf):
        return f"a choice has no {name!r}. Compare it with a word"
    if numbers.is_int(type_) and not hasattr(int, name):
        return (
            f"this is a number, so it has no {name!r}. To read a card's row, write rules.TABLE[card].{name}"
        )
    known = (
        member
        for member in (*field_names(class_of(type_)), *dir(class_of(type_)))
        if not member.startswith("_")
    )
    if hasattr(class_of(type_), name):
        raise Uncompiled(
            f"the compiler does not know .{name} of {described(type_)}. Write it out with a loop"
        )
    return f"{described(type_)} has no {name!r}. {names.suggest(name, known)}".strip()


def set_attribute(builder: FunctionBuilder, owner: Value, name: str, value: Value) -> None:
    def set_one(owner: Value) -> None:
        type_ = owner.type
        if isinstance(type_, ObjectOf):
            objects.set_attribute(builder, owner, name, value)
            return
        if isinstance(type_, CardOf):
            raise Refusal(views.READ_ONLY)
        if not isinstance(type_, ViewOf):
            if isinstance(type_, TupleOf) and dataclasses.is_dataclass(type_.cls):
                if codes.is_frozen(type_.cls):
                    raise Mismatch(f"{described(type_)} is frozen. Make a new one with dataclasses.replace")
                raise Uncompiled(OWN_RECORD)
            if owner.is_const and is_ordinary(cls := type(type_.value)) and not codes.is_frozen(cls):
                raise Mismatch(GLOBAL_OBJECT.format(cls.__name__))
            changeless = owner.is_const or isinstance(type_, TupleOf | EnumMember)
            raise Mismatch(CHANGED_GLOBAL if changeless and owner != const(None) else _no_such(owner, name))
        result = inspect.getattr_static(type_.shape.cls, name, None)
        if name in getattr(type_.shape, "members", ()):
            places.set_member(builder, owner, name, value)
        elif isinstance(result, property) and result.fset:
            calls.call(builder, result.fset, owner, value)
        else:
            method = isinstance(result, types.FunctionType)
            raise Mismatch(
                f"{name} is a method. Call it, as in .{name}(...)" if method else _no_such(owner, name)
            )

    cases.split(builder, owner, set_one)
