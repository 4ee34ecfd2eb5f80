"""Whether some code is sure to change nothing, so that the order in which it is run cannot matter."""

import ast
import builtins
import types
from typing import Any

from sim.compiler import definitions, fingerprint

_FUNCTIONS = set("abs all any bool divmod enumerate float int isinstance len list max min range".split())
_FUNCTIONS |= set("reversed round set sorted sum tuple zip".split())
_METHODS = set("count index get keys values items bit_count is_in startswith endswith".split())
_CHANGES = (ast.NamedExpr, ast.Global, ast.Nonlocal, ast.AugAssign)


def changes_nothing(node: ast.AST, scope: Any) -> bool:
    own: set[str] = set()
    function = scope.function
    while scope:
        own, scope = own | scope.names, scope.parent
    return _is_pure(node, function, own, {function})


def _is_pure(node: ast.AST, function: Any, own: set[str], seen: set[Any]) -> bool:
    """`own` are the names that are not globals. `seen` are the functions that are being looked into."""
    for inner in ast.walk(node):
        if isinstance(inner, _CHANGES):
            return False
        if isinstance(inner, ast.Attribute | ast.Subscript) and not isinstance(inner.ctx, ast.Load):
            return False
        if isinstance(inner, ast.Call):
            called = [inner.func, *(keyword.value for keyword in inner.keywords if keyword.arg == "key")]
            if not all(_calls_purely(callee, function, own, seen) for callee in called):
                return False
    return True


def _calls_purely(callee: ast.expr, function: Any, own: set[str], seen: set[Any]) -> bool:
    if isinstance(callee, ast.Attribute):
        return callee.attr in _METHODS
    if not isinstance(callee, ast.Name) or callee.id in own or callee.id in function.__code__.co_freevars:
        return isinstance(callee, ast.Lambda)
    result = function.__globals__.get(callee.id, getattr(builtins, callee.id, None))
    if not isinstance(result, types.FunctionType) or not fingerprint.is_ours(result):
        return callee.id in _FUNCTIONS and result is getattr(builtins, callee.id)
    if result in seen:
        return False
    node = definitions.definition_of(result)
    return _is_pure(node, result, set(definitions.names_set_in(node)), seen | {result})
