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
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.program import Handler
from sim.compiler.model.types import (
    FALSE,
    FLOAT,
    INT,
    TRUE,
    ChoiceOf,
    EnumMember,
    Generator,
    ListOf,
    ObjectOf,
    OneOf,
    TupleOf,
    Union,
    Value,
    ViewOf,
    alternatives,
    class_of,
    const,
    described,
    int_value,
    tuple_of,
)
from sim.compiler.translate import (
    calls,
    comparing,
    frames,
    lists,
    loops,
    members,
    numbers,
    objects,
    operators,
    places,
)
from sim.compiler.translate.calls import intrinsic
from sim.kit import codes, views

Keywords = Mapping[str, Value]
# These give the same for the same constants, so Python itself can work them out before play.
_PURE = {
    *(abs, all, any, bin, chr, divmod, format, frozenset, hex, issubclass, max, min),
    *(ord, pow, range, repr, round, slice, str, sum, tuple),
}
NOT_KNOWN = "the compiler does not know {}. Write it out with loops"
_OF_WORDS = (bin, chr, format, hex, ord, repr, str)
# What else these offer is left to plain Python. Others, such as `time` and `os`, could break the seeds.
_HARMLESS = set(
    "numpy numba scipy math cmath operator itertools functools collections heapq bisect statistics fractions "
    "decimal copy string re dataclasses typing enum".split()
)


@intrinsic(len)
def _length(builder: FunctionBuilder, items: Value) -> Value:
    def of_one(items: Value) -> Value:
        type_ = items.type
        if places.is_series(type_):
            return places.length(builder, items)
        if items.is_const or comparing.is_word(type_):
            return cases.fold(builder, len, items)
        if lists.is_sequence(type_):
            return lists.length(builder, items)
        if method := loops.method_of(items, "__len__"):
            return calls.call(builder, method, items)
        advice = ". Make it a list(...) first" if isinstance(type_, Generator) else ""
        raise Mismatch(f"{described(type_)} has no length{advice}")

    return cases.split(builder, items, of_one)


@intrinsic(bool)
def _bool(builder: FunctionBuilder, value: Value = FALSE) -> Value:
    return comparing.truth(builder, value)


@intrinsic(operator.index)
def _index(builder: FunctionBuilder, value: Value) -> Value:
    return (
        cases.fold(builder, operator.index, value)
        if value.is_const and numbers.is_int(value.type)
        else int_value(numbers.as_int(builder, value))
    )


@intrinsic(int)
def _int(builder: FunctionBuilder, value: Value = FALSE, *base: Value) -> Value:
    def of_one(value: Value) -> Value:
        value = numbers.plain(builder, value)
        if value.is_const or comparing.is_word(value.type) or base:
            return cases.fold(builder, int, value, *base)
        return (
            numbers.float_to_int(builder, value.part)
            if value.type is FLOAT
            else int_value(numbers.as_int(builder, value))
        )

    return cases.split(builder, value, of_one)


@intrinsic(float)
def _float(builder: FunctionBuilder, value: Value = FALSE) -> Value:
    if value.is_const or comparing.is_word(value.type):
        return cases.fold(builder, float, value)
    return Value(FLOAT, (numbers.as_float(builder, value),))


@intrinsic(isinstance)
def is_instance(builder: FunctionBuilder, value: Value, classes: Value) -> Value:
    if not classes.is_const:
        return _is_instance_of_varying(builder, value, classes)

    def of_one(value: Value) -> Value:
        if value.is_const:
            return cases.fold(builder, isinstance, value, classes)
        if isinstance(value.type, ObjectOf):
            return cases.fold(builder, issubclass, objects.type_of(builder, value), classes)
        cls = class_of(value.type)
        # To an author, a field is the list or the dict that was declared. Our own code must tell them apart.
        declared = getattr(cls, "_stands_for", cls) if builder.frame.scope.is_authors else cls
        return cases.fold(
            builder, lambda wanted: issubclass(cls, wanted) or issubclass(declared, wanted), classes
        )

    return cases.split(builder, value, of_one)


def _is_instance_of_varying(builder: FunctionBuilder, value: Value, classes: Value) -> Value:
    def of_one(classes: Value) -> Value:
        if classes.is_const:
            return is_instance(builder, value, classes)
        if (items := lists.known_items(classes)) is None:
            raise Uncompiled("the compiler knows isinstance only for a class, or a tuple of fixed length")
        tests = [functools.partial(is_instance, builder, value, item) for item in items]
        return comparing.first_that(builder, True, tests)

    return cases.split(builder, classes, of_one)


@intrinsic(type)
def _class(builder: FunctionBuilder, value: Value) -> Value:
    def of_one(value: Value) -> Value:
        if isinstance(value.type, ObjectOf):
            return objects.type_of(builder, value)
        return const(object if isinstance(value.type, ViewOf) else class_of(value.type))

    return cases.split(builder, value, of_one)


@intrinsic(dataclasses.astuple)
def _as_tuple(builder: FunctionBuilder, record: Value) -> Value:
    def of_one(record: Value) -> Value:
        if isinstance(record.type, ObjectOf) and record.type.cls.__subclasses__():
            raise Uncompiled("the compiler knows astuple only for a class with no subclass. Write it out")
        fields = [
            members.attribute(builder, record, name) for name in members.field_names(class_of(record.type))
        ]
        if not fields or not all(
            numbers.is_number(field.type) or comparing.is_word(field.type) for field in fields
        ):
            raise Uncompiled("the compiler knows astuple only for numbers and words. Write out the tuple")
        return tuple_of(fields)

    return cases.split(builder, record, of_one)


@intrinsic(callable)
def _is_callable(builder: FunctionBuilder, value: Value) -> Value:
    def of_one(each: Value) -> Value:
        if isinstance(each.type, ObjectOf):
            return objects.has_attribute(builder, each, "__call__")
        return const(
            callable(each.type.value)
            if each.is_const
            else class_of(each.type) in (types.FunctionType, types.MethodType)
        )

    return cases.split(builder, value, of_one)


@intrinsic(getattr)
def _named(builder: FunctionBuilder, owner: Value, name: Value, *default: Value) -> Value:
    def with_name(owner: Value, name: Value) -> Value:
        if isinstance(owner.type, ObjectOf) and default:
            has = objects.has_attribute(builder, owner, name.type.value)
            return builder.choose(
                has, lambda: members.attribute(builder, owner, name.type.value), lambda: default[0]
            )
        try:
            return members.attribute(builder, owner, name.type.value)
        except Mismatch:
            if default:
                return default[0]
            raise

    return cases.split(
        builder, owner, lambda one: cases.each_constant(builder, name, functools.partial(with_name, one))
    )


@intrinsic(hasattr)
def _has_named(builder: FunctionBuilder, owner: Value, name: Value) -> Value:
    def of_one(owner: Value, name: Value) -> Value:
        if isinstance(owner.type, ObjectOf):
            return objects.has_attribute(builder, owner, name.type.value)
        try:
            members.attribute(builder, owner, name.type.value)
        except Mismatch:
            return FALSE
        return TRUE

    return cases.split(
        builder, owner, lambda one: cases.each_constant(builder, name, functools.partial(of_one, one))
    )


@intrinsic(super)
def _super(builder: FunctionBuilder, *given: Value) -> Value:
    scope = builder.frame.scope
    code = scope.function.__code__
    if len(given) == 2 and given[0].is_const and isinstance(given[0].type.value, type):
        return tuple_of(given, members.Super)
    if given or scope.parent or "__class__" not in code.co_freevars:
        raise Uncompiled("the compiler knows only a plain `super()` in a method. Name the class instead")
    cls = scope.function.__closure__[code.co_freevars.index("__class__")].cell_contents
    return tuple_of([const(cls), builder.read((scope.number, code.co_varnames[0]))], members.Super)


@intrinsic(hash)
def _hash(builder: FunctionBuilder, value: Value) -> Value:
    def is_steady(type_: Any) -> bool:
        if isinstance(type_, TupleOf | ListOf):
            return all(map(is_steady, type_.items if isinstance(type_, TupleOf) else [type_.cell.item]))
        return numbers.is_number(type_) and not isinstance(type_, ChoiceOf | EnumMember)

    if getattr(builder.frame.scope.node, "name", "") == "__hash__":
        return builder.program.dispatch.identities.hash_in_method(builder, value)
    if not is_steady(builder.unifier.general(value.type)):
        raise Refusal(
            "the hash of anything but numbers differs from one run to the next. Use a dict or a set"
        )
    raise Uncompiled("the compiler does not know hash. Use a dict or a set")


@intrinsic(setattr)
def _set_named(builder: FunctionBuilder, owner: Value, name: Value, value: Value) -> Any:
    return cases.each_constant(
        builder, name, lambda each: members.set_attribute(builder, owner, each.type.value, value)
    )


@intrinsic(print)
def _print(builder: FunctionBuilder, *values: Value, **keywords: Value) -> None:
    raise objects.complaint(builder)("print works only in plain Python. Add --no-jit to see what it prints")


@intrinsic(dataclasses.replace)
def _replaced(builder: FunctionBuilder, record: Value, /, **changes: Value) -> Value:
    if isinstance(record.type, Union | OneOf):
        return cases.split(builder, record, lambda each: _replaced(builder, each, **changes))
    if isinstance(record.type, ObjectOf):
        return objects.replaced(builder, record, changes)
    cls = class_of(record.type)
    cls = getattr(cls, "_dataclass", cls)
    if not members.field_names(cls):
        raise Mismatch(f"{described(record.type)} has no fields to replace")
    return _made(
        builder,
        cls,
        [],
        {name: members.attribute(builder, record, name) for name in members.field_names(cls)} | changes,
    )


def _extreme(function: Any, instruction: str) -> Handler:
    """Two whole numbers need no jump."""

    def form(builder: FunctionBuilder, *values: Value, **keywords: Value) -> Value:
        if len(values) == 2 and not keywords and all(class_of(operand.type) is int for operand in values):
            if any(operand.type is INT for operand in values) and all(
                operand.type is INT or abs(operand.type.value) < 2**63 for operand in values
            ):
                return int_value(
                    builder.llvm(
                        instruction, "i64", *(("i64", numbers.as_int(builder, operand)) for operand in values)
                    )
                )
        return _substituted(builder, function, values, keywords)

    return form


def _operator(name: str) -> Handler:
    translate = operators.binary if name in operators.SIGNS else comparing.by_operator
    return lambda builder, first, second: translate(builder, name, first, second)


INTRINSICS: dict[Any, Handler] = {
    min: _extreme(min, "llvm.smin.i64"),
    max: _extreme(max, "llvm.smax.i64"),
    operator.neg: lambda builder, value: operators.unary(builder, "neg", value),
    **{getattr(operator, name): _operator(name) for name in (*operators.SIGNS, "eq", "lt", "le", "gt", "ge")},
}


def _substituted(builder: FunctionBuilder, function: Any, values: Sequence[Value], keywords: Keywords) -> Any:
    every = (*values, *keywords.values())
    if function in (str, repr) and len(every) == 1:
        if any(isinstance(type_, ObjectOf) for type_ in alternatives(every[0].type)):
            return objects.as_text(builder, every[0], function)
    pure = function in _PURE or getattr(function, "__module__", "") == "math"
    of_class = isinstance(function, types.MethodDescriptorType) and function.__objclass__ in (str, int, float)
    known = all(
        operand.is_const and not callable(operand.type.value) and not operators.is_mutable(operand.type.value)
        for operand in every
    )
    substitute = library.SUBSTITUTES.get(function)
    if (pure or of_class) and (known or not substitute) and function not in library.numbers.BY_PYTHON:
        names = list(keywords)

        def with_keywords(*given: Any) -> Any:
            return function(*given[: len(values)], **dict(zip(names, given[len(values) :], strict=True)))

        def folded(*each: Value) -> Value:
            if not cases.can_fold(*each) and getattr(function, "__module__", "") in ("math", "builtins"):
                if function not in _OF_WORDS:
                    raise Uncompiled(NOT_KNOWN.format(function.__name__))
            return cases.fold(builder, with_keywords if keywords else function, *each)

        return cases.split_all(builder, every, folded)
    if substitute:
        if type(None) in (class_of(operand.type) for operand in values[:1]) and function is not filter:
            raise Mismatch(NOTHING)
        return calls.call_with(builder, const(substitute), values, keywords)
    return None


def call_library(builder: FunctionBuilder, function: Any, values: Sequence[Value], keywords: Keywords) -> Any:
    if not isinstance(function, Hashable):
        return None
    if getattr(function, "__module__", "") == "math":
        values = [_as_pythons(builder, operand) for operand in values]
    if function in library.numbers.BY_PYTHON and not keywords:
        return cases.split_all(
            builder,
            values,
            lambda *each: by_python(builder, library.numbers.BY_PYTHON[function], function, *each),
        )
    return _substituted(builder, function, values, keywords)


def _as_pythons(builder: FunctionBuilder, value: Value) -> Value:
    if any(map(numbers.numpy_class, alternatives(value.type))):
        return cases.split(builder, value, functools.partial(numbers.plain, builder))
    return value


def by_python(builder: FunctionBuilder, gives: type, function: Any, *values: Value) -> Value:
    """Call back into Python, for a function of numbers whose last digit only Python's own code would give."""
    if all(operand.is_const for operand in values):
        return cases.fold(builder, function, *values)
    integers = [numbers.is_int(operand.type) for operand in values]
    parts = [
        ("i64", numbers.as_int(builder, operand))
        if is_int
        else ("double", numbers.as_float(builder, operand))
        for operand, is_int in zip(values, integers, strict=True)
    ]
    letters = "".join("q" if is_int else "d" for is_int in (gives is int, *integers))
    name = f"python.{getattr(function, '__module__', 'numpy')}.{function.__name__}.{letters}"
    slot = builder.body.slot("from python", "i64" if gives is int else "double")
    builder.body.put(slot, "0" if gives is int else "0.0")
    builder.check(
        builder.body.compare("eq", builder.llvm(name, "i32", ("ptr", slot), *parts), 0, "i32"),
        numbers.OVERFLOW,
    )
    return Value(INT if gives is int else FLOAT, (builder.body.get(slot),))


def call_wrapper(builder: FunctionBuilder, function: Any, values: Sequence[Value], keywords: Keywords) -> Any:
    if isinstance(function, types.MethodType):
        return calls.call_with(
            builder, const(function.__func__), [const(function.__self__), *values], keywords
        )
    if isinstance(function, functools.partial):
        given = {name: const(argument) for name, argument in function.keywords.items()}
        return calls.call_with(
            builder, const(function.func), [*map(const, function.args), *values], given | dict(keywords)
        )
    if isinstance(function, operator.itemgetter | operator.attrgetter) and len(values) == 1:
        read = operators.index if isinstance(function, operator.itemgetter) else _named
        result = [read(builder, values[0], const(key)) for key in function.__reduce__()[1]]
        return result[0] if len(result) == 1 else tuple_of(result)
    if isinstance(function, types.BuiltinMethodType) and not inspect.ismodule(function.__self__):
        if isinstance(function.__self__, list | tuple | dict | set | frozenset | str):
            return calls.call_with(
                builder,
                members.attribute(builder, const(function.__self__), function.__name__),
                values,
                keywords,
            )
    if hasattr(function, "cache_info"):
        return calls.call_with(builder, const(function.__wrapped__), values, keywords)
    return None


def call_class(builder: FunctionBuilder, cls: Any, values: Sequence[Value], keywords: Keywords) -> Any:
    if isinstance(cls, enum.EnumType) and len(values) == 1:
        return cases.split(builder, values[0], lambda each: _member(builder, cls, each))
    if isinstance(cls, type) and members.field_names(cls) and not issubclass(cls, views.View):
        return _made(builder, cls, values, keywords)
    return None


def _member(builder: FunctionBuilder, cls: Any, value: Value) -> Value:
    if cases.can_fold(value):
        return cases.fold(builder, cls, value)
    values = tuple(member.value for member in views.members_of(cls))
    if not all(type(code) is int for code in values):
        raise Uncompiled(
            f"only a whole number can be made a {cls.__name__} during play. Look it up in a dict"
        )
    place = lists.place_among(builder, values, numbers.as_int(builder, value)).part
    builder.check(builder.body.compare("sge", place, 0))
    return Value(EnumMember(cls), (place,))


def _made(builder: FunctionBuilder, cls: Any, values: Sequence[Value], keywords: Keywords) -> Value:
    """A named tuple or a dataclass."""
    if made := objects.make(builder, cls, values, keywords):
        return made
    signature = inspect.signature(cls)
    post_init = getattr(cls, "__post_init__", None)
    if (post_init and not codes.is_frozen(cls)) or tuple(signature.parameters) != members.field_names(cls):
        raise Uncompiled(f"{cls.__name__} runs code of its own when it is made. Give it only fields")
    try:
        given = signature.bind(*values, **keywords).arguments
    except TypeError as error:
        raise Mismatch(f"this call does not fit {cls.__name__}: {error}") from None
    fields, case = [], builder.case
    for place, (name, parameter) in enumerate(signature.parameters.items()):
        factory = getattr(getattr(cls, "__dataclass_fields__", {}).get(name), "default_factory", None)
        builder.case = (*case, place)  # Each field's list may hold another kind of thing.
        if name in given:
            fields.append(given[name])
        else:
            fields.append(calls.call(builder, factory) if callable(factory) else const(parameter.default))
    builder.case = case
    if post_init:
        calls.call(builder, post_init, tuple_of(fields, cls))
    return tuple_of(fields, cls)


def call_unknown(builder: FunctionBuilder, function: Any, values: Sequence[Value], keywords: Keywords) -> Any:
    calls.refuse_chance(function)
    name = getattr(function, "__name__", type(function).__name__)
    home = (getattr(function, "__module__", None) or type(function).__module__).partition(".")[0].lstrip("_")
    if (
        home in _HARMLESS
        or function in (complex, bytes, bytearray, ord, oct, slice, object, vars)
        or isinstance(function, types.MethodDescriptorType | types.WrapperDescriptorType)
        or name == "__subclasses__"
    ):
        raise Uncompiled(NOT_KNOWN.format(name))
    if isinstance(function, type) and frames.is_authors(function):
        raise Uncompiled(f"the compiler cannot make a {name}. Let its class inherit only from your own")
    return None
