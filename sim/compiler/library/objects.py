"""Copies, and the functions of `operator` and `functools` that make or stand for others."""

import enum
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from sim.compiler.library import raw
from sim.kit.primitives import detached
from sim.kit.state import State
from sim.kit.views import View

CHANGELESS = (int, float, str, enum.Enum, range, frozenset, type(None), np.generic)


def shallow_copy(thing: Any) -> Any:
    if isinstance(thing, State):
        raw.leave_to_python("the compiler cannot copy a whole state. A strategy's `search` has copies")
    if isinstance(thing, View):
        return detached(thing)
    if isinstance(thing, (*CHANGELESS, tuple)):
        return thing
    if isinstance(thing, np.ndarray):
        return np.copy(thing)
    if not isinstance(thing, list | dict | set):
        raw.leave_to_python("the compiler cannot copy this. Make a new one from its parts")
    return thing.copy()


def deep_copy(thing: Any) -> Any:
    if type(thing) is not list or not raw.holds_lists(thing):
        return _copy_of_flat(thing)
    rows: list[Any] = []
    for place, row in enumerate(thing):
        same = place
        if not raw.is_constant(thing) and isinstance(row, list):  # One that is there twice is copied once.
            same = next(at for at, other in enumerate(thing) if other is row)
        rows.append(rows[same] if same < place else _copy_of_flat(row))
    return rows


def _copy_of_flat(thing: Any) -> Any:
    if raw.holds_lists(thing.all_values if isinstance(thing, dict) and not raw.is_constant(thing) else thing):  # type: ignore[attr-defined]
        raw.leave_to_python("the compiler cannot copy so deep. Copy each part, as with list(...)")
    return shallow_copy(thing)


@raw.noinline
def compare_fields(test: Any, names: tuple[str, ...], first: Any, second: Any) -> bool:
    """As in Python's tuples, an object equals itself, so objects that hold each other can be compared."""
    if first is second:
        return test(0, 0)
    if test is operator.eq:
        return _fields(names, first) == _fields(names, second)
    return test(_fields(names, first), _fields(names, second))


def _fields(names: tuple[str, ...], thing: Any) -> Any:
    return (getattr(thing, names[0]), *_fields(names[1:], thing)) if names else ()


def by_index(items: Any) -> Iterator[Any]:
    """The items of an object that has `__getitem__` and `__len__`, but no `__iter__`."""
    place = 0
    while place < len(items):
        yield items[place]
        place += 1


def derived_order(test: str, root: str, first: Any, second: Any) -> bool:
    """A comparison that `functools.total_ordering` works out from the class's own, which is the `root`."""
    holds = bool(getattr(first, f"__{root}__")(second))
    if test[0] == root[0]:
        return (holds or first == second) if root[1] == "t" else (holds and first != second)
    if test[1] != root[1]:
        return not holds
    return (not holds and first != second) if root[1] == "t" else (not holds or first == second)


def partial(function: Any, /, *first: Any, **named: Any) -> Any:
    return lambda *later, **more: function(*first, *later, **named, **more)


def itemgetter(*keys: Any) -> Any:
    return lambda items: items[keys[0]] if len(keys) == 1 else _items(items, keys)


def _items(items: Any, keys: Any) -> Any:
    return (items[keys[0]], *_items(items, keys[1:])) if keys else ()


def attrgetter(name: str) -> Any:
    if "." in name:
        raw.leave_to_python("the compiler cannot follow a dotted name. Use a lambda")
    return lambda thing: getattr(thing, name)


def getitem(items: Any, key: Any) -> Any:
    return items[key]


def contains(items: Any, item: Any) -> bool:
    return item in items


def ne(first: Any, second: Any) -> Any:
    return first != second


def not_(value: Any) -> bool:
    return not value


def truth(value: Any) -> bool:
    return bool(value)
