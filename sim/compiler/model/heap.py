"""The code that makes blocks in the heap, and reads and writes their slots. `sim.kit.heap` lays them out."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from sim.compiler.diagnostics import Cause, Uncompiled
from sim.compiler.library.heap import BUDGET, FREE_LISTS, LARGEST_EXACT
from sim.compiler.model import arena
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import (
    BOOL,
    FLOAT,
    INT,
    NEVER,
    NONE,
    UNKNOWN,
    Cell,
    Const,
    ListOf,
    ObjectOf,
    OneOf,
    Str,
    TupleOf,
    Type,
    Union,
    Value,
    ViewOf,
    alternatives,
    class_of,
    const,
    described,
    parts_of,
)
from sim.compiler.model.unify import family
from sim.kit import heap, shapes
from sim.kit.dice import Dice
from sim.kit.heap import BASE, COUNT, HEADER, ITEMS, PAYLOAD, ROOM, SLOT
from sim.kit.words import hash_of

FULL = (
    f"there are too many live objects: with their lists they take over {heap.MEGABYTES} MB. "
    "Does a list grow without end?"
)
OTHER_STATE = (
    "an object of one copy of the game cannot hold a part of another. Keep numbers, such as its index"
)
NO_DICE = "only `setup`, `turn`, `play`, `redeal` and strategies may use the dice that an object has kept"
NO_STATE = "a strategy for any game cannot make objects. Use tuples"
NOT_KEPT = (
    "the compiler cannot keep {} in an object or in State. Keep numbers, words, lists or your own objects"
)
HELD_AND_REPLACED = (
    "an object holds a list or a dict of State whose field is also assigned to. "
    "Give the object a copy, as with list(...), or change the field in place"
)
FIRST_SLOTS = 4
MOST_CONSTANT_ITEMS = 1000
PLACE = "list"  # The name under which LLVM is told of the heap's words.


def use(builder: FunctionBuilder) -> None:
    """Only a kernel that uses the heap pays for it, so the first use makes another pass necessary."""
    if builder.world.state is None:
        raise Uncompiled(NO_STATE)
    if not builder.program.uses_heap:
        builder.program.uses_heap = builder.unifier.outdated = True


def word(builder: FunctionBuilder, pointer: str, offset: int) -> str:
    return builder.load("i64", builder.body.offset(pointer, offset), PLACE)


def set_word(builder: FunctionBuilder, pointer: str, offset: int, part: object) -> None:
    builder.store("i64", str(part), builder.body.offset(pointer, offset), PLACE)


def state_of(builder: FunctionBuilder, pointer: str, offset: int = BASE) -> str:
    """The address of the state in whose heap a block lies. A strategy has several states at once."""
    return builder.body.offset(pointer, word(builder, pointer, offset))


def home(builder: FunctionBuilder) -> str:
    """The state that the kernel was given, where new objects and lists are put."""
    use(builder)
    return builder.context("home", "ptr")


def allocate(builder: FunctionBuilder, state: str, slots: object) -> str:
    """The address of an empty block with at least so many slots. Nothing is collected to make room."""
    use(builder)
    if not builder.program.fills_heap:
        builder.program.fills_heap = builder.unifier.outdated = True
    builder.heap_allocations += 1
    shape = builder.world.state
    builder.module.definitions["allocate"] = _allocator(
        heap.start_of(shape.size), shape.members["_heap_bytes"][0]
    )
    builder.module.declared("llvm.ctlz.i64", "i64", "i64", "i1")
    builder.module.declared("llvm.memset.p0.i64", "void", "ptr", "i8", "i64", "i1")
    handle = builder.body.emit("i64", f"call i64 @allocate(ptr {state}, i64 {slots})")
    builder.check(builder.body.compare("ne", handle, 0), FULL, Cause.OUT_OF_MEMORY)
    return builder.body.offset(state, handle)


def _allocator(start: int, used_at: int) -> str:
    """Takes a block from the free list of its size class, or from the end. Gives 0 if the heap is full."""
    header = {ROOM: "%room", ITEMS: "%items", heap.SIZE_CLASS: "%class", BASE: "%base"}
    stores = "\n  ".join(
        f"%at{at} = getelementptr i8, ptr %block, i64 {at}\n  store i64 {part}, ptr %at{at}"
        for at, part in header.items()
    )
    return f"""
define internal i64 @allocate(ptr %state, i64 %slots) noinline nounwind {{
start:
  %is_exact = icmp ule i64 %slots, {LARGEST_EXACT}
  %fewer = sub i64 %slots, 1
  %zeros = call i64 @llvm.ctlz.i64(i64 %fewer, i1 0)
  %bits = sub i64 64, %zeros
  %power = shl i64 1, %bits
  %large_class = add i64 %bits, {LARGEST_EXACT}
  %class = select i1 %is_exact, i64 %slots, i64 %large_class
  %room = select i1 %is_exact, i64 %slots, i64 %power
  %room_bytes = mul i64 %room, {SLOT}
  %size = add i64 %room_bytes, {HEADER}
  %budget_at = getelementptr i8, ptr %state, i64 {start + BUDGET}
  %budget = load i64, ptr %budget_at
  %left = sub i64 %budget, %size
  store i64 %left, ptr %budget_at
  %free_lists = getelementptr i8, ptr %state, i64 {start + FREE_LISTS}
  %free_at = getelementptr i64, ptr %free_lists, i64 %class
  %free = load i64, ptr %free_at
  %has_none = icmp eq i64 %free, 0
  br i1 %has_none, label %extend, label %reuse
reuse:
  %free_block = getelementptr i8, ptr %state, i64 %free
  %next_at = getelementptr i8, ptr %free_block, i64 {ROOM}
  %next = load i64, ptr %next_at
  store i64 %next, ptr %free_at
  br label %fill
extend:
  %used_at = getelementptr i8, ptr %state, i64 {used_at}
  %used = load i64, ptr %used_at
  %more_used = add i64 %used, %size
  %fits = icmp ule i64 %more_used, {heap.MEGABYTES * 2**20}
  br i1 %fits, label %take, label %full
take:
  store i64 %more_used, ptr %used_at
  %last = add i64 %used, {start}
  br label %fill
fill:
  %handle = phi i64 [%free, %reuse], [%last, %take]
  %block = getelementptr i8, ptr %state, i64 %handle
  call void @llvm.memset.p0.i64(ptr %block, i8 0, i64 %size, i1 0)
  %items = add i64 %handle, {HEADER}
  %base = sub i64 0, %handle
  {stores}
  ret i64 %handle
full:
  ret i64 0
}}
"""


def slot_of(builder: FunctionBuilder, block: str, index: int) -> str:
    """The address of a slot of an object or a tuple, which never outgrows its block."""
    return builder.body.offset(block, HEADER + SLOT * index)


def tag_of(builder: FunctionBuilder, type_: Any) -> int:
    """It is a hash of the type's family, so kernels agree on it whatever else each has inferred."""
    cls, code_of = class_of(type_), builder.module.code_of
    if isinstance(type_, ListOf):
        kind, name = heap.LIST if cls is list else heap.TUPLE, ""
    elif isinstance(type_, TupleOf) and cls is not np.ndarray:
        kind = heap.DICT if issubclass(cls, dict) else heap.SET if cls in (set, frozenset) else heap.RECORD
        kind, name = heap.TUPLE if cls is tuple else kind, f"{code_of(type_.cls)} {len(type_.items)}"
    elif isinstance(type_, ObjectOf):
        kind, name = heap.OBJECT, str(code_of(cls))
    elif isinstance(type_, ViewOf):
        kind, name = heap.CODE, f"view {type_.frozen} {_number_of_view(builder, type_)}"
    elif type_ in (NONE.type, INT, BOOL, FLOAT):
        kind = heap.NOTHING if type_ == NONE.type else heap.FLOAT if type_ is FLOAT else heap.INTEGER
        name = cls.__name__
    elif type_.slots in (("i64",), ("double",), ("i1",)):
        details = code_of(cls) if hasattr(type_, "cls") else "" if isinstance(type_, Str | OneOf) else type_
        kind, name = heap.CODE, f"{type(type_).__name__} {details}"
    else:
        raise Uncompiled(NOT_KEPT.format(described(type_)))
    tag = hash_of(name) % 2**48 << heap.KIND_BITS | kind
    builder.program.heap.tags[tag] = type_
    return tag


def _number_of_view(builder: FunctionBuilder, type_: ViewOf) -> int:
    places: list[Any] = [builder.world.rules if type_.frozen else builder.world.state]
    for shape in places:
        inner = (
            [member for _, member in shape.members.values()] if hasattr(shape, "members") else [shape.item]
        )
        places += [
            inner_type
            for inner_type in dict.fromkeys(inner)
            if shapes.is_place(inner_type) and inner_type not in places
        ]
    if type_.shape not in places and type_.shape.cls is not Dice:
        raise Uncompiled(NOT_KEPT.format(described(type_)))
    return places.index(type_.shape) if type_.shape in places else -1


def load(
    builder: FunctionBuilder, state: str, slot: str, cell: Cell, if_unset: Callable[[], Value] | None = None
) -> Value:
    cell.relied_on = True
    use(builder)
    return _load(builder, state, slot, cell.item, if_unset)


def _load(builder: FunctionBuilder, state: str, slot: str, type_: Type, if_unset: Any = None) -> Value:
    """Every tag is tested, so a value of an unforeseen type is an error and never a wrong number."""
    types, tag = () if type_ is NEVER else alternatives(type_), word(builder, slot, 0)
    if len(types) == 1 and not if_unset:
        builder.check(builder.body.compare("eq", tag, tag_of(builder, type_)))
        return _unboxed(builder, state, slot, type_)
    cases: list[Any] = [
        ([tag_of(builder, held_type)], partial(_unboxed, builder, state, slot, held_type))
        for held_type in types
    ]
    cases += [([heap.UNSET], if_unset)] if if_unset else []
    value = builder.switch(tag, [*cases, ([], builder.fail)])
    return value if if_unset else builder.convert(value, type_)


def _unboxed(builder: FunctionBuilder, state: str, slot: str, type_: Any) -> Value:
    body = builder.body
    if isinstance(type_, Const):
        return Value(type_)
    part = word(builder, slot, PAYLOAD)
    if isinstance(type_, TupleOf):
        block = body.offset(state, part)
        items = [
            _load(builder, state, slot_of(builder, block, at), item) for at, item in enumerate(type_.items)
        ]
        return Value(type_, parts_of(items))
    if isinstance(type_, ViewOf) and type_.shape.cls is Dice:
        part = builder.context("home_dice", "ptr")
        builder.check(body.compare("ne", part, "null", "ptr"), NO_DICE)
    elif type_.slots == ("ptr",):
        part = body.offset("%rules" if getattr(type_, "frozen", False) else state, part)
    elif type_.slots == ("i1",):
        part = body.compare("ne", part, 0)
    elif type_.slots == ("double",):
        part = body.emit("double", f"bitcast i64 {part} to double")
    return Value(type_, (part,))


def store(builder: FunctionBuilder, state: str, slot: str, cell: Cell, value: Value) -> None:
    use(builder)
    if value.type is UNKNOWN or value.type is NEVER:
        return
    type_ = builder.unifier.general(value.type)
    builder.unifier.widen(cell, type_)
    builder.unifier.keep_in_heap(type_)
    _store(builder, state, slot, builder.convert(value, type_))


def _store(builder: FunctionBuilder, state: str, slot: str, value: Value) -> None:
    """It branches without the builder's help, since a merge of branches may itself store a constant."""
    body = builder.body
    if isinstance(value.type, Union):
        which, *held = value.items
        blocks, meeting = [body.block() for _ in held], body.block()
        body.switch(which.part, blocks[-1], enumerate(blocks[:-1]))
        for block, alternative in zip(blocks, held, strict=True):
            body.current = block
            _store(builder, state, slot, alternative)
            body.jump(meeting)
        body.current = meeting
    elif value.type is not UNKNOWN and value.type is not NEVER:
        tag = tag_of(builder, value.type)
        set_word(builder, slot, PAYLOAD, _payload(builder, state, value))
        set_word(builder, slot, 0, tag)


def _payload(builder: FunctionBuilder, state: str, value: Value) -> str:
    body, type_ = builder.body, value.type
    if isinstance(type_, TupleOf):
        block = allocate(builder, state, len(type_.items))
        set_word(builder, block, COUNT, len(type_.items))
        for index, item in enumerate(value.items):
            _store(builder, state, slot_of(builder, block, index), item)
        return arena.distance(builder, block, state)
    if isinstance(type_, ViewOf):
        return _offset_of_view(builder, state, value)
    if type_.slots == ("ptr",):
        handle = arena.distance(builder, value.part, state)
        builder.check(
            body.compare("eq", body.binop("add", handle, word(builder, value.part, BASE)), 0), OTHER_STATE
        )
        return handle
    for constant in type_.among if isinstance(type_, OneOf) else ():
        if not builder.module.is_shared(constant.value):
            raise Uncompiled(NOT_KEPT.format(described(constant)))
        builder.program.heap.constants[builder.module.code_of(constant.value)] = constant.value
    if type_.slots in (("i1",), ("double",)):
        return body.emit(
            "i64", f"{'zext i1' if type_.slots == ('i1',) else 'bitcast double'} {value.part} to i64"
        )
    return value.part if value.parts else "0"


def _offset_of_view(builder: FunctionBuilder, state: str, view: Value) -> str:
    """The dice are not stored, since each move brings its own."""
    body, shape, types = builder.body, view.type.shape, builder.program.heap
    if shape.cls is Dice:
        builder.check(body.compare("eq", view.part, builder.context("home_dice", "ptr"), "ptr"), OTHER_STATE)
        return "0"
    if shapes.is_pythonic(shape) and not view.type.frozen:
        builder.unifier.outdated |= shape not in types.held_views
        types.held_views.add(shape)
    whole = builder.world.rules if view.type.frozen else builder.world.state
    offset = arena.distance(builder, view.part, "%rules" if view.type.frozen else state)
    builder.check(body.compare("ult", offset, whole.size), OTHER_STATE)
    return offset


def will_replace(builder: FunctionBuilder, shape: Any) -> None:
    """A variable that names a flat field is told when that is replaced, but an object cannot be."""
    if shapes.boxes_in(shape):
        raise Uncompiled("the compiler cannot copy a record that holds objects. Make its class a dataclass")
    if builder.program.heap.held_views & shapes.places_within(shape):
        raise Uncompiled(HELD_AND_REPLACED)


# Lists


def new_list(builder: FunctionBuilder, slots: int = FIRST_SLOTS) -> str:
    return allocate(builder, home(builder), slots)


def _item_slot(builder: FunctionBuilder, state: str, items: str, index: str) -> str:
    return builder.body.offset(builder.body.offset(state, word(builder, items, ITEMS)), index, SLOT)


def item_at(builder: FunctionBuilder, items: Value, index: str) -> Value:
    state = state_of(builder, items.part)
    return load(builder, state, _item_slot(builder, state, items.part, index), items.type.cell)


def set_item(builder: FunctionBuilder, items: Value, index: str, item: Value) -> None:
    state = state_of(builder, items.part)
    store(builder, state, _item_slot(builder, state, items.part, index), items.type.cell, item)


def append(builder: FunctionBuilder, items: Value, item: Value) -> None:
    body, state, count = builder.body, state_of(builder, items.part), word(builder, items.part, COUNT)
    full, ready = body.block(), body.block()
    body.branch(body.compare("slt", count, word(builder, items.part, ROOM)), ready, full, likely=True)
    body.current = full
    larger = allocate(builder, state, body.binop("add", count, body.binop("or", count, 1)))
    old_slots = _item_slot(builder, state, items.part, "0")
    builder.move_bytes(slot_of(builder, larger, 0), old_slots, body.binop("mul", count, SLOT))
    for offset in (ROOM, ITEMS):
        set_word(builder, items.part, offset, word(builder, larger, offset))
    body.jump(ready)
    body.current = ready
    set_item(builder, items, count, item)
    set_word(builder, items.part, COUNT, body.binop("add", count, 1))


def constant(builder: FunctionBuilder, value: Any, type_: Any) -> Value:
    """A constant as a type that has lists of the heap. They are made afresh, and marked as constants."""
    if isinstance(type_, Union):
        wanted = family(builder.unifier.general(Const(value)))
        matching = [alternative for alternative in type_.alternatives if family(alternative) == wanted]
        alternative = (
            matching or [alternative for alternative in type_.alternatives if family(alternative) is tuple]
        )[0]
        return builder.convert(builder.convert(const(value), alternative), type_)
    if isinstance(type_, TupleOf):
        return Value(type_, parts_of(map(builder.convert, map(const, value), type_.items)))
    if len(value) > MOST_CONSTANT_ITEMS:
        raise Uncompiled("this table is too long to be mixed with the lists of objects. Use list(...) of it")
    builder.unifier.keep_in_heap(type_)
    type_.cell.relied_on = True
    items = new_list(builder, len(value))
    for index, item in enumerate(value):
        held = builder.convert(const(item), type_.cell.item)
        _store(builder, home(builder), slot_of(builder, items, index), held)
    set_word(builder, items, COUNT, len(value))
    set_word(builder, items, ROOM, -1)
    return Value(type_, (items,))
