"""The compiled forms of `sim.kit.rows`. No instruction has a fast-math flag, so LLVM keeps each rounding."""

from sim.compiler.diagnostics import Mismatch
from sim.compiler.model.function_builder import FunctionBuilder
from sim.compiler.model.types import FLOAT, Basic, Value, const
from sim.compiler.translate import numbers
from sim.compiler.translate.calls import intrinsic
from sim.kit import rows
from sim.kit.rows import WIDTH


class _Row:
    """Stands for the class of a compiled row, which has no methods."""


VECTOR = f"<{WIDTH} x float>"
ROW = Basic("a row of a network", _Row, VECTOR)
_OPERATIONS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}


def _vector(builder: FunctionBuilder, value: Value) -> str:
    """A row as it is, or a fraction in every place."""
    if value.type is ROW:
        return value.part
    body = builder.body
    single = body.emit("float", f"fptrunc double {numbers.as_float(builder, value)} to float")
    one = body.emit(VECTOR, f"insertelement {VECTOR} poison, float {single}, i32 0")
    return body.emit(
        VECTOR, f"shufflevector {VECTOR} {one}, {VECTOR} poison, <{WIDTH} x i32> zeroinitializer"
    )


def operate(builder: FunctionBuilder, operation: str, first: Value, second: Value) -> Value:
    if operation not in _OPERATIONS:
        raise Mismatch("rows can be added, subtracted, multiplied and divided")
    a, b = _vector(builder, first), _vector(builder, second)
    return Value(ROW, (builder.body.emit(VECTOR, f"{_OPERATIONS[operation]} {VECTOR} {a}, {b}"),))


def _address(builder: FunctionBuilder, table: Value, index: Value) -> str:
    return builder.body.offset(table.part, numbers.as_int(builder, index), rows.ROW_BYTES)


@intrinsic(rows.row_at)
def _row_at(builder: FunctionBuilder, table: Value, index: Value) -> Value:
    return Value(ROW, (builder.load(VECTOR, _address(builder, table, index), "row"),))


@intrinsic(rows.set_row)
def _set_row(builder: FunctionBuilder, table: Value, index: Value, row: Value) -> None:
    builder.store(VECTOR, row.part, _address(builder, table, index), "row")


@intrinsic(rows.blank_row)
def _blank_row(builder: FunctionBuilder) -> Value:
    return Value(ROW, ("zeroinitializer",))


@intrinsic(rows.leaking)
def _leaking(builder: FunctionBuilder, row: Value, signs: Value) -> Value:
    body, truths = builder.body, f"<{WIDTH} x i1>"
    above = body.emit(truths, f"fcmp ogt {VECTOR} {signs.part}, zeroinitializer")
    little = operate(builder, "mul", row, const(rows.LEAK)).part
    return Value(
        ROW, (body.emit(VECTOR, f"select {truths} {above}, {VECTOR} {row.part}, {VECTOR} {little}"),)
    )


@intrinsic(rows.roots)
def _roots(builder: FunctionBuilder, row: Value) -> Value:
    return Value(ROW, (builder.llvm(f"llvm.sqrt.v{WIDTH}f32", VECTOR, (VECTOR, row.part)),))


@intrinsic(rows.total)
def _total(builder: FunctionBuilder, row: Value) -> Value:
    body, part, width = builder.body, row.part, WIDTH
    while width > 1:
        full, width = f"<{width} x float>", width // 2
        half, halves = f"<{width} x float>", []
        for start in (0, width):
            places = ", ".join(f"i32 {start + place}" for place in range(width))
            shuffle = f"shufflevector {full} {part}, {full} poison, <{width} x i32> <{places}>"
            halves.append(body.emit(half, shuffle))
        part = body.emit(half, f"fadd {half} {halves[0]}, {halves[1]}")
    single = body.emit("float", f"extractelement <1 x float> {part}, i32 0")
    return Value(FLOAT, (body.emit("double", f"fpext float {single} to double"),))


@intrinsic(rows.fraction_at)
def _fraction_at(builder: FunctionBuilder, view: Value, offset: Value) -> Value:
    return Value(
        FLOAT, (builder.load("double", builder.body.offset(view.part, numbers.as_int(builder, offset)), ""),)
    )
