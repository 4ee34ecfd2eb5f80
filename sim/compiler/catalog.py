"""A game's constants, numbered alike in every kernel and every process, so that its objects can hold them."""

import dis
import inspect
import itertools
import types
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any

from sim.compiler import fingerprint
from sim.kit.graph import attributes_of, is_atom
from sim.kit.views import View

_OUR_MACHINERY = (
    "sim.kit",
    "sim.compiler.",
    "sim.loading.",
    "sim.engine.",
    "sim.observers.",
    "sim.learning.",
)
_NEUTRAL_BASES = ("object", "ABC", "Generic", "Protocol")


def is_authors(thing: Any) -> bool:
    """Whether a function, a class or a module is a game's or a strategy's, and not a library's or ours."""
    module = thing.__name__ if isinstance(thing, types.ModuleType) else thing.__module__ or ""
    return fingerprint.is_ours(thing) and module != "sim" and not module.startswith(_OUR_MACHINERY)


def is_ordinary(cls: Any) -> bool:
    """Whether it is an author's class whose objects are nothing but their attributes."""
    return (
        isinstance(cls, type)
        and is_authors(cls)
        and all(is_authors(base) or base.__name__ in _NEUTRAL_BASES for base in cls.__mro__)
    )


def family_of(cls: type) -> type:
    """Its most distant ancestor among the author's classes. A family's objects share one layout."""
    bases = [base for base in cls.__bases__ if is_authors(base)]
    return family_of(bases[0]) if bases else cls


class Catalog:
    """All that a module's globals can reach, each with the path that first led to it."""

    def __init__(self, module: types.ModuleType) -> None:
        self.constants: list[Any] = []
        self.numbers: dict[int, int] = {}  # By id.
        self.paths: list[str] = []
        waiting: deque[tuple[str, Any]] = deque([("", module)])
        while waiting:
            path, thing = waiting.popleft()
            is_namespace = isinstance(thing, type | types.ModuleType)
            if id(thing) in self.numbers or (not is_authors(thing) if is_namespace else is_atom(type(thing))):
                continue
            if (
                type(thing) is not tuple
            ):  # Whether equal tuples are one object depends on how they were loaded.
                self.numbers[id(thing)] = len(self.constants)
                self.constants.append(thing)
                self.paths.append(path)
            waiting += [(f"{path}.{key}", part) for key, part in _parts_of(thing)]
        self.classes = [thing for thing in self.constants if is_ordinary(thing)]

    @property
    def key(self) -> Any:
        """All that the numbers and the layouts depend on."""
        return self.paths, [attributes_in(cls, self) for cls in self.classes]


def _parts_of(thing: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(thing, type | types.ModuleType):
        named = [(name, value) for name, value in vars(thing).items() if not name.startswith("__")]
        methods = [(name, value) for name, value in vars(thing).items() if inspect.isfunction(value)]
        return [*named, *methods, *enumerate(getattr(thing, "__bases__", ()))]
    if isinstance(thing, types.FunctionType):
        return _parts_of_function(thing) if is_authors(thing) else ()
    if isinstance(thing, View):
        return ()
    if isinstance(thing, dict):
        return enumerate([*thing, *thing.values()])
    if isinstance(thing, list | tuple | deque):
        return enumerate(thing)
    if isinstance(thing, staticmethod | classmethod):
        return [("function", thing.__func__)]
    if isinstance(thing, partial):
        return enumerate([thing.func, *thing.args, *thing.keywords.values()])
    return [("class", type(thing)), *attributes_of(thing).items()] if is_authors(type(thing)) else ()


def _parts_of_function(function: Any) -> Iterator[tuple[Any, Any]]:
    yield from fingerprint.globals_of(function).items()
    yield from enumerate([*(function.__defaults__ or ()), *fingerprint.imports_of(function)])
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The cell has not been given a value.
            yield name, cell.cell_contents


def attributes_in(cls: type, catalog: Catalog | None) -> tuple[str, ...]:
    """The attributes that this class's family gives its objects, in the order of their slots."""
    family = family_of(cls)
    members = [descendant for descendant in _descendants(family) if family_of(descendant) is family]
    if catalog and id(family) in catalog.numbers:  # A strategy's own subclass must not change the layout.
        members = [member for member in members if id(member) in catalog.numbers]
    bases = {base for member in members for base in member.__mro__ if is_authors(base)}
    return tuple(sorted({name for base in bases for name in _set_by(base)}))


def special_methods(family: type) -> set[str]:
    """The names, such as `__len__`, under which any class of a family has a function."""
    bases = {base for member in _descendants(family) for base in member.__mro__ if is_authors(base)}
    return {name for base in bases for name, member in vars(base).items() if inspect.isfunction(member)}


def _descendants(cls: Any) -> list[type]:
    return [
        cls,
        *(descendant for sub in cls.__subclasses__() if is_ordinary(sub) for descendant in _descendants(sub)),
    ]


@cache
def _set_by(cls: type) -> frozenset[str]:
    """Those that it declares or sets on `self`, and the class's own, which an object may shadow."""
    names = {*vars(cls).get("__dataclass_fields__", ()), *vars(cls).get("__annotations__", ())}
    for name, member in vars(cls).items():
        functions = [getattr(member, part, member) for part in ("fget", "fset", "func")]
        names.update(
            *(_set_on_self(function.__code__) for function in functions if inspect.isfunction(function))
        )
        is_stored = not hasattr(member, "__get__") or isinstance(member, types.MemberDescriptorType)
        if not name.startswith("_") and (is_stored or hasattr(member, "attrname")):
            names.add(name)
    return frozenset(names)


def _set_on_self(method: types.CodeType) -> Iterator[str]:
    """An augmented assignment needs no slot of its own, since it first reads what another has set."""
    for code in fingerprint.codes_in(method) if method.co_argcount else ():
        steps = [step for step in dis.get_instructions(code) if step.opcode != dis.EXTENDED_ARG]
        for owner, step in itertools.pairwise(steps):
            loaded = owner.argval[-1] if isinstance(owner.argval, tuple) and owner.argval else owner.argval
            if step.opname == "STORE_ATTR" and loaded == method.co_varnames[0]:
                yield step.argval
