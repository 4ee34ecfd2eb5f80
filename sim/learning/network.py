"""The network, and where each of its weights lies.

It has one hidden layer, whose sum is of one row of weights for each thing that is seen. A number has a row
at each of some knots, and one that lies between two knots takes a share of both. A row for each move then
gives that move's merit, and one more the worth of the position.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sim import kit
from sim.kit import layout, views
from sim.kit.bits import wrapping_product
from sim.learning import tables
from sim.learning.encoder import Eyes, fill_eyes
from sim.learning.features import NUMBER, Sense, as_bits

BIAS, WORTH, OUTCOME, FIXED_ROWS = range(
    4
)  # The rows that every network has. The third judges what a move did.
MERIT, OFFERED_FIRST, BANNED, MOVE_ROWS = range(4)  # Those that each move has.
MOST_SLOTS, MOST_KNOTS, CHANGE_KNOTS = 3000, 16, 6
LEAD_PARTS = 16  # A change in the lead is read in so many parts of a knot.
# Slots that only an imagined move fills. What is seen comes after them.
WINS, LOSES, GAINS, FALLS_BACK, MOVES_AGAIN, FIRST_SEEN = range(1, 7)
MOST_KNOWN_MOVES = 4096  # Any more share the rows of move 0.
_PLACE_BITS = 14
_SCATTER = kit.signed(0x9E3779B97F4A7C15)


class Slot(NamedTuple):
    """One number that the network is given: a bucket of a sense."""

    sense: str
    bucket: int
    seat: int  # The only seat that reads it, or -1.
    knots: int
    scale: float  # Knots for each unit.
    usual: int  # At this value it gives nothing, which costs no time.
    reach: float  # The knot at which its straight-line part is 1.
    changes: bool  # Whether the change that an imagined move makes in it is given too.


class SlotRows(kit.Record):
    first: int
    knots: int
    scale: float
    usual: int
    rises: int  # The first of the rows for a rise. Those for a fall follow. It is 0 if there are none.


class Brain(kit.Record):
    eyes: Eyes
    slots: Any = tables.many(SlotRows)
    rows: Any = tables.ROWS
    first_move_row: int
    known: int  # How many moves have numbers, from 1.
    codes: kit.Array = kit.array(2**_PLACE_BITS)  # A hash table of the moves,
    numbers: kit.Array = kit.array(2**_PLACE_BITS)  # and of their numbers.
    imagines: bool  # Whether it tries each move on an imagined copy,
    foresees: bool  # and there each reply, for one that wins.
    lead_steps: float  # By which a lead in points is multiplied, to make it a whole number.

    def place_of(self, move: int) -> int:
        place = kit.shr(wrapping_product(move, _SCATTER), 64 - _PLACE_BITS)
        while self.numbers[place] and self.codes[place] != move:
            place = (place + 1) & (2**_PLACE_BITS - 1)
        return place

    def first_row_of(self, move: int) -> int:
        return self.first_move_row + MOVE_ROWS * self.numbers[self.place_of(move)]

    def meet(self, move: int) -> None:
        """Give a move rows of its own, if it has none and there is room."""
        place = self.place_of(move)
        if not self.numbers[place] and self.known < MOST_KNOWN_MOVES:
            self.known += 1
            self.codes[place], self.numbers[place] = move, self.known


def moves_of(brain: Brain) -> tuple[int, ...]:
    """Those that it knows, in the order of their numbers."""
    codes, numbers = layout.as_array(brain.codes), layout.as_array(brain.numbers)
    return tuple(codes[numbers.argsort()[len(numbers) - brain.known :]].tolist())


class Line(NamedTuple):
    """Some rows that are the knots of one number, and are trained with a straight line through them."""

    name: tuple[Any, ...]
    first: int
    knots: int
    scale: float
    reach: float


@dataclass(frozen=True)
class Plan:
    """What a network is given."""

    slots: tuple[Slot, ...]
    imagines: bool
    foresees: bool
    lead_steps: float

    def lines(self) -> Iterator[Line]:
        """In the order of their rows, which follow the fixed ones."""
        row = FIXED_ROWS
        for slot in self._all_slots():
            parts = [("is", slot.knots, slot.reach)] if slot.knots else []
            if self.imagines and slot.changes:
                knots = 1 if slot.knots == 1 else CHANGE_KNOTS
                parts += [(way, knots, min(knots, 2.0)) for way in ("rises", "falls")]
            for part, knots, reach in parts:
                yield Line((slot.sense, slot.bucket, slot.seat, part), row, knots, slot.scale, reach)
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

    def new_brain(self, senses: Sequence[Sequence[Sense]], moves: Sequence[int], room: int) -> Brain:
        """With weights of 0, and rows for `room` moves. `senses` are each seat's."""
        brain: Brain = views.new(layout.shape_of(Brain))
        slots, firsts = self._all_slots(), {line.name: line.first for line in self.lines()}
        numbers: dict[str, list[tuple[int, Slot]]] = {}
        for number, slot in enumerate(slots):
            numbers.setdefault(slot.sense, []).append((number, slot))

        def slots_of(sense: Sense, seat: int) -> list[int]:
            found = [0] * sense.buckets if sense.name in numbers else []
            for number, slot in numbers.get(sense.name, ()):
                if slot.seat in (seat, -1) and slot.bucket < sense.buckets:
                    found[slot.bucket] = number
            return found

        fill_eyes(brain.eyes, [with_bits(own) for own in senses], slots_of, len(slots))
        rows = [
            (
                firsts.get((*each[:3], "is"), 0),
                each.knots,
                each.scale,
                each.usual,
                firsts.get((*each[:3], "rises"), 0),
            )
            for each in slots
        ]
        brain.slots, brain.rows = tables.records_of(SlotRows, rows), tables.new_rows(self.rows_for(room))
        brain.first_move_row, brain.imagines, brain.lead_steps = (
            self.first_move_row,
            self.imagines,
            self.lead_steps,
        )
        brain.foresees = self.foresees
        for move in moves:
            brain.meet(move)
        return brain


def with_bits(senses: Sequence[Sense]) -> list[Sense]:
    return [*senses, *(as_bits(each) for each in senses if each.how == NUMBER and each.size == 8)]
