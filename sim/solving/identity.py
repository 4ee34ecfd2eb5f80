"""The identity of a position: a 128-bit hash of all in a state that can affect play.

That is the bytes that are in use, as much of the counters as is read, and the calls of a paused turn. Among
ten million positions, two share a hash about once in 10**25 tries. Objects add a 64-bit digest that ignores
where they lie in the heap. The same code hashes what one seat can see.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from sim import kit
from sim.compiler import context
from sim.compiler.library.heap import EVERYTHING, WITH_PAUSED_TURN
from sim.engine.experiment import Experiment
from sim.engine.match import RULES, Match, context_of
from sim.engine.rule_functions import functions_of
from sim.kit import asking, heap, layout, shapes, views
from sim.kit.bits import folded_product, signed, wrapping_sum
from sim.kit.mappings import Dict, Keyed
from sim.kit.objects import sights_of
from sim.kit.primitives import call, set_word, word
from sim.kit.views import Function
from sim.loading import visibility
from sim.loading.game import Game
from sim.loading.visibility import Part
from sim.solving.counters import CounterReads
from sim.solving.rows import WORDS, row_of

# A state is read by a list of steps, each of which is one of these and then three numbers.
FIXED = 0  # An offset, and how many words lie there.
MASKED = 1  # The offset of a word, and the bits of it that count.
COUNTED = 2  # The offset of a count, that of the first item, and an item's size.
GUARD = 3  # The offset of a count, a place, and how many steps to skip unless the count is beyond the place.
STEP = 4

# These are wyhash's constants.
_A, _B = signed(0xA0761D6478BD642F), signed(0xE7037ED1A0B428DB)
_C, _D = signed(0x8EBC6AF09C88C6E3), signed(0x589965CC75374CC3)

HashStep = tuple[int, int, int, int]


def mixed(low: int, high: int, one: int, other: int) -> tuple[int, int]:
    """A hash, with two more words in it. Its halves are independent chains."""
    return folded_product(one ^ _A, other ^ low ^ _B), folded_product(other ^ _C, one ^ high ^ _D)


def line_is_blank(view: Any, at: int) -> bool:
    half = word(view, at) | word(view, at + 8) | word(view, at + 16) | word(view, at + 24)
    return half | word(view, at + 32) | word(view, at + 40) | word(view, at + 48) | word(view, at + 56) == 0


def with_bytes(low: int, high: int, view: Any, at: int, size: int) -> tuple[int, int]:
    """Most of a large state is zeros, so a line of them is hashed in one step."""
    end = at + size
    while at + 64 <= end:
        if line_is_blank(view, at):
            low, high = wrapping_sum(low, _C), wrapping_sum(high, _A)
        else:
            for pair in range(at, at + 64, 16):
                low, high = mixed(low, high, word(view, pair), word(view, pair + 8))
        at += 64
    while at < end:
        spare = max(0, at + 8 - end)
        low, high = mixed(low, high, kit.shl(word(view, at), 8 * spare), 0)
        at += 8
    return low, high


class Identity(kit.Record):
    steps: Any = WORDS
    turns: int  # These two are those of a `CounterReads`.
    period: int
    state_size: int
    viewer: int  # The seat whose sight is hashed, or EVERYTHING.
    has_objects: bool  # Whether the state's own fields hold any.
    digest: Function
    rules: Any = layout.link(RULES)
    # A paused turn may hold addresses within these two, which lie elsewhere in each match.
    context_address: int
    rules_address: int
    rules_size: int
    saved: Any = WORDS  # The paused turn's own words, while the digest reads others in their place.

    def of(self, state: Any) -> tuple[int, int]:
        turn, steps, at = state.turn, self.steps, 0
        if turn >= self.turns:
            turn = self.turns + ((turn - self.turns) % self.period if self.period > 1 else 0)
        low, high = mixed(0, 0, turn, state._between_turns)
        while at < len(steps):
            kind, offset, size = steps[at], steps[at + 1], steps[at + 2]
            if kind == MASKED:
                low, high = mixed(low, high, word(state, offset) & size, 0)
            elif kind == GUARD:
                at += 0 if word(state, offset) > size else STEP * steps[at + 3]
            else:
                if kind == COUNTED:
                    offset, size = size, word(state, offset) * steps[at + 3]
                else:
                    size *= 8
                low, high = with_bytes(low, high, state, offset, size)
            at += STEP
        if self.has_objects:
            low, high = mixed(low, high, call(self.digest, state, self.rules, self.viewer), 0)
        if state._between_turns or state.ending:
            return low, high
        low, high = mixed(low, high, state._question, state._secret)
        if self.viewer != EVERYTHING or not state._paused_bytes:
            return low, high
        return self._with_paused_turn(low, high, state)

    def _with_paused_turn(self, low: int, high: int, state: Any) -> tuple[int, int]:
        # The words that describe the turn's lists matter only if some list has been kept.
        end, has_lists = self.state_size, word(state, self.state_size + asking.LISTS) != 0
        low, high = mixed(low, high, word(state, end + asking.KIND), int(state.turn != state._turn_began))
        start, stop = end + (asking.COUNT if has_lists else asking.FIRST), end + state._paused_bytes
        if not self._pause_holds_objects(state):
            for at in range(start, stop, 8):
                if word(state, at):
                    low, high = mixed(low, high, self._portable(word(state, at)), at)
            return mixed(low, high, stop, 0)
        for at in range(end, stop, 8):
            self.saved[at - end >> 3] = word(state, at)
            set_word(state, at, self._portable(word(state, at)) if at >= start else 0)
        objects = call(self.digest, state, self.rules, WITH_PAUSED_TURN)
        for at in range(end, stop, 8):
            set_word(state, at, self.saved[at - end >> 3])
        return mixed(low, high, objects, 1)

    def _portable(self, saved: int) -> int:
        """An address as an offset, marked so that no small number is like it. Other words are unchanged."""
        if self.context_address <= saved < self.context_address + context.EXCHANGE:
            return saved - self.context_address ^ _A
        if self.rules_address <= saved <= self.rules_address + self.rules_size:
            return saved - self.rules_address ^ _B
        return saved

    def _pause_holds_objects(self, state: Any) -> bool:
        """A paused turn saves an object as an odd number that lies within the heap."""
        start, end = heap.start_of(self.state_size), self.state_size
        for at in range(end, end + (state._paused_bytes if state._heap_bytes else 0), 8):
            if word(state, at) & 1 and start < word(state, at) < start + state._heap_bytes:
                return True
        return False


def new_identity(experiment: Experiment, reads: CounterReads, seat: int | None = None) -> Identity:
    """With a `seat`, it is the same for any two states that look alike to that seat. It must be attached."""
    game = experiment.game
    identity: Identity = views.new(layout.shape_of(Identity))
    identity.steps = _steps(game.state_shape, experiment.players, reads.events, seat)
    identity.turns, identity.period, identity.state_size = reads.turns, reads.period, game.state_shape.size
    identity.viewer, identity.has_objects = EVERYTHING if seat is None else seat, bool(game.catalog)
    return identity


def attach_identity(identity: Identity, match: Match, experiment: Experiment, in_turns: bool = True) -> None:
    """Let it read this match's objects. Unless it is used `in_turns`, none can lie in a paused call."""
    if identity.has_objects or (in_turns and experiment.game.asks and identity.viewer == EVERYTHING):
        identity.digest = functions_of(experiment).digest.bound_to(context_of(match))
        identity.rules = match.rules
    if in_turns and (working := context_of(match)):
        identity.context_address, identity.saved = (
            working.address,
            layout.scratch("q", context.PAUSE_ROOM // 8),
        )
        identity.rules_address, identity.rules_size = views.address(match.rules), match.rules._shape.size


def sights_differ(game: Game, players: int) -> bool:
    """Whether some seat sees what another does not."""
    sights = (_steps(game.state_shape, players, frozenset(), seat) for seat in range(players))
    boxes = visibility.boxes_of(game.state_shape, players)
    classes = game.catalog.classes if game.catalog else ()
    return (
        len({layout.as_array(steps).tobytes() for steps in sights}) > 1
        or any(box.seen_by not in (visibility.EVERYONE, visibility.NOBODY) for box in boxes)
        or any("owner" in sights_of(cls).values() for cls in classes)
    )


@lru_cache(maxsize=64)
def _steps(shape: shapes.Struct, players: int, events: frozenset[str], seat: int | None) -> Any:
    fields = dict(visibility.whole(shape).members())
    counts = fields.pop("events").members()
    del fields["turn"]
    parts = [*(counts[name] for name in sorted(events)), *fields.values()]
    steps = _joined(chain.from_iterable(_steps_of(part, players, seat) for part in parts))
    return row_of("q", list(chain.from_iterable(steps)))


def _steps_of(part: Part, players: int, seat: int | None) -> Iterator[HashStep]:
    """Anyone can count a pile, a list or a set, unless it lies in a dict that they cannot see."""
    shape, at = part.shape, part.offset
    if isinstance(shape, shapes.Boxed):
        return
    if _is_solid(part, seat):
        yield from _bytes(at, shape.size)
    elif not shapes.is_place(shape):
        if part.is_seen_by(seat):
            yield from _steps_of_value(shape, at)
    elif part.is_a(kit.Record):
        for name, member in part.members().items():
            if not (part.is_a(Keyed) and name == "places") and (part.is_seen_by(seat) or not part.is_a(Dict)):
                yield from _steps_of(member, players, seat)
    elif part.is_a(kit.PerSeat) or not shape.start:
        for place in range(players if shape.start else shape.capacity):
            yield from _steps_of(part.item(place), players, seat)
    else:
        yield FIXED, at, 1, 0
        if _is_solid(part.item(0), seat):
            yield COUNTED, at, at + shape.start, shape.item.size
        elif next(_steps_of(part.item(0), players, seat), None):
            items = [_joined(_steps_of(part.item(place), players, seat)) for place in range(shape.capacity)]
            left = sum(len(steps) + 1 for steps in items)
            for place, steps in enumerate(items):
                yield GUARD, at, place, left - 1
                yield from steps
                left -= len(steps) + 1


def _steps_of_value(shape: Any, at: int) -> Iterator[HashStep]:
    if isinstance(shape, shapes.Maybe):
        steps = list(_steps_of_value(shape.inner, at + 8))
        yield from ((FIXED, at, 1, 0), (GUARD, at, 0, len(steps)), *steps)
    elif isinstance(shape, shapes.Bundle):
        for offset, item in shape.items:
            yield from _steps_of_value(item, at + offset)
    else:
        yield from _bytes(at, shape.size)


def _is_solid(part: Part, seat: int | None) -> bool:
    """Whether all its bytes are always in use, and are seen."""
    if not part.is_seen_by(seat) or isinstance(part.shape, shapes.Boxed):
        return False
    if part.is_a(kit.Record):
        return not part.is_a(Keyed) and all(_is_solid(member, seat) for member in part.members().values())
    if shapes.is_place(part.shape):
        return not part.shape.start and _is_solid(part.item(0), seat)
    return all(kind != GUARD for kind, *_ in _steps_of_value(part.shape, 0))


def _bytes(at: int, size: int) -> Iterator[HashStep]:
    end = at + size
    while at < end:
        if at % 8 == 0 and end - at >= 8:
            yield FIXED, at, (end - at) // 8, 0
            at += (end - at) // 8 * 8
        else:
            count = min(end - at, 8 - at % 8)
            yield MASKED, at - at % 8, signed((1 << 8 * count) - 1 << 8 * (at % 8)), 0
            at += count


def _joined(steps: Iterator[HashStep]) -> list[HashStep]:
    """Neighbouring words are read in one step. Nothing that a guard may skip is joined."""
    joined: list[HashStep] = []
    guarded = 0
    for step in steps:
        last = joined[-1] if joined and not guarded else (GUARD, 0, 0, 0)
        if step[0] == last[0] == FIXED and last[1] + 8 * last[2] == step[1]:
            joined[-1] = FIXED, last[1], last[2] + step[2], 0
        else:
            joined.append(step)
        guarded = max(guarded - 1, step[3] + 1 if step[0] == GUARD else 0)
    return joined
