"""From the classes that an author writes to shapes in memory."""

import dataclasses
import inspect
import typing
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from sim.errors import BadInput, GameError
from sim.kit import shapes, views
from sim.kit.annotations import dataclass_default, resolved
from sim.kit.fields import Field
from sim.kit.heap import BOX_BASE
from sim.kit.options import Option
from sim.kit.primitives import LINE, resize, set_word, word
from sim.kit.scalars import Seat
from sim.kit.sequences import MOST_MOVES, Array, Legal, List, PerSeat, Table
from sim.kit.shapes import Shape, Struct
from sim.kit.state import MOST_SEATS, Events, Row, Rules, State
from sim.kit.vector import Lanes
from sim.kit.views import Record
from sim.sheets import Column
from sim.text import names
from sim.text.values import MOST_WORDS, Domain

LEGAL = shapes.series(Legal, shapes.INT, MOST_MOVES, True)
LARGEST_RECORD = 2**26
_SIMPLE = {
    int: shapes.INT,
    float: shapes.FLOAT,
    bool: shapes.BOOL,
    Lanes: shapes.LANES,
    Legal: LEGAL,
    views.Function: shapes.FUNCTION,
}
_ADVICE = (
    "A field is an int, a float, a bool, a str, an enum or a class of your own; a list, dict, set or tuple, "
    "such as list[int]; kit.PerSeat; or is set to kit.array(size) or kit.pile(most)"
)
# A game may have fields of its own by these names.
_MAY_BE_OWN = ("events", "ask", "ask_all", "ask_some", "is_on", "win_team", "show_role", "redeal_roles")
_SEVERAL = (list, tuple, set, frozenset)
_NOT_FIELDS = (property, staticmethod, classmethod)


@cache
def declared(cls: Any) -> dict[str, tuple[Any, Any]]:
    """Each field's annotation and the value that it was given, either of which may be None."""
    found: dict[str, tuple[Any, Any]] = {}
    for owner in reversed(cls.__mro__[: cls.__mro__.index(Record)]):
        annotations = inspect.get_annotations(owner, eval_str=True)
        values = {
            name: value
            for name, value in {**vars(owner), **vars(owner).get("__dataclass_fields__", {})}.items()
            if not (inspect.isroutine(value) or isinstance(value, _NOT_FIELDS))
        }
        base = next((base for base in (State, Rules) if owner is not base and issubclass(owner, base)), None)
        for name in {**annotations, **values}:
            if name.startswith("_") or (
                name in found and name not in annotations and name not in vars(owner)
            ):
                continue
            if base and name not in _MAY_BE_OWN and (hasattr(base, name) or name in declared(base)):
                raise GameError(f"{owner.__name__}.{name}: every {base.__name__} has a {name!r} already")
            value = values.get(name)
            value = dataclass_default(value) if isinstance(value, dataclasses.Field) else value
            found[name] = (annotations.get(name), value)
    return found


@cache
def options_of(cls: Any) -> dict[str, Option]:
    """The options among a class's fields. A plain number is an option with no limits."""
    found = {}
    for name, (annotation, value) in declared(cls).items():
        if isinstance(value, int | float):
            value = Option("option", value, "", Domain(int if type(value) is Seat else type(value)))
        if not isinstance(value, Option):
            continue
        if annotation is float and value.domain.kind is int:
            value = replace(value, domain=replace(value.domain, kind=float))
        if annotation is Seat and value.domain.kind is int:
            value = value.counted_from_one()
        try:
            default = value.domain.read(value.default, f"the default of {name}")
        except BadInput as error:
            raise GameError(str(error)) from None
        columns = columns_of(value.row) if value.row else ()
        if value.named_by and value.named_by not in (fields := [column.name for column in columns]):
            hint = names.suggest(value.named_by, fields)
            raise GameError(f"{name} is named_by {value.named_by!r}, which is not a field of its row. {hint}")
        found[name] = replace(value, name=name, default=default, columns=columns)
    return found


@cache
def columns_of(row: Any) -> tuple[Column, ...]:
    columns, count = [], Column("count", Domain(int, 0), 1)
    for name, (annotation, value) in declared(row).items():
        given = value if isinstance(value, Column) else Column("", Domain(int), value)
        if name == "count":
            count = replace(count, headers=given.headers, read=given.read)
        elif typing.get_origin(annotation) in _SEVERAL and typing.get_args(annotation)[0] is str:
            columns.append(_of_several(row, replace(given, name=name)))
        else:
            kind = str if given.domain.choices else annotation or type(given.default or 0)
            if kind not in (int, float, bool, str):
                kinds = "an int, a float, a bool, a str, or a list or a set of str"
                raise GameError(f"{row.__name__}.{name}: a column is {kinds}")
            columns.append(replace(given, name=name, domain=replace(given.domain, kind=kind)))
    return (*columns, count)


def _of_several(row: Any, column: Column) -> Column:
    """A column with any number of words in a cell."""
    domain = replace(column.domain, kind=str, several=True)
    try:
        default = None if column.default is None else domain.read(column.default, "its default")
    except BadInput as error:
        raise GameError(f"{row.__name__}.{column.name}: {error}") from None
    return replace(column, domain=domain, default=default)


def _of_column(row: Any, column: Column) -> Field:
    shape = _of_domain(column.domain, row, column.name)
    if not column.domain.several:
        return Field(shape)
    if typing.get_origin(declared(row)[column.name][0]) in (list, tuple):
        return Field(shape, List, MOST_WORDS)
    word: Any = typing.Literal[column.domain.choices] if column.domain.choices else str
    return resolved(Field(set[word], room=MOST_WORDS))


@cache
def fields_of(cls: Any) -> dict[str, Field]:
    if Row in cls.__mro__:
        return {column.name: _of_column(cls, column) for column in columns_of(cls)}
    options = {} if State in cls.__mro__ else options_of(cls)
    fields = {}
    for name, (annotation, value) in declared(cls).items():
        if isinstance(value, Field):
            fields[name] = _annotated(value, annotation)
        elif isinstance(value, Option) and name not in options:
            raise GameError(f"{cls.__name__}.{name}: an option belongs in Rules")
        elif isinstance(value, Option):
            fields[name] = _of_option(options[name])
        elif annotation is PerSeat:
            fields[name] = Field(int, PerSeat, start=value)
        else:
            fields[name] = Field(annotation or type(value), start=value)
    usage, engines = getattr(cls, "_usage", None), declared(State) if State in cls.__mro__ else ()
    return {
        name: resolved(field, False, f"{cls.__name__}.{name}", None if name in engines else usage)
        for name, field in fields.items()
    }


def _annotated(field: Field, annotation: Any) -> Field:
    """A field that says only who sees it, or how much room it has, is of its annotation's type."""
    if field.of is not None:
        return field
    says_nothing = annotation in (None, Any) or (
        isinstance(annotation, type) and issubclass(annotation, Array)
    )
    return replace(field, of=int if says_nothing else annotation)


def _of_domain(domain: Domain, *column: Any) -> Shape:
    if domain.cards_of:
        return shapes.TEXT
    if domain.kind is str:
        return shapes.scalar("q", domain.choices) if domain.choices else shapes.scalar("q", text=column)
    return _SIMPLE[domain.kind]


def _of_option(option: Option) -> Field:
    if option.row:
        return Field(shape_of(option.row), Table, option.most)
    shape = shapes.SEAT if option.is_seat else _of_domain(option.domain)
    return Field(shape, PerSeat if option.per_player else None)


def shape_of(cls: type, seats: int = MOST_SEATS, **fixed: Shape) -> Struct:
    """The shape of a record at a table of up to `seats`. `fixed` gives the shapes of some fields outright."""
    members = [
        (name, fixed.get(name) or _shape(field, seats, f"{cls.__name__}.{name}"))
        for name, field in fields_of(cls).items()
    ]
    shape = shapes.structure(cls, [*((name, shapes.INT) for name in getattr(cls, "_header", ())), *members])
    if shape.size > LARGEST_RECORD:
        raise GameError(f"{cls.__name__} takes {shape.size:,} bytes, and the limit is {LARGEST_RECORD:,}")
    return shape


def state_shape(cls: type = State, seats: int = MOST_SEATS, events: type = Events, roles: Any = ()) -> Struct:
    """Every game's state starts alike, up to its first event, so one compiled loop can play them all."""
    role = shapes.series(PerSeat, shapes.scalar("q", tuple(roles)), MOST_SEATS, True)
    return shape_of(cls, seats, role=role, events=shape_of(events))


def _shape(of: Any, seats: int, where: str) -> Shape:
    if isinstance(of, Shape):
        return of
    if isinstance(of, Field):
        item = _shape(of.of, seats, where)
        if of.cls is None:
            return item
        return shapes.series(of.cls, item, seats if of.cls is PerSeat else of.length, of.cls is not Array)
    if isinstance(of, type) and issubclass(of, Record):
        return shape_of(of, seats)
    if not isinstance(of, type) or of not in _SIMPLE:
        raise GameError(f"{where} cannot be a {of.__name__ if type(of) is type else of}. {_ADVICE}")
    return _SIMPLE[of]


def blank(shape: Struct, players: int) -> Any:
    """A record as it is before set-up: each field at its starting value, and a place for each player."""
    record = views.new(shape)
    _begin(record, Field(), players)
    for offset in shapes.boxes_in(shape):
        set_word(record, offset + BOX_BASE, -offset)
    return record


def _begin(view: Any, field: Field, players: int) -> None:
    if isinstance(view, Record):
        for name, member in fields_of(view._shape.cls).items():
            if shapes.is_place(view._shape.members[name][1]):
                _begin(getattr(view, name), member, players)
            elif member.start is not None and not shapes.boxes_in(view._shape.members[name][1]):
                _start(f"{view._shape.cls.__name__}.{name}", setattr, view, name, member.start)
    if view._pythonic:
        if field.start is not None and not isinstance(field.start, int | float):
            _start(f"a {view._shape.cls.__name__.lower()}", views.replace, view, field.start)
    elif isinstance(view, Array):
        if isinstance(view, PerSeat):
            resize(view, players)
        if shapes.is_place(view._shape.item):
            for item in view:
                _begin(item, field.of if isinstance(field.of, Field) else field, players)
        elif field.start is not None and not shapes.boxes_in(view._shape):
            _start("an array", view.fill, field.start)


def _start(what: str, put: Any, *arguments: Any) -> None:
    try:
        put(*arguments)
    except (TypeError, ValueError, OverflowError) as error:
        raise GameError(f"{what} cannot start as {arguments[-1]!r}: {str(error).rstrip('.')}.") from None


def lines_in_use(record: Any) -> np.ndarray:
    """The offset of each line of a record, but for those in room that is never read before it is set.

    That is the spare room of piles of plain values, and the places of the seats that are not at the table.
    """
    used = np.ones(-(-record._shape.size // LINE), bool)

    def leave_out_room(shape: Shape, at: int) -> None:
        if isinstance(shape, Struct):
            for offset, member in shape.members.values():
                leave_out_room(member, at + offset)
        elif isinstance(shape, shapes.Series) and shape.size > LINE:
            count, first = word(record, at) if shape.start else shape.capacity, at + shape.start
            if shape.cls is PerSeat or not shapes.is_place(shape.item):
                used[-(-(first + count * shape.item.size) // LINE) : (at + shape.size) // LINE] = False
            if shapes.is_place(shape.item) and shape.item.size > LINE:
                for place in range(count):
                    leave_out_room(shape.item, first + place * shape.item.size)

    leave_out_room(record._shape, 0)
    return LINE * np.flatnonzero(used)


def is_secret(field: Field) -> bool:
    """Whether any of the field is hidden from some seat."""
    inner = field.of
    if Record in getattr(inner, "__mro__", ()):
        return field.seen_by != "all" or any(map(is_secret, fields_of(inner).values()))
    return field.seen_by != "all" or (isinstance(inner, Field) and is_secret(inner))


def link(target: Shape) -> Any:
    """Declare a field that holds the address of something."""
    return Field(shapes.link(target))


def scratch_shape(code: str) -> shapes.Series:
    """A row of numbers whose length is not fixed by its type, so that changing it compiles nothing."""
    return shapes.series(Array, shapes.scalar(code), 2**40, True)


def scratch(code: str, length: int) -> Any:
    shape = scratch_shape(code)
    row = views.load(shape, views.Memory(shape.start + length * shape.item.size), 0)
    resize(row, length)
    return row


def as_array(row: Any) -> np.ndarray:
    """A row of numbers as NumPy sees it, not copied."""
    shape = row._shape
    return views.raw(row)[shape.start : shape.start + len(row) * shape.item.size].view(shape.item.code)
