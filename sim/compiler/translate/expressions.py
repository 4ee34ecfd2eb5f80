"""Expressions, and conditions, which also learn what kind a variable has on each way out."""

import ast
import builtins
import operator
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from sim.compiler import definitions, library
from sim.compiler.diagnostics import NUMBAS_RULES, Mismatch, Refusal, Uncompiled
from sim.compiler.model import cases
from sim.compiler.model.function_builder import Exit, Flow, Scope, Unreachable, translates
from sim.compiler.model.types import (
    BOOL,
    FALSE,
    NONE,
    UNKNOWN,
    UNSET,
    Chosen,
    Closure,
    Either,
    Fixed,
    ListOf,
    Value,
    alternatives,
    class_of,
    fixed,
    parts_of,
    tuple_of,
)
from sim.compiler.translate import (
    built_ins,
    calls,
    comparing,
    frames,
    lanes,
    lists,
    loops,
    members,
    narrating,
    numbers,
    operators,
    purity,
)
from sim.kit import narration
from sim.text import names

OPERATIONS = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv"},
    **{ast.Mod: "mod", ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift", ast.MatMult: "matmul"},
    **{ast.BitAnd: "and_", ast.BitOr: "or_", ast.BitXor: "xor"},
}
_UNARY = {ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"}
_TESTS = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
_KEEP_LOW_BITS = (ast.Add, ast.Sub, ast.Mult, ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift)
_HEEDLESS = {Fixed(each) for each in (any, all, sum, min, max, sorted, len, set, frozenset)}  # Of order.
Ways = tuple[list[Exit], list[Exit]]  # Where a condition holds, and where it does not.


@translates(ast.Constant)
def _constant(flow: Flow, node: ast.Constant) -> Value:
    return fixed(node.value)


def scope_of(flow: Flow, name: str) -> Scope | None:
    scope: Scope | None = flow.frame.scope
    while scope and name not in scope.names:
        scope = scope.parent
    return scope


@translates(ast.Name)
def _name(flow: Flow, node: ast.Name) -> Value:
    name = node.id
    if scope := scope_of(flow, name):
        return variable(flow, (scope.number, name))
    function = flow.frame.scope.function
    if name in function.__code__.co_freevars:
        return fixed(function.__closure__[function.__code__.co_freevars.index(name)].cell_contents)
    if name in function.__globals__:
        if flow.frame.scope.is_authors:
            calls.refuse_chance(function.__globals__[name])
        return fixed(function.__globals__[name])
    if hasattr(builtins, name):
        return fixed(getattr(builtins, name))
    hint = names.suggest(name, [*flow.frame.scope.names, *function.__globals__, *vars(builtins)])
    raise Refusal(f"there is nothing called {name!r}. {hint}".strip())


def variable(flow: Flow, key: tuple[int, str]) -> Value:
    value = flow.read(key)
    if value.kind is UNSET:
        if not flow.frame.scope.is_authors:
            flow.fail()  # A later round of one of the library's loops sets it.
        raise Mismatch(f"{key[1]} is read here before it is set")
    if isinstance(value.kind, Either) and flow.in_numba:
        if {int, np.uint64} <= set(map(class_of, value.kind.alternatives)):
            raise Uncompiled(NUMBAS_RULES)  # It would make both into fractions.
    if UNSET not in alternatives(value.kind):
        return value
    which, *held = value.items
    unset = value.kind.alternatives.index(UNSET)
    if flow.world.checked:
        flow.check(flow.body.compare("ne", which.part, unset))
    del held[unset]
    if len(held) == 1:
        value = held[0]
    else:
        after = flow.body.emit("i64", f"zext i1 {flow.body.compare('sgt', which.part, unset)} to i64")
        value = Value(
            Either(tuple(each.kind for each in held)),
            (flow.body.whole("sub", which.part, after), *parts_of(held)),
        )
    flow.write(key, value)
    return value


@translates(ast.Attribute)
def _attribute(flow: Flow, node: ast.Attribute) -> Value:
    return members.attribute(flow, flow.translate(node.value), node.attr)


@translates(ast.Subscript)
def _subscript(flow: Flow, node: ast.Subscript) -> Value:
    items = flow.translate(node.value) if isinstance(node.slice, ast.Slice) else read_only(flow, node.value)
    return operators.index(flow, items, flow.translate(node.slice))


@translates(ast.Slice)
def _slice(flow: Flow, node: ast.Slice) -> Value:
    parts = [flow.translate(each) if each else NONE for each in (node.lower, node.upper, node.step)]
    if all(each.is_fixed for each in parts):
        return cases.fold(flow, slice, *parts)
    return tuple_of(parts, library.Slice)


def read_only(flow: Flow, node: ast.expr) -> Value:
    """A list that is written out only to be looked through need not be made."""
    if isinstance(node, ast.List) and not _has_star(node.elts):
        return tuple_of([flow.translate(each) for each in node.elts])
    if isinstance(node, ast.Set) and all(isinstance(each, ast.Constant) for each in node.elts):
        return fixed(definitions.constant_set(node))
    if isinstance(node, ast.Dict) and all(isinstance(key, ast.Constant) for key in node.keys):
        keys = [key.value for key in node.keys]  # type: ignore[union-attr]
        if all(type(key) in (int, str) for key in keys):
            values = [flow.translate(each) for each in node.values]
            return calls.known_dict(flow, dict(zip(keys, values, strict=True)))
    return flow.translate(node)


def _has_star(nodes: list[ast.expr]) -> bool:
    return any(isinstance(each, ast.Starred) for each in nodes)


def keep_low_bits(flow: Flow, node: ast.expr) -> None:
    """Only the low 64 bits of this will be used, so the sums and products in it may wrap."""
    flow.wrapping.update(_keeping_low_bits(node))


def _keeping_low_bits(node: ast.expr) -> Iterator[ast.expr]:
    """The operators at the top of an expression whose low bits depend only on those of their operands."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, _KEEP_LOW_BITS):
        yield node
        yield from _keeping_low_bits(node.left)
        if not isinstance(node.op, ast.LShift):
            yield from _keeping_low_bits(node.right)
    elif isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.Not):
        yield node
        yield from _keeping_low_bits(node.operand)


def _masks(flow: Flow, node: ast.BinOp) -> bool:
    """Whether it is `& MASK` or `% 2**k`, which keeps fewer than 64 bits."""
    simple = (ast.Constant, ast.Name, ast.BinOp, ast.operator, ast.Load)
    if not isinstance(node.op, ast.BitAnd | ast.Mod) or not isinstance(node.left, ast.BinOp):
        return False
    if not all(
        isinstance(each, simple) and not scope_of(flow, getattr(each, "id", ""))
        for each in ast.walk(node.right)
    ):
        return False
    mask = flow.translate(node.right)
    if not mask.is_fixed or type(mask.kind.value) is not int:
        return False
    number = mask.kind.value
    return (
        0 <= number < 2**63
        if isinstance(node.op, ast.BitAnd)
        else 0 < number <= 2**63 and number.bit_count() == 1
    )


@translates(ast.BinOp)
def _binary(flow: Flow, node: ast.BinOp) -> Value:
    if flow.frame.scope.overflow == "test" and _masks(flow, node):
        keep_low_bits(flow, node.left)
    return operators.binary(
        flow, OPERATIONS[type(node.op)], flow.translate(node.left), flow.translate(node.right)
    )


@translates(ast.UnaryOp)
def _unary(flow: Flow, node: ast.UnaryOp) -> Value:
    value = flow.translate(node.operand)
    if isinstance(node.op, ast.Not):
        return comparing.negated(flow, comparing.truth(flow, value))
    return operators.unary(flow, _UNARY[type(node.op)], value)


@translates(ast.BoolOp)
def _either(flow: Flow, node: ast.BoolOp) -> Value:
    exits: list[Exit] = []
    for operand in node.values[:-1]:
        is_test = isinstance(operand, ast.Compare) and isinstance(operand.ops[0], ast.Is | ast.IsNot)
        ways = (
            condition(flow, operand) if is_test else narrowing(flow, operand, partial(comparing.truth, flow))
        )
        yes, no = (
            [
                each._replace(value=fixed(holds)) if is_test or each.value.kind is BOOL else each
                for each in way
            ]
            for way, holds in zip(ways, (True, False), strict=True)
        )
        exits += yes if isinstance(node.op, ast.Or) else no
        if not (onward := no if isinstance(node.op, ast.Or) else yes):
            break
        flow.merge([each._replace(value=NONE) for each in onward])
    else:
        flow.follow(exits, lambda: flow.translate(node.values[-1]))
    return flow.merge(exits)


@translates(ast.IfExp)
def _conditional(flow: Flow, node: ast.IfExp) -> Value:
    exits: list[Exit] = []
    for starts, branch in zip(condition(flow, node.test), (node.body, node.orelse), strict=True):
        flow.after(starts, exits, partial(flow.translate, branch))
    return flow.merge(exits)


@translates(ast.Compare)
def _comparison(flow: Flow, node: ast.Compare) -> Value:
    sides = [flow.translate(node.left)]

    def link(test: ast.cmpop, right: ast.expr) -> Value:
        sides.append(
            read_only(flow, right) if isinstance(test, ast.In | ast.NotIn) else flow.translate(right)
        )
        found = _compared(flow, test, *sides[-2:])
        flow.body.current.tests_an_item |= isinstance(node.left, ast.Subscript)
        return found

    links = [partial(link, *each) for each in zip(node.ops, node.comparators, strict=True)]
    exits: list[Exit] = []
    for each in links[:-1]:
        yes, no = flow.fork(comparing.truth(flow, found := each()))
        exits += [way._replace(value=FALSE if found.kind is BOOL else found) for way in no]
        if not yes:
            break
        flow.merge(yes)
    else:
        flow.follow(exits, links[-1])
    return flow.merge(exits)


def _compared(flow: Flow, test: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(test, ast.Eq | ast.NotEq):
        for one, other in ((left.kind, right.kind), (right.kind, left.kind)):
            counts = (
                numbers.is_number(one) and not isinstance(one, Chosen | Either) and not comparing.is_word(one)
            )
            if counts and comparing.is_word(other) and flow.frame.scope.is_authors and one.slots:
                flow.note(
                    Mismatch(
                        "a number never equals a word. Declare the field as a str, or use the card's .name"
                    )
                )
    if type(test) in _TESTS:
        return comparing.by_operator(flow, _TESTS[type(test)], left, right)
    if isinstance(test, ast.In | ast.NotIn):
        found = operators.contains(flow, right, left)
    else:
        found = comparing.identical(flow, left, right)
    return comparing.negated(flow, found) if isinstance(test, ast.NotIn | ast.IsNot) else found


def condition(flow: Flow, node: ast.expr) -> Ways:
    try:
        yes, no = _condition(flow, node)
    except Unreachable:
        return [], []
    return [each._replace(value=NONE) for each in yes], [each._replace(value=NONE) for each in no]


def _condition(flow: Flow, node: ast.expr) -> Ways:
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            yes, no = condition(flow, operand)
            return no, yes
        case ast.BoolOp(operation, operands):
            settled: list[Exit] = []
            onward = [flow.leave()]
            for operand in operands:
                if onward:
                    flow.merge(onward)
                    yes, no = condition(flow, operand)
                    settled += yes if isinstance(operation, ast.Or) else no
                    onward = no if isinstance(operation, ast.Or) else yes
            return (settled, onward) if isinstance(operation, ast.Or) else (onward, settled)
        case ast.Compare(subject, [ast.Is() | ast.IsNot() as test], [ast.Constant(None)]):
            return narrowing(flow, subject, lambda value: _compared(flow, test, value, NONE))
        case ast.Call(ast.Name("isinstance") as function, [ast.Name() as subject, classes], []):
            if flow.translate(function) == fixed(isinstance) and (known := flow.translate(classes)).is_fixed:
                return narrowing(flow, subject, lambda value: built_ins.is_instance(flow, value, known))
    return narrowing(flow, node, partial(comparing.truth, flow))


def narrowing(flow: Flow, subject: ast.expr, test: Any) -> Ways:
    """Test each kind that the subject may have apart. Each way out has the subject as its value."""
    value = flow.translate(subject)
    named = subject.target if isinstance(subject, ast.NamedExpr) else subject
    scope = scope_of(flow, named.id) if isinstance(named, ast.Name) else None
    ways: Ways = [], []

    def test_one(each: Value) -> None:
        if scope and each is not value:
            flow.write((scope.number, named.id), each)  # type: ignore[attr-defined]
        for way, exits in zip(ways, flow.fork(test(each)), strict=True):
            way += [one._replace(value=each) for one in exits]
        raise Unreachable

    try:
        if isinstance(value.kind, Either):
            which, *held = value.items
            flow.switch(which.part, [([tag], partial(test_one, each)) for tag, each in enumerate(held)])
        else:
            test_one(value)
    except Unreachable:
        pass
    return ways


@translates(ast.NamedExpr)
def _named(flow: Flow, node: ast.NamedExpr) -> Value:
    value = flow.translate(node.value)
    frames.set_variable(flow, scope_of(flow, node.target.id), node.target.id, value)  # type: ignore[arg-type]
    return value


def _spread(flow: Flow, nodes: list[ast.expr]) -> list[Value]:
    """The values of a tuple or of a call, with each `*items` whose length is known put as its items."""
    values = []
    for node in nodes:
        if not isinstance(node, ast.Starred):
            values.append(flow.translate(node))
        elif (items := lists.known_items(starred := read_only(flow, node.value))) is not None:
            values += items
        else:
            values.append(starred if starred.kind is UNKNOWN else tuple_of([starred], library.Starred))
    return values


@translates(ast.List, ast.Set)
def _list(flow: Flow, node: ast.List | ast.Set | ast.Tuple) -> Value:
    if not _has_star(node.elts):
        made = lists.list_of(flow, [flow.translate(each) for each in node.elts])
    else:
        made = lists.new_list(flow)
        for each in node.elts:
            if isinstance(each, ast.Starred):
                loops.each(flow, flow.translate(each.value), partial(lists.append, flow, made))
            else:
                lists.append(flow, made, flow.translate(each))
    return calls.call(flow, set, made) if isinstance(node, ast.Set) else made


@translates(ast.Tuple)
def _tuple(flow: Flow, node: ast.Tuple) -> Value:
    made = None
    items: list[Value] = []
    for each in node.elts:
        for value in _spread(flow, [each]):
            if made is None and calls.is_starred(value):
                made = lists.list_of(flow, items)
            if made is None:
                items.append(value)
            elif calls.is_starred(value):
                loops.each(flow, value.items[0], partial(lists.append, flow, made))
            else:
                lists.append(flow, made, value)
    return tuple_of(items) if made is None else Value(ListOf(made.kind.cell, tuple), made.parts)


@translates(ast.Dict)
def _dict(flow: Flow, node: ast.Dict) -> Value:
    made = calls.call(flow, dict)
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            calls.call(flow, library.Dict.update, made, flow.translate(value))
        else:
            operators.set_index(flow, made, flow.translate(key), flow.translate(value))
    return made


@translates(ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)
def _comprehension(flow: Flow, node: definitions.Comprehension) -> Value:
    sifting = definitions.as_sifting(node)
    function = Closure(definitions.as_generator(sifting or node), flow.frame.scope)
    source, heedless = read_only(flow, node.generators[0].iter), node in flow.in_any_order
    unordered = (
        issubclass(class_of(source.kind), set | frozenset)
        and (heedless or isinstance(node, ast.SetComp))
        and purity.changes_nothing(node, flow.frame.scope)
    )
    if unordered:
        source = calls.call(flow, library.keyed.in_any_order, source)
    items = calls.generator(flow, function, {"_items": source})
    gather: Any = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}.get(type(node))
    gather = library.sequences.sifted if sifting else gather
    if unordered and heedless:
        return tuple_of([calls.call(flow, gather or list, items)], library.keyed.Unordered)
    return calls.call(flow, gather, items) if gather else items


@translates(ast.Lambda)
def closure(flow: Flow, node: definitions.Definition) -> Value:
    function, given = Closure(node, flow.frame.scope), node.args
    positional = [*given.posonlyargs, *given.args]
    pairs = [*zip(positional[len(positional) - len(given.defaults) :], given.defaults, strict=True)]
    for parameter, default in (*pairs, *zip(given.kwonlyargs, given.kw_defaults, strict=True)):
        if default:
            flow.write(calls.default_key(function, parameter.arg), flow.translate(default))
    return Value(function)


@translates(ast.Call)
def _call(flow: Flow, node: ast.Call) -> Value:
    match node:
        case ast.Call(
            ast.Attribute(ast.Call(ast.Name("bin") as name, [number]), "count"), [ast.Constant("1")]
        ):
            if flow.translate(name) == fixed(bin):
                return calls.call(
                    flow, int.bit_count, calls.call(flow, operator.index, flow.translate(number))
                )
    callee = flow.translate(node.func)
    if callee.is_fixed and callee.kind.value is narration.tell:
        return narrating.left_out(flow, node)
    if callee.is_fixed and node.args and isinstance(node.args[0], ast.GeneratorExp | ast.ListComp):
        if (
            callee.kind in _HEEDLESS
            and len(node.args) == 1
            and all(each.arg != "key" for each in node.keywords)
        ):
            flow.in_any_order.add(node.args[0])
    if callee.is_fixed and node.args and any(callee.kind.value is each for each in lanes.WRAPPING):
        keep_low_bits(flow, node.args[0])
    if (
        callee.is_fixed
        and node.args
        and any(callee.kind.value is each for each in library.numpy_scalars.WHOLE_TYPES)
    ):
        flow.cast_to.update(dict.fromkeys(_keeping_low_bits(node.args[0]), callee.kind.value))
    arguments = _spread(flow, node.args)
    keywords: dict[str, Value] = {}
    for keyword in node.keywords:
        if keyword.arg:
            entries = {keyword.arg: flow.translate(keyword.value)}
        elif (entries := calls.entries_of(read_only(flow, keyword.value))) is None:  # type: ignore[assignment]
            raise Uncompiled("** needs a dict whose keys are known before play. Name each argument")
        if twice := keywords.keys() & entries.keys():
            raise Uncompiled(f"{min(twice)} is given twice. Give each argument once")
        keywords |= entries
    return _call_spread(flow, callee, arguments, keywords)


def _call_spread(flow: Flow, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    starred = (place for place, each in enumerate(arguments) if calls.is_starred(each))
    place = next((place for place in starred if not isinstance(arguments[place].items[0].kind, ListOf)), None)
    if place is None:
        return calls.call_with(flow, callee, arguments, keywords)

    def with_items(items: Value) -> Value:
        if (known := lists.known_items(items)) is None:
            known = [tuple_of([calls.call(flow, list, items)], library.Starred)]
        return _call_spread(flow, callee, [*arguments[:place], *known, *arguments[place + 1 :]], keywords)

    return cases.split(flow, arguments[place].items[0], with_items)


@translates(ast.JoinedStr)
def _text(flow: Flow, node: ast.JoinedStr) -> Value:
    pieces = [flow.translate(each) for each in node.values]
    return cases.split_all(flow, pieces, lambda *each: cases.fold(flow, lambda *words: "".join(words), *each))


@translates(ast.FormattedValue)
def _formatted(flow: Flow, node: ast.FormattedValue) -> Value:
    convert = {ord("r"): repr, ord("s"): str, ord("a"): ascii}.get(node.conversion, lambda value: value)
    values = [flow.translate(node.value), flow.translate(node.format_spec) if node.format_spec else fixed("")]
    return cases.split_all(
        flow, values, lambda *each: cases.fold(flow, lambda value, spec: format(convert(value), spec), *each)
    )


@translates(ast.Yield)
def _yield(flow: Flow, node: ast.Yield) -> Value:
    assert flow.frame.on_yield
    flow.frame.on_yield(flow.translate(node.value) if node.value else NONE)
    return NONE


@translates(ast.YieldFrom)
def _yield_from(flow: Flow, node: ast.YieldFrom) -> Value:
    assert flow.frame.on_yield
    loops.each(flow, flow.translate(node.value), flow.frame.on_yield)
    return NONE
