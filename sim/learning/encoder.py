"""Reading a state through a seat's senses, into numbered slots. Knowing only offsets, it serves any game."""

from collections.abc import Callable, Sequence
from typing import Any

from sim import kit
from sim.engine.rows import float_at
from sim.kit.primitives import word
from sim.kit.state import MOST_SEATS
from sim.learning import tables
from sim.learning.features import BITS, COUNTS, FRACTION, FRACTION_STEPS, KIND, NUMBER, TOP, Sense

UNUSED = 0  # The slot for every bucket that nothing reads.
LARGEST = 2**40  # A number beyond this is read as this.
NO_GUARD = (0, -1)  # A state's first word is never below 0.


class Reader(kit.Record):
    """A `Sense`, as numbers."""

    how: int
    offset: int
    mask: int  # Of its value's bits, or of its buckets.
    first: int  # Where the slots of its buckets are listed.
    guard_at: int
    above: int
    inner_guard_at: int
    inner_above: int
    count_at: int
    stride: int
    values_at: int


class Eyes(kit.Record):
    readers: Any = tables.many(Reader)
    starts: kit.Array = kit.array(MOST_SEATS + 1)  # Where each seat's readers begin.
    slots: Any = tables.NUMBERS
    count: int  # Of slots.

    def see(self, state: Any, seat: int, values: kit.Array) -> None:
        for slot in range(self.count):
            values[slot] = 0
        for number in range(self.starts[seat], self.starts[seat + 1]):
            reader = self.readers[number]
            guarded = word(state, reader.guard_at) > reader.above
            if guarded & (word(state, reader.inner_guard_at) > reader.inner_above):
                self._read(state, reader, values)

    def _read(self, state: Any, reader: Reader, values: kit.Array) -> None:
        slots, how, first = self.slots, reader.how, reader.first
        if how in (NUMBER, FRACTION):
            number = _number(state, reader)
            values[slots[first + (number < 0)]] = abs(number)
        elif how == KIND:
            values[slots[first + _bits_at(state, reader.offset, reader.mask)]] = 1
        elif how == BITS:
            for bit in kit.each_bit(word(state, reader.offset)):
                values[slots[first + bit]] = 1
        else:
            count = word(state, reader.count_at)
            for place in range(max(0, count - 1) if how == TOP else 0, count):
                slot = slots[first + _bits_at(state, reader.offset + place * reader.stride, reader.mask)]
                if how in (COUNTS, TOP):
                    values[slot] += 1
                else:
                    values[slot] = max(0, min(word(state, reader.values_at + 8 * place), LARGEST))


def _bits_at(state: Any, offset: int, mask: int) -> int:
    return kit.shr(word(state, offset & ~7), 8 * (offset & 7)) & mask


def _number(state: Any, reader: Reader) -> int:
    if reader.how == NUMBER:
        return max(-LARGEST, min(_bits_at(state, reader.offset, reader.mask), LARGEST))
    steps = float_at(state, reader.offset) * FRACTION_STEPS
    return int(steps) if abs(steps) < LARGEST else 0


def fill_eyes(
    eyes: Eyes, senses: Sequence[Sequence[Sense]], slots_of: Callable[[Sense, int], Sequence[int]], count: int
) -> None:
    """`senses` are each seat's. `slots_of(sense, seat)` gives the slot of each of a sense's buckets."""
    readers: list[tuple[int, ...]] = []
    slots: list[int] = []
    for seat, own in enumerate(senses):
        for sense in own:
            if any(theirs := slots_of(sense, seat)):
                readers.append(_as_numbers(sense, len(slots)))
                slots += theirs
        eyes.starts[seat + 1] = len(readers)
    eyes.readers, eyes.slots, eyes.count = tables.records_of(Reader, readers), tables.numbers_of(slots), count


def _as_numbers(sense: Sense, first: int) -> tuple[int, ...]:
    mask = kit.signed(2 ** (8 * sense.size) - 1) & (-1 if sense.how == NUMBER else sense.buckets - 1)
    outer, inner = (*sense.guards, NO_GUARD, NO_GUARD)[:2]
    return sense.how, sense.offset, mask, first, *outer, *inner, sense.count_at, sense.stride, sense.values_at
