"""The network, and where each of its weights lies.

It has one hidden layer of 64 units, and sparse inputs: the layer's sum adds one row of weights for each
input that is not 0. A number is encoded piecewise-linearly. It has a row at each of some knots, and a value
between two knots takes a share of both rows. The policy head has a row for each move, whose dot product with
the hidden layer is that move's logit. The value head is one more row.

An option may have inputs of its own too, for what it is and what it does. They are added to the same sum,
and give a hidden layer for that option alone. Inputs that cannot be listed beforehand, such as "the rival has
just raised", are *symbols*: hashes, each of which gets a row when training first meets it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sim import kit
from sim.engine.experiment import Experiment
from sim.kit import layout, views
from sim.kit.bits import wrapping_product
from sim.learning import tables
from sim.learning.encoder import Encoder, fill_encoder
from sim.learning.entries import Entries, fill_entries
from sim.learning.features import NUMBER, Feature, as_bits, features_of
from sim.learning.readings import TRACKS

# Every network has these rows first. `OUTCOME` turns the hidden layer of an option into a logit.
BIAS, VALUE, OUTCOME, FIXED_ROWS = range(4)
# Each move has its policy row, an input for being the first legal move, and an input for being banned.
LOGIT, OFFERED_FIRST, BANNED, MOVE_ROWS = range(4)
MOST_SLOTS, MOST_KNOTS, CHANGE_KNOTS = 3000, 16, 6
LEAD_PARTS = 16  # A change in the lead is measured in sixteenths of a knot.
# Only an imagined move fills these slots. The slots of the features come after them.
WINS, LOSES, GAINS, FALLS_BACK, MOVES_AGAIN, FIRST_SEEN = range(1, 7)
MOST_KNOWN_MOVES = 4096  # Any further moves share the rows of move 0.
MOST_SYMBOLS = 8192  # Any further symbols are left out.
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
    change_scale: float = 0.0  # Such a change is multiplied by this, if it is not 0, and not by `scale`.


class SlotRows(kit.Record):
    first: int
    knots: int
    scale: float
    usual: int
    rises: int  # The first row for a rise, or 0 if there is none. The rows for a fall come next.
    change_scale: float


class Numbering(kit.Record):
    """A hash table, with linear probing, that numbers codes from 1 in the order in which they are added."""

    count: int
    room: int
    codes: kit.Array = kit.array(2**_PLACE_BITS)
    numbers: kit.Array = kit.array(2**_PLACE_BITS)

    def place_of(self, code: int) -> int:
        place = kit.shr(wrapping_product(code, _SCATTER), 64 - _PLACE_BITS)
        while self.numbers[place] and self.codes[place] != code:
            place = (place + 1) & (2**_PLACE_BITS - 1)
        return place

    def number_of(self, code: int) -> int:
        """It is 0 for a code that has not been added."""
        return self.numbers[self.place_of(code)]

    def add(self, code: int) -> None:
        """Give a code a number, if it has none and there is room."""
        place = self.place_of(code)
        if not self.numbers[place] and self.count < self.room:
            self.count += 1
            self.codes[place], self.numbers[place] = code, self.count


def codes_in(numbering: Numbering) -> tuple[int, ...]:
    """The codes, in the order of their numbers."""
    codes, numbers = layout.as_array(numbering.codes), layout.as_array(numbering.numbers)
    return tuple(codes[numbers.argsort()[len(numbers) - numbering.count :]].tolist())


def add_all(numbering: Numbering, codes: Iterable[int]) -> None:
    for code in dict.fromkeys(codes):
        numbering.add(code)


class Network(kit.Record):
    encoder: Encoder
    entries: Entries
    slots: Any = tables.many(SlotRows)
    rows: Any = tables.ROWS
    first_move_row: int
    first_symbol_row: int
    imagines: bool  # Whether it plays each move on a redealt copy, and so judges the afterstate.
    foresees: bool  # Whether it also looks in that copy for a reply that wins at once.
    stops_with_turn: bool  # Whether such a copy stops when its turn ends, and not at the next question.
    sees_afterstate: bool  # Whether it sees changed numbers at their new values, after any joint choice.
    lead_steps: float  # A lead in points is multiplied by this before it is rounded to an integer.
    describes: (
        bool  # Whether each option has symbols for its name, its parts and the entries that it indexes.
    )
    is_tabular: bool  # Whether the game is so small that all that a seat knows is one more symbol.
    recalls: int  # How many of the latest open answers are inputs.
    recalls_game: bool  # If not, it recalls only those of this turn.
    moves: Numbering
    symbols: Numbering

    def first_row_of(self, move: int) -> int:
        return self.first_move_row + MOVE_ROWS * self.moves.number_of(move)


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
    # A file of format 1 has none of the rest. `Network` says what they mean.
    describes: bool = False
    stops_with_turn: bool = False
    is_tabular: bool = False
    recalls: int = 0
    recalls_game: bool = False
    readings: tuple[str, ...] = ()  # The functions of `Readings` that it calls.
    entries: tuple[str, ...] = ()  # The names of the entries in which it looks each option up.
    sees_afterstate: bool = False

    @property
    def reads_tracks(self) -> bool:
        return TRACKS in self.readings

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

    def rows_for(self, moves: int, symbols: int = 0) -> int:
        return self.first_move_row + MOVE_ROWS * (moves + 1) + symbols

    def new_network(self, experiment: Experiment, moves: int, symbols: int) -> Network:
        """A network whose weights are 0, with room for so many moves and symbols."""
        features = [features_of(experiment, seat) for seat in range(experiment.players)]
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
                slot.change_scale or slot.scale,
            )
            for slot in slots
        ]
        network.slots = tables.records_of(SlotRows, rows)
        network.rows = tables.new_rows(self.rows_for(moves, symbols))
        network.first_move_row, network.first_symbol_row = self.first_move_row, self.rows_for(moves)
        network.moves.room, network.symbols.room = moves, symbols
        for name in _SWITCHES:
            setattr(network, name, getattr(self, name))
        fill_entries(network.entries, experiment, self.entries)
        return network


_SWITCHES = (
    "imagines foresees sees_afterstate lead_steps describes stops_with_turn is_tabular recalls recalls_game"
).split()


def with_bits(features: Sequence[Feature]) -> list[Feature]:
    return [
        *features,
        *(as_bits(feature) for feature in features if feature.how == NUMBER and feature.size == 8),
    ]
