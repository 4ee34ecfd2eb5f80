"""Arithmetic on whole numbers and fractions, with Python's rounding and Python's errors."""

from typing import Any

import numpy as np

from sim.compiler.diagnostics import NOT_AN_INTEGER, NOTHING, OVERFLOW, Mismatch
from sim.compiler.library.numpy_scalars import INTEGER_TYPES, NUMBER_TYPES
from sim.compiler.model import cases
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.module import double, fits
from sim.compiler.model.types import (
    BOOL,
    FLOAT,
    INT,
    UNKNOWN,
    CardOf,
    ChoiceOf,
    Const,
    EnumMember,
    NumpyNumber,
    Union,
    Value,
    ViewOf,
    alternatives,
    bool_value,
    class_of,
    described,
    int_value,
)
from sim.kit.state import Row

LEAST, EXACT = -(2**63), 2**53  # A fraction holds every whole number up to the second.
ARITHMETIC = {"add": "add", "sub": "sub", "mul": "mul"}
BITWISE = {"and_": "and", "or_": "or", "xor": "xor"}
_ON_FLOATS = {"add": "fadd", "sub": "fsub", "mul": "fmul"}
TESTS = {"eq": "eq", "ne": "ne", "lt": "slt", "le": "sle", "gt": "sgt", "ge": "sge"}
_FLOAT_TESTS = {"eq": "oeq", "ne": "une", "lt": "olt", "le": "ole", "gt": "ogt", "ge": "oge"}


def is_int(type_: Any) -> bool:
    """Whether Python would take it for an `int`."""
    if isinstance(type_, Union):
        return all(map(is_int, type_.alternatives))
    if isinstance(type_, Const | EnumMember):
        return issubclass(class_of(type_), int)
    return type_ is INT or type_ is BOOL or isinstance(type_, CardOf | ChoiceOf)


def is_float(type_: Any) -> bool:
    return type_ is FLOAT or (isinstance(type_, Const) and type(type_.value) is float)


def is_number(type_: Any) -> bool:
    return is_int(type_) or is_float(type_)


def numpy_class(type_: Any) -> Any:
    """The class of one of NumPy's numbers, or None for anything else."""
    if isinstance(type_, Const):
        return type(type_.value) if type(type_.value) in NUMBER_TYPES else None
    return type_.cls if isinstance(type_, NumpyNumber) else None


def is_index(type_: Any) -> bool:
    """Whether it is a whole number, of Python's or of NumPy's."""
    return all(
        is_int(alternative) or numpy_class(alternative) in INTEGER_TYPES
        for alternative in alternatives(type_)
    )


def bits_or_plain(builder: FunctionBuilder, value: Value) -> Value:
    """One of NumPy's numbers as one of Python's, though a uint64 keeps only its bits. Others stay."""
    if (cls := numpy_class(value.type)) is None:
        return value
    type_ = BOOL if cls is np.bool_ else INT if cls in INTEGER_TYPES else FLOAT
    return Value(type_, builder.convert(value, NumpyNumber(cls)).parts)


def plain(builder: FunctionBuilder, value: Value) -> Value:
    """What `.item()` gives of one of NumPy's numbers. Others are unchanged."""
    result = bits_or_plain(builder, value)
    if numpy_class(value.type) is np.uint64 and builder.world.checked:
        builder.check(builder.body.compare("sge", result.part, 0), OVERFLOW)
    return result


def is_row(type_: Any) -> bool:
    return isinstance(type_, ViewOf) and issubclass(type_.shape.cls, Row)


def card_of_row(builder: FunctionBuilder, row: Value) -> Value:
    table = builder.world.tables.get(row.type.shape.cls)
    if table is None or not row.type.frozen:
        raise Mismatch("only a row of one of the rules' tables is a card")
    offset, shape = builder.world.rules.members[table]
    body = builder.body
    first = body.binop("add", body.emit("i64", "ptrtoint ptr %rules to i64"), offset + shape.start)
    apart = body.binop("sub", body.emit("i64", f"ptrtoint ptr {row.part} to i64"), first)
    number = body.binop("udiv", apart, shape.item.size)
    builder.check(
        body.compare("ult", number, shape.capacity), "this is a row of another table of the same kind"
    )
    return Value(CardOf(table), (number,))


def as_int(builder: FunctionBuilder, value: Value) -> str:
    """A value where Python needs a whole number, as for an index."""
    type_ = value.type
    if type_ is INT or isinstance(type_, CardOf | ChoiceOf):
        return value.part
    if type_ is BOOL:
        return builder.body.emit("i64", f"zext i1 {value.part} to i64")
    if numpy_class(type_) in INTEGER_TYPES:
        return as_int(builder, plain(builder, value))
    if (
        isinstance(type_, Const)
        and hasattr(type(type_.value), "__index__")
        and class_of(type_) is not np.ndarray
    ):
        if not fits(number := int(type_.value)):
            builder.fail(OVERFLOW)
        return str(number)
    if isinstance(type_, EnumMember) and is_int(type_):
        return as_int(builder, cases.fold(builder, int, value))
    if isinstance(type_, Union):
        result = cases.split(builder, value, lambda each: int_value(as_int(builder, each)))
        return result.part if result.parts else "0"
    if type_ is UNKNOWN:
        return "0"
    if is_row(type_):
        return card_of_row(builder, value).part
    if class_of(type_) is type(None):
        raise Mismatch(NOTHING)
    raise Mismatch(
        NOT_AN_INTEGER
        if issubclass(class_of(type_), float)
        else f"this needs a whole number, not {described(type_)}"
    )


def as_float(builder: FunctionBuilder, value: Value) -> str:
    if value.type is FLOAT:
        return value.part
    if numpy_class(value.type) is np.uint64:
        return builder.body.emit("double", f"uitofp i64 {bits_or_plain(builder, value).part} to double")
    if numpy_class(value.type):
        return as_float(builder, plain(builder, value))
    if value.is_const and is_number(value.type) and abs(value.type.value) != abs(value.type.value) + 1:
        return double(float(value.type.value))
    if value.is_const and is_float(value.type):
        return double(value.type.value)
    if isinstance(value.type, Union):
        return cases.split(builder, value, lambda each: Value(FLOAT, (as_float(builder, each),))).part
    if not is_int(value.type) and value.type is not UNKNOWN:
        raise Mismatch(
            NOTHING
            if class_of(value.type) is type(None)
            else f"this needs a number, not {described(value.type)}"
        )
    return builder.body.emit("double", f"sitofp i64 {as_int(builder, value)} to double")


def _known(part: str) -> int | None:
    return None if part[0] == "%" else int(part)


def overflow_of(builder: FunctionBuilder) -> str:
    return "wrap" if builder.node in builder.wrapping else builder.frame.scope.overflow


def int_binop(builder: FunctionBuilder, operation: str, first: Value, second: Value) -> Value:
    """Any operator but `/` and `**`."""
    body = builder.body
    if operation in BITWISE and class_of(first.type) is bool and class_of(second.type) is bool:
        parts = [builder.convert(side, BOOL).part for side in (first, second)]
        return bool_value(body.emit("i1", f"{BITWISE[operation]} i1 {parts[0]}, {parts[1]}"))
    if any(map(_is_big_int, (first, second))):
        return int_value(_with_big_int(builder, operation, first, second))
    a, b = as_int(builder, first), as_int(builder, second)
    if operation in BITWISE:
        return int_value(body.binop(BITWISE[operation], a, b))
    if operation in ARITHMETIC:
        return int_value(_arithmetic(builder, operation, a, b))
    if operation in ("lshift", "rshift"):
        return int_value(_shifted(builder, operation, a, b))
    if operation in ("floordiv", "mod"):
        return int_value(_divided(builder, operation, a, b, "i64"))
    raise Mismatch("this cannot be done with whole numbers")


def _arithmetic(builder: FunctionBuilder, operation: str, a: str, b: str) -> str:
    overflow, body = overflow_of(builder), builder.body
    if overflow != "test":
        return body.binop(f"{operation} nsw" if overflow == "assume" else operation, a, b)
    result, overflowed = with_overflow(builder, operation, a, b)
    builder.check(body.compare("eq", overflowed, 0, "i1"), OVERFLOW)
    return result


def with_overflow(builder: FunctionBuilder, operation: str, a: str, b: str) -> tuple[str, str]:
    """The low 64 bits of a sum, a difference or a product, and whether it has more."""
    both = builder.llvm(f"llvm.s{operation}.with.overflow.i64", "{i64, i1}", ("i64", a), ("i64", b))
    result = builder.body.emit("i64", f"extractvalue {{i64, i1}} {both}, 0")
    return result, builder.body.emit("i1", f"extractvalue {{i64, i1}} {both}, 1")


def _shifted(builder: FunctionBuilder, operation: str, number: str, places: str) -> str:
    body, overflow, known = builder.body, overflow_of(builder), _known(places)
    short = places
    if known is None and overflow == "assume":
        short = body.binop("and", places, 63)
    elif known is None or not 0 <= known < 64:
        builder.check(body.compare("sge", places, 0))
        short = builder.llvm("llvm.umin.i64", "i64", ("i64", places), ("i64", "63"))
    if operation == "rshift":
        return body.binop("ashr", number, short)
    shifted = body.binop("shl", number, short)
    if overflow != "assume" and short is not places:
        shifted = body.select(body.compare("ult", places, 64), "i64", shifted, "0")
    if overflow == "test":
        builder.check(body.compare("eq", body.binop("ashr", shifted, short), number), OVERFLOW)
    return shifted


def _divided(builder: FunctionBuilder, operation: str, a: str, b: str, width: str) -> str:
    """Python rounds down, where the processor rounds toward 0."""
    body, known = builder.body, _known(b)

    def emit(instruction: str, first: object, second: object) -> str:
        return body.emit(width, f"{instruction} {width} {first}, {second}")

    if known and known > 0 and known.bit_count() == 1:
        return emit("and", a, known - 1) if operation == "mod" else emit("ashr", a, known.bit_length() - 1)
    if known is None or known <= 0:
        builder.check(body.compare("ne", b, 0, width))
        wild = body.emit(
            "i1", f"and i1 {body.compare('eq', a, LEAST, width)}, {body.compare('eq', b, -1, width)}"
        )
        if operation == "floordiv":
            builder.check(body.compare("eq", wild, 0, "i1"), OVERFLOW)
        else:
            a = body.select(wild, width, "0", a)
    rest = emit("srem", a, b)
    opposed = body.compare("slt", rest if known and known > 0 else emit("xor", rest, b), 0, width)
    short = body.emit("i1", f"and i1 {opposed}, {body.compare('ne', rest, 0, width)}")
    if operation == "mod":
        return body.select(short, width, emit("add", rest, b), rest)
    return emit("sub", emit("sdiv", a, b), body.emit(width, f"zext i1 {short} to {width}"))


def _is_big_int(value: Value) -> bool:
    return value.is_const and isinstance(value.type.value, int) and not fits(value.type.value)


def _with_big_int(builder: FunctionBuilder, operation: str, first: Value, second: Value) -> str:
    """With a constant of over 64 bits, such as a mask of them all. Only the result need fit."""
    body, overflow = builder.body, overflow_of(builder)
    if operation in ("lshift", "rshift") or any(
        _is_big_int(side) and abs(side.type.value) > 2**64 for side in (first, second)
    ):
        builder.fail(OVERFLOW)
    a, b = (
        str(side.type.value)
        if _is_big_int(side)
        else body.emit("i128", f"sext i64 {as_int(builder, side)} to i128")
        for side in (first, second)
    )
    if operation in BITWISE or operation in ARITHMETIC:
        wide = body.emit("i128", f"{(BITWISE | ARITHMETIC)[operation]} i128 {a}, {b}")
    elif _is_big_int(second) and second.type.value in (2**63, 2**64):
        wide = _divided(builder, operation, a, b, "i128")
    else:
        builder.fail(OVERFLOW)
    result = body.emit("i64", f"trunc i128 {wide} to i64")
    if overflow == "test":
        builder.check(
            body.compare("eq", body.emit("i128", f"sext i64 {result} to i128"), wide, "i128"), OVERFLOW
        )
    return result


def float_binop(builder: FunctionBuilder, operation: str, first: Value, second: Value) -> Value:
    """`+`, `-`, `*` and `/`."""
    a, b = as_float(builder, first), as_float(builder, second)
    if operation == "truediv":
        if builder.world.checked and not (second.is_const and second.type.value):
            builder.check(builder.body.emit("i1", f"fcmp une double {b}, 0.0"))
    elif operation not in _ON_FLOATS:
        raise Mismatch(NOT_AN_INTEGER)
    return Value(
        FLOAT, (builder.body.emit("double", f"{_ON_FLOATS.get(operation, 'fdiv')} double {a}, {b}"),)
    )


def is_exact(value: Value) -> bool:
    """Whether it is sure to be the same as a fraction."""
    if value.is_const and is_int(value.type):
        return abs(value.type.value) < 2**1000 and float(value.type.value) == value.type.value
    return value.type is not INT and not isinstance(value.type, Union)


def compared(builder: FunctionBuilder, test: str, first: Value, second: Value) -> Value:
    body = builder.body
    if is_int(first.type) and is_int(second.type):
        if big_ints := [side for side in (first, second) if _is_big_int(side)]:
            signs = [
                str(1 if side.type.value > 0 else -1) if side in big_ints else "0" for side in (first, second)
            ]
            return bool_value(body.compare(TESTS[test], *signs))
        return bool_value(body.compare(TESTS[test], as_int(builder, first), as_int(builder, second)))
    a, b = as_float(builder, first), as_float(builder, second)
    result = body.emit("i1", f"fcmp {_FLOAT_TESTS[test]} double {a}, {b}")
    small = any(side.is_const and abs(side.type.value) < EXACT for side in (first, second))
    if small or not builder.world.checked or (is_exact(first) and is_exact(second)):
        return bool_value(result)
    # Two that are equal as fractions may still differ as whole numbers.
    sides = [
        body.emit("i128", f"sext i64 {as_int(builder, side)} to i128")
        if is_int(side.type)
        else _widened(builder, part)
        for side, part in ((first, a), (second, b))
    ]
    tie = body.emit("i1", f"fcmp oeq double {a}, {b}")
    return bool_value(body.select(tie, "i1", body.compare(TESTS[test], sides[0], sides[1], "i128"), result))


def _widened(builder: FunctionBuilder, fraction: str) -> str:
    """A fraction that is whole, and at most 2**63 from 0."""
    body = builder.body
    number = builder.llvm("llvm.fptosi.sat.i64.f64", "i64", ("double", fraction))
    beyond = body.emit("i1", f"fcmp oge double {fraction}, {double(2.0**63)}")
    return body.select(beyond, "i128", str(2**63), body.emit("i128", f"sext i64 {number} to i128"))


def float_to_int(builder: FunctionBuilder, fraction: str) -> Value:
    """Toward 0, as `int` does."""
    body = builder.body
    if builder.world.checked:
        above = body.emit("i1", f"fcmp oge double {fraction}, {double(-(2.0**63))}")
        below = body.emit("i1", f"fcmp olt double {fraction}, {double(2.0**63)}")
        builder.check(body.emit("i1", f"and i1 {above}, {below}"), OVERFLOW)
    return int_value(body.emit("i64", f"freeze i64 {body.emit('i64', f'fptosi double {fraction} to i64')}"))
