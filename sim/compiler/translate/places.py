"""The state's and the rules' fields and items: reading and writing shaped memory, as `sim.kit.views` does."""

import dataclasses
from typing import Any

from sim.compiler import library
from sim.compiler.diagnostics import NOTHING, Mismatch, Refusal
from sim.compiler.model import aliasing, arena, cases, heap
from sim.compiler.model.body import NO_NOTE
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import (
    BOOL,
    FLOAT,
    FUNCTION_POINTER,
    INT,
    LANES,
    NONE,
    UNKNOWN,
    VECTOR,
    CardOf,
    ChoiceOf,
    EnumMember,
    ObjectOf,
    Str,
    Value,
    ViewOf,
    bool_value,
    class_of,
    const,
    described,
    int_value,
    tuple_of,
)
from sim.compiler.translate import boxes, calls, lists, numbers
from sim.kit import scalars, shapes, views
from sim.kit.shapes import Bundle, Link, Maybe, Scalar, Series, Shape, Struct
from sim.text import names

STORED = {"q": "i64", "h": "i16", "B": "i8", "?": "i8", "d": "double"}


def load(builder: FunctionBuilder, shape: Shape, pointer: str, place: str, frozen: bool) -> Value:
    """`place` names where it lies, so that LLVM knows what a store elsewhere cannot change."""
    body = builder.body
    if isinstance(shape, Scalar):
        return _load_scalar(builder, shape, builder.load(STORED[shape.code], pointer, place))
    if isinstance(shape, Struct | Series):
        return Value(ViewOf(shape, frozen), (pointer,))
    if isinstance(shape, shapes.Boxed):
        return boxes.load(builder, shape, pointer)
    if isinstance(shape, Link):
        return Value(
            ViewOf(shape.target, frozen or shape.target is builder.world.rules),
            (builder.load("ptr", pointer, place),),
        )
    if isinstance(shape, Bundle):
        return tuple_of(
            [load(builder, item, body.offset(pointer, at), place, frozen) for at, item in shape.items],
            shape.cls,
        )
    if isinstance(shape, Maybe):
        present = bool_value(body.compare("ne", builder.load("i64", pointer, place), 0))
        return builder.choose(
            present, lambda: load(builder, shape.inner, body.offset(pointer, 8), place, frozen), lambda: NONE
        )
    if shape is shapes.LANES:
        return Value(LANES, (builder.load(VECTOR, pointer, place),))
    return Value(FUNCTION_POINTER, (builder.load("ptr", pointer, place),))


def _load_scalar(builder: FunctionBuilder, shape: Scalar, part: str) -> Value:
    body, world = builder.body, builder.world
    if shape.code in "d?":
        return Value(FLOAT, (part,)) if shape.code == "d" else bool_value(body.compare("ne", part, 0, "i8"))
    if shape.code != "q":
        part = body.emit("i64", f"{'sext i16' if shape.code == 'h' else 'zext i8'} {part} to i64")
    type_: Any = INT
    if shape.choices or shape.enum:
        type_ = EnumMember(shape.enum) if shape.enum else ChoiceOf(shape.choices)
    elif shape.text is not None:
        known = world.words.get(shape.text)
        type_ = Str(None) if known is None else Str(frozenset(known), shape.text)
    elif shape.table in world.tables:
        type_ = CardOf(world.tables[shape.table])
    return Value(type_, (part,))


def store(
    builder: FunctionBuilder, owner: ViewOf, shape: Shape, pointer: str, place: str, value: Value
) -> None:
    if owner.frozen:
        raise Refusal(views.READ_ONLY)
    if isinstance(shape, shapes.Boxed):
        boxes.store(builder, shape, pointer, value)
    elif (
        isinstance(shape, Scalar)
        and shape.code in "qhB"
        and numbers.is_int(value.type)
        and not shape.is_coded
    ):
        _store_scalar(builder, shape, pointer, place, value)
    elif value.type is not UNKNOWN:
        cases.split(builder, value, lambda each: _store_one(builder, owner, shape, pointer, place, each))


def _store_one(
    builder: FunctionBuilder, owner: ViewOf, shape: Shape, pointer: str, place: str, value: Value
) -> None:
    body = builder.body
    if isinstance(shape, Maybe):
        builder.store("i64", "0" if value == NONE else "1", pointer, place)
        if value != NONE:
            store(builder, owner, shape.inner, body.offset(pointer, 8), place, value)
    elif value == NONE:
        raise Mismatch(NOTHING)
    elif isinstance(shape, Scalar):
        _store_scalar(builder, shape, pointer, place, value)
    elif isinstance(shape, Bundle):
        items = lists.known_items(value) if issubclass(shape.cls, tuple) else _fields(value, shape.cls)
        if shape.cls is tuple and class_of(value.type) is tuple and items is None:
            builder.check(body.compare("eq", lists.length(builder, value).part, len(shape.items)))
            items = [lists.item_at(builder, value, str(index)) for index in range(len(shape.items))]
        if items is None or len(items) != len(shape.items):
            wanted = f"tuple of {len(shape.items)}" if issubclass(shape.cls, tuple) else shape.cls.__name__
            raise Mismatch(f"this holds a {wanted}, not {described(value.type)}")
        for (at, inner), item in zip(shape.items, items, strict=True):
            store(builder, owner, inner, body.offset(pointer, at), place, item)
    elif shapes.is_place(shape):
        _replace(builder, Value(ViewOf(shape), (pointer,)), value)
    elif shape is shapes.LANES and class_of(value.type) is LANES.cls:
        builder.store(VECTOR, builder.convert(value, LANES).part, pointer, place)
    else:
        raise Mismatch(views.WHOLE_FIELD)


def _fields(value: Value, cls: Any) -> list[Value] | None:
    """Of a dataclass that is no part of the state."""
    if not issubclass(class_of(value.type), cls) or isinstance(value.type, ViewOf):
        return None
    if value.is_const:
        return [const(getattr(value.type.value, field.name)) for field in dataclasses.fields(cls)]
    return value.items


def _store_scalar(builder: FunctionBuilder, shape: Scalar, pointer: str, place: str, value: Value) -> None:
    value = numbers.plain(builder, value)
    body, type_ = builder.body, value.type
    if shape.is_coded:
        part = _code_for(builder, shape, value)
    elif not (numbers.is_number(type_) or numbers.is_row(type_)):
        library.leave_to_python(type_)
        raise Mismatch(f"{described(type_)} cannot be kept here: {views.ONE_NUMBER}")
    elif shape.code == "d":
        part = numbers.as_float(builder, value)
    elif shape.code == "?":
        holds = value if type_ is BOOL else numbers.compared(builder, "ne", value, const(0))
        part = body.emit("i8", f"zext i1 {holds.part} to i8")
    elif numbers.is_float(type_):
        raise Mismatch(views.FRACTION.format("this number"))
    else:
        part = numbers.as_int(builder, value)
        if (
            shape.code != "q"
            and builder.world.checked
            and not (isinstance(type_, CardOf) and shape.code == "h")
        ):
            shifted = body.binop("add", part, 2**15 if shape.code == "h" else 0)
            builder.check(body.compare("ult", shifted, 2 ** (8 * shape.size)))
        if shape.code != "q":
            part = body.emit(STORED[shape.code], f"trunc i64 {part} to {STORED[shape.code]}")
    builder.store(STORED[shape.code], part, pointer, place)


def must_be_among(word: str, among: tuple[str, ...]) -> None:
    if word not in among:
        raise Refusal(f"{word!r} is not one of {names.listed(among)}")


def _code_for(builder: FunctionBuilder, shape: Scalar, value: Value) -> str:
    type_, body = value.type, builder.body
    if type_ == (EnumMember(shape.enum) if shape.enum else ChoiceOf(shape.choices)):
        return value.part
    if shape.text is not None and isinstance(type_, Str):
        return value.part
    if shape.choices and value.is_const and type(type_.value) is str:
        must_be_among(type_.value, shape.choices)
    if cases.can_fold(value):
        for each in cases.constants_of(type_) or ():
            if shape.text is not None and isinstance(each, str | scalars.Choice):
                builder.module.code_of(str.__str__(each) if isinstance(each, str) else repr(each))
        return numbers.as_int(builder, cases.fold(builder, lambda each: views.as_number(shape, each), value))
    if isinstance(type_, Str) and (shape.choices or issubclass(shape.enum, str)):
        words = shape.choices or [member.value for member in shape.enum]
        part = lists.place_among(builder, tuple(map(builder.module.code_of, words)), value.part).part
    elif numbers.is_int(type_) and shape.choices:
        part = numbers.as_int(builder, value)
    elif numbers.is_int(type_) and shape.enum and issubclass(shape.enum, int):
        part = lists.place_among(
            builder, tuple(map(int, views.members_of(shape.enum))), numbers.as_int(builder, value)
        ).part
    else:
        wanted = shape.enum.__name__ if shape.enum else "word"
        raise Mismatch(f"this holds a {wanted}, not {described(type_)}")
    if builder.world.checked:
        builder.check(body.compare("ult", part, len(shape.choices or views.members_of(shape.enum))))
    return part


def _replace(builder: FunctionBuilder, target: Value, value: Value) -> None:
    """Give a whole record or sequence new contents."""
    shape, body = target.type.shape, builder.body
    heap.will_replace(builder, shape)
    if (
        value.is_const
        and isinstance(value.type.value, views.Declaration)
        and value.type.value.start is not None
    ):
        value = const(value.type.value.start)
    source = value.part if isinstance(value.type, ViewOf) and value.type.shape is shape else ""
    holds_places = isinstance(shape, Struct) or shapes.is_place(shape.item)
    if not source and holds_places:  # What it is filled from may be its own parts, in another order.
        source = arena.allocate(builder, shape.size)
        builder.move_bytes(source, target.part, shape.size)
        _fill(builder, Value(target.type, (source,)), value)

    def overwrite() -> None:
        aliasing.watching(builder, frozenset([shape]), lambda: aliasing.release(builder, target.part, shape))
        if not source:
            _fill(builder, target, value)
        elif isinstance(shape, Series) and shape.start:
            used = body.binop("mul", builder.load("i64", source, "length"), shape.item.size)
            builder.move_bytes(target.part, source, body.binop("add", used, shape.start))
        else:
            builder.move_bytes(target.part, source, shape.size)

    builder.choose(
        bool_value(body.compare("ne", source or "null", target.part, "ptr")), overwrite, lambda: NONE
    )


def _fill(builder: FunctionBuilder, target: Value, value: Value) -> None:
    shape = target.type.shape
    if value.is_const and isinstance(value.type.value, views.Declaration):
        builder.llvm(
            "llvm.memset.p0.i64",
            "void",
            ("ptr", target.part),
            ("i8", "0"),
            ("i64", str(shape.size)),
            ("i1", "0"),
        )
    elif shape.cls._replace is not views.Record._replace:
        calls.call(builder, shape.cls._replace, target, _acceptable(shape, value))
    elif value.type == ObjectOf(getattr(shape.cls, "_dataclass", object)):
        for name in shape.members:
            set_member(
                builder, target, name, builder.program.dispatch.objects.attribute(builder, value, name)
            )
    elif fields := _fields(value, getattr(shape.cls, "_dataclass", ())):
        for name, field in zip(shape.members, fields, strict=True):
            set_member(builder, target, name, field)
    else:
        raise Mismatch(views.WHOLE_FIELD)


def _acceptable(shape: Any, value: Value) -> Value:
    if not issubclass(class_of(value.type), shape.cls._takes()):
        raise Mismatch(views.WHOLE_FIELD)
    return value


def member(builder: FunctionBuilder, record: Value, name: str) -> Value:
    offset, shape = record.type.shape.members[name]
    return load(builder, shape, builder.body.offset(record.part, offset), f".{name}", record.type.frozen)


def set_member(builder: FunctionBuilder, record: Value, name: str, value: Value) -> None:
    offset, shape = record.type.shape.members[name]
    store(builder, record.type, shape, builder.body.offset(record.part, offset), f".{name}", value)


def is_series(type_: Any) -> bool:
    return isinstance(type_, ViewOf) and isinstance(type_.shape, Series)


def length(builder: FunctionBuilder, series: Value) -> Value:
    shape = series.type.shape
    if not shape.start:
        return const(shape.capacity)
    bounds = builder.module.metadata(f"!{{i64 0, i64 {shape.capacity + 1}}}")
    return int_value(builder.load("i64", series.part, "length", f", !range {bounds}"))


def inside(builder: FunctionBuilder, series: Value, index: Value) -> str:
    """An index from either end, as one from the start. A negative one is rare, so it is dealt with apart."""
    body, part = builder.body, numbers.as_int(builder, index)
    if not builder.world.checked and not (index.is_const and index.type.value < 0):
        return part
    count = numbers.as_int(builder, length(builder, series))
    if index.is_const or isinstance(index.type, ChoiceOf):
        return lists.inside(builder, part, count)
    usual, rare, meeting = body.compare("ult", part, count), body.block(), body.block()
    slot = body.slot(meeting, "i64")
    body.put(slot, part)
    body.branch(usual, meeting, rare, likely=True)
    body.current = rare
    from_end = body.binop("add", part, count)
    builder.check(body.compare("ult", from_end, count))
    body.put(slot, from_end)
    body.jump(meeting)
    body.current = meeting
    return body.get(slot)


def address_of_item(builder: FunctionBuilder, series: Value, index: str) -> str:
    shape = series.type.shape
    return builder.body.offset(builder.body.offset(series.part, shape.start), index, shape.item.size)


def item(builder: FunctionBuilder, series: Value, index: str) -> Value:
    return load(
        builder, series.type.shape.item, address_of_item(builder, series, index), "item", series.type.frozen
    )


def set_item(builder: FunctionBuilder, series: Value, index: str, value: Value) -> None:
    store(
        builder, series.type, series.type.shape.item, address_of_item(builder, series, index), "item", value
    )


def row_of(builder: FunctionBuilder, card: Value) -> Value:
    """The row of its table that a card is."""
    table = member(builder, Value(ViewOf(builder.world.rules, True), ("%rules",)), card.type.table)
    if builder.world.checked:
        rows = builder.load("i64", table.part, "length", f", !invariant.load {NO_NOTE}")
        builder.check(builder.body.compare("ult", card.part, rows))
    return item(builder, table, card.part)
