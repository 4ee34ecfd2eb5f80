"""Truth, `==`, `<` and `is`, for values of every kind."""

import dataclasses
import difflib
import operator
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sim.compiler import library
from sim.compiler.diagnostics import NOTHING, Mismatch, Uncompiled, UnknownCard
from sim.compiler.model import cases
from sim.compiler.model.function_builder import Exit, FunctionBuilder
from sim.compiler.model.types import (
    BOOL,
    FALSE,
    LANES,
    TRUE,
    UNKNOWN,
    ChoiceOf,
    Closure,
    Coded,
    EnumMember,
    Generator,
    ListOf,
    ObjectOf,
    OneOf,
    Str,
    TupleOf,
    Value,
    ViewOf,
    bool_value,
    class_of,
    const,
    described,
    is_in_heap,
)
from sim.compiler.translate import calls, lists, loops, numbers, numpy_scalars, places
from sim.kit.heap import ROOM
from sim.text import names

SAME_GLOBAL = "compiled play cannot tell whether two lists are the same global one. Use =="
_MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_SHORT = 8  # A constant of up to so many items is compared item by item, with no loop.


def truth(builder: FunctionBuilder, value: Value) -> Value:
    type_ = value.type
    if type_ is BOOL or type_ is UNKNOWN:
        return value
    if isinstance(type_, OneOf | EnumMember) or value.is_const:
        return cases.fold(builder, bool, value)
    if numbers.is_number(type_):
        return numbers.compared(builder, "ne", value, const(0))
    return cases.split(builder, value, partial(_truth_of_one, builder))


def _truth_of_one(builder: FunctionBuilder, value: Value) -> Value:
    type_ = value.type
    if value.is_const or isinstance(type_, EnumMember) or numbers.is_number(type_):
        return truth(builder, value)
    if numbers.numpy_class(type_):
        return truth(builder, numbers.bits_or_plain(builder, value))
    if isinstance(type_, Str):
        return bool_value(builder.body.compare("ne", value.part, 0))
    if isinstance(type_, ObjectOf):
        return truth(builder, calls.call(builder, calls.method_named("__bool__"), value))
    if method := loops.method_of(value, "__bool__"):
        return truth(builder, calls.call(builder, method, value))
    sized = lists.is_sequence(type_) or loops.method_of(value, "__len__")
    return truth(builder, calls.call(builder, len, value)) if sized else TRUE


def negated(builder: FunctionBuilder, test: Value) -> Value:
    if test.is_const or test.type is UNKNOWN:
        return const(not test.type.value) if test.is_const else test
    return bool_value(builder.body.emit("i1", f"xor i1 {test.part}, 1"))


def first_that(builder: FunctionBuilder, wanted: bool, tests: Sequence[Callable[[], Value]]) -> Value:
    """`wanted` as soon as one of the tests comes out so, and otherwise its opposite."""
    exits: list[Exit] = []
    for test in tests:
        yes, no = builder.fork(test())
        builder.after(yes if wanted else no, exits, lambda: const(wanted))
        if not (rest := no if wanted else yes):
            break
        builder.merge(rest)
    else:
        exits.append(builder.leave(const(not wanted)))
    return builder.merge(exits)


def is_word(type_: Any) -> bool:
    return issubclass(class_of(type_), str)


def refuse_misspelt(type_: Any, others: Sequence[Any]) -> None:
    """Refuse a word that a choice can never be, or a name that no card has."""
    for word in (other for other in others if type(other) is str):
        if isinstance(type_, ChoiceOf):
            places.must_be_among(word, type_.among)
        elif (
            isinstance(type_, Str) and type_.column and type_.column[1] == "name" and type_.among is not None
        ):
            if word and word not in type_.among:
                raise UnknownCard(
                    f"there is no card called {word!r}. {names.suggest(word, sorted(type_.among))}".strip()
                )


def _near_misses(words: Str, cards: Str) -> list[str]:
    """A variable may hold other words beside cards' names, so only one that is nearly a name is misspelt."""
    known = sorted(cards.among or ())
    return [word for word in sorted(words.among or ()) if difflib.get_close_matches(word, known, 1, 0.8)]


def equal(builder: FunctionBuilder, first: Value, second: Value) -> Value:
    if numbers.is_int(first.type) and numbers.is_int(second.type):
        if ChoiceOf not in map(type, (*_types_in(first), *_types_in(second))) and not (
            first.is_const and second.is_const
        ):
            return numbers.compared(builder, "eq", first, second)
    if isinstance(first.type, OneOf) or isinstance(second.type, OneOf):
        if cases.can_fold(first, second):
            return cases.fold(builder, _same, first, second)
    return cases.split_all(builder, [first, second], partial(_equal, builder))


def _types_in(value: Value) -> Sequence[Any]:
    return getattr(value.type, "alternatives", [value.type])


def _same(first: Any, second: Any) -> bool:
    return bool(first == second)


def _equal(builder: FunctionBuilder, first: Value, second: Value) -> Value:
    body = builder.body
    if numpy_scalars.takes("eq", first, second):
        return truth(builder, numpy_scalars.by_operator(builder, "eq", first, second))
    for one, other in ((first, second), (second, first)):
        library.leave_to_python(one.type)
        if other.is_const:
            refuse_misspelt(one.type, [other.type.value])
        elif isinstance(one.type, Str) and isinstance(other.type, Str) and not other.type.column:
            refuse_misspelt(one.type, _near_misses(other.type, one.type))
    if first.is_const and second.is_const:
        return cases.fold(builder, _same, first, second)
    for one, other in ((first, second), (second, first)):
        if isinstance(one.type, ObjectOf):
            return truth(builder, calls.call(builder, calls.method_named("__eq__"), one, other))
    if isinstance(first.type, Coded) and first.type == second.type:
        return bool_value(body.compare("eq", first.part, second.part))
    first, second = (
        numbers.card_of_row(builder, side) if numbers.is_row(side.type) else side for side in (first, second)
    )
    for one, other in ((first, second), (second, first)):
        if isinstance(one.type, Str) and (result := _equals_word(builder, one, other)):
            return result
    named = [isinstance(side.type, ChoiceOf | EnumMember) for side in (first, second)]
    if any(named) and cases.can_fold(first, second):
        return cases.fold(builder, _same, first, second)
    if numbers.is_number(first.type) and numbers.is_number(second.type):
        return numbers.compared(builder, "eq", first, second)
    return _equal_compounds(builder, first, second)


def _equals_word(builder: FunctionBuilder, word: Value, other: Value) -> Value | None:
    body, among = builder.body, word.type.among
    if isinstance(other.type, ChoiceOf):
        place = lists.place_among(
            builder, tuple(map(builder.module.code_of, other.type.among)), word.part
        ).part
        builder.check(body.compare("sge", place, 0))
        return bool_value(body.compare("eq", place, other.part))
    if not is_word(other.type):
        return None
    if not isinstance(other.type, Str):
        other = cases.fold(builder, str.__str__, other)
    if other.is_const and among is not None and other.type.value not in among and not word.type.column:
        return FALSE
    return bool_value(body.compare("eq", word.part, builder.convert(other, Str(None)).part))


def _equal_compounds(builder: FunctionBuilder, first: Value, second: Value) -> Value:
    """Of tuples, lists, records and the like."""
    if is_word(first.type) or is_word(second.type):
        return FALSE
    first, second = (loops.as_container(builder, side) if _opens(side) else side for side in (first, second))
    for one, other in ((first, second), (second, first)):
        if hasattr(class_of(one.type), "_dataclass") and isinstance(one.type, ViewOf):
            break
        if not lists.is_sequence(one.type) and (method := loops.method_of(one, "__eq__")):
            return truth(builder, calls.call(builder, method, one, other))
    if lists.is_sequence(first.type) and lists.is_sequence(second.type):
        if issubclass(class_of(first.type), list) != issubclass(class_of(second.type), list):
            return FALSE
        ours, theirs = lists.known_items(first), lists.known_items(second)
        if ours is None or theirs is None or len(ours) > _SHORT:
            return calls.call(builder, library.sequences.equal, first, second)
    else:
        ours, theirs = _compared_fields(builder, first), _compared_fields(builder, second)
        classes = {getattr(cls, "_dataclass", cls) for cls in (class_of(first.type), class_of(second.type))}
        if ours is None or theirs is None or len(classes) > 1:
            return FALSE if len(classes) > 1 else identical(builder, first, second)
    if len(ours) != len(theirs):
        return FALSE
    return first_that(
        builder, False, [partial(equal, builder, *pair) for pair in zip(ours, theirs, strict=True)]
    )


def _opens(value: Value) -> bool:
    return value.is_const and isinstance(value.type.value, range | dict | set | frozenset)


def _compared_fields(builder: FunctionBuilder, value: Value) -> list[Value] | None:
    cls: Any = class_of(value.type)
    if not dataclasses.is_dataclass(cls) or not cls.__dataclass_params__.eq:  # type: ignore[union-attr]
        return None
    fields = [(place, field.name) for place, field in enumerate(dataclasses.fields(cls)) if field.compare]
    if isinstance(value.type, ViewOf):
        return [places.member(builder, value, name) for _, name in fields]
    return [
        const(getattr(value.type.value, name)) if value.is_const else value.items[place]
        for place, name in fields
    ]


def ordered(builder: FunctionBuilder, test: str, first: Value, second: Value) -> Value:
    """`test` is lt, le, gt or ge."""
    if (
        numbers.is_int(first.type)
        and numbers.is_int(second.type)
        and not (first.is_const and second.is_const)
    ):
        return numbers.compared(builder, test, first, second)
    return cases.split_all(builder, [first, second], partial(_ordered, builder, test))


def _ordered(builder: FunctionBuilder, test: str, first: Value, second: Value) -> Value:
    if numpy_scalars.takes(test, first, second):
        return truth(builder, numpy_scalars.by_operator(builder, test, first, second))
    for side in (first, second):
        library.leave_to_python(side.type)
    if first.is_const and second.is_const:
        return cases.fold(builder, getattr(operator, test), first, second)
    if numbers.is_number(first.type) and numbers.is_number(second.type):
        return numbers.compared(builder, test, first, second)
    if is_word(first.type) and is_word(second.type):
        if not (cases.can_fold(first) and cases.can_fold(second)):
            return cases.fold(builder, getattr(operator, test), first, second)
        every = sorted({word for side in (first, second) for word in cases.constants_of(side.type) or ()})
        return ordered(
            builder, test, cases.fold(builder, every.index, first), cases.fold(builder, every.index, second)
        )
    first, second = (loops.as_container(builder, side) if _opens(side) else side for side in (first, second))
    for one, other, name in ((first, second, test), (second, first, _MIRRORED[test])):
        if method := loops.method_of(one, f"__{name}__"):
            return truth(builder, calls.call(builder, method, one, other))
    classes = [class_of(side.type) for side in (first, second)]
    if lists.is_sequence(first.type) and lists.is_sequence(second.type):
        if issubclass(classes[0], list) == issubclass(classes[1], list):
            ours, theirs = lists.known_items(first), lists.known_items(second)
            if ours is None or theirs is None or len(ours) > _SHORT:
                return calls.call(
                    builder, library.sequences.ordered, const(getattr(operator, test)), first, second
                )
            return _in_turn(builder, test, ours, theirs)
    if classes[0] is classes[1] and getattr(
        getattr(classes[0], "__dataclass_params__", None), "order", False
    ):
        return _in_turn(
            builder, test, _compared_fields(builder, first) or [], _compared_fields(builder, second) or []
        )
    if type(None) in classes:
        raise Mismatch(NOTHING)
    raise Mismatch(f"{described(first.type)} and {described(second.type)} cannot be put in order")


def _in_turn(builder: FunctionBuilder, test: str, ours: list[Value], theirs: list[Value]) -> Value:
    """The first items that differ decide, or else the lengths do."""
    if not ours or not theirs:
        return const(getattr(operator, test)(len(ours), len(theirs)))
    return builder.choose(
        equal(builder, ours[0], theirs[0]),
        lambda: _in_turn(builder, test, ours[1:], theirs[1:]),
        lambda: ordered(builder, test, ours[0], theirs[0]),
    )


def by_operator(builder: FunctionBuilder, test: str, first: Value, second: Value) -> Value:
    """`==`, `!=` or an order, as the author writes it. Unlike `equal`, it may give an array."""

    def of_one(first: Value, second: Value) -> Value:
        if numpy_scalars.takes(test, first, second):
            return numpy_scalars.by_operator(builder, test, first, second)
        return _as_truth(builder, test, first, second)

    if any(numpy_scalars.is_numpys(type_) for side in (first, second) for type_ in _types_in(side)):
        return cases.split_all(builder, [first, second], of_one)
    return _as_truth(builder, test, first, second)


def _as_truth(builder: FunctionBuilder, test: str, first: Value, second: Value) -> Value:
    if test in _MIRRORED:
        return ordered(builder, test, first, second)
    if test == "ne" and any(loops.method_of(Value(type_), "__ne__") for type_ in _objects_in(first, second)):
        return cases.split_all(builder, [first, second], partial(_unequal, builder))
    result = equal(builder, first, second)
    return result if test == "eq" else negated(builder, result)


def _objects_in(*values: Value) -> list[ObjectOf]:
    return [type_ for value in values for type_ in _types_in(value) if isinstance(type_, ObjectOf)]


def _unequal(builder: FunctionBuilder, first: Value, second: Value) -> Value:
    for one, other in ((first, second), (second, first)):
        if isinstance(one.type, ObjectOf):
            return truth(builder, calls.call(builder, calls.method_named("__ne__"), one, other))
    return negated(builder, equal(builder, first, second))


def identical(builder: FunctionBuilder, first: Value, second: Value) -> Value:
    if cases.can_fold(first, second) and not isinstance(first.type, Str) and not isinstance(second.type, Str):
        return cases.fold(builder, operator.is_, first, second)
    return cases.split_all(builder, [first, second], partial(_identical, builder))


def _identical(builder: FunctionBuilder, first: Value, second: Value) -> Value:
    types = first.type, second.type
    if class_of(types[0]) is not class_of(types[1]):
        return FALSE
    if ObjectOf in map(type, types):
        return (
            bool_value(builder.body.compare("eq", first.part, second.part, "ptr"))
            if types[0] == types[1]
            else FALSE
        )
    if issubclass(class_of(types[0]), dict | set | deque) and TupleOf in map(type, types):
        is_made = all(isinstance(side.type, TupleOf) and side.parts for side in (first, second))
        if is_made:  # The address of its first list stands for it.
            return bool_value(builder.body.compare("eq", first.part, second.part, "ptr"))
    if all(is_in_heap(type_) and type_.cell.constant for type_ in types):  # Each use of a global copies it.
        rooms = (
            builder.load("i64", builder.body.offset(side.part, ROOM), "list") for side in (first, second)
        )
        builder.check(builder.body.compare("sge", builder.body.binop("and", *rooms), 0), SAME_GLOBAL)
    if cases.can_fold(first, second) and not is_word(types[0]):
        return cases.fold(builder, operator.is_, first, second)
    if all(isinstance(type_, ViewOf) for type_ in types):
        same = types[0].shape is types[1].shape
        return bool_value(builder.body.compare("eq", first.part, second.part, "ptr")) if same else FALSE
    if all(isinstance(type_, ListOf) and type_.cls is list for type_ in types):
        return bool_value(builder.body.compare("eq", first.part, second.part, "ptr"))
    if Closure in map(type, types) and (first.is_const or second.is_const):
        return FALSE
    if LANES in types or any(isinstance(type_, Generator | Closure) for type_ in types):
        raise Mismatch(f"{described(types[0])} cannot be compared")
    raise Uncompiled("whether two equal values are one and the same is up to Python. Use ==")
