"""Plain play's quicker ways with a state's dicts, sets and lists are held against Python's own."""

import enum
import random
from dataclasses import dataclass

import pytest

from sim import kit
from sim.kit import layout, shortcuts, views


class Good(enum.Enum):
    WOOL, ORE, SALT = range(3)


@dataclass(frozen=True)
class Square:
    x: int
    good: Good


KEYS = {
    int: [0, 1, 255, 256, -1, 2**40, *range(300, 330)],
    kit.Seat: list(map(kit.Seat, range(-1, 12))),
    str: [f"word{number}" for number in range(40)],
    Good: list(Good),
    tuple[int, int]: [(x, y) for x in (-9, -8, 0, 1, 55, 56, 2**63 - 1) for y in (-9, -8, 0, 1, 55, 56, 64)],
    tuple[Good, str]: [(good, word) for good in Good for word in "abc"],
    Square: [Square(x, good) for x in range(9) for good in Good],
    int | None: [None, *range(20)],
}


@pytest.mark.parametrize("value_type", [int, tuple[int, int]], ids=str)
@pytest.mark.parametrize("key_type", KEYS, ids=str)
def test_they_hold_what_pythons_own_hold(key_type, value_type, monkeypatch):
    monkeypatch.setattr(shortcuts, "_MOST_HOMES", 8)
    annotations = {"table": dict[key_type, value_type], "bag": set[key_type], "row": list[key_type]}
    record = views.new(layout.shape_of(type("Box", (kit.Record,), {"__annotations__": annotations})))
    chance, keys, table, row = random.Random(1), KEYS[key_type], {}, []
    for _ in range(120):
        key, value = chance.choice(keys), chance.choice(KEYS[value_type])
        if key in table and chance.random() < 0.6:
            assert record.table.pop(key) == table.pop(key)
            record.bag.remove(key)
        else:
            record.table[key] = table[key] = value
            record.bag.add(key)
        record.row.append(key)
        row.append(key)
        assert list(record.table.items()) == list(table.items()) and len(record.table) == len(table)
        assert list(record.bag) == list(record.table) == list(table)
        for key in chance.choices(keys, k=6):
            assert (key in record.table) == (key in record.bag) == (key in table)
            assert record.table.get(key, "absent") == table.get(key, "absent")
            assert key not in table or record.table[key] == table[key]
    assert list(record.row) == record.row.copy() == row and record.row + record.row == row + row
    assert (record.row[7], record.row[-1], len(record.row)) == (row[7], row[-1], len(row))


def test_a_key_is_found_by_any_value_that_equals_it():
    class Box(kit.Record):
        numbers: dict[int, int]
        pairs: dict[tuple[int, int], int]

    box = views.new(layout.shape_of(Box))
    box.numbers, box.pairs = {1: 5, 300: 6}, {(1, 2): 7}
    assert [box.numbers.get(key) for key in (True, 1.0, 300.0, "1")] == [5, 5, 6, None]
    assert [box.pairs.get(key) for key in ((True, 2.0), (1, 2, 3), 1)] == [7, None, None]
