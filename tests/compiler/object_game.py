"""The start of each game that test_objects.py makes. It asks nothing of the kit that reference.py lacks."""

import copy  # noqa: F401  (The generated rules use it.)
from collections import Counter, defaultdict, deque
from dataclasses import dataclass

from sim import kit

PLAYERS = 2


@dataclass
class Bank:
    cash: int = 0


class Unit:
    power = 1

    def __init__(self, hp):
        self.hp, self.wounds, self.friend = hp, [], None

    def hit(self):
        return self.power

    def hurt(self, amount):
        add(self.wounds, amount)

    def act(self, state):
        self.hp += state.ask(0, "act", (1, 2))

    @property
    def worth(self):
        return (self.hp + len(self.wounds)) % 50

    @worth.setter
    def worth(self, value):
        self.hp = value


class Giant(Unit):
    power = 5

    def hit(self):
        return super().hit() + self.hp % 3


class Healer(Unit):
    def __init__(self, hp, owner):
        super().__init__(hp + 1)
        self.owner = owner

    def act(self, state):
        army = self.owner.army
        amount = state.ask(1, "heal", (1, 2, 3))
        for unit in army:
            unit.hp += amount


class Player:
    def __init__(self):
        self.coins, self.army, self.stores, self.goods = 3, [], {}, Counter()
        self.bank, self.rival = Bank(), self


class State(kit.State):
    luck: int
    fuel: int
    count: int
    notes: int
    bank: Bank
    chief: Unit | None
    units: list[Unit]
    melds: list[list[int]]
    cities: defaultdict[int, list[int]]
    queue: deque[Unit]
    marks: dict[Unit, int]
    tired: set[Unit]
    people = kit.per_seat(Player)


def roll(state):
    state.luck = (state.luck * 75 + 74) % 65537
    return state.luck % 7


def spent(state):
    state.fuel -= 1
    return state.fuel < 0


def at(items, place, default):
    return items[place % len(items)] if items else default


def add(items, item):
    if len(items) < 8:
        items.append(item)


def discard(items, item):
    if item in items:
        items.remove(item)


def litter(state, count):
    """Make enough garbage to have some collected."""
    for number in range(40 + count):
        Giant(number).wounds.append(number)


def note(state, *numbers):
    for number in numbers:
        state.notes = (state.notes * 31 + number) % 1_000_003


def setup(state, rules, dice):
    state.units = [Unit(1), Giant(5), Unit(3)]
    state.people[0].rival = state.people[1]
    state.people[1].army = [state.units[1], Healer(2, state.people[0])]
