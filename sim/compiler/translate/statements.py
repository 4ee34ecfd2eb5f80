"""Branches, loops, and the other statements."""

import ast
from functools import cache, partial
from typing import Any

from sim.compiler import definitions
from sim.compiler.diagnostics import UNCALLED, Mismatch, Refusal, Uncompiled
from sim.compiler.model.function_builder import Exit, Flow, translates
from sim.compiler.model.types import FAULTY, NONE, Value, fixed
from sim.compiler.translate import assignments, calls, expressions, loops, offering


@translates(ast.Pass, ast.Global, ast.Nonlocal)
def _nothing(flow: Flow, node: ast.stmt) -> None:
    pass


@translates(ast.Expr)
def _expression(flow: Flow, node: ast.Expr) -> None:
    value = flow.translate(node.value)
    if isinstance(node.value, ast.Attribute) and calls.is_bound(value.kind):
        raise Refusal(UNCALLED)


@translates(ast.Return)
def _return(flow: Flow, node: ast.Return) -> None:
    value = flow.translate(node.value) if node.value else NONE
    loops.jump_out(flow, flow.frame.returns, flow.frame.depth + 1, NONE if flow.frame.on_yield else value)


@translates(ast.Break)
def _break(flow: Flow, node: ast.Break) -> None:
    loops.jump_out(flow, flow.frame.loops[-1].breaks, flow.frame.loops[-1].depth)


@translates(ast.Continue)
def _continue(flow: Flow, node: ast.Continue) -> None:
    loops.jump_out(flow, flow.frame.loops[-1].continues, flow.frame.loops[-1].body_depth)


@translates(ast.Raise)
def _raise(flow: Flow, node: ast.Raise) -> None:
    flow.fail()  # The move is made again as plain Python, so compiled code needs no message.


@translates(ast.Assert)
def _assert(flow: Flow, node: ast.Assert) -> None:
    holds, fails = expressions.condition(flow, node.test)
    for each in fails:
        flow.body.current = each.block
        flow.body.jump(flow.failed)
    flow.merge(holds)


@translates(ast.If)
def _if(flow: Flow, node: ast.If) -> None:
    exits: list[Exit] = []
    if (parts := offering.parts_of(node)) and offering.is_legal(flow, parts.legal):
        yes, exits = expressions.condition(flow, parts.earlier)
        flow.after(yes, exits, partial(offering.offer, flow, node, parts))
    else:
        ways = expressions.condition(flow, node.test)
        for starts, branch in zip(ways, (node.body, node.orelse), strict=True):
            flow.after(starts, exits, partial(flow.run, branch))
    flow.merge(exits)


@translates(ast.While)
def _while(flow: Flow, node: ast.While) -> None:
    breaks: list[Exit] = []
    ends: list[Exit] = []
    depth = len(flow.open_frames)

    def one_round() -> None:
        holds, fails = expressions.condition(flow, node.test)
        ends.extend(fails)
        flow.merge(holds)
        loops.in_loop(flow, breaks, depth, node.body)
        _end_round(flow, node)

    loops.loosen(flow, definitions.names_set_in(node))
    loops.repeat(flow, one_round)
    flow.after(ends, breaks, partial(flow.run, node.orelse))
    flow.merge(breaks)


@translates(ast.For)
def _for(flow: Flow, node: ast.For) -> None:
    breaks: list[Exit] = []
    items, depth = expressions.read_only(flow, node.iter), len(flow.open_frames)

    def one_round(item: Value) -> None:
        assignments.assign(flow, node.target, item)
        loops.in_loop(flow, breaks, depth, node.body)
        _end_round(flow, node)

    def whole_loop() -> None:
        case, start = flow.case, flow.leave()
        try:
            loops.each(flow, items, one_round)
        except (Refusal, Mismatch, Uncompiled) as error:
            if not flow.frame.scope.is_authors:
                raise
            flow.note(error)
            flow.body.jump(flow.failure(str(error)))
            flow.case = case
            exits: list[Exit] = []
            flow.enter(flow.body.block(), start.variables)
            flow.follow(exits, partial(one_round, FAULTY))  # Its body may have faults of its own.
            flow.enter(flow.body.block(), exits[0].variables if exits else start.variables)
        flow.run(node.orelse)

    loops.loosen(flow, definitions.names_set_in(node))
    flow.follow(breaks, whole_loop)
    flow.merge(breaks)


def _end_round(flow: Flow, loop: ast.For | ast.While) -> None:
    scope = flow.frame.scope
    for name in _of_one_round(scope.node, loop):
        flow.variables.pop((scope.number, name), None)


@cache
def _of_one_round(function: Any, loop: ast.For | ast.While) -> frozenset[str]:
    """The variables that no later round reads, nor anything after the loop. Forgetting them saves a pass."""
    fresh = set(_names(loop.target)) if isinstance(loop, ast.For) else set()
    seen = set() if isinstance(loop, ast.For) else set(_names(loop.test))
    for statement in loop.body:
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            seen.update(_names(statement.value))
            fresh.update({statement.targets[0].id} - seen)
        seen.update(_names(statement))
    inside = {id(each) for part in (getattr(loop, "target", loop), *loop.body) for each in ast.walk(part)}
    inside -= {id(each) for part in loop.orelse for each in ast.walk(part)}
    outside = {
        each.id for each in ast.walk(function) if isinstance(each, ast.Name) and id(each) not in inside
    }
    inner = (
        each for each in ast.walk(loop) if isinstance(each, ast.Lambda | ast.FunctionDef | ast.GeneratorExp)
    )
    return frozenset(
        fresh - outside - {name for each in inner for name in _names(each)}
    ) & definitions.names_set_in(function)


def _names(node: ast.AST) -> list[str]:
    return [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]


@translates(ast.FunctionDef)
def _definition(flow: Flow, node: ast.FunctionDef) -> None:
    function = expressions.closure(flow, node)
    for decorator in reversed(node.decorator_list):
        function = calls.call(flow, flow.translate(decorator), function)
    assignments.set_name(flow, node.name, function)


@translates(ast.Import, ast.ImportFrom)
def _import(flow: Flow, node: ast.Import | ast.ImportFrom) -> None:
    """It is done now, once, as it would be at the top of the file."""
    function, found = flow.frame.scope.function, {}  # type: ignore[var-annotated]
    try:
        exec(
            compile(ast.Module([node], []), function.__code__.co_filename, "exec"),
            function.__globals__,
            found,
        )
    except ImportError as error:
        found = dict.fromkeys(definitions.names_set_in(ast.Module([node], [])), FAULTY)
        flow.note(Refusal(str(error)))
    for name, thing in found.items():
        calls.refuse_chance(thing)
        assignments.set_name(flow, name, thing if thing is FAULTY else fixed(thing))


@translates(ast.Try, ast.With)
def _guarded(flow: Flow, node: ast.Try | ast.With) -> None:
    flow.note(Refusal("`try` and `with` cannot be used during play. Test first, as with `if pile:`"))
    for name in definitions.names_set_in(node):
        assignments.set_name(flow, name, FAULTY)
    exits = [flow.leave()]
    flow.enter(flow.body.block(), flow.variables)
    flow.follow(exits, partial(flow.run, node.body))  # It may have faults of its own.
    flow.merge(exits)
