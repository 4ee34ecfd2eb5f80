"""Quicker ways, for plain play alone, to do the commonest things to a pile of numbers or cards.

Each serves only the usual case. Anything else, and every error, is left to the method that it stands in for,
which is also the one that is compiled.
"""

from collections.abc import Callable, Iterator
from typing import Any

from sim.kit.scalars import Card
from sim.kit.shapes import Scalar, Series

_PLAIN = (int, Card)


def for_series(shape: Series) -> dict[str, Callable[..., Any]]:
    """The methods that a view of this shape has in place of its class's."""
    item = shape.item
    if not isinstance(item, Scalar) or not shape.start or item.code not in "qh":
        return {}
    if item.choices or item.enum or item.text is not None:
        return {}
    methods = _methods(shape, item)
    kits_own = (name for name in methods if _is_the_kits(getattr(shape.cls, name, None)))
    return {name: methods[name] for name in kits_own}


def _is_the_kits(method: Any) -> bool:
    return getattr(method, "__module__", "") == "sim.kit.sequences"


def _methods(shape: Series, item: Scalar) -> dict[str, Callable[..., Any]]:
    usual: Any = shape.cls
    code, size, table, start, room = item.code, item.size, item.table, shape.start, shape.capacity
    limit = 2 ** (8 * size - 1)

    def cells(view: Any) -> Any:
        """The numbers that are in use, not copied."""
        memory, first = view._memory, (view._offset + start) // size
        return memory.cast[code][first : first + memory.words[view._offset >> 3]]

    def length(view: Any) -> int:
        return view._memory.words[view._offset >> 3]

    def each(view: Any) -> Iterator[Any]:
        index = 0
        while index < (memory := view._memory).words[view._offset >> 3]:  # The loop may change the pile.
            number = memory.cast[code][(view._offset + start) // size + index]
            yield memory.cards[table][number] if table else number
            index += 1

    def get(view: Any, index: Any) -> Any:
        memory = view._memory
        if type(index) is not int or not 0 <= index < memory.words[view._offset >> 3]:
            return usual.__getitem__(view, index)
        number = memory.cast[code][(view._offset + start) // size + index]
        return memory.cards[table][number] if table else number

    def contains(view: Any, wanted: Any) -> bool:
        return wanted in cells(view) if type(wanted) in _PLAIN else usual.__contains__(view, wanted)

    def add(view: Any, card: Any) -> None:
        memory, count = view._memory, view._memory.words[view._offset >> 3]
        if type(card) not in _PLAIN or count >= room or memory.frozen or not -limit <= card < limit:
            usual.add(view, card)
        else:
            memory.cast[code][(view._offset + start) // size + count] = card
            memory.words[view._offset >> 3] = count + 1

    def pop(view: Any, index: int | None = None) -> Any:
        memory, count = view._memory, view._memory.words[view._offset >> 3]
        if index is not None or not count or memory.frozen:
            return usual.pop(view, index)
        memory.words[view._offset >> 3] = count - 1
        number = memory.cast[code][(view._offset + start) // size + count - 1]
        return memory.cards[table][number] if table else number

    def remove(view: Any, card: Any) -> None:
        numbers = cells(view)
        if type(card) not in _PLAIN or view._memory.frozen or card not in numbers:
            usual.remove(view, card)
        else:
            gap = numbers.tolist().index(card)
            numbers[gap:-1] = numbers[gap + 1 :]
            view._memory.words[view._offset >> 3] -= 1

    def extend(view: Any, cards: Any) -> None:
        memory, count = view._memory, length(view)
        if type(cards) is not type(view) or count + length(cards) > room or memory.frozen:
            usual.extend(view, cards)
        else:
            more = cells(cards)
            memory.words[view._offset >> 3] += len(more)
            cells(view)[count:] = more

    def shuffle(view: Any, dice: Any) -> None:
        if view._memory.frozen:
            usual.shuffle(view, dice)
        numbers = cells(view)
        for index in range(len(numbers) - 1, 0, -1):
            other = dice.below(index + 1)
            numbers[index], numbers[other] = numbers[other], numbers[index]

    return {
        "__len__": length,
        "__iter__": each,
        "__getitem__": get,
        "__contains__": contains,
        "add": add,
        "append": add,
        "pop": pop,
        "remove": remove,
        "extend": extend,
        "shuffle": shuffle,
    }
