"""Python's meaning for a variable that names a list or a record whose field is then replaced.

The variable must keep what it named. So around each call that may replace such a field, the caller puts its
variables on a stack in the context, and `release` points those that are hit at a copy of the old bytes.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from sim.compiler import context
from sim.compiler.diagnostics import Uncompiled
from sim.compiler.model import arena
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import ListOf, Type, ViewOf, leaves
from sim.kit import shapes

T = TypeVar("T")
FORMER = "former "  # Begins the name of a variable that keeps what a kit pile or record held, to store it.
# An address; or a list's, the size of its items, and the offset in each of an address. Last, a `_height`.
ENTRY = 32
TOO_MANY = "too many calls under way hold lists of the state"
TOO_DEEP = "a list of lists holds a part of the state that is replaced here. Change that part in place"


def watching(builder: FunctionBuilder, replaced: frozenset[Any], step: Callable[[], T]) -> T:
    """Take a step that may replace records and sequences of these shapes."""
    builder.replaces |= replaced
    inside = frozenset().union(*map(shapes.places_within, replaced))
    entries = _entries(builder, inside) if inside else []
    if not entries:
        return step()
    body, count = builder.body, builder.context("watched")
    builder.check(body.compare("ult", count, context.MOST_WATCHED - len(entries)), TOO_MANY)
    first = body.offset(body.offset("%context", context.WATCHES), count, ENTRY)
    for place, (slot, *numbers) in enumerate(entries):
        for at, (type_, part) in enumerate(
            [("ptr", body.get(slot)), *(("i64", str(number)) for number in numbers)]
        ):
            builder.store(type_, part, body.offset(first, place * ENTRY + 8 * at), "")
    builder.set_context("watched", body.binop("add", count, len(entries)))
    result = step()
    builder.set_context("watched", count)
    for place, (slot, size, *_) in enumerate(entries):
        if not size:
            body.put(slot, builder.load("ptr", body.offset(first, place * ENTRY), ""))
    return result


def _entries(builder: FunctionBuilder, inside: frozenset[Any]) -> list[tuple[str, int, int, int]]:
    def is_hit(leaf: Type, former: bool = False) -> bool:
        return (
            isinstance(leaf, ViewOf) and leaf.shape in inside and (former or shapes.is_pythonic(leaf.shape))
        )

    def holds_hit(leaf: Type, seen: tuple[Type, ...] = ()) -> bool:
        is_new = isinstance(leaf, ListOf) and not leaf.cell.in_heap and leaf not in seen
        inner = leaves(leaf.cell.item) if is_new else ()  # type: ignore[attr-defined]
        return any(is_hit(inner_type) or holds_hit(inner_type, (*seen, leaf)) for inner_type in inner)

    entries = []
    for key, type_ in builder.variables.items():
        for slot, leaf in (
            zip(builder.slots_of(key, type_), leaves(type_), strict=True) if "ptr" in type_.slots else ()
        ):
            if is_hit(leaf, key[1].startswith(FORMER)):
                entries.append((slot, 0, 0, _height(leaf)))
            elif isinstance(leaf, ListOf) and not leaf.cell.in_heap:
                leaf.cell.relied_on, offset = True, 0
                for inner in leaves(leaf.cell.item):
                    if holds_hit(inner):
                        raise Uncompiled(TOO_DEEP)
                    if is_hit(inner, former=True):
                        entries.append((slot, arena.size_of(leaf.cell.item), offset, _height(inner)))
                    offset += arena.size_of(inner)
    return entries


def _height(type_: Any) -> int:
    """It is greater for a record than for its first field, which has the same address."""
    return len(shapes.places_within(type_.shape))


def release(builder: FunctionBuilder, target: str, shape: Any) -> None:
    """The record or sequence at `target` is about to be replaced."""
    body = builder.body
    builder.module.definitions["release"] = _RELEASE
    builder.allocations += 1
    state = builder.context("state", "ptr") if builder.program.may_ask else "null"
    arguments = f"ptr %context, ptr {target}, i64 {shape.size}, i64 {_height(ViewOf(shape))}, ptr {state}"
    builder.check(body.emit("i1", f"call i1 @release({arguments})"), arena.FULL)


# Goes through each watched address. At the first that lies within the target, it makes the copy.
_RELEASE = f"""
define internal i1 @release(ptr %context, ptr %target, i64 %size, i64 %height, ptr %state) {{
  {arena.field("watched")}
  %count = load i64, ptr %watched_at
  %none = icmp eq i64 %count, 0
  br i1 %none, label %done, label %some
done:
  ret i1 1
some:
  %fine = call i1 @release_each(ptr %context, ptr %target, i64 %size, i64 %height, ptr %state)
  ret i1 %fine
}}
define internal i1 @release_each(ptr %context, ptr %target, i64 %size, i64 %height, ptr %state) noinline {{
start:
  {arena.field("watched")}
  %count = load i64, ptr %watched_at
  %copy = alloca ptr
  store ptr null, ptr %copy
  %state_address = ptrtoint ptr %state to i64
  %low = ptrtoint ptr %target to i64
  %entries = getelementptr i8, ptr %context, i64 {context.WATCHES}
  br label %entry
entry:
  %number = phi i64 [0, %start], [%following, %next]
  %at = getelementptr [4 x i64], ptr %entries, i64 %number
  %stride_at = getelementptr i64, ptr %at, i64 1
  %offset_at = getelementptr i64, ptr %at, i64 2
  %stride = load i64, ptr %stride_at
  %list = load ptr, ptr %at
  %single = icmp eq i64 %stride, 0
  %absent = icmp eq ptr %list, null
  %height_at = getelementptr i64, ptr %at, i64 3
  %its_height = load i64, ptr %height_at
  %around = icmp sgt i64 %its_height, %height
  %spared = or i1 %absent, %around
  br i1 %spared, label %next, label %present
present:
  br i1 %single, label %addresses, label %listed
listed:
  %length = load i64, ptr %list
  %data_at = getelementptr i8, ptr %list, i64 16
  %data = load ptr, ptr %data_at
  %offset = load i64, ptr %offset_at
  %data_first = getelementptr i8, ptr %data, i64 %offset
  br label %addresses
addresses:
  %first = phi ptr [%at, %present], [%data_first, %listed]
  %total = phi i64 [1, %present], [%length, %listed]
  br label %item
item:
  %index = phi i64 [0, %addresses], [%after, %passed]
  %more = icmp slt i64 %index, %total
  br i1 %more, label %look, label %next
look:
  %bytes = mul i64 %index, %stride
  %place = getelementptr i8, ptr %first, i64 %bytes
  %pointer = load ptr, ptr %place
  %held = ptrtoint ptr %pointer to i64
  %odd = trunc i64 %held to i1
  %even = sub i64 %held, 1
  %within_state = add i64 %even, %state_address
  %address = select i1 %odd, i64 %within_state, i64 %held
  %within = sub i64 %address, %low
  %hit = icmp ult i64 %within, %size
  br i1 %hit, label %found, label %passed
found:
  %made = load ptr, ptr %copy
  %needed = icmp eq ptr %made, null
  br i1 %needed, label %make, label %point
make:
  {arena.field("top")}
  {arena.field("end")}
  %top = load i64, ptr %top_at
  %end = load i64, ptr %end_at
  %new_top = add i64 %top, %size
  %full = icmp ugt i64 %new_top, %end
  br i1 %full, label %failed, label %fill
fill:
  {arena.field("pin_owner")}
  {arena.field("pinned_to")}
  store i64 %new_top, ptr %top_at
  store i64 %new_top, ptr %pinned_to_at
  store i64 0, ptr %pin_owner_at
  %room = getelementptr i8, ptr %context, i64 %top
  store ptr %room, ptr %copy
  call void @llvm.memcpy.p0.p0.i64(ptr %room, ptr %target, i64 %size, i1 0)
  br label %point
point:
  %base = load ptr, ptr %copy
  %moved = getelementptr i8, ptr %base, i64 %within
  store ptr %moved, ptr %place
  br label %passed
passed:
  %after = add i64 %index, 1
  br label %item
next:
  %following = add i64 %number, 1
  %again = icmp slt i64 %following, %count
  br i1 %again, label %entry, label %done
done:
  ret i1 1
failed:
  ret i1 0
}}
"""
