"""Loops over anything. A generator is run in place, with the loop's body where it yields."""

import dataclasses
import enum
import inspect
import types
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from sim.compiler import fingerprint, library
from sim.compiler.catalog import special_methods
from sim.compiler.diagnostics import NOTHING, Mismatch, Uncompiled
from sim.compiler.model import arena, cases, constant_keys, heap
from sim.compiler.model.function_builder import Exit, FunctionBuilder, Loop, Unreachable
from sim.compiler.model.types import (
    FAULTY,
    TRUE,
    UNKNOWN,
    UNSET,
    Const,
    Generator,
    ObjectOf,
    Str,
    Type,
    Union,
    Value,
    ViewOf,
    class_of,
    const,
    described,
    is_in_heap,
    tuple_of,
)
from sim.compiler.translate import calls, frames, lists, numbers
from sim.kit.objects import DeclaredList

GROWING_WORD = 3  # A new word that holds so many of a variable's earlier words shows that it keeps growing.
USED_UP = "this generator is used a second time, when it may be used up. Make it a list(...) first"


def as_container(builder: FunctionBuilder, value: Value) -> Value:
    """A constant range, dict, set or enum, as the library's own class for one."""
    if isinstance(value.type, Str) or (value.is_const and type(value.type.value) is str):
        return cases.fold(builder, tuple, value)
    if not value.is_const:
        return value
    constant = value.type.value
    if isinstance(constant, enum.EnumType):
        return const(tuple(constant))
    key_code = partial(constant_keys.key_code, builder.program)
    if (form := library.library_form(constant, builder.program.library_forms, key_code)) is not None:
        return tuple_of([const(getattr(form, field.name)) for field in dataclasses.fields(form)], type(form))
    return value


def method_of(value: Value, name: str) -> Any:
    """The Python function that this value's class has under this name, if it has one."""
    type_ = value.type
    if isinstance(type_, ObjectOf):  # Which function it is, is settled where it is called.
        return calls.method_named(name) if name in special_methods(type_.cls) else None
    own = type_.shape.cls if isinstance(type_, ViewOf) else getattr(type_, "cls", class_of(type_))
    owners = [own]
    if lists.is_sequence(type_):
        owners.append(library.List if class_of(type_) is list else library.Tuple)
        owners += [DeclaredList] if is_in_heap(type_) and class_of(type_) is list else []
    elif class_of(type_) is np.ndarray and not value.is_const:
        owners.append(library.numpy_names.Methods)
    for owner in owners:
        result = inspect.getattr_static(owner, name, None)
        if isinstance(result, types.FunctionType) and fingerprint.is_ours(result):
            if inspect.unwrap(result).__code__.co_filename != "<string>":  # Not one that a dataclass wrote.
                return result
    return None


def each(builder: FunctionBuilder, items: Value, step: Callable[[Value], object]) -> None:
    """Translate `step` for the items, in the scope that is open now."""
    if items.type is UNKNOWN:
        step(FAULTY)
    else:
        cases.split(builder, items, lambda one: _each_of(builder, one, step))


def _each_of(builder: FunctionBuilder, items: Value, step: Callable[[Value], object]) -> None:
    items = as_container(builder, items)
    type_ = items.type
    if not isinstance(type_, Generator):
        if method := method_of(items, "__iter__"):
            return each(builder, calls.call(builder, method, items), step)
        if isinstance(type_, ObjectOf) and method_of(items, "__getitem__"):
            if not method_of(items, "__len__"):
                raise Uncompiled("the compiler needs __iter__ or __len__ to loop over an object")
            return each(builder, calls.call(builder, library.objects.by_index, items), step)
        if isinstance(type_, Union):
            return each(builder, items, step)
        if numbers.is_number(type_) or numbers.numpy_class(type_):
            raise Mismatch("a loop cannot run over a number. Use range(number)")
        library.leave_to_python(type_)
        raise Mismatch(NOTHING if type_ == Const(None) else f"a loop cannot run over {described(type_)}")
    if builder.variables.pop(calls.unused(type_), None) != TRUE.type:
        raise Uncompiled(USED_UP)
    frame, node, where = builder.frame, builder.node, builder.where

    def on_yield(item: Value) -> None:
        inner = builder.frame, builder.node, builder.where
        builder.frame, builder.node, builder.where = frame, node, where
        try:
            step(item)
        finally:
            builder.frame, builder.node, builder.where = inner

    frames.inline(builder, type_.function, dict(zip(type_.names, items.items, strict=True)), on_yield)
    return None


def generalise(builder: FunctionBuilder, names: frozenset[str]) -> None:
    """Before a loop that sets these variables: none of them will stay the number that it is now."""
    for name in names:
        key = (builder.frame.scope.number, name)
        type_ = builder.variables.get(key)
        if isinstance(type_, Const) and type(type_.value) in (int, float, bool):
            builder.write(key, builder.convert(builder.read(key), builder.unifier.general(type_)))


def repeat(builder: FunctionBuilder, one_iteration: Callable[[], None]) -> None:
    """Translate `one_iteration`, and loop back from its end to its start. It must keep its own ways out."""
    body = builder.body
    changed = builder.instance.assumptions.loops.setdefault(builder.place("loop"), {})
    variables = dict(builder.variables)
    for key, type_ in changed.items():
        variables[key] = builder.unifier.unify(type_, variables.get(key, UNSET))
    start, first, allocations = body.block(), body.block(), builder.allocations - builder.growths
    blocks, heap_allocations = len(body.blocks) - 1, builder.heap_allocations
    builder.go_to(start, variables)
    body.current = start
    body.jump(first)
    builder.enter(first, variables)
    ends: list[Exit] = []
    builder.follow(ends, one_iteration)
    if not ends:
        return
    for key in builder.variables | variables:
        held, expected = builder.variables.get(key, UNSET), variables.get(key, UNSET)
        if held is not expected and (wider := builder.unifier.unify(expected, held)) != expected:
            changed[key], builder.outdated = _widened(expected, wider), True
            builder.program.last_widened = builder.where
    if builder.outdated:
        return
    if builder.heap_allocations > heap_allocations:
        calls.call(
            builder, library.heap.collect_if_due, Value(ViewOf(builder.world.state), (heap.home(builder),))
        )
    end = body.block()
    builder.go_to(end, variables)
    body.current = end
    body.back_edge(start)
    if builder.allocations - builder.growths > allocations:
        builder.loop_regions.append(arena.LoopRegion(start, end, body.blocks[blocks:]))


def _widened(before: Type, after: Type) -> Type:
    """A word that each round makes longer, as in `history += move`, is taken to be any word at all."""
    if isinstance(before, Str) and isinstance(after, Str) and before.among and after.among:
        longest = max(after.among - before.among, key=len, default="")
        if sum(word in longest for word in before.among) >= GROWING_WORD:
            return Str(None)
    return after


def jump_out(builder: FunctionBuilder, exits: list[Exit], depth: int, value: Value | None = None) -> None:
    """`break`, `continue` or `return`: the generators that are open above `depth` are left for good."""
    builder.forget(builder.open_frames[depth:])
    exits.append(builder.leave(value) if value else builder.leave())
    raise Unreachable


def in_loop(builder: FunctionBuilder, breaks: list[Exit], depth: int, statements: Any) -> None:
    """Run a loop's body, and go on from where it ends or continues. `depth` is that of the loop's start."""
    inner = Loop(depth, len(builder.open_frames), breaks)
    loops = builder.frame.loops
    loops.append(inner)
    try:
        builder.follow(inner.continues, lambda: builder.run(statements))
    finally:
        loops.pop()
    builder.merge(inner.continues)
