"""The entries of a state that an option indexes: `board[x][y]`, `owner[corner]`, or its count in a list.

On a shuffled board a place's name means nothing, and what lies there means everything. Like the features,
these follow from the declarations, and are only what the seat may see.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sim import kit
from sim.engine.experiment import Experiment
from sim.kit import layout, shapes, views
from sim.kit.codes import code_of
from sim.kit.mappings import Dict, Keyed
from sim.kit.primitives import word
from sim.kit.words import code_of_word
from sim.learning import tables
from sim.learning.encoder import bits_at, mask_of
from sim.learning.features import seat_name
from sim.learning.readings import MOST_PARTS
from sim.loading.visibility import Part, whole

# An option may be a place in a row or in a grid, a key of a dict, or an item of a list or a set.
BY_PLACE, BY_TWO_PLACES, BY_KEY, BY_ITEM = range(4)
# What an entry holds. A plain number may be an amount or a seat, so it is read both ways.
A_KIND, A_SEAT, AN_AMOUNT, A_NUMBER = range(4)
MOST_ENTRIES, MOST_VALUES = 48, 4  # For a whole state, and for one item that is a record or a tuple.
NOWHERE = -1


class Entry(NamedTuple):
    """A way to look an option up, with the fields of an `EntryReader`."""

    name: str
    how: int
    count_at: int  # The offset of the container's length, or NOWHERE if it is always `room`.
    room: int
    first: int  # The offset of its first item or, in a dict, of its first value.
    stride: int
    inner_counted: int = 0  # These three are of a grid's rows. If they are counted, each begins so.
    inner_room: int = 0
    inner_stride: int = 0
    value_at: int = 0  # This and the next are offsets within an item.
    set_at: int = NOWHERE  # If the value may be None, the word that says that it is not.
    value_mask: int = 0
    holds: int = AN_AMOUNT
    keys_at: int = 0
    key_stride: int = 0
    key_mask: int = 0
    key_words: int = 1  # A key that is a tuple of whole numbers has several.
    codes: tuple[int, ...] = ()  # If a key is stored as a place among some kinds, the code of each kind.


class EntryReader(kit.Record):
    name: int
    how: int
    count_at: int
    room: int
    first: int
    stride: int
    inner_counted: int
    inner_room: int
    inner_stride: int
    value_at: int
    set_at: int
    value_mask: int
    holds: int
    keys_at: int
    key_stride: int
    key_mask: int
    key_words: int
    codes_at: int  # Its place in `Entries.codes`, or NOWHERE.


class Entries(kit.Record):
    readers: Any = tables.many(EntryReader)  # Each seat has `count` of them, with the same names.
    count: int
    codes: Any = tables.NUMBERS

    def look_up(self, reader: EntryReader, state: Any, parts: kit.Pile, part: int) -> tuple[bool, int]:
        """Whether the parts of an option, from this one on, index an entry; and what that entry holds."""
        length = reader.room if reader.count_at == NOWHERE else word(state, reader.count_at)
        place, matches = parts[part], 0
        if reader.how >= BY_KEY:
            for item in range(length if part + reader.key_words <= len(parts) else 0):
                if self._is_key(reader, state, reader.keys_at + item * reader.key_stride, parts, part):
                    place, matches = item, matches + 1
            if reader.how == BY_ITEM or not matches:
                return matches > 0, matches
        if not 0 <= place < length:
            return False, 0
        at = reader.first + place * reader.stride
        if reader.how == BY_TWO_PLACES:
            length = word(state, at) if reader.inner_counted else reader.inner_room
            if part + 1 == len(parts) or not 0 <= parts[part + 1] < length:
                return False, 0
            at += reader.inner_counted + parts[part + 1] * reader.inner_stride
        if reader.set_at != NOWHERE and not word(state, at + reader.set_at):
            return True, NOWHERE
        return True, bits_at(state, at + reader.value_at, reader.value_mask)

    def _is_key(self, reader: EntryReader, state: Any, at: int, parts: kit.Pile, part: int) -> bool:
        for number in range(reader.key_words):
            key = bits_at(state, at + 8 * number, reader.key_mask)
            if (key if reader.codes_at == NOWHERE else self.codes[reader.codes_at + key]) != parts[
                part + number
            ]:
                return False
        return True


def fill_entries(entries: Entries, experiment: Experiment, names: Sequence[str]) -> None:
    readers: list[tuple[int, ...]] = []
    codes: list[int] = []
    for seat in range(experiment.players if names else 0):
        own = {entry.name: entry for entry in entries_of(experiment, seat)}
        for entry in map(own.__getitem__, names):
            readers.append((code_of_word(entry.name), *entry[1:-1], len(codes) if entry.codes else NOWHERE))
            codes += entry.codes
    entries.readers, entries.count = tables.records_of(EntryReader, readers), len(names)
    entries.codes = tables.numbers_of(codes)


def entries_of(experiment: Experiment, seat: int) -> tuple[Entry, ...]:
    return _entries(experiment.game.state_shape, experiment.players, seat)


@lru_cache(maxsize=64)
def _entries(shape: shapes.Struct, players: int, seat: int) -> tuple[Entry, ...]:
    def within(part: Part, name: str) -> Iterator[Entry]:
        if part.is_a(Keyed):
            yield from _of_keyed(part, name, seat)
        elif part.is_a(kit.Record):
            for key, member in part.members().items():
                yield from within(member, f"{name}.{key}")
        elif part.is_a(kit.PerSeat):
            for step in range(players):
                yield from within(part.item((seat + step) % players), f"{name}[{seat_name(step)}]")
        elif shapes.is_place(part.shape):
            yield from _of_sequence(part, name, seat)

    members = whole(shape).members()
    own = [name for name in members if name not in layout.fields_of(kit.State)]
    return tuple(entry for name in own for entry in within(members[name], name))


def _of_sequence(part: Part, name: str, seat: int) -> Iterator[Entry]:
    shape, item = part.shape, part.item(0)
    count_at = part.offset if shape.start else NOWHERE
    row = Entry(f"{name}: at", BY_PLACE, count_at, shape.capacity, item.offset, item.shape.size)
    if shape.start and item.is_seen_by(seat):
        yield from _with_keys(row._replace(name=f"{name}: has", how=BY_ITEM), item)
    yield from _with_values(row, item, seat)
    if isinstance(item.shape, shapes.Series) and not item.is_a(kit.PerSeat):
        inner = item.shape
        grid = row._replace(name=f"{name}: at two", how=BY_TWO_PLACES, inner_counted=inner.start)
        grid = grid._replace(inner_room=inner.capacity, inner_stride=inner.item.size)
        yield from _with_values(grid, item.item(0), seat)


def _of_keyed(part: Part, name: str, seat: int) -> Iterator[Entry]:
    if not part.is_seen_by(seat):
        return
    keys = part.members()["all_keys"]
    entry = Entry(f"{name}: has", BY_ITEM, keys.offset, 0, 0, 0)
    for keyed in _with_keys(entry, keys.item(0)):
        if not part.is_a(Dict):
            yield keyed
            continue
        value = part.members()["all_values"].item(0)
        keyed = keyed._replace(name=f"{name}: for", how=BY_KEY, first=value.offset, stride=value.shape.size)
        yield from _with_values(keyed, value, seat)


def _with_keys(entry: Entry, key: Part) -> Iterator[Entry]:
    """The entry, if a part of an option can be compared with such a key."""
    shape, entry = key.shape, entry._replace(keys_at=key.offset, key_stride=key.shape.size)
    if isinstance(shape, shapes.Scalar) and shape.code != "d":
        kinds = views.members_of(shape.enum) if shape.enum else shape.choices
        yield entry._replace(key_mask=mask_of(shape.size), codes=tuple(map(code_of, kinds)))
    elif isinstance(shape, shapes.Bundle) and 0 < len(shape.items) <= MOST_PARTS:
        if all(item in (shapes.INT, shapes.SEAT) for _, item in shape.items):
            yield entry._replace(key_mask=-1, key_words=len(shape.items))


def _with_values(entry: Entry, item: Part, seat: int) -> Iterator[Entry]:
    for suffix, at, set_at, shape in list(_values_in(item, item.offset, seat))[:MOST_VALUES]:
        is_kind = shape.table or shape.is_coded or shape.size == 1
        holds = A_SEAT if shape is shapes.SEAT else A_KIND if is_kind else A_NUMBER
        yield entry._replace(
            name=entry.name + suffix,
            value_at=at,
            set_at=set_at,
            value_mask=mask_of(shape.size),
            holds=AN_AMOUNT if suffix.endswith(" length") else holds,
        )


def _values_in(part: Part, start: int, seat: int) -> Iterator[tuple[str, int, int, Any]]:
    """Each whole number in an item: the end of its name, its offset, that of any flag, and its shape."""
    at, shape = part.offset - start, part.shape
    if part.is_a(kit.Pile):
        yield " length", at, NOWHERE, shapes.INT
    elif part.is_a(kit.Record) and not part.is_a(Keyed):
        for key, member in part.members().items():
            yield from ((f" {key}{suffix}", *rest) for suffix, *rest in _values_in(member, start, seat))  # type: ignore[misc]
    elif part.is_seen_by(seat):
        set_at = at if isinstance(shape, shapes.Maybe) else NOWHERE
        if isinstance(shape, shapes.Maybe):
            at, shape = at + 8, shape.inner
        inner = list(enumerate(shape.items)) if isinstance(shape, shapes.Bundle) else [("", (0, shape))]
        for place, (offset, value) in inner:
            if isinstance(value, shapes.Scalar) and value.code != "d":
                yield f" {place}".rstrip(), at + offset, set_at, value
