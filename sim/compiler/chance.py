"""Telling the sources of chance that a game's seed does not fix."""

import inspect
import types
from typing import Any

_MODULES = ("random.", "_random.", "secrets.", "numpy.random.")


def is_chance(thing: Any) -> bool:
    """Whether it is such a module, or one of its functions, classes or objects."""
    owner = getattr(thing, "__self__", thing) if inspect.isroutine(thing) else thing
    home = owner.__name__ if inspect.ismodule(owner) else type(owner).__module__
    if isinstance(thing, type | types.FunctionType):
        home = getattr(thing, "__module__", None) or home
    return f"{home}.".startswith(_MODULES)
