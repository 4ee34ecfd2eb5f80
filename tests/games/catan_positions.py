"""Catan from a position that a test lays out, played compiled and as plain Python at once."""

import itertools

from sim import kit
from sim.engine.experiment import plan
from sim.games import catan
from sim.games.catan.island import HEXES, edge_between
from sim.games.catan.pieces import Development, Resource, take_from_bank
from sim.kit import layout, views
from sim.replaying.playthrough import Playthrough

NO_PRODUCTION = 12


def dice_for(roll):
    """A position of the dice from which two of them make this roll."""
    dice = views.new(layout.shape_of(kit.Dice))
    for position in itertools.count():
        dice.position = position
        if dice.roll(6) + dice.roll(6) == roll:
            return position


def contents(state):
    people = [
        (each.resources(), each.road_length, each.knights, list(each.cards), list(each.cities))
        for each in state.people
    ]
    awards = state.longest_road, state.largest_army
    return people, awards, dict(state.roads), dict(state.buildings), state.robber, state.seat, state.winners


class Position(Playthrough):
    """The start of seat 0's turn, on an island on which only `hexes` produce. The robber is on hex 18.

    Each of `seats` is a dict. A `hand` is written as `ore ore wool`, `cards` as `knight monopoly`, and
    `roads` as lines of corners, such as `0-4-8 8-12`.
    """

    def __init__(self, *seats, roll=NO_PRODUCTION, hexes=None, harbours=None, holders=None, **rules):
        super().__init__(plan("catan", seed=1, strategies=["random"], rules=rules), 0, stepwise=True)
        while not self.is_between_turns:
            self.make(self.legal()[0])
        state = self.state
        self._clear()
        for tile, (resource, number) in (hexes or {}).items():
            state.terrain[tile], state.numbers[tile] = Resource(resource), number
        state.harbours = {corner: piece and Resource(piece) for corner, piece in (harbours or {}).items()}
        for seat, pieces in enumerate(seats):
            self._lay(seat, **pieces)
        for name, seat in (holders or {}).items():
            setattr(state, name, seat)
        views.raw(self.compiled.state)[:] = views.raw(state)
        self.match.dice.position = self.compiled.dice.position = dice_for(roll)
        self.open_turn()

    def _clear(self):
        state = self.state
        state.buildings, state.roads, state.robber = {}, {}, HEXES[-1]
        state.numbers = [0] * len(HEXES)
        for player in state.people:
            for resource in Resource:
                take_from_bank(state, player, resource, -player.hand[resource])
            player.settlements, player.roads, player.harbours, player.road_length = [], [], [], 0

    def _lay(self, seat, hand="", cards="", roads="", settlements=(), cities=(), knights=0):
        state, player = self.state, self.state.people[seat]
        for name in hand.split():
            take_from_bank(state, player, Resource(name))
        player.cards, player.knights = [Development[name.upper()] for name in cards.split()], knights
        for corner in (*settlements, *cities):
            catan.build_settlement(state, seat, corner)
        for corner in cities:
            catan.build_city(state, seat, corner)
        for line in roads.split():
            for ends in itertools.pairwise(map(int, line.split("-"))):
                catan.build_road(state, seat, edge_between(*ends))

    def _reach_decision(self):
        super()._reach_decision()
        catan.invariant(self.state, self.rules)
        assert contents(self.compiled.state) == contents(self.state)

    def offered(self):
        return {self.name_of(move).lower(): move for move in self.legal()}

    @property
    def asked(self):
        """Who is asked what, and the answers in alphabetical order."""
        names = [name.partition(".") for name in self.offered()]
        return self.state.seat, names[0][0], " ".join(sorted(answer for _, _, answer in names))

    @property
    def actions(self):
        seat, question, answers = self.asked
        assert (seat, question) == (0, "do")
        return set(answers.split()) - {"end", "offer"}

    def answer(self, text):
        """Make moves such as `do.road road.0.4`."""
        for name in text.split():
            self.make(self.offered()[name])
        return self

    def next_round(self):
        """End the turn, and let each rival end theirs, with rolls that produce nothing."""
        for _ in range(self.state.players):
            self.answer("do.end")
            self.match.dice.position = self.compiled.dice.position = dice_for(NO_PRODUCTION)
            self.open_turn()
        return self

    def hand(self, seat=0):
        return " ".join(sorted(resource.value for resource in self.state.people[seat].resources()))

    def score(self, seat=0):
        return catan.score(self.state, self.rules, seat)
