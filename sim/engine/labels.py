"""Names in compiled code, which has no text. A name is known there by its code, which is its *label*.

Compiled code notes each label with the game in which it first came up. Plain Python then follows that game,
once, to learn the name.
"""

import threading
from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from sim import kit
from sim.kit import layout
from sim.kit.bits import wrapping_product
from sim.kit.codes import is_frozen, name_of, names_itself
from sim.kit.seats import fields_with_seats

Name = tuple[str, ...]  # Its parts, such as ("buy", "Witch").

_NUMBERS = layout.link(layout.scratch_shape("q"))
_SCATTER = kit.signed(0x9E3779B97F4A7C15)
_asking = threading.Lock()  # Threads that missed the cache together would each get a dict of their own.


class Labels(kit.Record):
    """Each label that has come up, at a place of its own. Once it is full, the rest share the last place."""

    count: int
    codes: Any = _NUMBERS  # This and the next are indexed by the label's place.
    games: Any = _NUMBERS
    slots: Any = _NUMBERS  # A hash table of places, counted from 1.

    def place_of(self, label: int, game: int) -> int:
        slots = self.slots
        slot = kit.shr(wrapping_product(label, _SCATTER), 40) & len(slots) - 1
        while slots[slot]:
            if self.codes[slots[slot] - 1] == label:
                return slots[slot] - 1
            slot = slot + 1 & len(slots) - 1
        if self.count < len(self.codes):
            self.codes[self.count], self.games[self.count] = label, game
            self.count += 1
            slots[slot] = self.count
        return self.count - 1


def make_room(labels: Labels, room: int) -> None:
    """Allocate the tables for `room` labels, which must be a power of two."""
    labels.codes, labels.games = layout.scratch("q", room), layout.scratch("q", room)
    labels.slots = layout.scratch("q", 2 * room)


def is_full(labels: Labels) -> bool:
    return labels.count == len(labels.codes)


def met(labels: Labels) -> dict[int, int]:
    """Each label, in the order of their places, with the game in which it first came up."""
    codes, games = (layout.as_array(row)[: labels.count].tolist() for row in (labels.codes, labels.games))
    return dict(zip(codes, games, strict=True))


def parts_of(given: Any) -> Name:
    if names_itself(given):
        return (name_of(given),)
    if isinstance(given, tuple) and given:
        return tuple(part for item in fields_with_seats(type(given), given) for part in parts_of(item))
    return tuple(name_of(given).split(".")) if is_frozen(type(given)) else (name_of(given),)


def text_of(name: Name) -> str:
    return ".".join(name)


def known_names(*about: Hashable) -> dict[int, Name]:
    """The names that this process has met, by label. Callers add any others that they meet."""
    with _asking:
        return _names(*about)


@lru_cache(maxsize=256)
def _names(*about: Hashable) -> dict[int, Name]:
    return {}
