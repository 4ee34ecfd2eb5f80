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
from sim.compiler.diagnostics import CHANCE, Mismatch, Refusal, Uncompiled
from sim.compiler.model import cases
from sim.compiler.model.function_builder import Flow, Scope
from sim.compiler.model.types import (
    FAULTY,
    NONE,
    TRUE,
    UNKNOWN,
    Closure,
    Fixed,
    Generator,
    ListOf,
    TupleOf,
    Value,
    alternatives,
    class_of,
    described,
    fixed,
    is_local,
    parts_of,
    tuple_of,
)
from sim.compiler.translate import frames, instances, lists
from sim.kit.codes import code_of

_NO_KEYWORDS = fixed({})
OTHER_ARGUMENTS = "the compiler does not know this function with these arguments. Write it out with loops"
LIBRARY = "sim.compiler.library"
UNKNOWN_LENGTH = "* in this call needs a tuple of known length. Give each argument, or pass the list itself"
_ANY_NUMBER = (max, min, zip, itertools.chain, itertools.product)
_MOST_OF_A_BUILT_IN: dict[Any, int] = {range: 3, divmod: 2}
_CHANCY = ("random", "_random", "secrets", "numpy.random")
FORMS: dict[Any, Callable[..., Value | None]] = {}  # Translators of calls, by the function that is called.
IN_PLACE: set[Any] = set()  # The kit's functions that need to know their constant arguments.
OTHERS: list[Callable[..., Value | None]] = []  # Each may translate a call of an object that is no function.


class Bound:
    """Marks a pair of a function and its first argument."""

    stands_for = types.MethodType


def form_of(*functions: Any) -> Callable[[Any], Any]:
    """Mark `translator(flow, *values)` as the compiled form of these functions."""

    def mark(translator: Any) -> Any:
        FORMS.update(dict.fromkeys(functions, translator))
        return translator

    return mark


def bound(function: Any, first: Value) -> Value:
    return tuple_of([fixed(function), first], _bound_class(function))


@cache
def _bound_class(function: Any) -> type:
    """Each has a class of its own, so that where two meet, each stays with its own first argument."""
    return type("Bound", (Bound,), {})


def is_bound(kind: Any) -> bool:
    return isinstance(kind, TupleOf) and issubclass(kind.cls, Bound)


def refuse_chance(thing: Any) -> None:
    owner = getattr(thing, "__self__", thing) if inspect.isroutine(thing) else thing
    home = owner.__name__ if inspect.ismodule(owner) else type(owner).__module__
    home = (
        getattr(thing, "__module__", None) or home if isinstance(thing, type | types.FunctionType) else home
    )
    if f"{home}.".startswith(tuple(f"{each}." for each in _CHANCY)):
        raise Refusal(CHANCE)


def call(flow: Flow, callee: Any, *arguments: Value, **keywords: Value) -> Value:
    """`callee` is a value, or a Python object."""
    return call_with(flow, callee if isinstance(callee, Value) else fixed(callee), arguments, keywords)


def call_with(flow: Flow, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    return cases.split(flow, callee, lambda each: _call_one(flow, each, arguments, keywords)) or NONE


def _call_one(flow: Flow, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Any:
    kind = callee.kind
    if is_bound(kind):
        function, first = callee.items
        if np.ndarray in map(class_of, alternatives(first.kind)):  # Its methods must know its dimensions.
            return cases.split_all(
                flow, [first, *arguments], lambda *each: call_with(flow, function, each, keywords)
            )
        return cases.split(flow, first, lambda each: call_with(flow, function, [each, *arguments], keywords))
    if isinstance(kind, Closure):
        return _call_python(flow, kind, arguments, keywords)
    if not isinstance(kind, Fixed) or not callable(kind.value):
        raise Mismatch(f"this is {described(kind)}, which cannot be called")
    function = kind.value
    if isinstance(function, types.FunctionType) and frames.is_authors(function):
        return _call_python(flow, function, arguments, keywords)
    if any(each.kind is UNKNOWN for each in (*arguments, *keywords.values())):
        return FAULTY
    key = function if isinstance(function, Hashable) else None
    if any(map(is_starred, arguments)) and not (
        isinstance(function, types.FunctionType) and fingerprint.is_ours(function) and key not in FORMS
    ):
        if key in _ANY_NUMBER:
            return _call_python(flow, library.SUBSTITUTES[key], arguments, keywords)
        most = len(getattr(function, "__match_args__", ())) or _MOST_OF_A_BUILT_IN.get(key)
        if not most:
            raise Uncompiled(UNKNOWN_LENGTH)
        return with_each_length(flow, arguments, most, lambda given: _call_one(flow, callee, given, keywords))
    if form := FORMS.get(key):
        try:
            return form(flow, *arguments, **keywords)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:  # It did get into the form.
                raise
            raise Mismatch("this call does not fit its function") from None
    if isinstance(function, types.FunctionType) and fingerprint.is_ours(function):
        return _call_python(flow, function, arguments, keywords)
    for translator in OTHERS:
        if (value := translator(flow, function, arguments, keywords)) is not None:
            return value
    raise Refusal(f"{getattr(function, '__name__', 'this')} cannot be used during play")


def _call_python(
    flow: Flow, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    node = frames.node_of(function)
    if any(map(is_starred, arguments)):
        return _call_starred(flow, function, node, arguments, keywords)
    return _call_bound(flow, function, node, _bind(flow, function, node, arguments, keywords))


def is_starred(value: Value) -> bool:
    """Whether it is `*items`, for a list whose length is known only during play."""
    return getattr(value.kind, "cls", None) is library.Starred


def _call_starred(
    flow: Flow, function: Any, node: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    place = next(place for place, each in enumerate(arguments) if is_starred(each))
    named = len(node.args.posonlyargs) + len(node.args.args)
    if not node.args.vararg:
        return with_each_length(
            flow, arguments, named, lambda given: _call_python(flow, function, given, keywords)
        )
    if place < named:
        raise Uncompiled(UNKNOWN_LENGTH)
    rest = lists.new_list(flow)
    for each in arguments[named:]:
        call(
            flow,
            library.List.extend if is_starred(each) else library.List.append,
            rest,
            *(each.items if is_starred(each) else [each]),
        )
    given = _bind(flow, function, node, arguments[:named], keywords)
    given[node.args.vararg.arg] = Value(ListOf(rest.kind.cell, tuple), rest.parts)
    return _call_bound(flow, function, node, given)


def with_each_length(flow: Flow, arguments: Sequence[Value], most: int, step: Any) -> Value:
    """Follow each length of the first `*items` that leaves at most so many arguments."""
    place = next(place for place, each in enumerate(arguments) if is_starred(each))
    items = arguments[place].items[0]

    def with_length(length: int) -> Value:
        taken = [lists.item_at(flow, items, str(at)) for at in range(length)]
        return step([*arguments[:place], *taken, *arguments[place + 1 :]])

    lengths = [([length], partial(with_length, length)) for length in range(most + 1)]
    return flow.switch(lists.length(flow, items).part, [*lengths, ([], partial(_too_many, most))])


def _too_many(most: int) -> Value:
    raise Mismatch(f"this call does not fit its function, which takes at most {most} arguments")


def _call_bound(flow: Flow, function: Any, node: Any, given: Mapping[str, Value]) -> Value:
    if definitions.is_generator(node):
        return generator(flow, function, given)
    if isinstance(function, Closure):
        return _call_inner(flow, function, given)
    if frames.is_authors(function) and not flow.frame.scope.is_authors:
        flow.program.last_called = function
    of_library = (function.__module__ or "").startswith(LIBRARY) and not hasattr(function, "apart")
    local = any(is_local(value.kind) for value in given.values())
    if of_library or local or function in IN_PLACE or function in flow.program.inlined:
        return frames.in_place(flow, function, given)
    return instances.call_instance(flow, function, given)


def generator(flow: Flow, function: Any, given: Mapping[str, Value]) -> Value:
    kind = Generator(tuple(value.kind for value in given.values()), function, tuple(given), flow.place())
    flow.write(unused(kind), TRUE)
    return Value(kind, parts_of(given.values()))


def unused(kind: Generator) -> tuple[int, str]:
    """The key of a variable that is set until the generator is looped over."""
    return -1, f"unused {kind.origin}"


def _bind(
    flow: Flow, function: Any, node: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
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
    found = {}
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            found[name] = tuple_of(given.get(name, ()))
        elif parameter.kind is parameter.VAR_KEYWORD:
            found[name] = known_dict(flow, given.get(name, {}))
        elif name in given:
            found[name] = given[name]
        elif isinstance(function, Closure):
            found[name] = flow.read(default_key(function, name))
        else:
            found[name] = fixed(inspect.signature(function, follow_wrapped=False).parameters[name].default)
    return found


def known_dict(flow: Flow, entries: Mapping[Any, Value]) -> Value:
    """A dict whose keys are known before play, and which is only read."""
    if not entries:
        return _NO_KEYWORDS
    keys = tuple(entries)
    fields = [fixed(tuple(map(code_of, keys))), fixed(keys), NONE, tuple_of(list(entries.values())), NONE]
    return tuple_of(fields, library.Dict)


def entries_of(value: Value) -> dict[Any, Value] | None:
    """Those of a constant dict, or of one that `known_dict` made."""
    if value.is_fixed and isinstance(value.kind.value, Mapping):
        return {key: fixed(each) for key, each in value.kind.value.items()}
    if getattr(value.kind, "cls", None) is library.Dict and value.items[1].is_fixed:
        return dict(zip(value.items[1].kind.value, lists.known_items(value.items[3]) or (), strict=True))
    return None


def default_key(function: Closure, name: str) -> tuple[int, str]:
    return function.scope.number, f"default {function.node.lineno} {function.node.col_offset} {name}"


def _call_inner(flow: Flow, function: Closure, given: Mapping[str, Value]) -> Value:
    """An inner function that calls itself is given the variables around it as further arguments."""
    node = function.node
    if getattr(node, "name", None) not in definitions.names_read_in(node):
        return frames.in_place(flow, function, given)
    if any(isinstance(each, ast.Nonlocal) for each in ast.walk(node)):
        raise Uncompiled(
            "an inner function that calls itself cannot set a `nonlocal`. Return the value instead"
        )
    around = {}
    for name in sorted(definitions.names_read_in(node) - definitions.names_set_in(node)):
        scope = flow.frame.scope if _is_within(flow.frame.scope, node) else function.scope
        while scope and name not in scope.names:
            scope = scope.parent
        if scope:
            around[name] = flow.read((scope.number, name))
    return instances.call_instance(flow, function, {**given, **around})


def _is_within(scope: Scope | None, node: Any) -> bool:
    return scope is not None and (scope.node is node or _is_within(scope.parent, node))
