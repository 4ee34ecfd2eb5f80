"""What a seat sees of a state, as a vector of one length. `sim.loading.visibility` decides what that is."""

import enum
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.engine.observation import HIDDEN, Fields, Held, path_text, some_seen
from sim.kit import asking, shapes
from sim.kit.codes import name_of
from sim.loading import visibility
from sim.loading.game import Game

ORDERED_ITEMS = 16  # So many items of a list are read one by one. All of them are counted by kind.
WIDE = 2**20  # An integer that ever reaches this is taken for a set of places, and is read bit by bit.
SPARE_SLOTS = 32  # Features that no sampled game had share these, by a hash of their names.
LARGEST = float(np.finfo(np.float32).max)
_LEFT_OUT = ("seat", "players", "in_turn", "events")

Features = dict[str, Any]  # Numbers by name. A feature that is absent is 0.


class Vectoriser:
    """Fields that are only numbers at fixed places are read from the state's bytes, all at once.

    The others, such as piles, words and objects, are walked for features, and each feature that the
    `samples` have gets a place of its own.
    """

    def __init__(self, game: Game, samples: Sequence[Any]) -> None:
        self._asks, seats = game.asks, range(samples[0].players)
        unwanted = (*_LEFT_OUT, *(() if game.roles else ("role",)))
        parts = [
            part for part in visibility.parts_of(game.state_shape, len(seats)) if part.path[0] not in unwanted
        ]
        self._walked = list(dict.fromkeys(str(part.path[0]) for part in parts if not _is_number(part.shape)))
        numbers = [part for part in parts if part.path[0] not in self._walked and part.seen_by]
        words = np.array([np.frombuffer(state._memory.words, np.int64) for state in samples])
        has_bits = np.asarray(((words >= WIDE) | (words <= -WIDE)).any(axis=0))
        self.names: list[str] = []
        # For each seat and kind of number: the places in the vector, and those in the state.
        self._reads: list[dict[str, tuple[list[int], list[int]]]] = [{} for _ in seats]
        for part in numbers:
            self._place(part, seats, bool(has_bits[part.offset // 8]))
        # Whether each feature is wide.
        met = {f"{name}={seat + 1}": False for name in ("me", "mover") for seat in seats}
        for state in samples:
            for seat in seats:
                for name, value in self._features(state, seat).items():
                    met[name] = met.get(name, False) or (type(value) is int and abs(value) >= WIDE)
        self._places, self._wide = {}, {name for name in met if met[name]}
        for name in sorted(met):
            self._places[name] = len(self.names)
            self.names += _bit_names(name) if met[name] else [name]
        self._first_spare = len(self.names)
        self.names += [f"other {number}" for number in range(SPARE_SLOTS if self._walked or game.asks else 0)]
        self._arrays = [
            {code: tuple(map(np.array, pair)) for code, pair in own.items()} for own in self._reads
        ]

    def _place(self, part: visibility.Part, seats: range, has_bits: bool) -> None:
        name, first = path_text(part.path), len(self.names)
        if part.shape is shapes.LANES or (part.shape is shapes.INT and has_bits):
            code, sources = "bits", range(8 * part.offset, 8 * (part.offset + part.shape.size))
            self.names += _bit_names(name, len(sources))
        else:
            code, sources = part.shape.code, range(place := part.offset // part.shape.size, place + 1)
            self.names.append(name)
        for seat in filter(part.is_seen_by, seats):
            targets, own_sources = self._reads[seat].setdefault(code, ([], []))
            targets += range(first, len(self.names))
            own_sources += sources

    def _features(self, state: Any, seat: int) -> Features:
        features = {f"me={seat + 1}": 1}
        if not state.ending and (state.seat == seat or not state._secret):
            features[f"mover={state.seat + 1}"] = 1  # Who is asked in secret may give a role away.
        if self._asks and state.seat == seat and not state.ending:
            features[f"question={asking.waiting(state).question}"] = 1
        for name, value in some_seen(state, seat, self._walked).items() if self._walked else ():
            _add(features, name, value)
        return features

    def vector(self, state: Any, seat: int) -> np.ndarray:
        vector, data = np.zeros(len(self.names), np.float32), state._memory.bytes
        for code, (targets, sources) in self._arrays[seat].items():
            numbers = np.unpackbits(data, bitorder="little") if code == "bits" else data.view(code)
            vector[targets] = numbers[sources].clip(-LARGEST, LARGEST) if code == "d" else numbers[sources]
        for name, value in self._features(state, seat).items():
            if name in self._wide:
                pattern = np.frombuffer((int(value) % 2**64).to_bytes(8, "little"), np.uint8)
                vector[self._places[name] :][:64] = np.unpackbits(pattern, bitorder="little")
            elif name in self._places:
                vector[self._places[name]] = max(-LARGEST, min(value, LARGEST))
            else:
                vector[self._first_spare + zlib.crc32(name.encode()) % SPARE_SLOTS] += max(
                    -WIDE, min(value, WIDE)
                )
        return vector


def _is_number(shape: shapes.Shape) -> bool:
    return shape in (shapes.INT, shapes.FLOAT, shapes.BOOL, shapes.LANES)


def _bit_names(name: str, bits: int = 64) -> list[str]:
    return [f"{name} bit {bit}" for bit in range(bits)]


def _add(features: Features, path: str, value: Any) -> None:
    if type(value) in (int, float, bool) or isinstance(value, np.number):
        features[path] = value
    elif isinstance(value, dict):
        for key, item in value.items():
            _add(features, f"{path}.{key}" if isinstance(value, Fields) else f"{path}[{name_of(key)}]", item)
        if not isinstance(value, Fields):
            features.update({f"{path} has {name_of(key)}": 1 for key in value})
    elif isinstance(value, Held):
        _add_pile(features, path, value)
    elif isinstance(value, list | tuple):
        for place, item in enumerate(value):
            _add(features, f"{path}[{place}]", item)
    elif isinstance(value, enum.Flag):
        features.update({f"{path} has {member.name}": 1 for member in value})
    elif value is not HIDDEN:
        features[f"{path}={name_of(value)}"] = 1


def _add_pile(features: Features, path: str, items: Held) -> None:
    features[f"{path}.length"] = len(items)
    for place, item in enumerate(items):
        is_compound = isinstance(item, dict | list)
        if is_compound or place < ORDERED_ITEMS:
            _add(features, f"{path}[{place}]", item)
        if not is_compound and item is not HIDDEN and not isinstance(item, float):
            kind = f"{path} has {name_of(item)}"
            features[kind] = features.get(kind, 0) + 1
    if len(items) > ORDERED_ITEMS:
        _add(features, f"{path}.top", items[-1])
