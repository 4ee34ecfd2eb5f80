"""Calling a value: which translation fits it, and which argument goes to which parameter."""

import ast
import inspect
import itertools
import types
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from sim.compiler import definitions, fingerprint, library
from sim.compiler.chance import is_chance
from sim.compiler.diagnostics import CHANCE, Mismatch, Refusal, Uncompiled
from sim.compiler.model import cases
from sim.compiler.model.constant_keys import key_code
from sim.compiler.model.function_builder import FunctionBuilder, Scope
from sim.compiler.model.types import (
    FAULTY,
    NONE,
    TRUE,
    UNKNOWN,
    Closure,
    Const,
    Generator,
    ListOf,
    ObjectOf,
    TupleOf,
    Value,
    alternatives,
    class_of,
    const,
    described,
    is_local,
    parts_of,
    tuple_of,
)
from sim.compiler.translate import frames, instances, lists

_NO_KEYWORDS = const({})
OTHER_ARGUMENTS = "the compiler does not know this function with these arguments. Write it out with loops"
LIBRARY = "sim.compiler.library"
UNKNOWN_LENGTH = "* in this call needs a tuple of known length. Give each argument, or pass the list itself"
_ANY_NUMBER = (max, min, zip, itertools.chain, itertools.product)
_MOST_OF_A_BUILT_IN: dict[Any, int] = {range: 3, divmod: 2}


class Bound:
    """Marks a pair of a function and its first argument."""

    stands_for = types.MethodType


class Method:
    """Stands for whichever function the class of its first argument has under a name."""

    def __init__(self, name: str, after: type | None) -> None:
        self.name = name
        self.after = after  # If it is given, this is what `super()` finds in that class's method.
        self.__name__, self.__qualname__ = name, f"{getattr(after, '__qualname__', '')}.{name}"

    def __call__(self, *arguments: Any) -> Any:
        raise NotImplementedError("it is only ever compiled")


@cache
def method_named(name: str, after: type | None = None, /) -> Method:
    return Method(name, after)


def intrinsic(*functions: Any) -> Callable[[Any], Any]:
    """Mark `translator(builder, *values)` as the translation of these functions, for `dispatch` to find."""

    def mark(translator: Any) -> Any:
        translator.translates = functions
        return translator

    return mark


def bound(function: Any, first: Value) -> Value:
    return tuple_of([const(function), first], _bound_class(function))


@cache
def _bound_class(function: Any) -> type:
    """Each has a class of its own, so that where two meet, each stays with its own first argument."""
    return type("Bound", (Bound,), {"__qualname__": f"Bound {getattr(function, '__qualname__', '')}"})


def is_bound(type_: Any) -> bool:
    return isinstance(type_, TupleOf) and issubclass(type_.cls, Bound)


def refuse_chance(thing: Any) -> None:
    if is_chance(thing):
        raise Refusal(CHANCE)


def call(builder: FunctionBuilder, callee: Any, *arguments: Value, **keywords: Value) -> Value:
    """`callee` is a value, or a Python object."""
    return call_with(builder, callee if isinstance(callee, Value) else const(callee), arguments, keywords)


def call_with(
    builder: FunctionBuilder, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    return cases.split(builder, callee, lambda each: _call_one(builder, each, arguments, keywords)) or NONE


def _call_one(
    builder: FunctionBuilder, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Any:
    type_ = callee.type
    if is_bound(type_):
        function, first = callee.items
        if function.is_const and isinstance(function.type.value, Method):
            return call_with(builder, function, [first, *arguments], keywords)
        if np.ndarray in map(class_of, alternatives(first.type)):  # Its methods must know its dimensions.
            return cases.split_all(
                builder, [first, *arguments], lambda *each: call_with(builder, function, each, keywords)
            )
        return cases.split(
            builder, first, lambda each: call_with(builder, function, [each, *arguments], keywords)
        )
    if isinstance(type_, ObjectOf):
        return _call_one(builder, const(method_named("__call__")), [callee, *arguments], keywords)
    if builder.program.dispatch.closures.is_converted(type_):
        return builder.program.dispatch.closures.call(builder, callee, arguments, keywords)
    if isinstance(type_, Closure):
        return _call_python(builder, type_, arguments, keywords)
    if not isinstance(type_, Const) or not callable(type_.value):
        raise Mismatch(f"this is {described(type_)}, which cannot be called")
    function = type_.value
    if isinstance(function, types.FunctionType) and frames.is_authors(function):
        return _call_python(builder, function, arguments, keywords)
    if (value := builder.program.dispatch.objects.call(builder, function, arguments, keywords)) is not None:
        return value
    if any(argument.type is UNKNOWN for argument in (*arguments, *keywords.values())):
        return FAULTY
    key = function if isinstance(function, Hashable) else None
    dispatch = builder.program.dispatch
    if any(map(is_starred, arguments)) and not (
        isinstance(function, types.FunctionType)
        and fingerprint.is_ours(function)
        and key not in dispatch.intrinsics
    ):
        if key in _ANY_NUMBER:
            return _call_python(builder, library.SUBSTITUTES[key], arguments, keywords)
        most = len(getattr(function, "__match_args__", ())) or _MOST_OF_A_BUILT_IN.get(key)
        if not most:
            raise Uncompiled(UNKNOWN_LENGTH)
        return with_each_length(
            builder, arguments, most, lambda given: _call_one(builder, callee, given, keywords)
        )
    if form := dispatch.intrinsics.get(key):
        try:
            return form(builder, *arguments, **keywords)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:  # It did get into the form.
                raise
            raise Mismatch("this call does not fit its function") from None
    if isinstance(function, types.FunctionType) and fingerprint.is_ours(function):
        return _call_python(builder, function, arguments, keywords)
    for translator in dispatch.call_handlers:
        if (value := translator(builder, function, arguments, keywords)) is not None:
            return value
    raise Refusal(f"{getattr(function, '__name__', 'this')} cannot be used during play")


def _call_python(
    builder: FunctionBuilder, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    node = frames.node_of(function)
    if any(map(is_starred, arguments)):
        return _call_starred(builder, function, node, arguments, keywords)
    return _call_bound(builder, function, node, bind(builder, function, node, arguments, keywords))


def is_starred(value: Value) -> bool:
    """Whether it is `*items`, for a list whose length is known only during play."""
    return getattr(value.type, "cls", None) is library.Starred


def _call_starred(
    builder: FunctionBuilder,
    function: Any,
    node: Any,
    arguments: Sequence[Value],
    keywords: Mapping[str, Value],
) -> Value:
    place = next(place for place, argument in enumerate(arguments) if is_starred(argument))
    named = len(node.args.posonlyargs) + len(node.args.args)
    if not node.args.vararg:
        return with_each_length(
            builder, arguments, named, lambda given: _call_python(builder, function, given, keywords)
        )
    if place < named:
        raise Uncompiled(UNKNOWN_LENGTH)
    rest = lists.new_list(builder)
    for argument in arguments[named:]:
        call(
            builder,
            library.List.extend if is_starred(argument) else library.List.append,
            rest,
            *(argument.items if is_starred(argument) else [argument]),
        )
    given = bind(builder, function, node, arguments[:named], keywords)
    given[node.args.vararg.arg] = Value(ListOf(rest.type.cell, tuple), rest.parts)
    return _call_bound(builder, function, node, given)


def with_each_length(builder: FunctionBuilder, arguments: Sequence[Value], most: int, step: Any) -> Value:
    """Follow each length of the first `*items` that leaves at most so many arguments."""
    place = next(place for place, argument in enumerate(arguments) if is_starred(argument))
    items = arguments[place].items[0]

    def with_length(length: int) -> Value:
        taken = [lists.item_at(builder, items, str(at)) for at in range(length)]
        return step([*arguments[:place], *taken, *arguments[place + 1 :]])

    lengths = [([length], partial(with_length, length)) for length in range(most + 1)]
    return builder.switch(lists.length(builder, items).part, [*lengths, ([], partial(_too_many, most))])


def _too_many(most: int) -> Value:
    raise Mismatch(f"this call does not fit its function, which takes at most {most} arguments")


def _call_bound(builder: FunctionBuilder, function: Any, node: Any, given: Mapping[str, Value]) -> Value:
    if definitions.is_generator(node):
        return generator(builder, function, given)
    if isinstance(function, Closure):
        return _call_inner(builder, function, given)
    if frames.is_authors(function) and not builder.frame.scope.is_authors:
        builder.program.last_called = function
    of_library = (function.__module__ or "").startswith(LIBRARY) and not hasattr(function, "noinline")
    local = any(is_local(value.type) for value in given.values())
    if of_library or local or function in builder.program.inlined:
        return frames.inline(builder, function, given)
    return instances.call_instance(builder, function, given)


def generator(builder: FunctionBuilder, function: Any, given: Mapping[str, Value]) -> Value:
    type_ = Generator(tuple(value.type for value in given.values()), function, tuple(given), builder.place())
    builder.write(unused(type_), TRUE)
    return Value(type_, parts_of(given.values()))


def unused(type_: Generator) -> tuple[int, str]:
    """The key of a variable that is set until the generator is looped over."""
    return -1, f"unused {type_.origin}"


def bind(
    builder: FunctionBuilder,
    function: Any,
    node: Any,
    arguments: Sequence[Value],
    keywords: Mapping[str, Value],
) -> Any:
    signature = definitions.signature_of(node)
    if len(arguments) == len(node.args.args) == len(signature.parameters) and not keywords:
        return dict(zip(signature.parameters, arguments, strict=True))
    try:
        given = signature.bind(*arguments, **keywords).arguments
    except TypeError as error:
        if (getattr(function, "__module__", None) or "").startswith(LIBRARY):
            raise Uncompiled(OTHER_ARGUMENTS) from None
        raise Mismatch(f"this call does not fit its function: {error}") from None
    result = {}
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            result[name] = tuple_of(given.get(name, ()))
        elif parameter.kind is parameter.VAR_KEYWORD:
            result[name] = known_dict(builder, given.get(name, {}))
        elif name in given:
            result[name] = given[name]
        elif isinstance(function, Closure):
            result[name] = builder.read(default_key(function, name))
        else:
            result[name] = const(inspect.signature(function, follow_wrapped=False).parameters[name].default)
    return result


def known_dict(builder: FunctionBuilder, entries: Mapping[Any, Value]) -> Value:
    """A dict whose keys are known before play, and which is only read."""
    if not entries:
        return _NO_KEYWORDS
    keys = tuple(entries)
    fields = [
        const(tuple(key_code(builder.program, key) for key in keys)),
        const(keys),
        NONE,
        tuple_of(list(entries.values())),
        NONE,
    ]
    return tuple_of(fields, library.Dict)


def entries_of(value: Value) -> dict[Any, Value] | None:
    """Those of a constant dict, or of one that `known_dict` made."""
    if value.is_const and isinstance(value.type.value, Mapping):
        return {key: const(entry) for key, entry in value.type.value.items()}
    if getattr(value.type, "cls", None) is library.Dict and value.items[1].is_const:
        return dict(zip(value.items[1].type.value, lists.known_items(value.items[3]) or (), strict=True))
    return None


def default_key(function: Closure, name: str) -> tuple[int, str]:
    return function.scope.number, f"default {function.node.lineno} {function.node.col_offset} {name}"


def _call_inner(builder: FunctionBuilder, function: Closure, given: Mapping[str, Value]) -> Value:
    """An inner function that calls itself is given the variables around it as further arguments."""
    node = function.node
    if getattr(node, "name", None) not in definitions.names_read_in(node):
        return frames.inline(builder, function, given)
    if any(isinstance(inner, ast.Nonlocal) for inner in ast.walk(node)):
        raise Uncompiled(
            "an inner function that calls itself cannot set a `nonlocal`. Return the value instead"
        )
    around = {}
    for name in sorted(definitions.free_names_in(node)):
        scope = builder.frame.scope if _is_within(builder.frame.scope, node) else function.scope
        while scope and name not in scope.names:
            scope = scope.parent
        if scope:
            around[name] = builder.read((scope.number, name))
    return instances.call_instance(builder, function, {**given, **around})


def _is_within(scope: Scope | None, node: Any) -> bool:
    return scope is not None and (scope.node is node or _is_within(scope.parent, node))
