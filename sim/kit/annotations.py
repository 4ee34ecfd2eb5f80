"""From the types that a Python programmer would write, such as `list[Card]`, to fields."""

import collections
import dataclasses
import enum
import inspect
import sys
import types
import typing
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any

from sim.errors import GameError
from sim.kit import shapes
from sim.kit.class_cache import by_class
from sim.kit.codes import is_frozen
from sim.kit.fields import Field
from sim.kit.mappings import SMALL_KEYS, SMALL_PAIRS, Counter, DefaultDict, Dict, Set
from sim.kit.scalars import Seat
from sim.kit.sequences import Array, List
from sim.kit.shapes import Scalar, Shape
from sim.kit.state import Row
from sim.kit.vector import Lanes
from sim.kit.views import Function, Record, View, members_of
from sim.system.interning import interned

ROOM = 256  # Of a list, a dict or a set.
NESTED_ROOM = 64  # Of one that holds lists or records, and of each list within another.
_SIMPLE = {int: shapes.INT, float: shapes.FLOAT, bool: shapes.BOOL, str: shapes.TEXT, Seat: shapes.SEAT}
_FLAT_CONTAINERS = (list, set, dict, collections.Counter, collections.defaultdict)
_ANY_OBJECT = (
    *(*_FLAT_CONTAINERS, tuple, frozenset, collections.deque, collections.abc.Callable),
    *(types.UnionType, typing.Union, typing.Literal, Any, object, type, type(None)),
)
_NOT_KEPT = sys.stdlib_module_names - {"__main__"} | {"numpy", "pandas"}  # Nor are their other classes.
ITEM = "[]"  # After the name of a field, it stands for any of its items.
_MOST_FLAGS = 8
_FEW_KEYS = 8  # So few are found sooner by a search than by hashing.


@dataclass(frozen=True)
class Usage:
    """What a game's code does with its classes and its places, by name. `sim.loading.aliases` reads it."""

    made: Container[str]  # The classes that are called other than to fill a place at once,
    filled: Container[str]  # and those that are given, by position, what may not be new.
    assigned: Container[str]  # The places that are assigned to.
    rebound: Container[str]  # Those that are given anything but a new record, or that are reordered.
    shared: Container[str]  # Those that are given, or that give, what goes on having another name.
    stored: Container[str]  # Those that are put into a container or an object, and are also replaced.
    heaps: Container[str]  # Those that `heapq` is used on, which needs a real list.
    piles: Container[str] = ()  # Those that a pile's own methods, such as `draw`, are used on.


class _Everything:
    def __contains__(self, name: object) -> bool:
        return True


ANY_USAGE = Usage(
    *[_Everything()] * (len(dataclasses.fields(Usage)) - 1)
)  # What is flat under it is always flat.


@dataclass(frozen=True, eq=False)
class BoxedField(Field):
    annotation: Any = None


def resolved(field: Field, nested: bool = False, where: str = "", usage: Usage | None = None) -> Field:
    """The same field, with every Python type in it put as a shape, a record or another field.

    A field of a state has its `usage`, and is boxed if it cannot lie flat. `where` is such as "State.deck".
    """
    of = field.of
    origin, arguments = typing.get_origin(of), typing.get_args(of)
    where += ITEM if field.cls else ""
    if isinstance(of, Field):
        return replace(field, of=resolved(of, nested, where, usage))
    if usage and _needs_box(of, where.rpartition(".")[2], usage):
        return replace(field, of=BoxedField(shapes.boxed(where, is_list(of)), annotation=of))
    if usage and isinstance(of, type) and issubclass(of, Record) and not value_shape(of):
        return replace(field, of=with_usage(of, usage))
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
        return replace(field, of=with_usage(record_class(of), usage) if usage else record_class(of))
    return field


@by_class
def with_usage(cls: type, usage: Usage) -> type:
    """The same record, as a part of the state of a game that uses its fields in this way."""
    return type(cls.__name__, (cls,), {"_usage": usage})


def is_list(annotation: Any) -> bool:
    return (typing.get_origin(annotation) or annotation) is list


@by_class
def hints_of(cls: type) -> dict[str, Any]:
    """Its annotations. One that names what is imported only for a type checker says nothing."""
    try:
        return typing.get_type_hints(cls)
    except NameError:
        return {}


def _needs_box(of: Any, name: str, usage: Usage) -> bool:
    """Whether a field of this name and type may hold what has another name too, or is of several types."""
    cls, arguments = typing.get_origin(of) or of, typing.get_args(of)
    if isinstance(of, Shape) or _is_kits(of) or _is_flat_value(of):
        return False
    if cls in _FLAT_CONTAINERS and arguments:
        inner = typing.get_args(arguments[-1]) if is_list(arguments[-1]) else ()
        if name + ITEM in usage.piles and inner and all(map(_is_flat_value, (*arguments[:-1], *inner))):
            return False  # Python's own lists lack those methods, and released games use them.
        if not all(_is_flat_value(each) or _is_kits(each) for each in arguments):
            return True
        has_no_default = cls is collections.defaultdict and arguments[1] not in (int, float)
        return (
            has_no_default or name in usage.stored or name in (usage.heaps if cls is list else usage.shared)
        )
    if isinstance(of, type) and dataclasses.is_dataclass(of):
        return not _is_flat_record(of, name, usage)
    return cls in _ANY_OBJECT or getattr(cls, "__module__", "").partition(".")[0] not in _NOT_KEPT


def _is_kits(of: Any) -> bool:
    return isinstance(of, Field) or (
        isinstance(of, type) and (issubclass(of, View) or of in (Lanes, Function))
    )


def _is_flat_value(of: Any, within: tuple[Any, ...] = ()) -> bool:
    """A frozen dataclass is not, if it may hold itself, or if a subclass's object may stand in its place."""
    parts = typing.get_args(of) if typing.get_origin(of) is not typing.Literal else ()
    if isinstance(of, type) and (is_frozen(of) or hasattr(of, "_fields")):
        if of in within or _has_subclass(of):
            return False
        parts = tuple(typing.get_type_hints(of).values())
    inner = (part for part in parts if part is not type(None))
    return all(_is_flat_value(part, (*within, of)) for part in inner) and value_shape(of) is not None


def _has_subclass(cls: Any) -> bool:
    return any(not issubclass(subclass, Record) for subclass in cls.__subclasses__())


def _is_flat_record(cls: Any, name: str, usage: Usage) -> bool:
    has_own_code = hasattr(cls, "__post_init__") or not all(map(is_generated, (cls.__init__, cls.__eq__)))
    if is_frozen(cls) or has_own_code or _has_subclass(cls) or _holds_itself(cls, ()):
        return False
    if cls.__name__ in usage.made or name in usage.rebound:
        return False
    hints = hints_of(cls)
    is_filled = cls.__name__ in usage.filled or "replace" in usage.filled
    if is_filled and name in usage.assigned and not all(map(_is_flat_value, hints.values())):
        return False
    return name not in usage.assigned or not any(_needs_box(hints[each], each, usage) for each in hints)


def _holds_itself(cls: Any, within: tuple[Any, ...]) -> bool:
    records = (hint for hint in hints_of(cls).values() if dataclasses.is_dataclass(hint))
    return cls in within or any(_holds_itself(record, (*within, cls)) for record in records)


def is_generated(method: Any) -> bool:
    """Whether `dataclass` wrote it."""
    return inspect.isfunction(inner := inspect.unwrap(method)) and inner.__code__.co_filename == "<string>"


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
    items = tuple(filter(None, map(value_shape, annotations)))
    return shapes.bundle(cls, items) if 0 < len(items) == len(annotations) else None


def _is_pair_of_ints(shape: Shape) -> bool:
    is_tuple = isinstance(shape, shapes.Bundle) and issubclass(shape.cls, tuple)
    return is_tuple and [item for _, item in getattr(shape, "items", ())] == [shapes.INT] * 2


@interned
def _keyed(base: type, key: Any, value: Any, length: int, counts: bool) -> type:
    if (shape := value_shape(key)) is None:
        raise GameError(f"a key is a number, a card, a word, an enum member or a tuple of those, not {key}")
    members = members_of(key) if isinstance(key, enum.EnumType) else ()
    length = len(members) or length
    is_card = isinstance(shape, Scalar) and shape.table is not None
    indexed = len(members) or (SMALL_KEYS if shape in (shapes.INT, shapes.SEAT) or is_card else 1)
    # The grid for pairs takes 8 kB, which is too much for a small dict or for one of many.
    # In a very large one, only some keys would lie in it, and the processor could not guess which.
    if ROOM <= length <= SMALL_PAIRS // 4 and _is_pair_of_ints(shape):
        indexed = SMALL_PAIRS
    is_hashed = length > _FEW_KEYS and not (members or is_card or getattr(shape, "choices", ()))
    # Each collision costs a mispredicted jump, so a dict that was given much room gets a sparse table.
    spread = 8 if length > ROOM else 2
    mark = shapes.scalar("h" if length < 2**15 else "q")
    body: dict[str, Any] = {
        "all_keys": Field(shape, List, length),
        "places": Field(mark, Array, indexed),
        "table": Field(mark, Array, spread << (length - 1).bit_length() if is_hashed else 1),
        "_counts": counts,
        "_enum": key if members else (),
        "_numbers": {member: number for number, member in enumerate(members)},
    }
    if value is not None:
        item = resolved(Field(value), nested=True)
        body["all_values"] = Field(item.of if item.cls is None else item, List, length)
    return type(base.__name__.lower(), (base,), body)


@interned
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
