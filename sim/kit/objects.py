"""Fields that hold Python's own objects: how they start, what assigning to them copies, and who sees them."""

import collections
import copy
import dataclasses
import enum
import inspect
import types
import typing
from collections.abc import Callable, Container
from typing import Any

from sim.kit import layout, shapes
from sim.kit.annotations import BoxedField, hints_of, is_list
from sim.kit.class_cache import by_class
from sim.kit.codes import code_of, is_frozen
from sim.kit.fields import Field, Sight
from sim.kit.object_options import labelled
from sim.kit.scalars import Seat
from sim.kit.sequences import EMPTY, Array, PerSeat, Pile
from sim.kit.state import Row
from sim.kit.views import Record, copying

Maker = Callable[[], Any]
_CONTAINERS = (list, dict, set, frozenset, tuple, collections.Counter, collections.deque)


class DeclaredList(list[Any]):
    """What a field that is declared as a list of objects holds. It has the methods of the kit's piles too."""

    def add(self, card: Any) -> None:
        self.append(card)

    def draw(self) -> Any:
        if not self:
            raise ValueError(EMPTY)
        return self.pop()

    def take(self, index: int) -> Any:
        card = self[index]
        self[index] = self[-1]
        self.pop()
        return card

    def draw_blind(self, dice: Any) -> Any:
        if not self:
            raise ValueError(EMPTY)
        return self.take(dice.below(len(self)))

    def shuffle(self, dice: Any) -> None:
        dice.shuffle(self)

    def swap(self, first: int, second: int) -> None:
        self[first], self[second] = self[second], self[first]

    def rotate(self, places: int = 1) -> None:
        cut = -places % max(len(self), 1)
        self[:] = self[cut:] + self[:cut]

    def fill(self, item: Any) -> None:
        self[:] = [item] * len(self)

    def move_to(self, other: Any) -> None:
        other.extend(self)
        self.clear()

    def stock(self, table: Any) -> None:
        for row in table:
            self.extend([row.card()] * row.count)

    def forget_order(self) -> None:
        self.sort(key=lambda card: code_of(labelled(card)))

    redeal = Pile.redeal


class ZeroDict(dict[Any, Any]):
    """A field that is declared as a dict from an enum to numbers. A missing key reads as 0."""

    def __missing__(self, key: Any) -> int:
        return 0


def thawed(constant: Any) -> Any:
    """A global's containers and dataclasses, copied so that play may change them."""
    if isinstance(constant, dict):
        copied = copy.copy(constant)
        dict.update(copied, {key: thawed(value) for key, value in constant.items()})
        return copied
    if type(constant) in (list, tuple):
        return type(constant)(map(thawed, constant))
    if is_mutable_dataclass(type(constant)):
        return copy.deepcopy(constant)
    return copy.copy(constant) if isinstance(constant, set | collections.deque) else constant


def is_mutable_dataclass(cls: type) -> bool:
    return dataclasses.is_dataclass(cls) and not is_frozen(cls)


def as_declared(value: Any, held: Any, holds_list: bool, constants: Container[int]) -> Any:
    """What a declared field that has `held` so far holds when `value` is assigned to it."""
    if value is held:
        return value
    value = thawed(value) if id(value) in constants else value
    if not (holds_list and isinstance(value, list | tuple | range | Array)):
        return value
    copied = DeclaredList(value)
    if copying.listener and isinstance(value, list):
        copying.listener(value, copied, held)
    return copied


def declare(cls: Any, constants: Container[int]) -> None:
    """Make a dataclass's fields act as a state's do, when they are declared as lists or by the kit."""
    lists, makers = declared_lists(cls), declared_makers(cls)
    inner = getattr(cls.__setattr__, "__wrapped__", cls.__setattr__)

    def set_declared(self: Any, name: str, value: Any) -> None:
        if isinstance(value, Field) and name in makers:
            value = makers[name]()
        if name in lists:
            held = getattr(self, name, None)
            # A constructor keeps the very list that it is given, unless that is empty or a global.
            if isinstance(held, list) or not value or id(value) in constants:
                value = as_declared(value, held, True, constants)
        inner(self, name, value)

    if lists or makers:
        set_declared.__wrapped__ = inner  # type: ignore[attr-defined]
        cls.__setattr__ = set_declared


def declared_lists(cls: type) -> frozenset[str]:
    return frozenset(name for name, hint in hints_of(cls).items() if is_list(hint))


@by_class
def declared_makers(cls: Any) -> dict[str, Maker]:
    """For each field of a dataclass whose default is such as `kit.private()`, what makes its first value."""
    fields = [field for field in dataclasses.fields(cls) if isinstance(field.default, Field)]
    return {field.name: _of_field(field.default, hints_of(cls).get(field.name)) for field in fields}  # type: ignore[arg-type]


@by_class
def sights_of(cls: type) -> dict[str, Sight]:
    """The attributes that a class declares as `kit.hidden()` or `kit.private()`."""
    declared = {name: value for base in reversed(cls.__mro__) for name, value in vars(base).items()}
    declared |= {name: field.default for name, field in getattr(cls, "__dataclass_fields__", {}).items()}
    fields = {name: value for name, value in declared.items() if isinstance(value, Field)}
    return {name: field.seen_by for name, field in fields.items() if field.seen_by != "all"}


def _of_field(field: Field, annotation: Any) -> Maker:
    if field.cls is Array:
        item, length = _of_field(dataclasses.replace(field, cls=None), None), field.length
        return lambda: [item() for _ in range(length)]
    if field.cls is not None:
        return _maker(list, ())
    if isinstance(field.of, Field):
        return _of_field(field.of, annotation)
    if field.start is not None:
        return _copier(field.start)
    if choices := getattr(field.of, "choices", ()):
        return _copier(choices[0])
    return _maker(field.of or annotation or int, ())


def _copier(start: Any) -> Maker:
    return (lambda: start) if is_frozen(type(start)) else lambda: copy.deepcopy(start)


def _maker(annotation: Any, within: tuple[type, ...]) -> Maker:
    """What makes the first value of a field that is given none. It is None if there is no telling."""
    cls, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if cls in (typing.Union, types.UnionType):
        return _maker(None if type(None) in arguments else arguments[0], within)
    if cls is typing.Literal:
        return _copier(arguments[0])
    if cls is collections.defaultdict:
        value = typing.get_origin(arguments[1]) or arguments[1] if arguments else None
        return lambda: collections.defaultdict(value)
    if cls is dict and arguments and isinstance(arguments[0], enum.EnumType) and arguments[1] in (int, float):
        return lambda: ZeroDict()
    if cls is tuple and arguments and ... not in arguments:
        return _calling(_tuple_of, [_maker(argument, within) for argument in arguments])
    if cls in _CONTAINERS:
        return lambda: cls()
    if cls in (int, float, bool, str) or (isinstance(cls, type) and Row in cls.__mro__):
        return _copier(0 if Row in cls.__mro__ else cls())
    if cls is Seat:
        return _copier(0)
    if isinstance(cls, enum.EnumType):
        return _copier(next(iter(cls)))
    if not isinstance(cls, type) or cls in (*within, object, type, Any) or inspect.isabstract(cls):
        return _copier(None)
    parameters = inspect.signature(cls).parameters.values()
    required = [
        each for each in parameters if each.default is each.empty and each.kind is not each.VAR_KEYWORD
    ]
    required = [each for each in required if each.kind is not each.VAR_POSITIONAL]
    has_fields = dataclasses.is_dataclass(cls) or hasattr(cls, "_fields")
    if required and not (has_fields and all(each.kind is each.POSITIONAL_OR_KEYWORD for each in required)):
        return _copier(None)
    return _calling(cls, [_maker(hints_of(cls).get(each.name), (*within, cls)) for each in required])


def _tuple_of(*items: Any) -> tuple[Any, ...]:
    return items


def _calling(function: Any, makers: list[Maker]) -> Maker:
    """Each argument is made by a function of its own, so that the compiler knows its type."""
    arguments: Maker = lambda: ()  # noqa: E731
    for maker in makers:
        arguments = _with_one_more(arguments, maker)
    return lambda: function(*arguments())


def _with_one_more(earlier: Maker, maker: Maker) -> Maker:
    return lambda: (*earlier(), maker())


def starter(shape: Any, field: Field | None = None) -> Callable[[Any], None]:
    """A function that gives each `Boxed` part of a record or an array its first value. It can be compiled."""
    if isinstance(shape, shapes.Struct):
        fields = layout.fields_of(shape.cls)
        members = {name: member for name, (_, member) in shape.members.items() if shapes.boxes_in(member)}
        steps = tuple(_member_starter(shape.cls, name, members[name], fields[name]) for name in members)

        def start_members(record: Any) -> None:
            for step in steps:
                step(record)

        return start_members
    if shape.cls not in (Array, PerSeat):
        return lambda pile: None
    field = _innermost(field, lambda inner: inner.cls is not None)
    is_boxed = isinstance(shape.item, shapes.Boxed)
    step: Any = _first_value(field) if is_boxed else starter(shape.item, field.of)

    def start_items(items: Any) -> None:
        for index in range(len(items)):
            if is_boxed:
                items[index] = step()
            else:
                step(items[index])

    return start_items


def _innermost(field: Any, is_wanted: Callable[[Field], bool]) -> Any:
    while not is_wanted(field):
        field = field.of
    return field


def _first_value(field: Field) -> Maker:
    boxed = _innermost(field, lambda inner: isinstance(inner, BoxedField))
    return _maker(boxed.annotation, ()) if field.start is None else _copier(field.start)


def _member_starter(cls: type[Record], name: str, shape: Any, field: Field) -> Callable[[Any], None]:
    if not isinstance(shape, shapes.Boxed):
        start_inner = starter(shape, field)
        return lambda record: start_inner(getattr(record, name))
    factory = getattr(getattr(cls, "__dataclass_fields__", {}).get(name), "default_factory", None)
    make = factory if callable(factory) else _first_value(field)
    return lambda record: setattr(record, name, make())
