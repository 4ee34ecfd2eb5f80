"""What one seat can see of a state, by what its fields declare."""

from typing import Any

from sim import kit
from sim.engine.game import Game
from sim.engine.rules import card_names
from sim.kit import layout
from sim.kit.fields import Field

_SHARED = layout.fields_of(kit.State).keys()


def seen(state: Any, seat: int | None) -> dict[str, Any]:
    """Each field as plain lists and numbers, with None for all that `seat` cannot see. Seat None sees all."""
    return _seen(state, Field(), seat, True)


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


def plain_text(game: Game, state: Any, seat: int | None, tables: Any) -> str:
    """A line for each field, for a game with no `show_state` of its own."""
    lines = []
    for name, value in seen(state, seat).items():
        if name not in _SHARED or (name == "role" and game.roles):
            table = game.fields[name].table
            cards = card_names(game.options[table], tables[table]) if table in tables else None
            lines.append(f"{name}: {_words(value, cards)}")
    return "\n".join(lines)


def _words(value: Any, cards: list[str] | None) -> str:
    if isinstance(value, dict):
        return "(" + ", ".join(f"{name} {_words(each, cards)}" for name, each in value.items()) + ")"
    if not isinstance(value, list):
        return "?" if value is None else cards[value] if cards and 0 <= value < len(cards) else str(value)
    if value and all(each is None for each in value):
        return f"[{len(value)} hidden]"
    return "[" + ", ".join(_words(each, cards) for each in value) + "]"
