"""Rows of things: arrays, values for each seat, piles of cards and the legal moves.

`len` and indexing by whole numbers have compiled forms of their own. The rest is compiled as it stands.
"""

import operator
from collections.abc import Iterator, Sequence
from typing import Any

from sim.kit.bits import each_bit, lowest, popcount, shl, without_lowest
from sim.kit.codes import code_of
from sim.kit.dice import Dice
from sim.kit.primitives import (
    capacity,
    detached,
    require,
    resize,
    set_slot,
    slot,
    surely_not_before,
    swap_slots,
)
from sim.kit.views import View
from sim.text import names

MOST_MOVES = 8192
TOO_MANY_MOVES = "no room is left among its {} places. Split so wide a choice into two"
EMPTY = "the pile is empty. Test it first, with `if pile:`"
FULL = (
    "no room is left among its {} places. Give it more where it is declared: "
    "a larger kit.pile(most), or for a list, `name: list[int] = kit.room(1000)`"
)


class Array(View):
    """A fixed number of items. `grid[x, y]` is `grid[x][y]`."""

    __hash__ = None  # type: ignore[assignment]

    def __len__(self) -> int:
        return self._memory.cast["q"][self._offset >> 3] if self._shape.start else self._shape.capacity

    def __iter__(self) -> Iterator[Any]:
        index = 0
        while index < len(self):
            yield slot(self, index)
            index += 1

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            return self[index[0]][index[1:]] if len(index) > 1 else self[index[0]]
        return list(self)[index] if isinstance(index, slice) else slot(self, self._inside(index))

    def __setitem__(self, index: Any, item: Any) -> None:
        if isinstance(index, tuple):
            (self[index[:-1]] if len(index) > 1 else self)[index[-1]] = item
        elif isinstance(index, slice):
            items = [detached(each) for each in self]
            items[index] = [detached(each) for each in item]
            self._replace(items)
        else:
            set_slot(self, self._inside(index), item)

    def _inside(self, index: Any) -> int:
        index, length = operator.index(index), len(self)
        if not -length <= index < length:
            held = "1 item" if length == 1 else f"{length} items"
            raise IndexError(f"index {index} is out of range: it holds {held}")
        return index % length

    @staticmethod
    def _takes() -> tuple[type, ...]:
        return list, tuple, range, Array

    def _replace(self, items: Any) -> None:
        self._fit(len(items))
        for index in range(len(items)):
            set_slot(self, index, items[index])

    def _fit(self, length: int) -> None:
        require(self, length == len(self), "this holds exactly {} items", len(self))

    def __repr__(self) -> str:
        return repr(list(self))

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, list | Array) or len(self) != len(other):
            return False
        for index in range(len(self)):
            if slot(self, index) != other[index]:
                return False
        return True

    def __add__(self, other: Any) -> list[Any]:
        return [*self, *other] if isinstance(other, Array | list) else list(self) + other

    def __radd__(self, other: Any) -> list[Any]:
        if isinstance(other, list):
            return other + list(self)
        raise TypeError("only a list or a pile can be added to a pile")

    def __mul__(self, times: int) -> list[Any]:
        return list(self) * times

    __rmul__ = __mul__

    def __lt__(self, other: Any) -> bool:
        return list(self) < (list(other) if isinstance(other, Array) else other)

    def __le__(self, other: Any) -> bool:
        return list(self) <= (list(other) if isinstance(other, Array) else other)

    def __gt__(self, other: Any) -> bool:
        return list(self) > (list(other) if isinstance(other, Array) else other)

    def __ge__(self, other: Any) -> bool:
        return list(self) >= (list(other) if isinstance(other, Array) else other)

    def __contains__(self, item: Any) -> bool:
        for index in range(surely_not_before(self, item), len(self)):
            if slot(self, index) == item:
                return True
        return False

    def copy(self) -> list[Any]:
        return list(self)

    def count(self, item: Any) -> int:
        found = 0
        for each in self:
            found += bool(each == item)
        return found

    def index(self, item: Any, start: int = 0, stop: int | None = None) -> int:
        """Where `item` first is."""
        start = max(start + len(self) if start < 0 else start, surely_not_before(self, item))
        end = len(self) if stop is None else min(stop + len(self) if stop < 0 else stop, len(self))
        for index in range(start, end):
            if slot(self, index) == item:
                return index
        require(self, False, "{} is not there", item)
        return -1

    def fill(self, item: Any) -> None:
        for index in range(len(self)):
            set_slot(self, index, item)

    def swap(self, first: int, second: int) -> None:
        """Exchange two items, which may be whole piles or records."""
        inside = (min(first, second) >= 0) & (max(first, second) < len(self))
        require(self, inside, "swap needs two places from 0 to {}", len(self) - 1)
        swap_slots(self, first, second)

    def reverse(self) -> None:
        for index in range(len(self) // 2):
            swap_slots(self, index, len(self) - 1 - index)

    def rotate(self, places: int = 1) -> None:
        """Move each item up by `places`, and the last ones round to the start, as when hands are passed."""
        for _ in range(places % len(self) if len(self) else 0):
            for index in range(1, len(self)):
                swap_slots(self, 0, index)

    def shuffle(self, dice: Dice) -> None:
        for index in range(len(self) - 1, 0, -1):
            swap_slots(self, index, dice.below(index + 1))

    def sort(self, *, key: Any = None, reverse: bool = False) -> None:
        """Put the lowest first, as a list's `sort` does."""
        if len(self) < 2:
            return
        if key is not None or not isinstance(slot(self, 0), int):
            self._replace(sorted([detached(each) for each in self], key=key, reverse=reverse))
            return
        gap = len(self)
        while gap > 1:
            gap = (gap + 1) // 3
            for start in range(gap, len(self)):
                index, item = start, slot(self, start)
                while index >= gap and slot(self, index - gap) > item:
                    set_slot(self, index, slot(self, index - gap))
                    index -= gap
                set_slot(self, index, item)
        if reverse:
            self.reverse()


class PerSeat(Array):
    """An item for each seat at the table."""


class Table(Array):
    """The rows of a component table. A card is the number of its row."""

    def named(self, name: str) -> Any:
        """The card whose `name` column says this."""
        for row in self:
            if row.name == name:
                return row.card()
        raise ValueError(f"there is no card {name!r}. {names.suggest(name, [row.name for row in self])}")


class Pile(Array):
    """Cards, tiles or tokens: a deck, a bag, a hand. The top is the last. It can do all that a list can."""

    def _fit(self, length: int) -> None:
        require(self, length <= capacity(self), FULL, capacity(self))
        resize(self, length)

    def __iadd__(self, cards: Any) -> Any:
        self.extend(cards)
        return self

    def __imul__(self, times: int) -> Any:
        self._replace([detached(item) for item in self] * times)
        return self

    def __delitem__(self, index: Any) -> None:
        if isinstance(index, slice):
            items = [detached(each) for each in self]
            del items[index]
            self._replace(items)
        else:
            self.pop(index)

    def add(self, card: Any) -> None:
        length = len(self)
        require(self, length < capacity(self), FULL, length)
        set_slot(self, length, card)
        resize(self, length + 1)

    append = add

    def extend(self, cards: Any) -> None:
        if isinstance(cards, Array):
            length, more = len(self), len(cards)  # It may be this very pile.
            require(self, length + more <= capacity(self), FULL, capacity(self))
            for index in range(more):
                set_slot(self, length + index, slot(cards, index))
            resize(self, length + more)
        elif isinstance(cards, list):
            length = len(self)
            require(self, length + len(cards) <= capacity(self), FULL, capacity(self))
            for index, card in enumerate(cards):
                set_slot(self, length + index, card)
            resize(self, length + len(cards))
        else:
            for card in cards:
                self.add(card)

    def insert(self, index: int, card: Any) -> None:
        """Put a card in at `index`. The bottom is 0."""
        index = max(0, index + len(self)) if index < 0 else index
        self.add(card)
        for place in range(len(self) - 1, index, -1):
            swap_slots(self, place, place - 1)

    def clear(self) -> None:
        resize(self, 0)

    def draw(self) -> Any:
        """Take the top card."""
        length = len(self)
        require(self, length > 0, EMPTY)
        resize(self, length - 1)
        return detached(slot(self, length - 1))

    def pop(self, index: int | None = None) -> Any:
        """Take the top card, or the one at `index`, and keep the others in order."""
        if index is None:
            return self.draw()
        card = detached(self[index])
        self._close_gap(index + len(self) if index < 0 else index)
        return card

    def take(self, index: int) -> Any:
        """Take the card at `index`. The top card fills its place."""
        card = detached(self[index])
        self[index] = slot(self, len(self) - 1)
        resize(self, len(self) - 1)
        return card

    def draw_blind(self, dice: Dice) -> Any:
        """Take a card at random, as from a bag."""
        require(self, len(self) > 0, EMPTY)
        return self.take(dice.below(len(self)))

    def remove(self, card: Any) -> None:
        """Take out one such card, and keep the others in order."""
        self._close_gap(self.index(card))

    def _close_gap(self, gap: int) -> None:
        for index in range(gap, len(self) - 1):
            set_slot(self, index, slot(self, index + 1))
        resize(self, len(self) - 1)

    def move_to(self, other: Any) -> None:
        """Put all the cards on top of `other`, in the same order."""
        for index in range(len(self)):
            other.append(slot(self, index))
        resize(self, 0)

    def stock(self, table: Table) -> None:
        """Add every card of a component table, each as often as its `count` says."""
        for card in range(len(table)):
            for _ in range(table[card].count):
                self.add(card)

    def redeal(self, hands: Any, seat: int, dice: Dice) -> None:
        """Shuffle this pile together with every hand but `seat`'s, and give each back as many as it had."""
        for other in range(len(hands)):
            if other != seat:
                for card in hands[other]:
                    self.add(card)
        self.forget_order()
        self.shuffle(dice)
        for other in range(len(hands)):
            if other != seat:
                for index in range(len(hands[other])):
                    hands[other][index] = self.draw()

    def forget_order(self) -> None:
        """Sort the cards, so that the next shuffle owes nothing to where they really were."""
        if not self:
            return
        if not isinstance(slot(self, 0), int):
            self.sort(key=code_of)
            return
        present = spread = 0
        for card in self:
            present |= shl(1, card)
            spread |= card
        if 0 <= spread < 64 and popcount(present) == len(self):
            for index, card in enumerate(each_bit(present)):
                set_slot(self, index, card)
        else:
            self.sort()


class List(Pile):
    """A field that was declared as a list."""

    _pythonic = True
    _stands_for = list


Sequence.register(List)


class Legal(Pile):
    """The moves that may be made now."""

    def add_if(self, allowed: int, move: int) -> None:
        """`if allowed: legal.add(move)`, with no jump for the processor to guess wrongly."""
        length = len(self)
        require(self, length < capacity(self), TOO_MANY_MOVES, length)
        set_slot(self, length, move)
        resize(self, length + (allowed != 0))

    def add(self, card: Any) -> None:
        self.add_if(True, card)

    append = add

    def add_bits(self, mask: int, first: int) -> None:
        """Add the move `first` + k for each bit k that is set in `mask`."""
        index = len(self)
        end = index + popcount(mask)
        require(self, end + 8 <= capacity(self), TOO_MANY_MOVES, index)
        while True:
            # Writing eight at a time, needed or not, spares the processor a guess at the loop's end.
            for ahead in range(8):
                set_slot(self, index + ahead, first + lowest(mask))
                mask = without_lowest(mask)
            index += 8
            if index >= end:
                break
        resize(self, end)
