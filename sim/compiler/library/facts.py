"""The compiled form of `sim.engine.object_walks.facts`. It walks the heap, breadth first."""

from typing import Any

from sim.compiler.library import raw
from sim.kit import facts, heap
from sim.kit.codes import joined
from sim.kit.facts import ALONE, CONTAINED, IN_ROW, IN_SHORT_LIST, LARGEST, MOST_ROWS
from sim.kit.heap import COUNT, HEADER, ITEMS, KIND_MASK, LINK, PAYLOAD, ROOM, SLOT
from sim.kit.primitives import set_word, word


def write_facts(state: Any, boxes: Any, seat: int, out: Any) -> int:
    """`boxes` has each field's offset, the bits of the seats that see it, its owner or -1, and its key."""
    queue, found, marked = [(0, 0, 0, 0)], [0], [0]  # Each begins with an item that only gives its type.
    for offset, seen_by, owner, key in boxes:
        if owner < state.players:
            turned = joined(key, (owner - seat) % state.players if owner >= 0 else -1)
            _meet(state, offset, turned, owner, seen_by >> seat & 1 == 1, queue, found)
    done = 1
    while done < len(queue) and len(found) <= len(out):
        slot, key, owner, setting = queue[done]
        done += 1
        _describe(state, slot, key, owner, setting, seat, queue, found, marked)
    for block in marked[1:]:
        set_word(state, block + LINK, 0)
    count = min(len(found) - 1, len(out)) // 2
    for place in range(2 * count):
        out[place] = found[place + 1]
    return count


@raw.noinline
def _add(found: list[int], key: int, step: int, amount: int) -> None:
    found.append(joined(key, step))
    found.append(amount)


def _inner(state: Any, block: int, index: int) -> int:
    """The list that a dict, a set or a deque has in this slot."""
    return word(state, block + HEADER + SLOT * index + PAYLOAD)


@raw.noinline
def _items_of(state: Any, slot: int) -> int:
    """The list that has the items of a list, a deque or a set; or 0."""
    tag, block = word(state, slot), word(state, slot + PAYLOAD)
    if tag & KIND_MASK == heap.SET:
        return _inner(state, block, heap.KEYS)
    return (
        block if tag & KIND_MASK == heap.LIST else _inner(state, block, 0) if tag in raw.deque_tags() else 0
    )


@raw.noinline
def _meet(state: Any, slot: int, key: int, owner: int, is_seen: bool, queue: Any, found: list[int]) -> None:
    if is_seen:
        queue.append((slot, key, owner, ALONE))
    elif items := _items_of(state, slot):
        _add(found, key, facts.LENGTH, word(state, items + COUNT))


@raw.noinline
def _label(state: Any, slot: int) -> Any:
    """The code of a value that is one of some kinds, or None."""
    tag, payload = word(state, slot), word(state, slot + PAYLOAD)
    if tag & KIND_MASK == heap.OBJECT:
        return raw.constant_labels().get(word(state, payload + ROOM))
    if tag in raw.constant_tags():
        return raw.constant_labels().get(payload)
    if tag & KIND_MASK == heap.INTEGER or tag in raw.kind_tags():
        return payload
    return facts.NOTHING if tag & KIND_MASK == heap.NOTHING else None


@raw.noinline
def _describe(
    state: Any, slot: int, key: int, owner: int, setting: int, seat: int, queue: Any, found: Any, marked: Any
) -> None:
    tag, block, label = word(state, slot), word(state, slot + PAYLOAD), _label(state, slot)
    kind = tag & KIND_MASK
    if kind == heap.INTEGER or kind == heap.FLOAT:
        steps = raw.float_of_bits(block) * facts.FRACTION_STEPS
        number = max(-LARGEST, block) if kind == heap.INTEGER else int(steps) if abs(steps) < LARGEST else 0
        _add(found, key, facts.BELOW_ZERO if number < 0 else facts.ABOVE_ZERO, min(abs(number), LARGEST))
        if kind == heap.INTEGER and setting != ALONE and 0 <= number < facts.SMALL:
            _add(found, key, number, 1)
    elif label is not None:
        _add(found, key, label, 1)
        if kind == heap.OBJECT and not word(state, block + LINK):
            set_word(state, block + LINK, 1)
            marked.append(block)
            at = block + HEADER
            for name, is_open, is_private in raw.attribute_keys()[word(state, block + ROOM)]:
                is_seen = is_open or (is_private and owner == seat)
                _meet(state, at, joined(joined(key, label), name), owner, is_seen, queue, found)
                at += SLOT
    elif items := _items_of(state, slot):
        _of_items(state, items, kind == heap.SET, key, owner, setting, queue, found)
    elif kind == heap.DICT:
        keys, values = _inner(state, block, heap.KEYS), _inner(state, block, heap.VALUES)
        _of_items(state, keys, True, key, owner, ALONE, queue, found)
        for offset in range(0, SLOT * word(state, keys + COUNT), SLOT):
            inner = joined(joined(key, facts.VALUE), _label(state, word(state, keys + ITEMS) + offset) or 0)
            queue.append((word(state, values + ITEMS) + offset, inner, owner, ALONE))
    elif kind == heap.TUPLE or tag in raw.record_tags():
        for index in range(word(state, block + COUNT)):
            queue.append((word(state, block + ITEMS) + SLOT * index, joined(key, index), owner, setting))


@raw.noinline
def _of_items(
    state: Any, items: int, are_keys: bool, key: int, owner: int, setting: int, queue: Any, found: Any
) -> None:
    count, inner = word(state, items + COUNT), joined(key, facts.ITEM)
    _add(found, key, facts.LENGTH, count)
    for index in range(count):
        slot = word(state, items + ITEMS) + SLOT * index
        if are_keys:
            if (label := _label(state, slot)) is not None:
                _add(found, inner, label, 1)
        elif count <= MOST_ROWS and setting == ALONE and word(state, slot) & KIND_MASK == heap.LIST:
            queue.append((slot, joined(inner, index), owner, IN_SHORT_LIST))
        else:
            queue.append((slot, inner, owner, CONTAINED))
            if count <= MOST_ROWS and setting == IN_SHORT_LIST:
                queue.append((slot, joined(inner, -1 - index), owner, IN_ROW))
