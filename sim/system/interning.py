"""A cache for functions whose results are compared by identity."""

from collections.abc import Callable, Hashable
from functools import cache, wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def interned(function: F) -> F:
    """Every call with the same arguments gives the same object, in every thread.

    `functools.cache` alone does not promise that. Threads that miss it together each keep their own result.
    """
    results: dict[Hashable, Any] = {}

    @cache
    @wraps(function)
    def first_result(*arguments: Hashable, **named: Hashable) -> Any:
        return results.setdefault((arguments, *named.items()), function(*arguments, **named))

    return cast(F, first_result)
