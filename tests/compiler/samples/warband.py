"""Warband: hire fighters from a hand of contracts, and march them across a field to burn the rival's camp."""

from abc import ABC, abstractmethod
from collections import Counter, deque
from dataclasses import dataclass
from enum import Enum, auto

from sim import kit

PLAYERS = kit.players(2, 2)
WIDTH, HEIGHT = 5, 3
STEPS = [(1, 0), (-1, 0), (0, 1), (0, -1)]


class Rules(kit.Rules):
    camp = kit.option(8, "Damage that burns a camp", low=3, high=20)
    income = kit.option(2, "Gold for each turn", low=1, high=5)
    rounds = kit.option(15, "Rounds before nightfall", low=5, high=5000)


class Events(kit.Events):
    kill = kit.event("A fighter fell")
    raised = kit.event("A skeleton rose")


class Damage(Enum):
    STEEL = auto()
    FIRE = auto()
    VENOM = auto()


@dataclass(frozen=True)
class Square:
    x: int
    y: int

    def distance(self, other):
        return abs(self.x - other.x) + abs(self.y - other.y)

    def neighbours(self):
        for dx, dy in STEPS:
            if 0 <= self.x + dx < WIDTH and 0 <= self.y + dy < HEIGHT:
                yield Square(self.x + dx, self.y + dy)

    def __str__(self):
        return f"{'abcde'[self.x]}{self.y + 1}"


class Effect:
    def __init__(self, turns):
        self.turns = turns

    def tick(self, unit, state):
        self.turns -= 1


class Poison(Effect):
    def tick(self, unit, state):
        super().tick(unit, state)
        unit.take_damage(state, 1, Damage.VENOM)


class Blessing(Effect):
    bonus = 1


class Unit(ABC):
    cost = 2
    max_hp = 3
    strength = 1
    speed = 1
    reach = 1
    resists = {}

    def __init__(self, side):
        self.side = side
        self.hp = self.max_hp
        self.square = None
        self.effects = []
        self.kills = 0

    @property
    def name(self):
        return type(self).__name__

    @property
    def alive(self):
        return self.hp > 0

    @property
    def power(self):
        return self.strength + sum(getattr(effect, "bonus", 0) for effect in self.effects)

    def __repr__(self):
        return f"{self.name}({self.hp}/{self.max_hp})"

    def enemies(self, state):
        return [unit for unit in state.field.values() if unit.side is not self.side]

    def targets(self, state):
        return [unit for unit in self.enemies(state) if self.square.distance(unit.square) <= self.reach]

    def destinations(self, state):
        steps, queue = {self.square: 0}, deque([self.square])
        while queue:
            here = queue.popleft()
            for square in here.neighbours():
                if square not in steps and square not in state.field and steps[here] < self.speed:
                    steps[square] = steps[here] + 1
                    queue.append(square)
        return list(steps)

    def place(self, state, square):
        state.field.pop(self.square, None)
        self.square = square
        state.field[square] = self

    @abstractmethod
    def attack(self, state, target, dice): ...

    def on_hire(self, state):
        pass

    def on_death_nearby(self, state, fallen):
        pass

    def take_damage(self, state, amount, kind=Damage.STEEL, source=None):
        if not self.alive:
            return
        self.hp -= max(0, amount - self.resists.get(kind, 0))
        kit.tell(f"{self!r} is hit by {kind.name.lower()}")
        if not self.alive:
            self.die(state, source)

    def die(self, state, killer):
        del state.field[self.square]
        self.side.army.remove(self)
        self.side.losses[self.name] += 1
        state.events.kill += 1
        if killer:
            killer.kills += 1
        for unit in list(state.field.values()):
            if unit.square.distance(self.square) <= 2:
                unit.on_death_nearby(state, self)


class Soldier(Unit):
    def attack(self, state, target, dice):
        target.take_damage(state, self.power + (dice.roll(6) == 6), source=self)


class Skeleton(Soldier):
    max_hp = 1
    resists = {Damage.VENOM: 9}


class Knight(Soldier):
    cost, max_hp, strength, speed = 4, 4, 2, 2
    resists = {Damage.STEEL: 1}


class Berserker(Soldier):
    cost, max_hp = 3, 4

    @property
    def power(self):
        return super().power + (self.max_hp - self.hp) // 2 + self.kills


class Archer(Unit):
    max_hp, reach = 2, 3

    def attack(self, state, target, dice):
        if dice.roll(6) > self.square.distance(target.square):
            target.take_damage(state, self.power, source=self)


class Assassin(Soldier):
    cost, max_hp, speed = 3, 2, 3

    def attack(self, state, target, dice):
        super().attack(state, target, dice)
        if target.alive and not any(isinstance(effect, Poison) for effect in target.effects):
            target.effects.append(Poison(turns=2))


class Mage(Unit):
    cost, max_hp, reach = 4, 2, 2

    def attack(self, state, target, dice):
        splashed = [state.field[square] for square in target.square.neighbours() if square in state.field]
        target.take_damage(state, self.power + 1, Damage.FIRE, self)
        for unit in splashed:
            unit.take_damage(state, 1, kind=Damage.FIRE)


class Priest(Soldier):
    def __init__(self, side):
        super().__init__(side)
        self.ward = None

    def on_hire(self, state):
        others = [unit for unit in self.side.army if unit is not self]
        self.ward = state.ask(self.side.seat, "bless", others, optional=True)
        if self.ward is not None:
            self.ward.effects.append(Blessing(3))

    def on_death_nearby(self, state, fallen):
        if fallen is self.ward:
            self.ward = None
            self.hp = self.max_hp


class Necromancer(Archer):
    cost, reach = 4, 2

    def on_death_nearby(self, state, fallen):
        if self.alive and not isinstance(fallen, Skeleton) and fallen.square not in state.field:
            self.side.enlist(state, Skeleton(self.side), fallen.square)
            state.events.raised += 1


CONTRACTS = {Soldier: 3, Archer: 2, Knight: 2, Berserker: 1, Assassin: 1, Mage: 1, Priest: 1, Necromancer: 1}


class Side:
    def __init__(self, seat, rules):
        self.seat = seat
        self.gold = 2 + seat
        self.camp = rules.camp
        self.home = 0 if seat == 0 else WIDTH - 1
        self.army = []
        self.losses = Counter()

    def enlist(self, state, unit, square):
        self.army.append(unit)
        unit.place(state, square)

    def free_squares(self, state):
        return [Square(self.home, y) for y in range(HEIGHT) if Square(self.home, y) not in state.field]


@dataclass
class Contracts:
    hand: list[Unit] = kit.private()
    deck: list[Unit] = kit.hidden()


class State(kit.State):
    sides: list[Side]
    field: dict[Square, Unit]
    active: Unit | None
    contracts = kit.per_seat(Contracts)


def setup(state, rules, dice):
    state.sides = [Side(seat, rules) for seat in range(state.players)]
    for side, mine in zip(state.sides, state.contracts):
        mine.deck = [cls(side) for cls, copies in CONTRACTS.items() for _ in range(copies)]
        dice.shuffle(mine.deck)
        mine.hand = [mine.deck.pop() for _ in range(3)]


def hire(state, side):
    mine = state.contracts[side.seat]
    while side.free_squares(state):
        unit = state.ask(side.seat, "hire", [u for u in mine.hand if u.cost <= side.gold], optional=True)
        if unit is None:
            break
        mine.hand.remove(unit)
        side.gold -= unit.cost
        state.active = unit
        side.enlist(state, unit, state.ask(side.seat, "deploy", side.free_squares(state)))
        unit.on_hire(state)
    while len(mine.hand) < 3 and mine.deck:
        mine.hand.append(mine.deck.pop())


def activate(state, unit, rival, dice):
    seat = unit.side.seat
    state.active = unit
    unit.place(state, state.ask(seat, "move", unit.destinations(state)))
    target = state.ask(seat, "attack", unit.targets(state), optional=True)
    if target is not None:
        unit.attack(state, target, dice)
    elif unit.square.x == rival.home:
        rival.camp -= unit.power
        kit.tell(f"{unit.name} raids the camp", seat=seat)


def turn(state, rules, dice):
    side, rival = state.sides[state.seat], state.sides[1 - state.seat]
    side.gold += rules.income
    for unit in sorted(side.army, key=lambda unit: (-unit.speed, unit.name)):
        for effect in unit.effects:
            effect.tick(unit, state)
        unit.effects = [effect for effect in unit.effects if effect.turns > 0]
        if unit.alive:
            activate(state, unit, rival, dice)
    hire(state, side)
    state.active = None
    if rival.camp <= 0:
        state.win(side.seat)
    elif state.turn + 1 >= 2 * rules.rounds:
        if side.camp == rival.camp:
            state.end_in_draw()
        else:
            state.win(max(state.sides, key=lambda s: s.camp).seat)


def score(state, rules, seat):
    return rules.camp - state.sides[1 - seat].camp


def redeal(state, rules, seat, dice):
    for other, theirs in enumerate(state.contracts):
        held = 0 if other == seat else len(theirs.hand)
        theirs.deck += [theirs.hand.pop() for _ in range(held)]
        theirs.deck.sort(key=lambda unit: unit.name)
        dice.shuffle(theirs.deck)
        theirs.hand += [theirs.deck.pop() for _ in range(held)]


def invariant(state, rules):
    assert len(state.field) == sum(len(side.army) for side in state.sides)
    assert all(unit.alive and unit.square == square for square, unit in state.field.items())


@kit.measure
def soldiers_lost(state, rules):
    return sum(side.losses["Soldier"] for side in state.sides)


@kit.measure
def health_left(state, rules):
    return sum(unit.hp for unit in state.field.values())


@kit.strategy
def charge(state, rules, legal, dice):
    """Hires the dearest, marches forward, and hits the weakest."""
    options = [option for option in legal if option is not None]
    if legal.question == "move":
        goal = state.sides[1 - state.seat].home
        return min(options, key=lambda square: abs(square.x - goal))
    if legal.question == "deploy":
        return options[state.turn % len(options)]
    if legal.question == "attack":
        return min(options, key=lambda unit: unit.hp)
    return max(options, key=lambda unit: unit.cost)
