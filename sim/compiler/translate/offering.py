"""`if test: legal.add(move)`, with no jump: which moves are legal is just what a processor cannot guess."""

import ast
from functools import cache, partial
from typing import NamedTuple

from sim.compiler.diagnostics import OVERFLOW
from sim.compiler.library import sequences
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.module import fits
from sim.compiler.model.types import BOOL, INT, UNKNOWN, CardOf, Const, Type, Value, ViewOf, int_value
from sim.compiler.translate import calls, comparing, expressions, numbers
from sim.kit.sequences import Legal

_ARITHMETIC = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}


class Parts(NamedTuple):
    earlier: ast.BoolOp  # The tests before the last `and`, of which there may be none.
    test: ast.expr
    legal: ast.Name
    move: ast.expr


@cache
def parts_of(node: ast.If) -> Parts | None:
    """None unless it has that form."""
    match node:
        case ast.If(
            test, [ast.Expr(ast.Call(ast.Attribute(ast.Name() as legal, "add" | "append"), [move], []))], []
        ):
            *earlier, last = (
                test.values if isinstance(test, ast.BoolOp) and type(test.op) is ast.And else [test]
            )
            if _narrows_nothing(last):
                return Parts(ast.BoolOp(ast.And(), earlier), last, legal, move)
    return None


def _narrows_nothing(test: ast.expr) -> bool:
    """Whether it says nothing of what kind a variable is."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            return _narrows_nothing(operand)
        case ast.Compare(_, [ast.Is() | ast.IsNot()]) | ast.Call(ast.Name("isinstance")):
            return False
    return isinstance(test, ast.Compare | ast.Call | ast.Subscript | ast.Attribute | ast.BinOp)


def offer(builder: FunctionBuilder, node: ast.If, parts: Parts) -> None:
    """The last test, and the body."""
    _, test, legal, move = parts
    holds = comparing.truth(builder, builder.translate(test))
    if holds.type is BOOL and is_legal(builder, legal) and _is_sum(builder, move):
        calls.call(builder, sequences.offer_if, builder.translate(legal), holds, _sum(builder, move, holds))
        return
    yes, exits = builder.fork(holds)
    builder.after(yes, exits, partial(builder.run, node.body))
    builder.merge(exits)


def _type_of(builder: FunctionBuilder, name: ast.Name) -> Type:
    """Found without any of the tests that reading it may need."""
    function = builder.frame.scope.function
    if scope := expressions.scope_of(builder, name.id):
        return builder.variables.get((scope.number, name.id), UNKNOWN)
    if name.id in function.__globals__ and name.id not in function.__code__.co_freevars:
        return Const(function.__globals__[name.id])
    return UNKNOWN


def is_legal(builder: FunctionBuilder, name: ast.Name) -> bool:
    type_ = _type_of(builder, name)
    return isinstance(type_, ViewOf) and type_.shape.cls is Legal


def _is_sum(builder: FunctionBuilder, node: ast.expr) -> bool:
    """Whether it only adds, subtracts and multiplies whole numbers that are at hand."""
    if isinstance(node, ast.BinOp):
        return type(node.op) in _ARITHMETIC and _is_sum(builder, node.left) and _is_sum(builder, node.right)
    if not isinstance(node, ast.Name | ast.Constant):
        return False
    type_ = _type_of(builder, node) if isinstance(node, ast.Name) else Const(node.value)
    if isinstance(type_, Const):
        return type(type_.value) is int and fits(type_.value)
    return type_ is INT or isinstance(type_, CardOf)


def _sum(builder: FunctionBuilder, node: ast.expr, holds: Value) -> Value:
    """It may outgrow 64 bits unless the test `holds`, since Python would not then have worked it out."""
    if not isinstance(node, ast.BinOp):
        return builder.translate(node)
    a, b = (numbers.as_int(builder, _sum(builder, side, holds)) for side in (node.left, node.right))
    result, overflowed = numbers.with_overflow(builder, _ARITHMETIC[type(node.op)], a, b)
    if builder.frame.scope.overflow == "test":
        body = builder.body
        builder.check(
            body.compare("eq", body.emit("i1", f"and i1 {overflowed}, {holds.part}"), 0, "i1"), OVERFLOW
        )
    return int_value(result)
