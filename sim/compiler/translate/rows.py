"""The compiled forms of `sim.kit.rows`. No instruction has a fast-math flag, so LLVM keeps each rounding."""

from sim.compiler.diagnostics import Mismatch
from sim.compiler.model.function_builder import Flow
from sim.compiler.model.types import FLOAT, Basic, Value, fixed
from sim.compiler.translate import numbers
from sim.compiler.translate.calls import form_of
from sim.kit import rows
from sim.kit.rows import WIDTH


class _Row:
    """Stands for the class of a compiled row, which has no methods."""


VECTOR = f"<{WIDTH} x float>"
ROW = Basic("a row of a network", _Row, VECTOR)
_OPERATIONS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}


def _vector(flow: Flow, value: Value) -> str:
    """A row as it is, or a fraction in every place."""
    if value.kind is ROW:
        return value.part
    body = flow.body
    single = body.emit("float", f"fptrunc double {numbers.as_fraction(flow, value)} to float")
    one = body.emit(VECTOR, f"insertelement {VECTOR} poison, float {single}, i32 0")
    return body.emit(
        VECTOR, f"shufflevector {VECTOR} {one}, {VECTOR} poison, <{WIDTH} x i32> zeroinitializer"
    )


def operate(flow: Flow, operation: str, first: Value, second: Value) -> Value:
    if operation not in _OPERATIONS:
        raise Mismatch("rows can be added, subtracted, multiplied and divided")
    a, b = _vector(flow, first), _vector(flow, second)
    return Value(ROW, (flow.body.emit(VECTOR, f"{_OPERATIONS[operation]} {VECTOR} {a}, {b}"),))


def _address(flow: Flow, table: Value, index: Value) -> str:
    return flow.body.offset(table.part, numbers.as_whole(flow, index), rows.ROW_BYTES)


@form_of(rows.row_at)
def _row_at(flow: Flow, table: Value, index: Value) -> Value:
    return Value(ROW, (flow.load(VECTOR, _address(flow, table, index), "row"),))


@form_of(rows.set_row)
def _set_row(flow: Flow, table: Value, index: Value, row: Value) -> None:
    flow.store(VECTOR, row.part, _address(flow, table, index), "row")


@form_of(rows.blank_row)
def _blank_row(flow: Flow) -> Value:
    return Value(ROW, ("zeroinitializer",))


@form_of(rows.leaking)
def _leaking(flow: Flow, row: Value, signs: Value) -> Value:
    body, truths = flow.body, f"<{WIDTH} x i1>"
    above = body.emit(truths, f"fcmp ogt {VECTOR} {signs.part}, zeroinitializer")
    little = operate(flow, "mul", row, fixed(rows.LEAK)).part
    return Value(
        ROW, (body.emit(VECTOR, f"select {truths} {above}, {VECTOR} {row.part}, {VECTOR} {little}"),)
    )


@form_of(rows.roots)
def _roots(flow: Flow, row: Value) -> Value:
    return Value(ROW, (flow.llvm(f"llvm.sqrt.v{WIDTH}f32", VECTOR, (VECTOR, row.part)),))


@form_of(rows.total)
def _total(flow: Flow, row: Value) -> Value:
    body, part, width = flow.body, row.part, WIDTH
    while width > 1:
        whole, width = f"<{width} x float>", width // 2
        half, halves = f"<{width} x float>", []
        for start in (0, width):
            places = ", ".join(f"i32 {start + place}" for place in range(width))
            shuffle = f"shufflevector {whole} {part}, {whole} poison, <{width} x i32> <{places}>"
            halves.append(body.emit(half, shuffle))
        part = body.emit(half, f"fadd {half} {halves[0]}, {halves[1]}")
    single = body.emit("float", f"extractelement <1 x float> {part}, i32 0")
    return Value(FLOAT, (body.emit("double", f"fpext float {single} to double"),))


@form_of(rows.fraction_at)
def _fraction_at(flow: Flow, view: Value, offset: Value) -> Value:
    return Value(
        FLOAT, (flow.load("double", flow.body.offset(view.part, numbers.as_whole(flow, offset)), ""),)
    )
