"""Restating everyday Python that Numba cannot compile: generators, `key=`, messages with f-strings.

A comprehension becomes a function of its own, with plain loops. Line numbers are kept, for the errors.
"""

import ast
import linecache
import os
import types
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from sim.compiler import reach, substitutes

DEEPEST = 2000  # Past Python's own limit, and far short of a thread's stack, whose overflow is fatal.

# What comes before a comprehension's loops, inside them and after them.
_LOOPS = {
    "list": ("_found = []", "_found.append(({}))", "return _found"),
    "sum": ("_found = 0", "_found = _found + ({})", "return _found"),
    "any": ("", "if ({}): return True", "return False"),
    "all": ("", "if not ({}): return False", "return True"),
    "next": ("", "return ({})", "raise ValueError"),
}


def rewritten(function: Any) -> Any:
    """A function that does the same. One with no source to be found, or in a closure, is left as it is."""
    code = function.__code__
    if os.path.isfile(code.co_filename):  # It may have been edited since its lines were last read.
        linecache.cache.pop(code.co_filename, None)
    text = "".join(linecache.getlines(code.co_filename))
    if code.co_freevars or (definition := _definition(code, text)) is None:
        return function
    rewriter = _Rewriter(function)
    main = rewriter.visit(definition)
    if function.__globals__.get(code.co_name) is function and not function.__defaults__:
        rewriter.limit_recursion(main)
    space = function.__globals__ | substitutes.PARTS | {"_always": True}
    for each in rewriter.hoisted:
        space[each.name] = types.FunctionType(_compiled(each, code.co_filename), space)
    return types.FunctionType(_compiled(main, code.co_filename), space, None, function.__defaults__)


def _definition(code: types.CodeType, text: str) -> ast.FunctionDef | None:
    """The `def` in `text` that compiles to just this code, in its file or, as in a notebook, alone."""
    try:
        tree, whole = ast.parse(text), _functions_in(text)
    except SyntaxError:
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if min([node.lineno, *(each.lineno for each in node.decorator_list)]) == code.co_firstlineno:
                twins = [_compiled(node, ""), whole.get((code.co_name, code.co_firstlineno))]
                return node if reach.fingerprint(code) in map(reach.fingerprint, twins) else None
    return None


@lru_cache(maxsize=64)
def _functions_in(text: str) -> dict[tuple[str, int], types.CodeType]:
    module = compile(text, "", "exec", dont_inherit=True, optimize=0)
    return {(each.co_name, each.co_firstlineno): each for each in reach.codes_in(module)}


def _compiled(definition: ast.FunctionDef, file: str) -> types.CodeType:
    module = compile(ast.Module([definition], []), file, "exec", dont_inherit=True, optimize=0)
    return next(each for each in reach.codes_in(module) if each.co_name == definition.name)


def _parsed(text: str, where: Any) -> Any:
    statement = ast.parse(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, where)
    return statement


def _names(node: ast.AST, context: type = ast.Load) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and type(each.ctx) is context}


class _Rewriter(ast.NodeTransformer):
    def __init__(self, function: Any) -> None:
        self.function, self.count = function, 0
        self.hoisted: list[ast.FunctionDef] = []
        self.locals: set[str] = set()
        self.unmovable = {function.__name__}  # It cannot pass on an inner function, or recur through another.

    def _fresh(self) -> str:
        self.count += 1
        return f"_part{self.count}"

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outer, code = self.locals, _compiled(node, "")
        self.locals = {*outer, *code.co_varnames, *code.co_cellvars}
        self.unmovable |= {each.name for each in ast.walk(node) if isinstance(each, ast.FunctionDef)}
        for each in ast.walk(node):
            if isinstance(each, ast.Assign) and isinstance(each.value, ast.Lambda):
                self.unmovable |= _names(each, ast.Store)
        _settle_lists(node)
        node.body = [self.visit(statement) for statement in node.body]
        self.locals = outer
        return node

    def visit_Lambda(self, node: ast.AST) -> ast.AST:
        return node

    # A move that fails is repeated as plain Python, so compiled code needs no message.
    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        node.msg = None
        return self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return _parsed("raise ValueError", node)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        """Numba loses the value of `:=`, unless it arrives by a branch."""
        value = ast.unparse(self.visit(node.value))
        return _parsed(f"({node.target.id} := ({value}) if _always else ({value}))", node).value

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> ast.AST:
        return self._hoist(node, "list") or node

    visit_GeneratorExp = visit_ListComp

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        match node.value:
            case ast.Call(ast.Attribute(ast.Name(items), "sort"), [], [_, *_] as keywords):
                given = ", ".join(map(ast.unparse, keywords))
                return self.visit(_parsed(f"{items}[:] = sorted({items}, {given})", node))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Attribute(ast.Name(owner), "index"), [item]) if owner not in self.locals:
                if isinstance(self.function.__globals__.get(owner), list | tuple):
                    return self.visit(_parsed(f"_index_of({owner}, {ast.unparse(item)})", node).value)
        name = node.func.id if isinstance(node.func, ast.Name) else ""
        if name in self.locals or name in self.function.__globals__:
            return self.generic_visit(node)
        keywords = {each.arg: each.value for each in node.keywords}
        match name, node.args:
            case ("sum" | "any" | "all" | "next", [ast.GeneratorExp() as items]) if not keywords:
                return self._hoist(items, name) or node
            case "next", [ast.GeneratorExp() as items, default]:
                return self._hoist(items, name, default) or node
            case ("max" | "min" | "sorted", [_, *_]) if keywords.keys() & {"key", "default"}:
                return self.visit(_parsed(self._by_key(name, node.args, keywords), node).value)
            case "enumerate", [_] if "start" in keywords:
                node.args, node.keywords = [*node.args, keywords["start"]], []
            case "zip", _:
                node.keywords = []
        return self.generic_visit(node)

    def _by_key(self, name: str, arguments: list[ast.expr], keywords: dict[Any, ast.expr]) -> str:
        items = ", ".join(map(ast.unparse, arguments))
        match keywords.get("key"):
            case ast.Lambda(ast.arguments(args=[argument]), body):
                item, key = argument.arg, ast.unparse(body)
            case other:
                item, key = "_item", f"({ast.unparse(other)})(_item)" if other else "_item"
        pairs = f"[(({key}), {item}) for {item} in ({items})]"
        if name == "sorted":
            return f"_in_order({pairs}, {ast.unparse(keywords.get('reverse', ast.Constant(False)))})"
        if "default" not in keywords:
            return f"_first_best({pairs}, {name == 'max'})"
        return f"_first_best_or({pairs}, {name == 'max'}, {ast.unparse(keywords['default'])})"

    def _hoist(self, node: Any, kind: str, default: ast.expr | None = None) -> ast.expr | None:
        """A call to a new function that runs this comprehension."""
        if _names(node) & self.unmovable or any(isinstance(each, ast.NamedExpr) for each in ast.walk(node)):
            return None
        # Python itself says which local variables it uses.
        probe = compile(f"lambda {', '.join(self.locals)}: lambda: ({ast.unparse(node)})", "", "eval")
        given = list(list(reach.codes_in(probe))[2].co_freevars)
        before, inside, after = _LOOPS[kind]
        steps = [*_steps(node), inside.format(ast.unparse(node.elt))]
        body = [before, *(" " * depth + step for depth, step in enumerate(steps))]
        body.append("return _default" if default else after)
        name = self._fresh()
        head = f"def {name}({', '.join(given + ['_default'] * bool(default))}):"
        outer, self.locals = self.locals, set()
        self.hoisted.append(self.visit(_parsed("\n ".join([head, *body]), node)))
        self.locals = outer
        call = _parsed(f"{name}({', '.join(given)})", node).value
        call.args += [self.visit(default)] if default else []
        return call

    def limit_recursion(self, main: ast.FunctionDef) -> None:
        """Make a function that calls itself count its depth."""
        calls = [each for each in ast.walk(main) if isinstance(each, ast.Call)]
        calls = [each for each in calls if isinstance(each.func, ast.Name) and each.func.id == main.name]
        if not calls:
            return
        name, given = self._fresh(), ", ".join(each.arg for each in main.args.args)
        for call in calls:
            call.func = _parsed(name, call).value
            call.args.insert(0, _parsed("_depth + 1", call).value)
        counting = _parsed(f"def {name}(_depth, {given}):\n if _depth > {DEEPEST}: raise ValueError", main)
        counting.body += main.body
        self.hoisted.append(counting)
        main.body = [_parsed(f"return {name}(0, {given})", main)]


def _settle_lists(function: ast.FunctionDef) -> None:
    """Numba learns what an empty list holds only if something is appended to that very one."""
    made: dict[str, bool] = {}  # Those that are surely lists by now, and whether each began with items.
    for statement in function.body:
        for node in ast.walk(statement):
            for block in (getattr(node, part, None) for part in ("body", "orelse")):
                if isinstance(block, list):
                    block[:] = [_settled(each, made) for each in block]
        function.body[function.body.index(statement)] = _settled(statement, made)
        match statement:
            case ast.Assign([ast.Name(name)], ast.List() | ast.ListComp() as items):
                made[name] = made.get(name, False) or getattr(items, "elts", None) != []
            case ast.Assign([ast.Name(name)]):
                made.pop(name, None)


def _settled(statement: ast.stmt, made: dict[str, bool]) -> ast.stmt:
    match statement:
        case ast.Assign([ast.Name(name)], ast.List([])) if made.get(name):
            return _parsed(f"{name} = {name}[:0]", statement)
        case ast.AugAssign(ast.Name(name), ast.Add(), items) if name in made:
            return _parsed(f"{name}.extend({ast.unparse(items)})", statement)
    return statement


def _steps(comprehension: Any) -> Iterator[str]:
    for loop in comprehension.generators:
        yield f"for {ast.unparse(loop.target)} in ({ast.unparse(loop.iter)}):"
        yield from (f"if ({ast.unparse(test)}):" for test in loop.ifs)
