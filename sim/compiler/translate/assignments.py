"""Giving values to variables, fields and items."""

import ast
from functools import partial
from typing import Any

from sim.compiler import library
from sim.compiler.diagnostics import CHANGED_GLOBAL, Mismatch, Refusal
from sim.compiler.model import cases
from sim.compiler.model.aliasing import FORMER
from sim.compiler.model.function_builder import Flow, translates
from sim.compiler.model.types import FAULTY, UNKNOWN, Value, ViewOf, fixed, leaves
from sim.compiler.translate import (
    calls,
    expressions,
    frames,
    lists,
    members,
    operators,
)
from sim.kit import shapes


def assign(flow: Flow, target: Any, value: Value, former: Value | None = None) -> None:
    """`former` is what a pile or a record held before its field was replaced, if that may have happened."""
    if isinstance(target, ast.Name):
        set_name(flow, target.id, value, former)
    elif isinstance(target, ast.Attribute):
        members.set_attribute(flow, flow.translate(target.value), target.attr, former or value)
    elif isinstance(target, ast.Subscript):
        operators.set_index(flow, flow.translate(target.value), flow.translate(target.slice), former or value)
    elif value.kind is UNKNOWN:
        for each in target.elts:
            assign(flow, getattr(each, "value", each) if isinstance(each, ast.Starred) else each, FAULTY)
    else:
        cases.split(flow, value, partial(_unpack, flow, target.elts))


def set_name(flow: Flow, name: str, value: Value, former: Value | None = None) -> None:
    if (scope := expressions.scope_of(flow, name)) is None:
        raise Refusal(CHANGED_GLOBAL)
    frames.set_variable(flow, scope, name, value, former)


def unpacked(flow: Flow, value: Value, count: int, star: int | None) -> list[Value]:
    """The values for `count` targets, of which the one at `star` takes a list of all that are left over."""
    items = lists.known_items(value)
    if items is None:
        value = calls.call(flow, library.sequences.unpackable, value, fixed(count), fixed(star is not None))
        places = [place if star is None or place < star else place - count for place in range(count)]
        rest = fixed(slice(star, (star or 0) + 1 - count or None))
        return [
            operators.index(flow, value, rest if place == star else fixed(at))
            for place, at in enumerate(places)
        ]
    if len(items) != count if star is None else len(items) < count - 1:
        raise Mismatch(f"there are {len(items)} values here, for {count} names")
    if star is None:
        return items
    end = len(items) - (count - 1 - star)
    return [*items[:star], lists.list_of(flow, items[star:end]), *items[end:]]


def _unpack(flow: Flow, targets: list[ast.expr], value: Value) -> None:
    star = next((place for place, each in enumerate(targets) if isinstance(each, ast.Starred)), None)
    items = unpacked(flow, value, len(targets), star)
    targets = [each.value if isinstance(each, ast.Starred) else each for each in targets]
    if all(isinstance(each, ast.Name) for each in targets) or not any(
        "ptr" in each.kind.slots for each in items
    ):
        for target, item in zip(targets, items, strict=True):
            assign(flow, target, item)
        return
    # As in `a.deck, a.discard = a.discard, a.deck`: each value waits in a variable, which is watched.
    keys = [(flow.frame.scope.number, f"{FORMER}{flow.place(target)}") for target in targets]
    for key, item in zip(keys, items, strict=True):
        flow.write(key, item)
    for key, target, item in zip(keys, targets, items, strict=True):
        former = flow.read(key)
        del flow.variables[key]
        of_kit = any(
            isinstance(leaf, ViewOf) and not shapes.is_pythonic(leaf.shape) for leaf in leaves(item.kind)
        )
        assign(flow, target, item if of_kit and isinstance(target, ast.Name) else former, former)


@translates(ast.Assign, ast.AnnAssign)
def _assignment(flow: Flow, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value is None:
        return
    value, former = flow.translate(node.value), None
    if isinstance(node.value, ast.Name) and (scope := expressions.scope_of(flow, node.value.id)):
        key = (scope.number, FORMER + node.value.id)
        former = flow.read(key) if flow.variables.get(key) == value.kind else None
    for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
        assign(flow, target, value, former)


@translates(ast.AugAssign)
def _augmented(flow: Flow, node: ast.AugAssign) -> None:
    target = node.target
    if isinstance(target, ast.Name):
        old, put = flow.translate(target), partial(set_name, flow, target.id)
    elif isinstance(target, ast.Attribute):
        owner = flow.translate(target.value)
        old, put = (
            members.attribute(flow, owner, target.attr),
            partial(members.set_attribute, flow, owner, target.attr),
        )
    else:
        owner, key = flow.translate(target.value), flow.translate(target.slice)
        old, put = operators.index(flow, owner, key), partial(operators.set_index, flow, owner, key)
    new = operators.binary(flow, expressions.OPERATIONS[type(node.op)], old, flow.translate(node.value), True)
    if not (isinstance(old.kind, ViewOf) and new.kind == old.kind and not isinstance(target, ast.Name)):
        put(new)


@translates(ast.Delete)
def _deletion(flow: Flow, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            items, key = flow.translate(target.value), flow.translate(target.slice)
            cases.split(flow, items, partial(_delete_item, flow, key))
        elif isinstance(target, ast.Name) and (scope := expressions.scope_of(flow, target.id)):
            expressions.variable(flow, (scope.number, target.id))
            del flow.variables[scope.number, target.id]
        else:
            raise Refusal("only a variable or an item can be deleted during play")


def _delete_item(flow: Flow, key: Value, items: Value) -> None:
    operators.change(flow, items, "__delitem__", key)
