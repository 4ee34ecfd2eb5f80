"""Translating a function apart, once for each kind of argument, until what is assumed of it proves true."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sim.compiler.diagnostics import UNSETTLED, Cause, Mismatch, Problem, Refusal, Uncompiled
from sim.compiler.model import arena
from sim.compiler.model.function_builder import Frame, FunctionBuilder, OverBudget, Unreachable
from sim.compiler.model.program import Assumptions, Effects, Instance
from sim.compiler.model.types import (
    FAULTY,
    NEVER,
    UNKNOWN,
    Closure,
    Const,
    ListOf,
    TupleOf,
    Type,
    Value,
    ViewOf,
    is_local,
    leaves,
)
from sim.compiler.model.unify import family
from sim.compiler.translate import convention, frames

MAX_PASSES = 40
MAX_NESTED_INSTANCES = 12  # Of one function, each for other types than the one that calls it.


def _as_argument(builder: FunctionBuilder, type_: Type) -> Type:
    """One instance serves all numbers, but a word or a function that is always the same stays a constant."""
    if isinstance(type_, TupleOf):
        return TupleOf(tuple(_as_argument(builder, item) for item in type_.items), type_.cls)
    small = isinstance(type_, Const) and (
        type(type_.value) is float or (type(type_.value) is int and abs(type_.value) < 2**63)
    )
    return builder.unifier.general(type_) if small else type_


def call_instance(
    builder: FunctionBuilder, function: Any, given: Mapping[str, Value], resuming: str = ""
) -> Value:
    """With `resuming`, the caller is no part of the turn: it gets a truth value, which says if it paused."""
    program = builder.program
    types = tuple(_as_argument(builder, value.type) for value in given.values())
    for earlier in reversed(program.call_stack):
        if earlier.function == function and _can_share_instance(builder, earlier.types, types):
            types = tuple(map(builder.unifier.unify, earlier.types, types))
            break
    instance = program.instances.get((function, types)) or _new_instance(
        builder, function, tuple(given), types
    )
    builder.instance.callees.append(instance)
    cycle_length = (
        len(program.call_stack) - program.call_stack.index(instance) if instance in program.call_stack else 0
    )
    if cycle_length:
        instance.calls_itself = program.has_recursion = True
    return convention.emit_call(
        builder, instance, list(map(builder.convert, given.values(), types)), cycle_length, resuming
    )


def _can_share_instance(builder: FunctionBuilder, first: Sequence[Type], second: Sequence[Type]) -> bool:
    """Whether one instance should serve both. The kit's methods may well be at work on two kinds of pile."""
    families = [[family(builder.unifier.general(type_)) for type_ in types] for types in (first, second)]
    return not any(
        isinstance(a, ViewOf) and isinstance(b, ViewOf) and a != b for a, b in zip(*families, strict=True)
    )


def _new_instance(
    caller: FunctionBuilder, function: Any, names: tuple[str, ...], types: tuple[Type, ...]
) -> Instance:
    program, key = caller.program, (function, types)
    nested = sum(outer.function == function for outer in program.call_stack)
    if nested > MAX_NESTED_INSTANCES or len(program.call_stack) > 100:
        raise OverBudget(Problem(*caller.where, UNSETTLED, Cause.UNSUPPORTED))
    instance = Instance(
        function, types, next(program.names), program.assumptions.setdefault(key, Assumptions())
    )
    program.instances[key] = instance
    program.call_stack.append(instance)
    try:
        for _ in range(MAX_PASSES):
            instance.callees, instance.problems, instance.sound = [], [], set()
            builder = FunctionBuilder(program, instance, caller.where)
            if _translate(builder, names):
                return instance
        raise OverBudget(Problem(*program.last_widened, UNSETTLED, Cause.UNSUPPORTED))
    except (Mismatch, Refusal, Uncompiled):
        program.instances.pop(key, None)
        raise
    finally:
        program.call_stack.pop()


def _translate(builder: FunctionBuilder, names: tuple[str, ...]) -> bool:
    """False if it must be translated again."""
    instance, body, function = builder.instance, builder.body, builder.instance.function
    scope = frames.scope_for(builder, function, builder.program.number(frames.node_of(function)))
    if isinstance(function, Closure):
        scope = replace(scope, names=scope.names | set(names), parent=None)
    given = {
        name: Value(type_, tuple(map(body.register, type_.slots)))
        for name, type_ in zip(names, instance.types, strict=True)
    }
    marked, body.current = body.current, body.block()
    first = body.current
    try:
        result = frames.run_frame(builder, Frame(scope, 0), given)
    except Unreachable:
        result, body.current = Value(NEVER), body.block()
    if builder.outdated:
        return False
    if is_local(result.type):
        builder.program.inlined.add(function)
        builder.unifier.outdated, result = True, FAULTY
    effects = _effects(builder, result.type)
    result, last = builder.convert(result, effects.result), body.current
    if builder.allocations and not any(isinstance(leaf, ListOf) for leaf in leaves(result.type)):
        mark = body.slot("mark", "i64")
        arena.free_to(builder, body.get(mark))
        body.current = marked
        body.put(mark, builder.context("top"))
    body.current = marked
    body.jump(first)
    body.current = last
    convention.finish(builder, result, list(given.values()))
    return True


def _effects(builder: FunctionBuilder, result: Type) -> Effects:
    instance, assumed = builder.instance, builder.instance.assumptions.effects
    effects = Effects(
        result,
        bool(builder.pauses),
        bool(builder.allocations),
        builder.replaces,
        bool(builder.heap_allocations),
        builder.collects,
    )
    if instance.calls_itself:
        result = (
            builder.unifier.unify(assumed.result, result)
            if result is not UNKNOWN or assumed.result is NEVER
            else assumed.result
        )
        effects = Effects(
            result,
            assumed.pauses or effects.pauses,
            assumed.allocates or effects.allocates,
            assumed.replaces | effects.replaces,
            assumed.fills_heap or effects.fills_heap,
            assumed.collects or effects.collects,
        )
        builder.unifier.outdated |= effects != assumed
    instance.assumptions.effects = effects
    return effects
