"""`deque`, `heapq` and `bisect`."""

import collections
from collections.abc import Iterator
from dataclasses import dataclass
from operator import index
from typing import Any

from sim.compiler.library import raw


@dataclass(frozen=True, eq=False)
class Deque:
    stands_for = collections.deque
    items: Any
    maxlen: Any

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        length = len(self)
        for item in self.items:
            yield item
            if len(self) != length:
                raise RuntimeError

    def __getitem__(self, place: int) -> Any:
        return self.items[index(place)]

    def __setitem__(self, place: int, item: Any) -> None:
        self.items[index(place)] = item

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, collections.deque) and self.items == list(other)

    def __delitem__(self, place: int) -> None:
        self.items.pop(index(place))

    def __lt__(self, other: Any) -> bool:
        return self.items < _a_deque(other).items

    def __le__(self, other: Any) -> bool:
        return self.items <= _a_deque(other).items

    def __add__(self, other: Any) -> Any:
        return new_deque(self.items + _a_deque(other).items, self.maxlen)

    def __mul__(self, times: int) -> Any:
        return new_deque(self.items * times, self.maxlen)

    __rmul__ = __mul__

    def __imul__(self, times: int) -> Any:
        self.items[:] = (self * times).items
        return self

    def __iadd__(self, items: Any) -> Any:
        self.extend(items)
        return self

    def append(self, item: Any) -> None:
        self.items.append(item)
        if self.maxlen is not None and len(self) > self.maxlen:
            self.items.pop(0)

    def appendleft(self, item: Any) -> None:
        self.items.insert(0, item)
        if self.maxlen is not None and len(self) > self.maxlen:
            self.items.pop()

    def extend(self, items: Any) -> None:
        for item in list(items):
            self.append(item)

    def pop(self) -> Any:
        return self.items.pop()

    def popleft(self) -> Any:
        return self.items.pop(0)

    def remove(self, item: Any) -> None:
        self.items.remove(item)

    def clear(self) -> None:
        self.items.clear()

    def extendleft(self, items: Any) -> None:
        for item in list(items):
            self.appendleft(item)

    def insert(self, place: int, item: Any) -> None:
        if self.maxlen is not None and len(self) == self.maxlen:
            raise IndexError
        self.items.insert(place, item)

    def index(self, item: Any, *bounds: int) -> int:
        return self.items.index(item, *bounds)

    def count(self, item: Any) -> int:
        return self.items.count(item)

    def reverse(self) -> None:
        self.items.reverse()

    def copy(self) -> Any:
        return Deque(list(self.items), self.maxlen)

    def rotate(self, places: int = 1) -> None:
        cut = -index(places) % max(len(self), 1)
        self.items[:] = self.items[cut:] + self.items[:cut]


def _a_deque(other: Any) -> Any:
    if not isinstance(other, collections.deque):
        raw.mismatch("this needs a deque on both sides")
    return other


def new_deque(iterable: Any = (), maxlen: Any = None) -> Any:
    if maxlen is not None and maxlen < 0:
        raise ValueError
    result = Deque([], maxlen)
    result.extend(iterable)
    return result


def _must_be_list(heap: Any) -> None:
    if type(heap) is not list:
        raw.mismatch("a heap is a list that is made during play. Use list(...) of it")


@raw.noinline
def _rise(heap: list[Any], top: int, at: int) -> None:
    item = heap[at]
    while at > top and item < heap[(at - 1) >> 1]:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = item


@raw.noinline
def _sink(heap: list[Any], top: int) -> None:
    """Down to a leaf and back up, as Python does, so that equal items end in the same places."""
    at, item = top, heap[top]
    while (child := 2 * at + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[at] = heap[child]
        at = child
    heap[at] = item
    _rise(heap, top, at)


def heappush(heap: list[Any], item: Any) -> None:
    _must_be_list(heap)
    heap.append(item)
    _rise(heap, 0, len(heap) - 1)


def heappop(heap: list[Any]) -> Any:
    _must_be_list(heap)
    least, last = heap[0], heap.pop()
    if heap:
        heap[0] = last
        _sink(heap, 0)
    return least


def heapify(heap: list[Any]) -> None:
    _must_be_list(heap)
    for top in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, top)


def nsmallest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    return sorted(iterable, key=key)[:n] if n > 0 else []


def nlargest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    return sorted(iterable, key=key, reverse=True)[:n] if n > 0 else []


def _bisect(right: bool, items: Any, item: Any, low: int, high: Any, key: Any) -> int:
    if low < 0:
        raise ValueError
    high = len(items) if high is None or high == -1 else high
    while low < high:
        middle = (low + high) // 2
        there = items[middle] if key is None else key(items[middle])
        if not item < there if right else there < item:
            low = middle + 1
        else:
            high = middle
    return low


def bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(False, a, x, lo, hi, key)


def bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(True, a, x, lo, hi, key)


def insort_right(a: Any, x: Any, *, key: Any = None) -> None:
    a.insert(_bisect(True, a, x if key is None else key(x), 0, None, key), x)
