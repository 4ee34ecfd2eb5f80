"""Loops over anything. A generator is run in place, with the loop's body where it yields."""

import dataclasses
import enum
import inspect
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from sim.compiler import fingerprint, library
from sim.compiler.diagnostics import NOTHING, Mismatch, Uncompiled
from sim.compiler.model import arena, cases
from sim.compiler.model.function_builder import Exit, Flow, Loop, Unreachable
from sim.compiler.model.types import (
    FAULTY,
    TRUE,
    UNKNOWN,
    UNSET,
    Either,
    Fixed,
    Generator,
    Value,
    ViewOf,
    Words,
    class_of,
    described,
    fixed,
    tuple_of,
)
from sim.compiler.translate import calls, frames, lists, numbers

USED_UP = "this generator is used a second time, when it may be used up. Make it a list(...) first"


def opened(flow: Flow, value: Value) -> Value:
    """A constant range, dict, set or enum, as the library's own class for one."""
    if isinstance(value.kind, Words) or (value.is_fixed and type(value.kind.value) is str):
        return cases.fold(flow, tuple, value)
    if not value.is_fixed:
        return value
    constant = value.kind.value
    if isinstance(constant, enum.EnumType):
        return fixed(tuple(constant))
    if (twin := library.twin_of(constant, flow.program.twins)) is not None:
        return tuple_of([fixed(getattr(twin, field.name)) for field in dataclasses.fields(twin)], type(twin))
    return value


def method_of(value: Value, name: str) -> Any:
    """The Python function that this value's class has under this name, if it has one."""
    kind = value.kind
    own = kind.shape.cls if isinstance(kind, ViewOf) else getattr(kind, "cls", class_of(kind))
    owners = [own]
    if lists.is_sequence(kind):
        owners.append(library.List if class_of(kind) is list else library.Tuple)
    elif class_of(kind) is np.ndarray and not value.is_fixed:
        owners.append(library.numpy_names.Methods)
    for owner in owners:
        found = inspect.getattr_static(owner, name, None)
        if isinstance(found, types.FunctionType) and fingerprint.is_ours(found):
            if inspect.unwrap(found).__code__.co_filename != "<string>":  # Not one that a dataclass wrote.
                return found
    return None


def each(flow: Flow, items: Value, step: Callable[[Value], object]) -> None:
    """Translate `step` for the items, in the scope that is open now."""
    if items.kind is UNKNOWN:
        step(FAULTY)
    else:
        cases.split(flow, items, lambda one: _each_of(flow, one, step))


def _each_of(flow: Flow, items: Value, step: Callable[[Value], object]) -> None:
    items = opened(flow, items)
    kind = items.kind
    if not isinstance(kind, Generator):
        if method := method_of(items, "__iter__"):
            return each(flow, calls.call(flow, method, items), step)
        if isinstance(kind, Either):
            return each(flow, items, step)
        if numbers.is_number(kind) or numbers.numpy_class(kind):
            raise Mismatch("a loop cannot run over a number. Use range(number)")
        library.leave_to_python(kind)
        raise Mismatch(NOTHING if kind == Fixed(None) else f"a loop cannot run over {described(kind)}")
    if flow.variables.pop(calls.unused(kind), None) != TRUE.kind:
        raise Uncompiled(USED_UP)
    frame, node, where = flow.frame, flow.node, flow.where

    def on_yield(item: Value) -> None:
        inner = flow.frame, flow.node, flow.where
        flow.frame, flow.node, flow.where = frame, node, where
        try:
            step(item)
        finally:
            flow.frame, flow.node, flow.where = inner

    frames.in_place(flow, kind.function, dict(zip(kind.names, items.items, strict=True)), on_yield)
    return None


def loosen(flow: Flow, names: frozenset[str]) -> None:
    """Before a loop that sets these variables: none of them will stay the number that it is now."""
    for name in names:
        key = (flow.frame.scope.number, name)
        kind = flow.variables.get(key)
        if isinstance(kind, Fixed) and type(kind.value) in (int, float, bool):
            flow.write(key, flow.convert(flow.read(key), flow.joiner.general(kind)))


def repeat(flow: Flow, one_round: Callable[[], None]) -> None:
    """Translate `one_round`, and go back to its start from where it ends. It must keep its own ways out."""
    body = flow.body
    changed = flow.instance.notes.loops.setdefault(flow.place("loop"), {})
    variables = dict(flow.variables)
    for key, kind in changed.items():
        variables[key] = flow.joiner.join(kind, variables.get(key, UNSET))
    start, first, allocations = body.block(), body.block(), flow.allocations - flow.growths
    blocks = len(body.blocks) - 1
    flow.go_to(start, variables)
    body.current = start
    body.jump(first)
    flow.enter(first, variables)
    ends: list[Exit] = []
    flow.follow(ends, one_round)
    if not ends:
        return
    for key in flow.variables | variables:
        held, expected = flow.variables.get(key, UNSET), variables.get(key, UNSET)
        if held is not expected and (wider := flow.joiner.join(expected, held)) != expected:
            changed[key], flow.outdated = wider, True
    if flow.outdated:
        return
    end = body.block()
    flow.go_to(end, variables)
    body.current = end
    body.go_round(start)
    if flow.allocations - flow.growths > allocations:
        flow.rounds.append(arena.Round(start, end, body.blocks[blocks:]))


def jump_out(flow: Flow, exits: list[Exit], depth: int, value: Value | None = None) -> None:
    """`break`, `continue` or `return`: the generators that are open above `depth` are left for good."""
    flow.forget(flow.open_frames[depth:])
    exits.append(flow.leave(value) if value else flow.leave())
    raise Unreachable


def in_loop(flow: Flow, breaks: list[Exit], depth: int, statements: Any) -> None:
    """Run a loop's body, and go on from where it ends or continues. `depth` is that of the loop's start."""
    inner = Loop(depth, len(flow.open_frames), breaks)
    loops = flow.frame.loops
    loops.append(inner)
    try:
        flow.follow(inner.continues, lambda: flow.run(statements))
    finally:
        loops.pop()
    flow.merge(inner.continues)
