"""How translated rules call an author's Numba code, which the engine compiles for them.

Values cross as a stream of 64-bit words, in the context's exchange buffer. The rules write the arguments.
Numba's side reads them, calls the helper, and writes its result, and then each argument that it may have
changed. A *format* says how one value is written:

| format | its words |
|---|---|
| `Number`, `Choice`, `View` | The number, with a float as a double; the choice's place; the view's address. |
| `Constant` | None. |
| `Listed` | The value's place among some constants. |
| `Optional` | 0 for None, or else 1 and the value. |
| `Tuple` | Each item. |
| `List`, `Dict` | The length, and then each item, or each key with its value. |
| `Array` | The shape, and then each item, row by row. |
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from sim.kit.shapes import Shape

SYMBOL_PREFIX = "numba."
TOO_LARGE = "the values that pass to or from this Numba function take over 64 MB"


class Format:
    @property
    def is_mutable(self) -> bool:
        """Whether a helper could change such a value, so that it must be copied back."""
        return False


@dataclass(frozen=True)
class Number(Format):
    cls: type  # Python's `int`, `float` or `bool`, or one of NumPy's types.


@dataclass(frozen=True)
class Choice(Format):
    words: tuple[str, ...]


@dataclass(frozen=True)
class View(Format):
    shape: Shape
    is_read_only: bool


@dataclass(frozen=True, eq=False)
class Constant(Format):
    value: Any


@dataclass(frozen=True)
class Listed(Format):
    values: tuple[Any, ...]  # Words, or the members of one enum.


@dataclass(frozen=True)
class Optional(Format):
    inner: Format


@dataclass(frozen=True)
class Tuple(Format):
    items: tuple[Format, ...]
    cls: type = tuple

    @property
    def is_mutable(self) -> bool:
        return any(item.is_mutable for item in self.items)


@dataclass(frozen=True)
class List(Format):
    item: Format
    is_mutable: bool = True
    question: str | None = None  # If it is the options of a question.


@dataclass(frozen=True)
class Dict(Format):
    key: Format
    value: Format
    is_mutable: bool = True


@dataclass(frozen=True)
class Array(Format):
    cls: type
    ndim: int
    is_mutable: bool = True


@dataclass(frozen=True)
class CompiledHelper:
    symbol: str  # It takes a pointer for a result that is unused, the context, and the exchange buffer.
    result: Format


class Untyped(Exception):
    """Numba cannot compile this call, or its arguments or its result cannot cross. The message says why."""


class Helpers(Protocol):
    def compile_call(
        self, helper: Any, arguments: Sequence[Format], keywords: Mapping[str, Format]
    ) -> CompiledHelper:
        """Compile a call and define its symbol. Raises `Untyped`, or `Refusal` if it may not be played."""

    def load(self, symbol: str) -> bool:
        """Define a symbol that was compiled in an earlier process, if it is in the cache."""
