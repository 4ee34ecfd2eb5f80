"""The compiled form of asking. The question, its options and the paused calls follow the state's bytes.

First come a few words, which `sim.kit.asking` names; then each option's move and value; then the calls;
and then the lists that they need.
"""

import enum
from functools import partial
from typing import Any

from sim.compiler import context, library
from sim.compiler.diagnostics import Mismatch, Problem, Refusal
from sim.compiler.model import arena, cases, coroutines
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.types import (
    NEVER,
    NONE,
    Compound,
    Kind,
    Objects,
    Value,
    Words,
    alternatives,
    class_of,
    described,
    fixed,
    leaves,
    truth_value,
    tuple_of,
    whole,
)
from sim.compiler.translate import calls, comparing, instances, numbers, places
from sim.compiler.translate.calls import IN_PLACE, form_of
from sim.compiler.translate.primitives import raw
from sim.kit import asking, codes
from sim.kit.asking import COUNT, FRAMES_END, GROWN_TO, KIND, LISTS, OLDEST_GROWN, TOP
from sim.kit.scalars import Choice
from sim.kit.sequences import Legal
from sim.kit.state import State
from sim.kit.words import code_of_word
from sim.text import names

IN_PLACE.update((State.ask, State.ask_all, State.ask_some))
NESTED = "the options of one question cannot come from asking another. Put them in a list first"


@form_of(asking.ask)
def _ask(flow: Flow, state: Value, seat: Value, question: Value, *more: Value) -> Value:
    if not flow.program.may_ask:
        raise Refusal(asking.MAY_NOT_ASK)

    def with_question(question: Value) -> Value:
        if not comparing.is_word(question.kind) and class_of(question.kind) is not Choice:
            raise Mismatch(f"a question is a word, such as 'buy', not {described(question.kind)}")
        word = cases.fold(flow, str, question)
        return cases.each_constant(
            flow, word, lambda each: calls.call(flow, library.asking.ask, state, seat, each, *more)
        )

    return cases.split(flow, question, with_question)


def _after(flow: Flow, state: Value, offset: object) -> str:
    return flow.body.offset(flow.body.offset(state.part, flow.world.state.size), offset)


def _get(flow: Flow, state: Value, offset: int) -> str:
    return flow.load("i64", _after(flow, state, offset), "frame")


def _set(flow: Flow, state: Value, offset: int, part: str) -> None:
    flow.store("i64", part, _after(flow, state, offset), "frame")


@raw
def _word_after(flow: Flow, state: Value, offset: Value) -> Value:
    return whole(flow.load("i64", _after(flow, state, numbers.as_whole(flow, offset)), "frame"))


@raw
def _set_word_after(flow: Flow, state: Value, offset: Value, value: Value) -> None:
    flow.store(
        "i64", numbers.as_whole(flow, value), _after(flow, state, numbers.as_whole(flow, offset)), "frame"
    )


@raw
def _new_options(flow: Flow) -> Value:
    """What gathers the kinds of one question's options."""
    return fixed(flow.cell())


@raw
def _as_option(flow: Flow, option: Value) -> Value:
    def of_one(option: Value) -> Value:
        return numbers.card_of_row(flow, option) if numbers.is_row(option.kind) else option

    return cases.split(flow, option, of_one) if "ptr" in option.kind.slots else option


@raw
def _put_option(flow: Flow, state: Value, offset: Value, options: Value, option: Value) -> None:
    cell, kind = options.kind.value, flow.joiner.general(option.kind)
    if "ptr" in kind.slots or any(isinstance(leaf, Objects) for leaf in leaves(kind)):
        raise Mismatch(f"{codes.NOT_AN_ANSWER}, of a length that is the same each time")
    flow.joiner.widen(cell, kind)
    cell.relied_on = True
    at = _after(flow, state, numbers.as_whole(flow, offset))
    arena.store_slots(flow, cell.item, flow.convert(option, cell.item).parts, at, "frame")


def _kind_of(options: Value) -> Kind:
    if isinstance(options.kind.value, Kind):
        return options.kind.value
    options.kind.value.relied_on = True
    return options.kind.value.item


@raw
def _option_size(flow: Flow, options: Value) -> Value:
    return fixed(8 + arena.size_of(_kind_of(options)))


@raw
def _option_at(flow: Flow, state: Value, offset: Value, options: Value) -> Value:
    if (kind := _kind_of(options)) is NEVER:
        flow.fail()
    return Value(
        kind, arena.load_slots(flow, kind, _after(flow, state, numbers.as_whole(flow, offset)), "frame")
    )


@raw
def _pauses_so_far(flow: Flow) -> Value:
    return fixed(len(flow.pauses))


@raw
def _depth(flow: Flow) -> Value:
    return whole(flow.context("depth"))


def _layout(kind: Any) -> str:
    """The same for two kinds whose options can be read as one."""
    if isinstance(kind, Compound):
        items = ", ".join(map(_layout, kind.items))
        return f"{type(kind).__name__} {getattr(kind, 'cls', object).__name__}({items})"
    return "word" if isinstance(kind, Words) else repr(kind)


@raw
def _wait(flow: Flow, state: Value, question: Value, options: Value, end: Value, pauses: Value) -> Value:
    """Stop here, with the options ending at `end`. Gives the move that is made."""
    if pauses.kind.value != len(flow.pauses):
        raise Refusal(NESTED)
    body, kind, word = flow.body, _kind_of(options), question.kind.value
    number = code_of_word(f"{word} {_layout(kind)}")
    _, known = flow.program.questions.get(number, (word, NEVER))
    if word != asking.PAUSE:
        flow.program.questions[number] = word, flow.joiner.join(known, kind)
    _set(flow, state, KIND, str(number))
    flow.set_context("frames", _after(flow, state, numbers.as_whole(flow, end)), "ptr")
    stop, again = body.block(), body.block()
    body.jump(stop)
    stop.successors = (again,)
    flow.pauses.append(coroutines.Pause(stop, again, again, flow.where))
    body.current = again
    body.put(body.slot(coroutines.RESUMING, "i1"), "0")
    return whole(flow.context("move"))


@form_of(asking.carry_on)
def _carry_on(flow: Flow, function: Value, state: Value, rules: Value, move: Value, dice: Value) -> None:
    body, program = flow.body, flow.program
    for name, value in (("state", state), ("dice", dice)):
        flow.set_context(name, value.part, "ptr")
    flow.set_context("move", numbers.as_whole(flow, move))
    resuming = body.compare("eq", places.member(flow, state, "_between_turns").part, 0)
    flow.set_context("frames", _after(flow, state, _get(flow, state, FRAMES_END)), "ptr")
    before, calling = body.current, body.block()
    body.current, allocations, program.may_ask = calling, flow.allocations, True
    try:
        given = dict(zip(("state", "rules", "dice"), (state, rules, dice), strict=True))
        paused = instances.call_instance(flow, function.kind.value, given, resuming)
    finally:
        program.may_ask = False
    with_lists, after = flow.allocations > allocations, body.current
    flow.allocations = allocations
    body.current = before
    outer = (
        {name: flow.context(name) for name in ("depth", "top", "end", "oldest_grown", "grown_to")}
        if with_lists or program.has_rings
        else {}
    )
    if outer:
        _enter_arena(flow, state, resuming)
    body.jump(calling)
    body.current = after
    flow.choose(
        paused,
        partial(_put_away, flow, state, bool(outer)),
        lambda: places.set_member(flow, state, "_paused_bytes", fixed(0)),
    )
    for name, part in outer.items():
        flow.set_context(name, part)


def _enter_arena(flow: Flow, state: Value, resuming: str) -> None:
    body, start = flow.body, flow.context("turn_start")
    flow.set_context("depth", "0")
    flow.set_context("end", flow.context("turn_end"))
    flow.set_context("keeps_lists", "0")
    fresh = {
        "top": (TOP, start),
        "oldest_grown": (OLDEST_GROWN, str(context.NOTHING_GROWN)),
        "grown_to": (GROWN_TO, "0"),
    }
    for name, (offset, blank) in fresh.items():
        flow.set_context(name, body.select(resuming, "i64", _get(flow, state, offset), blank))
    size = body.select(resuming, "i64", _get(flow, state, LISTS), "0")

    def bring_back() -> None:
        flow.move_bytes(body.emit("ptr", f"inttoptr i64 {start} to ptr"), flow.context("frames", "ptr"), size)

    flow.choose(truth_value(body.compare("ne", size, 0)), bring_back, lambda: NONE)


def _put_away(flow: Flow, state: Value, with_lists: bool) -> None:
    """Note where the paused calls end, and put after them the lists that they need."""
    body = flow.body
    used = coroutines.after_state(flow, flow.context("frames", "ptr"))
    _set(flow, state, FRAMES_END, used)
    if with_lists:
        start, top, oldest = flow.context("turn_start"), flow.context("top"), flow.context("oldest_grown")
        for offset, part in ((TOP, top), (OLDEST_GROWN, oldest), (GROWN_TO, flow.context("grown_to"))):
            _set(flow, state, offset, part)
        needed = body.emit(
            "i1",
            f"or i1 {body.compare('ne', flow.context('keeps_lists'), 0)}, {body.compare('eq', oldest, 0)}",
        )
        size = body.select(needed, "i64", body.whole("sub", top, start), "0")
        _set(flow, state, LISTS, size)
        end, used = _after(flow, state, used), body.whole("add", used, size)
        flow.check(body.compare("ule", used, context.PAUSE_ROOM), coroutines.NO_ROOM)
        source = body.emit("ptr", f"inttoptr i64 {start} to ptr")
        flow.choose(
            truth_value(body.compare("ne", size, 0)), lambda: flow.move_bytes(end, source, size), lambda: NONE
        )
    places.set_member(flow, state, "_paused_bytes", whole(used))


@form_of(asking.with_options)
def _with_options(flow: Flow, state: Value, function: Value) -> Value:
    """The function is translated for each question apart, so that it need make sense only for that one."""

    def for_question(word: str, kind: Kind) -> Value:
        fields = [fixed(word), state, whole(_get(flow, state, COUNT)), fixed(kind)]
        return calls.call(flow, function, tuple_of(fields, library.asking.Options))

    known = flow.program.questions_of_game().items()
    return flow.switch(
        _get(flow, state, KIND), [([number], partial(for_question, *each)) for number, each in known]
    )


@form_of(asking.offered_code)
def _offered_code(flow: Flow, options: Value, answer: Value) -> Value:
    return calls.call(flow, codes.code_of, answer)  # The loop tests that it is legal.


@form_of(asking.must_be_asked)
def _must_be_asked(flow: Flow, questions: Value, strategy: Value) -> None:
    known = (
        sorted({word for word, _ in flow.program.questions_of_game().values()}) if flow.world.turns else ()
    )
    for word in questions.kind.value if known else ():
        if word not in known:
            code = strategy.kind.value.__code__
            text = f"the game never asks {word!r}. {names.suggest(word, known)}".strip()
            flow.instance.problems.append((Problem(code.co_filename, code.co_firstlineno, text), None))


@form_of(Legal.add_if)
def _add_move(flow: Flow, legal: Value, allowed: Value, move: Value) -> Value:
    if any(
        issubclass(class_of(kind), tuple | str | enum.Enum) and not numbers.is_whole(kind)
        for kind in _kinds_of(move)
    ):
        flow.program.names_moves = True
    return instances.call_instance(flow, Legal.add_if, {"self": legal, "allowed": allowed, "move": move})


def _kinds_of(value: Value) -> list[Kind]:
    return [
        each
        for kind in alternatives(value.kind)
        for each in (kind.among if isinstance(kind, Objects) else [kind])
    ]


@form_of(asking.offer)
def _offer(flow: Flow, state: Value, legal: Value) -> Value:
    return calls.call(flow, asking.offer_kept, state, fixed(flow.world.state.size), legal)


@form_of(asking.move_for)
def _move_for(flow: Flow, state: Value, answer: Value) -> Value:
    return calls.call(flow, library.asking.move_for, state, answer)
