"""The compiled forms of `sim.kit.bits` and `sim.kit.vector`, through LLVM's portable operations."""

from collections.abc import Callable
from typing import Any

from sim.compiler.diagnostics import Mismatch
from sim.compiler.model import cases
from sim.compiler.model.body import NO_NOTE
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.program import Handler
from sim.compiler.model.types import LANES, VECTOR, Union, Value, bool_value, class_of, const, int_value
from sim.compiler.translate import numbers
from sim.compiler.translate.calls import intrinsic
from sim.kit import bits, vector
from sim.kit.vector import Lanes

BYTES = "<64 x i8>"
_OPERATIONS = {**numbers.ARITHMETIC, **numbers.BITWISE, "lshift": "shl", "rshift": "lshr"}
# The functions that use only the low 64 bits of their first argument, which may therefore outgrow them.
WRAPPING = (bits.signed, bits.shl, bits.shr, bits.rotate, bits.popcount, bits.without_lowest, vector.lanes)


def _bits(builder: FunctionBuilder, value: Value) -> str:
    if value.is_const and isinstance(value.type.value, int):
        return str(bits.signed(value.type.value))
    if isinstance(value.type, Union):
        return cases.split(builder, value, lambda each: int_value(_bits(builder, each))).part
    return numbers.as_int(builder, numbers.bits_or_plain(builder, value))


def _on_bits(plain: Any, emit: Callable[..., str]) -> Handler:
    def form(builder: FunctionBuilder, *values: Value, **named: Value) -> Value:
        names = plain.__code__.co_varnames[len(values) : plain.__code__.co_argcount]
        if set(names) != set(named) or len(values) > plain.__code__.co_argcount:
            raise Mismatch("this call does not fit its function")
        values = (*values, *(named[name] for name in names))
        if all(operand.is_const for operand in values):
            return cases.fold(builder, plain, *values)
        return int_value(emit(builder, *(_bits(builder, operand) for operand in values)))

    return form


def _shift(builder: FunctionBuilder, operation: str, mask: str, places: str) -> str:
    return builder.body.binop(operation, mask, builder.body.binop("and", places, 63))


def _folded_product(builder: FunctionBuilder, a: str, b: str) -> str:
    body = builder.body
    wide = [body.emit("i128", f"zext i64 {operand} to i128") for operand in (a, b)]
    product = body.emit("i128", f"mul i128 {wide[0]}, {wide[1]}")
    halves = (product, body.emit("i128", f"lshr i128 {product}, 64"))
    return body.binop("xor", *(body.emit("i64", f"trunc i128 {half} to i64") for half in halves))


_BIT_OPERATIONS: dict[Any, Callable[..., str]] = {
    bits.signed: lambda builder, pattern: pattern,
    bits.shl: lambda builder, mask, places: _shift(builder, "shl", mask, places),
    bits.shr: lambda builder, mask, places: _shift(builder, "lshr", mask, places),
    bits.rotate: lambda builder, mask, by: builder.llvm(
        "llvm.fshl.i64", "i64", ("i64", mask), ("i64", mask), ("i64", by)
    ),
    bits.popcount: lambda builder, mask: builder.llvm("llvm.ctpop.i64", "i64", ("i64", mask)),
    bits.lowest: lambda builder, mask: builder.llvm("llvm.cttz.i64", "i64", ("i64", mask), ("i1", "0")),
    bits.without_lowest: lambda builder, mask: builder.body.binop(
        "and", mask, builder.body.binop("sub", mask, 1)
    ),
    bits.wrapping_sum: lambda builder, a, b: builder.body.binop("add", a, b),
    bits.wrapping_product: lambda builder, a, b: builder.body.binop("mul", a, b),
    bits.folded_product: _folded_product,
}
INTRINSICS = {function: _on_bits(function, emit) for function, emit in _BIT_OPERATIONS.items()}


@intrinsic(bits.rarely)
def _rarely(builder: FunctionBuilder, condition: Value) -> Value:
    holds = builder.body.compare("ne", _bits(builder, condition), 0)
    return bool_value(builder.llvm("llvm.expect.i1", "i1", ("i1", holds), ("i1", "0")))


@intrinsic(bits.pick)
def _pick(builder: FunctionBuilder, condition: Value, chosen: Value, otherwise: Value) -> Value:
    holds = builder.body.compare("ne", _bits(builder, condition), 0)
    a, b = _bits(builder, chosen), _bits(builder, otherwise)
    return int_value(
        builder.body.emit("i64", f"select i1 {holds}, i64 {a}, i64 {b}, !unpredictable {NO_NOTE}")
    )


def _has(builder: FunctionBuilder, feature: str) -> bool:
    return f"+{feature}" in builder.program.features.split(",")


def _every(number: int) -> str:
    return f"splat (i64 {number})"


def _vector(builder: FunctionBuilder, value: Value) -> str:
    """Lanes as they are, or a number in every lane."""
    if class_of(value.type) is Lanes:
        return builder.convert(value, LANES).part
    one = builder.body.emit(VECTOR, f"insertelement {VECTOR} poison, i64 {_bits(builder, value)}, i32 0")
    return builder.body.emit(
        VECTOR, f"shufflevector {VECTOR} {one}, {VECTOR} poison, <8 x i32> zeroinitializer"
    )


def _lanewise(builder: FunctionBuilder, operation: str, a: str, b: str) -> str:
    return builder.body.emit(VECTOR, f"{operation} {VECTOR} {a}, {b}")


def operate(builder: FunctionBuilder, operation: str, first: Value, second: Value) -> Value:
    if operation not in _OPERATIONS:
        raise Mismatch("lanes can be added, subtracted, multiplied, shifted and combined by &, | and ^")
    a, b = _vector(builder, first), _vector(builder, second)
    if operation.endswith("shift"):
        b = _lanewise(builder, "and", b, _every(63))
    return Value(LANES, (_lanewise(builder, _OPERATIONS[operation], a, b),))


def lane(builder: FunctionBuilder, lanes: Value, number: Value) -> Value:
    place = builder.body.binop("and", numbers.as_int(builder, number), 7)
    return int_value(
        builder.body.emit("i64", f"extractelement {VECTOR} {_vector(builder, lanes)}, i64 {place}")
    )


@intrinsic(vector.lanes)
def _spread(builder: FunctionBuilder, value: Value) -> Value:
    return Value(LANES, (_vector(builder, value),))


def _llvm(builder: FunctionBuilder, name: str, *vectors: str, gives: str = VECTOR) -> str:
    return builder.llvm(f"llvm.{name}.v8i64", gives, *((VECTOR, vector) for vector in vectors))


@intrinsic(Lanes.minimum)
def _minimum(builder: FunctionBuilder, lanes: Value, other: Value) -> Value:
    return Value(LANES, (_llvm(builder, "smin", _vector(builder, lanes), _vector(builder, other)),))


@intrinsic(Lanes.popcount)
def _popcount(builder: FunctionBuilder, lanes: Value) -> Value:
    return Value(LANES, (_llvm(builder, "ctpop", _vector(builder, lanes)),))


@intrinsic(Lanes.union)
def _union(builder: FunctionBuilder, lanes: Value) -> Value:
    return int_value(_llvm(builder, "vector.reduce.or", _vector(builder, lanes), gives="i64"))


@intrinsic(Lanes.total)
def _total(builder: FunctionBuilder, lanes: Value) -> Value:
    return int_value(_llvm(builder, "vector.reduce.add", _vector(builder, lanes), gives="i64"))


def _lanes_where(builder: FunctionBuilder, test: str, lanes: Value, bound: Value) -> Value:
    body = builder.body
    each = body.emit("<8 x i1>", f"icmp {test} {VECTOR} {_vector(builder, lanes)}, {_vector(builder, bound)}")
    return int_value(body.emit("i64", f"zext i8 {body.emit('i8', f'bitcast <8 x i1> {each} to i8')} to i64"))


def first_of_sixteen(builder: FunctionBuilder, pointer: str, wanted: str) -> Value:
    """Which of the 16-bit numbers at `pointer` is the first to have the low bits of `wanted`, or else 16."""
    body, slots, truths = builder.body, "<16 x i16>", "<16 x i1>"
    held = body.emit(slots, f"load {slots}, ptr {pointer}, align 2")
    held = body.emit(slots, f"freeze {slots} {held}")  # Some may never have been set.
    low = body.emit("i16", f"trunc i64 {wanted} to i16")
    one = body.emit(slots, f"insertelement {slots} poison, i16 {low}, i32 0")
    every = body.emit(slots, f"shufflevector {slots} {one}, {slots} poison, <16 x i32> zeroinitializer")
    same = body.emit(truths, f"icmp eq {slots} {held}, {every}")
    mask = body.emit("i16", f"bitcast {truths} {same} to i16")
    first = builder.llvm("llvm.cttz.i16", "i16", ("i16", mask), ("i1", "0"))
    return int_value(body.emit("i64", f"zext i16 {first} to i64"))


@intrinsic(Lanes.nonzero)
def _nonzero(builder: FunctionBuilder, lanes: Value) -> Value:
    return _lanes_where(builder, "ne", lanes, const(0))


@intrinsic(Lanes.at_least)
def _at_least(builder: FunctionBuilder, lanes: Value, bound: Value) -> Value:
    return _lanes_where(builder, "sge", lanes, bound)


@intrinsic(Lanes.only)
def _only(builder: FunctionBuilder, lanes: Value, mask: Value) -> Value:
    """With AVX-512, LLVM must not know the mask, or it would choose a slower shuffle. So it is in a table."""
    if mask.is_const and not _has(builder, "avx512f"):
        row = ", ".join(f"i64 {-(int(_bits(builder, mask)) >> lane & 1)}" for lane in range(8))
        return Value(LANES, (_lanewise(builder, "and", _vector(builder, lanes), f"<{row}>"),))
    if "lane_masks" not in builder.module.definitions:
        rows = (", ".join(f"i64 {-(row >> lane & 1)}" for lane in range(8)) for row in range(256))
        table = ", ".join(f"{VECTOR} <{row}>" for row in rows)
        builder.module.definitions["lane_masks"] = f"@lane_masks = weak constant [256 x {VECTOR}] [{table}]"
    at = builder.body.offset("@lane_masks", builder.body.binop("and", _bits(builder, mask), 255), 64)
    row = builder.body.emit(VECTOR, f"load {VECTOR}, ptr {at}, !invariant.load {NO_NOTE}")
    return Value(LANES, (_lanewise(builder, "and", _vector(builder, lanes), row),))


@intrinsic(Lanes.turned)
def _turned(builder: FunctionBuilder, lanes: Value) -> Value:
    boards, body = _vector(builder, lanes), builder.body
    if _has(builder, "gfni") and _has(builder, "avx512bw"):
        # One product of bit matrices does the work of the loop below.
        columns = ", ".join(f"i8 {(0x80 >> byte % 8) - (256 if byte % 8 == 0 else 0)}" for byte in range(64))
        rows = body.emit(BYTES, f"bitcast {VECTOR} {_llvm(builder, 'bswap', boards)} to {BYTES}")
        product = builder.llvm(
            "llvm.x86.vgf2p8affineqb.512", BYTES, (BYTES, f"<{columns}>"), (BYTES, rows), ("i8", "0")
        )
        return Value(LANES, (body.emit(VECTOR, f"bitcast {BYTES} {product} to {VECTOR}"),))
    # Mirror each board about its diagonal, in blocks of 1, 2 and 4, and then put its rows in reverse.
    for cells, step in ((0x00AA00AA00AA00AA, 7), (0x0000CCCC0000CCCC, 14), (0x00000000F0F0F0F0, 28)):
        differ = _lanewise(builder, "xor", boards, _lanewise(builder, "lshr", boards, _every(step)))
        differ = _lanewise(builder, "and", differ, _every(cells))
        boards = _lanewise(
            builder,
            "xor",
            _lanewise(builder, "xor", boards, differ),
            _lanewise(builder, "shl", differ, _every(step)),
        )
    return Value(LANES, (_llvm(builder, "bswap", boards),))
