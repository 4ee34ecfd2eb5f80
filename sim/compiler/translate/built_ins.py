"""Python's own functions and classes. Those that are not here are in `sim.compiler.library`."""

import dataclasses
import enum
import functools
import inspect
import operator
import types
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from sim.compiler import library
from sim.compiler.diagnostics import NOTHING, Mismatch, Refusal, Uncompiled
from sim.compiler.model import cases
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.types import (
    FALSE,
    FLOAT,
    INT,
    TRUE,
    Chosen,
    Generator,
    ListOf,
    Member,
    TupleOf,
    Value,
    ViewOf,
    alternatives,
    class_of,
    described,
    fixed,
    tuple_of,
    whole,
)
from sim.compiler.translate import (
    calls,
    comparing,
    frames,
    lists,
    loops,
    members,
    numbers,
    operators,
    places,
)
from sim.compiler.translate.calls import FORMS, OTHERS, form_of
from sim.kit import views

Keywords = Mapping[str, Value]
# These give the same for the same constants, so Python itself can work them out before play.
_PURE = {
    *(abs, all, any, bin, chr, divmod, format, frozenset, hex, max, min),
    *(ord, pow, range, repr, round, slice, str, sum, tuple),
}
NOT_KNOWN = "the compiler does not know {}. Write it out with loops"
_MAKE_WORDS = (bin, chr, format, hex, repr, str)
# What else these offer is left to plain Python. Others, such as `time` and `os`, could break the seeds.
_HARMLESS = set(
    "numpy numba scipy math cmath operator itertools functools collections heapq bisect statistics fractions "
    "decimal copy string re dataclasses typing enum".split()
)


@form_of(len)
def _length(flow: Flow, items: Value) -> Value:
    def of_one(items: Value) -> Value:
        kind = items.kind
        if places.is_series(kind):
            return places.length(flow, items)
        if items.is_fixed or comparing.is_word(kind):
            return cases.fold(flow, len, items)
        if lists.is_sequence(kind):
            return lists.length(flow, items)
        if method := loops.method_of(items, "__len__"):
            return calls.call(flow, method, items)
        advice = ". Make it a list(...) first" if isinstance(kind, Generator) else ""
        raise Mismatch(f"{described(kind)} has no length{advice}")

    return cases.split(flow, items, of_one)


@form_of(bool)
def _truth(flow: Flow, value: Value = FALSE) -> Value:
    return comparing.truth(flow, value)


@form_of(operator.index)
def _index(flow: Flow, value: Value) -> Value:
    return (
        cases.fold(flow, operator.index, value)
        if value.is_fixed and numbers.is_whole(value.kind)
        else whole(numbers.as_whole(flow, value))
    )


@form_of(int)
def _whole(flow: Flow, value: Value = FALSE, *base: Value) -> Value:
    def of_one(value: Value) -> Value:
        value = numbers.plain(flow, value)
        if value.is_fixed or comparing.is_word(value.kind) or base:
            return cases.fold(flow, int, value, *base)
        return (
            numbers.to_whole(flow, value.part)
            if value.kind is FLOAT
            else whole(numbers.as_whole(flow, value))
        )

    return cases.split(flow, value, of_one)


@form_of(float)
def _fraction(flow: Flow, value: Value = FALSE) -> Value:
    if value.is_fixed or comparing.is_word(value.kind):
        return cases.fold(flow, float, value)
    return Value(FLOAT, (numbers.as_fraction(flow, value),))


@form_of(isinstance)
def is_instance(flow: Flow, value: Value, classes: Value) -> Value:
    if not classes.is_fixed:
        raise Refusal("isinstance needs a class that is known before play")

    def of_one(value: Value) -> Value:
        if value.is_fixed:
            return cases.fold(flow, isinstance, value, classes)
        return cases.fold(flow, issubclass, fixed(class_of(value.kind)), classes)

    return cases.split(flow, value, of_one)


@form_of(type)
def _class(flow: Flow, value: Value) -> Value:
    return cases.split(
        flow, value, lambda each: fixed(object if isinstance(each.kind, ViewOf) else class_of(each.kind))
    )


@form_of(dataclasses.astuple)
def _as_tuple(flow: Flow, record: Value) -> Value:
    def of_one(record: Value) -> Value:
        fields = [
            members.attribute(flow, record, name) for name in members.field_names(class_of(record.kind))
        ]
        if not fields or not all(
            numbers.is_number(each.kind) or comparing.is_word(each.kind) for each in fields
        ):
            raise Uncompiled("the compiler knows astuple only for numbers and words. Write out the tuple")
        return tuple_of(fields)

    return cases.split(flow, record, of_one)


@form_of(callable)
def _is_callable(flow: Flow, value: Value) -> Value:
    def of_one(each: Value) -> Value:
        return fixed(
            callable(each.kind.value)
            if each.is_fixed
            else class_of(each.kind) in (types.FunctionType, types.MethodType)
        )

    return cases.split(flow, value, of_one)


@form_of(getattr)
def _named(flow: Flow, owner: Value, name: Value, *default: Value) -> Value:
    def with_name(owner: Value, name: Value) -> Value:
        try:
            return members.attribute(flow, owner, name.kind.value)
        except Mismatch:
            if default:
                return default[0]
            raise

    return cases.split(
        flow, owner, lambda one: cases.each_constant(flow, name, functools.partial(with_name, one))
    )


@form_of(hasattr)
def _has_named(flow: Flow, owner: Value, name: Value) -> Value:
    def of_one(owner: Value, name: Value) -> Value:
        try:
            members.attribute(flow, owner, name.kind.value)
        except Mismatch:
            return FALSE
        return TRUE

    return cases.split(
        flow, owner, lambda one: cases.each_constant(flow, name, functools.partial(of_one, one))
    )


@form_of(super)
def _super(flow: Flow, *given: Value) -> Value:
    scope = flow.frame.scope
    code = scope.function.__code__
    if given or scope.parent or "__class__" not in code.co_freevars:
        raise Uncompiled("the compiler knows only a plain `super()` in a method. Name the class instead")
    cls = scope.function.__closure__[code.co_freevars.index("__class__")].cell_contents
    return tuple_of([fixed(cls), flow.read((scope.number, code.co_varnames[0]))], members.Super)


@form_of(hash)
def _hash(flow: Flow, value: Value) -> Value:
    def is_steady(kind: Any) -> bool:
        if isinstance(kind, TupleOf | ListOf):
            return all(map(is_steady, kind.items if isinstance(kind, TupleOf) else [kind.cell.item]))
        return numbers.is_number(kind) and not isinstance(kind, Chosen | Member)

    if not is_steady(flow.joiner.general(value.kind)):
        raise Refusal(
            "the hash of anything but numbers differs from one run to the next. Use a dict or a set"
        )
    raise Uncompiled("the compiler does not know hash. Use a dict or a set")


@form_of(setattr)
def _set_named(flow: Flow, owner: Value, name: Value, value: Value) -> Any:
    return cases.each_constant(
        flow, name, lambda each: members.set_attribute(flow, owner, each.kind.value, value)
    )


@form_of(print)
def _print(flow: Flow, *values: Value, **keywords: Value) -> None:
    raise Refusal("print works only in plain Python. Add --no-jit to see what it prints")


@form_of(dataclasses.replace)
def _replaced(flow: Flow, record: Value, /, **changes: Value) -> Value:
    cls = class_of(record.kind)
    cls = getattr(cls, "_dataclass", cls)
    if not members.field_names(cls):
        raise Mismatch(f"{described(record.kind)} has no fields to replace")
    return _made(
        flow,
        cls,
        [],
        {name: members.attribute(flow, record, name) for name in members.field_names(cls)} | changes,
    )


def _extreme(function: Any, instruction: str) -> None:
    """Two whole numbers need no jump."""

    def form(flow: Flow, *values: Value, **keywords: Value) -> Value:
        if len(values) == 2 and not keywords and all(class_of(each.kind) is int for each in values):
            if any(each.kind is INT for each in values) and all(
                each.kind is INT or abs(each.kind.value) < 2**63 for each in values
            ):
                return whole(
                    flow.llvm(instruction, "i64", *(("i64", numbers.as_whole(flow, each)) for each in values))
                )
        return _substituted(flow, function, values, keywords)

    FORMS[function] = form


def _operator(name: str) -> None:
    function = getattr(operator, name)
    if name in operators.SIGNS:
        FORMS[function] = lambda flow, first, second: operators.binary(flow, name, first, second)
    else:
        FORMS[function] = lambda flow, first, second: comparing.by_operator(flow, name, first, second)


_extreme(min, "llvm.smin.i64")
_extreme(max, "llvm.smax.i64")
for _name in (*operators.SIGNS, "eq", "lt", "le", "gt", "ge"):
    _operator(_name)
FORMS[operator.neg] = lambda flow, value: operators.unary(flow, "neg", value)


def _substituted(flow: Flow, function: Any, values: Sequence[Value], keywords: Keywords) -> Any:
    every = (*values, *keywords.values())
    pure = function in _PURE or getattr(function, "__module__", "") == "math"
    of_class = isinstance(function, types.MethodDescriptorType) and function.__objclass__ in (str, int, float)
    known = all(
        each.is_fixed and not callable(each.kind.value) and not operators.is_mutable(each.kind.value)
        for each in every
    )
    substitute = library.SUBSTITUTES.get(function)
    if (pure or of_class) and (known or not substitute) and function not in library.numbers.BY_PYTHON:
        names = list(keywords)

        def with_keywords(*given: Any) -> Any:
            return function(*given[: len(values)], **dict(zip(names, given[len(values) :], strict=True)))

        def folded(*each: Value) -> Value:
            if not cases.can_fold(*each) and getattr(function, "__module__", "") in ("math", "builtins"):
                if function not in _MAKE_WORDS:
                    raise Uncompiled(NOT_KNOWN.format(function.__name__))
            return cases.fold(flow, with_keywords, *each)

        return cases.split_all(flow, every, folded)
    if substitute:
        if type(None) in (class_of(each.kind) for each in values[:1]) and function is not filter:
            raise Mismatch(NOTHING)
        return calls.call_with(flow, fixed(substitute), values, keywords)
    return None


@OTHERS.append
def _of_library(flow: Flow, function: Any, values: Sequence[Value], keywords: Keywords) -> Any:
    if not isinstance(function, Hashable):
        return None
    if getattr(function, "__module__", "") == "math":
        values = [_as_pythons(flow, each) for each in values]
    if function in library.numbers.BY_PYTHON and not keywords:
        return cases.split_all(
            flow, values, lambda *each: by_python(flow, library.numbers.BY_PYTHON[function], function, *each)
        )
    return _substituted(flow, function, values, keywords)


def _as_pythons(flow: Flow, value: Value) -> Value:
    if any(map(numbers.numpy_class, alternatives(value.kind))):
        return cases.split(flow, value, functools.partial(numbers.plain, flow))
    return value


def by_python(flow: Flow, gives: type, function: Any, *values: Value) -> Value:
    """Call back into Python, for a function of numbers whose last digit only Python's own code would give."""
    if all(each.is_fixed for each in values):
        return cases.fold(flow, function, *values)
    wholes = [numbers.is_whole(each.kind) for each in values]
    parts = [
        ("i64", numbers.as_whole(flow, each)) if is_whole else ("double", numbers.as_fraction(flow, each))
        for each, is_whole in zip(values, wholes, strict=True)
    ]
    codes = "".join("q" if is_whole else "d" for is_whole in (gives is int, *wholes))
    name = f"python.{getattr(function, '__module__', 'numpy')}.{function.__name__}.{codes}"
    slot = flow.body.slot("from python", "i64" if gives is int else "double")
    flow.body.put(slot, "0" if gives is int else "0.0")
    flow.check(
        flow.body.compare("eq", flow.llvm(name, "i32", ("ptr", slot), *parts), 0, "i32"), numbers.OUTGROWN
    )
    return Value(INT if gives is int else FLOAT, (flow.body.get(slot),))


@OTHERS.append
def _of_wrapper(flow: Flow, function: Any, values: Sequence[Value], keywords: Keywords) -> Any:
    if isinstance(function, types.MethodType):
        return calls.call_with(flow, fixed(function.__func__), [fixed(function.__self__), *values], keywords)
    if isinstance(function, functools.partial):
        given = {name: fixed(each) for name, each in function.keywords.items()}
        return calls.call_with(
            flow, fixed(function.func), [*map(fixed, function.args), *values], given | dict(keywords)
        )
    if isinstance(function, operator.itemgetter | operator.attrgetter) and len(values) == 1:
        read = operators.index if isinstance(function, operator.itemgetter) else _named
        found = [read(flow, values[0], fixed(key)) for key in function.__reduce__()[1]]
        return found[0] if len(found) == 1 else tuple_of(found)
    if isinstance(function, types.BuiltinMethodType) and not inspect.ismodule(function.__self__):
        if isinstance(function.__self__, list | tuple | dict | set | frozenset | str):
            return calls.call_with(
                flow, members.attribute(flow, fixed(function.__self__), function.__name__), values, keywords
            )
    if hasattr(function, "cache_info"):
        return calls.call_with(flow, fixed(function.__wrapped__), values, keywords)
    return None


@OTHERS.append
def _of_class(flow: Flow, cls: Any, values: Sequence[Value], keywords: Keywords) -> Any:
    if isinstance(cls, enum.EnumType) and len(values) == 1:
        return cases.split(flow, values[0], lambda each: _member(flow, cls, each))
    if isinstance(cls, type) and members.field_names(cls) and not issubclass(cls, views.View):
        return _made(flow, cls, values, keywords)
    return None


def _member(flow: Flow, cls: Any, value: Value) -> Value:
    if cases.can_fold(value):
        return cases.fold(flow, cls, value)
    codes = tuple(each.value for each in views.members_of(cls))
    if not all(type(code) is int for code in codes):
        raise Uncompiled(
            f"only a whole number can be made a {cls.__name__} during play. Look it up in a dict"
        )
    place = lists.place_among(flow, codes, numbers.as_whole(flow, value)).part
    flow.check(flow.body.compare("sge", place, 0))
    return Value(Member(cls), (place,))


def _made(flow: Flow, cls: Any, values: Sequence[Value], keywords: Keywords) -> Value:
    """A named tuple or a dataclass."""
    signature = inspect.signature(cls)
    if hasattr(cls, "__post_init__") or tuple(signature.parameters) != members.field_names(cls):
        raise Uncompiled(f"{cls.__name__} runs code of its own when it is made. Give it only fields")
    try:
        given = signature.bind(*values, **keywords).arguments
    except TypeError as error:
        raise Mismatch(f"this call does not fit {cls.__name__}: {error}") from None
    fields, case = [], flow.case
    for place, (name, parameter) in enumerate(signature.parameters.items()):
        factory = getattr(getattr(cls, "__dataclass_fields__", {}).get(name), "default_factory", None)
        flow.case = (*case, place)  # Each field's list may hold another kind of thing.
        if name in given:
            fields.append(given[name])
        else:
            fields.append(calls.call(flow, factory) if callable(factory) else fixed(parameter.default))
    flow.case = case
    return tuple_of(fields, cls)


@OTHERS.append
def _unknown(flow: Flow, function: Any, values: Sequence[Value], keywords: Keywords) -> Any:
    calls.refuse_chance(function)
    name = getattr(function, "__name__", type(function).__name__)
    home = (getattr(function, "__module__", None) or type(function).__module__).partition(".")[0].lstrip("_")
    if (
        home in _HARMLESS
        or function in (complex, bytes, bytearray, ord, oct, slice, issubclass, object)
        or isinstance(function, types.MethodDescriptorType)
    ):
        raise Uncompiled(NOT_KNOWN.format(name))
    if isinstance(function, type) and frames.is_authors(function):
        raise Uncompiled(f"the compiler cannot make a {name}. Make its class a dataclass or a NamedTuple")
    return None
