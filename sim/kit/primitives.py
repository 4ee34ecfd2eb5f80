"""What the kit and the engine need that Python cannot say. `sim.compiler` has their compiled forms."""

from typing import Any

from sim.kit import shapes, views

LINE = 64


def require(view: Any, holds: Any, complaint: str, value: Any = 0) -> None:
    """Fail unless `holds`. It is not compiled for a file with `CHECKED = False`."""
    if not holds:
        raise ValueError(complaint.format(value))


def may_overflow(function: Any) -> Any:
    """Mark a function whose arithmetic is on an author's numbers, so that it is tested as theirs is."""
    vars(function)["may_overflow"] = True
    return function


def call(function: views.Function, *arguments: Any) -> Any:
    """Call the function that a field holds. Compiled, its result is taken to be a whole number."""
    return function.python(*arguments)


def attempt(function: views.Function, *arguments: Any) -> bool:
    """Call it, and give whether it worked. Only Numba's kernels use this."""
    try:
        function.python(*arguments)
    except Exception:
        return False
    return True


def copy(source: Any, target: Any, size: int) -> None:
    """Copy `size` bytes, for code that knows only the common start of a game's state."""
    target._memory.bytes[:size] = source._memory.bytes[:size]
    target._memory.paused = source._memory.paused
    if graph := source._memory.graph:
        graph.copy(source._memory, target._memory)


def copy_line(source: Any, target: Any, offset: int) -> None:
    """Copy the `LINE` bytes at `offset`. All memory is a whole number of lines long."""
    target._memory.bytes[offset : offset + LINE] = source._memory.bytes[offset : offset + LINE]


def same_bytes(first: Any, second: Any, offset: int, size: int) -> bool:
    ours, theirs = (view._memory.cast["B"][view._offset + offset :][:size] for view in (first, second))
    return bool(ours == theirs)


def is_same(first: Any, second: Any) -> bool:
    """Whether two views show the very same place."""
    return views.address(first) == views.address(second)


def word(view: Any, offset: int) -> int:
    """The whole number that lies `offset` bytes into `view`."""
    return view._memory.cast["q"][(view._offset + offset) >> 3]


def set_word(view: Any, offset: int, value: int) -> None:
    view._memory.cast["q"][(view._offset + offset) >> 3] = value


def capacity(sequence: Any) -> int:
    return sequence._shape.capacity


def resize(sequence: Any, length: int) -> None:
    if sequence._memory.frozen:
        raise TypeError(views.READ_ONLY)
    sequence._memory.words[sequence._offset >> 3] = length


def slot(sequence: Any, index: int) -> Any:
    """An item, whether or not it is in use."""
    if sequence._read is None:
        return views.item_of(sequence, index)
    shape = sequence._shape
    return sequence._read(sequence._memory, sequence._offset + shape.start + index * shape.item.size)


def set_slot(sequence: Any, index: int, item: Any) -> None:
    if sequence._write is None:
        views.assign(sequence, index, item)
    else:
        shape = sequence._shape
        sequence._write(sequence._memory, sequence._offset + shape.start + index * shape.item.size, item)


def surely_not_before(sequence: Any, item: Any) -> int:
    """A place before which no slot holds `item`. Compiled, it looks at many slots at once."""
    return 0


def swap_slots(sequence: Any, first: int, second: int) -> None:
    """Exchange the bytes of two items."""
    if sequence._memory.frozen:
        raise TypeError(views.READ_ONLY)
    size, start = sequence._shape.item.size, sequence._offset + sequence._shape.start
    data, one, other = sequence._memory.cast["B"], start + first * size, start + second * size
    objects = sequence._memory.objects
    for at in shapes.boxes_in(sequence._shape.item):
        objects[one + at], objects[other + at] = objects.get(other + at), objects.get(one + at)
    held = bytes(data[one : one + size])
    data[one : one + size] = data[other : other + size]
    data[other : other + size] = held


def detached(item: Any) -> Any:
    """A number as it is, or a copy of a record or a pile that no longer belongs to the state."""
    return views.clone(item) if isinstance(item, views.View) else item


def card_of(row: Any) -> Any:
    """The card that a row of the rules is."""
    for cards in row._memory.cards.values():
        if cards and cards[0]._row._shape is row._shape:
            number, apart = divmod(row._offset - cards[0]._row._offset, row._shape.size)
            if not apart and number in cards:
                return cards[number]
    raise TypeError("only a row of one of the rules' tables is a card")
