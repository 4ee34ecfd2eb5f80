"""Which of an author's functions play may call, and which objects that outlive a game it may touch.

The compiler learns this as it translates. Plain play translates nothing, so its guards work from this walk.
"""

import functools
import inspect
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from types import FunctionType, MethodType, ModuleType
from typing import Any

from sim.compiler import fingerprint

_SHIPPED = ("sim.", "strategies.")
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
_NOT_IN_PLAY = ("__repr__", "__str__", "__init_subclass__", "__annotations__", "__dataclass_fields__")
_ATOMS = frozenset({type(None), bool, int, float, str})
CONTAINERS = (list, tuple, set, frozenset, deque, dict)


def is_authors(thing: Any) -> bool:
    """Whether a function, a class or a module is neither a library's nor one that we ship."""
    module = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__ or ""
    return fingerprint.is_ours(thing) and not module.startswith(_SHIPPED)


@dataclass
class Reach:
    """A method counts as reached only if some function that is reached uses its name."""

    functions: list[FunctionType] = field(default_factory=list)
    things: dict[int, tuple[str, Any]] = field(
        default_factory=dict
    )  # By id, each with the name that led to it.
    names: set[str] = field(default_factory=set)
    _owners: dict[Any, bool] = field(
        default_factory=dict
    )  # Classes and modules, and whether play names each.

    @classmethod
    def of(cls, functions: Iterable[Any], state: type) -> "Reach":
        reach = cls()
        for thing in fingerprint.reachable(state):
            if isinstance(thing, type) and is_authors(thing):
                reach._owners[thing] = True
        waiting = [("", function) for function in functions]
        while waiting or (waiting := list(reach._new_members())):
            name, thing = waiting.pop()
            if reach._is_new(thing):
                reach.things[id(thing)] = name, thing
                waiting += reach._parts(name, thing)
        return reach

    def _is_new(self, thing: Any) -> bool:
        return type(thing) not in _ATOMS and id(thing) not in self.things

    def _parts(self, name: str, thing: Any) -> Iterable[tuple[str, Any]]:
        if isinstance(thing, FunctionType):
            return self._function(thing) if is_authors(thing) else ()
        if isinstance(thing, type | ModuleType):
            if is_authors(thing):
                self._owners[thing] = True
            return ()
        parts: list[tuple[str, Any]] = []
        if is_authors(type(thing)):
            self._owners.setdefault(type(thing), False)
            parts += attributes_of(thing).items()
        if isinstance(thing, CONTAINERS):
            parts += [(name, item) for item in (thing.values() if isinstance(thing, dict) else thing)]
        return [*parts, *((name, inner) for inner in _wrapped_by(thing))]

    def _function(self, function: FunctionType) -> Iterator[tuple[str, Any]]:
        self.functions.append(function)
        self.names |= fingerprint.names_in(function.__code__)
        yield from fingerprint.globals_of(function).items()
        yield from (("", module) for module in fingerprint.imports_of(function))
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # The cell has not been given a value.
                yield from ((name, cell), (name, cell.cell_contents))
        for name, parameter in inspect.signature(function, follow_wrapped=False).parameters.items():
            yield name, parameter.default
        yield "", getattr(vars(function).get("strategy"), "otherwise", None)

    def _new_members(self) -> Iterator[tuple[str, Any]]:
        for owner, is_named in self._owners.items():
            for base in filter(is_authors, getattr(owner, "__mro__", [owner])):
                members = [(base.__name__, base)] if is_named else []
                members += [
                    (name, member)
                    for name, member in vars(base).items()
                    if name in self.names or (isinstance(base, type) and _is_implicit(name, is_named))
                ]
                yield from ((name, member) for name, member in members if self._is_new(member))


def _is_implicit(name: str, is_made: bool) -> bool:
    """Whether Python calls this method by itself, for a class whose objects play may or may not make."""
    return name.startswith("__") and name not in _NOT_IN_PLAY and (is_made or name not in _CONSTRUCTORS)


def _wrapped_by(thing: Any) -> Iterable[Any]:
    match thing:
        case MethodType():
            return thing.__func__, thing.__self__
        case property():
            return thing.fget, thing.fset
        case functools.partial():
            return thing.func, thing.args, thing.keywords
        case functools.cached_property():
            return [thing.func]
        case staticmethod() | classmethod():
            return [thing.__func__]
    return [thing.__wrapped__] if hasattr(type(thing), "cache_info") else ()


def attributes_of(thing: Any) -> dict[str, Any]:
    """What an object stores, whether in its dict or in slots."""
    slots = (name for cls in type(thing).__mro__ for name in vars(cls).get("__slots__", ()))
    stored = {name: getattr(thing, name) for name in slots if name[:2] != "__" and hasattr(thing, name)}
    return {**getattr(thing, "__dict__", {}), **stored}
