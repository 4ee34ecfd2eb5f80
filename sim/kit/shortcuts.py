"""Quicker ways, for plain play alone, to do the commonest things to a pile, an array or a dict.

Each serves only the usual case. Anything else, and every error, is left to the method that it stands in for,
which is also the one that is compiled.
"""

from array import array
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any

from sim.kit import shapes
from sim.kit.scalars import Card
from sim.kit.shapes import Scalar, Series, Shape, Struct

Methods = dict[str, Callable[..., Any]]
ReaderOf = Callable[[Shape], Callable[[Any, int], Any]]
_PLAIN = frozenset((int, Card))
_MOST_HOMES = 2**14


def for_shape(shape: Series | Struct, reader: ReaderOf) -> Methods:
    """The methods that a view of this shape has in place of its class's."""
    if isinstance(shape, Struct):
        methods = _of_keyed(shape, reader) if _is_the_kits(getattr(shape.cls, "_place", None)) else {}
    elif shapes.is_place(shape.item):
        methods = _of_places(shape)
    elif _is_number(shape.item):
        methods = _of_values(shape, reader) | _of_array(shape)
        methods |= _of_pile(shape, shape.item) if shape.start else {}
    else:
        methods = _of_values(shape, reader)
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

    def each(view: Any) -> Iterator[Any]:
        index = 0
        while index < (view._memory.words[view._offset >> 3] if counted else shape.capacity):
            item = view._inner.get(index)
            yield usual.__getitem__(view, index) if item is None else item
            index += 1

    return {"__getitem__": get, "__iter__": each}


def _of_values(shape: Series, reader: ReaderOf) -> Methods:
    """For items that are read whole, such as numbers, words, enum members and tuples."""
    usual: Any = shape.cls
    read, size, start, room = reader(shape.item), shape.item.size, shape.start, shape.capacity

    def length(view: Any) -> int:
        return view._memory.words[view._offset >> 3] if start else room

    def each(view: Any) -> Iterator[Any]:
        index = 0
        while index < (view._memory.words[view._offset >> 3] if start else room):
            yield read(view._memory, view._offset + start + index * size)
            index += 1

    def get(view: Any, index: Any) -> Any:
        memory, at = view._memory, view._offset
        if type(index) is int and 0 <= index < (memory.words[at >> 3] if start else room):
            return read(memory, at + start + index * size)
        return usual.__getitem__(view, index)

    def copy(view: Any) -> list[Any]:
        memory, first = view._memory, view._offset + start
        count = memory.words[view._offset >> 3] if start else room
        if shape.item is shapes.INT:
            return memory.words[first >> 3 : (first >> 3) + count].tolist()
        return [read(memory, at) for at in range(first, first + count * size, size)] if count else []

    def concatenate(view: Any, other: Any) -> list[Any]:
        if type(other) is not type(view):
            return usual.__add__(view, other)
        return copy(view) + copy(other)

    return {"__len__": length, "__iter__": each, "__getitem__": get, "copy": copy, "__add__": concatenate}


def _of_array(shape: Series) -> Methods:
    usual: Any = shape.cls
    item: Any = shape.item
    code, size, table, start, room = item.code, item.size, item.table, shape.start, shape.capacity
    limit = 2 ** (8 * size - 1)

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

    return {"__iter__": each, "__getitem__": get, "__setitem__": put}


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


class _Homes(dict[Any, int]):
    """The entry of a hash table at which the search for each key begins. Working one out is slow."""

    def __init__(self, hash_of: Callable[[Any], int], mask: int) -> None:
        self.hash_of, self.mask = hash_of, mask

    def __missing__(self, key: Any) -> int:
        if len(self) >= _MOST_HOMES:
            self.clear()
        home = self[key] = self.hash_of(key) & self.mask
        return home


def _finder(shape: Struct, reader: ReaderOf) -> Callable[[Any, Any], int]:
    """Stands in for `Keyed._place`."""
    usual: Any = shape.cls
    members: Any = shape.members
    (keys_at, keys), (places_at, places), (table_at, table) = (
        members[name] for name in ("all_keys", "places", "table")
    )
    # Hashing an enum's member runs Python code, so members are told apart by their identity.
    indexes = {id(member): index for member, index in usual._numbers.items()}
    small, mask, size = _small_keys(shape), table.capacity - 1, keys.item.size
    homes, read_key, first = _Homes(usual._hash, mask), reader(keys.item), keys_at + keys.start - size
    key_class = int if small else getattr(keys.item, "cls", str)
    has_grid = isinstance(keys.item, shapes.Bundle) and places.capacity > 1
    cells: Any = _cells_of(usual._in_a_pair) if has_grid else {}

    def find_member(view: Any, key: Any) -> int:
        index = indexes.get(id(key))
        if index is None:
            return usual._place(view, key)
        return view._memory.halves[((view._offset + places_at) >> 1) + index] - 1

    def find_number(view: Any, key: Any) -> int:
        if type(key) in _PLAIN and 0 <= key < small:
            return view._memory.halves[((view._offset + places_at) >> 1) + key] - 1
        return find_hashed(view, key)

    def find_pair(view: Any, key: Any) -> int:
        index = cells.get(key) if type(key) is key_class else None
        if index is None:
            return find_hashed(view, key)
        return view._memory.halves[((view._offset + places_at) >> 1) + index] - 1

    def find_hashed(view: Any, key: Any) -> int:
        if type(key) is not key_class or not mask:
            return usual._place(view, key)
        memory, at, entry = view._memory, view._offset, homes[key]
        while mark := memory.halves[((at + table_at) >> 1) + entry]:
            if read_key(memory, at + first + mark * size) == key:
                return mark - 1
            entry = (entry + 1) & mask
        return -1

    if places.item.code != "h":
        return usual._place
    return find_member if indexes else find_number if small else find_pair if cells else find_hashed


@cache
def _cells_of(numbers: range) -> dict[tuple[int, ...], int]:
    return {pair: index for index, pair in enumerate(product(numbers, repeat=2))}


def _of_keyed(shape: Struct, reader: ReaderOf) -> Methods:
    """For a dict or a set."""
    members: Any = shape.members
    (keys_at, keys), (places_at, _) = members["all_keys"], members["places"]
    find, small = _finder(shape, reader), _small_keys(shape)
    read_key, size = reader(keys.item), keys.item.size

    def length(view: Any) -> int:
        return view._memory.words[(view._offset + keys_at) >> 3]

    def contains(view: Any, key: Any) -> bool:
        if type(key) is int and 0 <= key < small:
            return view._memory.halves[((view._offset + places_at) >> 1) + key] != 0
        return find(view, key) >= 0

    def each(view: Any) -> Iterator[Any]:
        count = length(view)
        for at in range(keys_at + keys.start, keys_at + keys.start + count * size, size):
            yield read_key(view._memory, view._offset + at)
            if view._memory.words[(view._offset + keys_at) >> 3] != count:
                view._refuse_change()

    methods: Methods = {"_place": find, "__len__": length, "__contains__": contains, "__iter__": each}
    has_values = "all_values" in members and not shapes.is_place(members["all_values"][1].item)
    return methods | (_of_dict(shape, reader, find) if has_values else {})


def _small_keys(shape: Struct) -> int:
    """How many whole numbers, from 0, are their own indexes in a dict's or a set's `places`."""
    members: Any = shape.members
    (_, keys), (_, places) = members["all_keys"], members["places"]
    is_number = isinstance(keys.item, Scalar) and not keys.item.is_coded
    return places.capacity if is_number and places.capacity > 1 and places.item.code == "h" else 0


def _of_dict(shape: Struct, reader: ReaderOf, find: Callable[[Any, Any], int]) -> Methods:
    """For one whose values are read whole. A *mark* is 1 more than a key's place, or 0 if it has none."""
    usual: Any = shape.cls
    members: Any = shape.members
    (keys_at, keys), (places_at, _) = members["all_keys"], members["places"]
    values_at, values = members["all_values"]
    read_key, read, size, small = reader(keys.item), reader(values.item), values.item.size, _small_keys(shape)
    holds_ints, first = values.item is shapes.INT, values_at + values.start - size

    def look_up(view: Any, key: Any) -> Any:
        memory, at = view._memory, view._offset
        if type(key) in _PLAIN and 0 <= key < small:
            mark = memory.halves[((at + places_at) >> 1) + key]
        else:
            mark = find(view, key) + 1
        if not mark:
            return view._missing(key)
        return (
            memory.words[((at + first) >> 3) + mark] if holds_ints else read(memory, at + first + mark * size)
        )

    def get(view: Any, key: Any, default: Any = None) -> Any:
        if type(key) is int and 0 <= key < small:
            mark = view._memory.halves[((view._offset + places_at) >> 1) + key]
        else:
            mark = find(view, key) + 1
        if not mark:
            return default
        memory, at = view._memory, view._offset + first
        return memory.words[(at >> 3) + mark] if holds_ints else read(memory, at + mark * size)

    def put(view: Any, key: Any, number: Any) -> None:
        memory, at = view._memory, view._offset
        if holds_ints and type(number) is int and -(2**63) <= number < 2**63 and not memory.frozen:
            if type(key) in _PLAIN and 0 <= key < small:
                mark = memory.halves[((at + places_at) >> 1) + key]
            else:
                mark = find(view, key) + 1
            if mark:
                memory.words[((at + first) >> 3) + mark] = number
                return
        usual.__setitem__(view, key, number)

    key_size, first_key = keys.item.size, keys_at + keys.start - keys.item.size

    def pairs(view: Any) -> Iterator[tuple[Any, Any]]:
        memory, at = view._memory, view._offset
        count = memory.words[(at + keys_at) >> 3]
        for mark in range(1, count + 1):
            yield (
                read_key(memory, at + first_key + mark * key_size),
                memory.words[((at + first) >> 3) + mark]
                if holds_ints
                else read(memory, at + first + mark * size),
            )
            memory, at = view._memory, view._offset  # The loop may have replaced the dict.
            if memory.words[(at + keys_at) >> 3] != count:
                view._refuse_change()

    return {"__getitem__": look_up, "get": get, "__setitem__": put, "_pairs": pairs}
