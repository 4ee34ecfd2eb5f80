"""Walks over what a seat sees of a state's objects. Each has a plain form, and a compiled one."""

import enum
from collections import deque
from typing import Any

from sim.compiler import library
from sim.compiler.catalog import attributes_in, family_of
from sim.engine.observation import seen_objects, value_at
from sim.kit import facts, views
from sim.kit.codes import code_of, is_frozen, items_of, joined, label_of
from sim.kit.facts import ALONE, CONTAINED, IN_ROW, IN_SHORT_LIST, LARGEST, MOST_ROWS
from sim.kit.graph import attributes_of
from sim.kit.objects import sights_of
from sim.kit.scalars import Card, Choice, Seat
from sim.kit.words import hash_of
from sim.loading.game import Game
from sim.loading.visibility import boxes_of

_WHOLE = (int, bool, Seat)


def digest(state: Any, rules: Any, seat: int) -> int:
    """The plain form of `library.heap.digest`. The numbers differ, but are equal for the same states."""
    return hash_of(repr(seen_objects(state, None if seat < 0 else seat)))


def _boxes(game: Game) -> list[tuple[int, int, int]]:
    parts = boxes_of(game.state_shape, game.most)
    return [(part.offset, part.seen_by, -1 if part.owner is None else part.owner) for part in parts]


def compiled_digest(game: Game) -> Any:
    boxes, catalog, sights = tuple(_boxes(game)), game.catalog, {}
    for cls in filter(sights_of, catalog.classes) if catalog else ():
        own = [sights_of(cls).get(name) for name in attributes_in(cls, catalog)]
        masks = (
            sum(1 << bit for bit, declared in enumerate(own[:63]) if declared == sight)
            for sight in ("nobody", "owner")
        )
        sights[catalog.numbers[id(cls)]] = tuple(masks)  # type: ignore[union-attr]
    return lambda state, rules, seat: library.heap.digest(state, boxes, sights, seat)


def _key_of(part: Any) -> int:
    """It leaves out the seat, which is counted from the one that looks."""
    steps = list(part.path)
    if part.owner is not None:
        steps.remove(part.owner)
    return hash_of(repr(steps))


def compiled_facts(game: Game) -> Any:
    keys = map(_key_of, boxes_of(game.state_shape, game.most))
    boxes = [(*box, key) for box, key in zip(_boxes(game), keys, strict=True)]
    return lambda state, rules, seat, out: library.facts.write_facts(state, boxes, seat, out)


def plain_facts(game: Game) -> Any:
    """`facts(state, rules, seat, out)` writes keys and amounts in turn, and gives how many pairs fit in."""

    def write_facts(state: Any, rules: Any, seat: int, out: Any) -> int:
        walk = _FactWalk(game.catalog, seat)
        for part in boxes_of(state._shape, state.players):
            value = state
            for step in part.path:
                value = value_at(value, step)
            turned = -1 if part.owner is None else (part.owner - seat) % state.players
            walk.meet(value, joined(_key_of(part), turned), part.owner, part.is_seen_by(seat))
        while walk.queue and len(walk.found) < len(out):
            walk.describe(*walk.queue.popleft())
        count = min(len(walk.found), len(out)) // 2
        for place in range(2 * count):
            out[place] = walk.found[place]
        return count

    return write_facts


class _FactWalk:
    """An object is described once, on the shortest open path to it. Elsewhere only its class is counted."""

    def __init__(self, catalog: Any, seat: int) -> None:
        self.catalog, self.seat = catalog, seat
        self.queue: deque[tuple[Any, int, int | None, int]] = deque()
        self.found: list[int] = []
        self._described: set[int] = set()

    def _add(self, key: int, step: int, amount: int) -> None:
        self.found += joined(key, step), amount

    def _is_constant(self, value: Any) -> bool:
        return id(value) in self.catalog.numbers and not isinstance(value, list | tuple)

    def _has_items(self, value: Any) -> bool:
        return issubclass(type(value), list | deque | set | frozenset) and not self._is_constant(value)

    def meet(self, value: Any, key: int, owner: int | None, is_seen: bool) -> None:
        if is_seen:
            self.queue.append((value, key, owner, ALONE))
        elif self._has_items(value):
            self._add(key, facts.LENGTH, len(value))

    def _is_object(self, value: Any) -> bool:
        cls = type(value)
        return cls in self.catalog.classes and not is_frozen(cls) and not self._is_constant(value)

    def _label(self, value: Any) -> int | None:
        if isinstance(value, enum.Enum):
            return views.members_of(type(value)).index(value)
        if type(value) in (*_WHOLE, Card, Choice):
            return int(value)
        if value is None or type(value) is str:
            return facts.NOTHING if value is None else code_of(value)
        if self._is_object(value) or self._is_constant(value):
            return hash_of(label_of(type(value) if self._is_object(value) else value))
        return None

    def describe(self, value: Any, key: int, owner: int | None, setting: int) -> None:
        cls = type(value)
        if cls in (*_WHOLE, float):
            steps = value * facts.FRACTION_STEPS
            number = value if cls is not float else int(steps) if abs(steps) < LARGEST else 0
            self._add(key, facts.BELOW_ZERO if number < 0 else facts.ABOVE_ZERO, min(abs(number), LARGEST))
            if cls is not float and setting != ALONE and 0 <= number < facts.SMALL:
                self._add(key, int(number), 1)
        elif (label := self._label(value)) is not None:
            self._add(key, label, 1)
            if self._is_object(value) and id(value) not in self._described:
                self._described.add(id(value))
                self._of_attributes(value, joined(key, label), owner)
        elif self._has_items(value):
            self._of_items(value, isinstance(value, set | frozenset), key, owner, setting)
        elif issubclass(cls, dict):
            self._of_items(value, True, key, owner, ALONE)
            for name, item in value.items():
                self.queue.append(
                    (item, joined(joined(key, facts.VALUE), self._label(name) or 0), owner, ALONE)
                )
        elif issubclass(cls, tuple) or is_frozen(cls):
            self.queue += [(item, joined(key, at), owner, setting) for at, item in enumerate(items_of(value))]

    def _of_attributes(self, thing: Any, key: int, owner: int | None) -> None:
        """They come in the order of their slots: the class's own, and then those set from outside."""
        attributes, sights = attributes_of(thing), sights_of(type(thing))
        own = attributes_in(family_of(type(thing)), self.catalog)
        for name in sorted(attributes, key=lambda name: (name not in own, name)):
            is_seen = name not in sights or (sights[name] == "owner" and owner == self.seat)
            self.meet(attributes[name], joined(key, hash_of(name)), owner, is_seen)

    def _of_items(self, items: Any, are_keys: bool, key: int, owner: int | None, setting: int) -> None:
        inner, is_short = joined(key, facts.ITEM), len(items) <= MOST_ROWS
        self._add(key, facts.LENGTH, len(items))
        for index, item in enumerate(items):
            if are_keys:
                if (label := self._label(item)) is not None:
                    self._add(inner, label, 1)
            elif is_short and setting == ALONE and issubclass(type(item), list):
                self.queue.append((item, joined(inner, index), owner, IN_SHORT_LIST))
            else:
                self.queue.append((item, inner, owner, CONTAINED))
                if is_short and setting == IN_SHORT_LIST:
                    self.queue.append((item, joined(inner, -1 - index), owner, IN_ROW))
