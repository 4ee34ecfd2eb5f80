"""The first stage: from a function to the syntax tree of its source, and the names that it binds."""

import ast
import inspect
import linecache
import os
import re
import types
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from sim.compiler import fingerprint
from sim.compiler.diagnostics import Uncompiled

Definition = ast.FunctionDef | ast.Lambda
Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp
_OWN_SCOPE = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_found: dict[tuple[str, types.CodeType], Definition] = {}


def definition_of(function: Any) -> Definition:
    """The `def` or `lambda` that compiles to just this function's code, so never that of a later edit."""
    code = function.__code__
    key = (code.co_filename, code)
    for afresh in (False, True):
        if key in _found:
            break
        if afresh and os.path.isfile(code.co_filename):
            linecache.cache.pop(code.co_filename, None)
        text = "".join(linecache.getlines(code.co_filename, function.__globals__))
        if node := _matching(code, text):
            _found[key] = node
    if key not in _found:
        raise Uncompiled(
            f"the source of {function.__name__} cannot be found as it was run. Keep it in a file"
        )
    return _found[key]


def _matching(code: types.CodeType, text: str) -> Definition | None:
    try:
        nodes, codes = _read(text)
    except (SyntaxError, ValueError):
        return None
    place = (code.co_name, code.co_firstlineno)
    candidates = nodes.get(place, [])
    if code in codes.get(place, ()):
        # Lambdas may share a line. Ours is the innermost whose body holds all that its code points to.
        return next((node for node in reversed(candidates) if _holds(node, code)), None)
    for node in candidates:  # A notebook compiles each statement alone, which may give other code.
        statement = node if isinstance(node, ast.stmt) else ast.copy_location(ast.Expr(node), node)
        if code in fingerprint.codes_in(compile(ast.Module([statement], []), "", "exec", dont_inherit=True)):
            return node
    return None


def _holds(node: Definition, code: types.CodeType) -> bool:
    if not isinstance(node, ast.Lambda):
        return True
    body = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    spans = [position for position in code.co_positions() if None not in position and position[3]]
    inside = [start <= (first, left) and (last, right) <= end for first, last, left, right in spans]
    return any(inside) and all(
        holds or span[2] == node.col_offset for holds, span in zip(inside, spans, strict=True)
    )


@lru_cache(maxsize=128)
def _read(text: str) -> tuple[dict[Any, list[Definition]], dict[Any, list[types.CodeType]]]:
    """A file's definitions and its compiled functions, each by its name and first line."""
    tree = ast.parse(text)
    if re.search(r"\.__\w*[^\W_]\b", text):
        _mangle_private_names(tree, "")
    nodes: dict[Any, list[Definition]] = {}
    codes: dict[Any, list[types.CodeType]] = {}
    for node in ast.walk(tree) if "lambda" in text else _statements(tree):
        if isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            nodes.setdefault((node.name, first), []).append(node)
        elif isinstance(node, ast.Lambda):
            nodes.setdefault(("<lambda>", node.lineno), []).append(node)
    for level in {0, -1} if not __debug__ else {0}:
        for code in fingerprint.codes_in(compile(text, "", "exec", dont_inherit=True, optimize=level)):
            codes.setdefault((code.co_name, code.co_firstlineno), []).append(code)
    return nodes, codes


def _mangle_private_names(node: ast.AST, owner: str) -> None:
    """Within a class, Python takes `self.__gold` for `self._Player__gold`."""
    if owner and isinstance(node, ast.Attribute) and node.attr[:2] == "__" != node.attr[-2:]:
        node.attr = f"_{owner}{node.attr}"
    for child in ast.iter_child_nodes(node):
        _mangle_private_names(child, node.name.lstrip("_") if isinstance(node, ast.ClassDef) else owner)


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    for part in ("body", "orelse", "finalbody", "handlers", "cases"):
        for inner in getattr(node, part, ()):
            yield inner
            yield from _statements(inner)


def within(node: ast.AST) -> Iterator[ast.AST]:
    """All that is inside a node, but not inside the functions that it defines."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, _OWN_SCOPE):
            yield from within(child)


@cache
def names_set_in(node: ast.AST) -> frozenset[str]:
    """The variables that a function, a loop or a pattern gives a value to."""
    nodes = list(within(node))
    loop_names = {
        id(name)
        for candidate in nodes
        if isinstance(candidate, ast.comprehension)
        for name in ast.walk(candidate.target)
    }
    found = set()
    for candidate in nodes:
        if (
            isinstance(candidate, ast.Name)
            and not isinstance(candidate.ctx, ast.Load)
            and id(candidate) not in loop_names
        ):
            found.add(candidate.id)
        elif isinstance(candidate, ast.arg):
            found.add(candidate.arg)
        elif isinstance(candidate, ast.alias):
            found.add(candidate.asname or candidate.name.partition(".")[0])
        elif isinstance(name := getattr(candidate, "name", None) or getattr(candidate, "rest", None), str):
            found.add(name)
    outer = {
        name
        for candidate in nodes
        if isinstance(candidate, ast.Global | ast.Nonlocal)
        for name in candidate.names
    }
    return frozenset(found - outer)


@cache
def names_read_in(node: ast.AST) -> frozenset[str]:
    return frozenset(inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name))


@cache
def free_names_in(node: ast.AST) -> frozenset[str]:
    """The variables that a function, or an expression, takes from around it."""
    if isinstance(node, ast.Name):
        return frozenset([node.id])
    names = frozenset[str]().union(*map(free_names_in, ast.iter_child_nodes(node)))
    if loops := getattr(node, "generators", None):
        return names.difference(*(names_read_in(loop.target) for loop in loops)) | free_names_in(
            loops[0].iter
        )
    return names - names_set_in(node) if isinstance(node, ast.FunctionDef | ast.Lambda) else names


@cache
def names_stored_whole(node: ast.AST) -> frozenset[str]:
    """The variables that are assigned to a field or an item, as `spare` is in `state.deck = spare`."""
    stores = (
        inner for inner in within(node) if isinstance(inner, ast.Assign) and isinstance(inner.value, ast.Name)
    )
    return frozenset(store.value.id for store in stores if not isinstance(store.targets[0], ast.Name))  # type: ignore[attr-defined]


@cache
def constant_set(node: ast.Set) -> frozenset[Any]:
    return frozenset(ast.literal_eval(node))


@cache
def is_generator(node: Definition) -> bool:
    return any(isinstance(inner, ast.Yield | ast.YieldFrom) for inner in within(node))


@cache
def signature_of(node: Definition) -> inspect.Signature:
    """Its parameters. Those that have a default have None here."""
    given, kinds = node.args, inspect.Parameter
    positional = [*given.posonlyargs, *given.args]
    found = []
    for place, parameter in enumerate(positional):
        kind = kinds.POSITIONAL_ONLY if parameter in given.posonlyargs else kinds.POSITIONAL_OR_KEYWORD
        required = place < len(positional) - len(given.defaults)
        found.append(kinds(parameter.arg, kind, default=kinds.empty if required else None))
    if given.vararg:
        found.append(kinds(given.vararg.arg, kinds.VAR_POSITIONAL))
    for parameter, default in zip(given.kwonlyargs, given.kw_defaults, strict=True):
        found.append(kinds(parameter.arg, kinds.KEYWORD_ONLY, default=None if default else kinds.empty))
    if given.kwarg:
        found.append(kinds(given.kwarg.arg, kinds.VAR_KEYWORD))
    return inspect.Signature(found)


@cache
def as_generator(node: Comprehension) -> ast.FunctionDef:
    """A comprehension as Python itself runs it: a function that is given its first sequence, and yields."""
    item = ast.Tuple([node.key, node.value], ast.Load()) if isinstance(node, ast.DictComp) else node.elt
    body: list[ast.stmt] = [ast.Expr(ast.Yield(item))]
    for loop in reversed(node.generators):
        for test in reversed(loop.ifs):
            body = [ast.If(test, body, [])]
        items = ast.Name("_items", ast.Load()) if loop is node.generators[0] else loop.iter
        body = [ast.For(loop.target, items, body, [])]
    if outer := [inner.target.id for inner in within(node) if isinstance(inner, ast.NamedExpr)]:
        body.insert(0, ast.Nonlocal(outer))
    function: Any = ast.parse("def comprehension(_items): pass").body[0]
    function.body = body
    for made in (function, *function.args.args):
        ast.copy_location(made, node)
    return ast.fix_missing_locations(function)


@cache
def as_sifting(node: Comprehension) -> ast.ListComp | None:
    """For `[card for card in hand if card.cost < 3]`, a comprehension of each test's result and its card.

    It is None unless the last test reads only the item's fields, and so says nothing of what kind it is.
    """
    loop = node.generators[-1]
    if not isinstance(node, ast.ListComp) or not isinstance(node.elt, ast.Name) or len(loop.ifs) != 1:
        return None
    test = loop.ifs[0]
    *earlier, last = test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]
    parts = list(ast.walk(last))
    uses = [part for part in parts if isinstance(part, ast.Name) and part.id == node.elt.id]
    owners = [part.value for part in parts if isinstance(part, ast.Attribute)]
    if not uses or any(use not in owners for use in uses) or not isinstance(last, ast.Compare):
        return None
    loops = [*node.generators[:-1], ast.comprehension(loop.target, loop.iter, earlier, 0)]
    sifting = ast.ListComp(ast.Tuple([last, node.elt], ast.Load()), loops)
    return ast.fix_missing_locations(ast.copy_location(sifting, node))
