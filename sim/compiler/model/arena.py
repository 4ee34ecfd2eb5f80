"""The code that takes room for lists from the arena, and gives it back."""

from dataclasses import dataclass

from sim.compiler import context
from sim.compiler.diagnostics import LISTS_TOO_LARGE, Cause
from sim.compiler.model.body import BasicBlock, slots_written
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.module import ARENA
from sim.compiler.model.types import Type, ViewOf, is_in_heap, leaves
from sim.kit.heap import SPARE

FULL = LISTS_TOO_LARGE.format(context.ARENA_MEGABYTES)
ROOM, ITEMS, HEADER = 8, 16, 24  # A list begins with its length, its room in bytes, and its items' address.
DICE = 2  # Stands for the dice's address, which differs from one move to the next.


def allocate(builder: FunctionBuilder, size: object) -> str:
    body = builder.body
    builder.allocations += 1
    start = builder.context("top")
    top = body.binop("add", start, size)
    builder.check(body.compare("ule", top, builder.context("end")), FULL, Cause.OUT_OF_MEMORY)
    builder.set_context("top", top)
    return at(builder, start)


def at(builder: FunctionBuilder, offset: str) -> str:
    """The address of a place in an arena. LLVM may miscompile an integer that is cast to a pointer."""
    return builder.body.emit("ptr", f"getelementptr i8, ptr %context, i64 {offset}")


def distance(builder: FunctionBuilder, pointer: str, base: str = "%context") -> str:
    """How many bytes `pointer` lies after `base`."""
    end, start = (builder.body.emit("i64", f"ptrtoint ptr {address} to i64") for address in (pointer, base))
    return builder.body.binop("sub", end, start)


def keep_for(builder: FunctionBuilder, owner: str) -> None:
    """All that has been made must last as long as the list at `owner`; or for `null`, the whole call."""
    builder.allocations += 1
    builder.module.definitions["pins"] = _PINS
    address = "0" if owner == "null" else distance(builder, owner)
    call = f"call i1 @pin(ptr %context, i64 {address})"
    builder.check(builder.body.emit("i1", call + builder.module.tag(ARENA)), FULL, Cause.OUT_OF_MEMORY)


def grow(builder: FunctionBuilder, items: str, room: str) -> None:
    """Move a list's items to a larger room. It is rare, so it is kept out of the way, in one function."""
    builder.allocations += 1
    builder.growths += 1
    builder.module.definitions |= {"grow": _GROW, "pins": _PINS}
    call = f"call preserve_mostcc i1 @grow(ptr %context, ptr {items}, i64 {room})"
    builder.check(builder.body.emit("i1", call + builder.module.tag(ARENA)), FULL, Cause.OUT_OF_MEMORY)


def field(name: str) -> str:
    """A line of LLVM code that gives the address of one of the context's fields."""
    return f"%{name}_at = getelementptr i8, ptr %context, i64 {context.OFFSETS[name]}"


_GROW = f"""
define internal preserve_mostcc i1 @grow(ptr %context, ptr %list, i64 %room) cold noinline nounwind {{
  {field("top")}
  {field("end")}
  %top = load i64, ptr %top_at
  %end = load i64, ptr %end_at
  %new_top = add i64 %top, %room
  %fits = icmp ule i64 %new_top, %end
  br i1 %fits, label %move, label %full
move:
  %room_at = getelementptr i8, ptr %list, i64 {ROOM}
  %items_at = getelementptr i8, ptr %list, i64 {ITEMS}
  %old_room = load i64, ptr %room_at
  %old_items = load ptr, ptr %items_at
  %items = getelementptr i8, ptr %context, i64 %top
  call void @llvm.memcpy.p0.p0.i64(ptr %items, ptr %old_items, i64 %old_room, i1 0)
  store i64 %room, ptr %room_at
  store ptr %items, ptr %items_at
  store i64 %new_top, ptr %top_at
  %list_address = ptrtoint ptr %list to i64
  %base = ptrtoint ptr %context to i64
  %owner = sub i64 %list_address, %base
  %pinned = call i1 @pin(ptr %context, i64 %owner)
  ret i1 %pinned
full:
  ret i1 0
}}
"""


# A *pin* says that nothing below some place may be freed while one list, its owner, lives. Pins make a stack,
# in which both the owners and the places rise. The context has the top one, and the 16 bytes just below each
# pin's place hold the one before it. A new pin replaces those of younger lists, since it outlasts them.
_PINS = f"""
define internal preserve_mostcc void @unpin_from(ptr %context, i64 %first) cold noinline nounwind {{
  {field("pin_owner")}
  {field("pinned_to")}
  br label %test
test:
  %owner = load i64, ptr %pin_owner_at
  %younger = icmp sge i64 %owner, %first
  br i1 %younger, label %pop, label %done
pop:
  %end = load i64, ptr %pinned_to_at
  %end_at = getelementptr i8, ptr %context, i64 %end
  %link = getelementptr i8, ptr %end_at, i64 -16
  call void @llvm.memcpy.p0.p0.i64(ptr %pin_owner_at, ptr %link, i64 16, i1 0)
  br label %test
done:
  ret void
}}

define internal i1 @pin(ptr %context, i64 %owner) noinline nounwind {{
  {field("top")}
  {field("end")}
  {field("pin_owner")}
  {field("pinned_to")}
  %top = load i64, ptr %top_at
  %end = load i64, ptr %end_at
  %last_owner = load i64, ptr %pin_owner_at
  %last_to = load i64, ptr %pinned_to_at
  %nothing_new = icmp eq i64 %last_to, %top
  %lasts = icmp sle i64 %last_owner, %owner
  %covered = and i1 %nothing_new, %lasts
  %new_top = add i64 %top, 16
  %fits = icmp ule i64 %new_top, %end
  %cramped = xor i1 %fits, 1
  %skip = or i1 %covered, %cramped
  br i1 %skip, label %done, label %push
done:
  ret i1 %covered
push:
  %younger = add i64 %owner, 1
  call preserve_mostcc void @unpin_from(ptr %context, i64 %younger)
  %link = getelementptr i8, ptr %context, i64 %top
  call void @llvm.memcpy.p0.p0.i64(ptr %link, ptr %pin_owner_at, i64 16, i1 0)
  store i64 %owner, ptr %pin_owner_at
  store i64 %new_top, ptr %pinned_to_at
  store i64 %new_top, ptr %top_at
  ret i1 1
}}
"""


def unpin_from(builder: FunctionBuilder, first: str) -> None:
    """Drop the pins of the lists that lie at or above an offset. From 1, only `keep_for(null)`'s are left."""
    builder.module.definitions["pins"] = _PINS
    call = f"call preserve_mostcc void @unpin_from(ptr %context, i64 {first})"
    builder.body.do(call + builder.module.tag(ARENA))


def free_to(builder: FunctionBuilder, mark: str) -> None:
    """Free what has been made since the top was at `mark`, but not what an older list has pinned."""
    body = builder.body
    made, unpin, cut_back, done = body.block(), body.block(), body.block(), body.block()
    # The block may have its ending already. Most ways through a loop or a call make no list at all.
    done.ending, done.successors = body.current.ending, body.current.successors
    body.branch(body.compare("eq", builder.context("top"), mark), done, made)
    body.current = made
    body.branch(body.compare("slt", builder.context("pin_owner"), mark), cut_back, unpin, likely=True)
    body.current = unpin
    unpin_from(builder, mark)
    body.jump(cut_back)
    body.current = cut_back
    pinned_to = builder.context("pinned_to")
    builder.set_context("top", builder.llvm("llvm.smax.i64", "i64", ("i64", mark), ("i64", pinned_to)))
    body.jump(done)
    body.current = done


@dataclass
class LoopRegion:
    """A loop that makes lists. `start` and `end` are empty blocks, through which each round passes."""

    start: BasicBlock
    end: BasicBlock
    blocks: list[BasicBlock]


def free_each_iteration(builder: FunctionBuilder) -> None:
    """In each loop from which no list is carried into the next round, free the lists as it goes round."""
    body = builder.body
    live = body.live_at_starts() if builder.loop_regions else {}
    for loop in builder.loop_regions:
        if not any(body.roles[slot] == "list" for slot in slots_written(loop.blocks) & live[loop.start]):
            mark = body.slot(loop.start, "i64")
            body.current = loop.start
            body.put(mark, builder.context("top"))
            body.current = loop.end
            free_to(builder, body.get(mark))


def portable(builder: FunctionBuilder, pointer: str) -> str:
    """A pointer in a form that means the same in a copy of the state.

    One into the state or its heap becomes its offset plus 1, which is odd, and the dice's becomes `DICE`.
    Those two are never followed as they stand. Any other pointer is unchanged.
    """
    body = builder.body
    offset = distance(builder, pointer, builder.context("state", "ptr"))
    extent = builder.world.state.size + (SPARE if builder.program.uses_heap else 0)
    is_dice = body.compare("eq", pointer, builder.context("dice", "ptr"), "ptr")
    outside = body.select(
        is_dice, "ptr", body.emit("ptr", f"getelementptr i8, ptr null, i64 {DICE}"), pointer
    )
    inside = body.emit("ptr", f"getelementptr i8, ptr null, i64 {body.binop('or', offset, 1)}")
    return body.select(body.compare("ult", offset, extent), "ptr", inside, outside)


def address_of(builder: FunctionBuilder, saved: str) -> str:
    """The inverse of `portable`."""
    body = builder.body
    number = body.emit("i64", f"ptrtoint ptr {saved} to i64")
    state, offset = builder.context("state", "ptr"), body.binop("sub", number, 1)
    inside = body.emit("ptr", f"getelementptr i8, ptr {state}, i64 {offset}")
    outside = body.select(body.compare("eq", number, DICE), "ptr", builder.context("dice", "ptr"), saved)
    return body.select(body.emit("i1", f"trunc i64 {number} to i1"), "ptr", inside, outside)


def size_of(type_: Type) -> int:
    return sum(64 if slot[0] == "<" else 8 for slot in type_.slots)


def _moves_with_state(builder: FunctionBuilder, leaf: Type) -> bool:
    return builder.program.may_ask and (is_in_heap(leaf) or (isinstance(leaf, ViewOf) and not leaf.frozen))


def load_slots(builder: FunctionBuilder, type_: Type, pointer: str, place: str) -> tuple[str, ...]:
    """A value that lies in memory with eight bytes for each slot."""
    parts, offset = [], 0
    for slot, leaf in zip(type_.slots, leaves(type_), strict=True):
        address = builder.body.offset(pointer, offset)
        if slot == "i1":
            parts.append(builder.body.compare("ne", builder.load("i64", address, place), 0))
        elif _moves_with_state(builder, leaf):
            parts.append(address_of(builder, builder.load("ptr", address, "")))
        else:
            parts.append(builder.load(slot, address, place if slot != "ptr" else ""))
        offset += 64 if slot[0] == "<" else 8
    return tuple(parts)


def store_slots(
    builder: FunctionBuilder, type_: Type, parts: tuple[str, ...], pointer: str, place: str
) -> None:
    offset = 0
    for slot, leaf, part in zip(type_.slots, leaves(type_), parts, strict=True):
        address = builder.body.offset(pointer, offset)
        if slot == "i1":
            builder.store("i64", builder.body.emit("i64", f"zext i1 {part} to i64"), address, place)
        elif _moves_with_state(builder, leaf):
            builder.store("ptr", portable(builder, part), address, "")
        else:
            builder.store(slot, part, address, place if slot != "ptr" else "")
        offset += 64 if slot[0] == "<" else 8
