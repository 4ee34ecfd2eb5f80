"""What one seat can see of a state, by what its fields declare."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from sim import kit, names
from sim.engine.game import Game
from sim.engine.rules import card_names
from sim.kit import layout, shapes, views
from sim.kit.fields import Field

_SHARED = layout.fields_of(kit.State).keys()


def seen(state: Any, seat: int | None) -> dict[str, Any]:
    """Each field as plain lists and numbers, with None for all that `seat` cannot see. Seat None sees all.

    Events are the designer's counts, and may tell of a secret such as a bluff, so no seat sees them.
    """
    fields = _seen(state, Field(), seat, True)
    return {name: value for name, value in fields.items() if seat is None or name != "events"}


def _seen(value: Any, field: Field, seat: int | None, visible: bool) -> Any:
    visible = visible and (seat is None or field.seen_by != "nobody")
    if isinstance(value, kit.Record):
        members = layout.fields_of(value._shape.cls).items()
        return {name: _seen(getattr(value, name), member, seat, visible) for name, member in members}
    if not isinstance(value, kit.Array):
        return (value.values if isinstance(value, kit.Lanes) else value) if visible else None
    inner = field.of if isinstance(field.of, Field) else Field()
    private = field.seen_by == "owner" and seat is not None
    return [
        _seen(item, inner, seat, visible and (not private or place == seat))
        for place, item in enumerate(value)
    ]


def visible_bytes(state: Any, seat: int) -> Iterator[tuple[int, int, int]]:
    """Each run of bytes that `seat` can see: its offset, its size, and for cards where their count is."""
    for name in ("_between_turns", "_question"):
        yield state._shape.members[name][0], 8, 0
    yield from _visible_bytes(state._shape, Field(), 0, seat, state.players, True, None)


def _visible_bytes(
    shape: Any, field: Field, at: int, seat: int, players: int, visible: bool, owner: int | None
) -> Iterator[tuple[int, int, int]]:
    by_seat = field.cls is kit.PerSeat
    visible = visible and field.seen_by != "nobody" and (field.seen_by == "all" or by_seat or owner == seat)
    if isinstance(shape, shapes.Struct):
        for name, member in layout.fields_of(shape.cls).items():
            if at or name != "events":
                offset, inner = shape.members[name]
                yield from _visible_bytes(inner, member, at + offset, seat, players, visible, owner)
    elif not isinstance(shape, shapes.Series):
        yield from [(at, shape.size, 0)] if visible else []
    elif issubclass(shape.cls, kit.Pile):
        yield from [(at, 8, 0), (at + shape.start, shape.item.size, at)] if visible else [(at, 8, 0)]
    else:
        item = field.of if isinstance(field.of, Field) else Field()
        for place in range(players if shape.cls is kit.PerSeat else shape.capacity):
            shown = visible and (not by_seat or field.seen_by == "all" or place == seat)
            start = at + shape.start + place * shape.item.size
            yield from _visible_bytes(
                shape.item, item, start, seat, players, shown, place if by_seat else owner
            )


def hidden_places(state: Any, seat: int) -> Iterator[tuple[str, Any, Any]]:
    """Each value that `seat` cannot see: its field of the state, what holds it, and its name or index."""

    def within(holder: Any, parts: Any) -> Iterator[tuple[Any, Any]]:
        for key, part in parts.items() if isinstance(parts, dict) else enumerate(parts):
            if part is None:
                yield holder, key
            elif isinstance(part, dict | list):
                yield from within(value_at(holder, key), part)

    for name, parts in seen(state, seat).items():
        yield from ((name, *place) for place in within(state, {name: parts}))


def value_at(holder: Any, key: Any) -> Any:
    return getattr(holder, key) if isinstance(key, str) else holder[key]


class Disguiser:
    """Makes states that look alike to one seat, but differ in what it cannot see."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.dice: kit.Dice = views.new(layout.shape_of(kit.Dice))
        self._met: dict[tuple[str, str], set[Any]] = defaultdict(lambda: {0, 1})

    def redeal(self, state: Any, rules: Any, seat: int) -> None:
        if self.game.has("redeal"):
            self.game.part("redeal")(state, rules, seat, self.dice)

    def scramble(self, state: Any, seat: int, spared: Collection[str] = ()) -> None:
        """Replace hidden values by others met in the same field. No real game may lead to the result."""
        places = [
            (self._met[name, key if isinstance(key, str) else ""], holder, key)
            for name, holder, key in hidden_places(state, seat)
            if name not in spared and isinstance(value_at(holder, key), int | float)
        ]
        for met, holder, key in places:
            met.add(value_at(holder, key) + 0)
        for met, holder, key in places:
            with suppress(ValueError):  # A choice with one word has no 1.
                put = setattr if isinstance(key, str) else type(holder).__setitem__
                put(holder, key, self.dice.choice(sorted(met)))


def plain_text(game: Game, state: Any, seat: int | None, tables: Any) -> str:
    """A line for each field, for a game with no `show_state` of its own."""
    lines = []
    for name, value in seen(state, seat).items():
        if name not in _SHARED or (name == "role" and game.roles):
            table = _table_of(game.fields[name])
            cards = card_names(game.options[table], tables[table]) if table in tables else None
            if _is_grid(game.fields[name]):
                lines += [f"{name}:", *(f"  {_words(row, cards)}" for row in value)]
            else:
                lines.append(f"{name}: {_words(value, cards)}")
    if out := [each + 1 for each in range(state.players) if not state.is_in(each)]:
        lines.append(f"eliminated: {'seats' if len(out) > 1 else 'seat'} {names.listed(out, 'and')}")
    return "\n".join(lines)


def _table_of(field: Field) -> str:
    return field.table or (_table_of(field.of) if isinstance(field.of, Field) else "")


def _is_grid(field: Field) -> bool:
    return field.cls is kit.Array and getattr(field.of, "cls", None) is kit.Array


def _words(value: Any, cards: list[str] | None) -> str:
    if isinstance(value, dict):
        return "(" + ", ".join(f"{name} {_words(each, cards)}" for name, each in value.items()) + ")"
    if not isinstance(value, list):
        return "?" if value is None else cards[value] if cards and 0 <= value < len(cards) else str(value)
    if value and all(each is None for each in value):
        return f"[{len(value)} hidden]"
    return "[" + ", ".join(_words(each, cards) for each in value) + "]"
