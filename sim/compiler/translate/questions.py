"""The compiled form of asking. The question, its options and the paused calls follow the state's bytes.

First come a few words, which `sim.kit.asking` names; then each option's move and value; then the calls;
and then the lists that they need.
"""

import enum
from functools import partial
from typing import Any

from sim.compiler import context, library
from sim.compiler.diagnostics import Cause, Mismatch, Problem, Refusal
from sim.compiler.model import arena, cases, coroutines
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import (
    NEVER,
    NONE,
    Compound,
    OneOf,
    Str,
    Type,
    Value,
    alternatives,
    bool_value,
    class_of,
    const,
    described,
    int_value,
    tuple_of,
)
from sim.compiler.translate import calls, comparing, instances, numbers, packing, places
from sim.compiler.translate.calls import intrinsic
from sim.compiler.translate.primitives import raw
from sim.kit import asking, codes
from sim.kit.asking import COUNT, FRAMES_END, KIND, LISTS, PIN_OWNER, PINNED_TO, TOP
from sim.kit.scalars import Choice
from sim.kit.sequences import Legal
from sim.kit.words import code_of_word
from sim.text import names

GROWTH = 4  # A list that doubles as it grows takes less than so many times the bytes of its items.
NESTED = "the options of one question cannot come from asking another. Put them in a list first"


@intrinsic(asking.ask)
def _ask(builder: FunctionBuilder, state: Value, seat: Value, question: Value, *more: Value) -> Value:
    if not builder.program.may_ask:
        raise Refusal(asking.MAY_NOT_ASK)

    def with_question(question: Value) -> Value:
        if not comparing.is_word(question.type) and class_of(question.type) is not Choice:
            raise Mismatch(f"a question is a word, such as 'buy', not {described(question.type)}")
        word = cases.fold(builder, str, question)
        return cases.each_constant(
            builder, word, lambda each: calls.call(builder, library.asking.ask, state, seat, each, *more)
        )

    return cases.split(builder, question, with_question)


def _after(builder: FunctionBuilder, state: Value, offset: object) -> str:
    return builder.body.offset(builder.body.offset(state.part, builder.world.state.size), offset)


def _get(builder: FunctionBuilder, state: Value, offset: int) -> str:
    return builder.load("i64", _after(builder, state, offset), "frame")


def _set(builder: FunctionBuilder, state: Value, offset: int, part: str) -> None:
    builder.store("i64", part, _after(builder, state, offset), "frame")


@raw
def _word_after(builder: FunctionBuilder, state: Value, offset: Value) -> Value:
    return int_value(builder.load("i64", _after(builder, state, numbers.as_int(builder, offset)), "frame"))


@raw
def _set_word_after(builder: FunctionBuilder, state: Value, offset: Value, value: Value) -> None:
    builder.store(
        "i64",
        numbers.as_int(builder, value),
        _after(builder, state, numbers.as_int(builder, offset)),
        "frame",
    )


@raw
def _new_options(builder: FunctionBuilder) -> Value:
    """What gathers the kinds of one question's options."""
    return const(builder.cell())


@raw
def _as_option(builder: FunctionBuilder, option: Value) -> Value:
    def of_one(option: Value) -> Value:
        return numbers.card_of_row(builder, option) if numbers.is_row(option.type) else option

    return cases.split(builder, option, of_one) if "ptr" in option.type.slots else option


@raw
def _put_option(builder: FunctionBuilder, state: Value, offset: Value, options: Value, option: Value) -> None:
    cell, option = options.type.value, packing.pack(builder, option)
    builder.unifier.widen(cell, option.type)
    cell.relied_on = True
    at = _after(builder, state, numbers.as_int(builder, offset))
    arena.store_slots(builder, cell.item, builder.convert(option, cell.item).parts, at, "frame")


def _type_of(options: Value) -> Type:
    if isinstance(options.type.value, Type):
        return options.type.value
    options.type.value.relied_on = True
    return options.type.value.item


@raw
def _option_size(builder: FunctionBuilder, options: Value) -> Value:
    return const(8 + arena.size_of(_type_of(options)))


@raw
def _option_at(builder: FunctionBuilder, state: Value, offset: Value, options: Value) -> Value:
    if (type_ := _type_of(options)) is NEVER:
        builder.fail()
    address = _after(builder, state, numbers.as_int(builder, offset))
    return packing.unpack(
        builder, Value(type_, arena.load_slots(builder, type_, address, "frame")), state.part
    )


@raw
def _unpack(builder: FunctionBuilder, option: Value) -> Value:
    return packing.unpack(builder, option, "null")


@raw
def _pauses_so_far(builder: FunctionBuilder) -> Value:
    return const(len(builder.pauses))


@raw
def _depth(builder: FunctionBuilder) -> Value:
    return int_value(builder.context("depth"))


def _layout(type_: Any) -> str:
    """The same for two kinds whose options can be read as one."""
    if isinstance(type_, Compound):
        items = ", ".join(map(_layout, type_.items))
        return f"{type(type_).__name__} {getattr(type_, 'cls', object).__name__}({items})"
    return "word" if isinstance(type_, Str) else repr(type_)


@raw
def _wait(
    builder: FunctionBuilder, state: Value, question: Value, options: Value, end: Value, pauses: Value
) -> Value:
    """Stop here, with the options ending at `end`. Gives the move that is made."""
    if pauses.type.value != len(builder.pauses):
        raise Refusal(NESTED)
    body, type_, word = builder.body, _type_of(options), question.type.value
    number = code_of_word(f"{word} {_layout(type_)}")
    _, known = builder.program.questions.get(number, (word, NEVER))
    if word != asking.PAUSE:
        builder.program.questions[number] = word, builder.unifier.unify(known, type_)
    _set(builder, state, KIND, str(number))
    # The list from which the options came may be saved with the others, so it has room of its own.
    room = body.binop("add", body.binop("mul", numbers.as_int(builder, end), 1 + GROWTH), context.FRAMES_ROOM)
    room = builder.llvm("llvm.smin.i64", "i64", ("i64", room), ("i64", str(context.PAUSE_ROOM)))
    builder.set_context("room_end", room)
    # The room is tested once every call has been saved, where the author's line is no longer known.
    builder.set_context("no_room", str(builder.program.limit(Problem(*builder.where, coroutines.NO_ROOM))))
    builder.set_context("frames", _after(builder, state, numbers.as_int(builder, end)), "ptr")
    stop, again = body.block(), body.block()
    body.jump(stop)
    stop.successors = (again,)
    builder.pauses.append(coroutines.Pause(stop, again, again, builder.where))
    body.current = again
    body.put(body.slot(coroutines.RESUMING, "i1"), "0")
    return int_value(builder.context("move"))


@intrinsic(asking.carry_on)
def _carry_on(
    builder: FunctionBuilder, function: Value, state: Value, rules: Value, move: Value, dice: Value
) -> None:
    body, program = builder.body, builder.program
    for name, value in (("state", state), ("dice", dice)):
        builder.set_context(name, value.part, "ptr")
    builder.set_context("move", numbers.as_int(builder, move))
    resuming = body.compare("eq", places.member(builder, state, "_between_turns").part, 0)
    builder.set_context("frames", _after(builder, state, _get(builder, state, FRAMES_END)), "ptr")
    before, calling = body.current, body.block()
    body.current, allocations, program.may_ask = calling, builder.allocations, True
    try:
        given = dict(zip(("state", "rules", "dice"), (state, rules, dice), strict=True))
        paused = instances.call_instance(builder, function.type.value, given, resuming)
    finally:
        program.may_ask = False
    with_lists, after = builder.allocations > allocations, body.current
    builder.allocations = allocations
    body.current = before
    outer = (
        {name: builder.context(name) for name in ("depth", "top", "end", "pin_owner", "pinned_to")}
        if with_lists or program.has_recursion
        else {}
    )
    if outer:
        _enter_arena(builder, state, resuming)
    body.jump(calling)
    body.current = after
    builder.choose(
        paused,
        partial(_put_away, builder, state, bool(outer)),
        lambda: places.set_member(builder, state, "_paused_bytes", const(0)),
    )
    for name, part in outer.items():
        builder.set_context(name, part)


def _enter_arena(builder: FunctionBuilder, state: Value, resuming: str) -> None:
    body, start = builder.body, builder.context("turn_start")
    builder.set_context("depth", "0")
    builder.set_context("outer_top", builder.context("top"))
    builder.set_context("end", builder.context("turn_end"))
    builder.set_context("keeps_lists", "0")
    fresh = {
        "top": (TOP, start),
        "pin_owner": (PIN_OWNER, str(context.NO_PIN)),
        "pinned_to": (PINNED_TO, "0"),
    }
    for name, (offset, blank) in fresh.items():
        builder.set_context(name, body.select(resuming, "i64", _get(builder, state, offset), blank))
    size = body.select(resuming, "i64", _get(builder, state, LISTS), "0")

    def bring_back() -> None:
        builder.move_bytes(arena.at(builder, start), builder.context("frames", "ptr"), size)

    builder.choose(bool_value(body.compare("ne", size, 0)), bring_back, lambda: NONE)


def _put_away(builder: FunctionBuilder, state: Value, with_lists: bool) -> None:
    """Note where the paused calls end, and put after them the lists that they need."""
    body = builder.body
    used = coroutines.after_state(builder, builder.context("frames", "ptr"))
    _set(builder, state, FRAMES_END, used)
    if with_lists:
        keeps_lists = body.compare("ne", builder.context("keeps_lists"), 0)
        # A list that no call still needs, such as that of the options, may have left a pin as it grew.
        has_pin = body.compare("sgt", builder.context("pin_owner"), 0)
        is_stale = bool_value(body.select(keeps_lists, "i1", "0", has_pin))
        builder.choose(is_stale, lambda: arena.unpin_from(builder, "1"), lambda: NONE)
        start, top, pin_owner = (
            builder.context("turn_start"),
            builder.context("top"),
            builder.context("pin_owner"),
        )
        for offset, part in ((TOP, top), (PIN_OWNER, pin_owner), (PINNED_TO, builder.context("pinned_to"))):
            _set(builder, state, offset, part)
        is_pinned = body.compare("ne", pin_owner, context.NO_PIN)
        needed = body.emit("i1", f"or i1 {keeps_lists}, {is_pinned}")
        size = body.select(needed, "i64", body.binop("sub", top, start), "0")
        _set(builder, state, LISTS, size)
        end, used = _after(builder, state, used), body.binop("add", used, size)
        coroutines.check_room(builder, used)
        source = arena.at(builder, start)
        builder.choose(
            bool_value(body.compare("ne", size, 0)),
            lambda: builder.move_bytes(end, source, size),
            lambda: NONE,
        )
    places.set_member(builder, state, "_paused_bytes", int_value(used))


@intrinsic(asking.with_options)
def _with_options(builder: FunctionBuilder, state: Value, function: Value) -> Value:
    """The function is translated for each question apart, so that it need make sense only for that one."""

    def for_question(word: str, type_: Type) -> Value:
        fields = [const(word), state, int_value(_get(builder, state, COUNT)), const(type_)]
        return calls.call(builder, function, tuple_of(fields, library.asking.Options))

    known = builder.program.questions_of_game().items()
    return builder.switch(
        _get(builder, state, KIND),
        [([number], partial(for_question, *question)) for number, question in known],
    )


@intrinsic(asking.offered_code)
def _offered_code(builder: FunctionBuilder, options: Value, answer: Value) -> Value:
    return calls.call(builder, codes.code_of, answer)  # The loop tests that it is legal.


@intrinsic(asking.must_be_asked)
def _must_be_asked(builder: FunctionBuilder, questions: Value, strategy: Value) -> None:
    known = (
        sorted({word for word, _ in builder.program.questions_of_game().values()})
        if builder.world.turns
        else ()
    )
    for word in questions.type.value if known else ():
        if word not in known:
            code = strategy.type.value.__code__
            text = f"the game never asks {word!r}. {names.suggest(word, known)}".strip()
            builder.instance.problems.append(
                (Problem(code.co_filename, code.co_firstlineno, text, Cause.UNKNOWN_QUESTION), None)
            )


@intrinsic(Legal.add_if)
def _add_move(builder: FunctionBuilder, legal: Value, allowed: Value, move: Value) -> Value:
    if any(
        issubclass(class_of(type_), tuple | str | enum.Enum) and not numbers.is_int(type_)
        for type_ in _types_of(move)
    ):
        builder.program.names_moves = True
    return instances.call_instance(builder, Legal.add_if, {"self": legal, "allowed": allowed, "move": move})


def _types_of(value: Value) -> list[Type]:
    return [
        member
        for type_ in alternatives(value.type)
        for member in (type_.among if isinstance(type_, OneOf) else [type_])
    ]


@intrinsic(asking.offer)
def _offer(builder: FunctionBuilder, state: Value, legal: Value) -> Value:
    return calls.call(builder, asking.offer_kept, state, const(builder.world.state.size), legal)


@intrinsic(asking.move_for)
def _move_for(builder: FunctionBuilder, state: Value, options: Value, answer: Value) -> Value:
    return calls.call(builder, library.asking.move_for, state, options, answer)


@intrinsic(asking.answer_for)
def _answer_for(builder: FunctionBuilder, state: Value, options: Value, move: Value) -> Value:
    return calls.call(builder, library.asking.answer_for, state, options, move)
