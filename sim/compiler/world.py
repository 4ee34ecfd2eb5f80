"""What the compiler must know of a game, beside the function in hand."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sim.compiler.helper_calls import Helpers
from sim.kit.shapes import Shape

Argument = tuple[Shape, bool]  # A shape, and whether it is read-only.


@dataclass(frozen=True, eq=False)
class World:
    checked: bool = True  # False leaves out the tests of indices and of overflow.
    state: Any = None  # The shapes of the game's State and Rules.
    rules: Any = None
    tables: Mapping[Any, str] = field(default_factory=dict)  # Each table's name, by itself and by its row.
    words: Mapping[tuple[type, str], tuple[str, ...]] = field(default_factory=dict)  # In each text column.
    turns: Any = None  # For a game that asks: the function that plays it, and its arguments.
    questions: dict[int, Any] = field(
        default_factory=dict
    )  # What that has been found to ask, once translated.
    # For a game whose state has objects: its constants; the functions that may store in it, each with its
    # arguments and its `turns`; and once those are translated, the types that they store and their code.
    catalog: Any = None
    writers: tuple[Any, ...] = ()
    inferred: list[Any] = field(default_factory=list)
    helpers: Helpers = field(default=None)  # type: ignore[assignment]  # Compiles the author's Numba code.
