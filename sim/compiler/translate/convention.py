"""How compiled functions call each other: each returns a status, and then its result."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest

from sim.compiler import context
from sim.compiler.diagnostics import DEEPEST, TOO_DEEP
from sim.compiler.model import arena, coroutines, roots
from sim.compiler.model.aliasing import watching
from sim.compiler.model.body import BasicBlock, zero
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.program import Instance
from sim.compiler.model.types import (
    NEVER,
    Closure,
    Type,
    Value,
    ViewOf,
    bool_value,
)
from sim.compiler.translate import frames

CONTEXT = f"ptr align 8 dereferenceable({context.WATCHES}) %context"


def result_type(type_: Type) -> str:
    return f"{{{', '.join(('i32', *type_.slots))}}}"


def _implicit_arguments(builder: FunctionBuilder) -> list[str]:
    """The context; any rules, in which a card finds its row; and in a game that asks, the turn's fields."""
    world, given = builder.world, [CONTEXT]
    if world.rules:
        given.append(f"ptr align 8 dereferenceable({world.rules.size}) %rules")
    return [*given, "ptr %turn"] if world.turns else given


def emit_call(
    builder: FunctionBuilder, instance: Instance, arguments: list[Value], cycle_length: int, resuming: str
) -> Value:
    body, effects = builder.body, instance.assumptions.effects
    gives = result_type(effects.result)
    operands = _implicit_arguments(builder)
    builder.allocations += effects.allocates
    builder.heap_allocations += effects.fills_heap
    builder.collects |= effects.collects
    again = body.block()
    body.jump(again)
    body.current = again
    if effects.pauses:
        flag = body.slot(coroutines.RESUMING, "i1")
        operands.append(f"i1 {resuming or body.get(flag)}")
        body.put(flag, "0")
    operands += [
        f"{slot} {part}"
        for argument in arguments
        for slot, part in zip(argument.type.slots, argument.parts, strict=True)
    ]

    def emit() -> list[str]:
        depth = builder.context("depth") if cycle_length else ""
        if cycle_length:
            builder.check(body.compare("slt", depth, DEEPEST), TOO_DEEP)
            builder.set_context("depth", body.binop("add", depth, cycle_length))
        call = partial(body.emit, gives, f"call fastcc {gives} {instance.name}({', '.join(operands)})")
        result = roots.collecting(builder, call) if effects.collects else call()
        if cycle_length:
            builder.set_context("depth", depth)
        slots = ("i32", *effects.result.slots)
        return [
            body.emit(slot, f"extractvalue {gives} {result}, {place}") for place, slot in enumerate(slots)
        ]

    status, *parts = watching(builder, effects.replaces, emit)
    if effects.pauses:
        builder.check(body.compare("ne", status, coroutines.FAILED, "i32"))
    else:
        builder.check(body.compare("eq", status, coroutines.DONE, "i32"))
    if resuming:
        return bool_value(body.compare("eq", status, coroutines.PAUSED, "i32"))
    if effects.pauses:
        parts = _pause_if(
            builder, body.compare("eq", status, coroutines.PAUSED, "i32"), again, effects.result, parts
        )
    if effects.result is NEVER:
        builder.fail()
    return Value(effects.result, tuple(parts))


def _pause_if(
    builder: FunctionBuilder, paused: str, again: BasicBlock, type_: Type, parts: list[str]
) -> list[str]:
    """The result is set on a way of its own, so that it is not taken for something to save."""
    body = builder.body
    stop, done, onward = body.block(), body.block(), body.block()
    body.branch(paused, stop, done)
    slots = builder.slots_of(onward, type_)
    body.current = done
    for slot, part in zip(slots, parts, strict=True):
        body.put(slot, part)
    body.jump(onward)
    body.current = needs = body.block()
    for slot in slots:
        body.put(slot, zero(body.types[slot]))
    body.jump(onward)
    builder.pauses.append(coroutines.Pause(stop, again, needs, builder.where))
    body.current = onward
    return list(map(body.get, slots))


def finish(builder: FunctionBuilder, result: Value, parameters: list[Value]) -> None:
    """Return `result` from here, and write out the instance's text."""
    instance, body, gives = builder.instance, builder.body, result_type(result.type)
    give = _exit_block(builder, result.type)
    give(coroutines.DONE, result.parts)
    body.current = builder.failed
    give(coroutines.FAILED)
    roots.push_live_addresses(builder)
    arena.free_each_iteration(builder)
    pauses = (
        instance.assumptions.effects.pauses
    )  # It may then be given nothing, on its way back to a question.
    takes = declared(builder, parameters, not pauses)
    if pauses:
        takes = _with_pauses(builder, takes, give)
    terminate_open_blocks(builder)
    function = (
        instance.function.scope.function if isinstance(instance.function, Closure) else instance.function
    )
    small = not builder.world.checked or not frames.is_authors(function)
    inlining = (
        "alwaysinline" if small and not instance.calls_itself and not hasattr(function, "noinline") else ""
    )
    listed = ", ".join([*_implicit_arguments(builder), *takes])
    head = f"define internal fastcc {gives} {instance.name}({listed}) nounwind {inlining}"
    instance.text = f"{head} {{\n{body.text()}\n}}"


def declared(builder: FunctionBuilder, parameters: list[Value], are_real: bool) -> list[str]:
    """LLVM is told that it may read any part of the state or the rules, ahead of the test that guards it."""
    result = []
    for parameter in parameters:
        shape = parameter.type.shape if isinstance(parameter.type, ViewOf) and are_real else None
        is_root = shape and shape in (builder.world.state, builder.world.rules)
        note = f" align 8 dereferenceable({shape.size})" if shape and is_root else ""
        result += [
            f"{slot}{note} {part}" for slot, part in zip(parameter.type.slots, parameter.parts, strict=True)
        ]
    return result


def _exit_block(builder: FunctionBuilder, type_: Type) -> Callable[..., None]:
    """Gives a function that returns a status and a result.

    They are packed in just one place. Where the call is inlined, LLVM can then part them again, and send a
    failure straight on to the caller's own.
    """
    body, gives, types = builder.body, result_type(type_), ("i32", *type_.slots)
    current, last = body.current, body.block()
    slots = [body.slot((last, place), held_type) for place, held_type in enumerate(types)]
    body.current, packed = last, "poison"
    for place, (slot, held_type) in enumerate(zip(slots, types, strict=True)):
        packed = body.emit(gives, f"insertvalue {gives} {packed}, {held_type} {body.get(slot)}, {place}")
    body.end(f"ret {gives} {packed}")
    body.current = current

    def give(status: int, parts: Sequence[str] = ()) -> None:
        for slot, part in zip_longest(slots, (str(status), *parts), fillvalue="poison"):
            body.put(slot, part)
        body.jump(last)

    return give


def _with_pauses(builder: FunctionBuilder, takes: list[str], give: Callable[[int], None]) -> list[str]:
    body = builder.body
    body.current = stopped = body.block()
    give(coroutines.PAUSED)
    coroutines.make_resumable(builder, stopped)
    return ["i1 %resuming", *takes]


def terminate_open_blocks(builder: FunctionBuilder) -> None:
    """A block is left open only where a fault cut its translation short."""
    for block in builder.body.reachable():
        if not block.ending:
            builder.body.current = block
            builder.body.jump(builder.failed)
