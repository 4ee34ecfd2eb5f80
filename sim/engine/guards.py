"""The compiler's refusals of `random` and of a changed global, for games that are played as plain Python.

Either would make a game depend on more than its seed. A use of `random` is found by reading the code. A
change is found by comparing what outlives a game, before and after each block of games.
"""

import ast
import functools
import inspect
import itertools
import operator
import random
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np

from sim.compiler import definitions, fingerprint
from sim.compiler.chance import is_chance
from sim.compiler.diagnostics import CHANCE, CHANGED_GLOBAL, Problem, Uncompiled
from sim.engine.experiment import Experiment
from sim.kit import narration
from sim.loading.game import Game
from sim.loading.reach import Reach, attributes_of, is_authors

_PARTS_IN_PLAY = ("setup", "turn", "moves", "play", "score", "redeal", "card_played")
_CHANGERS = frozenset(
    "add append appendleft clear discard extend insert pop popleft remove reverse sort update".split()
)
_UNSET = object()


def _roots(experiment: Experiment) -> tuple[Any, ...]:
    game = experiment.game
    parts = [game.part(name) for name in _PARTS_IN_PLAY if game.has(name)]
    parts += [game.start.function] if game.start else []
    return *parts, *game.measurers.values(), *(player.strategy.function for player in experiment.everyone)


def uses_of_chance(experiment: Experiment) -> set[Problem]:
    return _uses_of_chance(experiment.game, _roots(experiment))


@lru_cache(maxsize=64)
def _uses_of_chance(game: Game, roots: tuple[Any, ...]) -> set[Problem]:
    return {
        Problem(function.__code__.co_filename, node.lineno, CHANCE)
        for function in Reach.of(roots, game.module.State).functions
        for node in _nodes_of(function)
        if _is_chance(function, node)
    }


def _nodes_of(function: FunctionType) -> Iterator[Any]:
    """Those of its body, but for what is in the brackets of a `kit.tell`, which plays no part in the game."""
    waiting: list[Any] = []
    with suppress(Uncompiled):  # Its source cannot be found, as for the methods that a dataclass writes.
        body = definitions.definition_of(function).body
        waiting += body if isinstance(body, list) else [body]
    while waiting:
        node = waiting.pop()
        if not (isinstance(node, ast.Call) and _global_value(function, node.func) is narration.tell):
            yield node
            waiting += ast.iter_child_nodes(node)


def _global_value(function: FunctionType, node: ast.AST) -> Any:
    """What a global's name stands for, or a dotted name such as `np.random`."""
    if isinstance(node, ast.Attribute):
        owner = _global_value(function, node.value)
        return getattr(owner, node.attr, None) if isinstance(owner, ModuleType | type) else None
    return fingerprint.globals_of(function).get(node.id) if isinstance(node, ast.Name) else None


def _is_chance(function: FunctionType, node: ast.AST) -> bool:
    if isinstance(node, ast.Import | ast.ImportFrom):
        package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        return any(is_chance(ModuleType(package + alias.name)) for alias in node.names)
    return is_chance(_global_value(function, node))


class Globals:
    """A shallow copy of each of the objects that play can reach, and that last from one game to the next."""

    def __init__(self, experiment: Experiment) -> None:
        self._reach = Reach.of(_roots(experiment), experiment.game.module.State)
        self._copies = [
            (name, thing, copy)
            for name, thing in self._reach.things.values()
            if (copy := _contents(thing)) is not None
        ]

    def change(self) -> Problem | None:
        """The first that has changed since, at the line most likely to have changed it."""
        for name, thing, before in self._copies:
            after = _contents(thing)
            if isinstance(before, dict) and (key := _changed_key(thing, before, after)) is not _UNSET:
                return self._problem(name if isinstance(thing, dict) else key, CHANGED_GLOBAL)
            if isinstance(before, list) and (len(before) != len(after) or not all(map(_same, before, after))):
                return self._problem(name, CHANCE if is_chance(thing) else CHANGED_GLOBAL)
        return None

    def _problem(self, name: str, text: str) -> Problem:
        places = [
            (-rank, function.__code__.co_filename, node.lineno)
            for function in self._reach.functions
            for node in _nodes_of(function)
            if (rank := _likelihood(node, name))
        ]
        code = self._reach.functions[0].__code__
        _, file, line = min(places, default=(0, code.co_filename, code.co_firstlineno))
        return Problem(file, line, f"`{name}` lasts from one game to the next, and play changes it: {text}")


def _contents(thing: Any) -> Any:
    """A dict or a list that differs if the thing itself changes, or None if it cannot change."""
    match thing:
        case dict():
            return dict(thing)
        case list() | deque() | set():
            return list(thing)
        case np.ndarray() | bytearray():
            return [thing.tobytes() if isinstance(thing, np.ndarray) else bytes(thing)]
        case CellType():
            return [thing.cell_contents]
        case itertools.count():
            return [repr(thing)]
        case random.Random() if not isinstance(thing, random.SystemRandom):
            return list(thing.getstate()[1])
        case np.random.Generator():
            return [repr(thing.bit_generator.state)]
        case FunctionType():
            return {**fingerprint.globals_of(thing), **vars(thing)} if is_authors(thing) else None
        case type() | ModuleType():
            return dict(vars(thing)) if is_authors(thing) else None
    return attributes_of(thing) if is_authors(type(thing)) else None


def _same(first: Any, second: Any) -> bool:
    is_value = type(first) is type(second) and type(first) in (int, float, str, bytes)
    return first is second or (is_value and operator.eq(first, second))


def _changed_key(thing: Any, before: dict[Any, Any], after: dict[Any, Any]) -> Any:
    for key in before | after:
        if not _same(before.get(key, _UNSET), after.get(key, _UNSET)):
            if key in before or not _is_added_by_reading(thing, key, after[key]):
                return key
    return _UNSET


def _is_added_by_reading(thing: Any, key: Any, value: Any) -> bool:
    """Compiled play allows these too, since what Python adds is what every later game would read anyway."""
    if isinstance(thing, dict):
        return isinstance(thing, defaultdict) and value == thing.default_factory()  # type: ignore[misc]
    member = inspect.getattr_static(type(thing), key, None)
    return key.startswith("__") or isinstance(member, functools.cached_property)


def _likelihood(node: ast.AST, name: str) -> int:
    """It is 2 if the node plainly changes what has this name, 1 if it only uses it, and otherwise 0."""
    match node:
        case ast.Name(id=used, ctx=context) | ast.Attribute(attr=used, ctx=context) if used == name:
            return 1 if isinstance(context, ast.Load) else 2
        case ast.Subscript(owner, ctx=ast.Store() | ast.Del()):
            return 2 if _likelihood(owner, name) else 0
        case ast.Attribute(owner, method) if method in _CHANGERS:
            return 2 if _likelihood(owner, name) else 0
    return 0
