"""The objects of a state in plain play. They are Python's own, so copying the state must copy them too.

A copy of a paused turn goes on by playing the turn again, and puts back the state as it was at each answer.
The turn's variables must then name the right objects. So objects are numbered in the order in which a walk of
the state first meets them, which is the same each time, and a snapshot is restored into them in place.
"""

import enum
import numbers
from collections import deque
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from types import BuiltinFunctionType, CellType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from sim.kit import layout, views
from sim.kit.class_cache import by_class
from sim.kit.dice import Dice
from sim.kit.objects import as_declared

_DICE = layout.shape_of(Dice)
_NO_DICE = views.Memory(_DICE.size)
views.freeze(views.load(_DICE, _NO_DICE, 0))
_CHANGELESS = (
    numbers.Number,
    str,
    bytes,
    range,
    enum.Enum,
    type,
    np.generic,
    ModuleType,
    BuiltinFunctionType,
)
_MADE_OF_PARTS = (tuple, frozenset, MethodType, partial, FunctionType)


@by_class
def is_atom(cls: type) -> bool:
    """Whether values of this class never change, and hold nothing that does."""
    return cls is type(None) or issubclass(cls, _CHANGELESS)


@by_class
def _slots_of(cls: type) -> tuple[str, ...]:
    members = (member for base in cls.__mro__ for member in vars(base).values())
    return tuple(member.__name__ for member in members if type(member).__name__ == "member_descriptor")


def attributes_of(thing: Any) -> dict[str, Any]:
    """What an object stores, whether in its dict or in slots."""
    slots = {name: getattr(thing, name) for name in _slots_of(type(thing)) if hasattr(thing, name)}
    return {**getattr(thing, "__dict__", {}), **slots}


@dataclass(frozen=True)
class Snapshot:
    """Each object's number, the object, and a shallow copy of what it held. Only the copy is read later."""

    memory: views.Memory
    dice: Any
    roots: dict[int, Any]
    nodes: list[tuple[int, Any, Any]]
    count: int


class ObjectGraph:
    """The numbering of one state's objects. `constants` has the ids of globals, which are never copied."""

    def __init__(self, shape: Any, constants: Container[int]) -> None:
        self.shape, self.constants = shape, constants
        self.dice = views.load(_DICE, _NO_DICE, 0)
        self.forget()

    def lend(self, dice: Any) -> Any:
        """The rules are always given one view of the dice, so an object that keeps it rolls each move's."""
        views.move(self.dice, dice._memory, dice._offset)
        return self.dice

    def forget(self) -> None:
        self._objects: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}
        self._count = 0

    def as_declared(self, value: Any, held: Any, shape: Any) -> Any:
        return as_declared(value, held, shape.holds_list, self.constants)

    def number_of(self, thing: Any) -> int | None:
        return self._numbers.get(id(thing))

    def numbered(self, number: int | None, default: Any) -> Any:
        return default if number is None else self._objects.get(number, default)

    def renumber(self, number: int | None, other: "ObjectGraph") -> None:
        """Give an object a number that `other` has not used, so that no variable of its turn follows it."""
        if number in self._objects:
            self._count = max(self._count, other._count) + 1
            self._enter(self._count - 1, self._objects.pop(number))

    def held_views(self) -> list[Any]:
        """The views of the state's flat fields that its objects were last found to hold."""
        return [thing for thing in self._objects.values() if isinstance(thing, views.View)]

    def copy(self, source: views.Memory, target: views.Memory) -> None:
        """Give `target` new objects that are like those of `source`, whose graph this is."""
        snapshot, target.graph = self.snapshot(source), ObjectGraph(self.shape, self.constants)
        target.graph.restore(snapshot, target)

    def snapshot(self, memory: views.Memory) -> Snapshot:
        """Numbers any objects that are new. A set's order differs between copies, so sets are opened last."""
        roots = dict(sorted(memory.objects.items()))
        nodes, met, waiting = [], {id(memory), id(self.dice)}, list(roots.values())
        from_sets: list[Any] = []
        while waiting or from_sets:
            thing = (waiting or from_sets).pop()
            cls = type(thing)
            if is_atom(cls) or id(thing) in met or id(thing) in self.constants or _is_of_rules(thing):
                continue
            met.add(id(thing))
            if issubclass(cls, _MADE_OF_PARTS):
                parts = _parts_of(thing)
            else:
                if id(thing) not in self._numbers:
                    self._enter(self._count, thing)
                    self._count += 1
                contents, parts = _contents_of(thing)
                nodes.append((self._numbers[id(thing)], thing, contents))
            (from_sets if issubclass(cls, set | frozenset) else waiting).extend(parts)
        return Snapshot(memory, self.dice, roots, nodes, self._count)

    def _enter(self, number: int, thing: Any) -> None:
        self._objects[number], self._numbers[id(thing)] = thing, number

    def restore(self, snapshot: Snapshot, memory: views.Memory) -> None:
        kept = self._objects
        self.forget()
        self._count, ours = snapshot.count, {id(snapshot.memory): memory, id(snapshot.dice): self.dice}
        for number, original, contents in snapshot.nodes:
            if type(kept.get(number)) is not type(original):
                kept[number] = _blank_like(original, contents)
            ours[id(original)] = kept[number]
        for number, thing in kept.items():
            if number < snapshot.count:
                self._enter(number, thing)

        def own(value: Any) -> Any:
            if id(value) in ours:
                return ours[id(value)]
            if issubclass(type(value), _MADE_OF_PARTS) and id(value) not in self.constants:
                return ours.setdefault(id(value), _remade(value, own))
            return value

        # A key must be whole before it is hashed.
        for _, original, contents in sorted(snapshot.nodes, key=lambda node: _is_hashed(node[1])):
            _fill(ours[id(original)], contents, own)
        memory.objects = {offset: own(value) for offset, value in snapshot.roots.items()}


def _is_of_rules(thing: Any) -> bool:
    return isinstance(thing, views.View) and thing._memory.frozen


def _is_hashed(thing: Any) -> bool:
    return issubclass(type(thing), dict | set)


def _parts_of(thing: Any) -> Iterable[Any]:
    if isinstance(thing, MethodType):
        return [thing.__self__]
    if isinstance(thing, partial):
        return thing.func, *thing.args, *thing.keywords.values()
    if isinstance(thing, FunctionType):
        return *(thing.__closure__ or ()), *(thing.__defaults__ or ())
    return thing


def _remade(thing: Any, own: Any) -> Any:
    """The same tuple or function, but of a copy's own objects."""
    parts = list(_parts_of(thing))
    if all(own(part) is part for part in parts):
        return thing
    if isinstance(thing, MethodType):
        return MethodType(thing.__func__, own(thing.__self__))
    if isinstance(thing, partial):
        keywords = {name: own(value) for name, value in thing.keywords.items()}
        return partial(own(thing.func), *map(own, thing.args), **keywords)
    if isinstance(thing, FunctionType):
        defaults, cells = (tuple(map(own, each or ())) for each in (thing.__defaults__, thing.__closure__))
        remade = FunctionType(thing.__code__, thing.__globals__, thing.__name__, defaults, cells)
        remade.__kwdefaults__ = thing.__kwdefaults__
        return remade
    return (tuple if isinstance(thing, tuple) else frozenset).__new__(type(thing), map(own, parts))


def _contents_of(thing: Any) -> tuple[Any, Iterable[Any]]:
    """A shallow copy of what it holds, and the values among that."""
    if isinstance(thing, views.View):
        return (thing._memory, thing._offset), [thing._memory]
    if isinstance(thing, views.Memory):  # It holds what a flat field held before it was replaced.
        return (bytes(thing.cast["B"]), dict(thing.objects)), thing.objects.values()
    if isinstance(thing, CellType):
        return (items := [] if thing == CellType() else [thing.cell_contents]), items
    if isinstance(thing, np.ndarray):
        return thing.copy(), ()
    attributes = attributes_of(thing)
    if isinstance(thing, dict):
        items = [*thing, *thing.values()]
    elif isinstance(thing, list | set | deque):
        items = list(thing)
    elif type(thing).__new__ is object.__new__ or not isinstance(thing, Iterator | bytearray):
        items = []
    else:
        raise TypeError(f"a {type(thing).__name__} cannot be kept in State. Keep a list, and a place in it")
    return (attributes, items), [*attributes.values(), *items]


def _blank_like(thing: Any, contents: Any) -> Any:
    if isinstance(thing, views.View):
        return views.load(thing._shape, thing._memory, thing._offset)
    if isinstance(thing, views.Memory):
        memory = views.Memory(len(contents[0]))
        memory.cards = thing.cards
        return memory
    if isinstance(thing, np.ndarray):
        return contents.copy()
    base: Any = next(base for base in (list, dict, set, deque, CellType, object) if isinstance(thing, base))
    blank = base.__new__(type(thing))
    if base is deque:
        deque.__init__(blank, (), thing.maxlen)
    return blank


def _fill(thing: Any, contents: Any, own: Any) -> None:
    if isinstance(thing, views.View):
        views.move(thing, own(contents[0]), contents[1])
    elif isinstance(thing, views.Memory):
        thing.cast["B"][:] = contents[0]
        thing.objects = {offset: own(value) for offset, value in contents[1].items()}
    elif isinstance(thing, CellType):
        for value in contents:
            thing.cell_contents = own(value)
    elif isinstance(thing, np.ndarray):
        thing[...] = contents
    else:
        attributes, items = contents
        getattr(thing, "__dict__", {}).clear()
        for name, value in attributes.items():
            object.__setattr__(thing, name, own(value))
        _fill_items(thing, list(map(own, items)))


def _fill_items(thing: Any, items: list[Any]) -> None:
    if isinstance(thing, dict):
        thing.clear()
        for key, value in zip(items, items[len(items) // 2 :], strict=False):
            thing[key] = value
    elif isinstance(thing, list):
        thing[:] = items
    elif isinstance(thing, set | deque):
        thing.clear()
        (thing.update if isinstance(thing, set) else thing.extend)(items)
