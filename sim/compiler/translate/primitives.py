"""The compiled forms of `sim.kit.primitives`, and of the steps that the library cannot write in Python."""

from typing import Any

from sim.compiler import library
from sim.compiler.diagnostics import Mismatch, Refusal, Uncompiled
from sim.compiler.library.raw import Primitive
from sim.compiler.model import arena, cases, coroutines, heap, roots
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    CardOf,
    ChoiceOf,
    EnumMember,
    Generator,
    ListOf,
    Str,
    Value,
    ViewOf,
    bool_value,
    class_of,
    const,
    described,
    int_value,
    tuple_of,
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
from sim.compiler.translate.calls import intrinsic
from sim.kit import codes, primitives, shapes, views
from sim.kit.heap import PAYLOAD


def raw(translator: Any) -> Any:
    """Mark the translator of `raw.NAME(...)` in the library."""
    return intrinsic(Primitive(translator.__name__.lstrip("_")))(translator)


def _of_a_view(function: Any) -> Any:
    """Like `intrinsic`, for a translator that must know just which shape its first argument has."""

    def mark(translator: Any) -> Any:
        def form(builder: FunctionBuilder, view: Value, *more: Value) -> Any:
            return cases.split(builder, view, lambda each: translator(builder, each, *more))

        return intrinsic(function)(form)

    return mark


@intrinsic(primitives.require)
def _require(
    builder: FunctionBuilder, view: Value, holds: Value, complaint: Value, value: Value = NONE
) -> None:
    if builder.world.checked:
        test = comparing.truth(builder, holds)
        if not test.is_const:
            builder.check(test.part)
        elif not test.type.value:
            builder.fail()


@intrinsic(primitives.call)
def _call(builder: FunctionBuilder, function: Value, *arguments: Value) -> Value:
    body, result = builder.body, builder.body.slot("result", "i64")
    given = [
        f"ptr {argument.part}"
        if isinstance(argument.type, ViewOf)
        else f"i64 {numbers.as_int(builder, argument)}"
        for argument in arguments
    ]
    target = function.part
    call = f"call i32 {target}({', '.join([f'ptr {result}', 'ptr %context', *given])})"
    status, builder.collects = roots.collecting(builder, lambda: body.emit("i32", call)), True
    builder.check(body.compare("eq", status, coroutines.DONE, "i32"))
    return int_value(body.get(result))


@intrinsic(primitives.copy)
def _copy(builder: FunctionBuilder, source: Value, target: Value, size: Value) -> None:
    builder.move_bytes(target.part, source.part, numbers.as_int(builder, size))


@intrinsic(primitives.copy_line)
def _copy_line(builder: FunctionBuilder, source: Value, target: Value, offset: Value) -> None:
    start = numbers.as_int(builder, offset)
    ours, theirs = (builder.body.offset(view.part, start) for view in (target, source))
    builder.move_bytes(ours, theirs, primitives.LINE)


@intrinsic(primitives.same_bytes)
def _same_bytes(builder: FunctionBuilder, first: Value, second: Value, offset: Value, size: Value) -> Value:
    starts = [
        ("ptr", builder.body.offset(side.part, numbers.as_int(builder, offset))) for side in (first, second)
    ]
    order = builder.llvm("memcmp", "i32", *starts, ("i64", numbers.as_int(builder, size)))
    return bool_value(builder.body.compare("eq", order, 0, "i32"))


@intrinsic(primitives.is_same)
def _is_same(builder: FunctionBuilder, first: Value, second: Value) -> Value:
    return bool_value(builder.body.compare("eq", first.part, second.part, "ptr"))


@intrinsic(primitives.word)
def _word(builder: FunctionBuilder, view: Value, offset: Value) -> Value:
    return int_value(builder.load("i64", builder.body.offset(view.part, numbers.as_int(builder, offset)), ""))


@intrinsic(primitives.set_word)
def _set_word(builder: FunctionBuilder, view: Value, offset: Value, value: Value) -> None:
    builder.store(
        "i64",
        numbers.as_int(builder, value),
        builder.body.offset(view.part, numbers.as_int(builder, offset)),
        "",
    )


@_of_a_view(primitives.capacity)
def _capacity(builder: FunctionBuilder, series: Value) -> Value:
    return const(series.type.shape.capacity)


@_of_a_view(primitives.resize)
def _resize(builder: FunctionBuilder, series: Value, length: Value) -> None:
    places.store(builder, series.type, shapes.INT, series.part, "length", length)


@_of_a_view(primitives.slot)
def _slot(builder: FunctionBuilder, series: Value, index: Value) -> Value:
    return places.item(builder, series, numbers.as_int(builder, index))


@_of_a_view(primitives.set_slot)
def _set_slot(builder: FunctionBuilder, series: Value, index: Value, item: Value) -> None:
    places.set_item(builder, series, numbers.as_int(builder, index), item)


@_of_a_view(primitives.surely_not_before)
def _surely_not_before(builder: FunctionBuilder, series: Value, item: Value) -> Value:
    """Comparing the first 16 slots at once, in use or not, spares the processor a guess at a loop's end."""
    shape = series.type.shape
    holds_cards = isinstance(shape.item, shapes.Scalar) and shape.item.code == "h" and not shape.item.is_coded
    if not (holds_cards and shape.capacity >= 16 and (item.type is INT or isinstance(item.type, CardOf))):
        return const(0)
    return lanes.first_of_sixteen(builder, places.address_of_item(builder, series, "0"), item.part)


@_of_a_view(primitives.swap_slots)
def _swap_slots(builder: FunctionBuilder, series: Value, first: Value, second: Value) -> None:
    if series.type.frozen:
        raise Refusal(views.READ_ONLY)
    shape = series.type.shape.item
    one, other = (
        places.address_of_item(builder, series, numbers.as_int(builder, side)) for side in (first, second)
    )
    if isinstance(shape, shapes.Scalar):
        type_ = places.STORED[shape.code]
        held = [builder.load(type_, view, "item") for view in (one, other)]
        builder.store(type_, held[1], one, "item")
        builder.store(type_, held[0], other, "item")
    elif isinstance(shape, shapes.Boxed):
        slots = [[heap.word(builder, box, at) for at in (0, PAYLOAD)] for box in (other, one)]
        for box, parts in zip((one, other), slots, strict=True):
            for at, part in zip((0, PAYLOAD), parts, strict=True):
                heap.set_word(builder, box, at, part)
    else:
        heap.will_replace(builder, shape)
        spare = arena.allocate(builder, shape.size)
        for target, source in ((spare, one), (one, other), (other, spare)):
            builder.move_bytes(target, source, shape.size)


@intrinsic(primitives.detached)
def _detached(builder: FunctionBuilder, item: Value) -> Value:
    def of_one(item: Value) -> Value:
        if not isinstance(item.type, ViewOf):
            return item
        if shapes.boxes_in(item.type.shape):
            heap.will_replace(builder, item.type.shape)
        copy = arena.allocate(builder, item.type.shape.size)
        builder.move_bytes(copy, item.part, item.type.shape.size)
        arena.keep_for(builder, "null")
        return Value(ViewOf(item.type.shape), (copy,))

    return cases.split(builder, item, of_one) if "ptr" in item.type.slots else item


@_of_a_view(primitives.card_of)
def _card_of(builder: FunctionBuilder, row: Value) -> Value:
    return numbers.card_of_row(builder, row)


@intrinsic(codes.code_of)
def code_of(builder: FunctionBuilder, answer: Value) -> Value:
    def of_one(answer: Value) -> Value:
        answer = numbers.plain(builder, answer)
        type_ = answer.type
        if isinstance(type_, Str):
            return int_value(answer.part)
        if answer.is_const or isinstance(type_, ChoiceOf | EnumMember):
            return cases.fold(builder, codes.code_of, answer)
        if numbers.is_int(type_) or numbers.is_row(type_):
            return int_value(numbers.as_int(builder, answer))
        if type_ is FLOAT:
            return calls.call(builder, library.numbers.code_of_float, answer)
        if class_of(type_) is frozenset:
            return calls.call(builder, library.keyed.code_of_frozenset, answer, const(codes.code_of))
        if not issubclass(class_of(type_), tuple) and not codes.is_frozen(class_of(type_)):
            raise Mismatch(f"{codes.NOT_AN_ANSWER}, not {described(type_)}")
        if isinstance(type_, ListOf):
            return calls.call(builder, library.sequences.code_of_tuple, answer, const(codes.code_of))
        code = const(codes.TUPLE)
        for item in answer.items:
            code = calls.call(builder, codes.joined, code, code_of(builder, item))
        return code

    return cases.split(builder, answer, of_one)


@raw
def _item(builder: FunctionBuilder, items: Value, index: Value) -> Value:
    return lists.item_at(builder, items, numbers.as_int(builder, index))


@raw
def _append(builder: FunctionBuilder, items: Value, item: Value) -> None:
    lists.append(builder, items, item)


@raw
def _cursor(builder: FunctionBuilder, items: Value) -> Value:
    return lists.cursor(builder, items)


@raw
def _put_if(builder: FunctionBuilder, items: Value, cursor: Value, item: Value, holds: Value) -> Value:
    return lists.put_if(
        builder, items, cursor, item, builder.convert(comparing.truth(builder, holds), BOOL).part
    )


@raw
def _end_at(builder: FunctionBuilder, items: Value, cursor: Value) -> None:
    lists.end_at(builder, items, cursor)


@raw
def _shorten(builder: FunctionBuilder, items: Value, count: Value) -> None:
    lists.shorten(builder, items, numbers.as_int(builder, count))


@raw
def _will_change(builder: FunctionBuilder, items: Value) -> None:
    lists.must_be_changeable(builder, items)


@raw
def _as_tuple(builder: FunctionBuilder, items: Value) -> Value:
    """A list that nobody else holds, as a tuple."""
    return Value(ListOf(items.type.cell, tuple), items.parts)


@raw
def _has_known_length(builder: FunctionBuilder, items: Value) -> Value:
    return const(lists.known_items(items) is not None and len(lists.known_items(items) or ()) <= 16)


@raw
def _known_tuple(builder: FunctionBuilder, items: Value) -> Value:
    return tuple_of(lists.known_items(items))


@raw
def _as_container(builder: FunctionBuilder, value: Value) -> Value:
    return cases.split(builder, value, lambda each: loops.as_container(builder, each))


@raw
def _holds_lists(builder: FunctionBuilder, value: Value) -> Value:
    """Whether anything within it could be changed."""
    if value.is_const:
        items = value.type.value
        parts = (
            items.values() if isinstance(items, dict) else items if isinstance(items, list | tuple) else ()
        )
        return const(any(map(operators.is_mutable, parts)))
    if isinstance(value.type, ListOf):
        value.type.cell.relied_on = True
        return const("ptr" in value.type.cell.item.slots)
    return const(issubclass(class_of(value.type), tuple) and "ptr" in value.type.slots)


@raw
def _holds_ints(builder: FunctionBuilder, items: Value) -> Value:
    items.type.cell.relied_on = True
    return const(items.type.cell.item is INT)


@raw
def _is_constant(builder: FunctionBuilder, value: Value) -> Value:
    return const(value.is_const)


@raw
def _is_generator(builder: FunctionBuilder, value: Value) -> Value:
    return const(isinstance(value.type, Generator))


@raw
def _unstarted(builder: FunctionBuilder, items: Value, function: Value) -> Value:
    """The arguments of a generator that `function` made, which is then used up; or else None."""
    type_ = items.type
    if not isinstance(type_, Generator) or type_.function is not function.type.value:
        return NONE
    return (
        tuple_of(items.items)
        if builder.variables.pop(calls.unused(type_), None) == const(True).type
        else NONE
    )


@raw
def _place_among(builder: FunctionBuilder, constants: Value, code: Value) -> Value:
    if code.is_const:
        return const(
            constants.type.value.index(code.type.value) if code.type.value in constants.type.value else -1
        )
    return lists.place_among(builder, tuple(constants.type.value), code.part)


@raw
def _check_spelling(builder: FunctionBuilder, word: Value, constants: Value) -> None:
    if isinstance(word.type, Str):
        comparing.refuse_misspelt(word.type, constants.type.value)


@raw
def _mismatch(builder: FunctionBuilder, text: Value) -> None:
    raise Mismatch(text.type.value)


@raw
def _refuse(builder: FunctionBuilder, text: Value) -> None:
    raise Refusal(text.type.value)


@raw
def _leave_to_python(builder: FunctionBuilder, text: Value) -> None:
    raise Uncompiled(text.type.value)


@raw
def _limit(builder: FunctionBuilder, text: Value) -> None:
    builder.fail(text.type.value)


@raw
def _divide(builder: FunctionBuilder, first: Value, second: Value) -> Value:
    return numbers.float_binop(builder, "truediv", first, second)


@raw
def _instruction(builder: FunctionBuilder, name: Value, *values: Value) -> Value:
    """One of LLVM's operations on fractions. Each is exact, so it is the same on every processor."""
    parts = (("double", numbers.as_float(builder, operand)) for operand in values)
    return Value(FLOAT, (builder.llvm(f"llvm.{name.type.value}.f64", "double", *parts),))


@raw
def _from_c(builder: FunctionBuilder, name: Value, *values: Value) -> Value:
    """The very function of the C library that Python calls. LLVM may not put another in its place."""
    parts = (("double", numbers.as_float(builder, operand)) for operand in values)
    return Value(
        FLOAT,
        (builder.llvm(name.type.value, "double", *parts, attributes="nobuiltin nounwind memory(none)"),),
    )


@raw
def _by_python(builder: FunctionBuilder, gives: Value, function: Value, *values: Value) -> Value:
    return built_ins.by_python(builder, gives.type.value, function.type.value, *values)


@raw
def _bits_of(builder: FunctionBuilder, fraction: Value) -> Value:
    return int_value(builder.body.emit("i64", f"bitcast double {fraction.part} to i64"))


@raw
def _leading_zeros(builder: FunctionBuilder, number: Value) -> Value:
    return int_value(
        builder.llvm("llvm.ctlz.i64", "i64", ("i64", numbers.as_int(builder, number)), ("i1", "0"))
    )
