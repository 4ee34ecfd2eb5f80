"""`itertools`, and `functools.reduce`."""

from collections.abc import Iterator
from operator import index
from typing import Any

from sim.compiler.library import raw
from sim.compiler.library.iterators import NO_DEFAULT


def chain(*sequences: Any) -> Iterator[Any]:
    if not raw.has_known_length(sequences):
        yield from chain_from_iterable(sequences)
    elif sequences:
        yield from sequences[0]
        yield from chain(*sequences[1:])


def chain_from_iterable(sequences: Any) -> Iterator[Any]:
    for items in sequences:
        yield from items


def product(*sequences: Any, repeat: int = 1) -> Any:
    if repeat < 0:
        raise ValueError
    if raw.is_constant(repeat) and raw.has_known_length(sequences):
        return _choices(_as_lists(sequences) * repeat)
    return _long_choices([list(items) for items in sequences] * repeat)


def _long_choices(lists: list[list[Any]]) -> Iterator[Any]:
    places, more = [0] * len(lists), all(lists)
    while more:
        yield tuple([items[place] for items, place in zip(lists, places, strict=True)])
        at = len(lists) - 1
        while at >= 0 and places[at] == len(lists[at]) - 1:
            places[at] = 0
            at -= 1
        more = at >= 0
        if more:
            places[at] += 1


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
    return _picking(list(items), index(r), 1)


def combinations_with_replacement(items: Any, r: int) -> Any:
    return _picking(list(items), index(r), 0)


def _picking(items: list[Any], count: int, gap: int) -> Any:
    """Each place is at least `gap` after the last. A few that are known before play are nested loops."""
    if count < 0:
        raise ValueError
    return _picks(items, count, 0, gap) if _is_few(count) else _long_picks(items, count, gap)


def _is_few(count: int) -> bool:
    return raw.is_constant(count) and count <= 5


def _long_picks(items: list[Any], count: int, gap: int) -> Iterator[Any]:
    places = [at * gap for at in range(count)]
    more = count == 0 or places[-1] < len(items)
    while more:
        yield tuple([items[place] for place in places])
        at = count - 1
        while at >= 0 and places[at] == len(items) - 1 - gap * (count - 1 - at):
            at -= 1
        more = at >= 0
        if more:
            first = places[at] + 1
            for later in range(at, count):
                places[later] = first + gap * (later - at)


def _picks(items: list[Any], count: int, start: int, gap: int) -> Iterator[Any]:
    if count == 0:
        yield ()
    else:
        for place in range(start, len(items)):
            for rest in _picks(items, count - 1, place + gap, gap):
                yield (items[place], *rest)


def permutations(items: Any, r: Any = None) -> Any:
    listed = list(items)
    count = index(r) if r is not None else len(items) if raw.has_known_length(items) else len(listed)
    if count < 0:
        raise ValueError
    return _arrangements(listed, count, ()) if _is_few(count) else _long_arrangements(listed, count)


def _long_arrangements(items: list[Any], count: int) -> Iterator[Any]:
    places, left = list(range(len(items))), [len(items) - at for at in range(count)]
    more = count <= len(items)
    while more:
        yield tuple([items[places[at]] for at in range(count)])
        at = count - 1
        while at >= 0 and left[at] == 1:
            places.append(places.pop(at))
            left[at] = len(items) - at
            at -= 1
        more = at >= 0
        if more:
            left[at] -= 1
            places[at], places[-left[at]] = places[-left[at]], places[at]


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
def count_(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    while True:
        yield start
        start += step


@raw.may_overflow
def accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    started = False
    for item in iterable if initial is None else chain((initial,), iterable):
        if not started:
            total, started = item, True
        else:
            total = total + item if func is None else func(total, item)
        yield total


def reduce(function: Any, items: Any, initial: Any = NO_DEFAULT) -> Any:
    started = initial is not NO_DEFAULT
    if started:
        result = initial
    for item in items:
        result, started = function(result, item) if started else item, True
    if not started:
        raise TypeError
    return result


def islice(items: Any, *bounds: Any) -> Any:
    start, stop, step = (None, bounds[0], None) if len(bounds) == 1 else (*bounds, None)[:3]
    start, step = 0 if start is None else index(start), 1 if step is None else index(step)
    if start < 0 or step < 1 or (stop is not None and stop < 0):
        raise ValueError
    return _between(items, start, None if stop is None else max(start, index(stop)), step)


def _between(items: Any, start: int, stop: Any, step: int) -> Iterator[Any]:
    if stop == 0:
        return
    for place, item in enumerate(items):
        if place >= start and (place - start) % step == 0:
            yield item
        if place + 1 == stop:
            return


def cycle(items: Any) -> Iterator[Any]:
    seen = []
    for item in items:
        seen.append(item)
        yield item
    while seen:
        yield from seen


def repeat(item: Any, times: Any = None) -> Iterator[Any]:
    done = 0
    while times is None or done < index(times):
        yield item
        done += 1


def takewhile(test: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if not test(item):
            return
        yield item


def dropwhile(test: Any, items: Any) -> Iterator[Any]:
    dropping = True
    for item in items:
        dropping = dropping and bool(test(item))
        if not dropping:
            yield item


def compress(items: Any, wanted: Any) -> Iterator[Any]:
    for item, is_wanted in zip(items, wanted, strict=False):
        if is_wanted:
            yield item


def starmap(function: Any, rows: Any) -> Iterator[Any]:
    for row in rows:
        yield function(*row)
