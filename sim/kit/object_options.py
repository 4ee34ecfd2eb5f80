"""Objects as the options of a question, in plain play. `sim.compiler.translate.identities` compiles the same.

A move must mean the same in every copy of a game, so it is made from an object's label and never from its
address. If several options have one label, the later ones are numbered: `Orc`, `Orc.2`, `Orc.3`.
"""

import dataclasses
import types
from collections.abc import Callable, Iterator
from typing import Any

from sim.kit import views
from sim.kit.class_cache import by_class
from sim.kit.codes import code_of, is_frozen, items_of, label_of
from sim.kit.scalars import Card, Choice

NOT_IN_A_MOVE = (
    "a move cannot hold an object. Give its index, or offer the objects with state.ask in a `turn`"
)
FLAT_RECORD = "to offer a {0}, or to make it a key, give its class `@dataclass(eq=False)`"


@by_class
def is_object(cls: type) -> bool:
    """Whether values of this class are told apart by identity: functions, classes and their instances."""
    if issubclass(cls, type | types.FunctionType):
        return True
    is_only_attributes = all(base is object or base.__module__ != "builtins" for base in cls.__mro__)
    is_value = is_frozen(cls) or issubclass(cls, views.View | Card | Choice) or hasattr(cls, "_member_map_")
    is_library = cls.__module__.partition(".")[0] in (
        "builtins",
        "collections",
        "numpy",
        "fractions",
        "decimal",
    )
    return is_only_attributes and not is_value and not is_library


def _is_bundle(option: Any) -> bool:
    return isinstance(option, tuple) or is_frozen(type(option))


def objects_in(option: Any) -> Iterator[Any]:
    if is_object(type(option)):
        yield option
    for item in items_of(option) if _is_bundle(option) else ():
        yield from objects_in(item)


def has_objects(option: Any) -> bool:
    return next(objects_in(option), None) is not None


def refuse_objects(move: Any) -> None:
    """For a game with `moves` and `play`."""
    if has_objects(move):
        raise TypeError(NOT_IN_A_MOVE)


def labelled(option: Any) -> Any:
    """The option, with its label in place of each object."""
    if hasattr(type(option), "_dataclass"):
        raise TypeError(FLAT_RECORD.format(type(option).__name__))
    if is_object(type(option)):
        return label_of(option)
    return tuple(map(labelled, items_of(option))) if _is_bundle(option) else option


def identity_of(option: Any) -> Any:
    """It is equal only for two options that count as one."""
    if is_object(type(option)):
        return "object", id(option)
    if _is_bundle(option):
        return tuple if isinstance(option, tuple) else type(option), *map(identity_of, items_of(option))
    return code_of(option)


def with_objects(option: Any, counterpart: Callable[[Any], Any]) -> Any:
    """The option, with the `counterpart` of each object in its place."""
    if is_object(type(option)):
        return counterpart(option)
    if not has_objects(option):
        return option
    items = [with_objects(item, counterpart) for item in items_of(option)]
    if isinstance(option, tuple):
        return tuple.__new__(type(option), items)
    names = (field.name for field in dataclasses.fields(option))
    return dataclasses.replace(option, **dict(zip(names, items, strict=True)))


def remove_option(options: list[Any], chosen: Any) -> None:
    """As `options.remove(chosen)` does, but it takes that very object, and not one that is equal to it."""
    if not has_objects(chosen):
        options.remove(chosen)
    else:
        del options[list(map(identity_of, options)).index(identity_of(chosen))]
