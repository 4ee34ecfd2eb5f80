"""Hamlet: send workers across a valley to gather, trade and build, and feed them at each harvest."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from itertools import combinations, product
from typing import NamedTuple

from sim import kit

PLAYERS = kit.players(2, 4, usual=3)
SIZE = 4


class Good(IntEnum):
    FOOD = 0
    WOOD = 1
    CLAY = 2
    STONE = 3


class Land(Enum):
    FIELD = "f"
    FOREST = "w"
    PIT = "c"
    QUARRY = "s"
    SQUARE = "T"
    YARD = "B"


YIELDS = {Land.FIELD: Good.FOOD, Land.FOREST: Good.WOOD, Land.PIT: Good.CLAY, Land.QUARRY: Good.STONE}
TILES = [Land(letter) for letter in "ffffwwwccssTTBBB"]


class Cell(NamedTuple):
    x: int
    y: int

    def distance(self, other):
        return abs(self.x - other.x) + abs(self.y - other.y)


CELLS = [Cell(x, y) for x, y in product(range(SIZE), repeat=2)]


class Building(kit.Row):
    name: str
    wood: int
    clay: int
    stone: int
    points: int


class Rules(kit.Rules):
    buildings = kit.table(Building, "hamlet_buildings.csv", taken_by="build")
    rounds = kit.option(8, "Rounds in a game", low=2, high=20)
    reach = kit.option(2, "How far a worker walks for nothing", low=1, high=6)
    hunger = kit.ruling("What does a missing meal cost?", "points", "worker", event="famine")


class Events(kit.Events):
    famine = kit.event("A family went hungry")
    ousted = kit.event("A worker was bought off its place")


@dataclass
class Site:
    land: Land = Land.FIELD
    heap: int = 0
    worker: int | None = None


@dataclass
class Family:
    home: Cell = CELLS[0]
    workers: int = 2
    idle: int = 2
    goods: dict[Good, int] = field(default_factory=lambda: dict.fromkeys(Good, 0))
    built: list[Building] = field(default_factory=list)
    shame: int = 0

    def has(self, name):
        return any(building.name == name for building in self.built)

    def can_pay(self, cost):
        return all(self.goods[good] >= amount for good, amount in cost.items())

    def spend(self, cost):
        for good, amount in cost.items():
            self.goods[good] -= amount
            assert self.goods[good] >= 0


class State(kit.State):
    valley = kit.array(SIZE, SIZE, of=Site)
    families = kit.per_seat(Family)
    plans: list[Building] = kit.hidden()
    offer: list[Building]
    round: int = 1
    first: int


def setup(state, rules, dice):
    for cell, land in zip(CELLS, dice.sample(TILES, len(TILES)), strict=True):
        state.valley[cell] = Site(land)
    state.plans.stock(rules.buildings)
    dice.shuffle(state.plans)
    grow(state)
    taken = set()
    for seat in reversed(range(state.players)):
        family = state.families[seat]
        family.home = state.ask(seat, "settle", [cell for cell in CELLS if cell not in taken])
        family.goods[Good.FOOD] = 2 + seat
        taken.add(family.home)


def grow(state):
    for row in state.valley:
        for site in row:
            site.worker = None
            if site.land in YIELDS:
                site.heap = min(site.heap + 1, 4)
    while len(state.offer) < 4 and state.plans:
        state.offer.append(state.plans.pop())


def cost_of(building):
    return {Good.WOOD: building.wood, Good.CLAY: building.clay, Good.STONE: building.stone}


def toll(state, rules, family, cell):
    """In food: for the walk, and for buying off whoever is there."""
    walk = max(0, family.home.distance(cell) - rules.reach)
    return walk + (0 if state.valley[cell.x, cell.y].worker is None else 2)


def turn(state, rules, dice):
    me = state.families[state.seat]
    places = [
        cell
        for cell in CELLS
        if state.valley[cell].worker != state.seat and toll(state, rules, me, cell) <= me.goods[Good.FOOD]
    ]
    me.idle -= 1
    if cell := state.ask(state.seat, "send", places, optional=True):
        me.spend({Good.FOOD: toll(state, rules, me, cell)})
        site = state.valley[cell]
        if site.worker is not None:
            state.events.ousted += 1
            state.families[site.worker].goods[state.ask(site.worker, "bribe", Good)] += 1
        site.worker = state.seat
        kit.tell("goes to the", site.land.name.lower(), seat=state.seat, mark=cell)
        WORK.get(site.land, gather)(state, me, site, dice)
    waiting = [seat % state.players for seat in range(state.seat + 1, state.seat + state.players + 1)]
    following = next((seat for seat in waiting if state.families[seat].idle), None)
    if following is None:
        end_round(state, rules)
    state.end_turn(state.first if following is None else following)


def gather(state, family, site, dice):
    good = YIELDS[site.land]
    family.goods[good] += site.heap + (good == Good.WOOD and family.has("Sawmill"))
    site.heap = 0


def trade(state, family, site, dice):
    state.first = state.seat
    rate = 1 if family.has("Market") else 2
    for _ in range(3):
        swaps = [(give, get) for give in Good for get in Good if give != get and family.goods[give] >= rate]
        swap = state.ask(state.seat, "swap", swaps, optional=True)
        if swap is None:
            break
        give, get = swap
        family.goods[give] -= rate
        family.goods[get] += 1


def build(state, family, site, dice):
    affordable = [each for each in state.offer if family.can_pay(cost_of(each))]
    building = state.ask(state.seat, "build", affordable, optional=True)
    if building is None:
        return
    family.spend(cost_of(building))
    state.offer.remove(building)
    family.built.append(building)
    match building.name:
        case "Hut":
            family.workers = min(family.workers + 1, 5)
        case "Tavern":
            pairs = list(combinations(Good, 2))
            for good in state.ask(state.seat, "feast", pairs):
                family.goods[good] += dice.roll(3)
        case "Well":
            build(state, family, site, dice)


WORK = {Land.SQUARE: trade, Land.YARD: build}


def end_round(state, rules):
    for family in state.families:
        if state.round % 2 == 0:
            feed(state, rules, family)
        family.idle = family.workers
    if state.round == rules.rounds:
        standings = [(score(state, rules, s), sum(f.goods.values())) for s, f in enumerate(state.families)]
        for seat, standing in enumerate(standings):
            if standing == max(standings):
                state.win(seat)
    state.round += 1
    grow(state)


def feed(state, rules, family):
    needed = max(0, 2 * family.workers - sum(family.has(name) for name in ("Oven", "Granary")))
    eaten = min(needed, family.goods[Good.FOOD])
    family.goods[Good.FOOD] -= eaten
    if eaten < needed:
        state.events.famine += 1
        if rules.hunger == "worker" and family.workers > 1:
            family.workers -= 1
        else:
            family.shame += needed - eaten


def score(state, rules, seat):
    family, kinds = state.families[seat], defaultdict(int)
    for building in family.built:
        kinds[building.name] += 1
    return sum(each.points for each in family.built) + kinds["Wall"] ** 2 + len(kinds) - family.shame


def redeal(state, rules, seat, dice):
    state.plans.sort()
    dice.shuffle(state.plans)


def card_played(state, rules, move):
    question, answer = move
    return answer if question == "build" and answer is not None else -1


@kit.answers("send", "build")
@kit.strategy
def thrifty(state, rules, legal, dice):
    """Builds when it can, and otherwise goes for the largest heap."""
    me = state.families[state.seat]
    options = [each for each in legal if each is not None]
    if legal.question == "build":
        return max(options, key=lambda building: building.points)

    def appeal(cell):
        site = state.valley[cell]
        if site.land is Land.YARD:
            return 5 if any(me.can_pay(cost_of(each)) for each in state.offer) else 0
        hungry = site.land is Land.FIELD and me.goods[Good.FOOD] < 2 * me.workers
        return site.heap + 2 * hungry - toll(state, rules, me, cell) + dice.fraction()

    return max(options, key=appeal)
