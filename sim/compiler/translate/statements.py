"""Branches, loops, and the other statements."""

import ast
from functools import cache, partial
from typing import Any

from sim.compiler import definitions
from sim.compiler.diagnostics import UNCALLED, Mismatch, Refusal, Uncompiled
from sim.compiler.model.function_builder import Exit, FunctionBuilder
from sim.compiler.model.types import FAULTY, NONE, Value, const
from sim.compiler.translate import assignments, calls, expressions, loops, objects, offering


def pass_(builder: FunctionBuilder, node: ast.stmt) -> None:
    pass


def expression_statement(builder: FunctionBuilder, node: ast.Expr) -> None:
    value = builder.translate(node.value)
    if isinstance(node.value, ast.Attribute) and calls.is_bound(value.type):
        raise Refusal(UNCALLED)


def return_(builder: FunctionBuilder, node: ast.Return) -> None:
    value = builder.translate(node.value) if node.value else NONE
    loops.jump_out(
        builder, builder.frame.returns, builder.frame.depth + 1, NONE if builder.frame.on_yield else value
    )


def break_(builder: FunctionBuilder, node: ast.Break) -> None:
    loops.jump_out(builder, builder.frame.loops[-1].breaks, builder.frame.loops[-1].depth)


def continue_(builder: FunctionBuilder, node: ast.Continue) -> None:
    loops.jump_out(builder, builder.frame.loops[-1].continues, builder.frame.loops[-1].body_depth)


def raise_(builder: FunctionBuilder, node: ast.Raise) -> None:
    builder.fail()  # The move is made again as plain Python, so compiled code needs no message.


def assert_(builder: FunctionBuilder, node: ast.Assert) -> None:
    holds, fails = expressions.condition(builder, node.test)
    for failure in fails:
        builder.body.current = failure.block
        builder.body.jump(builder.failed)
    builder.merge(holds)


def if_(builder: FunctionBuilder, node: ast.If) -> None:
    exits: list[Exit] = []
    if (parts := offering.parts_of(node)) and offering.is_legal(builder, parts.legal):
        yes, exits = expressions.condition(builder, parts.earlier)
        builder.after(yes, exits, partial(offering.offer, builder, node, parts))
    else:
        ways = expressions.condition(builder, node.test)
        for starts, branch in zip(ways, (node.body, node.orelse), strict=True):
            builder.after(starts, exits, partial(builder.run, branch))
    builder.merge(exits)


def while_(builder: FunctionBuilder, node: ast.While) -> None:
    breaks: list[Exit] = []
    ends: list[Exit] = []
    depth = len(builder.open_frames)

    def one_iteration() -> None:
        holds, fails = expressions.condition(builder, node.test)
        ends.extend(fails)
        builder.merge(holds)
        loops.in_loop(builder, breaks, depth, node.body)
        _end_iteration(builder, node)

    loops.generalise(builder, definitions.names_set_in(node))
    loops.repeat(builder, one_iteration)
    builder.after(ends, breaks, partial(builder.run, node.orelse))
    builder.merge(breaks)


def for_(builder: FunctionBuilder, node: ast.For) -> None:
    breaks: list[Exit] = []
    items, depth = expressions.read_only(builder, node.iter), len(builder.open_frames)

    def one_iteration(item: Value) -> None:
        assignments.assign(builder, node.target, item)
        loops.in_loop(builder, breaks, depth, node.body)
        _end_iteration(builder, node)

    def whole_loop() -> None:
        case, start = builder.case, builder.leave()
        try:
            loops.each(builder, items, one_iteration)
        except (Refusal, Mismatch, Uncompiled) as error:
            if not builder.frame.scope.is_authors:
                raise
            builder.note(error)
            builder.body.jump(builder.failure(str(error)))
            builder.case = case
            exits: list[Exit] = []
            builder.enter(builder.body.block(), start.variables)
            builder.follow(exits, partial(one_iteration, FAULTY))  # Its body may have faults of its own.
            builder.enter(builder.body.block(), exits[0].variables if exits else start.variables)
        builder.run(node.orelse)

    loops.generalise(builder, definitions.names_set_in(node))
    builder.follow(breaks, whole_loop)
    builder.merge(breaks)


def _end_iteration(builder: FunctionBuilder, loop: ast.For | ast.While) -> None:
    scope = builder.frame.scope
    for name in _local_to_iteration(scope.node, loop):
        builder.variables.pop((scope.number, name), None)


@cache
def _local_to_iteration(function: Any, loop: ast.For | ast.While) -> frozenset[str]:
    """The variables that no later round reads, nor anything after the loop. Forgetting them saves a pass."""
    fresh = set(_names(loop.target)) if isinstance(loop, ast.For) else set()
    seen = set() if isinstance(loop, ast.For) else set(_names(loop.test))
    for statement in loop.body:
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            seen.update(_names(statement.value))
            fresh.update({statement.targets[0].id} - seen)
        seen.update(_names(statement))
    inside = {id(inner) for part in (getattr(loop, "target", loop), *loop.body) for inner in ast.walk(part)}
    inside -= {id(inner) for part in loop.orelse for inner in ast.walk(part)}
    outside = {
        inner.id for inner in ast.walk(function) if isinstance(inner, ast.Name) and id(inner) not in inside
    }
    inner = (
        inner
        for inner in ast.walk(loop)
        if isinstance(inner, ast.Lambda | ast.FunctionDef | ast.GeneratorExp)
    )
    return frozenset(
        fresh - outside - {name for closure in inner for name in _names(closure)}
    ) & definitions.names_set_in(function)


def _names(node: ast.AST) -> list[str]:
    return [inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)]


def function_def(builder: FunctionBuilder, node: ast.FunctionDef) -> None:
    function = expressions.closure(builder, node)
    for decorator in reversed(node.decorator_list):
        function = calls.call(builder, builder.translate(decorator), function)
    assignments.set_name(builder, node.name, function)


def import_(builder: FunctionBuilder, node: ast.Import | ast.ImportFrom) -> None:
    """It is done now, once, as it would be at the top of the file."""
    function, result = builder.frame.scope.function, {}  # type: ignore[var-annotated]
    try:
        exec(
            compile(ast.Module([node], []), function.__code__.co_filename, "exec"),
            function.__globals__,
            result,
        )
    except ImportError as error:
        result = dict.fromkeys(definitions.names_set_in(ast.Module([node], [])), FAULTY)
        builder.note(Refusal(str(error)))
    for name, thing in result.items():
        calls.refuse_chance(thing)
        assignments.set_name(builder, name, thing if thing is FAULTY else const(thing))


def try_or_with(builder: FunctionBuilder, node: ast.Try | ast.With) -> None:
    complaint = objects.complaint(builder)
    builder.note(complaint("`try` and `with` cannot be used during play. Test first, as with `if pile:`"))
    for name in definitions.names_set_in(node):
        assignments.set_name(builder, name, FAULTY)
    exits = [builder.leave()]
    builder.enter(builder.body.block(), builder.variables)
    builder.follow(exits, partial(builder.run, node.body))  # It may have faults of its own.
    builder.merge(exits)
