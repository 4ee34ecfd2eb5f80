"""What a learner gets by calling the game's own functions: its tracks, and the parts of its options."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sim import kit
from sim.engine.experiment import Experiment
from sim.engine.rule_functions import RuleFunction, RuleFunctions, functions_of
from sim.kit import layout
from sim.kit.codes import code_of
from sim.kit.primitives import call
from sim.kit.sequences import MOST_MOVES
from sim.kit.state import MOST_SEATS
from sim.kit.views import Function
from sim.learning import tables
from sim.loading.game import Game
from sim.observers.tracks import MOST_TRACKS, Track, followed, tracks_function

# The fields of `Readings` that may hold a function.
TRACKS, PARTS, OBJECTS = "read_tracks", "read_parts", "read_objects"
MOST_PARTS = 4  # Any further items of a tuple are not read.
CODE, PART_COUNT, FIRST_PART = range(3)  # These words describe one option that is a tuple.
TUPLE_WORDS = FIRST_PART + MOST_PARTS
MOST_FACTS = 4096


class Readings(kit.Record):
    """One thread's functions, and what they last gave."""

    has_tracks: bool
    read_tracks: Function
    tracks: kit.Array = kit.array(MOST_TRACKS * MOST_SEATS, of=float)
    has_parts: bool
    read_parts: Function
    tuples: Any = tables.NUMBERS
    tuple_count: int
    has_objects: bool
    read_objects: Function
    facts: Any = tables.NUMBERS  # A key and an amount for each fact about the objects that a seat sees.
    fact_count: int

    def take(self, state: Any, dealt: Any, rules: Any, seat: int) -> None:
        """A track may read what `seat` cannot see, so it is given a copy of `state` that has been redealt."""
        if self.has_tracks:
            call(self.read_tracks, dealt, rules, self.tracks)
        if self.has_objects:
            self.fact_count = call(self.read_objects, state, rules, seat, self.facts)


def make_room(readings: Readings, wanted: Iterable[str]) -> None:
    names = set(wanted)
    readings.has_tracks, readings.has_parts, readings.has_objects = (
        name in names for name in (TRACKS, PARTS, OBJECTS)
    )
    readings.tuples = layout.scratch("q", TUPLE_WORDS * MOST_MOVES * readings.has_parts)
    readings.facts = layout.scratch("q", 2 * MOST_FACTS * readings.has_objects)


def tracks_read(game: Game) -> tuple[Track, ...]:
    """The score and the tracks that the author marked. Those that stand in for these are fields anyway."""
    return followed(game)[: game.has("score") + len(game.trackers)]


def functions_for(experiment: Experiment, wanted: Iterable[str]) -> dict[str, RuleFunction]:
    functions = functions_of(experiment)
    makers = {
        TRACKS: lambda: tracks_function(functions, len(tracks_read(experiment.game))),
        PARTS: lambda: _parts_function(functions),
        OBJECTS: lambda: functions.object_facts,
    }
    return {name: makers[name]() for name in wanted}


@lru_cache(maxsize=64)
def _parts_function(functions: RuleFunctions) -> RuleFunction:
    """A function that describes each option that is a tuple, and gives how many there are."""
    naming, game = functions.naming, functions.game

    def read_parts(state: Any, rules: Any, out: Any) -> int:
        def describe(options: Any) -> int:
            count = 0
            for option in options:
                if isinstance(option, tuple):
                    at, parts = count * TUPLE_WORDS, 0
                    for part in option:
                        if parts < MOST_PARTS:
                            out[at + FIRST_PART + parts] = code_of(part)
                            parts += 1
                    out[at + CODE], out[at + PART_COUNT] = code_of(option), parts
                    count += 1
            return count

        return naming.given(state, rules, describe)

    arguments = [(game.state_shape, False), (game.rules_shape, True), (layout.scratch_shape("q"), False)]
    return RuleFunction("parts of options", read_parts, arguments, functions.world, gives_move=True)
