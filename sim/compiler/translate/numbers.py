"""Arithmetic on whole numbers and fractions, with Python's rounding and Python's errors."""

from typing import Any

import numpy as np

from sim.compiler.diagnostics import NOT_WHOLE, NOTHING, OUTGROWN, Mismatch
from sim.compiler.library.numpy_scalars import NUMBER_TYPES, WHOLE_TYPES
from sim.compiler.model import cases
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.module import double, fits
from sim.compiler.model.types import (
    BOOL,
    FLOAT,
    INT,
    UNKNOWN,
    CardOf,
    Chosen,
    Either,
    Fixed,
    Member,
    NumpyNumber,
    Value,
    ViewOf,
    alternatives,
    class_of,
    described,
    truth_value,
    whole,
)
from sim.kit.state import Row

LEAST, EXACT = -(2**63), 2**53  # A fraction holds every whole number up to the second.
FAR_SHIFT = "what Numba makes of this shift differs between processors. Shift by 0 to 63 places"
RINGS = {"add": "add", "sub": "sub", "mul": "mul"}
BITWISE = {"and_": "and", "or_": "or", "xor": "xor"}
_ON_FLOATS = {"add": "fadd", "sub": "fsub", "mul": "fmul"}
TESTS = {"eq": "eq", "ne": "ne", "lt": "slt", "le": "sle", "gt": "sgt", "ge": "sge"}
_FLOAT_TESTS = {"eq": "oeq", "ne": "une", "lt": "olt", "le": "ole", "gt": "ogt", "ge": "oge"}


def is_whole(kind: Any) -> bool:
    """Whether Python would take it for an `int`."""
    if isinstance(kind, Either):
        return all(map(is_whole, kind.alternatives))
    if isinstance(kind, Fixed | Member):
        return issubclass(class_of(kind), int)
    return kind is INT or kind is BOOL or isinstance(kind, CardOf | Chosen)


def is_fraction(kind: Any) -> bool:
    return kind is FLOAT or (isinstance(kind, Fixed) and type(kind.value) is float)


def is_number(kind: Any) -> bool:
    return is_whole(kind) or is_fraction(kind)


def numpy_class(kind: Any) -> Any:
    """The class of one of NumPy's numbers, or None for anything else."""
    if isinstance(kind, Fixed):
        return type(kind.value) if type(kind.value) in NUMBER_TYPES else None
    return kind.cls if isinstance(kind, NumpyNumber) else None


def is_index(kind: Any) -> bool:
    """Whether it is a whole number, of Python's or of NumPy's."""
    return all(is_whole(each) or numpy_class(each) in WHOLE_TYPES for each in alternatives(kind))


def bits_or_plain(flow: Flow, value: Value) -> Value:
    """One of NumPy's numbers as one of Python's, though a uint64 keeps only its bits. Others stay."""
    if (cls := numpy_class(value.kind)) is None:
        return value
    kind = BOOL if cls is np.bool_ else INT if cls in WHOLE_TYPES else FLOAT
    return Value(kind, flow.convert(value, NumpyNumber(cls)).parts)


def plain(flow: Flow, value: Value) -> Value:
    """What `.item()` gives of one of NumPy's numbers. Others are unchanged."""
    found = bits_or_plain(flow, value)
    if numpy_class(value.kind) is np.uint64 and flow.world.checked and not flow.in_numba:
        flow.check(flow.body.compare("sge", found.part, 0), OUTGROWN)
    return found


def is_row(kind: Any) -> bool:
    return isinstance(kind, ViewOf) and issubclass(kind.shape.cls, Row)


def card_of_row(flow: Flow, row: Value) -> Value:
    table = flow.world.tables.get(row.kind.shape.cls)
    if table is None or not row.kind.frozen:
        raise Mismatch("only a row of one of the rules' tables is a card")
    offset, shape = flow.world.rules.members[table]
    body = flow.body
    first = body.whole("add", body.emit("i64", "ptrtoint ptr %rules to i64"), offset + shape.start)
    apart = body.whole("sub", body.emit("i64", f"ptrtoint ptr {row.part} to i64"), first)
    number = body.whole("udiv", apart, shape.item.size)
    flow.check(body.compare("ult", number, shape.capacity), "this is a row of another table of the same kind")
    return Value(CardOf(table), (number,))


def as_whole(flow: Flow, value: Value) -> str:
    """A value where Python needs a whole number, as for an index."""
    kind = value.kind
    if kind is INT or isinstance(kind, CardOf | Chosen):
        return value.part
    if kind is BOOL:
        return flow.body.emit("i64", f"zext i1 {value.part} to i64")
    if numpy_class(kind) in WHOLE_TYPES or (numpy_class(kind) is np.bool_ and flow.in_numba):
        return as_whole(flow, plain(flow, value))
    if (
        isinstance(kind, Fixed)
        and hasattr(type(kind.value), "__index__")
        and class_of(kind) is not np.ndarray
    ):
        if not fits(number := int(kind.value)):
            flow.fail(OUTGROWN)
        return str(number)
    if isinstance(kind, Member) and is_whole(kind):
        return as_whole(flow, cases.fold(flow, int, value))
    if isinstance(kind, Either):
        found = cases.split(flow, value, lambda each: whole(as_whole(flow, each)))
        return found.part if found.parts else "0"
    if kind is UNKNOWN:
        return "0"
    if is_row(kind):
        return card_of_row(flow, value).part
    if class_of(kind) is type(None):
        raise Mismatch(NOTHING)
    raise Mismatch(
        NOT_WHOLE
        if issubclass(class_of(kind), float)
        else f"this needs a whole number, not {described(kind)}"
    )


def as_fraction(flow: Flow, value: Value) -> str:
    if value.kind is FLOAT:
        return value.part
    if numpy_class(value.kind) is np.uint64:
        return flow.body.emit("double", f"uitofp i64 {bits_or_plain(flow, value).part} to double")
    if numpy_class(value.kind):
        return as_fraction(flow, plain(flow, value))
    if value.is_fixed and is_number(value.kind) and abs(value.kind.value) != abs(value.kind.value) + 1:
        return double(float(value.kind.value))
    if value.is_fixed and is_fraction(value.kind):
        return double(value.kind.value)
    if isinstance(value.kind, Either):
        return cases.split(flow, value, lambda each: Value(FLOAT, (as_fraction(flow, each),))).part
    if not is_whole(value.kind) and value.kind is not UNKNOWN:
        raise Mismatch(
            NOTHING
            if class_of(value.kind) is type(None)
            else f"this needs a number, not {described(value.kind)}"
        )
    return flow.body.emit("double", f"sitofp i64 {as_whole(flow, value)} to double")


def _known(part: str) -> int | None:
    return None if part[0] == "%" else int(part)


def overflow_of(flow: Flow) -> str:
    return "wrap" if flow.node in flow.wrapping else flow.frame.scope.overflow


def on_wholes(flow: Flow, operation: str, first: Value, second: Value) -> Value:
    """Any operator but `/` and `**`."""
    body = flow.body
    if operation in BITWISE and class_of(first.kind) is bool and class_of(second.kind) is bool:
        parts = [flow.convert(each, BOOL).part for each in (first, second)]
        return truth_value(body.emit("i1", f"{BITWISE[operation]} i1 {parts[0]}, {parts[1]}"))
    if any(map(_is_vast, (first, second))):
        return whole(_with_vast(flow, operation, first, second))
    a, b = as_whole(flow, first), as_whole(flow, second)
    if operation in BITWISE:
        return whole(body.whole(BITWISE[operation], a, b))
    if operation in RINGS:
        return whole(_ring(flow, operation, a, b))
    if operation in ("lshift", "rshift"):
        return whole(_shifted(flow, operation, a, b))
    if operation in ("floordiv", "mod"):
        return whole(_divided(flow, operation, a, b, "i64"))
    raise Mismatch("this cannot be done with whole numbers")


def _ring(flow: Flow, operation: str, a: str, b: str) -> str:
    overflow, body = overflow_of(flow), flow.body
    if overflow != "test":
        return body.whole(f"{operation} nsw" if overflow == "assume" else operation, a, b)
    result, outgrown = with_overflow(flow, operation, a, b)
    flow.check(body.compare("eq", outgrown, 0, "i1"), OUTGROWN)
    return result


def with_overflow(flow: Flow, operation: str, a: str, b: str) -> tuple[str, str]:
    """The low 64 bits of a sum, a difference or a product, and whether it has more."""
    both = flow.llvm(f"llvm.s{operation}.with.overflow.i64", "{i64, i1}", ("i64", a), ("i64", b))
    result = flow.body.emit("i64", f"extractvalue {{i64, i1}} {both}, 0")
    return result, flow.body.emit("i1", f"extractvalue {{i64, i1}} {both}, 1")


def _shifted(flow: Flow, operation: str, number: str, places: str) -> str:
    body, overflow, known = flow.body, overflow_of(flow), _known(places)
    short = places
    if flow.in_numba and flow.frame.scope.is_authors:
        flow.check(body.compare("ult", places, 64), FAR_SHIFT)
    if known is None and overflow == "assume":
        short = body.whole("and", places, 63)
    elif known is None or not 0 <= known < 64:
        flow.check(body.compare("sge", places, 0))
        short = flow.llvm("llvm.umin.i64", "i64", ("i64", places), ("i64", "63"))
    if operation == "rshift":
        return body.whole("ashr", number, short)
    shifted = body.whole("shl", number, short)
    if overflow != "assume" and short is not places:
        shifted = body.select(body.compare("ult", places, 64), "i64", shifted, "0")
    if overflow == "test":
        flow.check(body.compare("eq", body.whole("ashr", shifted, short), number), OUTGROWN)
    return shifted


def _divided(flow: Flow, operation: str, a: str, b: str, width: str) -> str:
    """Python rounds down, where the processor rounds toward 0."""
    body, known = flow.body, _known(b)

    def emit(instruction: str, first: object, second: object) -> str:
        return body.emit(width, f"{instruction} {width} {first}, {second}")

    if known and known > 0 and known.bit_count() == 1:
        return emit("and", a, known - 1) if operation == "mod" else emit("ashr", a, known.bit_length() - 1)
    if known is None or known <= 0:
        flow.check(body.compare("ne", b, 0, width))
        wild = body.emit(
            "i1", f"and i1 {body.compare('eq', a, LEAST, width)}, {body.compare('eq', b, -1, width)}"
        )
        if operation == "floordiv":
            flow.check(body.compare("eq", wild, 0, "i1"), OUTGROWN)
        else:
            a = body.select(wild, width, "0", a)
    rest = emit("srem", a, b)
    opposed = body.compare("slt", rest if known and known > 0 else emit("xor", rest, b), 0, width)
    short = body.emit("i1", f"and i1 {opposed}, {body.compare('ne', rest, 0, width)}")
    if operation == "mod":
        return body.select(short, width, emit("add", rest, b), rest)
    return emit("sub", emit("sdiv", a, b), body.emit(width, f"zext i1 {short} to {width}"))


def _is_vast(value: Value) -> bool:
    return value.is_fixed and isinstance(value.kind.value, int) and not fits(value.kind.value)


def _with_vast(flow: Flow, operation: str, first: Value, second: Value) -> str:
    """With a constant of over 64 bits, such as a mask of them all. Only the result need fit."""
    body, overflow = flow.body, overflow_of(flow)
    if operation in ("lshift", "rshift") or any(
        _is_vast(each) and abs(each.kind.value) > 2**64 for each in (first, second)
    ):
        flow.fail(OUTGROWN)
    a, b = (
        str(each.kind.value)
        if _is_vast(each)
        else body.emit("i128", f"sext i64 {as_whole(flow, each)} to i128")
        for each in (first, second)
    )
    if operation in BITWISE or operation in RINGS:
        wide = body.emit("i128", f"{(BITWISE | RINGS)[operation]} i128 {a}, {b}")
    elif _is_vast(second) and second.kind.value in (2**63, 2**64):
        wide = _divided(flow, operation, a, b, "i128")
    else:
        flow.fail(OUTGROWN)
    result = body.emit("i64", f"trunc i128 {wide} to i64")
    if overflow == "test":
        flow.check(
            body.compare("eq", body.emit("i128", f"sext i64 {result} to i128"), wide, "i128"), OUTGROWN
        )
    return result


def on_fractions(flow: Flow, operation: str, first: Value, second: Value) -> Value:
    """`+`, `-`, `*` and `/`."""
    a, b = as_fraction(flow, first), as_fraction(flow, second)
    if operation == "truediv":
        if flow.world.checked and not (second.is_fixed and second.kind.value):
            flow.check(flow.body.emit("i1", f"fcmp une double {b}, 0.0"))
    elif operation not in _ON_FLOATS:
        raise Mismatch(NOT_WHOLE)
    return Value(FLOAT, (flow.body.emit("double", f"{_ON_FLOATS.get(operation, 'fdiv')} double {a}, {b}"),))


def is_exact(value: Value) -> bool:
    """Whether it is sure to be the same as a fraction."""
    if value.is_fixed and is_whole(value.kind):
        return abs(value.kind.value) < 2**1000 and float(value.kind.value) == value.kind.value
    return value.kind is not INT and not isinstance(value.kind, Either)


def compared(flow: Flow, test: str, first: Value, second: Value) -> Value:
    body = flow.body
    if is_whole(first.kind) and is_whole(second.kind):
        if vast := [each for each in (first, second) if _is_vast(each)]:
            signs = [
                str(1 if each.kind.value > 0 else -1) if each in vast else "0" for each in (first, second)
            ]
            return truth_value(body.compare(TESTS[test], *signs))
        return truth_value(body.compare(TESTS[test], as_whole(flow, first), as_whole(flow, second)))
    a, b = as_fraction(flow, first), as_fraction(flow, second)
    found = body.emit("i1", f"fcmp {_FLOAT_TESTS[test]} double {a}, {b}")
    small = any(each.is_fixed and abs(each.kind.value) < EXACT for each in (first, second))
    if small or not flow.world.checked or (is_exact(first) and is_exact(second)):
        return truth_value(found)
    # Two that are equal as fractions may still differ as whole numbers.
    sides = [
        body.emit("i128", f"sext i64 {as_whole(flow, each)} to i128")
        if is_whole(each.kind)
        else _widened(flow, part)
        for each, part in ((first, a), (second, b))
    ]
    tie = body.emit("i1", f"fcmp oeq double {a}, {b}")
    return truth_value(body.select(tie, "i1", body.compare(TESTS[test], sides[0], sides[1], "i128"), found))


def _widened(flow: Flow, fraction: str) -> str:
    """A fraction that is whole, and at most 2**63 from 0."""
    body = flow.body
    number = flow.llvm("llvm.fptosi.sat.i64.f64", "i64", ("double", fraction))
    beyond = body.emit("i1", f"fcmp oge double {fraction}, {double(2.0**63)}")
    return body.select(beyond, "i128", str(2**63), body.emit("i128", f"sext i64 {number} to i128"))


def to_whole(flow: Flow, fraction: str) -> Value:
    """Toward 0, as `int` does."""
    body = flow.body
    if flow.world.checked:
        above = body.emit("i1", f"fcmp oge double {fraction}, {double(-(2.0**63))}")
        below = body.emit("i1", f"fcmp olt double {fraction}, {double(2.0**63)}")
        flow.check(body.emit("i1", f"and i1 {above}, {below}"), OUTGROWN)
    return whole(body.emit("i64", f"freeze i64 {body.emit('i64', f'fptosi double {fraction} to i64')}"))
