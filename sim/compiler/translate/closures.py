"""Closure conversion: an inner function that is kept in a list or an object takes its variables with it.

It becomes a tuple of their values, of a class that stands for its code. That is sound only if none of them
is set again, so any other inner function is left to plain Python.
"""

import ast
import types
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

from sim.compiler import definitions
from sim.compiler.diagnostics import Uncompiled
from sim.compiler.model import cases, constant_keys
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import UNSET, Closure, TupleOf, Value, alternatives, is_local, tuple_of
from sim.compiler.translate import calls, instances

NOT_KEPT = (
    "a generator cannot be kept, nor can an inner function whose variables are set again. "
    "Keep a list(...), or define a function at the top of the file"
)


class Converted:
    """Marks the values of a function's `captured` variables, and then those of its `defaults`."""

    stands_for = types.FunctionType
    closure: ClassVar[Closure]
    captured: ClassVar[tuple[str, ...]]
    defaults: ClassVar[tuple[str, ...]]


@cache
def _class_for(outer: Any, node: Any, name: str) -> Any:
    return type(getattr(node, "name", "<lambda>"), (Converted,), {"__qualname__": name})


def kept(builder: FunctionBuilder, value: Value) -> Value:
    """The same value, in a form that means something outside the function that made it."""

    def of_one(value: Value) -> Value:
        if isinstance(value.type, Closure):
            return _converted(builder, value.type)
        if isinstance(value.type, TupleOf):
            return tuple_of([kept(builder, item) for item in value.items], value.type.cls)
        if is_local(value.type):
            raise Uncompiled(NOT_KEPT)
        return value

    return cases.split(builder, value, of_one) if is_local(value.type) else value


def _converted(builder: FunctionBuilder, closure: Closure) -> Value:
    node, captured = closure.node, {}
    if definitions.is_generator(node) or any(isinstance(inner, ast.Nonlocal) for inner in ast.walk(node)):
        raise Uncompiled(NOT_KEPT)
    for name in sorted(definitions.free_names_in(node)):
        scope = closure.scope
        while scope and name not in scope.names:
            scope = scope.parent
        if scope:
            captured[name] = value = builder.read((scope.number, name))
            if not _is_set_once(scope.node, name) or {UNSET, closure} & set(alternatives(value.type)):
                raise Uncompiled(NOT_KEPT)
    parameters = definitions.signature_of(node).parameters
    defaults = [name for name in parameters if calls.default_key(closure, name) in builder.variables]
    outer = closure.scope.function
    place = list(ast.walk(definitions.definition_of(outer))).index(node)
    cls = _class_for(outer, node, f"Closure {constant_keys.number_of(builder.program, outer)} {place}")
    cls.closure = getattr(cls, "closure", closure)
    cls.captured, cls.defaults = tuple(captured), tuple(defaults)
    values = [*captured.values(), *(builder.read(calls.default_key(closure, name)) for name in defaults)]
    return tuple_of([kept(builder, value) for value in values], cls)


def _is_set_once(owner: ast.AST, name: str) -> bool:
    """A comprehension's variable is set once for each item."""
    nodes = list(ast.walk(owner))
    if not isinstance(owner, ast.FunctionDef | ast.Lambda):
        return False
    if any(isinstance(node, ast.Nonlocal) and name in node.names for node in nodes):
        return False
    inner = list(definitions.within(owner))
    settings = [
        node
        for node in inner
        if (isinstance(node, ast.Name) and node.id == name and not isinstance(node.ctx, ast.Load))
        or name
        in (getattr(node, "name", None), getattr(node, "arg", None) if isinstance(node, ast.arg) else None)
    ]
    loops = (node for node in inner if isinstance(node, ast.For | ast.While | ast.comprehension))
    return len(settings) == 1 and not any(settings[0] in ast.walk(loop) for loop in loops)


def is_converted(type_: Any) -> bool:
    return isinstance(type_, TupleOf) and issubclass(type_.cls, Converted)


def call(
    builder: FunctionBuilder, callee: Value, values: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    cls, items = callee.type.cls, callee.items
    signature = definitions.signature_of(cls.closure.node)
    defaults = dict(zip(cls.defaults, items[len(cls.captured) :], strict=True))
    unfilled = list(signature.parameters)[len(values) :]
    keywords = {**{name: value for name, value in defaults.items() if name in unfilled}, **keywords}
    given = calls.bind(builder, cls.closure, cls.closure.node, values, keywords)
    return instances.call_instance(
        builder, cls.closure, {**given, **dict(zip(cls.captured, items, strict=False))}
    )
