"""A kernel under translation. Its functions are translated again until what each assumed has proved true."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sim.compiler.diagnostics import Problem
from sim.compiler.model.heap_types import HeapTypes
from sim.compiler.model.module import Module
from sim.compiler.model.types import NEVER, Cell, Const, Type, Value
from sim.compiler.model.unify import Unifier
from sim.compiler.world import World
from sim.kit.words import code_of_word

Handler = Callable[..., Any]  # It is given the function builder, and then a node or a call's arguments.


@dataclass(frozen=True)
class Dispatch:
    """The translator's tables. `translate/dispatch.py` fills them in."""

    syntax: Mapping[type, Handler]  # By the class of the node.
    intrinsics: Mapping[Any, Handler]  # By the function that is called.
    call_handlers: Sequence[Handler]
    always_inline: frozenset[Any]
    unfoldable: Callable[..., Value]  # Takes what `cases.fold` cannot work out before play.
    heap_constant: Callable[..., Value]  # Makes a constant afresh, as a type that has lists of the heap.
    # These are modules of `translate`, for the modules that they import.
    objects: Any
    closures: Any
    identities: Any


@dataclass(frozen=True)
class Effects:
    """What a caller must know of a function."""

    result: Type = NEVER
    pauses: bool = False
    allocates: bool = False
    replaces: frozenset[Any] = frozenset()  # The shapes of the records and sequences that it may overwrite.
    fills_heap: bool = False
    collects: bool = False  # Whether garbage may be collected while it runs.


@dataclass(eq=False)
class Assumptions:
    """What earlier translations of one function have shown. It only ever widens, so they come to an end."""

    effects: Effects = Effects()
    loops: dict[Any, dict[Any, Type]] = field(default_factory=dict)  # The variables that each loop changes.
    cells: dict[Any, Cell] = field(default_factory=dict)  # For each place where a list is made.


@dataclass(eq=False)
class Instance:
    """A function, translated for arguments of certain kinds."""

    function: Any
    types: tuple[Type, ...]
    name: str
    assumptions: Assumptions
    text: str = ""
    calls_itself: bool = False
    callees: list["Instance"] = field(default_factory=list)
    problems: list[tuple[Problem, Any]] = field(
        default_factory=list
    )  # Each with the node that could clear it.
    sound: set[Any] = field(default_factory=set)  # The nodes that were translated without fault.


class Program:
    def __init__(
        self,
        dispatch: Dispatch,
        world: World,
        features: str,
        label: str,
        questions_of_game: Callable[[], Any],
        heap: HeapTypes,
    ) -> None:
        self.heap, self.uses_heap, self.fills_heap = heap, False, False
        self.layouts: dict[type, tuple[str, ...]] = {}  # The attributes of each family of classes.
        self.dispatch, self.label, self.questions_of_game = dispatch, label, questions_of_game
        self.world, self.features, self.unifier = world, features, Unifier()
        self.assumptions: dict[Any, Assumptions] = {}
        # A function joins these if its result, such as a closure, means something only where it was made.
        self.inlined = set(dispatch.always_inline)
        self.library_forms: dict[Any, Any] = {}  # The library's form of each constant dict, set or range.
        self.identities: dict[int, tuple[int, Any]] = {}  # By its id, a constant's number and itself.
        self.heap_tables: dict[str, Any] = {}  # By name. `translate.heap_tables` makes them.
        self.steps = 0  # The work done so far, in all passes. `FunctionBuilder.spend` bounds it.
        self.too_deep: set[Any] = set()  # The definitions that were inlined within themselves without end.
        self.tuple_lengths: dict[Any, set[int]] = {}  # The lengths that each node has made.
        self.last_widened = ("", 0)  # The author's line that last made another pass necessary.
        self._numbers: dict[Any, int] = {}
        self._interned: dict[Any, Const] = {}
        self.begin_again()

    def begin_again(self) -> None:
        self.unifier.outdated = False
        self.module = Module(self.unifier, self.world.catalog)
        self.instances: dict[Any, Instance] = {}
        self.call_stack: list[Instance] = []
        self.names = (f"@f{number}" for number in itertools.count())
        self.limits: dict[Problem, int] = {}
        self.questions: dict[int, tuple[str, Type]] = {}  # Each that is asked, with the kind of its options.
        self.may_ask = self.has_recursion = self.names_moves = self.has_widened = False
        self.last_called: Any = None  # The author's function that the engine last called.

    def number(self, *key: Any) -> int:
        """A short name for a key, which is the same in every translation."""
        return self._numbers.setdefault(key, len(self._numbers))

    def interned(self, constant: Const) -> Const:
        """The same constant in every pass. A fresh one would look like a new type each time."""
        if type(constant.value) not in (tuple, frozenset):
            return constant
        return self._interned.setdefault((type(constant.value), *map(Const, constant.value)), constant)

    def limit(self, problem: Problem) -> int:
        """A number that no limit of another kernel has, and that stays the same when lines move."""
        return self.limits.setdefault(
            problem, (code_of_word(self.label) % 2**15 << 16) + len(self.limits) + 1
        )


def used_by(root: Instance) -> list[Instance]:
    """An instance, and all that it calls."""
    result = {root: None}
    waiting = [root]
    while waiting:
        for callee in waiting.pop().callees:
            if callee not in result:
                result[callee] = None
                waiting.append(callee)
    return list(result)
