"""Expressions, and conditions, which also learn what kind a variable has on each way out."""

import ast
import builtins
import operator
from collections.abc import Iterator
from functools import partial
from typing import Any

from sim.compiler import definitions, library, word_operations
from sim.compiler.diagnostics import Mismatch, Refusal, Uncompiled
from sim.compiler.model import cases
from sim.compiler.model.function_builder import Exit, FunctionBuilder, Scope, Unreachable
from sim.compiler.model.types import (
    BOOL,
    FALSE,
    NONE,
    UNKNOWN,
    UNSET,
    ChoiceOf,
    Closure,
    Const,
    ListOf,
    ObjectOf,
    Str,
    Union,
    Value,
    alternatives,
    class_of,
    const,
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
    places,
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
_ORDER_INDEPENDENT = {
    Const(built_in) for built_in in (any, all, sum, min, max, sorted, len, set, frozenset)
}  # Of order.
Ways = tuple[list[Exit], list[Exit]]  # Where a condition holds, and where it does not.


def constant(builder: FunctionBuilder, node: ast.Constant) -> Value:
    return const(node.value)


def scope_of(builder: FunctionBuilder, name: str) -> Scope | None:
    scope: Scope | None = builder.frame.scope
    while scope and name not in scope.names:
        scope = scope.parent
    return scope


def load_name(builder: FunctionBuilder, node: ast.Name) -> Value:
    name = node.id
    if scope := scope_of(builder, name):
        return variable(builder, (scope.number, name))
    function = builder.frame.scope.function
    if name in function.__code__.co_freevars:
        return const(function.__closure__[function.__code__.co_freevars.index(name)].cell_contents)
    if name in function.__globals__:
        if builder.frame.scope.is_authors:
            calls.refuse_chance(function.__globals__[name])
        return const(function.__globals__[name])
    if hasattr(builtins, name):
        return const(getattr(builtins, name))
    hint = names.suggest(name, [*builder.frame.scope.names, *function.__globals__, *vars(builtins)])
    raise Refusal(f"there is nothing called {name!r}. {hint}".strip())


def variable(builder: FunctionBuilder, key: tuple[int, str]) -> Value:
    value = builder.read(key)
    if value.type is UNSET:
        if not builder.frame.scope.is_authors:
            builder.fail()  # A later round of one of the library's loops sets it.
        raise Mismatch(f"{key[1]} is read here before it is set")
    if UNSET not in alternatives(value.type):
        return value
    which, *held = value.items
    unset = value.type.alternatives.index(UNSET)
    if builder.world.checked:
        builder.check(builder.body.compare("ne", which.part, unset))
    del held[unset]
    if len(held) == 1:
        value = held[0]
    else:
        after = builder.body.emit("i64", f"zext i1 {builder.body.compare('sgt', which.part, unset)} to i64")
        value = Value(
            Union(tuple(case.type for case in held)),
            (builder.body.binop("sub", which.part, after), *parts_of(held)),
        )
    builder.write(key, value)
    return value


def load_attribute(builder: FunctionBuilder, node: ast.Attribute) -> Value:
    return members.attribute(builder, builder.translate(node.value), node.attr)


def subscript(builder: FunctionBuilder, node: ast.Subscript) -> Value:
    items = (
        builder.translate(node.value) if isinstance(node.slice, ast.Slice) else read_only(builder, node.value)
    )
    return operators.index(builder, items, builder.translate(node.slice))


def slice_(builder: FunctionBuilder, node: ast.Slice) -> Value:
    parts = [builder.translate(bound) if bound else NONE for bound in (node.lower, node.upper, node.step)]
    if all(part.is_const for part in parts):
        return cases.fold(builder, slice, *parts)
    return tuple_of(parts, library.Slice)


def read_only(builder: FunctionBuilder, node: ast.expr) -> Value:
    """A list that is written out only to be looked through need not be made."""
    if isinstance(node, ast.List) and not _has_star(node.elts):
        return tuple_of([builder.translate(element) for element in node.elts])
    if isinstance(node, ast.Set) and all(isinstance(element, ast.Constant) for element in node.elts):
        return const(definitions.constant_set(node))
    if isinstance(node, ast.Dict) and all(isinstance(key, ast.Constant) for key in node.keys):
        keys = [key.value for key in node.keys]  # type: ignore[union-attr]
        if all(type(key) in (int, str) for key in keys):
            values = [builder.translate(operand) for operand in node.values]
            return calls.known_dict(builder, dict(zip(keys, values, strict=True)))
    return builder.translate(node)


def _has_star(nodes: list[ast.expr]) -> bool:
    return any(isinstance(candidate, ast.Starred) for candidate in nodes)


def keep_low_bits(builder: FunctionBuilder, node: ast.expr) -> None:
    """Only the low 64 bits of this will be used, so the sums and products in it may wrap."""
    builder.wrapping.update(_keeping_low_bits(node))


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


def _masks(builder: FunctionBuilder, node: ast.BinOp) -> bool:
    """Whether it is `& MASK` or `% 2**k`, which keeps fewer than 64 bits."""
    simple = (ast.Constant, ast.Name, ast.BinOp, ast.operator, ast.Load)
    if not isinstance(node.op, ast.BitAnd | ast.Mod) or not isinstance(node.left, ast.BinOp):
        return False
    if not all(
        isinstance(inner, simple) and not scope_of(builder, getattr(inner, "id", ""))
        for inner in ast.walk(node.right)
    ):
        return False
    mask = builder.translate(node.right)
    if not mask.is_const or type(mask.type.value) is not int:
        return False
    number = mask.type.value
    return (
        0 <= number < 2**63
        if isinstance(node.op, ast.BitAnd)
        else 0 < number <= 2**63 and number.bit_count() == 1
    )


def bin_op(builder: FunctionBuilder, node: ast.BinOp) -> Value:
    if builder.frame.scope.overflow == "test" and _masks(builder, node):
        keep_low_bits(builder, node.left)
    return operators.binary(
        builder, OPERATIONS[type(node.op)], builder.translate(node.left), builder.translate(node.right)
    )


def unary_op(builder: FunctionBuilder, node: ast.UnaryOp) -> Value:
    value = builder.translate(node.operand)
    if isinstance(node.op, ast.Not):
        return comparing.negated(builder, comparing.truth(builder, value))
    return operators.unary(builder, _UNARY[type(node.op)], value)


def bool_op(builder: FunctionBuilder, node: ast.BoolOp) -> Value:
    exits: list[Exit] = []
    for operand in node.values[:-1]:
        is_test = isinstance(operand, ast.Compare) and isinstance(operand.ops[0], ast.Is | ast.IsNot)
        ways = (
            condition(builder, operand)
            if is_test
            else narrowing(builder, operand, partial(comparing.truth, builder))
        )
        yes, no = (
            [
                branch._replace(value=const(holds)) if is_test or branch.value.type is BOOL else branch
                for branch in way
            ]
            for way, holds in zip(ways, (True, False), strict=True)
        )
        exits += yes if isinstance(node.op, ast.Or) else no
        if not (onward := no if isinstance(node.op, ast.Or) else yes):
            break
        builder.merge([branch._replace(value=NONE) for branch in onward])
    else:
        builder.follow(exits, lambda: builder.translate(node.values[-1]))
    return builder.merge(exits)


def if_exp(builder: FunctionBuilder, node: ast.IfExp) -> Value:
    exits: list[Exit] = []
    for starts, branch in zip(condition(builder, node.test), (node.body, node.orelse), strict=True):
        builder.after(starts, exits, partial(builder.translate, branch))
    return builder.merge(exits)


def compare(builder: FunctionBuilder, node: ast.Compare) -> Value:
    sides = [builder.translate(node.left)]

    def link(test: ast.cmpop, right: ast.expr) -> Value:
        sides.append(
            read_only(builder, right) if isinstance(test, ast.In | ast.NotIn) else builder.translate(right)
        )
        result = _compared(builder, test, *sides[-2:])
        builder.body.current.tests_an_item |= isinstance(node.left, ast.Subscript)
        return result

    links = [partial(link, *each) for each in zip(node.ops, node.comparators, strict=True)]
    exits: list[Exit] = []
    for each in links[:-1]:
        yes, no = builder.fork(comparing.truth(builder, result := each()))
        exits += [way._replace(value=FALSE if result.type is BOOL else result) for way in no]
        if not yes:
            break
        builder.merge(yes)
    else:
        builder.follow(exits, links[-1])
    return builder.merge(exits)


def _compared(builder: FunctionBuilder, test: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(test, ast.Eq | ast.NotEq):
        for one, other in ((left.type, right.type), (right.type, left.type)):
            counts = (
                numbers.is_number(one)
                and not isinstance(one, ChoiceOf | Union)
                and not comparing.is_word(one)
            )
            if counts and comparing.is_word(other) and builder.frame.scope.is_authors and one.slots:
                builder.note(
                    Mismatch(
                        "a number never equals a word. Declare the field as a str, or use the card's .name"
                    )
                )
    if type(test) in _TESTS:
        return comparing.by_operator(builder, _TESTS[type(test)], left, right)
    if isinstance(test, ast.In | ast.NotIn):
        result = operators.contains(builder, right, left)
    else:
        result = comparing.identical(builder, left, right)
    return comparing.negated(builder, result) if isinstance(test, ast.NotIn | ast.IsNot) else result


def condition(builder: FunctionBuilder, node: ast.expr) -> Ways:
    try:
        yes, no = _condition(builder, node)
    except Unreachable:
        return [], []
    return [branch._replace(value=NONE) for branch in yes], [branch._replace(value=NONE) for branch in no]


def _condition(builder: FunctionBuilder, node: ast.expr) -> Ways:
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            yes, no = condition(builder, operand)
            return no, yes
        case ast.BoolOp(operation, operands):
            settled: list[Exit] = []
            onward = [builder.leave()]
            for operand in operands:
                if onward:
                    builder.merge(onward)
                    yes, no = condition(builder, operand)
                    settled += yes if isinstance(operation, ast.Or) else no
                    onward = no if isinstance(operation, ast.Or) else yes
            return (settled, onward) if isinstance(operation, ast.Or) else (onward, settled)
        case ast.Compare(subject, [ast.Is() | ast.IsNot() as test], [ast.Constant(None)]):
            return narrowing(builder, subject, lambda value: _compared(builder, test, value, NONE))
        case ast.Call(ast.Name("isinstance") as function, [ast.Name() as subject, classes], []):
            if (
                builder.translate(function) == const(isinstance)
                and (known := builder.translate(classes)).is_const
            ):
                return narrowing(builder, subject, lambda value: built_ins.is_instance(builder, value, known))
    return narrowing(builder, node, partial(comparing.truth, builder))


def narrowing(builder: FunctionBuilder, subject: ast.expr, test: Any) -> Ways:
    """Test each kind that the subject may have apart. Each way out has the subject as its value."""
    value = builder.translate(subject)
    named = subject.target if isinstance(subject, ast.NamedExpr) else subject
    scope = scope_of(builder, named.id) if isinstance(named, ast.Name) else None
    ways: Ways = [], []

    def test_one(each: Value) -> None:
        if scope and each is not value:
            builder.write((scope.number, named.id), each)  # type: ignore[attr-defined]
        for way, exits in zip(ways, builder.fork(test(each)), strict=True):
            way += [one._replace(value=each) for one in exits]
        raise Unreachable

    try:
        if isinstance(value.type, Union):
            which, *held = value.items
            builder.switch(
                which.part, [([tag], partial(test_one, alternative)) for tag, alternative in enumerate(held)]
            )
        else:
            test_one(value)
    except Unreachable:
        pass
    return ways


def named_expr(builder: FunctionBuilder, node: ast.NamedExpr) -> Value:
    value = builder.translate(node.value)
    frames.set_variable(builder, scope_of(builder, node.target.id), node.target.id, value)  # type: ignore[arg-type]
    return value


def _spread(builder: FunctionBuilder, nodes: list[ast.expr]) -> list[Value]:
    """The values of a tuple or of a call, with each `*items` whose length is known put as its items."""
    values = []
    for node in nodes:
        if not isinstance(node, ast.Starred):
            values.append(builder.translate(node))
        elif (items := lists.known_items(starred := read_only(builder, node.value))) is not None:
            values += items
        else:
            values.append(starred if starred.type is UNKNOWN else tuple_of([starred], library.Starred))
    return values


def list_display(builder: FunctionBuilder, node: ast.List | ast.Set | ast.Tuple) -> Value:
    match node:
        case ast.List([ast.Starred(ast.Name() as first), ast.Starred(ast.Name() as second)]):
            both = builder.translate(first), builder.translate(second)
            if all(places.is_series(value.type) for value in both):
                return calls.call(builder, library.sequences.concatenated, *both)
    if not _has_star(node.elts):
        made = lists.list_of(builder, [builder.translate(element) for element in node.elts])
    else:
        made = lists.new_list(builder)
        for element in node.elts:
            if isinstance(element, ast.Starred):
                loops.each(builder, builder.translate(element.value), partial(lists.append, builder, made))
            else:
                lists.append(builder, made, builder.translate(element))
    return calls.call(builder, set, made) if isinstance(node, ast.Set) else made


def tuple_display(builder: FunctionBuilder, node: ast.Tuple) -> Value:
    made = None
    items: list[Value] = []
    for element in node.elts:
        for value in _spread(builder, [element]):
            if made is None and calls.is_starred(value):
                made = lists.list_of(builder, items)
            if made is None:
                items.append(value)
            elif calls.is_starred(value):
                loops.each(builder, value.items[0], partial(lists.append, builder, made))
            else:
                lists.append(builder, made, value)
    if made is not None:
        return Value(ListOf(made.type.cell, tuple), made.parts)
    if _has_star(node.elts) and lists.keeps_growing(builder, len(items)):
        return lists.variable_tuple(builder, items)
    return tuple_of(items)


def dict_display(builder: FunctionBuilder, node: ast.Dict) -> Value:
    made = calls.call(builder, dict)
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            calls.call(builder, library.Dict.update, made, builder.translate(value))
        else:
            operators.set_index(builder, made, builder.translate(key), builder.translate(value))
    return made


def comprehension(builder: FunctionBuilder, node: definitions.Comprehension) -> Value:
    sifting = definitions.as_sifting(node)
    function = Closure(definitions.as_generator(sifting or node), builder.frame.scope)
    source, ignores_order = read_only(builder, node.generators[0].iter), node in builder.in_any_order
    unordered = (
        issubclass(class_of(source.type), set | frozenset)
        and (ignores_order or isinstance(node, ast.SetComp))
        and purity.changes_nothing(node, builder.frame.scope)
    )
    if unordered:
        source = calls.call(builder, library.keyed.in_any_order, source)
    items = calls.generator(builder, function, {"_items": source})
    gather: Any = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}.get(type(node))
    gather = library.sequences.sifted if sifting else gather
    if unordered and ignores_order:
        return tuple_of([calls.call(builder, gather or list, items)], library.keyed.Unordered)
    return calls.call(builder, gather, items) if gather else items


def closure(builder: FunctionBuilder, node: definitions.Definition) -> Value:
    function, given = Closure(node, builder.frame.scope), node.args
    positional = [*given.posonlyargs, *given.args]
    pairs = [*zip(positional[len(positional) - len(given.defaults) :], given.defaults, strict=True)]
    for parameter, default in (*pairs, *zip(given.kwonlyargs, given.kw_defaults, strict=True)):
        if default:
            builder.write(calls.default_key(function, parameter.arg), builder.translate(default))
    return Value(function)


def call(builder: FunctionBuilder, node: ast.Call) -> Value:
    match node:
        case ast.Call(
            ast.Attribute(ast.Call(ast.Name("bin") as name, [number]), "count"), [ast.Constant("1")]
        ):
            if builder.translate(name) == const(bin):
                return calls.call(
                    builder, int.bit_count, calls.call(builder, operator.index, builder.translate(number))
                )
        case ast.Call(
            ast.Name("tuple") as outer,
            [ast.Call(ast.Name("sorted") as inner, [ast.Name() | ast.Tuple() | ast.List() as items], [])],
            [],
        ):
            if (builder.translate(outer), builder.translate(inner)) == (const(tuple), const(sorted)):
                return cases.split(
                    builder,
                    read_only(builder, items),
                    partial(calls.call, builder, library.iterators.sorted_tuple),
                )
    callee = builder.translate(node.func)
    if callee.is_const and callee.type.value is narration.tell:
        return narrating.left_out(builder, node)
    if callee.is_const and node.args and isinstance(node.args[0], ast.GeneratorExp | ast.ListComp):
        if (
            callee.type in _ORDER_INDEPENDENT
            and len(node.args) == 1
            and all(keyword.arg != "key" for keyword in node.keywords)
        ):
            builder.in_any_order.add(node.args[0])
    if callee.is_const and node.args and any(callee.type.value is function for function in lanes.WRAPPING):
        keep_low_bits(builder, node.args[0])
    if (
        callee.is_const
        and node.args
        and any(callee.type.value is scalar_type for scalar_type in library.numpy_scalars.INTEGER_TYPES)
    ):
        builder.cast_to.update(dict.fromkeys(_keeping_low_bits(node.args[0]), callee.type.value))
    arguments = _spread(builder, node.args)
    keywords: dict[str, Value] = {}
    for keyword in node.keywords:
        if keyword.arg:
            entries = {keyword.arg: builder.translate(keyword.value)}
        elif (entries := calls.entries_of(read_only(builder, keyword.value))) is None:  # type: ignore[assignment]
            raise Uncompiled("** needs a dict whose keys are known before play. Name each argument")
        if twice := keywords.keys() & entries.keys():
            raise Uncompiled(f"{min(twice)} is given twice. Give each argument once")
        keywords |= entries
    return _call_spread(builder, callee, arguments, keywords)


def _call_spread(
    builder: FunctionBuilder, callee: Value, arguments: list[Value], keywords: dict[str, Value]
) -> Value:
    starred = (place for place, argument in enumerate(arguments) if calls.is_starred(argument))
    place = next((place for place in starred if not isinstance(arguments[place].items[0].type, ListOf)), None)
    if place is None:
        return calls.call_with(builder, callee, arguments, keywords)

    def with_items(items: Value) -> Value:
        if (known := lists.known_items(items)) is None:
            known = [tuple_of([calls.call(builder, list, items)], library.Starred)]
        return _call_spread(builder, callee, [*arguments[:place], *known, *arguments[place + 1 :]], keywords)

    return cases.split(builder, arguments[place].items[0], with_items)


def joined_str(builder: FunctionBuilder, node: ast.JoinedStr) -> Value:
    pieces = [builder.translate(operand) for operand in node.values]
    return cases.split_all(builder, pieces, partial(cases.fold, builder, word_operations.concatenate))


def formatted_value(builder: FunctionBuilder, node: ast.FormattedValue) -> Value:
    value = builder.translate(node.value)
    if any(isinstance(type_, ObjectOf) for type_ in alternatives(value.type)) and not node.format_spec:
        return calls.call(builder, repr if node.conversion == ord("r") else str, value)
    if isinstance(value.type, Str) and node.conversion < 0 and not node.format_spec:
        return value
    spec = builder.translate(node.format_spec) if node.format_spec else const("")
    values = [value, const(node.conversion), spec]
    return cases.split_all(builder, values, partial(cases.fold, builder, word_operations.formatted))


def yield_(builder: FunctionBuilder, node: ast.Yield) -> Value:
    assert builder.frame.on_yield
    builder.frame.on_yield(builder.translate(node.value) if node.value else NONE)
    return NONE


def yield_from(builder: FunctionBuilder, node: ast.YieldFrom) -> Value:
    assert builder.frame.on_yield
    loops.each(builder, builder.translate(node.value), builder.frame.on_yield)
    return NONE
