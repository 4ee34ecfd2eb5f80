"""What follows a dot: a field, a property, a method or a constant."""

import dataclasses
import enum
import inspect
import operator
import types
from typing import Any

import numpy as np

from sim.compiler import fingerprint, library
from sim.compiler.diagnostics import CHANGED_GLOBAL, NOTHING, Mismatch, Refusal, Uncompiled
from sim.compiler.model import cases
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.types import (
    CardOf,
    Chosen,
    Member,
    Objects,
    TupleOf,
    Value,
    ViewOf,
    Words,
    class_of,
    described,
    fixed,
)
from sim.compiler.translate import calls, lists, loops, numbers, places
from sim.kit import codes, views
from sim.text import names

_MISSING = object()
_SPECIAL = {"__getitem__": operator.getitem, "__contains__": operator.contains, "__len__": len}
_PARTS = ("start", "stop", "step", "real", "imag", "numerator", "denominator")
_CHANGERS = set("append pop remove extend insert clear sort add update discard reverse".split())
OWN_RECORD = (
    "a dataclass that is made during play cannot be changed. Make a new one with dataclasses.replace, "
    "or store it in State first"
)


class Super:
    """Marks what `super()` gives: a pair of a class and an object."""


def attribute(flow: Flow, value: Value, name: str) -> Value:
    if isinstance(value.kind, Objects) and all(_is_data(each.value, name) for each in value.kind.among):
        return cases.fold(flow, lambda each: getattr(each, name), value)
    return cases.split(flow, value, lambda each: _attribute(flow, each, name))


def _is_data(constant: Any, name: str) -> bool:
    """Whether it is simply stored, and not a method or the result of the author's code."""
    found = inspect.getattr_static(constant, name, _MISSING)
    if isinstance(constant, enum.Enum) and name in ("name", "value"):
        return True
    if not isinstance(constant, type) and name in getattr(constant, "__dict__", ()):
        return True  # Even a function, which is then no method.
    return found is not _MISSING and (
        not hasattr(found, "__get__") or isinstance(found, types.MemberDescriptorType)
    )


def _attribute(flow: Flow, value: Value, name: str) -> Value:
    kind = value.kind
    if isinstance(kind, ViewOf) and name in getattr(kind.shape, "members", ()):
        return places.member(flow, value, name)
    if getattr(kind, "cls", None) is Super:
        cls, owner = value.items
        return _of_base(flow, cls, owner, name)
    if name in _SPECIAL and (places.is_series(kind) or lists.is_sequence(kind)):
        return calls.bound(_SPECIAL[name], value)
    if (cls := numbers.numpy_class(kind)) and name in ("item", "dtype"):
        return calls.bound(library.raw.plain, value) if name == "item" else fixed(np.dtype(cls))
    if isinstance(kind, CardOf) and not hasattr(int, name):
        return _attribute(flow, places.row_of(flow, value), name)
    if isinstance(kind, TupleOf) and name in (fields := field_names(kind.cls)):
        return value.items[fields.index(name)]
    if isinstance(kind, Member) and all(_is_data(each, name) for each in views.members_of(kind.cls)):
        return cases.fold(flow, lambda each: getattr(each, name), value)
    if value.is_fixed:
        library.leave_to_python(kind)
        if (found := _of_constant(value.kind.value, name)) is not _MISSING:
            calls.refuse_chance(found)
            return fixed(found)
        if not isinstance(kind.value, str | type | types.ModuleType):
            value = loops.opened(flow, value)
    return _of_class(flow, value, name)


def _of_base(flow: Flow, cls: Value, owner: Value, name: str) -> Value:
    def of_one(owner: Value) -> Value:
        bases = class_of(owner.kind).__mro__
        if cls.kind.value not in bases:
            raise Mismatch(f"this is a method of {cls.kind.value.__name__}, not of {described(owner.kind)}")
        later = bases[bases.index(cls.kind.value) + 1 :]
        found = next((vars(base)[name] for base in later if name in vars(base)), None)
        if not isinstance(found, types.FunctionType):
            raise Uncompiled("the compiler knows `super()` only for a method. Name the class instead")
        return calls.bound(found, owner)

    return cases.split(flow, owner, of_one)


def _of_constant(constant: Any, name: str) -> Any:
    if isinstance(constant, types.ModuleType | type):
        if not hasattr(constant, name):
            known = (each for each in dir(constant) if not each.startswith("_"))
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


def _of_class(flow: Flow, value: Value, name: str) -> Value:
    kind = value.kind
    if method := loops.method_of(value, name):
        return calls.bound(method, value)
    cls = kind.cls if isinstance(kind, TupleOf) else class_of(kind)
    found = inspect.getattr_static(cls, name, _MISSING)
    getter = getattr(found, "fget", None) or getattr(found, "func", None)
    if isinstance(getter, types.FunctionType) and fingerprint.is_ours(getter):
        return calls.call(flow, getter, value)
    if isinstance(found, staticmethod | classmethod) and not name.startswith("_"):
        return fixed(getattr(cls, name))
    if name == "_replace" and hasattr(cls, "_fields"):
        return calls.bound(dataclasses.replace, value)
    if found is not _MISSING and not hasattr(found, "__get__"):
        return fixed(found)
    if callable(found) and (cls is str or isinstance(kind, Words | Member) or numbers.is_number(kind)):
        return calls.bound(found, value)
    raise Mismatch(_no_such(value, name))


def _no_such(value: Value, name: str) -> str:
    kind = value.kind
    if isinstance(kind, ViewOf):
        return views.no_such_field(kind.shape, name)
    if name in _CHANGERS and lists.is_sequence(kind) and class_of(kind) is not list:
        return CHANGED_GLOBAL
    if class_of(kind) is type(None):
        return NOTHING
    if isinstance(kind, Chosen):
        return f"a choice has no {name!r}. Compare it with a word"
    if numbers.is_whole(kind) and not hasattr(int, name):
        return (
            f"this is a number, so it has no {name!r}. To read a card's row, write rules.TABLE[card].{name}"
        )
    known = (
        each for each in (*field_names(class_of(kind)), *dir(class_of(kind))) if not each.startswith("_")
    )
    if hasattr(class_of(kind), name):
        raise Uncompiled(f"the compiler does not know .{name} of {described(kind)}. Write it out with a loop")
    return f"{described(kind)} has no {name!r}. {names.suggest(name, known)}".strip()


def set_attribute(flow: Flow, owner: Value, name: str, value: Value) -> None:
    def set_one(owner: Value) -> None:
        kind = owner.kind
        if isinstance(kind, CardOf):
            raise Refusal(views.READ_ONLY)
        if not isinstance(kind, ViewOf):
            if isinstance(kind, TupleOf) and dataclasses.is_dataclass(kind.cls):
                if codes.is_frozen(kind.cls):
                    raise Mismatch(f"{described(kind)} is frozen. Make a new one with dataclasses.replace")
                raise Uncompiled(OWN_RECORD)
            changeless = owner.is_fixed or isinstance(kind, TupleOf | Member)
            raise Mismatch(CHANGED_GLOBAL if changeless and owner != fixed(None) else _no_such(owner, name))
        found = inspect.getattr_static(kind.shape.cls, name, None)
        if name in getattr(kind.shape, "members", ()):
            places.set_member(flow, owner, name, value)
        elif isinstance(found, property) and found.fset:
            calls.call(flow, found.fset, owner, value)
        else:
            method = isinstance(found, types.FunctionType)
            raise Mismatch(
                f"{name} is a method. Call it, as in .{name}(...)" if method else _no_such(owner, name)
            )

    cases.split(flow, owner, set_one)
