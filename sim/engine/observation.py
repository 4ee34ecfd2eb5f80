"""What one seat can see of a state, as plain values, and states that look the same to it."""

import enum
import operator
from collections import defaultdict, deque
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from sim import kit
from sim.compiler.catalog import family_of
from sim.kit import layout, shapes, views
from sim.kit.codes import is_frozen, label_of, name_of
from sim.kit.fields import Field
from sim.kit.graph import attributes_of, is_atom
from sim.kit.mappings import Dict, Set
from sim.kit.object_options import is_object
from sim.kit.objects import sights_of
from sim.kit.seats import hints_with_seats, with_seats
from sim.loading.game import Game
from sim.loading.visibility import Part, annotation_of, boxes_of, path_to, whole

ROLE_FIELDS = ("role", "roles_seen", "roles_shown")


class Unseen(enum.Enum):
    HIDDEN = "?"


HIDDEN = Unseen.HIDDEN


class Fields(dict[str, Any]):
    """The values of a record's fields, or of an object's attributes."""

    thing: Any = None  # The object, if it is one.


class Seats(list[Any]):
    """A value for each seat."""


class Held(list[Any]):
    """The items of a pile, a list or a set."""


class Name(str):
    """Stands for an object that is shown in full elsewhere, or for a constant."""

    thing: Any = None  # The object, if it is one.


def _standing_for(thing: Any, shown: Any) -> Any:
    shown.thing = thing if is_object(type(thing)) and not isinstance(thing, type) else None
    return shown


def seen(state: Any, seat: int | None) -> Fields:
    """Each field as plain values, with `HIDDEN` for all that `seat` cannot see. Seat None sees all."""
    return _fields_seen(state, seat, _Objects(state, seat))


def some_seen(state: Any, seat: int, names: Iterable[str]) -> Fields:
    """Only these of the fields that `seen` gives."""
    parts, boxes = whole(state._shape).members(), _Objects(state, seat).shown
    return Fields({name: _seen(getattr(state, name), parts[name], seat, boxes) for name in names})


def _fields_seen(state: Any, seat: int | None, objects: "_Objects") -> Fields:
    fields = _seen(state, whole(state._shape), seat, objects.shown)
    if seat is not None:
        del fields["events"]
    return fields


def _seen(value: Any, part: Part, seat: int | None, boxes: dict[int, Any]) -> Any:
    if isinstance(part.shape, shapes.Boxed):
        return boxes[part.offset]
    if not shapes.is_place(part.shape):
        return (value.values if isinstance(value, kit.Lanes) else value) if part.is_seen_by(seat) else HIDDEN
    if isinstance(value, Set):
        return _seen(value.all_keys, part.members()["all_keys"], seat, boxes)
    if isinstance(value, Dict):
        if not part.is_seen_by(seat):
            return HIDDEN
        values = _seen(value.all_values, part.members()["all_values"], seat, boxes)
        return dict(zip(value.all_keys, values, strict=True))
    if isinstance(value, kit.Record):
        return Fields(
            {name: _seen(getattr(value, name), each, seat, boxes) for name, each in part.members().items()}
        )
    kind = Seats if isinstance(value, kit.PerSeat) else Held if isinstance(value, kit.Pile) else list
    is_simple = not (shapes.is_place(part.shape.item) or shapes.boxes_in(part.shape))
    if kind is Seats or not is_simple or part.shape.item is shapes.LANES:
        return kind(_seen(item, part.item(place), seat, boxes) for place, item in enumerate(value))
    return kind(value if part.item(0).is_seen_by(seat) else [HIDDEN] * len(value))


class _Objects:
    """What a seat sees of each `Boxed` field. An object is shown once, on the shortest open path to it."""

    def __init__(self, state: Any, seat: int | None) -> None:
        self.state, self.seat, graph = state, seat, state._memory.graph
        self.shown: dict[int, Any] = {}  # By the field's offset.
        self.hidden: list[tuple[str, Any, Any]] = []  # As `hidden_places` gives them.
        self._constants = graph.constants if graph else ()
        self.paths: dict[int, str] = {}  # By id.
        self._waiting: deque[tuple[Any, Any, _Path]] = deque()
        # Python does not turn a number that is stored in an object into a `kit.Seat`, so its annotation must.
        self._declared: list[tuple[Any, Any, Any]] = []
        for part in boxes_of(state._shape, state.players) if graph else ():
            path, holder = _Path(str(part.path[0]), path_text(part.path), part.owner), state
            for key in part.path[:-1]:
                holder = value_at(holder, key)
            self.shown[part.offset] = self._of(holder, part.path[-1], path, part.is_seen_by(seat))
            self._declared.append((self.shown, part.offset, annotation_of(part)))
        while self._waiting:
            self._fill(*self._waiting.popleft())
        for shown, key, annotation in self._declared:
            shown[key] = with_seats(shown[key], annotation)

    def _of(self, holder: Any, key: Any, path: "_Path", is_seen: bool) -> Any:
        value = value_at(holder, key)
        if is_seen:
            return self._shown(value, path)
        if not isinstance(value, list | deque | set):
            self.hidden.append((path.field, holder, key))
            return HIDDEN
        places = () if isinstance(value, set) or id(value) in self._constants else range(len(value))
        self.hidden += [(path.field, value, place) for place in places]
        return Held([HIDDEN] * len(value))

    def _shown(self, value: Any, path: "_Path") -> Any:
        if isinstance(value, views.View):
            return self._of_view(value)
        if callable(value) and hasattr(value, "__name__"):
            return Name(value.__name__)
        if is_atom(type(value)) or (
            is_frozen(type(value)) and all(is_atom(type(each)) for each in attributes_of(value).values())
        ):
            return value
        if isinstance(value, tuple):
            items = [self._shown(item, path.then(f"[{index}]")) for index, item in enumerate(value)]
            return value if all(map(operator.is_, items, value)) else tuple(items)
        if isinstance(value, set | frozenset):
            return Held(sorted(map(_as_key, value), key=repr))
        is_container = isinstance(value, list | deque | dict | np.ndarray)
        if id(value) in self._constants and not is_container:
            return Name(label_of(value))
        if id(value) in self.paths and id(value) not in self._constants:
            return _standing_for(value, Name(self.paths[id(value)]))
        self.paths[id(value)] = path.text
        shown: Any = (
            {} if isinstance(value, dict) else Held() if is_container else _standing_for(value, Fields())
        )
        self._waiting.append((value.tolist() if isinstance(value, np.ndarray) else value, shown, path))
        return shown

    def _of_view(self, view: Any) -> Any:
        """A flat part of the state is shown where it lies."""
        if isinstance(view, kit.Dice):
            return Name("the dice")
        if view._memory.frozen:
            return view.card() if hasattr(view, "card") else Name("the rules")
        if view._memory is not self.state._memory:
            return _seen(view, Part((), view._shape, Field(), 0), self.seat, {})
        return Name(path_text(path_to(self.state._shape, view._offset, view._shape)) or "the state")

    def _fill(self, value: Any, shown: Any, path: "_Path") -> None:
        if isinstance(shown, Held):
            shown += [self._shown(item, path.then(f"[{index}]")) for index, item in enumerate(value)]
        elif not isinstance(shown, Fields):
            for key, item in value.items():
                name = _as_key(key)
                while name in shown:  # Two objects may have one name.
                    name = _standing_for(key, Name(f"{name}'"))
                shown[name] = self._shown(item, path.then(f"[{name_of(name)}]"))
        else:
            cls, sights = type(value), sights_of(type(value))
            if family_of(cls).__subclasses__():
                shown["class"] = Name(cls.__name__)
            names = [*getattr(cls, "__dataclass_fields__", ()), *sorted(attributes := attributes_of(value))]
            for name in dict.fromkeys(name for name in names if name in attributes):
                sight = sights.get(name, "all") if self.seat is not None else "all"
                is_seen = sight == "all" or (sight == "owner" and path.owner == self.seat)
                shown[name] = self._of(value, name, path.then(f".{name}"), is_seen)
            hints = hints_with_seats(cls)
            self._declared += [(shown, name, hints[name]) for name in hints if name in shown]


class _Path(NamedTuple):
    field: str  # Of the state.
    text: str
    owner: int | None

    def then(self, step: str) -> "_Path":
        return self._replace(text=self.text + step)


def path_text(path: tuple[str | int, ...]) -> str:
    return "".join(f".{key}" if isinstance(key, str) else f"[{key}]" for key in path).lstrip(".")


def _as_key(key: Any) -> Any:
    if isinstance(key, tuple | frozenset) or is_frozen(type(key)) or is_atom(type(key)):
        return key
    return _standing_for(key, Name(getattr(key, "__name__", None) or label_of(key)))


def open_paths(state: Any, seat: int) -> dict[int, str]:
    """By its id, the shortest path to each object and container that the seat sees."""
    return _Objects(state, seat).paths


def seen_objects(state: Any, seat: int | None) -> dict[int, Any]:
    """What `seen` gives for each `Boxed` field, by its offset."""
    return _Objects(state, seat).shown


def hidden_places(state: Any, seat: int) -> Iterator[tuple[str, Any, Any]]:
    """Each value that `seat` cannot see: its field of the state, what holds it, and its name or index."""

    def within(holder: Any, key: Any, shown: Any) -> Iterator[tuple[Any, Any]]:
        value = value_at(holder, key)
        shape = holder._shape.members[key][1] if isinstance(key, str) else holder._shape.item
        if isinstance(shape, shapes.Boxed):
            return
        if isinstance(value, Dict) and shown is HIDDEN:
            yield from ((value.all_values, place) for place in range(len(value)))
        elif shown is HIDDEN:
            yield holder, key
        elif isinstance(value, Set):
            yield from within(value, "all_keys", shown)
        elif isinstance(value, Dict):
            yield from within(value, "all_values", list(shown.values()))
        elif isinstance(shown, dict | list):
            for inner, each in shown.items() if isinstance(shown, dict) else enumerate(shown):
                if each is HIDDEN or isinstance(each, dict | list):
                    yield from within(value, inner, each)

    objects = _Objects(state, seat)
    yield from objects.hidden
    for name, shown in _fields_seen(state, seat, objects).items():
        yield from ((name, *place) for place in within(state, name, shown))


def value_at(holder: Any, key: Any) -> Any:
    return getattr(holder, key) if isinstance(key, str) else holder[key]


def _is_scrambled(state: Any, value: Any) -> bool:
    """An object cannot be put in the place of another, which may belong to a different copy of the game."""
    if is_atom(type(value)) or isinstance(value, tuple) or is_frozen(type(value)):
        return isinstance(value, Hashable) and not (isinstance(value, tuple) and state._memory.graph)
    graph = state._memory.graph
    return bool(graph) and id(value) in graph.constants and isinstance(value, Hashable)


class Disguiser:
    """Makes states that look alike to one seat, but differ in what it cannot see."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.dice: kit.Dice = views.new(layout.shape_of(kit.Dice))
        self._met: dict[tuple[str, str], dict[Any, None]] = defaultdict(dict)

    def redeal(self, state: Any, rules: Any, seat: int) -> None:
        if redeal := self.game.redeal:
            redeal(state, rules, seat, self.dice)

    def scramble(self, state: Any, seat: int, spared: Collection[str] = ()) -> None:
        """Replace hidden values by others met in the same field. No real game may lead to the result."""
        if self.game.secret_roles:
            if "role" not in spared and not self.game.has("redeal"):
                kit.State.redeal_roles(state, seat, self.dice)
            spared = (*spared, *ROLE_FIELDS)
        places = [
            (self._met[name, key if isinstance(key, str) else ""], holder, key)
            for name, holder, key in hidden_places(state, seat)
            if name not in spared and _is_scrambled(state, value_at(holder, key))
        ]
        for met, holder, key in places:
            value = value_at(holder, key)
            is_number = isinstance(value, int | float) and not isinstance(value, enum.Enum)
            met.update(dict.fromkeys((0, 1, value + 0) if is_number else (value,)))
        for met, holder, key in places:
            with suppress(ValueError, TypeError):  # A choice with one word has no 1.
                put = setattr if isinstance(key, str) else type(holder).__setitem__
                put(holder, key, self.dice.choice(list(met)))
