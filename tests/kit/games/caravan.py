"""Caravan: no game to enjoy, but it uses the whole kit, and the Python that designers write."""

import enum

import caravan_map
from caravan_map import ROADS, TOLLS

from sim import kit

PLAYERS = kit.players(3, 5, usual=4)
ROLES = ("baker", "smith", "thief", "monk", "monk")
SUITS = ("silk", "salt", "gold")
WORTH = [3, 1, 5]
LUCKY = {2, 3, 5}


class Move(enum.IntEnum):
    REST = 100
    TRAVEL = 200


class Good(kit.Row):
    name: str
    suit = kit.column(choices=SUITS)
    price: int = kit.column(1, low=0)


GOODS = [{"name": f"{suit}{n}", "suit": suit, "price": n, "count": 3} for suit in SUITS for n in (1, 2, 4)]


class Rules(kit.Rules):
    goods = kit.table(Good, {"usual": GOODS}, most=40)
    rounds = kit.option(6, "Turns for each seat", low=1, high=20)
    luck = kit.option(0.3, "The chance of a find", low=0, high=1, per_player=True)
    ties = kit.ruling("What is a tie?", "shared", "drawn")


class Events(kit.Events):
    find = kit.event("A coin was found")
    ruin = kit.event("A seat was eliminated")


class Wagon(kit.Record):
    town: int
    coins: int = 3
    debt: float
    load = kit.pile(30, of="goods")

    def worth(self, rules):
        return self.coins + sum(rules.goods[card].price * WORTH[rules.goods[card].suit] for card in self.load)


class State(kit.State):
    deck = kit.pile(40, of="goods", hidden=True)
    discards = kit.pile(40, of="goods")
    hands = kit.hands(10, of="goods")
    bag = kit.pile(20)
    wagons = kit.per_seat(Wagon)
    market = kit.array(3, 4)
    counted = kit.array(3, 4)
    fashion = kit.choice("none", "gold", "silk", "salt")
    checksum: int


def setup(state, rules, dice):
    state.deck.stock(rules.goods)
    state.deck.shuffle(dice)
    for hand in state.hands:
        hand.extend([state.deck.draw() for _ in range(3)])
        hand.sort()
    state.bag.extend(range(1, 9))


def moves(state, rules, legal):
    legal.extend(sorted(set(state.hands[state.seat])))
    legal.add(Move.REST)
    for town in ROADS[state.wagons[state.seat].town]:
        legal.add(Move.TRAVEL + town)


def play(state, rules, move, dice):
    wagon, hand = state.wagons[state.seat], state.hands[state.seat]
    if move >= Move.TRAVEL:
        wagon.town = move - Move.TRAVEL
        wagon.debt += TOLLS[wagon.town] * (0.5 if state.role[state.seat] in ("monk", "thief") else 1)
        state.market[dice.below(3), -dice.roll(4)] = state.seat + 1
    elif move == Move.REST:
        if dice.chance(rules.luck[state.seat]) and state.bag:
            state.events.find += 1
            wagon.coins += 2 if (drawn := state.bag.draw_blind(dice)) in LUCKY else drawn % 2
        state.hands.rotate(-1)
    else:
        assert move in hand, f"{move} is not in {hand}"
        hand.remove(move)
        suit = rules.goods[move].suit
        if suit == state.fashion or state.role[state.seat] == "smith":
            wagon.load.insert(0, move)
        else:
            state.discards.add(move)
        if dice.roll() > 2:
            state.fashion = suit
        if state.deck:
            hand.add(state.deck.draw())
    note(state, sequence_sums(state, rules, dice))
    if wagon.debt > wagon.coins and state.seats_left() > 2:
        state.events.ruin += 1
        state.eliminate(state.seat)
    state.end_turn()
    if state.turn == rules.rounds * state.players:
        finish(state, rules)


def note(state, numbers):
    for number in numbers:
        state.checksum = (state.checksum * 31 + number) % 1_000_003


def sequence_sums(state, rules, dice):
    deck, seats = state.deck, range(state.players)
    order = sorted(seats, key=lambda seat: state.wagons[seat].town, reverse=True)
    loaded = [seat for seat in seats if state.wagons[seat].load]
    cargo = []
    if len(loaded) > 2:
        loaded = []
    for seat in loaded:
        cargo += list(state.wagons[seat].load)
    return [
        sum(cargo),
        sum(deck) + max(deck, default=-1) + min(state.market[0]) + any(state.market[1]) + all(state.bag),
        any(dice.roll() == 6 for _ in range(3)) + 2 * all(len(hand) > 2 for hand in state.hands),
        sum(place * seat for place, seat in enumerate(order, start=1)),
        sum(a * b for a, b in zip(reversed(state.discards), sorted(state.bag), strict=False)),
        max(seats, key=lambda seat: len(state.wagons[seat].load)) + dice.choice(range(2, 9, 3)),
        next((card for card in state.discards if rules.goods[card].price > 1), -1),
        state.discards[-1] + state.discards.count(0) if state.discards else len(list(deck)[:3]),
        SUITS.index(rules.goods[state.turn % 9].suit) + caravan_map.triangle(state.turn % 4, 0),
    ]


def score(state, rules, seat):
    return state.wagons[seat].worth(rules) - state.wagons[seat].debt


def finish(state, rules):
    """The even seats are a team, against the odd ones."""
    teams = [0.0, 0.0]
    for seat in range(state.players):
        state.counted = state.market
        stalls = caravan_map.region(state.counted, 1, 1, seat)
        teams[seat % 2] = max(teams[seat % 2], (score(state, rules, seat) + stalls) // 4 * state.is_in(seat))
    for seat in range(state.players):
        if teams[seat % 2] == max(teams):
            state.win(seat)
    if teams[0] == teams[1] and rules.ties == "drawn":
        state.end_in_draw()


@kit.measure
def checksum(state, rules):
    """What every move's sums came to"""
    return state.checksum


@kit.strategy(thrift=2)
def trader(state, rules, legal, dice, params):
    """Sells its dearest card, if that is dear enough."""
    card = max(state.hands[state.seat], key=lambda card: rules.goods[card].price, default=-1)
    return card if card >= 0 and rules.goods[card].price >= params.thrift else dice.choice(legal)
