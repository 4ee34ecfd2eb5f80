"""Telling what happens in a move, for replays and for `play`. Compiled code leaves every `tell` out."""

import operator
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sim.kit.codes import label_of, name_of
from sim.kit.scalars import Card, Seat
from sim.kit.sequences import Array
from sim.text import names


@dataclass(frozen=True)
class Told:
    text: str
    to: frozenset[int] | None  # The seats that may hear it. None is everyone.
    mark: Any
    show: bool

    def is_for(self, seat: int | None) -> bool:
        """Seat None hears all."""
        return seat is None or self.to is None or seat in self.to


Listener = Callable[[Told], None]


class _Audience(threading.local):
    listener: Listener | None = None
    marks: Sequence[Any] = ()


_audience = _Audience()


def tell(*words: Any, seat: int | None = None, to: Any = None, mark: Any = None, show: bool = False) -> None:
    """Say what is happening, as `print` would, but with cards by name and after the name of `seat`.

    In `play`, only the seat or seats that it is `to` hear it. `mark` is anything for the next picture to
    find in `marked()`. With `show`, a replay stops here for a picture, in the middle of the move.
    """
    if (listener := _audience.listener) is None:
        return
    parts = [*([] if seat is None or not words else [f"Seat {seat + 1}"]), *map(_in_words, words)]
    if to is not None:
        to = frozenset(map(operator.index, to if hasattr(type(to), "__iter__") else [to]))
    listener(Told(" ".join(parts), to, mark, bool(show)))


def marked() -> list[Any]:
    """For `show_state` and `draw_state`: each `mark` that `tell` was given since the last picture."""
    return list(_audience.marks)


def _named(thing: Any) -> str:
    """Python's own text for an object has its address, which would differ from one replay to the next."""
    cls = type(thing)
    has_no_text = cls.__str__ is object.__str__ and cls.__repr__ in (object.__repr__, type.__repr__)
    return label_of(thing) if has_no_text else name_of(thing)


def _in_words(thing: Any) -> str:
    if not isinstance(thing, list | Array):
        return _name_in_a_sentence(thing)
    items = list(map(_name_in_a_sentence, thing))
    if all(isinstance(item, Card) for item in thing):
        items = [name if count == 1 else f"{name} ×{count}" for name, count in Counter(items).items()]
    return names.listed(items, "and") if items else "nothing"


def _name_in_a_sentence(thing: Any) -> str:
    return f"seat {thing + 1}" if type(thing) is Seat and thing >= 0 else _named(thing)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    outer, _audience.listener = _audience.listener, listener
    try:
        yield
    finally:
        _audience.listener = outer


@contextmanager
def marking(marks: Sequence[Any]) -> Iterator[None]:
    outer, _audience.marks = _audience.marks, marks
    try:
        yield
    finally:
        _audience.marks = outer
