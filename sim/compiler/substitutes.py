"""Built-ins that Numba lacks for the kit's sequences, or whose ties it breaks otherwise than Python does."""

from typing import Any


def total(items: Any, start: Any = 0) -> Any:
    found = start
    for item in items:
        found = found + item
    return found


def some(items: Any) -> bool:
    for item in items:
        if item:
            return True
    return False


def every(items: Any) -> bool:
    for item in items:
        if not item:
            return False
    return True


def backwards(items: Any) -> Any:
    return list(items)[::-1]


def ascending(items: Any, reverse: bool = False) -> Any:
    return in_order([(item, item) for item in items], reverse)


def index_of(items: Any, wanted: Any) -> int:
    for index, item in enumerate(items):
        if item == wanted:
            return index
    raise ValueError


# These take a list of pairs: a key, and its item.


def in_order(pairs: Any, reverse: bool) -> Any:
    for start in range(1, len(pairs)):
        place, pair = start, pairs[start]
        while place and (pairs[place - 1][0] < pair[0] if reverse else pairs[place - 1][0] > pair[0]):
            pairs[place] = pairs[place - 1]
            place -= 1
        pairs[place] = pair
    return [pair[1] for pair in pairs]


def first_best(pairs: Any, largest: bool) -> Any:
    best = pairs[0]
    for pair in pairs:
        if pair[0] > best[0] if largest else pair[0] < best[0]:
            best = pair
    return best[1]


def first_best_or(pairs: Any, largest: bool, default: Any) -> Any:
    return first_best(pairs, largest) if len(pairs) else default


BUILT_INS = {"sum": total, "any": some, "all": every, "reversed": backwards, "sorted": ascending}
PARTS = {
    f"_{each.__name__}": each for each in (index_of, in_order, first_best, first_best_or)
}  # For `rewriting`.
