"""Reading a game's code for signs that two names may come to hold one part of its state.

A field lies flat in the state's bytes, which is fastest, unless such an alias could be seen. The analysis is
flow-insensitive, and knows fields and functions by their names alone. So it errs toward keeping a field as an
object, which is always right. A *place* is a field's name, with `[]` for each index, as in `people[]`.
"""

import ast
import inspect
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from sim.compiler import definitions
from sim.compiler.diagnostics import Uncompiled
from sim.kit.annotations import ITEM, Usage
from sim.loading.source import Source

_REORDERING = ("sort", "reverse", "rotate", "shuffle", "swap", "fill")
_STORING = ("append", "appendleft", "insert", "setdefault", "extend")
_OF_HEAPS = ("heappush", "heappop", "heapify", "heapreplace", "heappushpop")
_OF_PILES = "add draw draw_blind take shuffle swap rotate fill move_to stock redeal".split()
_MAKING = frozenset(
    "Counter defaultdict dict set list tuple frozenset sorted range copy deepcopy fromkeys replace "
    "union intersection difference symmetric_difference".split()
)
_ALWAYS_NEW = ast.Constant | ast.BinOp | ast.Dict | ast.Set | ast.List | ast.Tuple
_COMPREHENSION = ast.DictComp | ast.SetComp | ast.ListComp
_MOST_INDICES = 4
_Function = ast.FunctionDef | ast.Lambda
_Variable = tuple[_Function, str]
_RESULT = "return"  # Stands for the variable that holds what a function gives.


def usage_in(source: Source) -> Usage:
    reading = _Reading(list(_functions_in(source)))
    return Usage(
        made=frozenset(reading.made),
        filled=frozenset(reading.filled),
        assigned=frozenset(reading.assigned),
        rebound=frozenset(reading.rebound),
        shared=frozenset(reading.shared | (reading.given & reading.assigned)),
        stored=frozenset(reading.stored & reading.assigned),
        heaps=frozenset(reading.heaps),
        piles=frozenset(reading.piles),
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


def _is_of_self(target: ast.expr) -> bool:
    return isinstance(target, ast.Attribute) and _name_of(target.value) == "self"


def _an_item_of(items: ast.expr) -> ast.expr:
    return ast.Subscript(items, ast.Constant(0))


def _pairs(target: ast.expr, value: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each single target of an assignment, with the expression that its value comes from."""
    if not isinstance(target, ast.Tuple | ast.List):
        yield target, value
        return
    values = getattr(value, "elts", ())
    if len(values) != len(target.elts):
        values = [_an_item_of(value)] * len(target.elts)
    for part, given in zip(target.elts, values, strict=True):
        yield from _pairs(part, given)


def _assignments(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) and node.value:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        for target in targets:  # In a chain, the value has another name, as that of a walrus has.
            yield from _pairs(target, node.value if len(targets) == 1 else ast.NamedExpr(target, node.value))  # type: ignore[arg-type]
    elif isinstance(node, ast.For | ast.comprehension):
        loop = node.iter
        if isinstance(loop, ast.Call) and _name_of(loop.func) in ("zip", "enumerate"):
            counters = [ast.Constant(0)] * (_name_of(loop.func) == "enumerate")
            yield from _pairs(node.target, ast.Tuple([*counters, *map(_an_item_of, loop.args)]))
        else:
            yield from _pairs(node.target, _an_item_of(loop))
    elif isinstance(node, ast.Call) and _name_of(node.func) == "setattr" and len(node.args) == 3:
        if isinstance(node.args[1], ast.Constant):
            yield ast.Attribute(node.args[0], str(node.args[1].value)), node.args[2]


def _branches(node: ast.AST) -> list[ast.expr]:
    """The expressions of which this one gives one or another."""
    if isinstance(node, ast.IfExp):
        return [node.body, node.orelse]
    return node.values if isinstance(node, ast.BoolOp) else []


class _Reading:
    """`Usage` says what each set means."""

    def __init__(self, functions: list[_Function]) -> None:
        self.made: set[str] = set()
        self.filled: set[str] = set()
        self.assigned: set[str] = set()
        self.rebound: set[str] = set()
        self.shared: set[str] = set()
        self.given: set[str] = set()  # The places whose values are assigned to others.
        self.stored: set[str] = set()
        self.heaps: set[str] = set()
        self.piles: set[str] = set()
        self._nodes = {function: list(ast.walk(function)) for function in functions}
        self._named: dict[str, list[tuple[_Function, ast.FunctionDef]]] = defaultdict(list)
        for function, nodes in self._nodes.items():
            for node in nodes:
                if isinstance(node, ast.FunctionDef):
                    self._named[node.name].append((function, node))
        self._places: dict[_Variable, set[str]] = defaultdict(set)  # Those that each variable may name.
        self._bindings = [binding for function in functions for binding in self._bindings_in(function)]
        is_settled = False
        while not is_settled:
            is_settled = True
            for variable, function, value in self._bindings:
                if more := self._places_of(function, value) - self._places[variable]:
                    self._places[variable] |= more
                    is_settled = False
        for function in functions:
            self._read(function)

    def _bindings_in(self, function: _Function) -> Iterator[tuple[_Variable, _Function, ast.expr]]:
        """Each variable that it sets, its own or a callee's, with the expression that gives the value."""
        for node in self._nodes[function]:
            for target, value in _assignments(node):
                if isinstance(target, ast.Name):
                    yield (function, target.id), function, value
            if isinstance(node, ast.Return) and node.value:
                yield (function, _RESULT), function, node.value
            if isinstance(node, ast.Call):
                for outer, callee in self._named.get(_name_of(node.func), ()):
                    names = [parameter.arg for parameter in callee.args.args if parameter.arg != "self"]
                    keywords = [(keyword.arg or "", keyword.value) for keyword in node.keywords]
                    for name, value in (*zip(names, node.args, strict=False), *keywords):
                        yield (outer, name), function, value

    def _places_of(self, function: _Function, node: ast.AST) -> set[str]:
        """Those that an expression may be."""
        match node:
            case ast.Attribute(attr=name):
                return {name}
            case ast.Name(id=name):
                return set(self._places[function, name])
            case ast.NamedExpr(value=value):
                return self._places_of(function, value)
            case ast.Subscript(items, index) if not isinstance(index, ast.Slice):
                counts = {1, len(getattr(index, "elts", [index]))}  # `grid[x, y]` is `grid[x][y]`.
                inner = {place + ITEM * n for place in self._places_of(function, items) for n in counts}
                return {place for place in inner if place.count(ITEM) <= _MOST_INDICES}
            case ast.Call(callee):
                callees = self._named.get(_name_of(callee), ())
                return {place for outer, _ in callees for place in self._places[outer, _RESULT]}
        return {place for branch in _branches(node) for place in self._places_of(function, branch)}

    def _read(self, function: _Function) -> None:
        stored_at_once = set()
        for node in self._nodes[function]:
            for target, value in _assignments(node):
                if not isinstance(target, ast.Name):
                    stored_at_once |= set() if _is_of_self(target) else {value}
                    self._assignment(function, target, value)
            if isinstance(node, ast.Call):
                self._call(function, node)
                self.made |= set() if node in stored_at_once else {_name_of(node.func)}

    def _assignment(self, function: _Function, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice):
            target, value = _an_item_of(target.value), _an_item_of(value)
        places = self._places_of(function, target)
        self.assigned |= places
        callee = _name_of(value.func) if isinstance(value, ast.Call) else ""
        if callee == "replace":
            self.filled.add(callee)
        elif not callee[:1].isupper():
            self.rebound |= places
        if not self._is_new(function, value):
            self.shared |= places
            self.given |= self._places_of(function, value)
        if isinstance(target, ast.Subscript) or _is_of_self(target):
            self._store(function, value)

    def _store(self, function: _Function, value: ast.expr) -> None:
        self.stored |= self._places_of(function, value)
        for item in getattr(value, "elts", ()):
            self._store(function, item)

    def _is_new(self, function: _Function, value: ast.expr, within: tuple[_Variable, ...] = ()) -> bool:
        """Whether nothing else goes on naming it. A global counts as new, since play cannot change it."""
        if isinstance(value, ast.Call):
            results = [(outer, _RESULT) for outer, _ in self._named.get(_name_of(value.func), ())]
            if results:
                return all(self._holds_only_new(result, within) for result in results)
            return _name_of(value.func) in _MAKING or _name_of(value.func)[:1].isupper()
        if isinstance(value, ast.Name):
            arguments = (node.arg for node in self._nodes[function] if isinstance(node, ast.arg))
            if value.id in arguments:
                return False
            is_global = not any(variable == (function, value.id) for variable, _, _ in self._bindings)
            return is_global or (
                self._holds_only_new((function, value.id), within) and self._is_let_go(function, value)
            )
        if isinstance(value, ast.Subscript):
            return isinstance(value.slice, ast.Slice)
        if branches := _branches(value):
            return all(self._is_new(function, branch, within) for branch in branches)
        return isinstance(value, _ALWAYS_NEW | _COMPREHENSION)

    def _holds_only_new(self, variable: _Variable, within: tuple[_Variable, ...]) -> bool:
        values = ((function, value) for bound, function, value in self._bindings if bound == variable)
        return variable not in within and all(self._is_new(*value, (*within, variable)) for value in values)

    def _is_let_go(self, function: _Function, last: ast.Name) -> bool:
        """Whether this is a variable's last use, and the only one that passes its value on."""
        nodes = self._nodes[function]
        uses = {node for node in nodes if isinstance(node, ast.Name) and node.id == last.id} - {last}
        settings = {use for use in uses if isinstance(use.ctx, ast.Store)}
        owners = {node.value for node in nodes if isinstance(node, ast.Attribute | ast.Subscript)}
        loops = [set(ast.walk(node)) for node in nodes if isinstance(node, ast.For | ast.While)]
        is_repeated = any(last in loop and not settings <= loop for loop in loops)
        is_earlier = all(use.lineno < last.lineno for use in uses)
        return is_earlier and uses <= settings | owners and not is_repeated

    def _call(self, function: _Function, call: ast.Call) -> None:
        name = _name_of(call.func)
        if name in _OF_PILES and isinstance(call.func, ast.Attribute):
            self.piles |= self._places_of(function, call.func.value)
        if name in _REORDERING:
            for subject in (getattr(call.func, "value", call.func), *call.args[:1]):
                self.rebound |= self._places_of(function, _an_item_of(subject))
                self.shared |= self._places_of(function, _an_item_of(subject))
        elif name in _STORING and call.args:
            self._store(function, call.args[-1])
        elif name in _OF_HEAPS and call.args:
            self.heaps |= self._places_of(function, call.args[0])
        elif name[:1].isupper() and name not in _MAKING:
            for argument in call.args:
                self._store(function, argument)
                self.filled |= set() if self._is_new(function, argument) else {name}
            for keyword in call.keywords:
                self._store(function, keyword.value)
                if not self._is_new(function, keyword.value):
                    self.shared.add(keyword.arg or "")
                    self.rebound.add(keyword.arg or "")
