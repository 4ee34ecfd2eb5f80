"""NumPy's functions that sum up an array, search it or sort it."""

from typing import Any

import numpy as np

from sim.compiler.library import array_making, arrays, queues, raw
from sim.compiler.library.arrays import as_array, blank, places

UNSTABLE = 'the order that argsort gives to equal items differs between processors. Add kind="stable"'
BLOCK = 128  # NumPy adds more fractions than this in two halves.


def _along(function: Any, gives: Any, a: Any, axis: Any) -> Any:
    """`function` of all the items, or an array of what it gives for each line along an axis."""
    if axis is None or array_making.axis_of(a, axis) + a.ndim == 1:
        return function(a)
    axis = array_making.axis_of(a, axis)
    result = blank(gives, a.shape[:axis] + a.shape[axis + 1 :], a.is_transposed)
    for at, line in enumerate(_lines(a, axis)):
        result.put(at, function(line))
    return result


def _lines(a: Any, axis: int) -> Any:
    steps = a.steps[:axis] + a.steps[axis + 1 :]
    for place in places(a.shape[:axis] + a.shape[axis + 1 :]):
        yield raw.view(a, a.start + arrays.offset(place, steps), (a.shape[axis],), (a.steps[axis],), False)


def _sum_type(number_type: Any) -> Any:
    return np.zeros(1, number_type).sum().dtype.type


def _combined(ufunc: Any, start: Any, a: Any) -> Any:
    for item in a.flat:
        start = ufunc(start, raw.cast(type(start), item))
    return start


def sum_(a: Any, axis: Any = None) -> Any:
    gives = raw.folded(_sum_type, a.number_type)
    zero = raw.cast(gives, 0)
    if not isinstance(zero, np.floating):
        return _along(lambda line: _combined(np.add, zero, line), gives, a, axis)
    if a.is_transposed:
        raw.leave_to_python(arrays.TRANSPOSED)
    # The order of adding decides the last digit. NumPy adds in pairs, but only along the last axis.
    is_last = axis is None or arrays.product(a.shape[array_making.axis_of(a, axis) + 1 :]) == 1
    return _along(
        lambda line: (
            zero + _in_pairs(line.flatten(), 0, line.size) if is_last else _combined(np.add, zero, line)
        ),
        *(gives, a, axis),
    )


@raw.noinline
def _in_pairs(row: Any, start: int, count: int) -> Any:
    if count > BLOCK:
        half = count // 16 * 8
        return _in_pairs(row, start, half) + _in_pairs(row, start + half, count - half)
    result, end = raw.cast(row.number_type, -0.0), start + count // 8 * 8
    if count >= 8:
        for at in range(start + 8, end):
            row[start + (at - start) % 8] += row[at]
        for gap in (1, 2, 4):
            for at in range(start, start + 8, 2 * gap):
                row[at] += row[at + gap]
        result = row[start]
    for at in range(end, start + count):
        result += row[at]
    return result


def prod(a: Any, axis: Any = None) -> Any:
    gives = raw.folded(_sum_type, a.number_type)
    if a.is_transposed:
        raw.leave_to_python(arrays.TRANSPOSED)
    return _along(lambda line: _combined(np.multiply, raw.cast(gives, 1), line), gives, a, axis)


def mean(a: Any, axis: Any = None) -> Any:
    if a.number_type is np.float32:
        raw.leave_to_python("the compiler does not know the mean of float32s. Use np.float64")
    count = a.size if axis is None else a.shape[array_making.axis_of(a, axis)]
    return np.true_divide(sum_(a, axis), count)


def cumsum(a: Any) -> Any:
    result = blank(raw.folded(_sum_type, a.number_type), (a.size,))
    for at, item in enumerate(a.flat):
        result.put(at, np.add(result[at - 1], raw.cast(result.number_type, item)) if at else item)
    return result


def trace(a: Any) -> Any:
    return sum_(array_making.diagonal(a))


def dot(a: Any, b: Any) -> Any:
    return raw.each(_dot, a, as_array(b))


def _dot(a: Any, b: Any) -> Any:
    gives = raw.folded(arrays.common_type, a.number_type, b.number_type)
    if b.ndim != 1 or isinstance(raw.cast(gives, 0), np.floating):
        raw.leave_to_python("the compiler knows dot only for a row of whole numbers. Use (a * b).sum()")
    if a.shape[-1] != len(b):
        raise ValueError
    return _along(lambda line: _combined(np.add, raw.cast(gives, 0), np.multiply(line, b)), gives, a, -1)


def _best(a: Any, largest: bool) -> Any:
    """The place and the value of the first that is best, or of the first that is not a number."""
    if not a.size:
        raise ValueError
    result, best = 0, raw.item(a.items, a.start)
    for at, item in enumerate(a.flat):
        if best == best and (item != item or (item > best if largest else item < best)):
            result, best = at, item
    return raw.cast(np.int64, result), best


def max_(a: Any, axis: Any = None) -> Any:
    return _along(lambda line: _best(line, True)[1], a.number_type, a, axis)


def min_(a: Any, axis: Any = None) -> Any:
    return _along(lambda line: _best(line, False)[1], a.number_type, a, axis)


def argmax(a: Any, axis: Any = None) -> Any:
    return _along(lambda line: _best(line, True)[0], np.int64, a, axis)


def argmin(a: Any, axis: Any = None) -> Any:
    return _along(lambda line: _best(line, False)[0], np.int64, a, axis)


def any_(a: Any, axis: Any = None) -> Any:
    return _along(lambda line: np.bool_(any(line.flat)), np.bool_, a, axis)


def all_(a: Any, axis: Any = None) -> Any:
    return _along(lambda line: np.bool_(all(line.flat)), np.bool_, a, axis)


COUNT_TYPE = type(np.count_nonzero(np.zeros(1)))  # It differs between releases of NumPy.


def count_nonzero(a: Any, axis: Any = None) -> Any:
    result = _along(lambda line: np.int64(sum(map(bool, line.flat))), np.int64, a, axis)
    return COUNT_TYPE(result) if axis is None else result


def array_equal(a1: Any, a2: Any) -> bool:
    return raw.each(_are_equal, a1, as_array(a2))


def _are_equal(first: Any, second: Any) -> bool:
    return first.shape == second.shape and all(first.at(at) == second.at(at) for at in places(first.shape))


def _is_before(first: Any, second: Any) -> bool:
    """What is not a number goes last."""
    return bool(first < second or (second != second and first == first))


def sort_in_place(a: Any, axis: int = -1, kind: Any = None) -> None:
    raw.will_change(a.items)
    for line in _lines(a, array_making.axis_of(a, axis)):
        _sort(line)


@raw.noinline
def _sort(row: Any) -> None:
    gap = len(row)
    while gap > 1:
        gap = (gap + 1) // 3
        for start in range(gap, len(row)):
            at, item = start, row[start]
            while at >= gap and _is_before(item, row[at - gap]):
                row[at] = row[at - gap]
                at -= gap
            row[at] = item


def sort(a: Any, axis: int = -1, kind: Any = None) -> Any:
    result = array_making.array(a)
    sort_in_place(result, axis)
    return result


def argsort(a: Any, *, kind: Any = None) -> Any:
    if kind != "stable" and kind != "mergesort":
        raw.leave_to_python(UNSTABLE)
    if a.ndim != 1:
        raw.leave_to_python(array_making.ONE_ROW)
    return array_making.array(sorted(range(len(a)), key=lambda at: a[at]), np.int64)


def unique(ar: Any) -> Any:
    row, count = sort(array_making.flatten(ar)), 0
    for item in row:
        if not count or _is_before(row[count - 1], item):
            row[count], count = item, count + 1
    return row[:count]


def searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    if a.ndim != 1 or not isinstance(v, int | float | np.generic):
        raw.leave_to_python("the compiler can search one row for one number. Use a loop")
    if side != "left" and side != "right":
        raise ValueError
    wanted = raw.cast(raw.folded(arrays.common_type, a.number_type, array_making.full(1, v).number_type), v)
    return np.int64(queues.bisect_left(a, wanted) if side == "left" else queues.bisect_right(a, wanted))


def round_(a: Any, decimals: int = 0) -> Any:
    if decimals < 0 or raw.operand_type(a) is np.bool_:
        raw.limit("the compiler cannot round this. Divide, round and multiply")
    if not isinstance(raw.cast(raw.operand_type(a), 0), np.floating):
        return np.positive(a)
    scale = 10.0**decimals
    return np.true_divide(np.rint(np.multiply(a, scale)), scale)
