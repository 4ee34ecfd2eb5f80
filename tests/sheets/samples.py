"""Small tables, and reading them from bytes."""

import pytest

from sim.errors import BadInput
from sim.sheets import Column, read_table
from sim.text.values import Domain

DECK = (
    Column("a", Domain(str)),
    Column("b", Domain(str)),
    Column("road", Domain(str, choices=("straight", "left", "right"))),
    Column("count", Domain(int, 0, 1000), 1),
)
GRID = [["a", "b", "road", "count"], ["owl", "fox", "straight", 2], ["fox", "toad", "left", 1]]
CARDS = [dict(zip(GRID[0], row, strict=True)) for row in GRID[1:]]
ITEMS = (Column("name", Domain(str)), Column("weight", Domain(float)), Column("rare", Domain(bool), False))

NAME, COST, VP = Column("name", Domain(str)), Column("cost", Domain(int), 0), Column("vp", Domain(int), 0)
FLIES, COUNT = Column("flies", Domain(bool), False), Column("count", Domain(int, 0), 1)
TAGS = Column("tags", Domain(str, several=True))
TREES = (NAME, COST, VP, FLIES, COUNT)


def read(data, columns=DECK, name="deck.csv"):
    with open(name, "wb") as file:
        file.write(data.encode() if isinstance(data, str) else data)
    return read_table(name, columns, 100)


def column_of(name, data, columns=TREES):
    return [row[name] for row in read(data, columns)]


def refusal(*args, **kwargs):
    with pytest.raises(BadInput) as caught:
        read(*args, **kwargs)
    assert "\n" not in str(caught.value)
    return str(caught.value)
