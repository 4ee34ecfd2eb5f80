"""What one seat can see of a state, as plain values, and states that look the same to it."""

import enum
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from sim import kit
from sim.kit import layout, shapes, views
from sim.kit.mappings import Dict, Set
from sim.loading.game import Game
from sim.loading.visibility import Part, whole

ROLE_FIELDS = ("role", "roles_seen", "roles_shown")


class Unseen(enum.Enum):
    HIDDEN = "?"


HIDDEN = Unseen.HIDDEN


class Fields(dict[str, Any]):
    """The values of a record's fields."""


class Seats(list[Any]):
    """A value for each seat."""


class Held(list[Any]):
    """The items of a pile, a list or a set."""


def seen(state: Any, seat: int | None) -> Fields:
    """Each field as plain values, with `HIDDEN` for all that `seat` cannot see. Seat None sees all."""
    fields = _seen(state, whole(state._shape), seat)
    if seat is not None:
        del fields["events"]
    return fields


def _seen(value: Any, part: Part, seat: int | None) -> Any:
    if not shapes.is_place(part.shape):
        return (value.values if isinstance(value, kit.Lanes) else value) if part.is_seen_by(seat) else HIDDEN
    if isinstance(value, Set):
        return _seen(value.all_keys, part.members()["all_keys"], seat)
    if isinstance(value, Dict):
        if not part.is_seen_by(seat):
            return HIDDEN
        values = _seen(value.all_values, part.members()["all_values"], seat)
        return dict(zip(value.all_keys, values, strict=True))
    if isinstance(value, kit.Record):
        return Fields(
            {name: _seen(getattr(value, name), each, seat) for name, each in part.members().items()}
        )
    kind = Seats if isinstance(value, kit.PerSeat) else Held if isinstance(value, kit.Pile) else list
    if kind is Seats or shapes.is_place(part.shape.item) or part.shape.item is shapes.LANES:
        return kind(_seen(item, part.item(place), seat) for place, item in enumerate(value))
    return kind(value if part.item(0).is_seen_by(seat) else [HIDDEN] * len(value))


def hidden_places(state: Any, seat: int) -> Iterator[tuple[str, Any, Any]]:
    """Each value that `seat` cannot see: its field of the state, what holds it, and its name or index."""

    def within(holder: Any, key: Any, shown: Any) -> Iterator[tuple[Any, Any]]:
        value = value_at(holder, key)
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

    for name, shown in seen(state, seat).items():
        yield from ((name, *place) for place in within(state, name, shown))


def value_at(holder: Any, key: Any) -> Any:
    return getattr(holder, key) if isinstance(key, str) else holder[key]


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
            if name not in spared and not isinstance(value_at(holder, key), views.View | kit.Lanes)
        ]
        for met, holder, key in places:
            value = value_at(holder, key)
            is_number = isinstance(value, int | float) and not isinstance(value, enum.Enum)
            met.update(dict.fromkeys((0, 1, value + 0) if is_number else (value,)))
        for met, holder, key in places:
            with suppress(ValueError, TypeError):  # A choice with one word has no 1.
                put = setattr if isinstance(key, str) else type(holder).__setitem__
                put(holder, key, self.dice.choice(list(met)))
