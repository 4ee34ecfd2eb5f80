"""Numba's forms of `sim.engine.rows`. They use no fast-math, so every processor gives the same bits."""

import operator
from collections.abc import Iterable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types

from sim.engine import rows
from sim.engine.bridge.intrinsics import Site, intrinsic
from sim.engine.bridge.view_types import FLOAT, I32, I64, NONE, ViewType

VECTOR = ir.VectorType(ir.FloatType(), rows.WIDTH)
ZEROS = ir.Constant(VECTOR, None)


class RowType(types.Type):
    """A row of a network, which is held in vector registers."""


ROW = RowType("network row")


@extending.register_model(RowType)
def _row_model(manager: Any, numba_type: RowType) -> Any:
    return extending.models.PrimitiveModel(manager, numba_type, VECTOR)


def _shuffled(builder: ir.IRBuilder, vector: ir.Value, lanes: Iterable[int]) -> ir.Value:
    lanes = list(lanes)
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(I32, len(lanes)), lanes))


def _broadcast(builder: ir.IRBuilder, number: ir.Value) -> ir.Value:
    first = builder.insert_element(ZEROS, builder.fptrunc(number, ir.FloatType()), I32(0))
    return _shuffled(builder, first, [0] * rows.WIDTH)


def _operate(instruction: str, site: Site, row: ir.Value, other: ir.Value) -> ir.Value:
    if site.types[1] != ROW:
        other = _broadcast(site.builder, site.context.cast(site.builder, other, site.types[1], FLOAT))
    return getattr(site.builder, instruction)(row, other)


intrinsic(operator.add, ROW, RowType)(partial(_operate, "fadd"))
intrinsic(operator.sub, ROW, RowType)(partial(_operate, "fsub"))
intrinsic(operator.mul, ROW, RowType)(partial(_operate, "fmul"))
intrinsic(operator.truediv, ROW, RowType)(partial(_operate, "fdiv"))
intrinsic(rows.blank_row, ROW)(lambda site: ZEROS)


def _address(site: Site, table: ir.Value, index: ir.Value) -> ir.Value:
    return site.offset(table, site.builder.mul(index, I64(rows.ROW_BYTES)))


@intrinsic(rows.row_at, ROW, ViewType)
def _row_at(site: Site, table: ir.Value, index: ir.Value) -> ir.Value:
    return site.load(_address(site, table, index), VECTOR, "row")


@intrinsic(rows.set_row, NONE, ViewType)
def _set_row(site: Site, table: ir.Value, index: ir.Value, row: ir.Value) -> None:
    site.store(row, _address(site, table, index), "row")


@intrinsic(rows.leaky_relu, ROW, RowType)
def _leaky_relu(site: Site, row: ir.Value, signs: ir.Value) -> ir.Value:
    builder = site.builder
    leaked = builder.fmul(row, _broadcast(builder, ir.DoubleType()(rows.LEAK)))
    return builder.select(builder.fcmp_ordered(">", signs, ZEROS), row, leaked)


@intrinsic(rows.square_roots, ROW, RowType)
def _square_roots(site: Site, row: ir.Value) -> ir.Value:
    name, prototype = f"llvm.sqrt.v{rows.WIDTH}f32", ir.FunctionType(VECTOR, [VECTOR])
    return site.builder.call(site.builder.module.declare_intrinsic(name, fnty=prototype), [row])


@intrinsic(rows.total, FLOAT, RowType)
def _total(site: Site, row: ir.Value) -> ir.Value:
    builder = site.builder
    while half := row.type.count // 2:
        row = builder.fadd(*(_shuffled(builder, row, range(start, start + half)) for start in (0, half)))
    return builder.fpext(builder.extract_element(row, I32(0)), ir.DoubleType())


@intrinsic(rows.float_at, FLOAT, ViewType)
def _float_at(site: Site, view: ir.Value, offset: ir.Value) -> ir.Value:
    return site.load(site.offset(view, offset), ir.DoubleType())
