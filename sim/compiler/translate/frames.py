"""Running a function's body where it is called, in a scope of its own."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sim.compiler import definitions, fingerprint
from sim.compiler.diagnostics import Uncompiled
from sim.compiler.model.aliasing import FORMER
from sim.compiler.model.function_builder import Exit, Frame, FunctionBuilder, Scope
from sim.compiler.model.types import (
    Closure,
    Value,
    ViewOf,
    is_local,
)
from sim.kit import shapes

MAX_INLINE_DEPTH = 60
_OURS = ("sim.kit.", "sim.compiler.", "sim.loading.", "sim.engine.", "sim.observers.", "sim.learning.")


def is_authors(function: Any) -> bool:
    return fingerprint.is_ours(function) and not (function.__module__ or "").startswith(_OURS)


def node_of(function: Any) -> Any:
    return function.node if isinstance(function, Closure) else definitions.definition_of(function)


def scope_for(builder: FunctionBuilder, function: Any, number: int) -> Scope:
    node = node_of(function)
    names = definitions.names_set_in(node)
    if isinstance(function, Closure):
        return replace(function.scope, number=number, node=node, names=names, parent=function.scope)
    tested = builder.world.checked and (is_authors(function) or hasattr(function, "may_overflow"))
    overflow = "test" if tested else "assume"
    return Scope(number, node, names, function, None, is_authors(function), overflow)


def set_variable(
    builder: FunctionBuilder, scope: Scope, name: str, value: Value, former: Value | None = None
) -> None:
    builder.write((scope.number, name), value)
    key = (scope.number, FORMER + name)
    of_kit = isinstance(value.type, ViewOf) and not shapes.is_pythonic(value.type.shape)
    if of_kit and name in definitions.names_stored_whole(scope.node):
        builder.write(key, former or value)
    else:
        builder.variables.pop(key, None)


def run_frame(builder: FunctionBuilder, frame: Frame, given: Mapping[str, Value]) -> Value:
    node = frame.scope.node
    builder.frame = frame
    builder.open_frames.append(frame)
    builder.forget([frame])
    for name, value in given.items():
        set_variable(builder, frame.scope, name, value)
    if isinstance(node, ast.Lambda):
        builder.follow(frame.returns, lambda: builder.translate(node.body))
    else:
        builder.follow(frame.returns, lambda: builder.run(node.body))
    kept = any(
        is_local(returned.value.type) for returned in frame.returns
    )  # Its result may reach its variables.
    exits = []
    for returned in frame.returns:
        builder.variables = returned.variables
        builder.forget(() if kept else [frame])
        exits.append(Exit(returned.block, builder.variables, returned.value))
    return builder.merge(exits)


def inline(
    builder: FunctionBuilder, function: Any, given: Mapping[str, Value], on_yield: Any = None
) -> Value:
    """Translate a function's body where it is called."""
    outer, depth = builder.frame, len(builder.open_frames)
    node, too_deep = node_of(function), builder.program.too_deep
    is_recursive = (depth > MAX_INLINE_DEPTH or node in too_deep) and any(
        frame.scope.node is node and frame.scope.is_authors for frame in builder.open_frames
    )
    if is_recursive or depth > 2 * MAX_INLINE_DEPTH:
        too_deep.add(node)  # Each other branch of the recursion is then refused at its first step.
        raise Uncompiled(
            "a generator, or a function that is given another, calls itself. Use a list and a loop"
        )
    scope = scope_for(builder, function, builder.place(node))
    try:
        return run_frame(builder, Frame(scope, depth, on_yield), given)
    finally:
        builder.frame = outer
        del builder.open_frames[depth:]
