"""Translating a function apart, once for each kind of argument, until what is assumed of it proves true."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sim.compiler.diagnostics import Mismatch, Refusal, Uncompiled
from sim.compiler.model import arena
from sim.compiler.model.function_builder import Flow, Frame, Unreachable
from sim.compiler.model.program import Effects, Instance, Notes
from sim.compiler.model.types import (
    FAULTY,
    NEVER,
    UNKNOWN,
    Closure,
    Fixed,
    Kind,
    ListOf,
    TupleOf,
    Value,
    ViewOf,
    is_local,
    leaves,
)
from sim.compiler.model.unify import family
from sim.compiler.translate import convention, frames

MOST_PASSES = 40
UNSETTLED = "a value here is put inside itself, deeper each time. Keep its parts in a list"


def _as_argument(flow: Flow, kind: Kind) -> Kind:
    """One instance serves all numbers, but a word or a function that is always the same stays a constant."""
    if isinstance(kind, TupleOf):
        return TupleOf(tuple(_as_argument(flow, item) for item in kind.items), kind.cls)
    small = isinstance(kind, Fixed) and (
        type(kind.value) is float or (type(kind.value) is int and abs(kind.value) < 2**63)
    )
    return flow.joiner.general(kind) if small else kind


def call_instance(flow: Flow, function: Any, given: Mapping[str, Value], resuming: str = "") -> Value:
    """With `resuming`, the caller is no part of the turn: it gets a truth value, which says if it paused."""
    program = flow.program
    kinds = tuple(_as_argument(flow, value.kind) for value in given.values())
    for earlier in reversed(program.under_way):
        if earlier.function == function and _are_akin(flow, earlier.kinds, kinds):
            kinds = tuple(map(flow.joiner.join, earlier.kinds, kinds))
            break
    instance = program.instances.get((function, kinds)) or _new_instance(flow, function, tuple(given), kinds)
    flow.instance.callees.append(instance)
    ring = len(program.under_way) - program.under_way.index(instance) if instance in program.under_way else 0
    if ring:
        instance.calls_itself = program.has_rings = True
    return convention.emit_call(
        flow, instance, list(map(flow.convert, given.values(), kinds)), ring, resuming
    )


def _are_akin(flow: Flow, first: Sequence[Kind], second: Sequence[Kind]) -> bool:
    """Whether one instance should serve both. The kit's methods may well be at work on two kinds of pile."""
    families = [[family(flow.joiner.general(kind)) for kind in kinds] for kinds in (first, second)]
    return not any(
        isinstance(a, ViewOf) and isinstance(b, ViewOf) and a != b for a, b in zip(*families, strict=True)
    )


def _new_instance(caller: Flow, function: Any, names: tuple[str, ...], kinds: tuple[Kind, ...]) -> Instance:
    program, key = caller.program, (function, kinds)
    if len(program.under_way) > 100:
        raise Uncompiled(UNSETTLED)
    instance = Instance(function, kinds, next(program.names), program.notes.setdefault(key, Notes()))
    program.instances[key] = instance
    program.under_way.append(instance)
    try:
        for _ in range(MOST_PASSES):
            instance.callees, instance.problems, instance.sound = [], [], set()
            if _translate(Flow(program, instance, caller.where), names):
                return instance
        raise Uncompiled(UNSETTLED)
    except (Mismatch, Refusal, Uncompiled):
        program.instances.pop(key, None)
        raise
    finally:
        program.under_way.pop()


def _translate(flow: Flow, names: tuple[str, ...]) -> bool:
    """False if it must be translated again."""
    instance, body, function = flow.instance, flow.body, flow.instance.function
    scope = frames.scope_for(flow, function, flow.program.number(frames.node_of(function)))
    if isinstance(function, Closure):
        scope = replace(scope, names=scope.names | set(names), parent=None)
    given = {
        name: Value(kind, tuple(map(body.register, kind.slots)))
        for name, kind in zip(names, instance.kinds, strict=True)
    }
    marked, body.current = body.current, body.block()
    first = body.current
    try:
        result = frames.run_frame(flow, Frame(scope, 0), given)
    except Unreachable:
        result, body.current = Value(NEVER), body.block()
    if flow.outdated:
        return False
    if is_local(result.kind):
        flow.program.inlined.add(function)
        flow.joiner.outdated, result = True, FAULTY
    effects = _effects(flow, result.kind)
    result, last = flow.convert(result, effects.result), body.current
    if flow.allocations and not any(isinstance(leaf, ListOf) for leaf in leaves(result.kind)):
        mark = body.slot("mark", "i64")
        arena.free_to(flow, body.get(mark))
        body.current = marked
        body.put(mark, flow.context("top"))
    body.current = marked
    body.jump(first)
    body.current = last
    convention.finish(flow, result, list(given.values()))
    return True


def _effects(flow: Flow, result: Kind) -> Effects:
    instance, assumed = flow.instance, flow.instance.notes.effects
    effects = Effects(result, bool(flow.pauses), bool(flow.allocations), flow.replaces)
    if instance.calls_itself:
        result = (
            flow.joiner.join(assumed.result, result)
            if result is not UNKNOWN or assumed.result is NEVER
            else assumed.result
        )
        effects = Effects(
            result,
            assumed.pauses or effects.pauses,
            assumed.allocates or effects.allocates,
            assumed.replaces | effects.replaces,
        )
        flow.joiner.outdated |= effects != assumed
    instance.notes.effects = effects
    return effects
