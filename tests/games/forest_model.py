"""Enchanted Forest, slowly and literally, as docs/forest.md states it. It shares no code with the kernel.

Cells and headings are complex numbers: east is 1, north is 1j, and so a left turn multiplies by 1j.
The deck has no order. Each draw asks which card comes, which is the same as shuffling it first.
"""

from collections import namedtuple
from types import SimpleNamespace

from tests.games.model import Luck, Model

Card = namedtuple("Card", "a b road")
End = namedtuple("End", "cell heading symbol")

SYMBOLS = ["mountains", "clear", "raid", "give_two", "others_draw", "give_right", "again", "discard"]
TURNS = {"straight": 1, "left": 1j, "right": -1j}
BACKWARDS = {"straight": "straight", "left": "right", "right": "left"}

RULINGS = {
    "empty_deck": ["reshuffle", "no_draw"],
    "mountains_draw": ["added", "instead"],
    "raid_tie": ["random", "next", "nobody"],
    "give_two": ["anyone", "different"],
    "extra_turns": ["stack", "single"],
    "ring_symbols": ["any", "match"],
}
DEFAULTS = {name: readings[0] for name, readings in RULINGS.items()} | {
    "deck": "mixed",
    "hand_size": 0,
    "mountains": "exposed",
}


def built_in_deck(name):
    def road(i, j):
        if name == "mixed":
            return "straight" if i < j else "left" if (i + j) % 2 == 0 else "right"
        return {"bends": "left", "straights": "straight"}[name]

    return [Card(a, b, road(i, j)) for i, a in enumerate(SYMBOLS) for j, b in enumerate(SYMBOLS)]


def faced(end):
    return end.cell + end.heading


def face_each_other(one, other):
    return faced(one) == other.cell and faced(other) == one.cell


def placements(card, end):
    """The new end that each distinct way of laying the card would leave."""
    ways = []
    for near, far, road in (card, (card.b, card.a, BACKWARDS[card.road])):
        way = End(faced(end), end.heading * TURNS[road], far)
        if near == end.symbol and way not in ways:
            ways.append(way)
    return ways


class Forest(Model):
    def __init__(self, players, chance, **rules):
        """`deck` is the name of a built-in deck, or a list of cards."""
        super().__init__(players, chance)
        self.rules = SimpleNamespace(**DEFAULTS | rules)
        deck = self.rules.deck
        self.cards = built_in_deck(deck) if isinstance(deck, str) else deck
        self.deck, self.discards = [], []
        self.hands = [[] for _ in range(players)]
        self.road, self.ends = {}, []  # The road maps cells to cards.
        self.behind = {}  # For each end, the other end of the same card.
        self.extra_turns = 0

    def set_up(self):
        size = self.rules.hand_size or (6 if self.players >= 4 else 7)
        while True:
            self.deck = list(self.cards)
            self.hands = [[] for _ in range(self.players)]
            for seat, hand in enumerate(self.hands):
                for _ in range(size):
                    hand.append(self.take("dealt", self.deck, seat))
            if any(card.a != card.b for card in self.deck):
                break
            self.seen["dealt_again"] += 1
        card = self.pick("starting_card", self.deck)
        while card.a == card.b:
            card = self.pick("starting_card", self.deck)
        self.deck.remove(card)
        self.lay_first(card)
        return self

    def lay_first(self, card):
        """The road comes in from the west, at `a`."""
        self.road = {0: card}
        self.ends = [End(0, -1, card.a), End(0, TURNS[card.road], card.b)]
        self.behind = {self.ends[0]: self.ends[1], self.ends[1]: self.ends[0]}

    def script(self):
        while True:
            if not self.can_draw() and not any(self.plays(hand) for hand in self.hands):
                self.end("deadlock")
            yield from self.turn()
            if self.extra_turns:
                self.extra_turns -= 1
            else:
                self.mover = (self.mover + 1) % self.players

    def turn(self):
        penalty = self.rules.mountains == "exposed" and any(end.symbol == "mountains" for end in self.ends)
        plays = self.plays(self.hands[self.mover])
        move = yield [("draw",), *plays]
        self.turns += 1
        self.events["stall"] += not plays
        if move == ("draw",):
            if not (penalty and self.rules.mountains_draw == "instead"):
                self.draw(self.mover)
        else:
            _, card, end, new_end = move
            penalty = penalty and end.symbol != "mountains"
            yield from self.play(card, end, new_end)
        if penalty:
            self.events["mountains"] += 1
            self.draw(self.mover)
            self.draw(self.mover)

    def plays(self, hand):
        plays = []
        for card in hand:
            for end, other in (self.ends, self.ends[::-1]):
                for new_end in placements(card, end):
                    mismatched_ring = face_each_other(new_end, other) and new_end.symbol != other.symbol
                    if mismatched_ring and self.rules.ring_symbols == "match":
                        self.seen["ring_forbidden"] += 1
                    else:
                        plays.append(("play", card, end, new_end))
        return plays

    def play(self, card, end, new_end):
        assert new_end.cell not in self.road
        self.hands[self.mover].remove(card)
        self.road[new_end.cell] = card
        self.ends[self.ends.index(end)] = new_end
        self.behind[new_end] = End(new_end.cell, -end.heading, end.symbol)
        self.check_hand(self.mover)

        blocked = any(faced(open_end) in self.road for open_end in self.ends)
        ring = face_each_other(*self.ends)

        if end.symbol == "clear":
            self.trim(end, new_end)
        elif end.symbol == "raid":
            self.raid()
        elif end.symbol == "give_two":
            yield from self.give_two()
        elif end.symbol == "others_draw":
            for seat in self.clockwise()[1:]:
                self.draw(seat)
        elif end.symbol == "give_right":
            yield from self.give([self.clockwise()[-1]])
        elif end.symbol == "again":
            self.extra_turns += 1
        elif end.symbol == "discard":
            _, card = yield [("discard", card) for card in self.hands[self.mover]]
            self.hands[self.mover].remove(card)
            self.discards.append(card)
            self.check_hand(self.mover)

        if blocked:
            self.events["blocked"] += 1
            self.events["ring"] += ring
            self.seen["blocked_on_again"] += end.symbol == "again"
            self.trim(end, new_end)
            if end.symbol != "again" or self.rules.extra_turns == "stack":
                self.extra_turns += 1

    def trim(self, joint, new_end):
        """Keep the new card and the one that it joins, whose other end is then open."""
        self.discards += [card for cell, card in self.road.items() if cell not in (joint.cell, new_end.cell)]
        self.road = {cell: self.road[cell] for cell in (joint.cell, new_end.cell)}
        reopened = self.behind[joint]
        self.ends[1 - self.ends.index(new_end)] = reopened
        self.behind[reopened] = joint

    def raid(self):
        most = max(len(hand) for hand in self.hands)
        seats = self.clockwise()
        tied = [seat for seat in seats[1:] + seats[:1] if len(self.hands[seat]) == most]
        victim = tied[0]
        if len(tied) > 1:
            self.events["raid_tie"] += 1
            if self.rules.raid_tie == "nobody":
                return
            if self.rules.raid_tie == "random":
                victim = self.pick("raided", tied)
        for seat in seats:
            if seat != victim:
                self.hands[seat].append(self.take("taken", self.hands[victim], seat))
                self.seen["raided_to_a_win"] += not self.hands[victim]
                self.check_hand(victim)

    def give_two(self):
        takers = self.clockwise()[1:]
        first = yield from self.give(takers)
        if self.rules.give_two == "different" and self.players >= 3:
            takers.remove(first)
        yield from self.give(takers)

    def give(self, takers):
        hand = self.hands[self.mover]
        _, card, taker = yield [("give", card, taker) for card in hand for taker in takers]
        hand.remove(card)
        self.hands[taker].append(card)
        self.check_hand(self.mover)
        return taker

    def can_draw(self):
        return bool(self.deck or (self.discards and self.rules.empty_deck == "reshuffle"))

    def draw(self, seat):
        if not self.can_draw():
            self.events["empty_draw"] += 1
            return
        if not self.deck:
            self.events["reshuffle"] += 1
            self.deck, self.discards = self.discards, []
        self.hands[seat].append(self.take("drawn", self.deck, seat))

    def check_hand(self, seat):
        if not self.hands[seat]:
            self.end("win", [seat])


def play_eager_game(players, rng, **rules):
    """Everyone makes a uniformly random play if they have one, and gives and discards at random."""

    def eager(moves):
        return rng.choice([move for move in moves if move != ("draw",)] or moves)

    return Forest(players, Luck(rng), **rules).set_up().start().play_out(eager)
