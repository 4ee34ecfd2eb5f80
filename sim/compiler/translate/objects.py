"""Objects of the author's own classes. Each is a block of the heap, with a slot for each attribute.

All the classes of one family are one type. A method is chosen during play, among the classes that are made.
"""

import dataclasses
import functools
import inspect
import operator
import types
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from sim.compiler import library
from sim.compiler.catalog import family_of, is_ordinary
from sim.compiler.diagnostics import Mismatch, Refusal, Uncompiled
from sim.compiler.model import cases, heap
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.heap_types import CLASSES
from sim.compiler.model.types import (
    FALSE,
    NEVER,
    NONE,
    TRUE,
    Const,
    ObjectOf,
    OneOf,
    Value,
    ViewOf,
    bool_value,
    class_of,
    const,
    described,
)
from sim.compiler.translate import boxes, calls, comparing
from sim.compiler.translate.calls import Method
from sim.kit import codes, shapes
from sim.kit.annotations import is_generated
from sim.kit.fields import Field
from sim.kit.graph import attributes_of
from sim.kit.heap import COUNT, ROOM
from sim.kit.objects import declared_lists, declared_makers, is_mutable_dataclass
from sim.text import names

Keywords = Mapping[str, Value]
MISSING = object()
NOT_IN_STATE = "this option is an object, and State has none. Keep the objects in a field of State"
_OPERATORS = "add sub mul truediv floordiv mod pow lshift rshift and or xor matmul".split()
_ORDERS = ("lt", "le", "gt", "ge")
# A class with any other special method is left to plain Python.
_KNOWN_SPECIALS = {
    *(f"__{side}{name}__" for name in _OPERATORS for side in ("", "r", "i")),
    *(f"__{name}__" for name in (*_ORDERS, "eq", "ne", "hash", "bool", "len", "iter", "contains", "call")),
    *(f"__{name}__" for name in ("getitem", "setitem", "delitem", "neg", "pos", "invert")),
    *(f"__{name}__" for name in ("init", "post_init", "init_subclass", "repr", "str", "format")),
}


def is_object_class(builder: FunctionBuilder, cls: Any) -> bool:
    """A frozen dataclass is a value. So is one that only fills a flat field, in a state with no objects."""
    if not is_ordinary(cls) or codes.is_frozen(cls):
        return False
    flat = (
        shapes.places_within(builder.world.state) if builder.world.state and not builder.world.catalog else ()
    )
    return not any(getattr(shape.cls, "_dataclass", None) is cls for shape in flat)  # type: ignore[attr-defined]


def complaint(builder: FunctionBuilder) -> type[Exception]:
    """What is refused elsewhere is played slowly in an object's method, since released games rely on that."""
    return Uncompiled if any(isinstance(type_, ObjectOf) for type_ in builder.instance.types[:1]) else Refusal


def slots_of(builder: FunctionBuilder, cls: type) -> tuple[str, ...]:
    family, layouts = family_of(cls), builder.program.layouts
    if family not in layouts:
        layouts[family] = builder.program.heap.slots_of(family, builder.world.catalog)
    return layouts[family]


def _place(builder: FunctionBuilder, owner: Value, name: str) -> tuple[str, str, Any]:
    """The state, the slot and the cell of an attribute."""
    slot = heap.slot_of(builder, owner.part, slots_of(builder, owner.type.cls).index(name))
    return heap.state_of(builder, owner.part), slot, builder.program.heap.cell((owner.type.cls, name))


def type_of(builder: FunctionBuilder, value: Value) -> Value:
    """What `type` gives for an object, or for one of some constants."""
    if not isinstance(value.type, ObjectOf):
        return cases.fold(builder, type, value)
    cell = builder.program.heap.cell((value.type.cls, CLASSES))
    cell.relied_on = True
    if cell.item is NEVER and not (builder.program.may_ask or builder.world.catalog):
        raise Uncompiled(NOT_IN_STATE)
    if cell.item is NEVER:
        builder.fail()
    return Value(cell.item, (heap.word(builder, value.part, ROOM),))


def by_class(
    builder: FunctionBuilder, owner: Value, key: Callable[[type], Any], step: Callable[..., Any]
) -> Any:
    """Follow `step(cls)` once for each group of the owner's possible classes that have the same `key`."""
    of_owner, groups = type_of(builder, owner), dict[Const, list[type]]()
    for cls in cases.constants_of(of_owner.type) or ():
        groups.setdefault(Const(key(cls)), []).append(cls)
    steps = [(list(map(builder.module.code_of, group)), partial(step, group[0])) for group in groups.values()]
    return steps[0][1]() if len(steps) == 1 else builder.switch(of_owner.part, steps)


def _member(cls: type, name: str, after: type | None = None) -> Any:
    """What the class has under this name, or with `after`, what `super()` finds in that class's method."""
    if after and after not in cls.__mro__:
        return MISSING
    bases = cls.__mro__[cls.__mro__.index(after) + 1 :] if after else cls.__mro__
    member = next((vars(base)[name] for base in bases if name in vars(base)), MISSING)
    return MISSING if isinstance(member, Field | types.MemberDescriptorType) else member


def classes_of(builder: FunctionBuilder, type_: ObjectOf) -> Sequence[type]:
    """Those of its family of which any object is made."""
    cell = builder.program.heap.cell((type_.cls, CLASSES))
    cell.relied_on = True
    return cases.constants_of(cell.item) or ()


def _classes(builder: FunctionBuilder, owner: Value) -> Sequence[type]:
    if isinstance(owner.type, OneOf):
        return [type(member.value) for member in owner.type.among]
    return cases.constants_of(type_of(builder, owner).type) or ()


# Making


def _blank(builder: FunctionBuilder, cls: type) -> Value:
    for base in filter(is_ordinary, cls.__mro__):
        for name, member in vars(base).items():
            function = getattr(member, "__func__", member)
            is_own = (
                inspect.isfunction(function) and not is_generated(function) and name[:2] == name[-2:] == "__"
            )
            if is_own and name not in _KNOWN_SPECIALS and function.__module__ == base.__module__:
                raise Uncompiled(f"the compiler does not know a class with {name}. Use an ordinary method")
    count = len(slots_of(builder, cls))
    block = heap.allocate(builder, heap.home(builder), count)
    builder.unifier.widen(builder.program.heap.cell((family_of(cls), CLASSES)), Const(cls))
    heap.set_word(builder, block, COUNT, count)
    heap.set_word(builder, block, ROOM, builder.module.code_of(cls))
    return Value(ObjectOf(family_of(cls)), (block,))


def make(builder: FunctionBuilder, cls: Any, values: Sequence[Value], keywords: Keywords) -> Value | None:
    if not is_object_class(builder, cls):
        return None
    if inspect.isabstract(cls):
        missing = names.listed(sorted(cls.__abstractmethods__), "and")
        raise Mismatch(f"{cls.__name__} lacks {missing}, so it cannot be made")
    made = _blank(builder, cls)
    _invoke(builder, cls, "__init__", _member(cls, "__init__"), [made, *values], keywords)
    return made


def _fill_dataclass(builder: FunctionBuilder, cls: Any, values: Sequence[Value], keywords: Keywords) -> Value:
    """What the `__init__` that `dataclass` writes does."""
    signature, fields = inspect.signature(cls.__init__), dataclasses.fields(cls)
    if not {*list(signature.parameters)[1:]} <= {field.name for field in fields}:
        raise Uncompiled("the compiler does not know InitVar. Write the class's __init__")
    try:
        given = signature.bind(*values, **keywords).arguments
    except TypeError as error:
        raise Mismatch(f"this call does not fit {cls.__name__}: {error}") from None
    outer = builder.case
    for index, field in enumerate(fields):
        builder.case = (*outer, index)  # Each field's list may hold another type.
        factory = declared_makers(cls).get(field.name, field.default_factory)
        if field.name in given or callable(factory) or field.default is not dataclasses.MISSING:
            value = given.get(field.name) or (
                calls.call(builder, factory) if callable(factory) else const(field.default)
            )
            _initialise(builder, cls, values[0], field.name, value)
    builder.case = outer
    if hasattr(cls, "__post_init__"):
        calls.call(builder, calls.method_named("__post_init__"), values[0])
    return NONE


def _initialise(builder: FunctionBuilder, cls: type, owner: Value, name: str, value: Value) -> None:
    if value.is_const and isinstance(value.type.value, list) and name in _copied_lists(builder, cls):
        value = boxes.thawed(builder, value.type.value)
    _store(builder, owner, name, value)


def _copied_lists(builder: FunctionBuilder, cls: type) -> frozenset[str]:
    """The fields to which assigning a list copies it."""
    catalog = builder.world.catalog
    is_declared = catalog and id(cls) in catalog.numbers and is_mutable_dataclass(cls)
    return declared_lists(cls) if is_declared else frozenset()


def copy_of_constant(builder: FunctionBuilder, constant: Any, memo: dict[int, Value] | None) -> Value:
    """A deep copy, or with no `memo` a shallow one."""
    if not is_object_class(builder, type(constant)):
        return const(constant)
    made, outer = _blank(builder, type(constant)), builder.case
    if memo is not None:
        memo[id(constant)] = made
    for index, (name, value) in enumerate(attributes_of(constant).items()):
        builder.case = (*outer, index)
        _store(builder, made, name, const(value) if memo is None else boxes.thawed(builder, value, memo))
    builder.case = outer
    return made


def replaced(builder: FunctionBuilder, owner: Value, changes: Keywords) -> Value:
    """`dataclasses.replace`."""

    def of_class(cls: type) -> Value | None:
        if not dataclasses.is_dataclass(cls):
            raise Mismatch(f"{described(owner.type)} has no fields to replace")
        kept = [field.name for field in dataclasses.fields(cls) if field.init and field.name not in changes]
        return make(builder, cls, [], {**{name: attribute(builder, owner, name) for name in kept}, **changes})

    return by_class(builder, owner, lambda cls: cls, of_class)


# Attributes


def attribute(builder: FunctionBuilder, owner: Value, name: str, after: type | None = None) -> Value:
    if name == "__class__":
        return type_of(builder, owner)
    if name == "__dict__":
        raise Uncompiled("the compiler does not know __dict__. Name each attribute")
    members = [_member(cls, name, after) for cls in _classes(builder, owner)]
    has_slot = name in slots_of(builder, owner.type.cls) and not after
    of_class = partial(_class_attribute, builder, owner, name, after, members)
    if not has_slot:
        return of_class()

    def stored(cls: Any = None) -> Value:
        if isinstance(cls and _member(cls, name), property):
            return _bound_member(builder, owner, name, cls, None)
        has_default = any(_may_show(cls, name) for cls in _classes(builder, owner))
        return heap.load(builder, *_place(builder, owner, name), of_class if has_default else None)

    if any(isinstance(member, property) for member in members):
        return by_class(builder, owner, lambda cls: _property_of(cls, name), stored)
    return stored()


def _property_of(cls: type, name: str) -> property | None:
    return member if isinstance(member := _member(cls, name), property) else None


def _may_show(cls: Any, name: str) -> bool:
    """Whether an object may lack this attribute of its own, and so show its class's."""
    is_always_set = name in getattr(cls, "__dataclass_fields__", ()) and is_generated(cls.__init__)
    is_always_set = is_always_set and name in (field.name for field in dataclasses.fields(cls))
    return _member(cls, name) is not MISSING and not is_always_set


def _is_method(member: Any) -> bool:
    return inspect.isroutine(member) and not isinstance(member, functools.cached_property)


def _class_attribute(
    builder: FunctionBuilder, owner: Value, name: str, after: type | None, members: list[Any]
) -> Value:
    if any(map(_is_method, members)) and all(_is_method(member) or member is MISSING for member in members):
        return calls.bound(calls.method_named(name, after), owner)
    return by_class(
        builder,
        owner,
        lambda cls: _member(cls, name, after),
        lambda cls: _bound_member(builder, owner, name, cls, after),
    )


def _bound_member(builder: FunctionBuilder, owner: Value, name: str, cls: type, after: type | None) -> Value:
    member = _member(cls, name, after)
    if member is MISSING:
        raise Mismatch(_no_such(builder, cls, name))
    if isinstance(member, property):
        return calls.call(builder, member.fget, owner)
    if isinstance(member, functools.cached_property):
        _store(builder, owner, name, value := calls.call(builder, member.func, owner))
        return value
    if _is_method(member):
        return calls.bound(calls.method_named(name, after), owner)
    if hasattr(type(member), "__get__"):
        raise Uncompiled(f"the compiler does not know a {type(member).__name__}. Use a property")
    calls.refuse_chance(member)
    return const(member)


def _no_such(builder: FunctionBuilder, cls: type, name: str) -> str:
    known = (member for member in (*slots_of(builder, cls), *dir(cls)) if not member.startswith("_"))
    return f"{cls.__name__} has no {name!r}. {names.suggest(name, known)}".strip()


def has_attribute(builder: FunctionBuilder, owner: Value, name: str) -> Value:
    in_class = partial(
        cases.fold, builder, lambda cls: _member(cls, name) is not MISSING, type_of(builder, owner)
    )
    if name not in slots_of(builder, owner.type.cls):
        return in_class()
    tag = heap.word(builder, _place(builder, owner, name)[1], 0)
    return builder.choose(bool_value(builder.body.compare("ne", tag, 0)), lambda: TRUE, in_class)


def set_attribute(builder: FunctionBuilder, owner: Value, name: str, value: Value) -> None:
    def of_class(cls: type) -> None:
        if setter := _property_of(cls, name):
            if setter.fset is None:
                raise Mismatch(f"{name} is a property with no setter, so it cannot be set")
            calls.call(builder, setter.fset, owner, value)
        elif name in _copied_lists(builder, cls):
            boxes.assign_declared(builder, *_place(builder, owner, name), value, True)
        else:
            _store(builder, owner, name, value)

    by_class(
        builder, owner, lambda cls: (_property_of(cls, name), name in _copied_lists(builder, cls)), of_class
    )


def _add_slot(builder: FunctionBuilder, owner: Value, name: str) -> None:
    """Only the rules may add one, since they make the objects that every other kernel is given."""
    program, family = builder.program, owner.type.cls
    is_taken = any(hasattr(_member(cls, name), "__get__") for cls in _classes(builder, owner))
    if is_taken or (builder.world.catalog and program.label != "play"):
        raise Uncompiled(
            f"no method of {family.__name__} sets `self.{name}`, so its objects have no room for it. "
            "Give it a first value in __init__"
        )
    program.heap.added[family] = tuple(sorted((*program.heap.added.get(family, ()), name)))
    del program.layouts[family]
    builder.unifier.outdated = True


def _store(builder: FunctionBuilder, owner: Value, name: str, value: Value) -> None:
    if name not in slots_of(builder, owner.type.cls):
        _add_slot(builder, owner, name)
    boxes.assign(builder, *_place(builder, owner, name), value)


# Methods


def shared_method(value: Value, name: str) -> Value | None:
    """A method of one of some constant objects. Each function is then compiled once for all that share it."""
    constants = [member.value for member in value.type.among]
    if all(is_ordinary(type(constant)) and name not in attributes_of(constant) for constant in constants):
        if all(inspect.isfunction(_member(type(constant), name)) for constant in constants):
            return calls.bound(calls.method_named(name), value)
    return None


def call(builder: FunctionBuilder, callee: Any, values: Sequence[Value], keywords: Keywords) -> Any:
    """A call of a method, of a class, or of a constant object. For anything else it gives None."""
    if isinstance(callee, Method):
        return _call_method(builder, callee, values, keywords)
    if is_ordinary(type(callee)) and inspect.isfunction(member := _member(type(callee), "__call__")):
        return calls.call_with(builder, const(member), [const(callee), *values], keywords)
    return make(builder, callee, values, keywords)


def _call_method(
    builder: FunctionBuilder, method: Method, values: Sequence[Value], keywords: Keywords
) -> Any:
    name, after = method.name, method.after

    def key(cls: type) -> Any:
        member = _member(cls, name, after)
        if name == "__bool__" and member is MISSING:
            return _member(cls, "__len__")
        return cls if isinstance(member, classmethod) else member

    def of_class(cls: type) -> Value:
        return _invoke(builder, cls, name, _member(cls, name, after), values, keywords)

    return by_class(builder, values[0], key, of_class) or NONE


def _invoke(
    builder: FunctionBuilder, cls: type, name: str, member: Any, values: Sequence[Value], keywords: Keywords
) -> Value:
    """Call what a class has under this name. The object is the first of the values."""
    if member is object.__init__ and len(values) == 1 and not keywords:
        return NONE
    if member is object.__eq__:
        return comparing.identical(builder, *values)
    if member is object.__ne__:
        return comparing.negated(builder, comparing.equal(builder, *values))
    if member is MISSING and name == "__bool__":
        has_length = _member(cls, "__len__") is not MISSING
        return comparing.truth(builder, calls.call(builder, len, values[0])) if has_length else TRUE
    if member is MISSING or isinstance(member, types.WrapperDescriptorType):
        raise Mismatch(
            f"this call does not fit {cls.__name__}" if name == "__init__" else _no_such(builder, cls, name)
        )
    if is_generated(member):
        owner = next(base for base in cls.__mro__ if vars(base).get(name) is member)
        if name == "__init__":
            return _fill_dataclass(builder, owner, values, keywords)
        return _compare_fields(builder, owner, name.strip("_"), *values)
    if isinstance(member, staticmethod | classmethod):
        member, values = (
            member.__func__,
            [*([const(cls)] if isinstance(member, classmethod) else []), *values[1:]],
        )
    if getattr(member, "__module__", "") == "functools" and name.strip("_") in _ORDERS:
        test, _, root = member.__code__.co_name.strip("_").split("_")  # Such as `_gt_from_lt`.
        return calls.call(builder, library.objects.derived_order, const(test), const(root), *values)
    result = calls.call_with(builder, const(member), values, keywords)
    if Const(NotImplemented) not in _constants_in(result.type):
        return result

    def unless_not_implemented(each: Value) -> Value:
        if each.type != Const(NotImplemented):
            return each
        if name == "__ne__":
            return comparing.negated(builder, comparing.identical(builder, *values))
        return comparing.identical(builder, *values) if name == "__eq__" else builder.fail()

    return cases.split(builder, result, unless_not_implemented)


def _constants_in(type_: Any) -> list[Any]:
    alternatives = getattr(type_, "alternatives", [type_])
    return [member for one in alternatives for member in (one.among if isinstance(one, OneOf) else [one])]


def _compare_fields(builder: FunctionBuilder, cls: type, test: str, first: Value, second: Value) -> Value:
    """A dataclass's own `==` or `<`, which holds only between objects of just one class."""
    if test != "eq" and test not in _ORDERS:
        raise Uncompiled(f"the compiler does not know a dataclass's __{test}__. Write it out")
    fields = const(tuple(field.name for field in dataclasses.fields(cls) if field.compare))

    def with_second(second: Value) -> Value:
        if second.type == first.type:
            same = bool_value(
                builder.body.compare("eq", *(type_of(builder, side).part for side in (first, second)))
            )
        else:
            is_view = isinstance(second.type, ViewOf)
            other = getattr(class_of(second.type), "_dataclass", None) if is_view else class_of(second.type)
            same = cases.fold(builder, partial(operator.is_, other), type_of(builder, first))
        compare = partial(calls.call, builder, library.objects.compare_fields, const(getattr(operator, test)))
        unlike = (lambda: FALSE) if test == "eq" else builder.fail
        return builder.choose(same, lambda: compare(fields, first, second), unlike)

    return cases.split(builder, second, with_second)


def as_text(builder: FunctionBuilder, value: Value, function: Any) -> Value:
    """`str` or `repr` of what may be an object."""

    def method_of(cls: type) -> Any:
        return cls.__repr__ if function is repr or cls.__str__ is object.__str__ else cls.__str__

    def of_class(thing: Value, cls: type) -> Value:
        method = method_of(cls)
        if not inspect.isfunction(method) or is_generated(method) or cls.__format__ is not object.__format__:
            raise Uncompiled(f"the compiler does not know this text for a {cls.__name__}. Write its __str__")
        return calls.call(builder, method, thing)

    def of_one(thing: Value) -> Value:
        if isinstance(thing.type, ObjectOf):
            return by_class(builder, thing, method_of, partial(of_class, thing))
        return calls.call(builder, function, thing)

    return cases.split(builder, value, of_one)
