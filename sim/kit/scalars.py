"""Whole numbers that stand for something: one of some words, a card, or a seat."""

import operator
from typing import TYPE_CHECKING, Any

from sim.system.interning import interned
from sim.text import names


class Choice(int):
    """One of a fixed list of words. It equals its word and prints as it, and is its place in the list."""

    among: tuple[str, ...]

    def __repr__(self) -> str:
        return self.among[self]

    def __format__(self, spec: str) -> str:
        return format(repr(self), spec)

    def __hash__(self) -> int:
        return hash(self.among[self])

    def __eq__(self, other: object) -> bool:
        if type(other) is str and other in self.among:
            return self.among[self] == other
        if isinstance(other, Choice):
            return self.among[self] == other.among[other]
        return int(self) == (place(other, self.among) if isinstance(other, str) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def place(word: Any, among: tuple[str, ...]) -> int:
    """The number of a choice that is given as a word, or as that number already."""
    word = repr(word) if isinstance(word, Choice) else word
    if not isinstance(word, str):
        return operator.index(word)
    if word not in among:
        raise ValueError(f"{word!r} is not one of {names.listed(among)}")
    return among.index(word)


@interned
def choices(among: tuple[str, ...]) -> tuple[Choice, ...]:
    made = tuple(Choice(number) for number in range(len(among)))
    for choice in made:
        choice.among = among
    return made


class SeatNumber(int):
    """A seat. It is a whole number from 0 in play, and replays and the names of moves show it from 1."""

    __slots__ = ()


if TYPE_CHECKING:  # Any whole number may be stored where a seat is declared.
    Seat = int
else:
    Seat = SeatNumber


class Card(int):
    """The number of a row of a component table. It has that row's columns too: `card.cost`."""

    _row: Any
    _label: str  # What replays and moves call it.

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._row, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._row, name, value)  # The row says why it cannot be changed.


class Cards(dict[int, Card]):
    """A table's cards by number. A game may mark an empty place with another number, which stays as it is."""

    def __missing__(self, number: int) -> int:
        return number


def cards_of(table: Any, labels: list[str]) -> Cards:
    cards = Cards()
    for number, (row, label) in enumerate(zip(table, labels, strict=True)):
        cards[number] = Card(number)
        columns = {column: getattr(row, column) for column in row._shape.members}
        vars(cards[number]).update(columns, _row=row, _label=label)
    return cards
