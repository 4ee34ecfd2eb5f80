"""The game that every piece is played in: a state with a field of each kind, dealt at random."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import Enum, Flag, IntEnum, StrEnum, auto
from typing import NamedTuple

import numpy as np

from sim import kit
from sim.kit.codes import code_of

PLAYERS = 3


class Phase(Enum):
    ACTION = auto()
    BUY = auto()
    CLEAN = auto()

    def following(self):
        return Phase(self.value % 3 + 1)

    @property
    def is_last(self):
        return self is Phase.CLEAN


class Good(IntEnum):
    WOOD = 0
    CLAY = 1
    ORE = 2


class Suit(StrEnum):
    HEARTS = "hearts"
    CLUBS = "clubs"


class Mark(Flag):
    TIRED = auto()
    ARMED = auto()


class Spot(NamedTuple):
    x: int
    y: int = 0

    def steps_to(self, other):
        return abs(self.x - other.x) + abs(self.y - other.y)


@dataclass(frozen=True, order=True)
class Bid:
    amount: int
    seat: int = 0


class Card(kit.Row):
    name: str
    kind = kit.column(choices=("treasure", "victory", "action"))
    colour: str
    cost: int
    worth: float
    attack: bool


class Rules(kit.Rules):
    goal = kit.option(10, "Points to win")
    tie = kit.ruling("Who wins a tie?", "first", "last")
    cards = kit.table(Card, "cards.csv", most=12)


@dataclass
class Unit:
    health: int = 3
    speed: float = 1.0


@dataclass
class Player:
    hand: list[int] = field(default_factory=list)
    deck: list[Card] = field(default_factory=list)
    stock: dict[Good, int] = field(default_factory=dict)
    gold: int = 2

    def pay(self, amount):
        self.gold -= amount
        return self.gold >= 0

    @property
    def wealth(self):
        return self.gold + sum(self.hand)


class Mat(kit.Record):
    points: int
    tiles = kit.pile(12)


class State(kit.State):
    n: int
    share: float
    done: bool
    word: str = "none"
    phase: Phase = Phase.ACTION
    good: Good = Good.WOOD
    suit: Suit = Suit.HEARTS
    marks: Mark = Mark.TIRED
    spot: Spot = Spot(1, 2)
    bid: Bid = Bid(1, 1)
    leader: int | None = None
    row: list[int]
    bag: list[int]
    deck: list[Card]
    path: list[tuple[int, int]]
    boss: Unit
    prices: dict[int, int]
    tally: dict[str, int]
    seen: set[int]
    votes: Counter[int]
    goods: Counter[Good]
    costs: defaultdict[str, int]
    board: dict[tuple[int, int], int]
    people = kit.per_seat(Player)

    step = kit.choice("bid", "buy", "end")
    pile = kit.pile(30)
    spare = kit.pile(30)
    track = kit.array(6)
    grid = kit.array(3, 4)
    points: kit.PerSeat
    hands = kit.hands(12)
    mats = kit.per_seat(Mat)

    out: list[int] = kit.room(2000)


def setup(state, rules, dice):
    for place in range(6):
        state.row.append(dice.below(9))
        state.pile.add(dice.below(9))
        state.track[place] = dice.below(9) - 3
        state.grid[place % 3, dice.below(4)] = dice.roll()
        state.deck.append(rules.cards[dice.below(6)].card())
    for seat, player in enumerate(state.people):
        player.hand = [dice.below(6) for _ in range(seat + 2)]
        player.deck = state.deck[seat : seat + 3]
        player.stock = {good: dice.below(4) for good in Good}
        state.hands[seat].extend(player.hand)
        state.mats[seat].tiles.add(dice.roll())
        state.points[seat] = state.prices[seat * 2] = dice.below(4)
        state.bag.append(dice.roll())
        state.path.append((seat, dice.roll()))
        state.seen.add(dice.roll())
        state.votes[seat * 200] = state.goods[Good(seat)] = state.board[seat, 1] = state.bag[-1] - 2
    state.tally["wood"] = state.n = dice.roll()
    state.phase, state.step, state.share = Phase(dice.roll(3)), dice.below(3), dice.fraction()


def bits_of(number):
    if isinstance(number, np.floating):
        return code_of(float(number)) if number == number else 1
    return kit.signed(number)


def noting(inner):
    """A function that writes a value and its type into `out`, and leaves what is inside it to `inner`."""

    def note(out, value):
        if isinstance(value, np.ndarray):
            out.append(code_of(value.dtype.name))
            out.extend(value.shape)
            out.extend([bits_of(item) for item in value.flatten()])
        elif isinstance(value, np.generic):
            out.append(code_of(value.dtype.name))
            out.append(bits_of(value))
        elif isinstance(value, float):
            out.append(-1)
            out.append(code_of(value) if value == value else 1)
        elif isinstance(value, set | frozenset):
            out.append(-2)
            for item in sorted(value):
                inner(out, item)
        elif isinstance(value, dict):
            out.append(-3)
            for key, item in value.items():
                inner(out, key)
                inner(out, item)
        elif isinstance(value, list | tuple | range | kit.Array):
            out.append(2 * len(value) + isinstance(value, tuple))
            for item in value:
                inner(out, item)
        else:
            out.append(-4 - isinstance(value, bool))
            out.append(code_of(value))

    return note


def too_deep(out, value):
    raise NotImplementedError


note = noting(noting(noting(noting(too_deep))))
