"""How compiled functions call each other: each returns a status, and then its result."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from sim.compiler import context
from sim.compiler.diagnostics import DEEPEST, TOO_DEEP
from sim.compiler.model import arena, coroutines
from sim.compiler.model.aliasing import watching
from sim.compiler.model.body import Block, zero
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.program import Instance
from sim.compiler.model.types import (
    NEVER,
    Closure,
    Kind,
    Value,
    ViewOf,
    truth_value,
)
from sim.compiler.translate import frames

CONTEXT = f"ptr align 8 dereferenceable({context.WATCHES}) %context"


def result_type(kind: Kind) -> str:
    return f"{{{', '.join(('i32', *kind.slots))}}}"


def _given_to_all(flow: Flow) -> list[str]:
    """The context; any rules, in which a card finds its row; and in a game that asks, the turn's fields."""
    world, given = flow.world, [CONTEXT]
    if world.rules:
        given.append(f"ptr align 8 dereferenceable({world.rules.size}) %rules")
    return [*given, "ptr %turn"] if world.turns else given


def emit_call(flow: Flow, instance: Instance, arguments: list[Value], ring: int, resuming: str) -> Value:
    body, effects = flow.body, instance.notes.effects
    gives = result_type(effects.result)
    operands = _given_to_all(flow)
    flow.allocations += effects.allocates
    again = body.block()
    body.jump(again)
    body.current = again
    if effects.pauses:
        flag = body.slot(coroutines.RESUMING, "i1")
        operands.append(f"i1 {resuming or body.get(flag)}")
        body.put(flag, "0")
    operands += [
        f"{slot} {part}" for each in arguments for slot, part in zip(each.kind.slots, each.parts, strict=True)
    ]

    def emit() -> list[str]:
        depth = flow.context("depth") if ring else ""
        if ring:
            flow.check(body.compare("slt", depth, DEEPEST), TOO_DEEP)
            flow.set_context("depth", body.whole("add", depth, ring))
        result = body.emit(gives, f"call fastcc {gives} {instance.name}({', '.join(operands)})")
        if ring:
            flow.set_context("depth", depth)
        slots = ("i32", *effects.result.slots)
        return [
            body.emit(slot, f"extractvalue {gives} {result}, {place}") for place, slot in enumerate(slots)
        ]

    status, *parts = watching(flow, effects.replaces, emit)
    if effects.pauses:
        flow.check(body.compare("ne", status, coroutines.FAILED, "i32"))
    else:
        flow.check(body.compare("eq", status, coroutines.DONE, "i32"))
    if resuming:
        return truth_value(body.compare("eq", status, coroutines.PAUSED, "i32"))
    if effects.pauses:
        parts = _pause_if(
            flow, body.compare("eq", status, coroutines.PAUSED, "i32"), again, effects.result, parts
        )
    if effects.result is NEVER:
        flow.fail()
    return Value(effects.result, tuple(parts))


def _pause_if(flow: Flow, paused: str, again: Block, kind: Kind, parts: list[str]) -> list[str]:
    """The result is set on a way of its own, so that it is not taken for something to save."""
    body = flow.body
    stop, done, onward = body.block(), body.block(), body.block()
    body.branch(paused, stop, done)
    slots = flow.slots_of(onward, kind)
    body.current = done
    for slot, part in zip(slots, parts, strict=True):
        body.put(slot, part)
    body.jump(onward)
    body.current = needs = body.block()
    for slot in slots:
        body.put(slot, zero(body.types[slot]))
    body.jump(onward)
    flow.pauses.append(coroutines.Pause(stop, again, needs, flow.where))
    body.current = onward
    return list(map(body.get, slots))


def finish(flow: Flow, result: Value, parameters: list[Value]) -> None:
    """Return `result` from here, and write out the instance's text."""
    instance, body, gives = flow.instance, flow.body, result_type(result.kind)
    give = _way_out(flow, result.kind)
    give(coroutines.DONE, result.parts)
    body.current = flow.failed
    give(coroutines.FAILED)
    arena.free_each_round(flow)
    pauses = instance.notes.effects.pauses  # It may then be given nothing, on its way back to a question.
    takes = declared(flow, parameters, not pauses)
    if pauses:
        takes = _with_pauses(flow, takes, give)
    close_loose_ends(flow)
    function = (
        instance.function.scope.function if isinstance(instance.function, Closure) else instance.function
    )
    small = not flow.world.checked or not frames.is_authors(function)
    inlining = (
        "alwaysinline" if small and not instance.calls_itself and not hasattr(function, "apart") else ""
    )
    listed = ", ".join([*_given_to_all(flow), *takes])
    head = f"define internal fastcc {gives} {instance.name}({listed}) nounwind {inlining}"
    instance.text = f"{head} {{\n{body.text()}\n}}"


def declared(flow: Flow, parameters: list[Value], are_real: bool) -> list[str]:
    """LLVM is told that it may read any part of the state or the rules, ahead of the test that guards it."""
    found = []
    for each in parameters:
        shape = each.kind.shape if isinstance(each.kind, ViewOf) and are_real else None
        whole = shape and shape in (flow.world.state, flow.world.rules)
        note = f" align 8 dereferenceable({shape.size})" if shape and whole else ""
        found += [f"{slot}{note} {part}" for slot, part in zip(each.kind.slots, each.parts, strict=True)]
    return found


def _way_out(flow: Flow, kind: Kind) -> Callable[..., None]:
    """Gives a function that returns a status and a result.

    They are packed in just one place. Where the call is inlined, LLVM can then part them again, and send a
    failure straight on to the caller's own.
    """
    body, gives, types = flow.body, result_type(kind), ("i32", *kind.slots)
    current, last = body.current, body.block()
    slots = [body.slot((last, place), each) for place, each in enumerate(types)]
    body.current, packed = last, "poison"
    for place, (slot, each) in enumerate(zip(slots, types, strict=True)):
        packed = body.emit(gives, f"insertvalue {gives} {packed}, {each} {body.get(slot)}, {place}")
    body.end(f"ret {gives} {packed}")
    body.current = current

    def give(status: int, parts: Sequence[str] = ()) -> None:
        for slot, part in zip_longest(slots, (str(status), *parts), fillvalue="poison"):
            body.put(slot, part)
        body.jump(last)

    return give


def _with_pauses(flow: Flow, takes: list[str], give: Callable[[int], None]) -> list[str]:
    body = flow.body
    body.current = stopped = body.block()
    give(coroutines.PAUSED)
    coroutines.make_resumable(flow, stopped)
    return ["i1 %resuming", *takes]


def close_loose_ends(flow: Flow) -> None:
    """A block is left open only where a fault cut its translation short."""
    for block in flow.body.reachable():
        if not block.ending:
            flow.body.current = block
            flow.body.jump(flow.failed)
