"""The built-in functions that go through items."""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from operator import index
from typing import Any

import numpy as np

from sim.compiler.diagnostics import CHANGED_GLOBAL, NO_ORDER
from sim.compiler.library import raw
from sim.compiler.library.keyed import UNORDERED, in_any_order
from sim.kit import sequences
from sim.kit.bits import lowest, shl, shr
from sim.kit.codes import code_of

NO_DEFAULT = type("NoDefault", (), {})
COMPENSATES = sys.version_info >= (3, 12)  # Whether `sum` carries the rounding error of fractions along.
FEW_TO_RANK = 24
INDEXED = (list, tuple, range, sequences.Array, np.ndarray)


def iter_(items: Any) -> Iterator[Any]:
    yield from items


def next_(items: Any, default: Any = NO_DEFAULT) -> Any:
    if raw.is_constant(items) and isinstance(items, Iterator):
        raw.refuse(CHANGED_GLOBAL)
    if not raw.is_generator(items):
        raw.mismatch("next needs a generator. For a list's first item, write items[0]")
    for item in items:
        return item
    if default is NO_DEFAULT:
        raise StopIteration
    return default


def enumerate_(iterable: Any, start: int = 0) -> Iterator[Any]:
    number = index(start)
    for item in iterable:
        yield number, item
        number += 1


def reversed_(items: Any) -> Any:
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
        raw.leave_to_python("only one argument of zip can be a generator. Make the others lists")
    return (_Cursor(items if isinstance(items, INDEXED) else list(items), None), *_cursors(sequences[1:]))


def _all_have(cursors: Any, place: int) -> bool:
    return not cursors or (cursors[0].has(place) and _all_have(cursors[1:], place))


def _any_has(cursors: Any, place: int) -> bool:
    return bool(cursors) and (cursors[0].has(place) or _any_has(cursors[1:], place))


def _items_at(cursors: Any, place: int) -> Any:
    return (cursors[0].at(place), *_items_at(cursors[1:], place)) if cursors else ()


def zip_(*sequences: Any, strict: bool = False) -> Any:
    if not raw.has_known_length(sequences):
        return _columns(sequences, strict)
    if not sequences:
        return iter_(())
    at = _first_generator(sequences) % len(sequences)
    return _led(sequences[:at], sequences[at], sequences[at + 1 :], strict)


def _first_generator(sequences: Any) -> int:
    return 0 if not sequences or raw.is_generator(sequences[0]) else 1 + _first_generator(sequences[1:])


def _led(earlier: Any, items: Any, later: Any, strict: bool) -> Iterator[Any]:
    """The loop is that of `items`, which is never asked for an item that Python would not ask it for."""
    before, after, place = _cursors(earlier), _cursors(later), 0
    if strict or _all_have(before, 0):
        for item in items:
            if not (_all_have(before, place) and _all_have(after, place)):
                if strict:
                    raise ValueError
                return
            yield (*_items_at(before, place), item, *_items_at(after, place))
            place += 1
            if not (strict or _all_have(before, place)):
                return
    if strict and _any_has(before + after, place):
        raise ValueError


def _columns(rows: Any, strict: bool) -> Iterator[Any]:
    place = 0
    while len(rows) and all(place < len(row) for row in rows):
        yield tuple([row[place] for row in rows])
        place += 1
    if strict and any(place < len(row) for row in rows):
        raise ValueError


def map_(function: Any, *sequences: Any) -> Iterator[Any]:
    for items in zip(*sequences):  # noqa: B905  (as `map` does)
        yield function(*items)


def filter_(test: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if item if test is None else test(item):
            yield item


def any_(items: Any) -> bool:
    for item in in_any_order(items):
        if item:
            return True
    return False


def all_(items: Any) -> bool:
    for item in in_any_order(items):
        if not item:
            return False
    return True


@raw.may_overflow
def sum_(items: Any, start: Any = 0) -> Any:
    found, error = start, 0.0
    for item in in_any_order(items):
        if isinstance(item, float | np.floating) and isinstance(items, UNORDERED):
            raw.refuse(NO_ORDER)
        if COMPENSATES and type(found) is float and type(item) is float:
            rounded = found + item
            error += (found - rounded) + item if abs(found) >= abs(item) else (item - rounded) + found
            found = rounded
        else:
            found = found + item
    if COMPENSATES and isinstance(found, float) and error and math.isfinite(error):
        return found + error
    return found


@raw.may_overflow
def prod(items: Any, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def join(separator: str, words: Any) -> str:
    text, is_first = "", True
    for word in words:
        text, is_first = (text if is_first else text + separator) + word, False
    return text


def _best(largest: bool, given: Any, key: Any, default: Any) -> Any:
    if not raw.has_known_length(given):
        if len(given) < 2 or default is not NO_DEFAULT:  # Python would loop over a single one.
            raw.limit("this needs two values or more. Pass the list itself, with no *")
        return _best(largest, (given,), key, default)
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


def max_(*given: Any, key: Any = None, default: Any = NO_DEFAULT) -> Any:
    return _best(True, given, key, default)


def min_(*given: Any, key: Any = None, default: Any = NO_DEFAULT) -> Any:
    return _best(False, given, key, default)


def sorted_(items: Any, *, key: Any = None, reverse: bool = False) -> list[Any]:
    found = list(in_any_order(items) if key is None or key is code_of else items)
    if key is None and raw.holds_ints(found) and len(found) <= FEW_TO_RANK:
        return _by_rank(found, bool(reverse))
    keys = found if key is None else [key(item) for item in found]
    return [found[place] for place in _order(keys, bool(reverse))]


@raw.noinline
def _by_rank(numbers: list[int], reverse: bool) -> list[int]:
    """A rank sort. For a few numbers it is the quickest, since it has no jump that depends on them."""
    result, taken = list(numbers), 0
    for number in numbers:
        rank = 0
        for other in numbers:
            rank += other < number
        rank += lowest(~shr(taken, rank))  # Equal numbers take the ranks that follow.
        taken |= shl(1, rank)
        result[len(numbers) - 1 - rank if reverse else rank] = number
    return result


def sorted_tuple(items: Any) -> Any:
    """`tuple(sorted(items))`. A pair or a triple, such as the ends of a road, is sorted with no list."""
    if not raw.has_known_length(items) or len(items) not in (2, 3):
        return tuple(sorted_(items))
    _refuse_nan(items)
    low, high = (items[1], items[0]) if items[1] < items[0] else (items[0], items[1])
    if len(items) == 2:
        return low, high
    last = items[2]
    return (low, high, last) if not last < high else (last, low, high) if last < low else (low, last, high)


def _refuse_nan(keys: Any) -> None:
    for key in keys:
        if key != key:
            raw.limit("a value that is not a number has no place in an order. Test it with math.isnan first")


@raw.noinline
def _order(keys: list[Any], reverse: bool) -> list[int]:
    """The places of the keys, lowest key first. Of equal keys, the earlier stays first."""
    _refuse_nan(keys)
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
