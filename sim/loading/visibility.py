"""Which seat may see which part of a state. This is the one reading of what its fields declare.

| declared | is seen by |
|---|---|
| `hidden` | Nobody. |
| `kit.per_seat(private=True)`, `kit.hands` | Each seat sees its own item. |
| `private`, anywhere else | The seat whose item of a `kit.per_seat` it lies in. |
| `state.events` | Nobody. They are the designer's counts, and may tell of a secret such as a bluff. |

Anyone can count any pile, list or set, unless it lies in a dict that they cannot see.
An object is seen by a seat if any path to it is open to that seat. Its own `private` attributes are seen by
the seat from whose item the shortest of those paths leads.
Secret roles are private, and so is `roles_seen`, which holds what a seat knows of the others'.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from sim import kit
from sim.errors import GameError
from sim.kit import layout, shapes
from sim.kit.fields import Field
from sim.kit.mappings import Dict, Keyed, Set
from sim.kit.objects import sights_of

EVERYONE, NOBODY = -1, 0


@dataclass(frozen=True)
class Part:
    """A value, a record or a sequence, at its place in the state."""

    path: tuple[str | int, ...]  # Such as ("mats", 1, "hand").
    shape: Any
    field: Field
    offset: int
    owner: int | None = None  # The seat whose item of a `per_seat` it lies in.
    seen_by: int = EVERYONE  # Bit k is set if seat k sees it.

    def is_seen_by(self, seat: int | None) -> bool:
        """Seat None sees all."""
        return seat is None or self.seen_by >> seat & 1 == 1

    def is_a(self, cls: Any) -> bool:
        return shapes.is_place(self.shape) and issubclass(self.shape.cls, cls)

    def members(self) -> dict[str, "Part"]:
        """The fields of a record."""
        return _members(self)

    def item(self, place: int) -> "Part":
        """An item of an array or a pile."""
        return _item(self, place)

    def value_in(self, state: Any) -> Any:
        for key in self.path:
            state = getattr(state, key) if isinstance(key, str) else state[key]
        return state


def _unwrapped(field: Field) -> list[Field]:
    """A field such as `kit.hidden(kit.pile(5))` says two things of one place."""
    return [field, *(_unwrapped(field.of) if field.cls is None and isinstance(field.of, Field) else ())]


def annotation_of(part: Part) -> Any:
    """The type that a `Boxed` part was declared with."""
    return getattr(_unwrapped(part.field)[-1], "annotation", None)


def _declared(part: Part) -> Part:
    """The part, less the seats from which its own field hides it."""
    sights = {field.seen_by for field in _unwrapped(part.field)}
    if "nobody" in sights or part.path == ("events",):
        return replace(part, seen_by=NOBODY)
    if "owner" not in sights or part.is_a(kit.PerSeat):
        return part
    if part.owner is None:
        name = ".".join(key for key in part.path if isinstance(key, str) and key != "all_values")
        raise GameError(
            f"State.{name} is private, but belongs to no seat. Put it in a kit.per_seat(...), or hide it"
        )
    return replace(part, seen_by=part.seen_by & 1 << part.owner)


@lru_cache(maxsize=4096)
def _members(part: Part) -> dict[str, Part]:
    members = {}
    for name, field in layout.fields_of(part.shape.cls).items():
        offset, shape = part.shape.members[name]
        inner = Part((*part.path, name), shape, field, part.offset + offset, part.owner, part.seen_by)
        members[name] = _declared(inner)
    return members


@lru_cache(maxsize=4096)
def _item(part: Part, place: int) -> Part:
    field = _unwrapped(part.field)[-1]
    seen_by, owner = part.seen_by, part.owner
    if part.shape.cls is kit.PerSeat:
        owner = place
        if any(field.seen_by == "owner" for field in _unwrapped(part.field)):
            seen_by &= 1 << place
    offset = part.offset + part.shape.start + place * part.shape.item.size
    inner = field.of if isinstance(field.of, Field) else Field()
    return _declared(Part((*part.path, place), part.shape.item, inner, offset, owner, seen_by))


@lru_cache(maxsize=64)
def whole(shape: shapes.Struct) -> Part:
    """A state of this shape."""
    return Part((), shape, Field(), 0)


def parts_of(shape: shapes.Struct, players: int) -> list[Part]:
    """All that lies at a fixed place: each value, and each pile, list, dict and set, but not their items."""

    def within(part: Part) -> Iterator[Part]:
        if not shapes.is_place(part.shape) or part.is_a(kit.Pile | Keyed):
            yield part
        elif part.is_a(kit.Record):
            for member in part.members().values():
                yield from within(member)
        else:
            for place in range(players if part.is_a(kit.PerSeat) else part.shape.capacity):
                yield from within(part.item(place))

    return list(within(whole(shape)))


def boxes_of(shape: shapes.Struct, players: int) -> list[Part]:
    """The `Boxed` parts. Those of the seats come first, so that an object that they hold is theirs."""
    boxes = [part for part in parts_of(shape, players) if isinstance(part.shape, shapes.Boxed)]
    return sorted(boxes, key=lambda part: part.owner is None)


def path_to(whole_shape: Any, offset: int, shape: shapes.Shape) -> tuple[str | int, ...]:
    """The path to the record or the sequence of this shape that lies at this offset."""
    if whole_shape is shape:
        return ()
    if isinstance(whole_shape, shapes.Series):
        place, rest = divmod(offset - whole_shape.start, whole_shape.item.size)
        return place, *path_to(whole_shape.item, rest, shape)
    name, (start, inner) = [member for member in whole_shape.members.items() if member[1][0] <= offset][-1]
    return name, *path_to(inner, offset - start, shape)


def _first_of_each(part: Part) -> Iterator[Part]:
    yield part
    if shapes.is_place(part.shape):
        for inner in part.members().values() if part.is_a(kit.Record) else [part.item(0)]:
            yield from _first_of_each(inner)


def refuse_ownerless(shape: shapes.Struct, classes: Iterable[type]) -> None:
    """Raise `GameError` if something is private that no seat owns. `classes` are those of its objects."""
    parts = list(_first_of_each(whole(shape)))
    if any(isinstance(part.shape, shapes.Boxed) and part.owner is not None for part in parts):
        return
    flat = {getattr(getattr(part.shape, "cls", None), "_dataclass", None) for part in parts}
    for cls in (cls for cls in classes if cls not in flat):
        for name in (name for name, sight in sights_of(cls).items() if sight == "owner"):
            raise GameError(
                f"{cls.__name__}.{name} is private, but belongs to no seat. "
                f"Declare the seats' objects with kit.per_seat({cls.__name__}), or hide it"
            )


def visible_bytes(state: Any, seat: int) -> Iterator[tuple[int, int, int]]:
    """Each run of bytes that `seat` can see: its offset, its size, and for cards where their count is."""
    for name in ("_between_turns", "_question"):
        yield state._shape.members[name][0], 8, 0
    for part in parts_of(state._shape, state.players):
        yield from _runs(part, seat)


def _runs(part: Part, seat: int) -> Iterator[tuple[int, int, int]]:
    at, shape = part.offset, part.shape
    if isinstance(shape, shapes.Boxed):  # A digest of the objects is compared in place of their bytes.
        return
    if part.is_a(Set) or (part.is_a(Dict) and part.is_seen_by(seat)):
        for name, member in part.members().items():
            yield from _runs(member, seat) if name not in ("places", "table") else ()
    elif part.is_a(kit.Pile):
        yield at, 8, 0
        if all(item.is_seen_by(seat) for item in _first_of_each(part)):
            yield at + shape.start, shape.item.size, at
    elif part.is_seen_by(seat) and isinstance(shape, shapes.Maybe):
        yield from ((at, 8, 0), (at + 8, shape.inner.size, at))
    elif part.is_seen_by(seat):
        yield at, shape.size, 0
