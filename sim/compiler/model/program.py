"""A kernel under translation. Its functions are translated again until what each assumed has proved true."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sim.compiler.diagnostics import Problem
from sim.compiler.model.module import Module
from sim.compiler.model.types import NEVER, Cell, Kind
from sim.compiler.model.unify import Joiner
from sim.compiler.world import World
from sim.kit.words import code_of_word


@dataclass(frozen=True)
class Effects:
    """What a caller must know of a function."""

    result: Kind = NEVER
    pauses: bool = False
    allocates: bool = False
    replaces: frozenset[Any] = frozenset()  # The shapes of the records and sequences that it may overwrite.


@dataclass(eq=False)
class Notes:
    """What earlier translations of one function have shown. It only ever widens, so they come to an end."""

    effects: Effects = Effects()
    loops: dict[Any, dict[Any, Kind]] = field(default_factory=dict)  # The variables that each loop changes.
    cells: dict[Any, Cell] = field(default_factory=dict)  # For each place where a list is made.


@dataclass(eq=False)
class Instance:
    """A function, translated for arguments of certain kinds."""

    function: Any
    kinds: tuple[Kind, ...]
    name: str
    notes: Notes
    text: str = ""
    calls_itself: bool = False
    callees: list["Instance"] = field(default_factory=list)
    problems: list[tuple[Problem, Any]] = field(
        default_factory=list
    )  # Each with the node that could clear it.
    sound: set[Any] = field(default_factory=set)  # The nodes that were translated without fault.


class Program:
    def __init__(self, world: World, features: str, label: str, questions_of_game: Callable[[], Any]) -> None:
        self.label, self.questions_of_game = label, questions_of_game
        self.world, self.features, self.joiner = world, features, Joiner()
        self.notes: dict[Any, Notes] = {}
        self.inlined: set[Any] = set()  # Functions whose results mean something only where they were made.
        self.twins: dict[Any, Any] = {}  # The library's form of each constant dict, set or range.
        self._numbers: dict[Any, int] = {}
        self.begin_again()

    def begin_again(self) -> None:
        self.joiner.outdated = False
        self.module = Module(self.joiner)
        self.instances: dict[Any, Instance] = {}
        self.under_way: list[Instance] = []
        self.names = (f"@f{number}" for number in itertools.count())
        self.limits: dict[Problem, int] = {}
        self.questions: dict[int, tuple[str, Kind]] = {}  # Each that is asked, with the kind of its options.
        self.may_ask = self.has_rings = self.names_moves = False
        self.last_called: Any = None  # The author's function that the engine last called.

    def number(self, *key: Any) -> int:
        """A short name for a key, which is the same in every translation."""
        return self._numbers.setdefault(key, len(self._numbers))

    def limit(self, problem: Problem) -> int:
        """A number that no limit of another kernel has, and that stays the same when lines move."""
        return self.limits.setdefault(
            problem, (code_of_word(self.label) % 2**15 << 16) + len(self.limits) + 1
        )


def used_by(root: Instance) -> list[Instance]:
    """An instance, and all that it calls."""
    found = {root: None}
    waiting = [root]
    while waiting:
        for callee in waiting.pop().callees:
            if callee not in found:
                found[callee] = None
                waiting.append(callee)
    return list(found)
