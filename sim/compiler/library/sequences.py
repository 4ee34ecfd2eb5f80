"""Lists, tuples, ranges and slices."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import index
from typing import Any

from sim.compiler.library import raw
from sim.kit import codes
from sim.kit.bits import rarely, wrapping_sum
from sim.kit.primitives import capacity, resize, set_slot


@dataclass(frozen=True)
class Slice:
    stands_for = slice
    start: Any
    stop: Any
    step: Any


@dataclass(frozen=True)
class Starred:
    items: Any


@dataclass(frozen=True)
class Range:
    stands_for = range
    start: int
    stop: int
    step: int

    def __iter__(self) -> Iterator[int]:
        number = self.start
        while number < self.stop if self.step > 0 else number > self.stop:
            yield number
            single = raw.is_constant(self.step) and abs(self.step) == 1
            number = number + self.step if single else self.after(number)

    def after(self, number: int) -> int:
        """The next number, or `stop` in place of one that would not fit in 64 bits."""
        following = wrapping_sum(number, self.step)
        return following if (following > number) == (self.step > 0) else self.stop

    @raw.may_overflow
    def __len__(self) -> int:
        if self.step > 0:
            return max(0, (self.stop - self.start + self.step - 1) // self.step)
        return max(0, (self.start - self.stop - self.step - 1) // -self.step)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            places = places_in(key, len(self))
            return Range(
                self.start + places.start * self.step,
                self.start + places.stop * self.step,
                self.step * places.step,
            )
        place = index(key) + len(self) if key < 0 else index(key)
        if not 0 <= place < len(self):
            raise IndexError
        return self.start + self.step * place

    def __contains__(self, number: Any) -> bool:
        number = raw.plain(number)
        if not isinstance(number, int | float):
            return False
        inside = self.start <= number < self.stop if self.step > 0 else self.stop < number <= self.start
        return inside and (number - self.start) % self.step == 0

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, range) and equal(self, other)

    def index(self, number: Any) -> int:
        return Tuple.index(self, number)

    def count(self, number: Any) -> int:
        return int(number in self)


def new_range(first: Any, stop: Any = None, step: Any = 1) -> Range:
    if stop is None:
        return Range(0, index(first), 1)
    if step == 0:
        raise ValueError
    return Range(index(first), index(stop), index(step))


def places_in(key: Any, length: int) -> Range:
    """The places that a slice takes."""
    step = 1 if key.step is None else index(key.step)
    if step == 0:
        raise ValueError
    low, high = (0, length) if step > 0 else (-1, length - 1)
    start = (
        (low if step > 0 else high) if key.start is None else _clamped(index(key.start), length, low, high)
    )
    stop = (high if step > 0 else low) if key.stop is None else _clamped(index(key.stop), length, low, high)
    return Range(start, stop, step)


def _clamped(place: int, length: int, low: int, high: int) -> int:
    return max(place + length, low) if place < 0 else min(place, high)


def new_list(items: Any = ()) -> list[Any]:
    result: list[Any] = []
    if not raw.has_known_length(items) or len(items):
        cursor = raw.cursor(result)
        for item in items:
            cursor = raw.put_if(result, cursor, item, True)
        raw.end_at(result, cursor)
    return result


def concatenated(first: Any, second: Any) -> list[Any]:
    result: list[Any] = []
    cursor = raw.cursor(result)
    for item in first:
        cursor = raw.put_if(result, cursor, item, True)
    for item in second:
        cursor = raw.put_if(result, cursor, item, True)
    raw.end_at(result, cursor)
    return result


def sifted(pairs: Any) -> list[Any]:
    """Each item whose test holds. Adding all and dropping some leaves the processor no jump to guess."""
    result: list[Any] = []
    cursor = raw.cursor(result)
    for holds, item in pairs:
        cursor = raw.put_if(result, cursor, item, holds)
    raw.end_at(result, cursor)
    return result


def offer_if(legal: Any, holds: bool, move: int) -> None:
    length = len(legal)
    if not rarely(length >= capacity(legal)):
        set_slot(legal, length, move)
        resize(legal, length + holds)
    elif holds:
        raise ValueError


def new_tuple(items: Any = ()) -> Any:
    return raw.known_tuple(items) if raw.has_known_length(items) else raw.as_tuple(list(items))


def unpackable(items: Any, count: int, starred: bool) -> Any:
    if starred or not isinstance(items, list | tuple):
        items = list(items)
    if len(items) < count - 1 if starred else len(items) != count:
        raise ValueError
    return items


def equal(first: Any, second: Any) -> bool:
    if len(first) != len(second):
        return False
    for place in range(len(first)):
        if first[place] != second[place]:
            return False
    return True


def ordered(test: Any, first: Any, second: Any) -> bool:
    for place in range(min(len(first), len(second))):
        if first[place] != second[place]:
            return test(first[place], second[place])
    return test(len(first), len(second))


def code_of_tuple(items: Any, code_of: Any) -> int:
    code = codes.TUPLE
    for item in items:
        code = codes.joined(code, code_of(item))
    return code


def _like(model: Any, items: list[Any]) -> Any:
    return items if isinstance(model, list) else raw.as_tuple(items)


class Tuple:
    """The methods of a tuple. Indexing by a number and `len` have translations of their own."""

    def __iter__(self: Any) -> Iterator[Any]:
        place = 0
        while place < len(self):
            yield raw.item(self, place)
            place += 1

    def __getitem__(self: Any, key: Any) -> Any:
        if not isinstance(key, slice):
            raw.mismatch("a list is indexed by one whole number. Write grid[x][y]")
        return _like(self, [raw.item(self, place) for place in places_in(key, len(self))])

    def __contains__(self: Any, item: Any) -> bool:
        for element in self:
            if element == item:
                return True
        return False

    def __add__(self: Any, other: Any) -> Any:
        if not isinstance(other, list if isinstance(self, list) else tuple):
            raw.mismatch("a list can be added only to a list, and a tuple to a tuple")
        return _like(self, concatenated(self, other))

    def __mul__(self: Any, times: Any) -> Any:
        return _like(self, [item for _ in range(times) for item in self])

    __rmul__ = __mul__

    def index(self: Any, item: Any, start: int = 0, stop: Any = None) -> int:
        for place in places_in(Slice(start, stop, None), len(self)):
            if self[place] == item:
                return place
        raise ValueError

    def count(self: Any, item: Any) -> int:
        result = 0
        for element in self:
            result += bool(element == item)
        return result


class List(Tuple):
    def __setitem__(self: Any, key: Any, items: Any) -> None:
        if not isinstance(key, slice):
            raw.mismatch("a list is indexed by one whole number. Write grid[x][y]")
        places, given = places_in(key, len(self)), list(items)
        if places.step == 1:
            rest = self[max(places.start, places.stop) :]
            raw.shorten(self, places.start)
            self.extend(given)
            self.extend(rest)
        else:
            for place, item in zip(places, given, strict=True):
                self[place] = item

    def __delitem__(self: Any, key: Any) -> None:
        if isinstance(key, slice):
            places = places_in(key, len(self))
            self[:] = [item for place, item in enumerate(self) if place not in places]
        else:
            self.pop(key)

    def __iadd__(self: Any, items: Any) -> Any:
        self.extend(items)
        return self

    def __imul__(self: Any, times: Any) -> Any:
        self[:] = self * times
        return self

    def append(self: Any, item: Any) -> None:
        raw.append(self, item)

    def extend(self: Any, items: Any) -> None:
        if isinstance(items, list):  # It may be this very list.
            for place in range(len(items)):
                raw.append(self, raw.item(items, place))
        else:
            for item in items:
                raw.append(self, item)

    def insert(self: Any, place: Any, item: Any) -> None:
        place = _clamped(index(place), len(self), 0, len(self))
        raw.append(self, item)
        for later in range(len(self) - 1, place, -1):
            self[later] = self[later - 1]
        self[place] = item

    def pop(self: Any, place: Any = None) -> Any:
        raw.will_change(self)
        item = self[-1 if place is None else place]
        if place is not None:
            for later in range(index(place) % len(self), len(self) - 1):
                self[later] = self[later + 1]
        raw.shorten(self, len(self) - 1)
        return item

    def remove(self: Any, item: Any) -> None:
        self.pop(self.index(item))

    def clear(self: Any) -> None:
        raw.shorten(self, 0)

    def copy(self: Any) -> list[Any]:
        return list(self)

    def reverse(self: Any) -> None:
        raw.will_change(self)
        for place in range(len(self) // 2):
            self[place], self[-1 - place] = self[-1 - place], self[place]

    def sort(self: Any, *, key: Any = None, reverse: bool = False) -> None:
        raw.will_change(self)
        for place, item in enumerate(sorted(self, key=key, reverse=reverse)):
            self[place] = item
