"""The features of a state that a seat can see. Each is a way to read numbers from the state's bytes.

They follow from the declarations alone. The seats are rotated so that the one that looks comes first. Every
seat then has features of the same names, and one network serves them all.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from sim import kit
from sim.engine.experiment import Experiment
from sim.kit import shapes, views
from sim.kit.mappings import Dict, Keyed
from sim.learning.readings import tracks_read
from sim.loading.visibility import Part, whole

# These are the ways to read a feature. Each fills some buckets. A number has one for above 0 and one for
# below, and a categorical value is encoded one-hot.
NUMBER, FRACTION, BITS, KIND, COUNTS, TOP, TOTALS = range(7)
OWNED = 7  # The keys of a dict for which the value is a given seat.
TRACK, FACTS = 8, 9  # These two are not in the state's bytes. See `Readings`.
SEAT_BUCKETS, FACT_BUCKETS = 16, 4096
FRACTION_STEPS = 64  # A float is multiplied by this, and then read as an integer.
WORD_BUCKETS, NUMBER_BUCKETS = 1024, 256  # Kinds beyond these share a bucket.
FIRST_ITEMS = 12  # So many items of a list are read one by one too.
_BOOKKEEPING = ("players", "in_turn", "ending", "winners", "events")  # These tell a mover nothing.

Guard = tuple[int, int]  # A feature is read only while the word at this offset is above this number.


@dataclass(frozen=True)
class Feature:
    name: str  # Such as "mats[next seat].discard: counts".
    how: int
    offset: int
    size: int = 8  # The size of the value, in bytes.
    buckets: int = 2
    guards: tuple[Guard, ...] = ()
    count_at: int = 0  # The offset of a pile's length.
    stride: int = 0  # The bytes from one item of a pile to the next.
    values_at: int = 0  # The offset of a dict's values.
    cards: Any = None  # The table whose cards its buckets stand for.
    kinds: tuple[str, ...] = ()  # The words that its buckets stand for, if they are not cards.
    within: str = ""  # If it is one item of a list, this names the feature for that list's length.
    is_cell: bool = False  # Whether it is an item of an array that is no seat's.
    is_seat: bool = False  # Whether its values were declared to be seats.
    is_turned: bool = False  # Whether its buckets are seats, counted on from the seat that looks.
    owner: int = 0  # The seat whose keys are `OWNED`.


def features_of(experiment: Experiment, seat: int) -> tuple[Feature, ...]:
    game = experiment.game
    sizes: dict[Any, tuple[str, int]] = {}
    for name, rows in experiment.tables.items():
        sizes[name] = sizes[game.options[name].row] = (name, len(rows))
    players = experiment.players
    tracks = (
        Feature(
            f"{track.key}[{seat_name(step)}]: track", TRACK, 8 * (place * players + (seat + step) % players)
        )
        for place, track in enumerate(tracks_read(game))
        for step in range(players)
    )
    objects = [Feature("objects: facts", FACTS, 0, buckets=FACT_BUCKETS)] if game.catalog else []
    return (*tracks, *_features(game.state_shape, players, seat, tuple(sizes.items())), *objects)


@lru_cache(maxsize=64)
def _features(shape: shapes.Struct, players: int, seat: int, tables: tuple[Any, ...]) -> tuple[Feature, ...]:
    lister, features = _FeatureLister(seat, players, dict(tables)), []
    features.append(Feature("question", KIND, shape.members["_question"][0], buckets=WORD_BUCKETS))
    for name, part in whole(shape).members().items():
        if name == "seat":
            features.append(Feature(name, KIND, part.offset, buckets=16))
        elif name == "eliminated":
            features.append(Feature(name, BITS, part.offset, buckets=64))
        elif name not in _BOOKKEEPING:
            own = list(lister.at(part, name, ()))
            features += own
            features += (_as_seat(feature) for feature in own if _may_be_a_seat(feature, part))
    return tuple(features)


def _may_be_a_seat(feature: Feature, field: Part) -> bool:
    """A number of the whole table's may hold a seat without saying so. The survey looks at its values."""
    is_whole_field = feature.name == field.path[0] != "turn" and feature.how == NUMBER and feature.size == 8
    return feature.is_seat or is_whole_field


def _as_seat(feature: Feature) -> Feature:
    how = KIND if feature.how == NUMBER else feature.how
    return replace(feature, name=f"{feature.name}: seat", how=how, buckets=SEAT_BUCKETS, is_turned=True)


def seat_name(places_on: int) -> str:
    return ("own", "next seat")[places_on] if places_on < 2 else f"{places_on} seats on"


@dataclass(frozen=True)
class _FeatureLister:
    seat: int
    players: int
    tables: Mapping[Any, tuple[str, int]]  # Each table's name and length, by its name or its class of row.

    def at(self, part: Part, name: str, guards: tuple[Guard, ...]) -> Iterator[Feature]:
        if len(guards) > 2:
            return
        if isinstance(part.shape, shapes.Boxed):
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
                features = self.at(part.item(place), f"{name}[{place}]", guards)
                yield from (replace(feature, is_cell=part.owner is None) for feature in features)

    def _value(self, shape: Any, offset: int, name: str, guards: tuple[Guard, ...]) -> Iterator[Feature]:
        if isinstance(shape, shapes.Bundle):
            for place, (at, item) in enumerate(shape.items):
                yield from self._value(item, offset + at, f"{name}.{place}", guards)
        elif isinstance(shape, shapes.Maybe):
            yield Feature(f"{name}: is set", NUMBER, offset, guards=guards)
            if len(guards) < 2:
                yield from self._value(shape.inner, offset + 8, name, (*guards, (offset, 0)))
        elif shape is shapes.LANES:
            for lane in range(8):
                yield from self._value(shapes.INT, offset + 8 * lane, f"{name}[{lane}]", guards)
        elif shape.table or shape.choices or shape.enum or shape.text is not None:
            yield self._of_kinds(shape, Feature(name, KIND, offset, guards=guards))
        else:
            how = FRACTION if shape.code == "d" else NUMBER
            yield Feature(name, how, offset, shape.size, guards=guards, is_seat=shape is shapes.SEAT)

    def _of_kinds(self, shape: shapes.Scalar, feature: Feature) -> Feature:
        members = views.members_of(shape.enum) if shape.enum else ()
        kinds = shape.choices or tuple(str(each.name) for each in members)
        table, count = self.tables.get(shape.table, (None, len(kinds)))
        buckets = WORD_BUCKETS if shape.text is not None else 1 << (count or NUMBER_BUCKETS - 1).bit_length()
        return replace(
            feature, size=shape.size, buckets=buckets, cards=table, kinds=kinds, is_seat=shape is shapes.SEAT
        )

    def _pile(self, part: Part, name: str, guards: tuple[Guard, ...]) -> Iterator[Feature]:
        length, first, item = f"{name}: length", part.item(0), part.shape.item
        yield Feature(length, NUMBER, part.offset, guards=guards)
        holds_values = not shapes.is_place(item)
        if holds_values and first.is_seen_by(self.seat):
            for suffix, at, shape in _countable(item):
                for how, what in ((COUNTS, "counts"), (TOP, "top")):
                    feature = Feature(f"{name}{suffix}: {what}", how, first.offset + at, guards=guards)
                    yield self._of_kinds(shape, replace(feature, count_at=part.offset, stride=item.size))
        for place in range(min(FIRST_ITEMS, part.shape.capacity)):
            features = self.at(part.item(place), f"{name}[{place}]", (*guards, (part.offset, place)))
            yield from (replace(inner, within=length) if holds_values else inner for inner in features)

    def _keyed(self, part: Part, name: str, guards: tuple[Guard, ...]) -> Iterator[Feature]:
        members = part.members()
        keys = members["all_keys"]
        if not part.is_a(Dict):
            yield from (
                feature for feature in self._pile(keys, name, guards) if feature.how in (NUMBER, COUNTS)
            )
        elif part.is_seen_by(self.seat):
            values, key = members["all_values"], keys.shape.item
            if isinstance(key, shapes.Scalar) and values.shape.item is shapes.INT:
                feature = Feature(name, TOTALS, keys.item(0).offset, guards=guards, count_at=keys.offset)
                yield self._of_kinds(key, replace(feature, stride=key.size, values_at=values.item(0).offset))
            else:
                yield from self._pile(keys, f"{name}.keys", guards)
                yield from self._pile(values, f"{name}.values", guards)
                if values.shape.item is shapes.SEAT:
                    yield from self._owned(keys, values, name, guards)

    def _owned(self, keys: Part, values: Part, name: str, guards: tuple[Guard, ...]) -> Iterator[Feature]:
        for suffix, at, shape in _countable(keys.shape.item):
            for step in range(self.players):
                feature = Feature(
                    f"{name}{suffix}: held by {seat_name(step)}", OWNED, keys.item(0).offset + at,
                    guards=guards, count_at=keys.offset, stride=keys.shape.item.size,
                    values_at=values.item(0).offset, owner=(self.seat + step) % self.players,
                )  # fmt: skip
                yield self._of_kinds(shape, feature)


def _countable(shape: Any) -> list[tuple[str, int, shapes.Scalar]]:
    """The parts of an item whose kinds can be counted, each with the end of its name and its offset."""
    inner = [("", 0, shape)]
    if isinstance(shape, shapes.Bundle):
        inner = [(f".{place}", at, item) for place, (at, item) in enumerate(shape.items)]
    return [part for part in inner if isinstance(part[2], shapes.Scalar) and part[2].code != "d"]


def as_bits(feature: Feature) -> Feature:
    """A large number may be a set of places on a board."""
    return replace(feature, name=f"{feature.name}: bits", how=BITS, buckets=64)
