"""The state's and the rules' fields and items: reading and writing shaped memory, as `sim.kit.views` does."""

import dataclasses
from typing import Any

from sim.compiler import library
from sim.compiler.diagnostics import NOTHING, Mismatch, Refusal
from sim.compiler.model import aliasing, arena, cases
from sim.compiler.model.body import NO_NOTE
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.types import (
    BOOL,
    FLOAT,
    INT,
    LANES,
    NONE,
    UNKNOWN,
    VECTOR,
    CardOf,
    Chosen,
    Member,
    Value,
    ViewOf,
    Words,
    class_of,
    described,
    fixed,
    truth_value,
    tuple_of,
    whole,
)
from sim.compiler.translate import calls, lists, numbers
from sim.kit import scalars, shapes, views
from sim.kit.shapes import Bundle, Link, Maybe, Scalar, Series, Shape, Struct
from sim.text import names

STORED = {"q": "i64", "h": "i16", "B": "i8", "?": "i8", "d": "double"}


def load(flow: Flow, shape: Shape, pointer: str, place: str, frozen: bool) -> Value:
    """`place` names where it lies, so that LLVM knows what a store elsewhere cannot change."""
    body = flow.body
    if isinstance(shape, Scalar):
        return _load_scalar(flow, shape, flow.load(STORED[shape.code], pointer, place))
    if isinstance(shape, Struct | Series):
        return Value(ViewOf(shape, frozen), (pointer,))
    if isinstance(shape, Link):
        return Value(
            ViewOf(shape.target, frozen or shape.target is flow.world.rules),
            (flow.load("ptr", pointer, place),),
        )
    if isinstance(shape, Bundle):
        return tuple_of(
            [load(flow, item, body.offset(pointer, at), place, frozen) for at, item in shape.items], shape.cls
        )
    if isinstance(shape, Maybe):
        present = truth_value(body.compare("ne", flow.load("i64", pointer, place), 0))
        return flow.choose(
            present, lambda: load(flow, shape.inner, body.offset(pointer, 8), place, frozen), lambda: NONE
        )
    if shape is shapes.LANES:
        return Value(LANES, (flow.load(VECTOR, pointer, place),))
    return whole(flow.load("i64", pointer, place))


def _load_scalar(flow: Flow, shape: Scalar, part: str) -> Value:
    body, world = flow.body, flow.world
    if shape.code in "d?":
        return Value(FLOAT, (part,)) if shape.code == "d" else truth_value(body.compare("ne", part, 0, "i8"))
    if shape.code != "q":
        part = body.emit("i64", f"{'sext i16' if shape.code == 'h' else 'zext i8'} {part} to i64")
    kind: Any = INT
    if shape.choices or shape.enum:
        kind = Member(shape.enum) if shape.enum else Chosen(shape.choices)
    elif shape.text is not None:
        known = world.words.get(shape.text)
        kind = Words(None) if known is None else Words(frozenset(known), shape.text)
    elif shape.table in world.tables:
        kind = CardOf(world.tables[shape.table])
    return Value(kind, (part,))


def store(flow: Flow, owner: ViewOf, shape: Shape, pointer: str, place: str, value: Value) -> None:
    if owner.frozen:
        raise Refusal(views.READ_ONLY)
    if (
        isinstance(shape, Scalar)
        and shape.code in "qhB"
        and numbers.is_whole(value.kind)
        and not shape.is_coded
    ):
        _store_scalar(flow, shape, pointer, place, value)
    elif value.kind is not UNKNOWN:
        cases.split(flow, value, lambda each: _store_one(flow, owner, shape, pointer, place, each))


def _store_one(flow: Flow, owner: ViewOf, shape: Shape, pointer: str, place: str, value: Value) -> None:
    body = flow.body
    if isinstance(shape, Maybe):
        flow.store("i64", "0" if value == NONE else "1", pointer, place)
        if value != NONE:
            store(flow, owner, shape.inner, body.offset(pointer, 8), place, value)
    elif value == NONE:
        raise Mismatch(NOTHING)
    elif isinstance(shape, Scalar):
        _store_scalar(flow, shape, pointer, place, value)
    elif isinstance(shape, Bundle):
        items = lists.known_items(value) if issubclass(shape.cls, tuple) else _fields(value, shape.cls)
        if items is None or len(items) != len(shape.items):
            wanted = f"tuple of {len(shape.items)}" if issubclass(shape.cls, tuple) else shape.cls.__name__
            raise Mismatch(f"this holds a {wanted}, not {described(value.kind)}")
        for (at, inner), item in zip(shape.items, items, strict=True):
            store(flow, owner, inner, body.offset(pointer, at), place, item)
    elif shapes.is_place(shape):
        _replace(flow, Value(ViewOf(shape), (pointer,)), value)
    elif shape is shapes.LANES and class_of(value.kind) is LANES.cls:
        flow.store(VECTOR, flow.convert(value, LANES).part, pointer, place)
    else:
        raise Mismatch(views.WHOLE_FIELD)


def _fields(value: Value, cls: Any) -> list[Value] | None:
    """Of a dataclass that is no part of the state."""
    if not issubclass(class_of(value.kind), cls) or isinstance(value.kind, ViewOf):
        return None
    if value.is_fixed:
        return [fixed(getattr(value.kind.value, field.name)) for field in dataclasses.fields(cls)]
    return value.items


def _store_scalar(flow: Flow, shape: Scalar, pointer: str, place: str, value: Value) -> None:
    value = numbers.plain(flow, value)
    body, kind = flow.body, value.kind
    if shape.is_coded:
        part = _code_for(flow, shape, value)
    elif not (numbers.is_number(kind) or numbers.is_row(kind)):
        library.leave_to_python(kind)
        raise Mismatch(f"{described(kind)} cannot be kept here: {views.ONE_NUMBER}")
    elif shape.code == "d":
        part = numbers.as_fraction(flow, value)
    elif shape.code == "?":
        holds = value if kind is BOOL else numbers.compared(flow, "ne", value, fixed(0))
        part = body.emit("i8", f"zext i1 {holds.part} to i8")
    elif numbers.is_fraction(kind):
        raise Mismatch(views.FRACTION.format("this number"))
    else:
        part = numbers.as_whole(flow, value)
        if shape.code != "q" and flow.world.checked and not (isinstance(kind, CardOf) and shape.code == "h"):
            shifted = body.whole("add", part, 2**15 if shape.code == "h" else 0)
            flow.check(body.compare("ult", shifted, 2 ** (8 * shape.size)))
        if shape.code != "q":
            part = body.emit(STORED[shape.code], f"trunc i64 {part} to {STORED[shape.code]}")
    flow.store(STORED[shape.code], part, pointer, place)


def must_be_among(word: str, among: tuple[str, ...]) -> None:
    if word not in among:
        raise Refusal(f"{word!r} is not one of {names.listed(among)}")


def _code_for(flow: Flow, shape: Scalar, value: Value) -> str:
    kind, body = value.kind, flow.body
    if kind == (Member(shape.enum) if shape.enum else Chosen(shape.choices)):
        return value.part
    if shape.text is not None and isinstance(kind, Words):
        return value.part
    if shape.choices and value.is_fixed and type(kind.value) is str:
        must_be_among(kind.value, shape.choices)
    if cases.can_fold(value):
        for each in cases.constants_of(kind) or ():
            if shape.text is not None and isinstance(each, str | scalars.Choice):
                flow.module.code_of(str.__str__(each) if isinstance(each, str) else repr(each))
        return numbers.as_whole(flow, cases.fold(flow, lambda each: views.as_number(shape, each), value))
    if isinstance(kind, Words) and (shape.choices or issubclass(shape.enum, str)):
        words = shape.choices or [member.value for member in shape.enum]
        part = lists.place_among(flow, tuple(map(flow.module.code_of, words)), value.part).part
    elif numbers.is_whole(kind) and shape.choices:
        part = numbers.as_whole(flow, value)
    elif numbers.is_whole(kind) and shape.enum and issubclass(shape.enum, int):
        part = lists.place_among(
            flow, tuple(map(int, views.members_of(shape.enum))), numbers.as_whole(flow, value)
        ).part
    else:
        wanted = shape.enum.__name__ if shape.enum else "word"
        raise Mismatch(f"this holds a {wanted}, not {described(kind)}")
    if flow.world.checked:
        flow.check(body.compare("ult", part, len(shape.choices or views.members_of(shape.enum))))
    return part


def _replace(flow: Flow, target: Value, value: Value) -> None:
    """Give a whole record or sequence new contents."""
    shape, body = target.kind.shape, flow.body
    if (
        value.is_fixed
        and isinstance(value.kind.value, views.Declaration)
        and value.kind.value.start is not None
    ):
        value = fixed(value.kind.value.start)
    source = value.part if isinstance(value.kind, ViewOf) and value.kind.shape is shape else ""
    holds_places = isinstance(shape, Struct) or shapes.is_place(shape.item)
    if not source and holds_places:  # What it is filled from may be its own parts, in another order.
        source = arena.allocate(flow, shape.size)
        flow.move_bytes(source, target.part, shape.size)
        _fill(flow, Value(target.kind, (source,)), value)

    def overwrite() -> None:
        aliasing.watching(flow, frozenset([shape]), lambda: aliasing.release(flow, target.part, shape))
        if not source:
            _fill(flow, target, value)
        elif isinstance(shape, Series) and shape.start:
            used = body.whole("mul", flow.load("i64", source, "length"), shape.item.size)
            flow.move_bytes(target.part, source, body.whole("add", used, shape.start))
        else:
            flow.move_bytes(target.part, source, shape.size)

    flow.choose(
        truth_value(body.compare("ne", source or "null", target.part, "ptr")), overwrite, lambda: NONE
    )


def _fill(flow: Flow, target: Value, value: Value) -> None:
    shape = target.kind.shape
    if value.is_fixed and isinstance(value.kind.value, views.Declaration):
        flow.llvm(
            "llvm.memset.p0.i64",
            "void",
            ("ptr", target.part),
            ("i8", "0"),
            ("i64", str(shape.size)),
            ("i1", "0"),
        )
    elif shape.cls._replace is not views.Record._replace:
        calls.call(flow, shape.cls._replace, target, _acceptable(shape, value))
    elif fields := _fields(value, getattr(shape.cls, "_dataclass", ())):
        for name, field in zip(shape.members, fields, strict=True):
            set_member(flow, target, name, field)
    else:
        raise Mismatch(views.WHOLE_FIELD)


def _acceptable(shape: Any, value: Value) -> Value:
    if not issubclass(class_of(value.kind), shape.cls._takes()):
        raise Mismatch(views.WHOLE_FIELD)
    return value


def member(flow: Flow, record: Value, name: str) -> Value:
    offset, shape = record.kind.shape.members[name]
    return load(flow, shape, flow.body.offset(record.part, offset), f".{name}", record.kind.frozen)


def set_member(flow: Flow, record: Value, name: str, value: Value) -> None:
    offset, shape = record.kind.shape.members[name]
    store(flow, record.kind, shape, flow.body.offset(record.part, offset), f".{name}", value)


def is_series(kind: Any) -> bool:
    return isinstance(kind, ViewOf) and isinstance(kind.shape, Series)


def length(flow: Flow, series: Value) -> Value:
    shape = series.kind.shape
    if not shape.start:
        return fixed(shape.capacity)
    bounds = flow.module.note(f"!{{i64 0, i64 {shape.capacity + 1}}}")
    return whole(flow.load("i64", series.part, "length", f", !range {bounds}"))


def inside(flow: Flow, series: Value, index: Value) -> str:
    """An index from either end, as one from the start. A negative one is rare, so it is dealt with apart."""
    body, part = flow.body, numbers.as_whole(flow, index)
    if not flow.world.checked and not (index.is_fixed and index.kind.value < 0):
        return part
    count = numbers.as_whole(flow, length(flow, series))
    if index.is_fixed or isinstance(index.kind, Chosen):
        return lists.inside(flow, part, count)
    usual, rare, meeting = body.compare("ult", part, count), body.block(), body.block()
    slot = body.slot(meeting, "i64")
    body.put(slot, part)
    body.branch(usual, meeting, rare, likely=True)
    body.current = rare
    from_end = body.whole("add", part, count)
    flow.check(body.compare("ult", from_end, count))
    body.put(slot, from_end)
    body.jump(meeting)
    body.current = meeting
    return body.get(slot)


def address_of_item(flow: Flow, series: Value, index: str) -> str:
    shape = series.kind.shape
    return flow.body.offset(flow.body.offset(series.part, shape.start), index, shape.item.size)


def item(flow: Flow, series: Value, index: str) -> Value:
    return load(
        flow, series.kind.shape.item, address_of_item(flow, series, index), "item", series.kind.frozen
    )


def set_item(flow: Flow, series: Value, index: str, value: Value) -> None:
    store(flow, series.kind, series.kind.shape.item, address_of_item(flow, series, index), "item", value)


def row_of(flow: Flow, card: Value) -> Value:
    """The row of its table that a card is."""
    table = member(flow, Value(ViewOf(flow.world.rules, True), ("%rules",)), card.kind.table)
    if flow.world.checked:
        rows = flow.load("i64", table.part, "length", f", !invariant.load {NO_NOTE}")
        flow.check(flow.body.compare("ult", card.part, rows))
    return item(flow, table, card.part)
