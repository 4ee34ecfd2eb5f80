"""The steps by which `Search.copy` copies a state without the spare room of its piles."""

from collections.abc import Iterator
from functools import lru_cache

from sim import kit
from sim.kit import shapes
from sim.kit.primitives import LINE
from sim.kit.search import COPY_STEP, GUARD

SMALL = 4 * LINE  # Copying a part of this size whole is quicker than finding out how much of it is in use.
SMALL_STATE = 2048  # The same, for a whole state.
USUAL_ITEMS = 8

Step = tuple[int, int, int, int]


@lru_cache(maxsize=64)
def copy_steps(shape: shapes.Struct, players: int) -> tuple[int, ...]:
    """The steps, as `sim.kit.search.copy_used` reads them. There are none if it is best copied whole."""
    steps = _joined(_steps(shape, 0, players)) if shape.size > SMALL_STATE else []
    return tuple(number for step in steps for number in step) if len(steps) * SMALL < shape.size else ()


def bytes_copied(shape: shapes.Struct, players: int) -> int:
    """About how many bytes a copy takes, if each pile holds a few items."""
    steps = copy_steps(shape, players)
    rows = [steps[at : at + COPY_STEP] for at in range(0, len(steps), COPY_STEP)]
    size = skipped = 0
    for first, end, _, stride in rows:
        if skipped:
            skipped -= 1
        elif stride == GUARD:
            skipped = end if first >= USUAL_ITEMS else 0
        else:
            size += end - first + USUAL_ITEMS * stride
    return size if steps else shape.size


def _steps(shape: shapes.Shape, at: int, players: int) -> Iterator[Step]:
    if shape.size <= SMALL or not shapes.is_place(shape):
        yield at & -LINE, at + shape.size, 0, 0
    elif isinstance(shape, shapes.Struct):
        for offset, member in shape.members.values():
            yield from _steps(member, at + offset, players)
    elif isinstance(shape, shapes.Series):
        first, size, is_per_seat = at + shape.start, shape.item.size, issubclass(shape.cls, kit.PerSeat)
        if is_per_seat or not shape.start:
            yield at & -LINE, first, 0, 0
            for place in range(players if is_per_seat else shape.capacity):
                yield from _steps(shape.item, first + place * size, players)
        elif size <= SMALL:
            yield at & -LINE, first, at, size
        else:
            yield at & -LINE, first, 0, 0
            items = [
                _joined(_steps(shape.item, first + place * size, players)) for place in range(shape.capacity)
            ]
            left = sum(len(steps) + 1 for steps in items)
            for place, steps in enumerate(items):
                yield place, left - 1, at, GUARD
                yield from steps
                left -= len(steps) + 1


def _joined(steps: Iterator[Step]) -> list[Step]:
    """A step of a fixed size takes in the next, if that is near. Nothing that a guard may skip is joined."""
    joined: list[Step] = []
    guarded_until = 0
    for step in steps:
        first, end, _, stride = step
        if stride == GUARD:
            guarded_until = max(guarded_until, len(joined) + 1 + end)
        elif len(joined) > guarded_until and not joined[-1][3] and first <= joined[-1][1] + LINE:
            step = (joined.pop()[0], *step[1:])
        joined.append(step)
    return joined
