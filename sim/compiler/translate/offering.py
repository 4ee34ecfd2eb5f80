"""`if test: legal.add(move)`, with no jump: which moves are legal is just what a processor cannot guess."""

import ast
from functools import cache, partial
from typing import NamedTuple

from sim.compiler.diagnostics import OUTGROWN
from sim.compiler.library import sequences
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.module import fits
from sim.compiler.model.types import BOOL, INT, UNKNOWN, CardOf, Fixed, Kind, Value, ViewOf, whole
from sim.compiler.translate import calls, comparing, expressions, numbers
from sim.kit.sequences import Legal

_RINGS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}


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


def offer(flow: Flow, node: ast.If, parts: Parts) -> None:
    """The last test, and the body."""
    _, test, legal, move = parts
    holds = comparing.truth(flow, flow.translate(test))
    if holds.kind is BOOL and is_legal(flow, legal) and _is_sum(flow, move):
        calls.call(flow, sequences.offer_if, flow.translate(legal), holds, _sum(flow, move, holds))
        return
    yes, exits = flow.fork(holds)
    flow.after(yes, exits, partial(flow.run, node.body))
    flow.merge(exits)


def _kind_of(flow: Flow, name: ast.Name) -> Kind:
    """Found without any of the tests that reading it may need."""
    function = flow.frame.scope.function
    if scope := expressions.scope_of(flow, name.id):
        return flow.variables.get((scope.number, name.id), UNKNOWN)
    if name.id in function.__globals__ and name.id not in function.__code__.co_freevars:
        return Fixed(function.__globals__[name.id])
    return UNKNOWN


def is_legal(flow: Flow, name: ast.Name) -> bool:
    kind = _kind_of(flow, name)
    return isinstance(kind, ViewOf) and kind.shape.cls is Legal


def _is_sum(flow: Flow, node: ast.expr) -> bool:
    """Whether it only adds, subtracts and multiplies whole numbers that are at hand."""
    if isinstance(node, ast.BinOp):
        return type(node.op) in _RINGS and _is_sum(flow, node.left) and _is_sum(flow, node.right)
    if not isinstance(node, ast.Name | ast.Constant):
        return False
    kind = _kind_of(flow, node) if isinstance(node, ast.Name) else Fixed(node.value)
    if isinstance(kind, Fixed):
        return type(kind.value) is int and fits(kind.value)
    return kind is INT or isinstance(kind, CardOf)


def _sum(flow: Flow, node: ast.expr, holds: Value) -> Value:
    """It may outgrow 64 bits unless the test `holds`, since Python would not then have worked it out."""
    if not isinstance(node, ast.BinOp):
        return flow.translate(node)
    a, b = (numbers.as_whole(flow, _sum(flow, each, holds)) for each in (node.left, node.right))
    result, outgrown = numbers.with_overflow(flow, _RINGS[type(node.op)], a, b)
    if flow.frame.scope.overflow == "test":
        body = flow.body
        flow.check(body.compare("eq", body.emit("i1", f"and i1 {outgrown}, {holds.part}"), 0, "i1"), OUTGROWN)
    return whole(result)
