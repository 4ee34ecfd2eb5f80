"""Rows of 64 single-precision floats, for a learned player's network. `bridge/network_rows.py` compiles them.

A row is added, subtracted, multiplied or divided with another, or with a float on its right. Each step is
rounded by itself and every sum has one order, so all processors give the same bits.
"""

from typing import Any

import numpy as np

WIDTH = 64
ROW_BYTES = 4 * WIDTH
LEAK = 0.05

Row = Any  # In plain play, a NumPy array.


def row_at(table: Any, index: int) -> Row:
    """`table` is a view of bytes that hold rows from their start."""
    start = table._offset + index * ROW_BYTES
    return table._memory.bytes[start : start + ROW_BYTES].view(np.float32).copy()


def set_row(table: Any, index: int, row: Row) -> None:
    start = table._offset + index * ROW_BYTES
    table._memory.bytes[start : start + ROW_BYTES].view(np.float32)[:] = row


def blank_row() -> Row:
    return np.zeros(WIDTH, np.float32)


def leaky_relu(row: Row, signs: Row) -> Row:
    """`row`, but only a little of it wherever `signs` is not above 0."""
    return np.where(signs > 0, row, row * LEAK)


def square_roots(row: Row) -> Row:
    return np.sqrt(row)


def total(row: Row) -> float:
    while len(row) > 1:
        row = row[: len(row) // 2] + row[len(row) // 2 :]
    return float(row[0])


def float_at(view: Any, offset: int) -> float:
    """The double that lies `offset` bytes into `view`."""
    return view._memory.cast["d"][(view._offset + offset) >> 3]
