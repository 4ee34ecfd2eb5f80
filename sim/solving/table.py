"""A hash table that numbers 128-bit keys in the order in which they come. It probes linearly."""

from typing import Any

from sim import kit
from sim.kit import layout, views
from sim.solving.rows import WORDS

FEWEST_SLOTS = 64


class KeyTable(kit.Record):
    count: int
    mask: int  # One less than the number of slots in use. They are at most half full.
    keys: Any = WORDS  # Two words for each number.
    # Two slots share a word. Each holds 1 more than a key's number, or else 0.
    slots: Any = WORDS

    def _held(self, slot: int) -> int:
        return kit.shr(self.slots[slot >> 1], 32 * (slot & 1)) & 0xFFFFFFFF

    def _toggle(self, slot: int, number: int) -> None:
        self.slots[slot >> 1] ^= (number + 1) << 32 * (slot & 1)

    def _slot_of(self, low: int, high: int) -> int:
        slot = low & self.mask
        while True:
            held = self._held(slot)
            if not held or (self.keys[2 * held - 2] == low and self.keys[2 * held - 1] == high):
                return slot
            slot = slot + 1 & self.mask

    def find(self, low: int, high: int) -> int:
        """The key's number, or -1."""
        return self._held(self._slot_of(low, high)) - 1

    def add(self, low: int, high: int) -> int:
        """The key's number. If it is new, that is what `count` was."""
        slot = self._slot_of(low, high)
        held = self._held(slot)
        if held:
            return held - 1
        number = self.count
        self.keys[2 * number], self.keys[2 * number + 1] = low, high
        self._toggle(slot, number)
        self.count += 1
        if 2 * self.count > self.mask:
            self._resize(2 * self.mask + 2)
        return number

    def _resize(self, slots: int) -> None:
        self.mask = slots - 1
        for pair in range(slots // 2):
            self.slots[pair] = 0
        for number in range(self.count):
            slot = self.keys[2 * number] & self.mask
            while self._held(slot):
                slot = slot + 1 & self.mask
            self._toggle(slot, number)

    def clear(self) -> None:
        self.count = 0
        self._resize(FEWEST_SLOTS)

    def cut_back(self, count: int) -> None:
        """Forget the latest keys. No earlier key was pushed along by them, so no gap opens."""
        while self.count > count:
            self.count -= 1
            self._toggle(self._slot_of(self.keys[2 * self.count], self.keys[2 * self.count + 1]), self.count)


def new_table(most: int) -> KeyTable:
    table: KeyTable = views.new(layout.shape_of(KeyTable))
    table.keys, table.slots = layout.scratch("q", 2 * most), layout.scratch("q", 2 * most + FEWEST_SLOTS)
    table.mask = FEWEST_SLOTS - 1
    return table


TABLE = layout.link(layout.shape_of(KeyTable))
