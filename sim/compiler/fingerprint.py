"""All that a function's behaviour depends on: its code, and every value that the code can reach."""

import copyreg
import dis
import enum
import hashlib
import inspect
import os
import sys
import types
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import PurePath
from typing import Any

import numpy as np

from sim.kit import views

# What comes from these is known by its name, and is not looked into.
LIBRARIES = sys.stdlib_module_names | set("numpy numba llvmlite pandas scipy pyarrow matplotlib".split())

_SCALARS = frozenset({type(None), type(...), bool, int, float, complex, str, bytes, range})
_DICT_VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
_GLOBAL, _NAME, _IMPORT = (dis.opmap[name] for name in ("LOAD_GLOBAL", "LOAD_NAME", "IMPORT_NAME"))
_MANNER = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS | inspect.CO_GENERATOR | inspect.CO_COROUTINE
_UFUNC_HOMES = ("numpy", "scipy.special")
_BY_COMPUTED_NAME = frozenset({"getattr", "vars", "__dict__", "attrgetter", "getmembers"})
# What Python notes on a class: where it was written, or what it has been asked so far.
_BOOKKEEPING = frozenset(
    "__module__ __doc__ __dict__ __weakref__ __firstlineno__ __slotnames__ __annotations__ __annotate_func__ "
    "__annotate__ __annotations_cache__ _abc_impl _value2member_map_".split()
)


class Opaque(Exception):
    """Something can be reached whose contents cannot be seen, so there is no telling whether it changed."""


def is_ours(thing: Any) -> bool:
    """False for the functions, classes and modules of the `LIBRARIES`."""
    return not _is_library(thing.__name__ if isinstance(thing, types.ModuleType) else thing.__module__ or "")


def _is_library(module: str) -> bool:
    return module != "__main__" and module.partition(".")[0] in LIBRARIES


def _is_known(module: str) -> bool:
    """The kit's source is part of every cache key, and a change to its games raises `STREAMS`."""
    return _is_library(module) or module.startswith("sim.kit.")


@cache
def names_in(code: types.CodeType) -> frozenset[str]:
    return frozenset(name for inner_code in codes_in(code) for name in inner_code.co_names)


def codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    """This code and all that is nested in it, outermost first."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes_in(constant)


def globals_of(function: Any) -> dict[str, Any]:
    names = _global_names(function.__code__) & function.__globals__.keys()
    return {name: function.__globals__[name] for name in sorted(names)}


@cache
def _global_names(code: types.CodeType) -> frozenset[str]:
    """Not those of attributes: `state.seat` does not read a notebook's `seat`. `dis` would be far slower."""
    names = set()
    for inner_code in codes_in(code):
        high = 0
        for operation, low in zip(inner_code.co_code[::2], inner_code.co_code[1::2], strict=True):
            if operation in (_GLOBAL, _NAME):
                names.add(inner_code.co_names[(high | low) >> 1 if operation == _GLOBAL else high | low])
            high = (high | low) << 8 if operation == dis.EXTENDED_ARG else 0
    return frozenset(names)


def imports_of(function: Any) -> Iterator[types.ModuleType | None]:
    """What each import statement inside a function gives."""
    for code in codes_in(function.__code__):
        if _IMPORT not in code.co_code[::2]:
            continue
        steps = [
            instruction
            for instruction in dis.get_instructions(code)
            if instruction.opcode != dis.EXTENDED_ARG
        ]
        for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opcode == _IMPORT:
                importer = function.__builtins__["__import__"]
                try:
                    yield importer(step.argval, function.__globals__, None, names.argval, level.argval)
                except Exception:  # The function fails in the same way, if it gets that far.
                    yield None


def fingerprint(*things: Any, anywhere: bool = False) -> bytes:
    """A hash that changes whenever what these things do could. It is the same in every process.

    With `anywhere`, it does not change when files that they name are moved to another folder.
    """
    walk = _Walk(anywhere, {})
    walk.visit(things)
    while attributes := walk.unread_attributes():
        walk.visit(attributes)
    return walk.digest()


def reachable(start: Any) -> list[Any]:
    """Every object that `start` can reach, as far as that can be seen."""
    walk, waiting = _Walk(False, {}), [start]
    while waiting or (waiting := [walk.unread_attributes()])[0]:
        with suppress(Exception):
            waiting += walk._parts(waiting.pop())
    return [thing for _, thing in walk.seen.values()]


class _Walk:
    """Notes a few facts about each thing, and goes on to its parts."""

    def __init__(self, anywhere: bool, seen: dict[int, tuple[int, Any]]) -> None:
        self.anywhere = anywhere
        self.seen = seen  # By id: when each thing was met, and the thing, so that no other takes its id.
        self.facts: list[Any] = []
        self.names: set[str] = set()  # All that the code met so far could ask of a module.
        self.modules: dict[types.ModuleType, set[str]] = {}  # With the attributes that have been visited.

    def digest(self) -> bytes:
        return hashlib.sha256(repr(self.facts).encode()).digest()

    def visit(self, start: Any) -> None:
        waiting = [start]
        while waiting:
            thing = waiting.pop()
            try:
                parts = list(self._parts(thing))
            except Opaque:
                raise
            except Exception as error:
                raise Opaque(f"a {type(thing).__name__}") from error
            self.facts.append(len(parts))
            waiting += reversed(parts)

    def unread_attributes(self) -> list[tuple[int, str, Any]]:
        """A module can be passed from one function to another, so any name in any of them may be read."""
        unread = []
        for number, (module, read) in enumerate(self.modules.items()):
            names = self.names & vars(module).keys()
            if self.names & _BY_COMPUTED_NAME and not module.__name__.startswith("sim.kit"):
                names |= _own_names(vars(module))
            names |= {"__getattr__"} & vars(module).keys()
            unread += [(number, name, vars(module)[name]) for name in sorted(names - read)]
            read |= names
        return unread

    def _note(self, *facts: Any) -> None:
        self.facts.append(facts)

    def _parts(self, thing: Any) -> Iterable[Any]:
        kind = type(thing)
        if self.anywhere and isinstance(thing, str | PurePath) and os.path.isabs(thing):
            if os.path.exists(thing) and PurePath(thing).name:
                self._note("path", PurePath(thing).name if os.path.isfile(thing) else "")
                return ()
        if kind in _SCALARS:
            self._note(hex(thing) if kind is int else thing, kind.__name__)
            return ()
        if kind is tuple:  # Whether equal tuples are one object depends on how their file was loaded.
            return self._items(thing)
        if kind is types.CodeType:
            return self._code(thing)
        if kind is not frozenset:
            if id(thing) in self.seen:
                self._note("again", self.seen[id(thing)][0])
                return ()
            self.seen[id(thing)] = (len(self.seen), thing)
        if kind is list or kind in _DICT_VIEWS:
            return self._items(thing)
        if kind in (dict, types.MappingProxyType):
            return self._items(thing.items())
        if kind in (set, frozenset):
            return self._items(self._in_order(thing), kind)
        if kind is types.FunctionType:
            return self._function(thing)
        if isinstance(thing, type):
            return self._class(thing)
        if isinstance(thing, types.ModuleType):
            self._note("module", "" if is_ours(thing) else thing.__name__)
            if is_ours(thing):
                self.modules[thing] = set()
            return ()
        return self._instance(thing)

    def _items(self, items: Any, kind: type | None = None) -> Iterable[Any]:
        self._note((kind or type(items)).__name__)
        if all(type(item) is float or (type(item) is int and item.bit_length() < 999) for item in items):
            self._note(*items)
            return ()
        return items

    def _in_order(self, items: set[Any] | frozenset[Any]) -> list[Any]:
        """Numbers come out of a set in an order that play could depend on. Others' order is by chance."""

        def alone(item: Any) -> bytes:
            walk = _Walk(self.anywhere, {} if type(item) is str else dict(self.seen))
            walk.visit(item)
            return walk.digest()

        return list(items) if all(type(item) in (int, float) for item in items) else sorted(items, key=alone)

    def _code(self, code: types.CodeType) -> Iterable[Any]:
        self._note(code.co_code, code.co_names, code.co_varnames, code.co_freevars, code.co_exceptiontable)
        self._note(code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags & _MANNER)
        self.names.update(code.co_names)
        return code.co_consts

    def _function(self, function: Any) -> Iterator[Any]:
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # It has not been given a value.
                yield cell.cell_contents
        module = function.__globals__.get("__name__", "")
        if _is_known(module):
            self._note(module, function.__code__.co_qualname)
            return
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__, vars(function))
        yield from (globals_of(function), *imports_of(function))
        if _global_names(function.__code__) & {"globals", "eval", "exec"}:
            yield {name: function.__globals__[name] for name in sorted(_own_names(function.__globals__))}

    def _class(self, cls: type) -> Iterator[Any]:
        module = sys.modules.get(cls.__module__)
        is_native = not cls.__flags__ & 1 << 9  # Made by neither a class statement nor `type(...)`.
        if _is_known(cls.__module__) and (is_native or getattr(module, cls.__name__, None) is cls):
            self._note(cls.__module__.partition(".")[0], cls.__qualname__)
            return
        self._note("class", cls.__name__)
        if type(cls).__name__ == "JitClassType" and not self.anywhere:
            jitted = vars(cls)["class_type"]
            yield from (cls.__bases__, str(jitted.struct), jitted.jit_methods, jitted.jit_props)
            return
        yield from (type(cls), cls.__bases__)
        members = {name: value for name, value in vars(cls).items() if name not in _BOOKKEEPING}
        if getattr(members.get("__setattr__"), "__module__", "") == "sim.kit.objects":
            del members["__setattr__"]  # Loading the game added it, so it is no edit of the author's.
        yield members
        try:
            yield inspect.get_annotations(cls, eval_str=True)
        except Exception:
            yield inspect.get_annotations(cls)

    def _instance(self, thing: Any) -> Iterable[Any]:
        kind = type(thing)
        if isinstance(thing, enum.Enum):
            added = {name: value for name, value in vars(thing).items() if not name.endswith("_")}
            return kind, thing.name, thing.value, added
        if isinstance(thing, views.View):
            return thing._shape, views.raw(thing)
        if kind is np.ndarray:
            contents = thing.tolist() if thing.dtype.hasobject else hashlib.sha256(thing.tobytes()).digest()
            return kind, thing.shape, str(thing.dtype), contents
        if kind is types.CellType:
            return () if thing == types.CellType() else (thing.cell_contents,)
        if isinstance(thing, property):
            return kind, thing.fget, thing.fset, thing.fdel
        if isinstance(thing, cached_property):
            return kind, thing.func
        if isinstance(thing, types.MethodType):
            return kind, thing.__func__, thing.__self__
        if not is_ours(kind) and hasattr(thing, "__wrapped__"):
            # A static method, a cached function, or one of Numba's, which may be held to stated types.
            stated = getattr(thing, "types", None) if getattr(thing, "_frozen", False) else None
            parts = kind.__name__, thing.__wrapped__, stated, getattr(thing, "otypes", None)
            # A saved folder knows its game by the text of its files too, and must go on knowing it.
            is_numbas = kind.__module__.startswith("numba.") and not self.anywhere
            return (*parts, *_numba_settings(thing)) if is_numbas else parts
        if isinstance(thing, np.ufunc):
            if not any(getattr(sys.modules.get(home), thing.__name__, 0) is thing for home in _UFUNC_HOMES):
                raise Opaque(f"the ufunc {thing.__name__}")
            return kind, thing.__name__
        return self._as_pickled(thing)

    def _as_pickled(self, thing: Any) -> Iterable[Any]:
        """All that it would take to make it again, and what a class's own way of pickling may leave out."""
        reducer = copyreg.dispatch_table.get(type(thing))
        recipe = reducer(thing) if reducer else thing.__reduce_ex__(4)
        if isinstance(recipe, str):  # It is known only by its name.
            module = getattr(thing, "__module__", None) or type(thing).__module__
            if not _is_library(module):
                raise Opaque(f"{module}.{recipe}, which is not Python")
            return module, recipe
        parts = [list(part) if isinstance(part, Iterator) else part for part in recipe]
        return type(thing), *parts, getattr(thing, "__dict__", None) if is_ours(type(thing)) else None


def _numba_settings(function: Any) -> tuple[Any, ...]:
    """What decides the code that Numba makes of a function: its options, its types, and users' overloads."""
    from numba.core.typing.templates import builtin_registry

    compiler = getattr(function, "_compiler", None) or getattr(function, "_dispatcher", None)
    options = [getattr(compiler or function, name, None) for name in ("targetoptions", "locals")]
    is_stated = not getattr(function, "_can_compile", True)
    signatures = function.nopython_signatures if is_stated else getattr(function, "_sig", None)
    templates = [
        template for _, type_ in builtin_registry.globals for template in getattr(type_, "templates", ())
    ]
    overloads = [
        vars(template).get("_overload_func") for template in (*templates, *builtin_registry.attributes)
    ]
    homes = [(overload.__func__, overload.__func__.__module__ or "") for overload in overloads if overload]
    own = [reached for reached, home in homes if not (_is_library(home) or home.startswith("sim."))]
    return repr(options), str(signatures), own


def _own_names(space: dict[str, Any]) -> set[str]:
    return {name for name in space if not name.startswith("__")}
