"""What the kit and the engine need that Python cannot say. `sim.compiler` has their compiled forms."""

from typing import Any

from sim.kit import views
from sim.kit.shapes import INT


def require(view: Any, holds: Any, complaint: str, value: Any = 0) -> None:
    """Fail unless `holds`. It is not compiled for the views of a file with `CHECKED = False`."""
    if not holds:
        raise ValueError(complaint.format(value))


def call(function: views.Function, *arguments: Any) -> Any:
    """Call the function that a field holds. Compiled, its result is taken to be a whole number."""
    return function.python(*arguments)


def copy(source: Any, target: Any, size: int) -> None:
    """Copy `size` bytes, for code that knows only the common start of a game's state."""
    views.raw(target)[:size] = views.raw(source)[:size]


def word(view: Any, offset: int) -> int:
    """The whole number that lies `offset` bytes into `view`."""
    return int(views.load(INT, view._memory, view._offset + offset))


def set_word(view: Any, offset: int, value: int) -> None:
    view._memory.cast["q"][(view._offset + offset) // 8] = value


def capacity(sequence: Any) -> int:
    return int(sequence._shape.capacity)


def resize(sequence: Any, length: int) -> None:
    views.store(INT, sequence._memory, sequence._offset, length)


def slot(sequence: Any, index: int) -> Any:
    """An item, whether or not it is in use."""
    shape = sequence._shape
    return views.load(shape.item, sequence._memory, sequence._offset + shape.start + index * shape.item.size)


def set_slot(sequence: Any, index: int, item: Any) -> None:
    shape = sequence._shape
    views.store(shape.item, sequence._memory, sequence._offset + shape.start + index * shape.item.size, item)


def swap_slots(sequence: Any, first: int, second: int) -> None:
    held = slot(sequence, first)
    held = views.clone(held) if isinstance(held, views.View) else held
    set_slot(sequence, first, slot(sequence, second))
    set_slot(sequence, second, held)
