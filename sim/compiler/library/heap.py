"""Walking the heap: the garbage collector, which marks and sweeps, and a hash that ignores where blocks lie.

Garbage is collected only as a kernel begins and as a loop goes round, once the heap's budget is spent. The
roots are the state's fields, its paused turn, the arenas' lists and the shadow stack of `model/roots.py`.
Nothing says which of their words are handles, so any that leads to a block's header is taken for one.
"""

from typing import Any

from sim.compiler import context
from sim.compiler.library import raw
from sim.kit import heap
from sim.kit.bits import wrapping_sum
from sim.kit.codes import joined
from sim.kit.heap import BASE, COUNT, HEADER, ITEMS, KIND_MASK, LINK, PAYLOAD, ROOM, SIZE_CLASS, SLOT
from sim.kit.primitives import set_word, word

# The heap begins with the bytes that may be taken before the next collection, and a free list for each size.
BUDGET, FREE_LISTS, FIRST_BLOCK = 0, 8, 320
LARGEST_EXACT = 8  # A block with more slots than this has a power of 2.
LAST = 1  # The link of the last block in a chain.
EVERYTHING, WITH_PAUSED_TURN = -1, -2  # These stand for a seat in `digest`.


def ready(state: Any) -> None:
    if not state._heap_bytes:
        _begin_again(state, FIRST_BLOCK, raw.context_field("least_garbage"))
    collect_if_due(state)


def collect_if_due(state: Any) -> None:
    if word(state, raw.heap_start() + BUDGET) < 0:
        collect(state)


@raw.noinline
def _begin_again(state: Any, used: int, budget: int) -> None:
    for offset in range(FREE_LISTS, FIRST_BLOCK, 8):
        set_word(state, raw.heap_start() + offset, 0)
    set_word(state, raw.heap_start() + BUDGET, budget)
    state._heap_bytes = used


@raw.noinline
def _is_block(state: Any, handle: int) -> bool:
    offset = handle - raw.heap_start()
    inside = FIRST_BLOCK <= offset <= state._heap_bytes - HEADER and offset % SLOT == 0
    return inside and word(state, handle + BASE) == -handle


@raw.noinline
def _mark(state: Any, handle: int, pending: int) -> int:
    """Gives the first of the chain of blocks that are marked but not yet looked into."""
    if not _is_block(state, handle) or word(state, handle + LINK):
        return pending
    set_word(state, handle + LINK, pending)
    return handle


@raw.noinline
def _mark_words(state: Any, start: int, end: int, pending: int) -> int:
    """A word of the context may be an address, or the odd number that `arena.portable` makes of one."""
    for offset in range(start, end, 8):
        address = raw.context_word(offset)
        handle = address - 1 if address & 1 else wrapping_sum(address, -raw.address_of(state))
        pending = _mark(state, handle, pending)
    return pending


@raw.noinline
def collect(state: Any) -> None:
    raw.may_collect()
    pending = _mark_words(state, context.ROOTS, context.ROOTS + 8 * raw.context_field("roots"), LAST)
    top, turn_start = raw.context_field("top"), raw.context_field("turn_start")
    if top >= turn_start:
        pending = _mark_words(state, turn_start, top, pending)
        top = raw.context_field("outer_top")
    pending = _mark_words(state, context.FIRST_ARENA, top, pending)
    for offset in raw.boxes():
        pending = _mark(state, word(state, offset + PAYLOAD), pending)
    for offset in range(raw.state_size(), raw.state_size() + state._paused_bytes, 8):
        pending = _mark(state, word(state, offset) & -2, pending)
    while pending != LAST:
        items, count = word(state, pending + ITEMS), word(state, pending + COUNT)
        pending = _mark(state, items - HEADER, word(state, pending + LINK))
        for slot in range(items, items + SLOT * count, SLOT):
            if word(state, slot) & KIND_MASK >= heap.LIST:
                pending = _mark(state, word(state, slot + PAYLOAD), pending)
    _sweep(state)


def _size_of(state: Any, block: int) -> int:
    size_class = word(state, block + SIZE_CLASS)
    return HEADER + SLOT * (size_class if size_class <= LARGEST_EXACT else 1 << size_class - LARGEST_EXACT)


def _sweep(state: Any) -> None:
    """The heap then ends with its last live block, and may double before it is collected again."""
    start = raw.heap_start()
    block, end, live = start + FIRST_BLOCK, start + FIRST_BLOCK, 0
    while block < start + state._heap_bytes:
        size = _size_of(state, block)
        if word(state, block + LINK):
            end, live = block + size, live + size
        block += size
    budget = max(min(live, (heap.MEGABYTES * 2**20 - live) // 2), raw.context_field("least_garbage"))
    _begin_again(state, end - start, budget)
    block = start + FIRST_BLOCK
    while block < end:
        if not word(state, block + LINK):
            free_list = start + FREE_LISTS + 8 * word(state, block + SIZE_CLASS)
            set_word(state, block + BASE, 0)
            set_word(state, block + ROOM, word(state, free_list))
            set_word(state, free_list, block)
        set_word(state, block + LINK, 0)
        block += _size_of(state, block)


def digest(state: Any, boxes: Any, sights: Any, seat: int) -> int:
    """A hash of all that `seat` can see of the objects. They are numbered as a breadth-first walk meets them.

    `boxes` has each field's offset, the bits of the seats that see it, and the seat that owns it or -1.
    `sights` has, by the code of a class, the bits of its hidden attributes and of its private ones.
    """
    queue, code = [(0, 0, 0)], 0
    for offset, seen_by, owner in boxes:
        code = joined(code, _of_slot(state, offset, seat < 0 or seen_by >> seat & 1 == 1, owner, queue))
    paused = state._paused_bytes if seat == WITH_PAUSED_TURN else 0
    for offset in range(raw.state_size(), raw.state_size() + paused, 8):
        saved = word(state, offset)
        is_handle = saved & 1 == 1 and _is_block(state, saved - 1)
        code = joined(code, _number_of(state, saved - 1, 0, -1, queue) if is_handle else saved)
    done = 1
    while done < len(queue):
        block, kind, owner = queue[done]
        done += 1
        hidden, private = sights.get(word(state, block + ROOM), (0, 0)) if kind == heap.OBJECT else (0, 0)
        unseen = 0 if seat < 0 else hidden if seat == owner else hidden | private
        code = joined(code, word(state, block + (COUNT if kind == heap.LIST else ROOM)))
        for index in range(word(state, block + COUNT)):
            is_seen = index > 62 or unseen >> index & 1 == 0
            code = joined(
                code, _of_slot(state, word(state, block + ITEMS) + SLOT * index, is_seen, owner, queue)
            )
    for block, _, _ in queue[1:]:
        set_word(state, block + LINK, 0)
    return code


def _number_of(state: Any, block: int, kind: int, owner: int, queue: Any) -> int:
    if not word(state, block + LINK):
        set_word(state, block + LINK, len(queue))
        queue.append((block, kind, owner))
    return word(state, block + LINK)


@raw.noinline
def _of_slot(state: Any, slot: int, is_seen: bool, owner: int, queue: Any) -> int:
    tag, block = word(state, slot), word(state, slot + PAYLOAD)
    kind = tag & KIND_MASK
    if kind == heap.DICT or kind == heap.SET:
        slot = block + HEADER + SLOT * heap.KEYS
    if not is_seen:  # Anyone can count a list or a set.
        counted = block if kind == heap.LIST else word(state, slot + PAYLOAD) if kind == heap.SET else 0
        return word(state, counted + COUNT) if counted else 0
    if kind < heap.LIST:
        return joined(tag, block) if tag else 0
    if kind == heap.LIST or kind == heap.OBJECT:
        return joined(kind, _number_of(state, block, kind, owner, queue))
    if kind == heap.DICT:
        keys = _of_slot(state, slot, is_seen, owner, queue)
        return joined(keys, _of_slot(state, block + HEADER + SLOT * heap.VALUES, is_seen, owner, queue))
    block = word(state, slot + PAYLOAD)
    code = tag if kind == heap.RECORD else kind
    for index in range(word(state, block + COUNT)):
        item = _of_slot(state, word(state, block + ITEMS) + SLOT * index, is_seen, owner, queue)
        code = wrapping_sum(code, joined(kind, item)) if kind == heap.SET else joined(code, item)
    return code


@raw.noinline
def deep_copy(state: Any, root: int) -> int:
    """Copy all that a block reaches, breadth first. Meanwhile each original links to its copy."""
    originals = [root]
    first = _copy_block(state, root, heap.TUPLE)
    for original in originals:
        copy = word(state, original + LINK)
        for slot in range(copy + HEADER, copy + HEADER + SLOT * word(state, copy + COUNT), SLOT):
            kind, block = word(state, slot) & KIND_MASK, word(state, slot + PAYLOAD)
            if kind >= heap.LIST:
                if not word(state, block + LINK):
                    originals.append(block)
                    _copy_block(state, block, kind)
                set_word(state, slot + PAYLOAD, word(state, block + LINK))
    for original in originals:
        set_word(state, original + LINK, 0)
    return first


@raw.noinline
def _copy_block(state: Any, block: int, kind: int) -> int:
    count, items = word(state, block + COUNT), word(state, block + ITEMS)
    copy = raw.new_block(state, count)
    set_word(state, copy + COUNT, count)
    if kind == heap.OBJECT:
        set_word(state, copy + ROOM, word(state, block + ROOM))
    for offset in range(0, SLOT * count, 8):
        set_word(state, copy + HEADER + offset, word(state, items + offset))
    set_word(state, block + LINK, copy)
    return copy
