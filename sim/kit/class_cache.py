"""Caching what is worked out from a class."""

import functools
from collections.abc import Callable
from typing import TypeVar

F = TypeVar("F", bound=Callable[..., object])


def by_class(function: F) -> F:
    """It is `functools.cache`, whose own annotations do not take a class to be hashable."""
    return functools.cache(function)  # type: ignore[return-value]
