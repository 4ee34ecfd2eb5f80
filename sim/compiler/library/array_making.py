"""NumPy's functions that make an array, or show one in another shape."""

from operator import index
from typing import Any

import numpy as np

from sim.compiler.library import arrays, numpy_scalars, raw
from sim.compiler.library.arrays import as_array, as_operand, blank, converted, places

ONE_ROW = "the compiler knows this only for an array of one dimension. Use .ravel(), or a loop"


def _type(dtype: Any, otherwise: Any) -> Any:
    return otherwise if dtype is None else raw.folded(numpy_scalars.number_type, dtype)


def _lengths(shape: Any) -> Any:
    if not isinstance(shape, list | tuple):
        return (index(shape),)
    if not raw.has_known_length(shape):
        raw.leave_to_python("the compiler needs a shape as a tuple, such as (3, 4)")
    return (index(shape[0]), *_lengths(shape[1:])) if shape else ()


def zeros(shape: Any, dtype: Any = None) -> Any:
    return blank(_type(dtype, np.float64), _lengths(shape))


def ones(shape: Any, dtype: Any = None) -> Any:
    return full(shape, 1, _type(dtype, np.float64))


def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    result = zeros(shape, raw.folded(numpy_scalars.strong, type(fill_value)) if dtype is None else dtype)
    result[:] = fill_value
    return result


def zeros_like(a: Any, dtype: Any = None) -> Any:
    return blank(_type(dtype, a.number_type), a.shape, a.is_transposed)


def ones_like(a: Any, dtype: Any = None) -> Any:
    return full_like(a, 1, dtype)


def full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    result = zeros_like(a, dtype)
    result[:] = fill_value
    return result


def eye(N: int, *, dtype: Any = None) -> Any:
    result = zeros((N, N), dtype)
    for place in range(N):
        result[place, place] = 1
    return result


def array(object: Any, dtype: Any = None) -> Any:
    if isinstance(object, np.ndarray):
        return astype(object, object.dtype if dtype is None else dtype)
    return arrays.from_rows(object, _type(dtype, None))


def asarray(a: Any, dtype: Any = None) -> Any:
    return a if isinstance(a, np.ndarray) and _type(dtype, a.dtype.type) is a.dtype.type else array(a, dtype)


def arange(*bounds: Any, dtype: Any = None) -> Any:
    for bound in bounds:
        if not isinstance(bound, int | np.signedinteger):
            raw.leave_to_python("the compiler knows arange only for whole numbers. Multiply those")
    numbers = range(*bounds)
    result = zeros(len(numbers), _type(dtype, np.int64))
    for place, number in enumerate(numbers):
        result[place] = number
    return result


def astype(a: Any, dtype: Any) -> Any:
    return converted(a, _type(dtype, np.float64), a.is_transposed)


def copy(a: Any) -> Any:
    return converted(a, a.number_type, False)


def fill(a: Any, value: Any) -> None:
    a[:] = value


def tolist(a: Any) -> Any:
    return [raw.plain(item) if a.ndim == 1 else tolist(item) for item in a]


def flatten(a: Any) -> Any:
    return raw.view(copy(a), 0, (a.size,), (1,), False)


def ravel(a: Any) -> Any:
    if a.is_transposed:
        raw.leave_to_python(arrays.TRANSPOSED)
    return raw.view(a, a.start, (a.size,), (1,), False) if arrays.is_in_rows(a) else flatten(a)


def reshape(a: Any, *shape: Any) -> Any:
    lengths = _lengths(shape[0] if len(shape) == 1 else shape)
    if a.is_transposed:
        raw.leave_to_python(arrays.TRANSPOSED)
    if a.ndim > 1 and not arrays.is_in_rows(a):
        raw.limit("only NumPy knows whether this would be a copy. Reshape a .copy() of it")
    known = arrays.product(_with_length(lengths, 1))
    lengths = _with_length(lengths, a.size // known if known else -1)
    if arrays.product(lengths) != a.size or min(lengths) < 0:
        raise ValueError
    steps = _scaled(arrays.row_steps(lengths), a.steps[0] if a.ndim == 1 else 1)
    return raw.view(a, a.start, lengths, steps, False)


def _with_length(lengths: Any, length: int) -> Any:
    """With `length` in place of the first -1."""
    if not lengths:
        return ()
    return (length, *lengths[1:]) if lengths[0] == -1 else (lengths[0], *_with_length(lengths[1:], length))


def _scaled(steps: Any, times: int) -> Any:
    return (steps[0] * times, *_scaled(steps[1:], times)) if steps else ()


def transpose(a: Any) -> Any:
    return a.T


def axis_of(a: Any, axis: Any) -> int:
    if not raw.is_constant(axis) or not isinstance(axis, int):
        raw.leave_to_python("the compiler needs the axis as one number that is known before play")
    if not -a.ndim <= axis < a.ndim:
        raw.mismatch("the array has no such axis")
    return axis % a.ndim


def flip(m: Any, axis: Any = None) -> Any:
    backwards = slice(None, None, -1)
    return m[(backwards,) * m.ndim if axis is None else (slice(None),) * axis_of(m, axis) + (backwards,)]


def flipud(m: Any) -> Any:
    return flip(m, 0)


def fliplr(m: Any) -> Any:
    return flip(m, 1)


def rot90(m: Any, k: int = 1) -> Any:
    if m.ndim != 2:
        raw.leave_to_python("the compiler can turn only a grid of two dimensions. Use a loop")
    result = m.T.T
    for _ in range(index(k) % 4):
        result = fliplr(result).T
    return result


def diagonal(a: Any) -> Any:
    if a.ndim != 2:
        raw.leave_to_python("the compiler knows only the diagonal of a grid of two dimensions. Use a loop")
    return copy(raw.view(a, a.start, (min(a.shape),), (a.steps[0] + a.steps[1],), False))


def _one_row(a: Any) -> Any:
    if a.ndim != 1:
        raw.leave_to_python(ONE_ROW)
    return a


def concatenate(parts: Any) -> Any:
    if not raw.has_known_length(parts):
        raw.leave_to_python("the compiler needs the parts as a tuple, as in np.concatenate((first, second))")
    first = as_array(parts[0])
    return raw.each(copy, first) if len(parts) == 1 else raw.each(_joined, first, concatenate(parts[1:]))


def _joined(first: Any, second: Any) -> Any:
    if first.shape[1:] != second.shape[1:]:
        raise ValueError
    number_type = raw.folded(arrays.common_type, first.number_type, second.number_type)
    shape = (len(first) + len(second), *first.shape[1:])
    result = blank(number_type, shape, first.is_transposed or second.is_transposed)
    result[: len(first)], result[len(first) :] = first, second
    return result


def append(arr: Any, values: Any) -> Any:
    more = as_operand(values)
    return raw.each(_joined, flatten(arr), more.flatten() if isinstance(more, np.ndarray) else full(1, more))


def roll(a: Any, shift: int) -> Any:
    result = zeros_like(a)
    for at, item in enumerate(a.flat):
        result.put((at + index(shift)) % a.size, item)
    return result


def diff(a: Any) -> Any:
    later, earlier = _one_row(a)[1:], a[:-1]
    return later != earlier if a.number_type is np.bool_ else np.subtract(later, earlier)


def where(condition: Any, *choices: Any) -> Any:
    if not choices:
        return nonzero(condition)
    chosen, otherwise = choices
    return raw.each(_where, condition, as_operand(chosen), as_operand(otherwise))


def _where(condition: Any, chosen: Any, otherwise: Any) -> Any:
    gives = raw.folded(arrays.common_type, raw.operand_type(chosen), raw.operand_type(otherwise))
    return arrays.mapped(
        lambda holds, first, second: raw.fitted(gives, first if holds else second),
        *(gives, condition, chosen, otherwise),
    )


def clip(a: Any, a_min: Any, a_max: Any) -> Any:
    raised = a if a_min is None else np.maximum(a, a_min)
    return raised if a_max is None else np.minimum(raised, a_max)


def argwhere(a: Any) -> Any:
    result, row = blank(np.int64, (sum(map(bool, a.flat)), a.ndim), True), 0
    for place in places(a.shape):
        if a.at(place):
            result[row], row = place, row + 1
    return result


def nonzero(a: Any) -> Any:
    return _columns(argwhere(a), a.ndim)


def _columns(grid: Any, count: int) -> Any:
    return (*_columns(grid, count - 1), grid[:, count - 1]) if count else ()


def flatnonzero(a: Any) -> Any:
    return array([at for at, item in enumerate(a.flat) if item], np.int64)


def bincount(x: Any, *, minlength: int = 0) -> Any:
    length = index(minlength)
    if length < 0:
        raise ValueError
    for item in _one_row(x):
        if item < 0:
            raise ValueError
        length = max(length, index(raw.plain(item)) + 1)
    result = blank(np.int64, (length,))
    for item in x:
        result[int(item)] += 1
    return result
