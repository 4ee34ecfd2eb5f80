"""The compiled forms of `sim.kit.bits` and `sim.kit.vector`, through LLVM's portable operations."""

from collections.abc import Callable
from typing import Any

from sim.compiler.diagnostics import Mismatch
from sim.compiler.model import cases
from sim.compiler.model.body import NO_NOTE
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.types import LANES, VECTOR, Either, Value, class_of, fixed, truth_value, whole
from sim.compiler.translate import numbers
from sim.compiler.translate.calls import FORMS, form_of
from sim.kit import bits, vector
from sim.kit.vector import Lanes

BYTES = "<64 x i8>"
_OPERATIONS = {**numbers.RINGS, **numbers.BITWISE, "lshift": "shl", "rshift": "lshr"}
# The functions that use only the low 64 bits of their first argument, which may therefore outgrow them.
WRAPPING = (bits.signed, bits.shl, bits.shr, bits.rotate, bits.popcount, bits.without_lowest, vector.lanes)


def _bits(flow: Flow, value: Value) -> str:
    if value.is_fixed and isinstance(value.kind.value, int):
        return str(bits.signed(value.kind.value))
    if isinstance(value.kind, Either):
        return cases.split(flow, value, lambda each: whole(_bits(flow, each))).part
    return numbers.as_whole(flow, numbers.bits_or_plain(flow, value))


def _on_bits(plain: Any, emit: Callable[..., str]) -> None:
    def form(flow: Flow, *values: Value, **named: Value) -> Value:
        names = plain.__code__.co_varnames[len(values) : plain.__code__.co_argcount]
        if set(names) != set(named) or len(values) > plain.__code__.co_argcount:
            raise Mismatch("this call does not fit its function")
        values = (*values, *(named[name] for name in names))
        if all(each.is_fixed for each in values):
            return cases.fold(flow, plain, *values)
        return whole(emit(flow, *(_bits(flow, each) for each in values)))

    FORMS[plain] = form


def _shift(flow: Flow, operation: str, mask: str, places: str) -> str:
    return flow.body.whole(operation, mask, flow.body.whole("and", places, 63))


def _folded_product(flow: Flow, a: str, b: str) -> str:
    body = flow.body
    wide = [body.emit("i128", f"zext i64 {each} to i128") for each in (a, b)]
    product = body.emit("i128", f"mul i128 {wide[0]}, {wide[1]}")
    halves = (product, body.emit("i128", f"lshr i128 {product}, 64"))
    return body.whole("xor", *(body.emit("i64", f"trunc i128 {half} to i64") for half in halves))


_on_bits(bits.signed, lambda flow, pattern: pattern)
_on_bits(bits.shl, lambda flow, mask, places: _shift(flow, "shl", mask, places))
_on_bits(bits.shr, lambda flow, mask, places: _shift(flow, "lshr", mask, places))
_on_bits(
    bits.rotate,
    lambda flow, mask, by: flow.llvm("llvm.fshl.i64", "i64", ("i64", mask), ("i64", mask), ("i64", by)),
)
_on_bits(bits.popcount, lambda flow, mask: flow.llvm("llvm.ctpop.i64", "i64", ("i64", mask)))
_on_bits(bits.lowest, lambda flow, mask: flow.llvm("llvm.cttz.i64", "i64", ("i64", mask), ("i1", "0")))
_on_bits(
    bits.without_lowest, lambda flow, mask: flow.body.whole("and", mask, flow.body.whole("sub", mask, 1))
)
_on_bits(bits.wrapping_sum, lambda flow, a, b: flow.body.whole("add", a, b))
_on_bits(bits.wrapping_product, lambda flow, a, b: flow.body.whole("mul", a, b))
_on_bits(bits.folded_product, _folded_product)


@form_of(bits.rarely)
def _rarely(flow: Flow, condition: Value) -> Value:
    holds = flow.body.compare("ne", _bits(flow, condition), 0)
    return truth_value(flow.llvm("llvm.expect.i1", "i1", ("i1", holds), ("i1", "0")))


@form_of(bits.pick)
def _pick(flow: Flow, condition: Value, chosen: Value, otherwise: Value) -> Value:
    holds = flow.body.compare("ne", _bits(flow, condition), 0)
    a, b = _bits(flow, chosen), _bits(flow, otherwise)
    return whole(flow.body.emit("i64", f"select i1 {holds}, i64 {a}, i64 {b}, !unpredictable {NO_NOTE}"))


def _has(flow: Flow, feature: str) -> bool:
    return f"+{feature}" in flow.program.features.split(",")


def _every(number: int) -> str:
    return f"splat (i64 {number})"


def _vector(flow: Flow, value: Value) -> str:
    """Lanes as they are, or a number in every lane."""
    if class_of(value.kind) is Lanes:
        return flow.convert(value, LANES).part
    one = flow.body.emit(VECTOR, f"insertelement {VECTOR} poison, i64 {_bits(flow, value)}, i32 0")
    return flow.body.emit(VECTOR, f"shufflevector {VECTOR} {one}, {VECTOR} poison, <8 x i32> zeroinitializer")


def _lanewise(flow: Flow, operation: str, a: str, b: str) -> str:
    return flow.body.emit(VECTOR, f"{operation} {VECTOR} {a}, {b}")


def operate(flow: Flow, operation: str, first: Value, second: Value) -> Value:
    if operation not in _OPERATIONS:
        raise Mismatch("lanes can be added, subtracted, multiplied, shifted and combined by &, | and ^")
    a, b = _vector(flow, first), _vector(flow, second)
    if operation.endswith("shift"):
        b = _lanewise(flow, "and", b, _every(63))
    return Value(LANES, (_lanewise(flow, _OPERATIONS[operation], a, b),))


def lane(flow: Flow, lanes: Value, number: Value) -> Value:
    place = flow.body.whole("and", numbers.as_whole(flow, number), 7)
    return whole(flow.body.emit("i64", f"extractelement {VECTOR} {_vector(flow, lanes)}, i64 {place}"))


@form_of(vector.lanes)
def _spread(flow: Flow, value: Value) -> Value:
    return Value(LANES, (_vector(flow, value),))


def _llvm(flow: Flow, name: str, *vectors: str, gives: str = VECTOR) -> str:
    return flow.llvm(f"llvm.{name}.v8i64", gives, *((VECTOR, each) for each in vectors))


@form_of(Lanes.minimum)
def _minimum(flow: Flow, lanes: Value, other: Value) -> Value:
    return Value(LANES, (_llvm(flow, "smin", _vector(flow, lanes), _vector(flow, other)),))


@form_of(Lanes.popcount)
def _popcount(flow: Flow, lanes: Value) -> Value:
    return Value(LANES, (_llvm(flow, "ctpop", _vector(flow, lanes)),))


@form_of(Lanes.union)
def _union(flow: Flow, lanes: Value) -> Value:
    return whole(_llvm(flow, "vector.reduce.or", _vector(flow, lanes), gives="i64"))


@form_of(Lanes.total)
def _total(flow: Flow, lanes: Value) -> Value:
    return whole(_llvm(flow, "vector.reduce.add", _vector(flow, lanes), gives="i64"))


def _lanes_where(flow: Flow, test: str, lanes: Value, bound: Value) -> Value:
    body = flow.body
    each = body.emit("<8 x i1>", f"icmp {test} {VECTOR} {_vector(flow, lanes)}, {_vector(flow, bound)}")
    return whole(body.emit("i64", f"zext i8 {body.emit('i8', f'bitcast <8 x i1> {each} to i8')} to i64"))


def first_of_sixteen(flow: Flow, pointer: str, wanted: str) -> Value:
    """Which of the 16-bit numbers at `pointer` is the first to have the low bits of `wanted`, or else 16."""
    body, slots, truths = flow.body, "<16 x i16>", "<16 x i1>"
    held = body.emit(slots, f"load {slots}, ptr {pointer}, align 2")
    held = body.emit(slots, f"freeze {slots} {held}")  # Some may never have been set.
    low = body.emit("i16", f"trunc i64 {wanted} to i16")
    one = body.emit(slots, f"insertelement {slots} poison, i16 {low}, i32 0")
    every = body.emit(slots, f"shufflevector {slots} {one}, {slots} poison, <16 x i32> zeroinitializer")
    same = body.emit(truths, f"icmp eq {slots} {held}, {every}")
    mask = body.emit("i16", f"bitcast {truths} {same} to i16")
    first = flow.llvm("llvm.cttz.i16", "i16", ("i16", mask), ("i1", "0"))
    return whole(body.emit("i64", f"zext i16 {first} to i64"))


@form_of(Lanes.nonzero)
def _nonzero(flow: Flow, lanes: Value) -> Value:
    return _lanes_where(flow, "ne", lanes, fixed(0))


@form_of(Lanes.at_least)
def _at_least(flow: Flow, lanes: Value, bound: Value) -> Value:
    return _lanes_where(flow, "sge", lanes, bound)


@form_of(Lanes.only)
def _only(flow: Flow, lanes: Value, mask: Value) -> Value:
    """With AVX-512, LLVM must not know the mask, or it would choose a slower shuffle. So it is in a table."""
    if mask.is_fixed and not _has(flow, "avx512f"):
        row = ", ".join(f"i64 {-(int(_bits(flow, mask)) >> each & 1)}" for each in range(8))
        return Value(LANES, (_lanewise(flow, "and", _vector(flow, lanes), f"<{row}>"),))
    if "lane_masks" not in flow.module.definitions:
        rows = (", ".join(f"i64 {-(row >> each & 1)}" for each in range(8)) for row in range(256))
        table = ", ".join(f"{VECTOR} <{row}>" for row in rows)
        flow.module.definitions["lane_masks"] = f"@lane_masks = weak constant [256 x {VECTOR}] [{table}]"
    at = flow.body.offset("@lane_masks", flow.body.whole("and", _bits(flow, mask), 255), 64)
    row = flow.body.emit(VECTOR, f"load {VECTOR}, ptr {at}, !invariant.load {NO_NOTE}")
    return Value(LANES, (_lanewise(flow, "and", _vector(flow, lanes), row),))


@form_of(Lanes.turned)
def _turned(flow: Flow, lanes: Value) -> Value:
    boards, body = _vector(flow, lanes), flow.body
    if _has(flow, "gfni") and _has(flow, "avx512bw"):
        # One product of bit matrices does the work of the loop below.
        columns = ", ".join(f"i8 {(0x80 >> byte % 8) - (256 if byte % 8 == 0 else 0)}" for byte in range(64))
        rows = body.emit(BYTES, f"bitcast {VECTOR} {_llvm(flow, 'bswap', boards)} to {BYTES}")
        product = flow.llvm(
            "llvm.x86.vgf2p8affineqb.512", BYTES, (BYTES, f"<{columns}>"), (BYTES, rows), ("i8", "0")
        )
        return Value(LANES, (body.emit(VECTOR, f"bitcast {BYTES} {product} to {VECTOR}"),))
    # Mirror each board about its diagonal, in blocks of 1, 2 and 4, and then put its rows in reverse.
    for cells, step in ((0x00AA00AA00AA00AA, 7), (0x0000CCCC0000CCCC, 14), (0x00000000F0F0F0F0, 28)):
        differ = _lanewise(flow, "xor", boards, _lanewise(flow, "lshr", boards, _every(step)))
        differ = _lanewise(flow, "and", differ, _every(cells))
        boards = _lanewise(
            flow, "xor", _lanewise(flow, "xor", boards, differ), _lanewise(flow, "shl", differ, _every(step))
        )
    return Value(LANES, (_llvm(flow, "bswap", boards),))
