"""`raw.NAME(...)` is a step that Python cannot say. `translate/` defines each, under the mark `@raw`."""

from dataclasses import dataclass
from typing import Any, TypeVar

F = TypeVar("F")


@dataclass(frozen=True)
class Primitive:
    name: str

    def __call__(self, *arguments: Any) -> Any:
        raise NotImplementedError("the library is only ever compiled")


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return Primitive(name)


def noinline(function: F) -> F:
    """Compile it once for each kind of argument, and not again in each place where it is called."""
    vars(function)["noinline"] = True
    return function


def may_overflow(function: F) -> F:
    """Its arithmetic is on the author's numbers, and so is tested as the author's is."""
    vars(function)["may_overflow"] = True
    return function
