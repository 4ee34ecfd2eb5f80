"""What a seat can see of a state, as a list of ways to read numbers from its bytes.

It follows from the declarations alone. The seats are turned so that the one that looks comes first, so every
seat has senses of the same names, and one network serves them all.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from sim import kit
from sim.engine.experiment import Experiment
from sim.kit import shapes, views
from sim.kit.mappings import Dict, Keyed
from sim.loading.visibility import Part, whole

# How a sense reads. Each fills some buckets: a number has one for above 0 and one for below; anything that is
# one of several kinds has a bucket for each kind.
NUMBER, FRACTION, BITS, KIND, COUNTS, TOP, TOTALS = range(7)
FRACTION_STEPS = 64  # A fraction is read in so many parts of 1.
WORD_BUCKETS, NUMBER_BUCKETS = 1024, 256  # Kinds beyond these share a bucket.
FIRST_ITEMS = 12  # So many items of a list are read one by one too.
_ENGINES = ("players", "in_turn", "ending", "winners", "events")  # These tell a mover nothing.

Guard = tuple[int, int]  # A sense is read only while the word at this offset is above this number.


@dataclass(frozen=True)
class Sense:
    name: str  # Such as "mats[next seat].discard: counts".
    how: int
    offset: int
    size: int = 8  # Of the value, in bytes.
    buckets: int = 2
    guards: tuple[Guard, ...] = ()
    count_at: int = 0  # For a pile: where its length is,
    stride: int = 0  # how far apart its items lie,
    values_at: int = 0  # and for a dict, where its values are.
    cards: Any = None  # The table whose cards its buckets stand for.
    kinds: tuple[str, ...] = ()  # Or the words that they stand for.
    within: str = ""  # The name of the length of the list of values that it is one item of.
    is_cell: bool = False  # Whether it is an item of an array that is no seat's.


def senses_of(experiment: Experiment, seat: int) -> tuple[Sense, ...]:
    game = experiment.game
    sizes: dict[Any, tuple[str, int]] = {}
    for name, rows in experiment.tables.items():
        sizes[name] = sizes[game.options[name].row] = (name, len(rows))
    return _senses(game.state_shape, experiment.players, seat, tuple(sizes.items()))


@lru_cache(maxsize=64)
def _senses(shape: shapes.Struct, players: int, seat: int, tables: tuple[Any, ...]) -> tuple[Sense, ...]:
    looking, found = _Looking(seat, players, dict(tables)), []
    found.append(Sense("question", KIND, shape.members["_question"][0], buckets=WORD_BUCKETS))
    for name, part in whole(shape).members().items():
        if name == "seat":
            found.append(Sense(name, KIND, part.offset, buckets=16))
        elif name == "eliminated":
            found.append(Sense(name, BITS, part.offset, buckets=64))
        elif name not in _ENGINES:
            found += looking.at(part, name, ())
    return tuple(found)


def seat_name(places_on: int) -> str:
    return ("own", "next seat")[places_on] if places_on < 2 else f"{places_on} seats on"


@dataclass(frozen=True)
class _Looking:
    seat: int
    players: int
    tables: Mapping[Any, tuple[str, int]]  # Each one's name and length, by its name and by its class of row.

    def at(self, part: Part, name: str, guards: tuple[Guard, ...]) -> Iterator[Sense]:
        if len(guards) > 2:
            return
        if not shapes.is_place(part.shape):
            if part.is_seen_by(self.seat):
                yield from self._value(part.shape, part.offset, name, guards)
        elif part.is_a(Keyed):
            yield from self._keyed(part, name, guards)
        elif part.is_a(kit.Record):
            for key, member in part.members().items():
                yield from self.at(member, f"{name}.{key}", guards)
        elif part.is_a(kit.PerSeat):
            for step in range(self.players):
                item = part.item((self.seat + step) % self.players)
                yield from self.at(item, f"{name}[{seat_name(step)}]", guards)
        elif part.is_a(kit.Pile):
            yield from self._pile(part, name, guards)
        else:
            for place in range(part.shape.capacity):
                senses = self.at(part.item(place), f"{name}[{place}]", guards)
                yield from (replace(each, is_cell=part.owner is None) for each in senses)

    def _value(self, shape: Any, offset: int, name: str, guards: tuple[Guard, ...]) -> Iterator[Sense]:
        if isinstance(shape, shapes.Bundle):
            for place, (at, item) in enumerate(shape.items):
                yield from self._value(item, offset + at, f"{name}.{place}", guards)
        elif isinstance(shape, shapes.Maybe):
            yield Sense(f"{name}: is set", NUMBER, offset, guards=guards)
            if len(guards) < 2:
                yield from self._value(shape.inner, offset + 8, name, (*guards, (offset, 0)))
        elif shape is shapes.LANES:
            for lane in range(8):
                yield from self._value(shapes.INT, offset + 8 * lane, f"{name}[{lane}]", guards)
        elif shape.table or shape.choices or shape.enum or shape.text is not None:
            yield self._of_kinds(shape, Sense(name, KIND, offset, guards=guards))
        else:
            yield Sense(name, FRACTION if shape.code == "d" else NUMBER, offset, shape.size, guards=guards)

    def _of_kinds(self, shape: shapes.Scalar, sense: Sense) -> Sense:
        members = views.members_of(shape.enum) if shape.enum else ()
        kinds = shape.choices or tuple(str(each.name) for each in members)
        table, count = self.tables.get(shape.table, (None, len(kinds)))
        buckets = WORD_BUCKETS if shape.text is not None else 1 << (count or NUMBER_BUCKETS - 1).bit_length()
        return replace(sense, size=shape.size, buckets=buckets, cards=table, kinds=kinds)

    def _pile(self, part: Part, name: str, guards: tuple[Guard, ...]) -> Iterator[Sense]:
        length, first, item = f"{name}: length", part.item(0), part.shape.item
        yield Sense(length, NUMBER, part.offset, guards=guards)
        holds_values = not shapes.is_place(item)
        if holds_values and first.is_seen_by(self.seat):
            for suffix, at, shape in _countable(item):
                for how, what in ((COUNTS, "counts"), (TOP, "top")):
                    sense = Sense(f"{name}{suffix}: {what}", how, first.offset + at, guards=guards)
                    yield self._of_kinds(shape, replace(sense, count_at=part.offset, stride=item.size))
        for place in range(min(FIRST_ITEMS, part.shape.capacity)):
            senses = self.at(part.item(place), f"{name}[{place}]", (*guards, (part.offset, place)))
            yield from (replace(each, within=length) if holds_values else each for each in senses)

    def _keyed(self, part: Part, name: str, guards: tuple[Guard, ...]) -> Iterator[Sense]:
        members = part.members()
        keys = members["all_keys"]
        if not part.is_a(Dict):
            yield from (each for each in self._pile(keys, name, guards) if each.how in (NUMBER, COUNTS))
        elif part.is_seen_by(self.seat):
            values, key = members["all_values"], keys.shape.item
            if isinstance(key, shapes.Scalar) and values.shape.item is shapes.INT:
                sense = Sense(name, TOTALS, keys.item(0).offset, guards=guards, count_at=keys.offset)
                yield self._of_kinds(key, replace(sense, stride=key.size, values_at=values.item(0).offset))
            else:
                yield from self._pile(keys, f"{name}.keys", guards)
                yield from self._pile(values, f"{name}.values", guards)


def _countable(shape: Any) -> list[tuple[str, int, shapes.Scalar]]:
    """The parts of an item whose kinds can be counted, each with the end of its name and its offset."""
    inner = [("", 0, shape)]
    if isinstance(shape, shapes.Bundle):
        inner = [(f".{place}", at, item) for place, (at, item) in enumerate(shape.items)]
    return [each for each in inner if isinstance(each[2], shapes.Scalar) and each[2].code != "d"]


def as_bits(sense: Sense) -> Sense:
    """A large number may be a set of places on a board."""
    return replace(sense, name=f"{sense.name}: bits", how=BITS, buckets=64)
