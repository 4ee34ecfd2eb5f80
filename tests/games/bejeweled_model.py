"""Bejeweled, slowly and literally, as docs/bejeweled.md states it. It shares no code with the kernel.

A cell is (row, column), from the north-west corner. A tray maps cells to gems; a gap has no entry.
"""

import math
from collections import Counter, namedtuple
from itertools import groupby
from types import SimpleNamespace

from tests.games.model import Luck, Model

Gem = namedtuple("Gem", "colour kind", defaults=["plain"])

RULINGS = {
    "sets": ["any", "distinct"],
    "crossing": ["each_line", "longest_line", "whole_shape"],
    "power_coin": ["own_colour", "chosen"],
    "long_lines": ["capped", "growing"],
    "empty_supply": ["nothing", "unlimited"],
    "after_refresh": ["turn_ends", "move_again"],
    "sides": ["opposite", "adjacent"],
}
DEFAULTS = {name: readings[0] for name, readings in RULINGS.items()} | {
    "colours": 7,
    "gems_per_colour": 12,
    "power_gems": 1,
    "coins_per_colour": 10,
    "sets_to_win": 3,
    "set_size": 3,
    "sight": 1.0,
    "overlook": 0.0,
    "super_gems": 0,
    "head_start": 0.0,
    "finish_round": False,
}

ROWS = [[(row, column) for column in range(8)] for row in range(8)]
COLUMNS = [[(row, column) for row in range(8)] for column in range(8)]
NEIGHBOURS = [(lane[i], lane[i + 1]) for lane in ROWS + COLUMNS for i in range(7)]
TRIPLES = [set(lane[i : i + 3]) for lane in ROWS + COLUMNS for i in range(6)]
PARTNERS = {
    cell: [tuple(three - {cell}) for three in TRIPLES if cell in three] for row in ROWS for cell in row
}
CENTRE = [(3, 3), (3, 4), (4, 3), (4, 4)]
# The tray as each side sees it: rows from the far side to the near, each from left to right.
VIEWS = {
    "south": ROWS,
    "west": COLUMNS[::-1],
    "north": [row[::-1] for row in ROWS[::-1]],
    "east": [column[::-1] for column in COLUMNS],
}


def lines_in(tray):
    """Each maximal run of three or more gems of one colour."""
    lines = []
    for lane in ROWS + COLUMNS:
        for colour, cells in groupby(lane, lambda cell: tray[cell].colour if cell in tray else None):
            run = list(cells)
            if colour is not None and len(run) >= 3:
                lines.append(run)
    return lines


def lies_in_a_line(tray, cell):
    colour = tray[cell].colour
    for a, b in PARTNERS[cell]:
        if a in tray and b in tray and tray[a].colour == tray[b].colour == colour:
            return True
    return False


def swapped(tray, a, b):
    return tray | {a: tray[b], b: tray[a]}


def swaps_in(tray):
    def makes_a_line(a, b):
        after = swapped(tray, a, b)
        return lies_in_a_line(after, a) or lies_in_a_line(after, b)

    return [("swap", a, b) for a, b in NEIGHBOURS if makes_a_line(a, b)]


def shapes_of(lines):
    """Group the lines that share gems."""
    shapes = []
    for line in lines:
        touching = [shape for shape in shapes if any(set(line) & set(other) for other in shape)]
        shapes = [shape for shape in shapes if shape not in touching]
        shapes.append([line, *(other for shape in touching for other in shape)])
    return shapes


class Bejeweled(Model):
    def __init__(self, players, chance, **rules):
        super().__init__(players, chance)
        self.rules = SimpleNamespace(**DEFAULTS | rules)
        self.colours = range(self.rules.colours)
        self.sides = ["south", "west", "north", "east"][:players]
        if players == 2 and self.rules.sides == "opposite":
            self.sides = ["south", "north"]
        self.tray, self.bag, self.lifted = {}, [], []
        self.supply = [self.rules.coins_per_colour for _ in self.colours]
        self.coins = [[0 for _ in self.colours] for _ in range(players)]
        self.passes = 0

    def set_up(self):
        while not self.fill_the_tray():
            self.seen["start_over"] += 1
        for colour in self.colours:
            self.bag += [Gem(colour, "power")] * self.rules.power_gems
            self.bag += [Gem(colour, "super")] * self.rules.super_gems
        for seat in range(self.players):
            for _ in range(math.floor(self.rules.head_start * seat)):
                supply = [colour for colour in self.colours for _ in range(self.supply[colour])]
                self.pay(seat, self.pick("coin", supply, seat))
        return self

    def fill_the_tray(self):
        self.tray = {}
        self.bag = [Gem(colour) for colour in self.colours for _ in range(self.rules.gems_per_colour)]
        for cell in self.gaps():
            if not (gems := self.fitting(cell)):
                return False
            self.place(cell, gems)
        return True

    def script(self):
        while True:
            goes_again = yield from self.go()
            if self.nobody_can_win():
                self.seen["no_coins_left"] += 1
                self.end("deadlock")
            if not goes_again:
                self.mover = (self.mover + 1) % self.players
                if self.rules.finish_round and self.mover == 0:
                    self.end_the_round()

    def go(self):
        """Returns whether the same player goes again."""
        if self.passes == self.players:
            return (yield from self.refresh())
        yield from self.claim()
        sight = self.own(self.rules.sight)
        noticed = [swap for swap in swaps_in(self.tray) if self.happens("notices", sight, swap)]
        move = yield noticed or [("pass",)]
        if move == ("pass",):
            self.events["pass"] += 1
            self.passes += 1
        else:
            self.tray = swapped(self.tray, *move[1:])
            self.turns += 1
            self.passes = 0
            yield from self.steps_3_to_5()
        return False

    def claim(self):
        claims = 0
        while lines_in(self.tray):
            if claims == 100:
                self.seen["endless_claims"] += 1
                self.end("deadlock")
            yield [("claim",)]
            claims += 1
            self.events["claim"] += 1
            self.passes = 0
            yield from self.steps_3_to_5()

    def refresh(self):
        yield [("refresh",)]
        self.events["stall"] += 1
        self.turns += 1
        self.passes = 0
        new = {cell: self.take("centre", self.bag, cell) for cell in CENTRE}
        self.bag += [self.tray[cell] for cell in CENTRE]
        self.tray |= new
        if not lines_in(self.tray):
            return self.rules.after_refresh == "move_again"
        self.seen["refresh_made_a_line"] += 1
        yield from self.steps_3_to_5()
        return False

    def steps_3_to_5(self):
        self.collect()
        yield from self.choose_power_coins()
        yield from self.trade()
        if not self.rules.finish_round:
            for seat in self.clockwise():
                if self.has_the_sets(self.coins[seat]):
                    self.seen["opponent_won"] += seat != self.mover
                    self.end("win", [seat])
        self.refill()

    def collect(self):
        self.lift()
        self.push()
        cascades = 0
        while lines_in(self.tray):
            if self.happens("overlooks", self.own(self.rules.overlook), cascades):
                self.seen["overlooked"] += 1
                return
            cascades += 1
            self.events["cascade"] += 1
            self.lift()
            self.push()

    def lift(self):
        lines = lines_in(self.tray)
        self.events["long_line"] += sum(len(line) >= 6 for line in lines)
        for shape in shapes_of(lines):
            lengths = {
                "each_line": [len(line) for line in shape],
                "longest_line": [max(len(line) for line in shape)],
                "whole_shape": [len({cell for line in shape for cell in line})],
            }[self.rules.crossing]
            for length in lengths:
                for _ in range(length - 2 if self.rules.long_lines == "growing" else min(length - 2, 3)):
                    self.pay(self.mover, self.tray[shape[0][0]].colour)
        for cell, lies_in in Counter(cell for line in lines for cell in line).items():
            self.events["crossing"] += lies_in == 2
            gem = self.tray.pop(cell)
            self.lifted.append(gem)
            if gem.kind == "power" and self.rules.power_coin == "own_colour":
                self.pay(self.mover, gem.colour)

    def push(self):
        for lane in zip(*VIEWS[self.sides[self.mover]], strict=True):
            gems = [self.tray.pop(cell) for cell in lane if cell in self.tray]
            self.tray.update(zip(lane, gems, strict=False))

    def pay(self, seat, colour):
        if self.supply[colour] == 0:
            self.events["unpaid"] += 1
            return
        self.coins[seat][colour] += 1
        if self.rules.empty_supply != "unlimited":
            self.supply[colour] -= 1

    def choose_power_coins(self):
        for gem in self.lifted:
            if gem.kind == "power" and self.rules.power_coin == "chosen":
                choices = [("coin", colour) for colour in self.colours if self.supply[colour]]
                if choices:
                    _, colour = yield choices
                    self.pay(self.mover, colour)
                else:
                    self.seen["no_coin_to_choose"] += 1
                    self.events["unpaid"] += 1

    def trade(self):
        mine = self.coins[self.mover]
        for gem in self.lifted:
            if gem.kind == "super":
                move = yield [("decline",)] + [
                    ("trade", given, opponent, taken)
                    for given in self.colours
                    for opponent in self.clockwise()[1:]
                    for taken in self.colours
                    if mine[given] and self.coins[opponent][taken] and given != taken
                ]
                if move != ("decline",):
                    _, given, opponent, taken = move
                    mine[given] -= 1
                    self.coins[opponent][given] += 1
                    self.coins[opponent][taken] -= 1
                    mine[taken] += 1
                    self.events["trade"] += 1

    def refill(self):
        for cell in self.gaps():
            if not self.fitting(cell):
                self.events["short_bag"] += 1
                self.bag, self.lifted = self.bag + self.lifted, []
                self.seen["blind_gem"] += not self.fitting(cell)
            self.place(cell, self.fitting(cell) or self.bag)
        self.bag, self.lifted = self.bag + self.lifted, []

    def gaps(self):
        return [cell for row in VIEWS[self.sides[self.mover]] for cell in row if cell not in self.tray]

    def fitting(self, cell):
        fits = [not lies_in_a_line(self.tray | {cell: Gem(colour)}, cell) for colour in self.colours]
        return [gem for gem in self.bag if fits[gem.colour]]

    def place(self, cell, gems):
        self.tray[cell] = self.pick("gem", gems, cell)
        self.bag.remove(self.tray[cell])

    def sets_in(self, coins):
        if self.rules.sets == "distinct":
            return sum(count >= self.rules.set_size for count in coins)
        return sum(count // self.rules.set_size for count in coins)

    def has_the_sets(self, coins):
        return self.sets_in(coins) >= self.rules.sets_to_win

    def score(self, coins):
        """The coins in the fullest `sets_to_win` sets that these could be sorted into."""
        size, heaps = self.rules.set_size, []
        for count in coins:
            if self.rules.sets == "distinct":
                heaps.append(min(count, size))
            else:
                heaps += [size] * (count // size) + [count % size]
        return sum(sorted(heaps, reverse=True)[: self.rules.sets_to_win])

    def nobody_can_win(self):
        if self.rules.empty_supply == "unlimited" or self.rules.super_gems:
            return False
        return not any(
            self.has_the_sets([coins[colour] + self.supply[colour] for colour in self.colours])
            for coins in self.coins
        )

    def end_the_round(self):
        if any(self.has_the_sets(coins) for coins in self.coins):
            ranks = [(self.sets_in(coins), sum(coins)) for coins in self.coins]
            self.seen["shared_win"] += ranks.count(max(ranks)) > 1
            self.end("win", [seat for seat, rank in enumerate(ranks) if rank == max(ranks)])

    def own(self, option):
        """The mover's value of an option that may be a list, with a value for each seat."""
        return option[self.mover] if isinstance(option, list) else option


def play_random_game(players, rng, **rules):
    return Bejeweled(players, Luck(rng), **rules).set_up().start().play_out(rng.choice)
