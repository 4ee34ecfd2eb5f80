"""The compiled forms of `sim.kit.primitives`, and of the steps that the library cannot write in Python."""

from typing import Any

from sim.compiler import library
from sim.compiler.diagnostics import Mismatch, Refusal, Uncompiled
from sim.compiler.library.raw import Primitive
from sim.compiler.model import arena, cases, coroutines
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    CardOf,
    Chosen,
    Generator,
    ListOf,
    Member,
    Value,
    ViewOf,
    Words,
    class_of,
    described,
    fixed,
    truth_value,
    tuple_of,
    whole,
)
from sim.compiler.translate import (
    built_ins,
    calls,
    comparing,
    lanes,
    lists,
    loops,
    numbers,
    operators,
    places,
)
from sim.compiler.translate.calls import form_of
from sim.kit import codes, primitives, shapes, views


def raw(translator: Any) -> Any:
    """Mark the translator of `raw.NAME(...)` in the library."""
    return form_of(Primitive(translator.__name__.lstrip("_")))(translator)


def _of_a_view(function: Any) -> Any:
    """Like `form_of`, for a translator that must know just which shape its first argument has."""

    def mark(translator: Any) -> Any:
        def form(flow: Flow, view: Value, *more: Value) -> Any:
            return cases.split(flow, view, lambda each: translator(flow, each, *more))

        return form_of(function)(form)

    return mark


@form_of(primitives.require)
def _require(flow: Flow, view: Value, holds: Value, complaint: Value, value: Value = NONE) -> None:
    if flow.world.checked:
        test = comparing.truth(flow, holds)
        if not test.is_fixed:
            flow.check(test.part)
        elif not test.kind.value:
            flow.fail()


@form_of(primitives.call)
def _call(flow: Flow, function: Value, *arguments: Value) -> Value:
    body, result = flow.body, flow.body.slot("result", "i64")
    given = [
        f"ptr {each.part}" if isinstance(each.kind, ViewOf) else f"i64 {numbers.as_whole(flow, each)}"
        for each in arguments
    ]
    target = body.emit("ptr", f"inttoptr i64 {function.part} to ptr")
    status = body.emit("i32", f"call i32 {target}({', '.join([f'ptr {result}', 'ptr %context', *given])})")
    flow.check(body.compare("eq", status, coroutines.DONE, "i32"))
    return whole(body.get(result))


@form_of(primitives.copy)
def _copy(flow: Flow, source: Value, target: Value, size: Value) -> None:
    flow.move_bytes(target.part, source.part, numbers.as_whole(flow, size))


@form_of(primitives.copy_line)
def _copy_line(flow: Flow, source: Value, target: Value, offset: Value) -> None:
    start = numbers.as_whole(flow, offset)
    ours, theirs = (flow.body.offset(each.part, start) for each in (target, source))
    flow.move_bytes(ours, theirs, primitives.LINE)


@form_of(primitives.same_bytes)
def _same_bytes(flow: Flow, first: Value, second: Value, offset: Value, size: Value) -> Value:
    starts = [
        ("ptr", flow.body.offset(each.part, numbers.as_whole(flow, offset))) for each in (first, second)
    ]
    order = flow.llvm("memcmp", "i32", *starts, ("i64", numbers.as_whole(flow, size)))
    return truth_value(flow.body.compare("eq", order, 0, "i32"))


@form_of(primitives.is_same)
def _is_same(flow: Flow, first: Value, second: Value) -> Value:
    return truth_value(flow.body.compare("eq", first.part, second.part, "ptr"))


@form_of(primitives.word)
def _word(flow: Flow, view: Value, offset: Value) -> Value:
    return whole(flow.load("i64", flow.body.offset(view.part, numbers.as_whole(flow, offset)), ""))


@form_of(primitives.set_word)
def _set_word(flow: Flow, view: Value, offset: Value, value: Value) -> None:
    flow.store(
        "i64", numbers.as_whole(flow, value), flow.body.offset(view.part, numbers.as_whole(flow, offset)), ""
    )


@_of_a_view(primitives.capacity)
def _capacity(flow: Flow, series: Value) -> Value:
    return fixed(series.kind.shape.capacity)


@_of_a_view(primitives.resize)
def _resize(flow: Flow, series: Value, length: Value) -> None:
    places.store(flow, series.kind, shapes.INT, series.part, "length", length)


@_of_a_view(primitives.slot)
def _slot(flow: Flow, series: Value, index: Value) -> Value:
    return places.item(flow, series, numbers.as_whole(flow, index))


@_of_a_view(primitives.set_slot)
def _set_slot(flow: Flow, series: Value, index: Value, item: Value) -> None:
    places.set_item(flow, series, numbers.as_whole(flow, index), item)


@_of_a_view(primitives.surely_not_before)
def _surely_not_before(flow: Flow, series: Value, item: Value) -> Value:
    """Comparing the first 16 slots at once, in use or not, spares the processor a guess at a loop's end."""
    shape = series.kind.shape
    holds_cards = isinstance(shape.item, shapes.Scalar) and shape.item.code == "h" and not shape.item.is_coded
    if not (holds_cards and shape.capacity >= 16 and (item.kind is INT or isinstance(item.kind, CardOf))):
        return fixed(0)
    return lanes.first_of_sixteen(flow, places.address_of_item(flow, series, "0"), item.part)


@_of_a_view(primitives.swap_slots)
def _swap_slots(flow: Flow, series: Value, first: Value, second: Value) -> None:
    if series.kind.frozen:
        raise Refusal(views.READ_ONLY)
    shape = series.kind.shape.item
    one, other = (
        places.address_of_item(flow, series, numbers.as_whole(flow, each)) for each in (first, second)
    )
    if isinstance(shape, shapes.Scalar):
        kind = places.STORED[shape.code]
        held = [flow.load(kind, each, "item") for each in (one, other)]
        flow.store(kind, held[1], one, "item")
        flow.store(kind, held[0], other, "item")
    else:
        spare = arena.allocate(flow, shape.size)
        for target, source in ((spare, one), (one, other), (other, spare)):
            flow.move_bytes(target, source, shape.size)


@form_of(primitives.detached)
def _detached(flow: Flow, item: Value) -> Value:
    def of_one(item: Value) -> Value:
        if not isinstance(item.kind, ViewOf):
            return item
        copy = arena.allocate(flow, item.kind.shape.size)
        flow.move_bytes(copy, item.part, item.kind.shape.size)
        arena.keep_for(flow, "null")
        return Value(ViewOf(item.kind.shape), (copy,))

    return cases.split(flow, item, of_one) if "ptr" in item.kind.slots else item


@_of_a_view(primitives.card_of)
def _card_of(flow: Flow, row: Value) -> Value:
    return numbers.card_of_row(flow, row)


@form_of(codes.code_of)
def code_of(flow: Flow, answer: Value) -> Value:
    def of_one(answer: Value) -> Value:
        answer = numbers.plain(flow, answer)
        kind = answer.kind
        if isinstance(kind, Words):
            return whole(answer.part)
        if answer.is_fixed or isinstance(kind, Chosen | Member):
            return cases.fold(flow, codes.code_of, answer)
        if numbers.is_whole(kind) or numbers.is_row(kind):
            return whole(numbers.as_whole(flow, answer))
        if kind is FLOAT:
            return calls.call(flow, library.numbers.code_of_fraction, answer)
        if not issubclass(class_of(kind), tuple) and not codes.is_frozen(class_of(kind)):
            raise Mismatch(f"{codes.NOT_AN_ANSWER}, not {described(kind)}")
        if isinstance(kind, ListOf):
            return calls.call(flow, library.sequences.code_of_tuple, answer)
        code = fixed(codes.TUPLE)
        for item in answer.items:
            code = calls.call(flow, codes.joined, code, code_of(flow, item))
        return code

    return cases.split(flow, answer, of_one)


@raw
def _item(flow: Flow, items: Value, index: Value) -> Value:
    return lists.item_at(flow, items, numbers.as_whole(flow, index))


@raw
def _append(flow: Flow, items: Value, item: Value) -> None:
    lists.append(flow, items, item)


@raw
def _cursor(flow: Flow, items: Value) -> Value:
    return lists.cursor(flow, items)


@raw
def _put_if(flow: Flow, items: Value, cursor: Value, item: Value, holds: Value) -> Value:
    return lists.put_if(flow, items, cursor, item, flow.convert(comparing.truth(flow, holds), BOOL).part)


@raw
def _end_at(flow: Flow, items: Value, cursor: Value) -> None:
    lists.end_at(flow, items, cursor)


@raw
def _shorten(flow: Flow, items: Value, count: Value) -> None:
    lists.shorten(flow, items, numbers.as_whole(flow, count))


@raw
def _will_change(flow: Flow, items: Value) -> None:
    lists.must_be_changeable(flow, items)


@raw
def _as_tuple(flow: Flow, items: Value) -> Value:
    """A list that nobody else holds, as a tuple."""
    return Value(ListOf(items.kind.cell, tuple), items.parts)


@raw
def _has_known_length(flow: Flow, items: Value) -> Value:
    return fixed(lists.known_items(items) is not None and len(lists.known_items(items) or ()) <= 16)


@raw
def _known_tuple(flow: Flow, items: Value) -> Value:
    return tuple_of(lists.known_items(items))


@raw
def _opened(flow: Flow, value: Value) -> Value:
    return cases.split(flow, value, lambda each: loops.opened(flow, each))


@raw
def _holds_lists(flow: Flow, value: Value) -> Value:
    """Whether anything within it could be changed."""
    if value.is_fixed:
        items = value.kind.value
        parts = (
            items.values() if isinstance(items, dict) else items if isinstance(items, list | tuple) else ()
        )
        return fixed(any(map(operators.is_mutable, parts)))
    if isinstance(value.kind, ListOf):
        value.kind.cell.relied_on = True
        return fixed("ptr" in value.kind.cell.item.slots)
    return fixed(issubclass(class_of(value.kind), tuple) and "ptr" in value.kind.slots)


@raw
def _is_constant(flow: Flow, value: Value) -> Value:
    return fixed(value.is_fixed)


@raw
def _is_generator(flow: Flow, value: Value) -> Value:
    return fixed(isinstance(value.kind, Generator))


@raw
def _unstarted(flow: Flow, items: Value, function: Value) -> Value:
    """The arguments of a generator that `function` made, which is then used up; or else None."""
    kind = items.kind
    if not isinstance(kind, Generator) or kind.function is not function.kind.value:
        return NONE
    return tuple_of(items.items) if flow.variables.pop(calls.unused(kind), None) == fixed(True).kind else NONE


@raw
def _place_among(flow: Flow, constants: Value, code: Value) -> Value:
    if code.is_fixed:
        return fixed(
            constants.kind.value.index(code.kind.value) if code.kind.value in constants.kind.value else -1
        )
    return lists.place_among(flow, tuple(constants.kind.value), code.part)


@raw
def _check_spelling(flow: Flow, word: Value, constants: Value) -> None:
    if isinstance(word.kind, Words):
        comparing.refuse_misspelt(word.kind, constants.kind.value)


@raw
def _mismatch(flow: Flow, text: Value) -> None:
    raise Mismatch(text.kind.value)


@raw
def _refuse(flow: Flow, text: Value) -> None:
    raise Refusal(text.kind.value)


@raw
def _leave_to_python(flow: Flow, text: Value) -> None:
    raise Uncompiled(text.kind.value)


@raw
def _limit(flow: Flow, text: Value) -> None:
    flow.fail(text.kind.value)


@raw
def _divide(flow: Flow, first: Value, second: Value) -> Value:
    return numbers.on_fractions(flow, "truediv", first, second)


@raw
def _instruction(flow: Flow, name: Value, *values: Value) -> Value:
    """One of LLVM's operations on fractions. Each is exact, so it is the same on every processor."""
    parts = (("double", numbers.as_fraction(flow, each)) for each in values)
    return Value(FLOAT, (flow.llvm(f"llvm.{name.kind.value}.f64", "double", *parts),))


@raw
def _from_c(flow: Flow, name: Value, *values: Value) -> Value:
    """The very function of the C library that Python calls. LLVM may not put another in its place."""
    parts = (("double", numbers.as_fraction(flow, each)) for each in values)
    return Value(
        FLOAT, (flow.llvm(name.kind.value, "double", *parts, attributes="nobuiltin nounwind memory(none)"),)
    )


@raw
def _by_python(flow: Flow, gives: Value, function: Value, *values: Value) -> Value:
    return built_ins.by_python(flow, gives.kind.value, function.kind.value, *values)


@raw
def _bits_of(flow: Flow, fraction: Value) -> Value:
    return whole(flow.body.emit("i64", f"bitcast double {fraction.part} to i64"))


@raw
def _leading_zeros(flow: Flow, number: Value) -> Value:
    return whole(flow.llvm("llvm.ctlz.i64", "i64", ("i64", numbers.as_whole(flow, number)), ("i1", "0")))
