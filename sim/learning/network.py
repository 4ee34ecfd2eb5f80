"""The network, and where each of its weights lies.

It has one hidden layer of 64 units, and sparse inputs: the layer's sum adds one row of weights for each
input that is not 0. A number is encoded piecewise-linearly. It has a row at each of some knots, and a value
between two knots takes a share of both rows. The policy head has a row for each move, whose dot product with
the hidden layer is that move's logit. The value head is one more row.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sim import kit
from sim.kit import layout, views
from sim.kit.bits import wrapping_product
from sim.learning import tables
from sim.learning.encoder import Encoder, fill_encoder
from sim.learning.features import NUMBER, Feature, as_bits

# Every network has these rows first. `OUTCOME` turns the hidden layer of an imagined move into a logit.
BIAS, VALUE, OUTCOME, FIXED_ROWS = range(4)
# Each move has its policy row, an input for being the first legal move, and an input for being banned.
LOGIT, OFFERED_FIRST, BANNED, MOVE_ROWS = range(4)
MOST_SLOTS, MOST_KNOTS, CHANGE_KNOTS = 3000, 16, 6
LEAD_PARTS = 16  # A change in the lead is measured in sixteenths of a knot.
# Only an imagined move fills these slots. The slots of the features come after them.
WINS, LOSES, GAINS, FALLS_BACK, MOVES_AGAIN, FIRST_SEEN = range(1, 7)
MOST_KNOWN_MOVES = 4096  # Any further moves share the rows of move 0.
_PLACE_BITS = 14
_SCATTER = kit.signed(0x9E3779B97F4A7C15)


class Slot(NamedTuple):
    """One number that the network is given: a bucket of a feature."""

    feature: str
    bucket: int
    seat: int  # The only seat that reads it, or -1 if every seat does.
    knots: int
    scale: float  # The number is multiplied by this to give its position among the knots.
    usual: int  # The input is left out when it has this value, which saves time.
    reach: float  # The linear term that its knots share is 1 at this knot.
    changes: bool  # Whether the change that an imagined move makes in it is an input too.


class SlotRows(kit.Record):
    first: int
    knots: int
    scale: float
    usual: int
    rises: int  # The first row for a rise, or 0 if there is none. The rows for a fall come next.


class Network(kit.Record):
    encoder: Encoder
    slots: Any = tables.many(SlotRows)
    rows: Any = tables.ROWS
    first_move_row: int
    known: int  # The count of the moves that have been numbered. Their numbers start at 1.
    # These two are a hash table, with linear probing, from a move's code to its number.
    codes: kit.Array = kit.array(2**_PLACE_BITS)
    numbers: kit.Array = kit.array(2**_PLACE_BITS)
    imagines: bool  # Whether it plays each move on a redealt copy, and so judges the afterstate.
    foresees: bool  # Whether it also looks in that copy for a reply that wins at once.
    lead_steps: float  # A lead in points is multiplied by this before it is rounded to an integer.

    def place_of(self, move: int) -> int:
        place = kit.shr(wrapping_product(move, _SCATTER), 64 - _PLACE_BITS)
        while self.numbers[place] and self.codes[place] != move:
            place = (place + 1) & (2**_PLACE_BITS - 1)
        return place

    def first_row_of(self, move: int) -> int:
        return self.first_move_row + MOVE_ROWS * self.numbers[self.place_of(move)]

    def add_move(self, move: int) -> None:
        """Give a move rows of its own, if it has none and there is room."""
        place = self.place_of(move)
        if not self.numbers[place] and self.known < MOST_KNOWN_MOVES:
            self.known += 1
            self.codes[place], self.numbers[place] = move, self.known


def moves_of(network: Network) -> tuple[int, ...]:
    """The moves that the network has rows for, in the order of their numbers."""
    codes, numbers = layout.as_array(network.codes), layout.as_array(network.numbers)
    return tuple(codes[numbers.argsort()[len(numbers) - network.known :]].tolist())


class KnotRows(NamedTuple):
    """The rows of one number's knots. They are trained with a shared linear term, so that they generalise."""

    name: tuple[Any, ...]
    first: int
    knots: int
    scale: float
    reach: float


@dataclass(frozen=True)
class InputLayout:
    """The inputs of a network, which decide where its rows lie."""

    slots: tuple[Slot, ...]
    imagines: bool
    foresees: bool
    lead_steps: float

    def lines(self) -> Iterator[KnotRows]:
        """The lines in the order of their rows, which follow the fixed rows."""
        row = FIXED_ROWS
        for slot in self._all_slots():
            parts = [("is", slot.knots, slot.reach)] if slot.knots else []
            if self.imagines and slot.changes:
                knots = 1 if slot.knots == 1 else CHANGE_KNOTS
                parts += [(way, knots, min(knots, 2.0)) for way in ("rises", "falls")]
            for part, knots, reach in parts:
                yield KnotRows((slot.feature, slot.bucket, slot.seat, part), row, knots, slot.scale, reach)
                row += knots

    def _all_slots(self) -> list[Slot]:
        imagined = [Slot("", number, -1, 0, 1.0, 0, 1.0, number > 0) for number in range(FIRST_SEEN)]
        for number in (GAINS, FALLS_BACK):
            imagined[number] = imagined[number]._replace(scale=1 / LEAD_PARTS)
        return [*imagined, *self.slots]

    @property
    def first_move_row(self) -> int:
        return FIXED_ROWS + sum(line.knots for line in self.lines())

    def rows_for(self, moves: int) -> int:
        return self.first_move_row + MOVE_ROWS * (moves + 1)

    def new_network(self, features: Sequence[Sequence[Feature]], moves: Sequence[int], room: int) -> Network:
        """A network whose weights are 0, with rows for `room` moves. `features` has a list for each seat."""
        network: Network = views.new(layout.shape_of(Network))
        slots, firsts = self._all_slots(), {line.name: line.first for line in self.lines()}
        numbers: dict[str, list[tuple[int, Slot]]] = {}
        for number, slot in enumerate(slots):
            numbers.setdefault(slot.feature, []).append((number, slot))

        def slots_of(feature: Feature, seat: int) -> list[int]:
            chosen = [0] * feature.buckets if feature.name in numbers else []
            for number, slot in numbers.get(feature.name, ()):
                if slot.seat in (seat, -1) and slot.bucket < feature.buckets:
                    chosen[slot.bucket] = number
            return chosen

        fill_encoder(network.encoder, [with_bits(own) for own in features], slots_of, len(slots))
        rows = [
            (
                firsts.get((*slot[:3], "is"), 0),
                slot.knots,
                slot.scale,
                slot.usual,
                firsts.get((*slot[:3], "rises"), 0),
            )
            for slot in slots
        ]
        network.slots, network.rows = tables.records_of(SlotRows, rows), tables.new_rows(self.rows_for(room))
        network.first_move_row, network.imagines, network.lead_steps = (
            self.first_move_row,
            self.imagines,
            self.lead_steps,
        )
        network.foresees = self.foresees
        for move in moves:
            network.add_move(move)
        return network


def with_bits(features: Sequence[Feature]) -> list[Feature]:
    return [
        *features,
        *(as_bits(feature) for feature in features if feature.how == NUMBER and feature.size == 8),
    ]
