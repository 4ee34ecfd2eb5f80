"""Records of any number, and rows of a network, in memory that compiled code and NumPy share."""

from functools import cache
from typing import Any

import numpy as np

from sim import kit
from sim.engine.rows import ROW_BYTES, WIDTH
from sim.kit import layout, shapes, views
from sim.kit.primitives import resize


class _Rows(kit.Record):
    """Only the address of the first row. `sim.engine.rows` reads them."""


ROWS, NUMBERS = layout.link(layout.shape_of(_Rows)), layout.link(layout.scratch_shape("q"))


@cache
def _shape_of_many(cls: type) -> shapes.Series:
    return shapes.series(kit.Array, layout.shape_of(cls), 2**32, True)


def many(cls: type) -> Any:
    """Declare a field that holds any number of these records."""
    return layout.link(_shape_of_many(cls))


def new_records(cls: type, count: int, mostly_unused: bool = False) -> Any:
    shape = _shape_of_many(cls)
    records = views.load(shape, views.Memory(shape.start + count * shape.item.size, mostly_unused), 0)
    resize(records, count)
    return records


def columns(records: Any) -> np.ndarray:
    """A NumPy structured array that shares the memory of these records of integers and floats."""
    item, start = records._shape.item, records._shape.start
    kind = np.dtype([(name, shape.code) for name, (_, shape) in item.members.items()])
    return records._memory.bytes[start : start + len(records) * item.size].view(kind)


def records_of(cls: type, rows: list[tuple[Any, ...]]) -> Any:
    """Each tuple gives a record's fields, in their order."""
    records = new_records(cls, len(rows))
    columns(records)[:] = rows
    return records


def numbers_of(numbers: Any) -> Any:
    row = layout.scratch("q", len(numbers))
    layout.as_array(row)[:] = numbers
    return row


def new_rows(count: int, mostly_unused: bool = False) -> Any:
    return views.load(layout.shape_of(_Rows), views.Memory(count * ROW_BYTES, mostly_unused), 0)


def as_matrix(rows: Any) -> np.ndarray:
    return rows._memory.bytes.view(np.float32).reshape(-1, WIDTH)
