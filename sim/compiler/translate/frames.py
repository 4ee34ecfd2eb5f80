"""Running a function's body where it is called, in a scope of its own."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sim.compiler import definitions, fingerprint
from sim.compiler.diagnostics import Uncompiled
from sim.compiler.model.aliasing import FORMER
from sim.compiler.model.function_builder import Exit, Flow, Frame, Scope
from sim.compiler.model.types import (
    Closure,
    Value,
    ViewOf,
    is_local,
)
from sim.kit import shapes

_OURS = ("sim.kit.", "sim.compiler.", "sim.loading.", "sim.engine.", "sim.observers.", "sim.learning.")


def is_authors(function: Any) -> bool:
    return fingerprint.is_ours(function) and not (function.__module__ or "").startswith(_OURS)


def node_of(function: Any) -> Any:
    return function.node if isinstance(function, Closure) else definitions.definition_of(function)


def scope_for(flow: Flow, function: Any, number: int) -> Scope:
    node = node_of(function)
    names = definitions.names_set_in(node)
    if isinstance(function, Closure):
        return replace(function.scope, number=number, node=node, names=names, parent=function.scope)
    if hasattr(function, "by_numba") or (flow.in_numba and hasattr(function, "may_overflow")):
        overflow = "wrap"
    else:
        tested = flow.world.checked and (is_authors(function) or hasattr(function, "may_overflow"))
        overflow = "test" if tested else "assume"
    return Scope(number, node, names, function, None, is_authors(function), overflow)


def set_variable(flow: Flow, scope: Scope, name: str, value: Value, former: Value | None = None) -> None:
    flow.write((scope.number, name), value)
    key = (scope.number, FORMER + name)
    of_kit = isinstance(value.kind, ViewOf) and not shapes.is_pythonic(value.kind.shape)
    if of_kit and name in definitions.names_stored_whole(scope.node):
        flow.write(key, former or value)
    else:
        flow.variables.pop(key, None)


def run_frame(flow: Flow, frame: Frame, given: Mapping[str, Value]) -> Value:
    node = frame.scope.node
    flow.frame = frame
    flow.open_frames.append(frame)
    flow.forget([frame])
    for name, value in given.items():
        set_variable(flow, frame.scope, name, value)
    if isinstance(node, ast.Lambda):
        flow.follow(frame.returns, lambda: flow.translate(node.body))
    else:
        flow.follow(frame.returns, lambda: flow.run(node.body))
    kept = any(is_local(each.value.kind) for each in frame.returns)  # Its result may reach its variables.
    exits = []
    for each in frame.returns:
        flow.variables = each.variables
        flow.forget(() if kept else [frame])
        exits.append(Exit(each.block, flow.variables, each.value))
    return flow.merge(exits)


def in_place(flow: Flow, function: Any, given: Mapping[str, Value], on_yield: Any = None) -> Value:
    """Translate a function's body where it is called."""
    outer, depth = flow.frame, len(flow.open_frames)
    if depth > 60:
        raise Uncompiled(
            "a generator, or a function that is given another, calls itself. Use a list and a loop"
        )
    scope = scope_for(flow, function, flow.place(node_of(function)))
    try:
        return run_frame(flow, Frame(scope, depth, on_yield), given)
    finally:
        flow.frame = outer
        del flow.open_frames[depth:]
