"""Lists and tuples. A list is the address of its length, its room in bytes, and the address of its items."""

from collections.abc import Callable
from typing import Any

from sim.compiler.diagnostics import CHANGED_GLOBAL, NUMBAS_RULES, Mismatch, Uncompiled
from sim.compiler.model import arena, cases
from sim.compiler.model.arena import HEADER, ITEMS, ROOM
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.types import (
    FAULTY,
    NEVER,
    UNKNOWN,
    Either,
    Fixed,
    ListOf,
    TupleOf,
    Value,
    fixed,
    is_local,
    leaves,
    tuple_of,
    whole,
)

FIRST_ROOM = 232
NOT_KEPT = (
    "a list cannot hold a generator or an inner function. Use list(...) of a generator, "
    "and define a function at the top of the file"
)


def is_sequence(kind: Any) -> bool:
    if isinstance(kind, Fixed):
        return isinstance(kind.value, list | tuple)
    return isinstance(kind, ListOf) or (isinstance(kind, TupleOf) and issubclass(kind.cls, tuple))


def known_items(value: Value) -> list[Value] | None:
    """The items of a tuple or a constant, whose length is known before play."""
    if not is_sequence(value.kind) or isinstance(value.kind, ListOf):
        return None
    return list(map(fixed, value.kind.value)) if value.is_fixed else value.items


def new_list(flow: Flow) -> Value:
    start = arena.allocate(flow, HEADER + FIRST_ROOM)
    flow.store("i64", "0", start, "list")
    flow.store("i64", str(FIRST_ROOM), flow.body.offset(start, ROOM), "list")
    flow.store("ptr", flow.body.offset(start, HEADER), flow.body.offset(start, ITEMS), "list")
    return Value(ListOf(flow.cell()), (start,))


def zeroed(flow: Flow, count: str) -> str:
    """The address of a new list of so many zeros, each of one slot."""
    body = flow.body
    size = body.whole("mul nuw nsw", count, 8)
    start = arena.allocate(flow, body.whole("add", size, HEADER))
    first = body.offset(start, HEADER)
    flow.store("i64", count, start, "list")
    flow.store("i64", size, body.offset(start, ROOM), "list")
    flow.store("ptr", first, body.offset(start, ITEMS), "list")
    flow.llvm(
        "llvm.memset.p0.i64", "void", ("ptr", first), ("i8", "0"), ("i64", size), ("i1", "0"), place="list"
    )
    return start


def length(flow: Flow, items: Value) -> Value:
    if isinstance(items.kind, ListOf):
        bounds = flow.module.note(f"!{{i64 0, i64 {2**40}}}")
        return whole(flow.load("i64", items.part, "list", f", !range {bounds}"))
    return fixed(len(items.kind.value if items.is_fixed else items.kind.items))


def inside(flow: Flow, index: str, count: str) -> str:
    """An index from either end, as one from the start."""
    body = flow.body
    if not index.startswith("%") and int(index) >= 0:
        found = index
    else:
        found = body.select(body.compare("slt", index, 0), "i64", body.whole("add", index, count), index)
    flow.check(body.compare("ult", found, count))
    return found


def _address(flow: Flow, items: Value, index: str) -> str:
    items.kind.cell.relied_on = True
    start = flow.load("ptr", flow.body.offset(items.part, ITEMS), "list")
    return flow.body.offset(start, index, arena.size_of(items.kind.cell.item))


def item_at(flow: Flow, items: Value, index: str) -> Value:
    """The item at an index that is known to be inside."""
    if items.is_fixed:
        items = flow.convert(items, flow.joiner.in_memory(items.kind))
    if isinstance(items.kind, ListOf):
        address, kind = _address(flow, items, index), items.kind.cell.item
        if kind is NEVER:
            flow.fail()
        return Value(kind, arena.load_slots(flow, kind, address, "list"))
    each = items.items
    if not each or any(item.kind is UNKNOWN for item in each):
        return FAULTY if each else flow.fail()
    kind = flow.joiner.all_of(item.kind for item in each)
    parts = flow.convert(each[0], kind).parts
    for place, item in enumerate(each[1:], 1):
        here, others = flow.body.compare("eq", index, place), flow.convert(item, kind).parts
        parts = tuple(flow.body.select(here, *slot) for slot in zip(kind.slots, others, parts, strict=True))
    return Value(kind, parts)


def must_be_changeable(flow: Flow, items: Value) -> None:
    if not isinstance(items.kind, ListOf) or items.kind.cls is not list or not items.kind.cell.made:
        if isinstance(items.kind, ListOf):
            items.kind.cell.relied_on = True
        raise Mismatch(CHANGED_GLOBAL)
    if items.kind.cell.constant:
        room = flow.load("i64", flow.body.offset(items.part, ROOM), "list")
        flow.check(flow.body.compare("sge", room, 0), CHANGED_GLOBAL)


def _held(flow: Flow, items: Value, item: Value) -> Value:
    """An item as the list holds it."""
    if is_local(item.kind):
        raise Uncompiled(NOT_KEPT)
    must_be_changeable(flow, items)
    flow.joiner.widen(items.kind.cell, item.kind)
    items.kind.cell.relied_on = True
    if flow.in_numba and isinstance(items.kind.cell.item, Either):
        raise Uncompiled(NUMBAS_RULES)  # Its lists hold one type, and cut the rest down to it.
    if any(isinstance(leaf, ListOf) for leaf in leaves(items.kind.cell.item)):
        arena.keep_for(flow, items.part)
    return flow.convert(item, items.kind.cell.item)


def set_item(flow: Flow, items: Value, index: str, item: Value) -> None:
    held = _held(flow, items, item)
    arena.store_slots(flow, held.kind, held.parts, _address(flow, items, index), "list")


def append(flow: Flow, items: Value, item: Value) -> None:
    held, body = _held(flow, items, item), flow.body
    count = length(flow, items).part
    longer = body.whole("add nuw nsw", count, 1)
    needed = body.whole("mul nuw nsw", longer, arena.size_of(held.kind))
    fits = body.compare("sle", needed, _header(flow, items, ROOM))
    _unless(flow, fits, lambda: arena.grow(flow, items.part, body.whole("mul", needed, 2)))
    arena.store_slots(flow, held.kind, held.parts, _address(flow, items, count), "list")
    flow.store("i64", longer, items.part, "list")


def _header(flow: Flow, items: Value, offset: int) -> str:
    return flow.load("i64", flow.body.offset(items.part, offset), "list")


def _unless(flow: Flow, usual: str, step: Callable[[], None]) -> None:
    body = flow.body
    rare, ready = body.block(), body.block()
    body.branch(usual, ready, rare, likely=True)
    body.current = rare
    step()
    body.jump(ready)
    body.current = ready


def cursor(flow: Flow, items: Value, used: str = "0") -> Value:
    """The addresses of a list's next item and of its room's end, as two numbers that can stay in registers.

    While a list that nobody else holds is filled through its cursor, its own length is out of date.
    """
    first = _header(flow, items, ITEMS)
    return tuple_of(
        [whole(flow.body.whole("add", first, each)) for each in (used, _header(flow, items, ROOM))]
    )


def put_if(flow: Flow, items: Value, before: Value, item: Value, holds: str) -> Value:
    """Write an item at the cursor, which passes it only if the test `holds`. Gives the cursor then."""
    held, body = _held(flow, items, item), flow.body
    size, slots = arena.size_of(held.kind), flow.slots_of(body.block(), before.kind)

    def keep(place: Value) -> None:
        for slot, part in zip(slots, place.parts, strict=True):
            body.put(slot, part)

    def grow() -> None:
        used = body.whole("sub", before.parts[0], _header(flow, items, ITEMS))
        arena.grow(flow, items.part, body.whole("mul", body.whole("add", used, size), 2))
        keep(cursor(flow, items, used))

    keep(before)
    if size:
        _unless(flow, body.compare("ule", body.whole("add", before.parts[0], size), before.parts[1]), grow)
    at, end = map(body.get, slots)
    arena.store_slots(flow, held.kind, held.parts, body.emit("ptr", f"inttoptr i64 {at} to ptr"), "list")
    step = body.whole("mul", body.emit("i64", f"zext i1 {holds} to i64"), size or 1)
    after = tuple_of([whole(body.whole("add", at, step)), whole(end)])
    if "ptr" in held.kind.slots:  # The list is searched if a part of the state is replaced meanwhile.
        end_at(flow, items, after)
    return after


def end_at(flow: Flow, items: Value, place: Value) -> None:
    """Bring a list's length up to its cursor."""
    items.kind.cell.relied_on = True
    used = flow.body.whole("sub", place.parts[0], _header(flow, items, ITEMS))
    shorten(flow, items, flow.body.whole("udiv exact", used, arena.size_of(items.kind.cell.item) or 1))


def shorten(flow: Flow, items: Value, count: str) -> None:
    must_be_changeable(flow, items)
    flow.store("i64", count, items.part, "list")


def list_of(flow: Flow, items: list[Value]) -> Value:
    made = new_list(flow)
    for item in items:
        flow.joiner.widen(made.kind.cell, item.kind)
    for item in items:
        append(flow, made, item)
    return made


def place_among(flow: Flow, codes: tuple[int, ...], code: str) -> Value:
    """Where a whole number is among some constants, or -1."""
    body, meeting = flow.body, flow.body.block()
    slot, blocks = body.slot(meeting, "i64"), [body.block() for _ in range(len(codes) + 1)]
    body.switch(code, blocks[-1], zip(codes, blocks, strict=False))
    for place, block in enumerate(blocks):
        body.current = block
        body.put(slot, str(place if place < len(codes) else -1))
        body.jump(meeting)
    body.current = meeting
    return whole(body.get(slot))


def constant_at(flow: Flow, items: Value, index: Value) -> Value:
    return cases.fold(flow, lambda row, place: row[place], items, index)
