"""`match` and its patterns."""

import ast
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from sim.compiler import definitions
from sim.compiler.diagnostics import Uncompiled
from sim.compiler.model import cases
from sim.compiler.model.function_builder import Exit, Flow, Unreachable, translates
from sim.compiler.model.types import FALSE, TRUE, UNKNOWN, Either, Objects, Value, class_of, fixed
from sim.compiler.translate import assignments, built_ins, calls, comparing, expressions, members

_WHOLE = (bool, int, float, str, tuple, list)  # `int(x)` as a pattern gives x the whole subject.


@translates(ast.Match)
def _match(flow: Flow, node: ast.Match) -> None:
    subject = flow.translate(node.subject)
    if subject.kind is UNKNOWN:
        for name in definitions.names_set_in(node):
            assignments.set_name(flow, name, subject)
        return
    cases.split(flow, subject, partial(_try_cases, flow, node.cases))


def _try_cases(flow: Flow, clauses: list[ast.match_case], subject: Value) -> None:
    exits: list[Exit] = []
    for clause in clauses:
        yes, no = _ways(flow, clause.pattern, subject)
        if yes and clause.guard:
            flow.merge(yes)
            yes, unguarded = expressions.condition(flow, clause.guard)
            no += unguarded
        flow.after(yes, exits, partial(flow.run, clause.body))
        if not no:
            break
        flow.merge(no)
    else:
        exits.append(flow.leave())
    flow.merge(exits)


def _ways(flow: Flow, pattern: Any, subject: Value) -> expressions.Ways:
    match pattern:
        case ast.MatchValue(value):
            return flow.fork(comparing.equal(flow, subject, flow.translate(value)))
        case ast.MatchSingleton(constant):
            return flow.fork(comparing.identical(flow, subject, fixed(constant)))
        case ast.MatchAs(inner, name):
            return _all(flow, [partial(_ways, flow, inner, subject)] if inner else [], name, subject)
        case ast.MatchStar(name):
            return _all(flow, [], name, subject)
        case ast.MatchOr(options):
            yes, no = [], [flow.leave()]
            for option in options:
                if no:
                    flow.merge(no)
                    matched, no = _ways(flow, option, subject)
                    yes += matched
            return yes, no
        case ast.MatchSequence() | ast.MatchClass() if isinstance(subject.kind, Either | Objects):
            return _each_kind(flow, pattern, subject)
        case ast.MatchSequence(parts):
            return _sequence(flow, parts, subject)
        case ast.MatchClass(cls, parts, names, named_parts):
            known = flow.translate(cls)
            if built_ins.is_instance(flow, subject, known) != TRUE:
                return flow.fork(FALSE)
            names = [*getattr(known.kind.value, "__match_args__", ())[: len(parts)], *names]
            values = (
                [subject]
                if known.kind.value in _WHOLE and parts
                else [members.attribute(flow, subject, name) for name in names]
            )
            return _each_part(flow, [*parts, *named_parts], values)
    raise Uncompiled("the compiler does not know this pattern. Write it with `if`")


def _each_kind(flow: Flow, pattern: Any, subject: Value) -> expressions.Ways:
    ways: expressions.Ways = [], []

    def of_one(each: Value) -> None:
        for way, exits in zip(ways, _ways(flow, pattern, each), strict=True):
            way += exits
        raise Unreachable

    with suppress(Unreachable):
        cases.split(flow, subject, of_one)
    return ways


def _all(
    flow: Flow, steps: Sequence[Callable[[], expressions.Ways]], name: Any = None, subject: Any = None
) -> Any:
    """Take the steps for as long as they match, and then give `name` to the subject."""
    failures: list[Exit] = []
    for step in steps:
        yes, no = step()
        failures += no
        if not yes:
            return [], failures
        flow.merge(yes)
    if name:
        assignments.set_name(flow, name, subject)
    return [flow.leave()], failures


def _each_part(flow: Flow, parts: list[Any], values: list[Value]) -> Any:
    return _all(flow, [partial(_ways, flow, *pair) for pair in zip(parts, values, strict=True)])


def _sequence(flow: Flow, parts: list[Any], subject: Value) -> Any:
    if not issubclass(class_of(subject.kind), list | tuple | range):
        return flow.fork(FALSE)
    star = next((place for place, each in enumerate(parts) if isinstance(each, ast.MatchStar)), None)
    count = calls.call(flow, len, subject)
    fits = (
        comparing.equal(flow, count, fixed(len(parts)))
        if star is None
        else comparing.ordered(flow, "ge", count, fixed(len(parts) - 1))
    )

    def each_part() -> Any:
        return _each_part(flow, parts, assignments.unpacked(flow, subject, len(parts), star))

    return _all(flow, [partial(flow.fork, fits), each_part])
