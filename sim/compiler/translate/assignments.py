"""Giving values to variables, fields and items."""

import ast
from functools import partial
from typing import Any

from sim.compiler import library
from sim.compiler.diagnostics import CHANGED_GLOBAL, Mismatch, Refusal, Uncompiled
from sim.compiler.model import cases
from sim.compiler.model.aliasing import FORMER
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import FAULTY, UNKNOWN, Value, ViewOf, const, leaves
from sim.compiler.translate import (
    calls,
    expressions,
    frames,
    lists,
    members,
    operators,
)
from sim.kit import shapes


def assign(builder: FunctionBuilder, target: Any, value: Value, former: Value | None = None) -> None:
    """`former` is what a pile or a record held before its field was replaced, if that may have happened."""
    if isinstance(target, ast.Name):
        set_name(builder, target.id, value, former)
    elif isinstance(target, ast.Attribute):
        members.set_attribute(builder, builder.translate(target.value), target.attr, former or value)
    elif isinstance(target, ast.Subscript):
        operators.set_index(
            builder, builder.translate(target.value), builder.translate(target.slice), former or value
        )
    elif value.type is UNKNOWN:
        for element in target.elts:
            assign(
                builder,
                getattr(element, "value", element) if isinstance(element, ast.Starred) else element,
                FAULTY,
            )
    else:
        cases.split(builder, value, partial(_unpack, builder, target.elts))


def set_name(builder: FunctionBuilder, name: str, value: Value, former: Value | None = None) -> None:
    if (scope := expressions.scope_of(builder, name)) is None:
        raise Refusal(CHANGED_GLOBAL)
    frames.set_variable(builder, scope, name, value, former)


def unpacked(builder: FunctionBuilder, value: Value, count: int, star: int | None) -> list[Value]:
    """The values for `count` targets, of which the one at `star` takes a list of all that are left over."""
    items = lists.known_items(value)
    if items is None:
        value = calls.call(
            builder, library.sequences.unpackable, value, const(count), const(star is not None)
        )
        places = [place if star is None or place < star else place - count for place in range(count)]
        rest = const(slice(star, (star or 0) + 1 - count or None))
        return [
            operators.index(builder, value, rest if place == star else const(at))
            for place, at in enumerate(places)
        ]
    if len(items) != count if star is None else len(items) < count - 1:
        raise Mismatch(f"there are {len(items)} values here, for {count} names")
    if star is None:
        return items
    end = len(items) - (count - 1 - star)
    return [*items[:star], lists.list_of(builder, items[star:end]), *items[end:]]


def _unpack(builder: FunctionBuilder, targets: list[ast.expr], value: Value) -> None:
    star = next((place for place, element in enumerate(targets) if isinstance(element, ast.Starred)), None)
    items = unpacked(builder, value, len(targets), star)
    targets = [
        target_node.value if isinstance(target_node, ast.Starred) else target_node for target_node in targets
    ]
    if all(isinstance(target_node, ast.Name) for target_node in targets) or not any(
        "ptr" in element.type.slots for element in items
    ):
        for target, item in zip(targets, items, strict=True):
            assign(builder, target, item)
        return
    # As in `a.deck, a.discard = a.discard, a.deck`: each value waits in a variable, which is watched.
    keys = [(builder.frame.scope.number, f"{FORMER}{builder.place(target)}") for target in targets]
    for key, item in zip(keys, items, strict=True):
        builder.write(key, item)
    for key, target, item in zip(keys, targets, items, strict=True):
        former = builder.read(key)
        del builder.variables[key]
        of_kit = any(
            isinstance(leaf, ViewOf) and not shapes.is_pythonic(leaf.shape) for leaf in leaves(item.type)
        )
        assign(builder, target, item if of_kit and isinstance(target, ast.Name) else former, former)


def assignment(builder: FunctionBuilder, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value is None:
        return
    value, former = builder.translate(node.value), None
    if isinstance(node.value, ast.Name) and (scope := expressions.scope_of(builder, node.value.id)):
        key = (scope.number, FORMER + node.value.id)
        former = builder.read(key) if builder.variables.get(key) == value.type else None
    for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
        assign(builder, target, value, former)


def augmented_assignment(builder: FunctionBuilder, node: ast.AugAssign) -> None:
    target = node.target
    if isinstance(target, ast.Name):
        old, put = builder.translate(target), partial(set_name, builder, target.id)
    elif isinstance(target, ast.Attribute):
        owner = builder.translate(target.value)
        old, put = (
            members.attribute(builder, owner, target.attr),
            partial(members.set_attribute, builder, owner, target.attr),
        )
    else:
        owner, key = builder.translate(target.value), builder.translate(target.slice)
        old, put = operators.index(builder, owner, key), partial(operators.set_index, builder, owner, key)
    new = operators.binary(
        builder, expressions.OPERATIONS[type(node.op)], old, builder.translate(node.value), True
    )
    if not (isinstance(old.type, ViewOf) and new.type == old.type and not isinstance(target, ast.Name)):
        put(new)


def deletion(builder: FunctionBuilder, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            items, key = builder.translate(target.value), builder.translate(target.slice)
            cases.split(builder, items, partial(_delete_item, builder, key))
        elif isinstance(target, ast.Name) and (scope := expressions.scope_of(builder, target.id)):
            expressions.variable(builder, (scope.number, target.id))
            del builder.variables[scope.number, target.id]
        else:
            is_attribute = isinstance(target, ast.Attribute) and builder.program.uses_heap
            complaint = Uncompiled if is_attribute else Refusal
            raise complaint("only a variable or an item can be deleted during play")


def _delete_item(builder: FunctionBuilder, key: Value, items: Value) -> None:
    operators.change(builder, items, "__delitem__", key)
