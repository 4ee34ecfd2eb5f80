"""Encoding what a seat sees of a state into numbered slots. It knows only offsets, so it serves any game."""

from collections.abc import Callable, Sequence
from typing import Any

from sim import kit
from sim.engine.rows import float_at
from sim.kit.primitives import word
from sim.kit.state import MOST_SEATS
from sim.learning import tables
from sim.learning.features import (
    BITS,
    FACTS,
    FRACTION,
    FRACTION_STEPS,
    KIND,
    NUMBER,
    OWNED,
    TOP,
    TOTALS,
    TRACK,
    Feature,
)
from sim.learning.readings import Readings

UNUSED = 0  # The slot for every bucket that nothing reads.
LARGEST = 2**40  # A number beyond this is read as this.
NO_GUARD = (0, -1)  # A state's first word is never below 0.


class Reader(kit.Record):
    """A `Feature`, as the integers that a kernel needs in order to read it."""

    how: int
    offset: int
    mask: int  # This selects the bits of its value, or of its bucket's number.
    first: int  # The slots of its buckets are listed in `Encoder.slots` from here on.
    guard_at: int
    above: int
    inner_guard_at: int
    inner_above: int
    count_at: int
    stride: int
    values_at: int
    owner: int


class Encoder(kit.Record):
    readers: Any = tables.many(Reader)
    starts: kit.Array = kit.array(MOST_SEATS + 1)  # Where each seat's readers begin.
    slots: Any = tables.NUMBERS
    count: int  # The number of slots.

    def encode(self, state: Any, seat: int, readings: Readings, values: kit.Array) -> None:
        for slot in range(self.count):
            values[slot] = 0
        for number in range(self.starts[seat], self.starts[seat + 1]):
            reader = self.readers[number]
            guarded = word(state, reader.guard_at) > reader.above
            if guarded & (word(state, reader.inner_guard_at) > reader.inner_above):
                self._read(state, reader, readings, values)

    def _read(self, state: Any, reader: Reader, readings: Readings, values: kit.Array) -> None:
        slots, how, first = self.slots, reader.how, reader.first
        if how in (NUMBER, FRACTION, TRACK):
            number = _number(state, reader, readings)
            values[slots[first + (number < 0)]] = abs(number)
        elif how == KIND:
            values[slots[first + bits_at(state, reader.offset, reader.mask)]] = 1
        elif how == BITS:
            for bit in kit.each_bit(word(state, reader.offset)):
                values[slots[first + bit]] = 1
        elif how == FACTS:
            for fact in range(readings.fact_count):
                slot = slots[first + (readings.facts[2 * fact] & reader.mask)]
                values[slot] += max(0, min(readings.facts[2 * fact + 1], LARGEST))
        else:
            count = word(state, reader.count_at)
            for place in range(max(0, count - 1) if how == TOP else 0, count):
                slot = slots[first + bits_at(state, reader.offset + place * reader.stride, reader.mask)]
                if how < TOTALS:
                    values[slot] += 1
                elif how == OWNED:
                    values[slot] += word(state, reader.values_at + 8 * place) == reader.owner
                else:
                    values[slot] = max(0, min(word(state, reader.values_at + 8 * place), LARGEST))


def bits_at(state: Any, offset: int, mask: int) -> int:
    return kit.shr(word(state, offset & ~7), 8 * (offset & 7)) & mask


def mask_of(size: int) -> int:
    """The bits of a value of this many bytes."""
    return kit.signed(2 ** (8 * size) - 1)


def _number(state: Any, reader: Reader, readings: Readings) -> int:
    if reader.how == NUMBER:
        return max(-LARGEST, min(bits_at(state, reader.offset, reader.mask), LARGEST))
    number = readings.tracks[reader.offset // 8] if reader.how == TRACK else float_at(state, reader.offset)
    steps = number * FRACTION_STEPS
    return int(steps) if abs(steps) < LARGEST else 0


def fill_encoder(
    encoder: Encoder,
    features: Sequence[Sequence[Feature]],
    slots_of: Callable[[Feature, int], Sequence[int]],
    count: int,
) -> None:
    """`features` has a list for each seat. `slots_of(feature, seat)` gives the slot of each bucket."""
    readers: list[tuple[int, ...]] = []
    slots: list[int] = []
    for seat, own in enumerate(features):
        for feature in own:
            if any(theirs := slots_of(feature, seat)):
                if feature.is_turned:
                    players = len(features)
                    theirs = [
                        *(theirs[(other - seat) % players] for other in range(players)),
                        *theirs[players:],
                    ]
                readers.append(_as_numbers(feature, len(slots)))
                slots += theirs
        encoder.starts[seat + 1] = len(readers)
    encoder.readers, encoder.slots, encoder.count = (
        tables.records_of(Reader, readers),
        tables.numbers_of(slots),
        count,
    )


def _as_numbers(feature: Feature, first: int) -> tuple[int, ...]:
    mask = mask_of(feature.size) & (-1 if feature.how == NUMBER else feature.buckets - 1)
    outer, inner = (*feature.guards, NO_GUARD, NO_GUARD)[:2]
    return (
        feature.how,
        feature.offset,
        mask,
        first,
        *outer,
        *inner,
        feature.count_at,
        feature.stride,
        feature.values_at,
        feature.owner,
    )
