"""The start of each game by which test_objects.py tries the alias analysis. Each field could lie flat."""

from dataclasses import dataclass, field, replace  # noqa: F401  (The generated rules use it.)

from sim import kit

PLAYERS = 2


@dataclass
class Bank:
    cash: int = 0


@dataclass
class Player:
    stock: dict[int, int] = field(default_factory=dict)
    bank: Bank = field(default_factory=Bank)

    def stored(self):
        return self.stock


class State(kit.State):
    luck: int
    one: dict[int, int]
    two: dict[int, int]
    seen: set[int]
    met: set[int]
    bank: Bank
    spare: Bank
    notes: int
    people = kit.per_seat(Player)
    shelves = kit.per_seat(dict[int, int])


def spent(state):
    return False  # No loop here can go on for long.


def same(thing):
    return thing


def second(state):
    return state.two


def setup(state, rules, dice):
    pass


def mark(state, tables, groups, banks):
    """Change each, so that any two that are one show it."""
    for place, table in enumerate(tables):
        table[10 + place] = 1
    for place, group in enumerate(groups):
        group.add(10 + place)
    for place, bank in enumerate(banks):
        bank.cash += 2**place
    numbers = [sum(table) + sum(table.values()) for table in tables]
    for number in (*numbers, *(sum(group) for group in groups), *(bank.cash for bank in banks)):
        state.notes = (state.notes * 31 + number) % 1_000_003
