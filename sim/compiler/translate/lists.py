"""Lists and tuples. A list is the address of its length, its room in bytes, and the address of its items."""

from collections.abc import Callable
from typing import Any

from sim.compiler.diagnostics import CHANGED_GLOBAL, Mismatch
from sim.compiler.model import arena, heap
from sim.compiler.model.arena import HEADER, ITEMS, ROOM
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import (
    FAULTY,
    NEVER,
    UNKNOWN,
    Const,
    ListOf,
    TupleOf,
    Value,
    bool_value,
    const,
    int_value,
    is_in_heap,
    leaves,
    tuple_of,
)

FIRST_ROOM = 232
GROWING = 3  # A line that has made tuples of so many lengths is taken to make them of any length.


def is_sequence(type_: Any) -> bool:
    if isinstance(type_, Const):
        return isinstance(type_.value, list | tuple)
    return isinstance(type_, ListOf) or (isinstance(type_, TupleOf) and issubclass(type_.cls, tuple))


def known_items(value: Value) -> list[Value] | None:
    """The items of a tuple or a constant, whose length is known before play."""
    if not is_sequence(value.type) or isinstance(value.type, ListOf):
        return None
    return list(map(const, value.type.value)) if value.is_const else value.items


def keeps_growing(builder: FunctionBuilder, length: int) -> bool:
    """Whether this line of the author's makes tuples of ever more lengths, as `path + (step,)` does.

    Each length is a type of its own, so the line then makes a tuple whose length is known only during play.
    """
    if not builder.frame.scope.is_authors:
        return False
    lengths = builder.program.tuple_lengths.setdefault(builder.node, set())
    if len(lengths) < GROWING and length not in lengths:
        lengths.add(length)
    return len(lengths) == GROWING


def variable_tuple(builder: FunctionBuilder, items: list[Value]) -> Value:
    made = list_of(builder, items)
    return Value(ListOf(made.type.cell, tuple), made.parts)


def new_list(builder: FunctionBuilder) -> Value:
    if builder.cell().in_heap:
        return Value(ListOf(builder.cell()), (heap.new_list(builder),))
    start = arena.allocate(builder, HEADER + FIRST_ROOM)
    builder.store("i64", "0", start, "list")
    builder.store("i64", str(FIRST_ROOM), builder.body.offset(start, ROOM), "list")
    builder.store("ptr", builder.body.offset(start, HEADER), builder.body.offset(start, ITEMS), "list")
    return Value(ListOf(builder.cell()), (start,))


def zeroed(builder: FunctionBuilder, count: str) -> str:
    """The address of a new list of so many zeros, each of one slot."""
    body = builder.body
    size = body.binop("mul nuw nsw", count, 8)
    start = arena.allocate(builder, body.binop("add", size, HEADER))
    first = body.offset(start, HEADER)
    builder.store("i64", count, start, "list")
    builder.store("i64", size, body.offset(start, ROOM), "list")
    builder.store("ptr", first, body.offset(start, ITEMS), "list")
    builder.llvm(
        "llvm.memset.p0.i64", "void", ("ptr", first), ("i8", "0"), ("i64", size), ("i1", "0"), place="list"
    )
    return start


def length(builder: FunctionBuilder, items: Value) -> Value:
    if isinstance(items.type, ListOf):
        bounds = builder.module.metadata(f"!{{i64 0, i64 {2**40}}}")
        return int_value(builder.load("i64", items.part, "list", f", !range {bounds}"))
    return const(len(items.type.value if items.is_const else items.type.items))


def inside(builder: FunctionBuilder, index: str, count: str) -> str:
    """An index from either end, as one from the start."""
    body = builder.body
    if not index.startswith("%") and int(index) >= 0:
        result = index
    else:
        result = body.select(body.compare("slt", index, 0), "i64", body.binop("add", index, count), index)
    builder.check(body.compare("ult", result, count))
    return result


def _address(builder: FunctionBuilder, items: Value, index: str) -> str:
    items.type.cell.relied_on = True
    start = builder.load("ptr", builder.body.offset(items.part, ITEMS), "list")
    return builder.body.offset(start, index, arena.size_of(items.type.cell.item))


def item_at(builder: FunctionBuilder, items: Value, index: str) -> Value:
    """The item at an index that is known to be inside."""
    if items.is_const:
        items = builder.convert(items, builder.unifier.in_memory(items.type))
    if is_in_heap(items.type):
        return heap.item_at(builder, items, index)
    if isinstance(items.type, ListOf):
        address, type_ = _address(builder, items, index), items.type.cell.item
        if type_ is NEVER:
            builder.fail()
        return Value(type_, arena.load_slots(builder, type_, address, "list"))
    each = items.items
    if not each or any(item.type is UNKNOWN for item in each):
        return FAULTY if each else builder.fail()
    type_ = builder.unifier.unify_all(item.type for item in each)
    parts = builder.convert(each[0], type_).parts
    for place, item in enumerate(each[1:], 1):
        here, others = builder.body.compare("eq", index, place), builder.convert(item, type_).parts
        parts = tuple(
            builder.body.select(here, *slot) for slot in zip(type_.slots, others, parts, strict=True)
        )
    return Value(type_, parts)


def must_be_changeable(builder: FunctionBuilder, items: Value) -> None:
    if not isinstance(items.type, ListOf) or items.type.cls is not list or not items.type.cell.made:
        if isinstance(items.type, ListOf):
            items.type.cell.relied_on = True
        raise Mismatch(CHANGED_GLOBAL)
    items.type.cell.relied_on |= items.type.cell.in_heap
    if items.type.cell.constant:
        room = builder.load("i64", builder.body.offset(items.part, ROOM), "list")
        builder.check(builder.body.compare("sge", room, 0), CHANGED_GLOBAL)


def _held(builder: FunctionBuilder, items: Value, item: Value) -> Value:
    """An item as the list holds it."""
    item = builder.program.dispatch.closures.kept(builder, item)
    must_be_changeable(builder, items)
    builder.unifier.widen(items.type.cell, item.type)
    if items.type.cell.in_heap:
        return item
    items.type.cell.relied_on = True
    if any(isinstance(leaf, ListOf) and not is_in_heap(leaf) for leaf in leaves(items.type.cell.item)):
        arena.keep_for(builder, items.part)
    return builder.convert(item, items.type.cell.item)


def set_item(builder: FunctionBuilder, items: Value, index: str, item: Value) -> None:
    held = _held(builder, items, item)
    if is_in_heap(items.type):
        heap.set_item(builder, items, index, held)
    else:
        arena.store_slots(builder, held.type, held.parts, _address(builder, items, index), "list")


def append(builder: FunctionBuilder, items: Value, item: Value) -> None:
    held, body = _held(builder, items, item), builder.body
    if is_in_heap(items.type):
        heap.append(builder, items, held)
        return
    count = length(builder, items).part
    longer = body.binop("add nuw nsw", count, 1)
    needed = body.binop("mul nuw nsw", longer, arena.size_of(held.type))
    fits = body.compare("sle", needed, _header(builder, items, ROOM))
    _unless(builder, fits, lambda: arena.grow(builder, items.part, body.binop("mul", needed, 2)))
    arena.store_slots(builder, held.type, held.parts, _address(builder, items, count), "list")
    builder.store("i64", longer, items.part, "list")


def _header(builder: FunctionBuilder, items: Value, offset: int) -> str:
    return builder.load("i64", builder.body.offset(items.part, offset), "list")


def _first_item(builder: FunctionBuilder, items: Value) -> str:
    """The offset in the arena of the items of a list that was made during play."""
    return arena.distance(builder, builder.load("ptr", builder.body.offset(items.part, ITEMS), "list"))


def _unless(builder: FunctionBuilder, usual: str, step: Callable[[], None]) -> None:
    body = builder.body
    rare, ready = body.block(), body.block()
    body.branch(usual, ready, rare, likely=True)
    body.current = rare
    step()
    body.jump(ready)
    body.current = ready


def cursor(builder: FunctionBuilder, items: Value, used: str = "0") -> Value:
    """The arena offsets of a list's next item and of its room's end, which can stay in registers.

    While a list that nobody else holds is filled through its cursor, its own length is out of date.
    """
    first = _first_item(builder, items)
    return tuple_of(
        [
            int_value(builder.body.binop("add", first, address))
            for address in (used, _header(builder, items, ROOM))
        ]
    )


def put_if(builder: FunctionBuilder, items: Value, before: Value, item: Value, holds: str) -> Value:
    """Write an item at the cursor, which passes it only if the test `holds`. Gives the cursor then."""
    held, body = _held(builder, items, item), builder.body
    if is_in_heap(items.type):  # Such a list does without its cursor.
        builder.choose(bool_value(holds), lambda: heap.append(builder, items, held), lambda: None)
        return before
    size, slots = arena.size_of(held.type), builder.slots_of(body.block(), before.type)

    def keep(place: Value) -> None:
        for slot, part in zip(slots, place.parts, strict=True):
            body.put(slot, part)

    def grow() -> None:
        used = body.binop("sub", before.parts[0], _first_item(builder, items))
        arena.grow(builder, items.part, body.binop("mul", body.binop("add", used, size), 2))
        keep(cursor(builder, items, used))

    keep(before)
    if size:
        _unless(builder, body.compare("ule", body.binop("add", before.parts[0], size), before.parts[1]), grow)
    at, end = map(body.get, slots)
    arena.store_slots(builder, held.type, held.parts, arena.at(builder, at), "list")
    step = body.binop("mul", body.emit("i64", f"zext i1 {holds} to i64"), size or 1)
    after = tuple_of([int_value(body.binop("add", at, step)), int_value(end)])
    if "ptr" in held.type.slots:  # The list is searched if a part of the state is replaced meanwhile.
        end_at(builder, items, after)
    return after


def end_at(builder: FunctionBuilder, items: Value, place: Value) -> None:
    """Bring a list's length up to its cursor."""
    if is_in_heap(items.type):
        return
    items.type.cell.relied_on = True
    used = builder.body.binop("sub", place.parts[0], _first_item(builder, items))
    shorten(builder, items, builder.body.binop("udiv exact", used, arena.size_of(items.type.cell.item) or 1))


def shorten(builder: FunctionBuilder, items: Value, count: str) -> None:
    must_be_changeable(builder, items)
    builder.store("i64", count, items.part, "list")


def list_of(builder: FunctionBuilder, items: list[Value]) -> Value:
    made = new_list(builder)
    for item in items:
        builder.unifier.widen(made.type.cell, item.type)
    for item in items:
        append(builder, made, item)
    return made


def place_among(builder: FunctionBuilder, codes: tuple[int, ...], code: str) -> Value:
    """Where a whole number is among some constants, or -1."""
    body, meeting = builder.body, builder.body.block()
    slot, blocks = body.slot(meeting, "i64"), [body.block() for _ in range(len(codes) + 1)]
    body.switch(code, blocks[-1], zip(codes, blocks, strict=False))
    for place, block in enumerate(blocks):
        body.current = block
        body.put(slot, str(place if place < len(codes) else -1))
        body.jump(meeting)
    body.current = meeting
    return int_value(body.get(slot))
