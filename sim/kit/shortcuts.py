"""Quicker ways, for plain play alone, to do the commonest things to a pile, an array or a dict.

Each serves only the usual case. Anything else, and every error, is left to the method that it stands in for,
which is also the one that is compiled.
"""

from array import array
from collections.abc import Callable, Iterator
from typing import Any

from sim.kit import shapes
from sim.kit.scalars import Card
from sim.kit.shapes import Scalar, Series, Shape, Struct

Methods = dict[str, Callable[..., Any]]
_PLAIN = frozenset((int, Card))


def for_shape(shape: Series | Struct) -> Methods:
    """The methods that a view of this shape has in place of its class's."""
    if isinstance(shape, Struct):
        methods = _of_dict(shape) if _is_the_kits(getattr(shape.cls, "items", None)) else {}
    elif shapes.is_place(shape.item):
        methods = _of_places(shape)
    elif _is_number(shape.item):
        methods = _of_array(shape) | (_of_pile(shape, shape.item) if shape.start else {})
    else:
        methods = {}
    return {name: each for name, each in methods.items() if _is_the_kits(getattr(shape.cls, name, None))}


def _is_the_kits(method: Any) -> bool:
    return getattr(method, "__module__", "") in ("sim.kit.sequences", "sim.kit.mappings")


def _is_number(shape: Shape) -> bool:
    """Whether it is a signed whole number or a card."""
    return (
        isinstance(shape, Scalar) and shape.code in "qh" and not shape.is_coded and shape is not shapes.SEAT
    )


def _of_places(shape: Series) -> Methods:
    usual: Any = shape.cls
    counted = bool(shape.start)

    def get(view: Any, index: Any) -> Any:
        found = view._inner.get(index) if type(index) is int else None
        if found is None or (counted and index >= view._memory.words[view._offset >> 3]):
            return usual.__getitem__(view, index)
        return found

    return {"__getitem__": get}


def _of_array(shape: Series) -> Methods:
    usual: Any = shape.cls
    item: Any = shape.item
    code, size, table, start, room = item.code, item.size, item.table, shape.start, shape.capacity
    limit = 2 ** (8 * size - 1)

    def length(view: Any) -> int:
        return view._memory.words[view._offset >> 3] if start else room

    def each(view: Any) -> Iterator[Any]:
        index, memory = 0, None
        while True:
            if view._memory is not memory:  # The loop may change the pile, or replace it.
                memory, at = view._memory, view._offset
                words, numbers, cards = memory.words, memory.cast[code], table and memory.cards[table]
                length_at, first = at >> 3, (at + start) // size
            if index >= (words[length_at] if start else room):
                return
            yield cards[numbers[first + index]] if table else numbers[first + index]
            index += 1

    def get(view: Any, index: Any) -> Any:
        memory, at = view._memory, view._offset
        if type(index) not in _PLAIN or not 0 <= index < (memory.words[at >> 3] if start else room):
            return usual.__getitem__(view, index)
        number = memory.cast[code][(at + start) // size + index]
        return memory.cards[table][number] if table else number

    def put(view: Any, index: Any, number: Any) -> None:
        memory, at = view._memory, view._offset
        inside = type(index) in _PLAIN and 0 <= index < (memory.words[at >> 3] if start else room)
        if inside and type(number) in _PLAIN and -limit <= number < limit and not memory.frozen:
            memory.cast[code][(at + start) // size + index] = number
        else:
            usual.__setitem__(view, index, number)

    return {"__len__": length, "__iter__": each, "__getitem__": get, "__setitem__": put}


def _of_pile(shape: Series, item: Any) -> Methods:
    usual: Any = shape.cls
    code, size, table, start, room = item.code, item.size, item.table, shape.start, shape.capacity
    limit = 2 ** (8 * size - 1)

    def cells(view: Any) -> Any:
        """The numbers that are in use, not copied."""
        memory, first = view._memory, (view._offset + start) // size
        return memory.cast[code][first : first + memory.words[view._offset >> 3]]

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
        memory, at = view._memory, view._offset
        if type(cards) is type(view):
            more = cells(cards)
        else:
            more = _packed(code, cards)
        count = memory.words[at >> 3]
        if more is None or count + len(more) > room or memory.frozen:
            usual.extend(view, cards)
        else:
            first = (at + start) // size + count
            memory.cast[code][first : first + len(more)] = more
            memory.words[at >> 3] = count + len(more)

    def replace(view: Any, cards: Any) -> None:
        memory, more = view._memory, _packed(code, cards)
        if more is None or len(more) > room or memory.frozen:
            usual._replace(view, cards)
        else:
            memory.words[view._offset >> 3] = len(more)
            cells(view)[:] = more

    def clear(view: Any) -> None:
        if view._memory.frozen:
            usual.clear(view)
        view._memory.words[view._offset >> 3] = 0

    def shuffle(view: Any, dice: Any) -> None:
        if view._memory.frozen or not hasattr(dice, "_swaps"):
            usual.shuffle(view, dice)
            return
        numbers = cells(view)
        for index, other in dice._swaps(len(numbers)):
            numbers[index], numbers[other] = numbers[other], numbers[index]

    return {
        "__contains__": contains,
        "add": add,
        "append": add,
        "pop": pop,
        "remove": remove,
        "extend": extend,
        "_replace": replace,
        "clear": clear,
        "shuffle": shuffle,
    }


def _packed(code: str, numbers: Any) -> Any:
    """None unless it is a list of numbers or cards, which all fit."""
    if type(numbers) is list and _PLAIN.issuperset(map(type, numbers)):
        try:
            return array(code, numbers)
        except OverflowError:
            return None
    return None


def _of_dict(shape: Struct) -> Methods:
    """For one from numbers or cards to numbers."""
    usual: Any = shape.cls
    members: Any = shape.members
    (keys_at, keys), (places_at, places) = members["all_keys"], members["places"]
    values_at, values = members["all_values"]
    if not _is_number(keys.item) or values.item is not shapes.INT or places.item.code != "h":
        return {}
    code, size, table, small = keys.item.code, keys.item.size, keys.item.table, places.capacity

    def get(view: Any, key: Any) -> Any:
        memory, at = view._memory, view._offset
        if type(key) in _PLAIN and 0 <= key < small:
            if place := memory.cast["h"][((at + places_at) >> 1) + key]:
                return memory.words[((at + values_at) >> 3) + place]
            return view._missing(key)
        return usual.__getitem__(view, key)

    def put(view: Any, key: Any, number: Any) -> None:
        memory, at = view._memory, view._offset
        fits = type(number) is int and -(2**63) <= number < 2**63 and not memory.frozen
        if fits and type(key) in _PLAIN and 0 <= key < small:
            if place := memory.cast["h"][((at + places_at) >> 1) + key]:
                memory.words[((at + values_at) >> 3) + place] = number
                return
        usual.__setitem__(view, key, number)

    def parts(view: Any) -> tuple[Any, ...]:
        """Its memory, and in that its length, its keys and its values, none of them copied."""
        memory, at = view._memory, view._offset
        return (
            memory,
            memory.words[(at + keys_at) >> 3 :],
            memory.cast[code][(at + keys_at + 8) // size :],
            memory.words[(at + values_at + 8) >> 3 :],
        )

    def items(view: Any) -> Iterator[tuple[Any, Any]]:
        memory, length, all_keys, all_values = parts(view)
        count, cards = length[0], memory.cards[table] if table else {}
        for place in range(count):
            yield cards[all_keys[place]] if table else all_keys[place], all_values[place]
            if view._memory is not memory:  # The loop has replaced the dict.
                memory, length, all_keys, all_values = parts(view)
            if length[0] != count:
                view._refuse_change()

    return {"__getitem__": get, "__setitem__": put, "_pairs": items}
