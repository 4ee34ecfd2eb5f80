"""Declarations for the long rows of numbers that the solver's kernels work on.

Plain Python reads a row of `INDICES` only through `first`. The system gives a row its pages only as they are
written to, so one may be made at its largest size at once.
"""

from typing import Any

import numpy as np

from sim.kit import layout

WORDS, INDICES, BYTES, FLOATS = (layout.link(layout.scratch_shape(code)) for code in "qiBd")


def row_of(code: str, numbers: Any) -> Any:
    row = layout.scratch(code, len(numbers))
    layout.as_array(row)[:] = numbers
    return row


def first(row: Any, count: int) -> np.ndarray:
    """The start of a row as NumPy sees it, not copied."""
    return layout.as_array(row)[:count]
