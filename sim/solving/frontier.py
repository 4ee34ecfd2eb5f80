"""The queue of a breadth-first search. It packs a state as the words in which it differs from a blank.

One level of the search is read from one half of the queue while the next is written to the other, so the
memory in use is that of two levels.
"""

from collections import deque
from typing import Any

from sim import kit
from sim.kit import heap, layout, views
from sim.kit.primitives import LINE, copy, copy_line, set_word, word
from sim.solving.rows import BYTES

MOST_PER_WORD = 15  # Bytes, for a word and the gap before it.


class Frontier(kit.Record):
    bytes: Any = BYTES
    half: int
    read: int
    read_end: int
    write_start: int
    write: int
    widest: int  # The most bytes that any level has taken.

    def clear(self) -> None:
        self.read = self.read_end = self.write_start = self.write = 0

    def has_room(self, size: int) -> bool:
        return self.write - self.write_start + MOST_PER_WORD * (size // 8 + 32) <= self.half

    def _put(self, number: int) -> None:
        """Seven bits at a time, as in LEB128."""
        while kit.shr(number, 7):
            self.bytes[self.write], number = number & 127 | 128, kit.shr(number, 7)
            self.write += 1
        self.bytes[self.write] = number
        self.write += 1

    def _take(self) -> int:
        number = shift = 0
        while True:
            byte = self.bytes[self.read]
            number, shift = number | kit.shl(byte & 127, shift), shift + 7
            self.read += 1
            if byte < 128:
                return number

    def push(self, view: Any, blank: Any, start: int, size: int) -> None:
        """Add the `size` bytes from `start`, which is the offset of a line."""
        self._put(size)
        last = start - 8
        for line in range(start, start + size, LINE):
            changed = 0
            for place in range(8):
                changed |= (word(view, line + 8 * place) != word(blank, line + 8 * place)) << place
            for place in kit.each_bit(changed):
                at = line + 8 * place
                self._put((at - last) >> 3)
                self._put(word(view, at) ^ word(blank, at))
                last = at
        self._put(0)

    def pop(self, view: Any, blank: Any, start: int) -> None:
        if self.read == self.read_end:
            self.widest = max(self.widest, self.write - self.write_start)
            self.read, self.read_end = self.write_start, self.write
            self.write = self.write_start = self.half - self.write_start
        for line in range(start, start + self._take(), LINE):
            copy_line(blank, view, line)
        at, gap = start - 8, self._take()
        while gap:
            at += 8 * gap
            set_word(view, at, word(blank, at) ^ self._take())
            gap = self._take()

    def push_state(self, state: Any, blank: Any, state_size: int) -> None:
        self.push(state, blank, 0, state_size + state._paused_bytes)
        if state._heap_bytes:
            self.push(state, blank, heap.start_of(state_size), state._heap_bytes)

    def pop_state(self, state: Any, blank: Any, state_size: int) -> None:
        self.pop(state, blank, 0)
        if state._heap_bytes:
            self.pop(state, blank, heap.start_of(state_size))


class PlainFrontier:
    """The same queue for plain play, in which a state's objects are Python's own and have no bytes."""

    def __init__(self) -> None:
        self._states: deque[Any] = deque()

    def clear(self) -> None:
        self._states.clear()

    def has_room(self, size: int) -> bool:
        return True

    def push_state(self, state: Any, blank: Any, state_size: int) -> None:
        self._states.append(views.clone(state))

    def pop_state(self, state: Any, blank: Any, state_size: int) -> None:
        copy(self._states.popleft(), state, state_size)


def make_room(frontier: Frontier, level_bytes: int) -> None:
    frontier.bytes, frontier.half = layout.scratch("B", 2 * level_bytes), level_bytes
