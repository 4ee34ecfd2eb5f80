"""A state in words, for a game with no `show_state` of its own: all of it, or what has changed."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from sim import kit
from sim.engine.observation import HIDDEN, ROLE_FIELDS, Fields, Held, Name, Seats, seen
from sim.kit import layout
from sim.kit.codes import name_of, names_itself
from sim.kit.seats import fields_with_seats
from sim.loading.game import Game
from sim.replaying.roster import Roster
from sim.text import names

_SHARED = layout.fields_of(kit.State).keys()
SHORTEST_RUN = 3  # A run of this many equal cards is shown as a count.
SHORT_ROW = 6  # An array of up to this many values is shown whole when it changes.


def shown_fields(game: Game, state: Any, seat: int | None, roster: Roster | None = None) -> Fields:
    """The game's own fields as `seat` sees them, with the roles, who is out, and each object by its name."""
    fields, shown = seen(state, seat), Fields()
    if game.roles:
        shown["role"] = (
            fields["roles_seen"][seat] if game.secret_roles and seat is not None else fields["role"]
        )
    ours = (*_SHARED, *(ROLE_FIELDS if game.secret_roles else ()))
    shown.update({name: value for name, value in fields.items() if name not in ours})
    out = [seat + 1 for seat in range(state.players) if not state.is_in(seat)]
    shown["eliminated"] = f"{'seats' if len(out) > 1 else 'seat'} {names.listed(out, 'and')}" if out else ""
    return (roster or Roster()).listed(shown) if state._memory.graph else shown


def plain_text(game: Game, state: Any, seat: int | None, roster: Roster | None = None) -> str:
    return in_full(shown_fields(game, state, seat, roster))


def in_full(fields: Fields) -> str:
    """A line for each field, and for each row of a grid or each seat's record."""
    lines = []
    for name, value in fields.items():
        if isinstance(value, Seats) and all(isinstance(each, Fields) for each in value):
            for seat, record in enumerate(value, 1):
                lines += [
                    f"{name}, seat {seat}:",
                    *(f"  {key}: {words(each)}" for key, each in record.items()),
                ]
        elif isinstance(name, Name):
            lines.append(f"{name}: {_attributes(value)}")
        elif type(value) is list and type(value[0]) is list:
            lines += [f"{name}:", *(f"  {words(row)}" for row in value)]
        elif name != "eliminated" or value:
            lines.append(f"{name}: {words(value)}")
    return "\n".join(lines)


def changes(before: Fields, after: Fields) -> str:
    """A line for each thing that differs, and for each object that is new."""
    lines: list[str] = []
    for name, value in after.items():
        lines += (
            _changes(name, "", before[name], value) if name in before else [f"{name}: {_attributes(value)}"]
        )
    return "\n".join(lines)


def _changes(name: str, whose: str, before: Any, after: Any) -> Iterator[str]:
    if before == after:
        return
    if type(before) is not type(after) or (isinstance(after, Fields) and not _are_alike(before, after)):
        yield f"{whose}{name}: {words(before)} → {words(after)}"
    elif isinstance(after, Fields):
        for key in after:
            yield from _changes(f"{name}.{key}" if name else key, whose, before[key], after[key])
    elif isinstance(after, Seats) and not whose:
        own_name = "" if isinstance(after[0], Fields) else "hand" if name == "hands" else name
        for seat, (old, new) in enumerate(zip(before, after, strict=True), 1):
            yield from _changes(own_name, f"seat {seat}'s ", old, new)
    elif isinstance(after, dict) and isinstance(before, dict):
        for key in {**before, **after}:
            label = f"{name}[{words(key)}]"
            if key in before and key in after:
                yield from _changes(label, whose, before[key], after[key])
            else:
                yield f"{whose}{label}: {words(after[key]) if key in after else 'removed'}"
    elif isinstance(after, Held) and not (_has_records(after) and len(before) == len(after)):
        yield f"{whose}{name}: {_comings_and_goings(before, after)}"
    elif isinstance(after, list) and (len(after) > SHORT_ROW or _has_records(after)):
        for place, (old, new) in enumerate(zip(before, after, strict=True)):
            label = f"seat {place + 1}" if isinstance(after, Seats) else str(place)
            yield from _changes(f"{name}[{label}]", whose, old, new)
    elif name == "eliminated" and not whose:
        yield f"{name}: {after or 'nobody'}"
    else:
        yield f"{whose}{name}: {words(before)} → {words(after)}"


def _are_alike(before: Fields, after: Fields) -> bool:
    """Whether two records or objects can be compared field by field."""
    return before.keys() == after.keys() and before.get("class") == after.get("class")


def _has_records(items: list[Any]) -> bool:
    return any(isinstance(item, dict | list) for item in items)


def _comings_and_goings(before: list[Any], after: list[Any]) -> str:
    old, new = Counter(map(words, before)), Counter(map(words, after))
    if old == new:
        return "put in another order"
    said = [
        f"{verb} " + ", ".join(_counted(item, count) for item, count in items.items())
        for verb, items in (("loses", old - new), ("gains", new - old))
        if items
    ]
    return "; ".join(said)


def _counted(item: str, count: int) -> str:
    if item == HIDDEN.value:
        return f"{count} hidden"
    return item if count == 1 else f"{item} ×{count}"


def _attributes(record: Fields) -> str:
    return ", ".join(f"{name} {words(value)}" for name, value in record.items() if name != "class")


def words(value: Any) -> str:
    if isinstance(value, Fields):
        return f"{value.get('class', '')}({_attributes(value)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{words(key)}: {words(each)}" for key, each in value.items()) + "}"
    if isinstance(value, tuple) and not names_itself(value):
        return "(" + ", ".join(map(words, fields_with_seats(type(value), value))) + ")"
    if type(value) is kit.Seat and value >= 0:
        return f"seat {value + 1}"
    if not isinstance(value, list):
        return HIDDEN.value if value is HIDDEN else str(value) if isinstance(value, bool) else name_of(value)
    if value and all(item is HIDDEN for item in value):
        return f"[{len(value)} hidden]"
    items = list(map(words, value))
    if isinstance(value, Held):
        runs = [(item, len(list(run))) for item, run in groupby(items)]
        items = [
            text
            for item, count in runs
            for text in ([item] * count if count < SHORTEST_RUN else [_counted(item, count)])
        ]
    return "[" + ", ".join(items) + "]"
