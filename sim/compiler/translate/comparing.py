"""Truth, `==`, `<` and `is`, for values of every kind."""

import dataclasses
import difflib
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sim.compiler import library
from sim.compiler.diagnostics import NOTHING, Mismatch, Refusal, Uncompiled
from sim.compiler.model import cases
from sim.compiler.model.function_builder import Exit, Flow
from sim.compiler.model.types import (
    BOOL,
    FALSE,
    LANES,
    TRUE,
    UNKNOWN,
    Chosen,
    Closure,
    Coded,
    Generator,
    ListOf,
    Member,
    Objects,
    Value,
    ViewOf,
    Words,
    class_of,
    described,
    fixed,
    truth_value,
)
from sim.compiler.translate import calls, lists, loops, numbers, numpy_scalars, places
from sim.text import names

_MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_SHORT = 8  # A constant of up to so many items is compared item by item, with no loop.


def truth(flow: Flow, value: Value) -> Value:
    kind = value.kind
    if kind is BOOL or kind is UNKNOWN:
        return value
    if isinstance(kind, Objects | Member) or value.is_fixed:
        return cases.fold(flow, bool, value)
    if numbers.is_number(kind):
        return numbers.compared(flow, "ne", value, fixed(0))
    return cases.split(flow, value, partial(_truth_of_one, flow))


def _truth_of_one(flow: Flow, value: Value) -> Value:
    kind = value.kind
    if value.is_fixed or isinstance(kind, Member) or numbers.is_number(kind):
        return truth(flow, value)
    if numbers.numpy_class(kind):
        return truth(flow, numbers.bits_or_plain(flow, value))
    if isinstance(kind, Words):
        return truth_value(flow.body.compare("ne", value.part, 0))
    if method := loops.method_of(value, "__bool__"):
        return truth(flow, calls.call(flow, method, value))
    sized = lists.is_sequence(kind) or loops.method_of(value, "__len__")
    return truth(flow, calls.call(flow, len, value)) if sized else TRUE


def negated(flow: Flow, test: Value) -> Value:
    if test.is_fixed or test.kind is UNKNOWN:
        return fixed(not test.kind.value) if test.is_fixed else test
    return truth_value(flow.body.emit("i1", f"xor i1 {test.part}, 1"))


def first_that(flow: Flow, wanted: bool, tests: Sequence[Callable[[], Value]]) -> Value:
    """`wanted` as soon as one of the tests comes out so, and otherwise its opposite."""
    exits: list[Exit] = []
    for test in tests:
        yes, no = flow.fork(test())
        flow.after(yes if wanted else no, exits, lambda: fixed(wanted))
        if not (rest := no if wanted else yes):
            break
        flow.merge(rest)
    else:
        exits.append(flow.leave(fixed(not wanted)))
    return flow.merge(exits)


def is_word(kind: Any) -> bool:
    return issubclass(class_of(kind), str)


def refuse_misspelt(kind: Any, others: Sequence[Any]) -> None:
    """Refuse a word that a choice can never be, or a name that no card has."""
    for word in (each for each in others if type(each) is str):
        if isinstance(kind, Chosen):
            places.must_be_among(word, kind.among)
        elif isinstance(kind, Words) and kind.column and kind.column[1] == "name" and kind.among is not None:
            if word and word not in kind.among:
                raise Refusal(
                    f"there is no card called {word!r}. {names.suggest(word, sorted(kind.among))}".strip()
                )


def _near_misses(words: Words, cards: Words) -> list[str]:
    """A variable may hold other words beside cards' names, so only one that is nearly a name is misspelt."""
    known = sorted(cards.among or ())
    return [word for word in sorted(words.among or ()) if difflib.get_close_matches(word, known, 1, 0.8)]


def equal(flow: Flow, first: Value, second: Value) -> Value:
    if numbers.is_whole(first.kind) and numbers.is_whole(second.kind):
        if Chosen not in map(type, (*_kinds(first), *_kinds(second))) and not (
            first.is_fixed and second.is_fixed
        ):
            return numbers.compared(flow, "eq", first, second)
    if isinstance(first.kind, Objects) or isinstance(second.kind, Objects):
        if cases.can_fold(first, second):
            return cases.fold(flow, _same, first, second)
    return cases.split_all(flow, [first, second], partial(_equal, flow))


def _kinds(value: Value) -> Sequence[Any]:
    return getattr(value.kind, "alternatives", [value.kind])


def _same(first: Any, second: Any) -> bool:
    return bool(first == second)


def _equal(flow: Flow, first: Value, second: Value) -> Value:
    body = flow.body
    if numpy_scalars.takes("eq", first, second):
        return truth(flow, numpy_scalars.by_operator(flow, "eq", first, second))
    for one, other in ((first, second), (second, first)):
        library.leave_to_python(one.kind)
        if other.is_fixed:
            refuse_misspelt(one.kind, [other.kind.value])
        elif isinstance(one.kind, Words) and isinstance(other.kind, Words) and not other.kind.column:
            refuse_misspelt(one.kind, _near_misses(other.kind, one.kind))
    if first.is_fixed and second.is_fixed:
        return cases.fold(flow, _same, first, second)
    if isinstance(first.kind, Coded) and first.kind == second.kind:
        return truth_value(body.compare("eq", first.part, second.part))
    first, second = (
        numbers.card_of_row(flow, each) if numbers.is_row(each.kind) else each for each in (first, second)
    )
    for one, other in ((first, second), (second, first)):
        if isinstance(one.kind, Words) and (found := _equals_word(flow, one, other)):
            return found
    named = [isinstance(each.kind, Chosen | Member) for each in (first, second)]
    if any(named) and cases.can_fold(first, second):
        return cases.fold(flow, _same, first, second)
    if numbers.is_number(first.kind) and numbers.is_number(second.kind):
        return numbers.compared(flow, "eq", first, second)
    return _equal_wholes(flow, first, second)


def _equals_word(flow: Flow, word: Value, other: Value) -> Value | None:
    body, among = flow.body, word.kind.among
    if isinstance(other.kind, Chosen):
        place = lists.place_among(flow, tuple(map(flow.module.code_of, other.kind.among)), word.part).part
        flow.check(body.compare("sge", place, 0))
        return truth_value(body.compare("eq", place, other.part))
    if not is_word(other.kind):
        return None
    if not isinstance(other.kind, Words):
        other = cases.fold(flow, str.__str__, other)
    if other.is_fixed and among is not None and other.kind.value not in among and not word.kind.column:
        return FALSE
    return truth_value(body.compare("eq", word.part, flow.convert(other, Words(None)).part))


def _equal_wholes(flow: Flow, first: Value, second: Value) -> Value:
    """Of tuples, lists, records and the like."""
    if is_word(first.kind) or is_word(second.kind):
        return FALSE
    first, second = (loops.opened(flow, each) if _opens(each) else each for each in (first, second))
    for one, other in ((first, second), (second, first)):
        if hasattr(class_of(one.kind), "_dataclass") and isinstance(one.kind, ViewOf):
            break
        if not lists.is_sequence(one.kind) and (method := loops.method_of(one, "__eq__")):
            return truth(flow, calls.call(flow, method, one, other))
    if lists.is_sequence(first.kind) and lists.is_sequence(second.kind):
        if issubclass(class_of(first.kind), list) != issubclass(class_of(second.kind), list):
            return FALSE
        ours, theirs = lists.known_items(first), lists.known_items(second)
        if ours is None or theirs is None or len(ours) > _SHORT:
            return calls.call(flow, library.sequences.equal, first, second)
    else:
        ours, theirs = _compared_fields(flow, first), _compared_fields(flow, second)
        classes = {getattr(cls, "_dataclass", cls) for cls in (class_of(first.kind), class_of(second.kind))}
        if ours is None or theirs is None or len(classes) > 1:
            return FALSE if len(classes) > 1 else identical(flow, first, second)
    if len(ours) != len(theirs):
        return FALSE
    return first_that(flow, False, [partial(equal, flow, *pair) for pair in zip(ours, theirs, strict=True)])


def _opens(value: Value) -> bool:
    return value.is_fixed and isinstance(value.kind.value, range | dict | set | frozenset)


def _compared_fields(flow: Flow, value: Value) -> list[Value] | None:
    cls: Any = class_of(value.kind)
    if not dataclasses.is_dataclass(cls) or not cls.__dataclass_params__.eq:  # type: ignore[union-attr]
        return None
    fields = [(place, field.name) for place, field in enumerate(dataclasses.fields(cls)) if field.compare]
    if isinstance(value.kind, ViewOf):
        return [places.member(flow, value, name) for _, name in fields]
    return [
        fixed(getattr(value.kind.value, name)) if value.is_fixed else value.items[place]
        for place, name in fields
    ]


def ordered(flow: Flow, test: str, first: Value, second: Value) -> Value:
    """`test` is lt, le, gt or ge."""
    if (
        numbers.is_whole(first.kind)
        and numbers.is_whole(second.kind)
        and not (first.is_fixed and second.is_fixed)
    ):
        return numbers.compared(flow, test, first, second)
    return cases.split_all(flow, [first, second], partial(_ordered, flow, test))


def _ordered(flow: Flow, test: str, first: Value, second: Value) -> Value:
    if numpy_scalars.takes(test, first, second):
        return truth(flow, numpy_scalars.by_operator(flow, test, first, second))
    for each in (first, second):
        library.leave_to_python(each.kind)
    if first.is_fixed and second.is_fixed:
        return cases.fold(flow, getattr(operator, test), first, second)
    if numbers.is_number(first.kind) and numbers.is_number(second.kind):
        return numbers.compared(flow, test, first, second)
    if is_word(first.kind) and is_word(second.kind):
        every = sorted({word for each in (first, second) for word in cases.constants_of(each.kind) or ()})
        return ordered(
            flow, test, cases.fold(flow, every.index, first), cases.fold(flow, every.index, second)
        )
    first, second = (loops.opened(flow, each) if _opens(each) else each for each in (first, second))
    for one, other, name in ((first, second, test), (second, first, _MIRRORED[test])):
        if method := loops.method_of(one, f"__{name}__"):
            return truth(flow, calls.call(flow, method, one, other))
    classes = [class_of(each.kind) for each in (first, second)]
    if lists.is_sequence(first.kind) and lists.is_sequence(second.kind):
        if issubclass(classes[0], list) == issubclass(classes[1], list):
            ours, theirs = lists.known_items(first), lists.known_items(second)
            if ours is None or theirs is None or len(ours) > _SHORT:
                return calls.call(
                    flow, library.sequences.ordered, fixed(getattr(operator, test)), first, second
                )
            return _in_turn(flow, test, ours, theirs)
    if classes[0] is classes[1] and getattr(
        getattr(classes[0], "__dataclass_params__", None), "order", False
    ):
        return _in_turn(flow, test, _compared_fields(flow, first) or [], _compared_fields(flow, second) or [])
    if type(None) in classes:
        raise Mismatch(NOTHING)
    raise Mismatch(f"{described(first.kind)} and {described(second.kind)} cannot be put in order")


def _in_turn(flow: Flow, test: str, ours: list[Value], theirs: list[Value]) -> Value:
    """The first items that differ decide, or else the lengths do."""
    if not ours or not theirs:
        return fixed(getattr(operator, test)(len(ours), len(theirs)))
    return flow.choose(
        equal(flow, ours[0], theirs[0]),
        lambda: _in_turn(flow, test, ours[1:], theirs[1:]),
        lambda: ordered(flow, test, ours[0], theirs[0]),
    )


def by_operator(flow: Flow, test: str, first: Value, second: Value) -> Value:
    """`==`, `!=` or an order, as the author writes it. Unlike `equal`, it may give an array."""

    def of_one(first: Value, second: Value) -> Value:
        if flow.in_numba:
            first, second = numpy_scalars.as_numba_sees(flow, test, first, second)
        if numpy_scalars.takes(test, first, second):
            return numpy_scalars.by_operator(flow, test, first, second)
        return _as_truth(flow, test, first, second)

    if any(numpy_scalars.is_numpys(kind) for each in (first, second) for kind in _kinds(each)):
        return cases.split_all(flow, [first, second], of_one)
    return _as_truth(flow, test, first, second)


def _as_truth(flow: Flow, test: str, first: Value, second: Value) -> Value:
    if test in _MIRRORED:
        return ordered(flow, test, first, second)
    found = equal(flow, first, second)
    return found if test == "eq" else negated(flow, found)


def identical(flow: Flow, first: Value, second: Value) -> Value:
    if (
        cases.can_fold(first, second)
        and not isinstance(first.kind, Words)
        and not isinstance(second.kind, Words)
    ):
        return cases.fold(flow, operator.is_, first, second)
    return cases.split_all(flow, [first, second], partial(_identical, flow))


def _identical(flow: Flow, first: Value, second: Value) -> Value:
    kinds = first.kind, second.kind
    if class_of(kinds[0]) is not class_of(kinds[1]):
        return FALSE
    if cases.can_fold(first, second) and not is_word(kinds[0]):
        return cases.fold(flow, operator.is_, first, second)
    if all(isinstance(kind, ViewOf) for kind in kinds):
        same = kinds[0].shape is kinds[1].shape
        return truth_value(flow.body.compare("eq", first.part, second.part, "ptr")) if same else FALSE
    if all(isinstance(kind, ListOf) and kind.cls is list for kind in kinds):
        return truth_value(flow.body.compare("eq", first.part, second.part, "ptr"))
    if Closure in map(type, kinds) and (first.is_fixed or second.is_fixed):
        return FALSE
    if LANES in kinds or any(isinstance(kind, Generator | Closure) for kind in kinds):
        raise Mismatch(f"{described(kinds[0])} cannot be compared")
    raise Uncompiled("whether two equal values are one and the same is up to Python. Use ==")
