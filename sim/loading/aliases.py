"""Reading a game's code for signs that two names may come to hold one part of its state.

A field lies flat in the state's bytes, which is fastest, unless such an alias could be seen. The signs go by
names alone, so they err toward keeping a field as an object, which is always right.
"""

import ast
import inspect
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from sim.compiler import definitions
from sim.compiler.diagnostics import Uncompiled
from sim.kit.annotations import Usage
from sim.loading.source import Source

_REORDERING = ("sort", "reverse", "rotate", "shuffle", "swap", "fill")
_STORING = ("append", "appendleft", "insert", "setdefault")
_OF_HEAPS = ("heappush", "heappop", "heapify", "heapreplace", "heappushpop")
_Function = ast.FunctionDef | ast.Lambda


def usage_in(source: Source) -> Usage:
    functions = list(_functions_in(source))
    reading = _Reading(functions)
    for function in functions:
        reading.read(function)
    return Usage(
        made=frozenset(reading.made),
        assigned=frozenset(reading.assigned),
        rebound=frozenset(reading.rebound),
        shared=frozenset(reading.shared),
        stored=frozenset(reading.stored & reading.assigned),
        heaps=frozenset(reading.heaps),
    )


def _functions_in(source: Source) -> Iterator[_Function]:
    """Those that lie within no other."""
    waiting: list[ast.AST] = [ast.parse(text) for text in source.texts.values()]
    for thing in () if waiting else list(vars(source.module).values()):  # A notebook has no file.
        for member in vars(thing).values() if isinstance(thing, type) else [thing]:
            if inspect.isfunction(member) and member.__globals__ is vars(source.module):
                with suppress(Uncompiled):
                    waiting.append(definitions.definition_of(member))
    while waiting:
        if isinstance(node := waiting.pop(), _Function):
            yield node
        else:
            waiting += ast.iter_child_nodes(node)


def _name_of(node: ast.AST) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _pairs(target: ast.expr, value: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each single target of an assignment, with the expression that its value comes from."""
    if not isinstance(target, ast.Tuple | ast.List):
        yield target, value
        return
    values = getattr(value, "elts", ())
    unknown = [ast.Subscript(value, ast.Constant(0))] * len(target.elts)
    for each, given in zip(target.elts, values if len(values) == len(target.elts) else unknown, strict=True):
        yield from _pairs(each, given)


def _assignments(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) and node.value:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        for target in targets:
            yield from _pairs(target, node.value if len(targets) == 1 else ast.Subscript(node.value, target))
    elif isinstance(node, ast.Call) and _name_of(node.func) == "setattr" and len(node.args) == 3:
        if isinstance(node.args[1], ast.Constant):
            yield ast.Attribute(node.args[0], str(node.args[1].value)), node.args[2]


class _Reading:
    """`Usage` says what each set means."""

    def __init__(self, functions: list[_Function]) -> None:
        self.made: set[str] = set()
        self.assigned: set[str] = set()
        self.rebound: set[str] = set()
        self.shared: set[str] = set()
        self.stored: set[str] = set()
        self.heaps: set[str] = set()
        self._nodes = {function: list(ast.walk(function)) for function in functions}
        self._fields: dict[str, set[str]] = defaultdict(set)  # Those that each variable may name.
        parameters = {
            function.name: [each.arg for each in function.args.args if each.arg != "self"]
            for function in functions
            if isinstance(function, ast.FunctionDef)
        }
        bindings = []
        for node in (node for nodes in self._nodes.values() for node in nodes):
            bindings += [(each.id, value) for each, value in _assignments(node) if isinstance(each, ast.Name)]
            if isinstance(node, ast.Call):
                bindings += zip(parameters.get(_name_of(node.func), ()), node.args, strict=False)
        bindings = [(name, value) for name, value in bindings if _name_of(value)]
        while any(not self._named_by(value) <= self._fields[name] for name, value in bindings):
            for name, value in bindings:
                self._fields[name] |= self._named_by(value)

    def _named_by(self, node: ast.AST) -> set[str]:
        """The fields that an expression may be, or may be an item of."""
        if isinstance(node, ast.Subscript):
            return self._named_by(node.value)
        return {node.attr} if isinstance(node, ast.Attribute) else set(self._fields[_name_of(node)])

    def read(self, function: _Function) -> None:
        stored_at_once = set()
        for node in self._nodes[function]:
            for target, value in _assignments(node):
                if not isinstance(target, ast.Name):
                    stored_at_once.add(value)
                    self._assignment(function, target, value)
            if isinstance(node, ast.Call):
                self._call(node)
                self.made |= set() if node in stored_at_once else {_name_of(node.func)}

    def _assignment(self, function: _Function, target: ast.expr, value: ast.expr) -> None:
        fields = self._named_by(target)
        self.assigned |= fields
        callee = _name_of(value.func) if isinstance(value, ast.Call) else ""
        if not (callee[:1].isupper() or callee == "replace"):
            self.rebound |= fields
        if isinstance(target, ast.Subscript) and isinstance(value, ast.Attribute):
            self.stored.add(value.attr)
        if isinstance(target, ast.Attribute) and self._has_another_name(function, value):
            self.shared |= fields | self._named_by(value)

    def _has_another_name(self, function: _Function, value: ast.expr) -> bool:
        """False for what is new, for a global, and for a variable that is made here and then let go."""
        if not isinstance(value, ast.Name):
            return isinstance(value, ast.Attribute | ast.Subscript)
        if value.id not in definitions.names_set_in(function):
            return False
        uses = [node for node in self._nodes[function] if isinstance(node, ast.Name) and node.id == value.id]
        is_given = not any(isinstance(use.ctx, ast.Store) for use in uses)
        return is_given or bool(self._fields[value.id]) or any(use.lineno > value.lineno for use in uses)

    def _call(self, call: ast.Call) -> None:
        name = _name_of(call.func)
        if name in _REORDERING:
            for subject in (getattr(call.func, "value", call.func), *call.args[:1]):
                self.rebound |= self._named_by(subject)
        elif name in _STORING and call.args and isinstance(call.args[-1], ast.Attribute):
            self.stored.add(call.args[-1].attr)
        elif name in _OF_HEAPS and call.args:
            self.heaps |= self._named_by(call.args[0])
