"""Asking a question, as `sim.kit.asking` does in plain Python."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import index
from typing import Any

from sim.compiler.context import OPTIONS_ROOM
from sim.compiler.library import raw, sequences
from sim.kit import asking
from sim.kit.asking import COUNT, FIRST, KIND, SIZE
from sim.kit.bits import rarely, shl, wrapping_sum
from sim.kit.codes import code_of
from sim.kit.object_options import identity_of, labelled

TOO_MANY = f"the options of this question take over {OPTIONS_ROOM // 2**20} MB. Split it into two"


def ask(state: Any, seat: Any, question: str, options: Any, optional: bool, secret: bool) -> Any:
    if isinstance(options, set | frozenset):
        raw.refuse(asking.NO_ORDER)
    if isinstance(options, str):
        raw.mismatch("the options are a list or a tuple, not one word. Put it in brackets, with a comma")
    if not 0 <= index(seat) < state.players:
        raise ValueError
    kinds, pauses, asked = raw.new_options(), raw.pauses_so_far(), code_of(question)
    end, count, seen = FIRST, 0, 0
    for given in options:
        option = raw.as_option(given)
        if raw.has_identity(option):
            move = _move_of_its_own(state, asked, option, end, kinds)
            if _find(state, move, end, kinds) < 0:
                end, count, seen = _add(state, end, move, kinds, option), count + 1, seen | shl(1, move)
                state._paused_bytes = end  # The collector then keeps an object that only an option holds.
            continue
        move = wrapping_sum(asked, code_of(option))
        # One bit of `seen` for each move spares nearly every search for an equal one.
        if (
            isinstance(options, range)
            or not rarely(seen & shl(1, move))
            or _find(state, move, end, kinds) < 0
        ):
            end, count, seen = _add(state, end, move, kinds, option), count + 1, seen | shl(1, move)
    if optional:
        if not count:
            return None
        move = wrapping_sum(asked, code_of(None))
        if not seen & shl(1, move) or _find(state, move, end, kinds) < 0:
            end, count = _add(state, end, move, kinds, None), count + 1
    size = raw.option_size(kinds)
    if not 0 < count <= asking.MOST_OPTIONS and not state.ending:
        raise ValueError
    if raw.depth() > asking.DEEPEST:
        raw.limit(asking.TOO_DEEP)
    raw.set_word_after(state, COUNT, count)
    raw.set_word_after(state, SIZE, size)
    mover = state.seat
    # This is settled before the wait, since any list that is read after it must be saved.
    written_out = raw.is_constant((options, optional)) and raw.has_known_length(options) and not optional
    written_out = written_out and not raw.has_identity(options)
    if not state.ending:
        state.seat, state._question, state._secret = seat, asked, bool(secret)
    move = raw.wait(state, question, kinds, end, pauses)
    state.seat, state._secret = mover, False
    if written_out:
        for given in options:  # LLVM can then go straight to what follows from each answer.
            if move == wrapping_sum(asked, code_of(given)):
                return given
        raise ValueError
    at = _find(state, move, FIRST + size * raw.word_after(state, COUNT), kinds)
    if at < 0:
        raise ValueError
    return raw.option_at(state, at + 8, kinds)


def _move_of_its_own(state: Any, asked: int, option: Any, end: int, kinds: Any) -> int:
    """Options with one label are numbered in order, so one pass finds this one's number, or the next."""
    label, identity = labelled(option), identity_of(option)
    move, count, at = wrapping_sum(asked, code_of(label)), 1, FIRST
    while at < end:
        if raw.word_after(state, at) == move:
            if identity_of(raw.option_at(state, at + 8, kinds)) == identity:
                break
            count += 1
            move = wrapping_sum(asked, code_of((label, count)))
        at += raw.option_size(kinds)
    return move


def label_of(thing: Any) -> str:
    name = getattr(thing, "name", None)
    return name if type(name) is str else type(thing).__name__


def remove_object(options: list[Any], chosen: Any) -> None:
    del options[[identity_of(option) for option in options].index(identity_of(chosen))]


def _add(state: Any, end: int, move: int, kinds: Any, option: Any) -> int:
    if end + raw.option_size(kinds) > OPTIONS_ROOM:
        raw.limit(TOO_MANY)
    raw.set_word_after(state, end, move)
    raw.put_option(state, end + 8, kinds, option)
    return end + raw.option_size(kinds)


def _find(state: Any, move: int, end: int, kinds: Any) -> int:
    at = FIRST
    while at < end:
        if raw.word_after(state, at) == move:
            return at
        at += raw.option_size(kinds)
    return -1


def unpacked(places: Any, length: int) -> Any:
    return tuple([raw.unpack(raw.item(places, place)) for place in range(length)])


def answer_for(state: Any, options: Any, move: int) -> Any:
    at = _find(state, move, FIRST + len(options) * raw.option_size(options.kind), options.kind)
    if at < 0:
        raise ValueError
    return raw.option_at(state, at + 8, options.kind)


def move_for(state: Any, options: Any, answer: Any) -> int:
    if not raw.has_identity(answer):
        return wrapping_sum(state._question, code_of(answer))
    wanted, size = identity_of(answer), raw.option_size(options.kind)
    # An object may be of another copy of the game. Its move there is the one that is meant.
    for source in (raw.state_holding(answer, state), state):
        if not source._between_turns and raw.word_after(source, KIND) == raw.word_after(state, KIND):
            for at in range(FIRST, FIRST + size * raw.word_after(source, COUNT), size):
                if identity_of(raw.option_at(source, at + 8, options.kind)) == wanted:
                    return raw.word_after(source, at)
    raise ValueError


@dataclass(frozen=True, eq=False)
class Options:
    stands_for = asking.Options
    question: str
    state: Any
    length: int
    kind: Any

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Any]:
        for place in range(self.length):
            yield self._at(place)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return tuple(self)[key]
        place = index(key) + self.length if key < 0 else index(key)
        if not 0 <= place < self.length:
            raise IndexError
        return self._at(place)

    def _at(self, place: int) -> Any:
        return raw.option_at(self.state, FIRST + 8 + place * raw.option_size(self.kind), self.kind)

    def __eq__(self, other: Any) -> bool:
        return tuple(self) == other

    __contains__, index, count = sequences.Tuple.__contains__, sequences.Tuple.index, sequences.Tuple.count
