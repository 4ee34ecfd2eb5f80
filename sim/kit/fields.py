"""Declaring the fields of a state: arrays, piles, hands and events, and who can see them."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from sim.errors import GameError
from sim.kit.sequences import Array, PerSeat, Pile
from sim.kit.shapes import Shape, scalar
from sim.kit.views import Declaration

Sight = Literal["all", "owner", "nobody"]
_CODES = {8: "B", 16: "h", 64: "q"}


@dataclass(frozen=True, eq=False)
class Field(Declaration):
    """`of` is a type, a shape or another field; None leaves it to the annotation.

    With a `cls`, the field is `length` of those.
    """

    of: Any = int
    cls: type | None = None
    length: int = 0
    start: Any = None
    seen_by: Sight = "all"  # Everyone can count a pile, even one whose cards they cannot see.
    table: str = ""  # The component table whose cards a pile holds.
    meaning: str = ""
    room: int = 0  # For a list, a dict or a set, if not the usual.


def _sight(hidden: bool, private: bool) -> Sight:
    if hidden:
        return "nobody"
    return "owner" if private else "all"


def array(*lengths: int, of: Any = int, start: Any = 0, hidden: bool = False) -> Any:
    """A track, or with two lengths a grid, of `int`, `float`, `bool`, records or piles."""
    if not lengths or not all(isinstance(length, int) and length > 0 for length in lengths):
        raise GameError("an array needs its size as whole numbers, such as kit.array(7, 6)")
    field = Field(of, Array, lengths[-1], start or None)
    for length in reversed(lengths[:-1]):
        field = Field(field, Array, length)
    return replace(field, seen_by=_sight(hidden, False))


def per_seat(of: Any = int, *, start: Any = 0, private: bool = False) -> Any:
    """Something for each seat. If it is `private`, each seat sees only its own."""
    return Field(of, PerSeat, start=start or None, seen_by=_sight(False, private))


def pile(most: int, *, of: str = "", hidden: bool = False, bits: int = 64, private: bool = False) -> Any:
    """Room for `most` cards. `of` names the component table that they come from, if there is one."""
    if not isinstance(most, int) or most < 1 or bits not in _CODES or not isinstance(of, str):
        raise GameError("a pile needs the most cards that it may hold, such as kit.pile(52)")
    card: Shape = scalar("h", table=of) if of else scalar(_CODES[bits])
    return Field(card, Pile, most, seen_by=_sight(hidden, private), table=of)


def hands(most: int, *, of: str = "") -> Any:
    """A pile for each seat, whose cards only that seat sees."""
    return replace(per_seat(pile(most, of=of), private=True), table=of)


def hidden(of: Any = None, *, start: Any = 0) -> Any:
    """A field that no seat sees. It is what its annotation says, or `of`, or else a whole number."""
    return Field(of, start=start or None, seen_by="nobody")


def private(of: Any = None, *, start: Any = 0) -> Any:
    """A field of a player's record that only that player sees."""
    return Field(of, start=start or None, seen_by="owner")


def room(most: int, *, hidden: bool = False, private: bool = False) -> Any:
    """Room for `most` items, in a field whose annotation is a list, a dict or a set."""
    if not isinstance(most, int) or most < 1:
        raise GameError("room is for the most items that a list may hold, such as kit.room(1000)")
    return Field(None, room=most, seen_by=_sight(hidden, private))


def choice(*words: str) -> Any:
    """One of these words, such as the phase of a turn. It starts as the first."""
    return Field(scalar("q", words))


def event(meaning: str = "") -> Any:
    """Something to count, with `state.events.name += 1`."""
    return Field(meaning=meaning)
