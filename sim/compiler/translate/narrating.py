"""`kit.tell` is left out with its arguments, so those must not be what moves the game on."""

import ast
import types
from collections.abc import Iterator
from typing import Any

from sim.compiler import definitions
from sim.compiler.diagnostics import Refusal
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import NONE, Value
from sim.compiler.translate import frames

CHANGES = "kit.tell is skipped in fast play, so it must not change anything. Do that on a line before it"
_CHANGERS = frozenset(
    "add append ask ask_all ask_some below chance choice clear discard draw draw_blind eliminate end_turn "
    "extend fill fraction insert move_to pop remove reverse roll sample shuffle sort take update win".split()
)


def left_out(builder: FunctionBuilder, call: ast.Call) -> Value:
    function = builder.frame.scope.function
    sets_variable = any(isinstance(inner, ast.NamedExpr) for inner in ast.walk(call))
    if sets_variable or _changes(call, function, set(), {function}):
        raise Refusal(CHANGES)
    return NONE


def _changes(node: ast.AST, function: Any, fresh: set[str], seen: set[Any]) -> bool:
    """Whether it plainly changes something that is not `fresh`. `check` finds the ways that are not plain."""
    for descendant in ast.walk(node):
        match descendant:
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                if _is_shared(descendant, fresh):
                    return True
            case ast.Call(ast.Attribute(owner, method)) if method in _CHANGERS and _is_shared(owner, fresh):
                return True
            case ast.Call(ast.Name(name)):
                result = function.__globals__.get(name)
                if (
                    isinstance(result, types.FunctionType)
                    and frames.is_authors(result)
                    and result not in seen
                ):
                    seen.add(result)
                    inner = definitions.definition_of(result)
                    if _changes(inner, result, set(_made_in(inner)), seen):
                        return True
    return False


def _is_shared(place: ast.expr, fresh: set[str]) -> bool:
    while isinstance(place, ast.Attribute | ast.Subscript):
        place = place.value
    return isinstance(place, ast.Name) and place.id not in fresh


def _made_in(function: ast.AST) -> Iterator[str]:
    """The variables that are given something new, and not just another name for a thing."""
    for node in ast.walk(function):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            pairs = [(target, node.value)]
            if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                pairs = list(zip(target.elts, node.value.elts, strict=False))
            for name, value in pairs:
                if isinstance(name, ast.Name) and not isinstance(
                    value, ast.Name | ast.Attribute | ast.Subscript
                ):
                    yield name.id
