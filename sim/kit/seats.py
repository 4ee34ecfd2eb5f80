"""Finding the seats within a plain Python value, by its annotation, so that they can be shown from 1."""

import dataclasses
import types
import typing
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from sim.kit.class_cache import by_class
from sim.kit.scalars import Seat


@by_class
def hints_with_seats(cls: type) -> dict[str, Any]:
    """The annotations of a class, or else of its `__init__`'s arguments, that mention `kit.Seat`."""
    hints: dict[str, Any] = {}
    for annotated in (getattr(cls, "__init__", None), cls):
        with suppress(NameError, TypeError):  # It names what is imported only for a type checker.
            hints |= typing.get_type_hints(annotated)
    return {name: hint for name, hint in hints.items() if _mentions_seats(hint)}


def _mentions_seats(annotation: Any) -> bool:
    return annotation is Seat or any(map(_mentions_seats, typing.get_args(annotation)))


def fields_with_seats(cls: Any, values: Iterable[Any]) -> Iterable[Any]:
    """The values of a tuple or a frozen dataclass, with a `Seat` wherever its class declares one."""
    if not (hints := hints_with_seats(cls)):
        return values
    names = cls._fields if issubclass(cls, tuple) else [field.name for field in dataclasses.fields(cls)]
    return [with_seats(value, hints.get(name)) for name, value in zip(names, values, strict=True)]


def with_seats(value: Any, annotation: Any) -> Any:
    """An equal value, in which each number that `annotation` calls a seat is a `Seat`."""
    if not _mentions_seats(annotation):
        return value
    if annotation is Seat:
        return Seat(value) if type(value) is int else value
    inner = typing.get_args(annotation)
    if typing.get_origin(annotation) in (typing.Union, types.UnionType):
        return value if int in inner else with_seats(value, next(filter(_mentions_seats, inner)))
    if isinstance(value, dict):
        keys, items = (*inner, None)[:2]
        return type(value)({with_seats(key, keys): with_seats(item, items) for key, item in value.items()})
    if type(value) is tuple and len(inner) == len(value) and ... not in inner:
        return tuple(map(with_seats, value, inner))
    if type(value) is tuple or isinstance(value, list):
        return type(value)(with_seats(item, inner[0]) for item in value)
    return value
