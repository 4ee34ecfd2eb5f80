"""Rows of things: arrays, values for each seat, piles of cards and the legal moves.

Indexing, `len` and `for` have compiled forms of their own. The other methods are compiled as they stand.
"""

import operator
from collections.abc import Iterator
from typing import Any

from sim.kit.bits import each_bit, lowest, popcount, shl, without_lowest
from sim.kit.dice import Dice
from sim.kit.primitives import capacity, require, resize, set_slot, slot, swap_slots, word
from sim.kit.views import View

MOST_MOVES = 8192


class Array(View):
    """A fixed number of items. `grid[x, y]` is `grid[x][y]`."""

    def __len__(self) -> int:
        return word(self, 0) if self._shape.start else capacity(self)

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
        else:
            set_slot(self, self._inside(index), item)

    def _inside(self, index: Any) -> int:
        index, length = operator.index(index), len(self)
        if not -length <= index < length:
            raise IndexError(f"index {index} is out of range: it holds {length} item{'s' * (length != 1)}")
        return int(index % length)

    def __repr__(self) -> str:
        return repr(list(self))

    def __contains__(self, item: Any) -> bool:
        for each in self:
            if each == item:
                return True
        return False

    def count(self, item: Any) -> int:
        found = 0
        for each in self:
            found += each == item
        return found

    def index(self, item: Any) -> int:
        """Where `item` first is."""
        for index in range(len(self)):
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

    def sort(self) -> None:
        """Put the lowest first."""
        gap = len(self)
        while gap > 1:
            gap = (gap + 1) // 3
            for start in range(gap, len(self)):
                index, item = start, slot(self, start)
                while index >= gap and slot(self, index - gap) > item:
                    set_slot(self, index, slot(self, index - gap))
                    index -= gap
                set_slot(self, index, item)


class PerSeat(Array):
    """An item for each seat at the table."""


class Table(Array):
    """The rows of a component table. A card is the number of its row."""


class Pile(Array):
    """Cards, tiles or tokens, each a whole number: a deck, a bag, a hand. The top is the last."""

    def add(self, card: int) -> None:
        length = len(self)
        require(self, length < capacity(self), "no room is left among its {} places", length)
        set_slot(self, length, card)
        resize(self, length + 1)

    def extend(self, cards: Any) -> None:
        for index in range(len(cards)):
            self.add(cards[index])

    def insert(self, index: int, card: int) -> None:
        """Put a card in at `index`. The bottom is 0."""
        require(self, (index >= 0) & (index <= len(self)), "there is no place {} in the pile", index)
        self.add(card)
        for place in range(len(self) - 1, index, -1):
            swap_slots(self, place, place - 1)

    def clear(self) -> None:
        resize(self, 0)

    def draw(self) -> int:
        """Take the top card."""
        length = len(self)
        require(self, length > 0, "the pile is empty. Test it first, with `if pile:`")
        resize(self, length - 1)
        return slot(self, length - 1)

    def take(self, index: int) -> int:
        """Take the card at `index`. The top card fills its place."""
        card = self[index]
        self[index] = slot(self, len(self) - 1)
        resize(self, len(self) - 1)
        return card

    def draw_blind(self, dice: Dice) -> int:
        """Take a card at random, as from a bag."""
        require(self, len(self) > 0, "the pile is empty. Test it first, with `if pile:`")
        return self.take(dice.below(len(self)))

    def remove(self, card: int) -> None:
        """Take out one such card, and keep the others in order."""
        for index in range(self.index(card), len(self) - 1):
            set_slot(self, index, slot(self, index + 1))
        resize(self, len(self) - 1)

    def move_to(self, other: "Pile") -> None:
        """Put all the cards on top of `other`, in the same order."""
        for index in range(len(self)):
            other.add(slot(self, index))
        resize(self, 0)

    def stock(self, table: Table) -> None:
        """Add every card of a component table, each as often as its `count` says."""
        for card in range(len(table)):
            for _ in range(table[card].count):
                self.add(card)

    def redeal(self, hands: PerSeat, seat: int, dice: Dice) -> None:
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
        present = spread = 0
        for card in self:
            present |= shl(1, card)
            spread |= card
        if 0 <= spread < 64 and popcount(present) == len(self):
            for index, card in enumerate(each_bit(present)):
                set_slot(self, index, card)
        else:
            self.sort()


class Legal(Pile):
    """The moves that may be made now."""

    def add_if(self, allowed: int, move: int) -> None:
        """`if allowed: legal.add(move)`, with no jump for the processor to guess wrongly."""
        length = len(self)
        require(self, length < capacity(self), "no room is left among its {} places", length)
        set_slot(self, length, move)
        resize(self, length + (allowed != 0))

    def add_bits(self, mask: int, first: int) -> None:
        """Add the move `first` + k for each bit k that is set in `mask`."""
        index = len(self)
        end = index + popcount(mask)
        require(self, end + 8 <= capacity(self), "no room is left among its {} places", index)
        while True:
            # Writing eight at a time, needed or not, spares the processor a guess at the loop's end.
            for ahead in range(8):
                set_slot(self, index + ahead, first + lowest(mask))
                mask = without_lowest(mask)
            index += 8
            if index >= end:
                break
        resize(self, end)
