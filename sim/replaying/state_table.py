"""A state as the rows of a table, for the page of a game that neither shows nor draws itself.

A row is a label and its cells: one for each seat, or a single one for what belongs to nobody.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sim.engine.observation import Fields, Held, Name, Seats
from sim.kit.scalars import Card
from sim.replaying.state_text import words

LONGEST_IN_ORDER = 7  # A longer pile is counted by kind, which is how a player would read it.


def rows_of(fields: Fields) -> list[list[str]]:
    """The seats' rows come first, since they make one table."""
    rows = [row for name, value in fields.items() for row in _rows(name, value)]
    return sorted(rows, key=lambda row: len(row) == 2)


def _rows(name: str, value: Any) -> Iterator[list[str]]:
    label = name if isinstance(name, Name) else name.replace("_", " ")
    if not isinstance(value, Seats):
        yield [label, _cell(value)]
    elif all(isinstance(record, Fields) and record.keys() == value[0].keys() for record in value):
        for key in value[0]:
            if key != "class":
                yield [key.replace("_", " "), *(_cell(record[key]) for record in value)]
    else:
        yield [label, *map(_cell, value)]


def _cell(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "", True: "yes", False: "no"}[value]
    if isinstance(value, Fields):
        parts = ((name.replace("_", " "), _cell(item)) for name, item in value.items() if name != "class")
        return "; ".join(f"{name}: {cell}" for name, cell in parts if cell)
    if isinstance(value, dict):
        return ", ".join(_entry(key, item) for key, item in value.items())
    if isinstance(value, Held) and len(value) > 1:
        items = list(map(words, value))
        if len(items) > LONGEST_IN_ORDER or all(isinstance(item, Card) for item in value):
            items = [item if count == 1 else f"{item} ×{count}" for item, count in Counter(items).items()]
        return ", ".join(items)
    if type(value) is list and value and all(type(line) is list for line in value):
        return _grid([list(map(words, line)) for line in value])
    return ", ".join(map(words, value)) if isinstance(value, list) else words(value)


def _entry(key: Any, item: Any) -> str:
    is_count = type(item) is int and isinstance(key, Card)
    return f"{words(key)} ×{item}" if is_count else f"{words(key)}: {words(item)}"


def _grid(lines: list[list[str]]) -> str:
    width = max((len(item) for line in lines for item in line), default=0)
    return "\n".join(" ".join(item.rjust(width) for item in line) for line in lines)
