"""The built-in functions, and those of `itertools`, that go through items."""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from operator import index
from typing import Any

from sim.compiler.advice import NO_ORDER
from sim.compiler.library import raw
from sim.compiler.library.keyed import in_any_order
from sim.kit import sequences

NO_DEFAULT = type("NoDefault", (), {})
COMPENSATES = sys.version_info >= (
    3,
    12,
)  # From then on, `sum` carries the rounding error of fractions along.
INDEXED = (list, tuple, range, sequences.Array)


def walk(items: Any) -> Iterator[Any]:
    yield from items


def first(items: Any, default: Any = NO_DEFAULT) -> Any:
    if not raw.is_generator(items):
        raw.mismatch("next needs a generator. For a list's first item, write items[0]")
    for item in items:
        return item
    if default is NO_DEFAULT:
        raise StopIteration
    return default


def numbered(iterable: Any, start: int = 0) -> Iterator[Any]:
    number = index(start)
    for item in iterable:
        yield number, item
        number += 1


def backwards(items: Any) -> Any:
    if raw.is_generator(items) or isinstance(items, set | frozenset):
        raw.mismatch("reversed needs a list, a pile or a range. Make it a list(...) first")
    if not isinstance(items, INDEXED):
        items = list(items)
    return _from_end(items, len(items))


def _from_end(items: Any, length: int) -> Iterator[Any]:
    while 0 < length <= len(items):
        length -= 1
        yield items[length]


@dataclass(frozen=True)
class _Cursor:
    """Reads a sequence beside another. If it has a `length`, it is read from the end."""

    items: Any
    length: Any

    def has(self, place: int) -> bool:
        return place < len(self.items) if self.length is None else 0 < self.length - place <= len(self.items)

    def at(self, place: int) -> Any:
        return self.items[place if self.length is None else self.length - 1 - place]


def _cursors(sequences: Any) -> Any:
    if not sequences:
        return ()
    items = sequences[0]
    reversal = raw.unstarted(items, _from_end)
    if reversal is not None:
        return (_Cursor(reversal[0], reversal[1]), *_cursors(sequences[1:]))
    if raw.is_generator(items):
        raw.leave_to_python("only the first argument of zip can be a generator. Make the others lists")
    return (_Cursor(items if isinstance(items, INDEXED) else list(items), None), *_cursors(sequences[1:]))


def _all_have(cursors: Any, place: int) -> bool:
    return not cursors or (cursors[0].has(place) and _all_have(cursors[1:], place))


def _any_has(cursors: Any, place: int) -> bool:
    return bool(cursors) and (cursors[0].has(place) or _any_has(cursors[1:], place))


def _items_at(cursors: Any, place: int) -> Any:
    return (cursors[0].at(place), *_items_at(cursors[1:], place)) if cursors else ()


def side_by_side(items: Any, *others: Any, strict: bool = False) -> Iterator[Any]:
    cursors, place = _cursors(others), 0
    for item in items:
        if not _all_have(cursors, place):
            if strict:
                raise ValueError
            return
        yield (item, *_items_at(cursors, place))
        place += 1
    if strict and _any_has(cursors, place):
        raise ValueError


def mapped(function: Any, *sequences: Any) -> Iterator[Any]:
    for items in zip(*sequences):  # noqa: B905  (as `map` does)
        yield function(*items)


def filtered(test: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if item if test is None else test(item):
            yield item


def some(items: Any) -> bool:
    for item in in_any_order(items):
        if item:
            return True
    return False


def every(items: Any) -> bool:
    for item in in_any_order(items):
        if not item:
            return False
    return True


@raw.may_overflow
def total(items: Any, start: Any = 0) -> Any:
    found, error = start, 0.0
    for item in in_any_order(items):
        if isinstance(item, float) and isinstance(items, set | frozenset):
            raw.refuse(NO_ORDER)
        if COMPENSATES and isinstance(found, float) and isinstance(item, float):
            rounded = found + item
            error += (found - rounded) + item if abs(found) >= abs(item) else (item - rounded) + found
            found = rounded
        else:
            found = found + item
    if COMPENSATES and isinstance(found, float) and error and math.isfinite(error):
        return found + error
    return found


@raw.may_overflow
def product(items: Any, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def _best(largest: bool, given: Any, key: Any, default: Any) -> Any:
    if len(given) == 2 and key is None:
        beats = given[1] > given[0] if largest else given[1] < given[0]
        return given[1] if beats else given[0]
    items = given[0] if len(given) == 1 else given
    found = False
    for item in in_any_order(items) if key is None else items:
        worth = item if key is None else key(item)
        if not found:
            best, most, found = item, worth, True
        elif worth > most if largest else worth < most:
            best, most = item, worth
    if found:
        return best
    if default is NO_DEFAULT:
        raise ValueError
    return default


def largest(*given: Any, key: Any = None, default: Any = NO_DEFAULT) -> Any:
    return _best(True, given, key, default)


def smallest(*given: Any, key: Any = None, default: Any = NO_DEFAULT) -> Any:
    return _best(False, given, key, default)


def in_order(items: Any, *, key: Any = None, reverse: bool = False) -> list[Any]:
    found = list(in_any_order(items) if key is None else items)
    keys = found if key is None else [key(item) for item in found]
    return [found[place] for place in _order(keys, bool(reverse))]


@raw.apart
def _order(keys: list[Any], reverse: bool) -> list[int]:
    """The places of the keys, lowest key first. Of equal keys, the earlier stays first."""
    for key in keys:
        if key != key:
            raw.limit("a value that is not a number has no place in an order. Test it with math.isnan first")
    places, gap = list(range(len(keys))), len(keys)
    while gap > 1:
        gap = (gap + 1) // 3
        for start in range(gap, len(places)):
            at, place = start, places[start]
            while at >= gap:
                other = places[at - gap]
                low, high = (keys[other], keys[place]) if reverse else (keys[place], keys[other])
                if not (low < high or (place < other and not high < low)):
                    break
                places[at] = other
                at -= gap
            places[at] = place
    return places


def chained(*sequences: Any) -> Iterator[Any]:
    if sequences:
        yield from sequences[0]
        yield from chained(*sequences[1:])


def flattened(sequences: Any) -> Iterator[Any]:
    for items in sequences:
        yield from items


def every_choice(*sequences: Any, repeat: int = 1) -> Any:
    if not raw.is_constant(repeat):
        raw.leave_to_python("product needs a `repeat` that is known before play")
    return _choices(_as_lists(sequences) * repeat)


def _as_lists(sequences: Any) -> Any:
    if not sequences:
        return ()
    items = sequences[0]
    return (items if isinstance(items, range | tuple) else list(items), *_as_lists(sequences[1:]))


def _choices(sequences: Any) -> Iterator[Any]:
    if not sequences:
        yield ()
    else:
        for item in sequences[0]:
            for rest in _choices(sequences[1:]):
                yield (item, *rest)


def combinations(items: Any, r: int) -> Any:
    return _picks(list(items), _known(r), 0, 1)


def combinations_with_replacement(items: Any, r: int) -> Any:
    return _picks(list(items), _known(r), 0, 0)


def _known(count: Any) -> Any:
    if not raw.is_constant(count) or count is None:
        raw.leave_to_python("this needs to know before play how many items it takes at a time")
    return count


def _picks(items: list[Any], count: int, start: int, gap: int) -> Iterator[Any]:
    if count == 0:
        yield ()
    else:
        for place in range(start, len(items)):
            for rest in _picks(items, count - 1, place + gap, gap):
                yield (items[place], *rest)


def permutations(items: Any, r: Any = None) -> Any:
    return _arrangements(list(items), _known(len(items) if r is None else r), ())


def _arrangements(items: list[Any], count: int, taken: Any) -> Iterator[Any]:
    if count == 0:
        yield ()
    else:
        for place in range(len(items)):
            if place not in taken:
                for rest in _arrangements(items, count - 1, (*taken, place)):
                    yield (items[place], *rest)


def pairwise(items: Any) -> Iterator[Any]:
    started = False
    for item in items:
        if started:
            yield earlier, item  # type: ignore[has-type]  # noqa: F821
        earlier, started = item, True  # noqa: F841


@raw.may_overflow
def counting(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    while True:
        yield start
        start += step
