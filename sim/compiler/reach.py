"""All that a function's compiled code depends on: its code, and all that the code reaches."""

import hashlib
import sys
import types
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from sim.kit.shapes import LANES, TEXT, Link, Scalar, Series, Shape, Struct

_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba"}


def is_ours(thing: Any) -> bool:
    """False for the functions and modules that Numba either knows already or cannot compile."""
    module = thing.__name__ if isinstance(thing, types.ModuleType) else thing.__module__ or ""
    return module == "__main__" or module.partition(".")[0] not in _LIBRARIES


@cache
def names_in(code: types.CodeType) -> frozenset[str]:
    return frozenset(name for each in codes_in(code) for name in each.co_names)


def codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    """This code and all that is nested in it, outermost first."""
    yield code
    for each in code.co_consts:
        if isinstance(each, types.CodeType):
            yield from codes_in(each)


def globals_of(function: Any) -> dict[str, Any]:
    return {
        name: function.__globals__[name]
        for name in sorted(names_in(function.__code__) & function.__globals__.keys())
    }


def fingerprint(*things: Any) -> bytes:
    """A hash that changes whenever code compiled from these functions, for these shapes, could."""
    parts: list[Any] = []
    _describe(things, frozenset(), parts, {})
    return hashlib.sha256(repr(parts).encode()).digest()


def _describe(thing: Any, used: frozenset[str], parts: list[Any], seen: dict[Any, int]) -> None:
    def also(*others: Any, used: frozenset[str] = used) -> None:
        for other in others:
            _describe(other, used, parts, seen)

    thing = getattr(thing, "py_func", thing) if callable(thing) else thing
    if isinstance(thing, types.FunctionType | types.ModuleType | Shape | type):
        key = (thing, used if isinstance(thing, types.ModuleType) else None)
        if key in seen:
            parts.append(("again", seen[key]))
            return
        seen[key] = len(seen)
    if isinstance(thing, Shape):
        parts.append((type(thing).__name__, thing.size, thing is LANES, thing is TEXT))
        if isinstance(thing, Scalar | Series | Struct | Link):
            also(*vars(thing).values())
    elif isinstance(thing, types.FunctionType | types.ModuleType | type) and not is_ours(thing):
        parts.append((getattr(thing, "__module__", ""), thing.__name__))
    elif isinstance(thing, types.FunctionType | type) and thing.__module__.startswith("sim.kit."):
        parts.append(thing.__qualname__)  # The kit's source is part of every cache key.
    elif isinstance(thing, types.FunctionType):
        cells = [cell.cell_contents for cell in thing.__closure__ or ()]
        also(thing.__code__, thing.__defaults__, thing.__kwdefaults__)
        also(globals_of(thing), cells, used=names_in(thing.__code__))
    elif isinstance(thing, types.ModuleType):
        also({name: vars(thing)[name] for name in sorted(used & vars(thing).keys())})
    elif isinstance(thing, type):
        methods = {name: each for name, each in vars(thing).items() if isinstance(each, types.FunctionType)}
        also(thing.__name__, methods, thing.__bases__, getattr(thing, "_member_map_", None))
    elif isinstance(thing, types.CodeType):
        parts.append(
            (thing.co_code, thing.co_names, thing.co_varnames, thing.co_argcount, thing.co_exceptiontable)
        )
        also(thing.co_consts)
    elif isinstance(thing, np.ndarray):
        parts.append((thing.shape, str(thing.dtype), hashlib.sha256(thing.tobytes()).digest()))
    elif isinstance(thing, tuple | list | dict):
        parts.append((type(thing).__name__, len(thing), getattr(thing, "_fields", ())))
        also(*(thing.items() if isinstance(thing, dict) else thing))
    else:
        parts.append(sorted(map(repr, thing)) if isinstance(thing, frozenset | set) else repr(thing))
