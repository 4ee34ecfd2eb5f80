"""`match` and its patterns."""

import ast
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from sim.compiler import definitions
from sim.compiler.diagnostics import Uncompiled
from sim.compiler.model import cases
from sim.compiler.model.function_builder import Exit, FunctionBuilder, Unreachable
from sim.compiler.model.types import FALSE, UNKNOWN, OneOf, Union, Value, class_of, const
from sim.compiler.translate import assignments, built_ins, calls, comparing, expressions, members

_WHOLE = (bool, int, float, str, tuple, list)  # `int(x)` as a pattern gives x the whole subject.


def match_(builder: FunctionBuilder, node: ast.Match) -> None:
    subject = builder.translate(node.subject)
    if subject.type is UNKNOWN:
        for name in definitions.names_set_in(node):
            assignments.set_name(builder, name, subject)
        return
    cases.split(builder, subject, partial(_try_cases, builder, node.cases))


def _try_cases(builder: FunctionBuilder, clauses: list[ast.match_case], subject: Value) -> None:
    exits: list[Exit] = []
    for clause in clauses:
        yes, no = _ways(builder, clause.pattern, subject)
        if yes and clause.guard:
            builder.merge(yes)
            yes, unguarded = expressions.condition(builder, clause.guard)
            no += unguarded
        builder.after(yes, exits, partial(builder.run, clause.body))
        if not no:
            break
        builder.merge(no)
    else:
        exits.append(builder.leave())
    builder.merge(exits)


def _ways(builder: FunctionBuilder, pattern: Any, subject: Value) -> expressions.Ways:
    match pattern:
        case ast.MatchValue(value):
            return builder.fork(comparing.equal(builder, subject, builder.translate(value)))
        case ast.MatchSingleton(constant):
            return builder.fork(comparing.identical(builder, subject, const(constant)))
        case ast.MatchAs(inner, name):
            return _all(builder, [partial(_ways, builder, inner, subject)] if inner else [], name, subject)
        case ast.MatchStar(name):
            return _all(builder, [], name, subject)
        case ast.MatchOr(options):
            yes, no = [], [builder.leave()]
            for option in options:
                if no:
                    builder.merge(no)
                    matched, no = _ways(builder, option, subject)
                    yes += matched
            return yes, no
        case ast.MatchSequence() | ast.MatchClass() if isinstance(subject.type, Union | OneOf):
            return _each_type(builder, pattern, subject)
        case ast.MatchSequence(parts):
            return _sequence(builder, parts, subject)
        case ast.MatchClass(cls, parts, names, named_parts):
            known = builder.translate(cls)
            fits = built_ins.is_instance(builder, subject, known)
            names = [*getattr(known.type.value, "__match_args__", ())[: len(parts)], *names]

            def each_part() -> Any:
                is_whole = known.type.value in _WHOLE and parts
                values = (
                    [subject] if is_whole else [members.attribute(builder, subject, name) for name in names]
                )
                return _each_part(builder, [*parts, *named_parts], values)

            return _all(builder, [partial(builder.fork, fits), each_part])
    raise Uncompiled("the compiler does not know this pattern. Write it with `if`")


def _each_type(builder: FunctionBuilder, pattern: Any, subject: Value) -> expressions.Ways:
    ways: expressions.Ways = [], []

    def of_one(each: Value) -> None:
        for way, exits in zip(ways, _ways(builder, pattern, each), strict=True):
            way += exits
        raise Unreachable

    with suppress(Unreachable):
        cases.split(builder, subject, of_one)
    return ways


def _all(
    builder: FunctionBuilder,
    steps: Sequence[Callable[[], expressions.Ways]],
    name: Any = None,
    subject: Any = None,
) -> Any:
    """Take the steps for as long as they match, and then give `name` to the subject."""
    failures: list[Exit] = []
    for step in steps:
        yes, no = step()
        failures += no
        if not yes:
            return [], failures
        builder.merge(yes)
    if name:
        assignments.set_name(builder, name, subject)
    return [builder.leave()], failures


def _each_part(builder: FunctionBuilder, parts: list[Any], values: list[Value]) -> Any:
    return _all(builder, [partial(_ways, builder, *pair) for pair in zip(parts, values, strict=True)])


def _sequence(builder: FunctionBuilder, parts: list[Any], subject: Value) -> Any:
    if not issubclass(class_of(subject.type), list | tuple | range):
        return builder.fork(FALSE)
    star = next((place for place, pattern in enumerate(parts) if isinstance(pattern, ast.MatchStar)), None)
    count = calls.call(builder, len, subject)
    fits = (
        comparing.equal(builder, count, const(len(parts)))
        if star is None
        else comparing.ordered(builder, "ge", count, const(len(parts) - 1))
    )

    def each_part() -> Any:
        return _each_part(builder, parts, assignments.unpacked(builder, subject, len(parts), star))

    return _all(builder, [partial(builder.fork, fits), each_part])
