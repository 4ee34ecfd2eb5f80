"""From the types that a Python programmer would write, such as `list[Card]`, to fields."""

import collections
import dataclasses
import enum
import types
import typing
from dataclasses import replace
from functools import cache
from typing import Any

from sim.errors import GameError
from sim.kit import shapes
from sim.kit.fields import Field
from sim.kit.mappings import SMALL_KEYS, Counter, DefaultDict, Dict, Set
from sim.kit.sequences import Array, List
from sim.kit.shapes import Scalar, Shape
from sim.kit.state import Row
from sim.kit.views import Function, Record, members_of

ROOM = 256  # Of a list, a dict or a set.
NESTED_ROOM = 64  # Of one that holds lists or records, and of each list within another.
_SIMPLE = {int: shapes.INT, float: shapes.FLOAT, bool: shapes.BOOL, str: shapes.TEXT}
_MOST_FLAGS = 8
_FEW_KEYS = 8  # So few are found sooner by a search than by hashing.


def resolved(field: Field, nested: bool = False) -> Field:
    """The same field, with every Python type in it put as a shape, a record or another field."""
    of = field.of
    origin, arguments = typing.get_origin(of), typing.get_args(of)
    if isinstance(of, Field):
        return replace(field, of=resolved(of, nested))
    if any(of is each for each in (int, float, bool, Function)) or isinstance(of, Shape):
        return field
    if shape := value_shape(of):
        return replace(field, of=shape)
    if origin in (list, set, dict, collections.Counter, collections.defaultdict) and field.cls:
        return replace(field, of=resolved(Field(of, start=field.start), nested), start=None)
    if origin is list:
        item = resolved(Field(arguments[0]), nested=True)
        length = _room(field, nested or not _is_value(item))
        return replace(field, of=item.of if item.cls is None else item, cls=List, length=length)
    if origin is set:
        return replace(field, of=_keyed(Set, arguments[0], None, _room(field, nested), False))
    if origin in (dict, collections.Counter, collections.defaultdict):
        key, value = arguments if origin is not collections.Counter else (arguments[0], int)
        numbers = value in (int, float)
        counts = numbers and (origin is not dict or (isinstance(key, enum.EnumType) and field.start is None))
        length = _room(field, nested or not _is_value(resolved(Field(value))))
        cls = {collections.Counter: Counter, collections.defaultdict: DefaultDict if numbers else Dict}
        return replace(field, of=_keyed(cls.get(origin, Dict), key, value, length, counts))
    if isinstance(of, type) and dataclasses.is_dataclass(of) and not issubclass(of, Record):
        return replace(field, of=record_class(of))
    return field


def _is_value(field: Field) -> bool:
    return field.cls is None and (isinstance(field.of, Shape) or field.of in _SIMPLE)


def _room(field: Field, nested: bool) -> int:
    return field.room or max(NESTED_ROOM if nested else ROOM, len(field.start or ()))


def value_shape(of: Any) -> Shape | None:
    """The shape of a type whose values are read and written whole, or None if it is not one."""
    origin, arguments = typing.get_origin(of), typing.get_args(of)
    if origin is typing.Literal and all(isinstance(word, str) for word in arguments):
        return shapes.scalar("q", arguments)
    if origin in (types.UnionType, typing.Union) and len(arguments) == 2 and type(None) in arguments:
        inner = value_shape(next(each for each in arguments if each is not type(None)))
        return inner and shapes.maybe(inner)
    if origin is tuple:
        return _bundle(tuple, arguments)
    if not isinstance(of, type):
        return None
    if issubclass(of, enum.Enum):
        if issubclass(of, enum.Flag) and len(of) > _MOST_FLAGS:
            raise GameError(
                f"a Flag in the state has at most {_MOST_FLAGS} members. Use a set[{of.__name__}]"
            )
        return shapes.scalar("q", enum=of)
    if Row in of.__mro__:
        return shapes.scalar("h", table=of)
    if issubclass(of, tuple) and hasattr(of, "_fields"):
        hints = typing.get_type_hints(of)
        return _bundle(of, [hints.get(name, int) for name in of._fields])
    if dataclasses.is_dataclass(of) and of.__dataclass_params__.frozen:  # type: ignore[attr-defined]
        hints = typing.get_type_hints(of)
        return _bundle(of, [hints[field.name] for field in dataclasses.fields(of)])
    return _SIMPLE.get(of)


def _bundle(cls: type, annotations: Any) -> Shape | None:
    items = tuple(map(value_shape, annotations))
    return shapes.bundle(cls, items) if items and all(items) else None


@cache
def _keyed(base: type, key: Any, value: Any, length: int, counts: bool) -> type:
    if (shape := value_shape(key)) is None:
        raise GameError(f"a key is a number, a card, a word, an enum member or a tuple of those, not {key}")
    members = members_of(key) if isinstance(key, enum.EnumType) else ()
    length = len(members) or length
    is_card = isinstance(shape, Scalar) and shape.table is not None
    indexed = len(members) or (SMALL_KEYS if shape is shapes.INT or is_card else 1)
    is_hashed = length > _FEW_KEYS and not (members or is_card or getattr(shape, "choices", ()))
    mark = shapes.scalar("h" if length < 2**15 else "q")
    body: dict[str, Any] = {
        "all_keys": Field(shape, List, length),
        "places": Field(mark, Array, indexed),
        "table": Field(mark, Array, 2 << (length - 1).bit_length() if is_hashed else 1),
        "_counts": counts,
        "_enum": key if members else (),
        "_numbers": {member: number for number, member in enumerate(members)},
    }
    if value is not None:
        item = resolved(Field(value), nested=True)
        body["all_values"] = Field(item.of if item.cls is None else item, List, length)
    return type(base.__name__.lower(), (base,), body)


@cache
def record_class(cls: type) -> type:
    """A record that has a dataclass's fields and methods."""
    body = {"_dataclass": cls, "_pythonic": True, "__eq__": _equal_fields}
    # `dataclasses.replace` calls a record's class, and must get a dataclass that is no part of the state.
    return type(cls.__name__, (cls, Record), body | {"__new__": lambda _, **fields: cls(**fields)})


def _equal_fields(record: Any, other: Any) -> bool:
    if not isinstance(other, record._dataclass):
        return False
    return all(getattr(record, name) == getattr(other, name) for name in record._shape.members)


def dataclass_default(field: dataclasses.Field[Any]) -> Any:
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return None if field.default is dataclasses.MISSING else field.default
