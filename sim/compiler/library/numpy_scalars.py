"""What each of NumPy's functions does to one number of each type.

Each is given Python's own numbers, and `translate/numpy_scalars.py` cuts its result down to NumPy's type. A
uint64 comes as the signed number with the same bits.
"""

import math
import operator
from typing import Any

import numpy as np

from sim.compiler.diagnostics import Uncompiled
from sim.compiler.library import numbers, raw
from sim.kit import bits

INTEGER_TYPES = (np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64)
NUMBER_TYPES = (np.bool_, *INTEGER_TYPES, np.float32, np.float64)
COMPARISONS = {
    np.equal: operator.eq,
    np.not_equal: operator.ne,
    np.less: operator.lt,
    np.less_equal: operator.le,
    np.greater: operator.gt,
    np.greater_equal: operator.ge,
}
_LEAST = -(2**63)


def number_type(dtype: Any) -> Any:
    """The class of the numbers that a `dtype=` stands for."""
    try:
        name = np.dtype(dtype).name
    except TypeError:
        name = str(dtype)
    for cls in NUMBER_TYPES:
        if np.dtype(cls).name == name:
            return cls
    raise Uncompiled(f"the compiler does not know NumPy's {name}. Use np.int64 or np.float64")


def types_for(ufunc: Any, *classes: type) -> list[Any]:
    """The type that NumPy turns each operand into, and then that of the result."""
    given = [cls if cls in (int, float) and len(classes) > 1 else np.dtype(strong(cls)) for cls in classes]
    return [number_type(dtype) for dtype in ufunc.resolve_dtypes((*given, None))]


def strong(cls: type) -> Any:
    """The type that such a number has in an array of its own."""
    if cls in NUMBER_TYPES:
        return cls
    if not issubclass(cls, int | float):
        raise Uncompiled("the compiler knows only arrays of numbers. Use a list")
    return np.bool_ if cls is bool else np.int64 if issubclass(cls, int) else np.float64


def _int_power(base: int, exponent: int) -> int:
    if exponent < 0:
        raw.limit("a whole number of NumPy's has no negative power. Make it a float first")
    result = 1
    while exponent:
        if exponent & 1:
            result = bits.wrapping_product(result, base)
        base, exponent = bits.wrapping_product(base, base), exponent >> 1
    return result


def _negated(a: int) -> int:
    return bits.wrapping_product(a, -1)


def unsigned_order(a: int, a_is_unsigned: bool, b: int, b_is_unsigned: bool) -> int:
    """-1, 0 or 1, as `a` is below, at or above `b`."""
    a_is_vast, b_is_vast = a_is_unsigned and a < 0, b_is_unsigned and b < 0
    return a_is_vast - b_is_vast if a_is_vast != b_is_vast else (a > b) - (a < b)


def _by_python(ufunc: Any) -> Any:
    """On some processors NumPy has code of its own for these, so only it can give their last digit."""

    def function(*given: float) -> float:
        return raw.by_python(float, ufunc, *given)

    return function


_OF_NUMPY = [
    getattr(np, name) for name in "exp log log2 log10 log1p sin cos tan tanh hypot power arctan2".split()
]
_ON_ALL: dict[Any, Any] = {
    np.logical_and: lambda a, b: bool(a) & bool(b),
    np.logical_or: lambda a, b: bool(a) | bool(b),
    np.logical_xor: lambda a, b: bool(a) ^ bool(b),
    np.logical_not: lambda a: not a,
    np.positive: lambda a: a,
    np.isnan: lambda a: a != a,
    np.isinf: math.isinf,
    np.isfinite: math.isfinite,
    **COMPARISONS,
}
_ON_BITS = {np.bitwise_and: operator.and_, np.bitwise_or: operator.or_, np.bitwise_xor: operator.xor}
_UNCHANGED = dict.fromkeys((np.floor, np.ceil, np.trunc), _ON_ALL[np.positive])
_ON_BOOLS: dict[Any, Any] = {
    **_ON_ALL,
    **_ON_BITS,
    **_UNCHANGED,
    **dict.fromkeys((np.add, np.maximum), operator.or_),
    **dict.fromkeys((np.multiply, np.minimum), operator.and_),
    np.invert: operator.not_,
    np.absolute: bool,
}
_ON_INTEGERS = {
    **_ON_ALL,
    **_ON_BITS,
    **_UNCHANGED,
    np.add: bits.wrapping_sum,
    np.subtract: lambda a, b: bits.wrapping_sum(a, _negated(b)),
    np.multiply: bits.wrapping_product,
    np.square: lambda a: bits.wrapping_product(a, a),
    np.floor_divide: lambda a, b: _negated(a) if b == -1 else a // b if b else 0,
    np.remainder: lambda a, b: a % b if b else 0,
    np.power: _int_power,
    np.left_shift: lambda a, b: bits.shl(a, b) if 0 <= b < 64 else 0,
    np.right_shift: lambda a, b: a >> (b if 0 <= b < 64 else 63),
    np.negative: _negated,
    np.invert: lambda a: ~a,
    np.absolute: lambda a: _negated(a) if a < 0 else a,
    np.sign: lambda a: (a > 0) - (a < 0),
    np.maximum: max,
    np.minimum: min,
}
_ON_UINT64 = {
    **_ON_INTEGERS,
    np.floor_divide: lambda a, b: raw.unsigned("udiv", a, b) if b else 0,
    np.remainder: lambda a, b: raw.unsigned("urem", a, b) if b else 0,
    np.right_shift: lambda a, b: bits.shr(a, b) if 0 <= b < 64 else 0,
    np.absolute: int,
    np.sign: lambda a: int(a != 0),
    np.maximum: lambda a, b: max(a ^ _LEAST, b ^ _LEAST) ^ _LEAST,
    np.minimum: lambda a, b: min(a ^ _LEAST, b ^ _LEAST) ^ _LEAST,
}
# Rounding one of these to a float32 gives just what working in float32 would.
_ON_FLOAT32 = {
    **_ON_ALL,
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.square: lambda a: a * a,
    np.true_divide: raw.divide_freely,
    np.negative: operator.neg,
    np.absolute: math.fabs,
    np.sign: lambda a: a if a != a else float((a > 0) - (a < 0)),
    np.maximum: lambda a, b: a if a > b or a != a else b,
    np.minimum: lambda a, b: a if a < b or a != a else b,
    np.sqrt: lambda a: raw.instruction("sqrt", a),
    np.floor: lambda a: raw.instruction("floor", a),
    np.ceil: lambda a: raw.instruction("ceil", a),
    np.trunc: lambda a: raw.instruction("trunc", a),
    np.rint: lambda a: raw.instruction("rint", a),
}
_ON_FLOAT64 = {
    **_ON_FLOAT32,
    **{ufunc: _by_python(ufunc) for ufunc in _OF_NUMPY},
    np.floor_divide: lambda a, b: numbers.floor_quotient(a, b) if b else raw.divide_freely(a, b),
    np.remainder: lambda a, b: numbers.remainder(a, b) if b else math.nan,
}
FUNCTIONS: dict[Any, dict[Any, Any]] = {
    **dict.fromkeys(INTEGER_TYPES, _ON_INTEGERS),
    np.bool_: _ON_BOOLS,
    np.uint64: _ON_UINT64,
    np.float32: _ON_FLOAT32,
    np.float64: _ON_FLOAT64,
}


def float_power(base: float, exponent: float) -> float:
    """`**` of one number, unlike `np.power`, is always the C library's."""
    return raw.from_c("pow", base, exponent)
