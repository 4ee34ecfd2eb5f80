"""Arithmetic that is more than one instruction, and `math`. Each raises where Python's own does."""

import math
from operator import index, truediv
from typing import Any

import numpy as np

from sim.compiler.library import raw
from sim.kit import bits

EXACT = 2**53
# Python has code of its own for these, so it is called. Each is here with the type of its result.
BY_PYTHON: dict[Any, type] = {
    **dict.fromkeys(
        (math.hypot, math.gamma, math.lgamma, math.erf, math.erfc, math.atan2, math.ldexp), float
    ),
    **dict.fromkeys((math.remainder, math.fmod, math.nextafter, math.cbrt, math.log1p), float),
    **dict.fromkeys((math.comb, math.perm, math.factorial, math.lcm), int),
}


def quotient(top: int, bottom: int) -> float:
    if -EXACT <= top <= EXACT and -EXACT <= bottom <= EXACT:
        return raw.divide(top, bottom)
    return raw.by_python(float, truediv, top, bottom)


@raw.may_overflow
def int_power(base: int, exponent: int) -> Any:
    if exponent < 0:
        return power(float(base), float(exponent))
    if raw.is_constant(exponent) and exponent == 2:
        return base * base
    result = 1
    while exponent:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return result


def power(base: float, exponent: float) -> float:
    result = raw.from_c("pow", base, exponent)
    if not math.isfinite(result) and math.isfinite(base) and math.isfinite(exponent):
        raw.limit("a negative number to a fractional power is not a real number")
    return result


def remainder(top: float, bottom: float) -> float:
    if bottom == 0:
        raise ZeroDivisionError
    rest = raw.from_c("fmod", top, bottom)
    if not rest:
        return math.copysign(0.0, bottom)
    return rest + bottom if (bottom < 0) != (rest < 0) else rest


def floor_quotient(top: float, bottom: float) -> float:
    if bottom == 0:
        raise ZeroDivisionError
    rest = raw.from_c("fmod", top, bottom)
    times = (top - rest) / bottom
    if rest and (bottom < 0) != (rest < 0):
        times -= 1.0
    if not times:
        return math.copysign(0.0, top / bottom)
    below = raw.instruction("floor", times)
    return below + 1.0 if times - below > 0.5 else below


def divmod_(top: Any, bottom: Any) -> Any:
    return top // bottom, top % bottom


def pow_(base: Any, exp: Any, mod: Any = None) -> Any:
    return base**exp if mod is None else raw.by_python(int, pow, index(base), index(exp), index(mod))


@raw.may_overflow
def abs_(number: Any) -> Any:
    if isinstance(number, np.ndarray | np.generic):
        return np.absolute(number)
    if isinstance(number, float):
        return raw.instruction("fabs", number)
    return -number if number < 0 else +number


@raw.may_overflow
def round_(number: Any, ndigits: Any = None) -> Any:
    if isinstance(number, np.generic):
        return round_(raw.plain(number)) if ndigits is None else np.round(number, ndigits)
    if isinstance(number, float):
        return (
            int(raw.instruction("rint", number))
            if ndigits is None
            else raw.by_python(float, round, number, index(ndigits))
        )
    if ndigits is None or ndigits >= 0:
        return index(number)
    unit = index(10**-ndigits)
    below, rest = divmod(number, unit)
    return unit * (below + (rest > unit - rest or (rest == unit - rest and below % 2 == 1)))


def floor(number: Any) -> int:
    return int(raw.instruction("floor", number)) if isinstance(number, float) else index(number)


def ceil(number: Any) -> int:
    return int(raw.instruction("ceil", number)) if isinstance(number, float) else index(number)


def trunc(number: Any) -> int:
    return int(number) if isinstance(number, float) else index(number)


def sqrt(number: Any) -> float:
    if number < 0:
        raise ValueError
    return raw.instruction("sqrt", number)


def isqrt(number: Any) -> int:
    root = min(int(sqrt(index(number))), 3_037_000_499)
    return root - 1 if root * root > number else root


def fabs(number: Any) -> float:
    return raw.instruction("fabs", number)


def copysign(size: Any, sign: Any) -> float:
    return raw.instruction("copysign", size, sign)


def isnan(number: Any) -> bool:
    return float(number) != float(number)


def isinf(number: Any) -> bool:
    return fabs(number) == math.inf


def isfinite(number: Any) -> bool:
    return fabs(number) < math.inf


def isclose(a: Any, b: Any, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError
    a, b = float(a), float(b)
    gap = fabs(b - a)
    return a == b or (
        not isinf(a)
        and not isinf(b)
        and (gap <= fabs(rel_tol * b) or gap <= fabs(rel_tol * a) or gap <= abs_tol)
    )


def log(number: Any, base: Any = None) -> float:
    return _tested("log", number) if base is None else _tested("log", number) / _tested("log", base)


def real_power(base: Any, exponent: Any) -> float:
    return power(float(base), float(exponent))


def _tested(name: str, number: Any) -> float:
    """Python raises where the C library makes something that is not finite out of something that is."""
    result = raw.from_c(name, number)
    if (isnan(result) and not isnan(number)) or (isinf(result) and isfinite(number)):
        raise ValueError
    return result


def of_c(name: str) -> Any:
    def function(number: Any) -> float:
        return _tested(name, number)

    return function


def distance(first: Any, second: Any) -> float:
    if len(first) != len(second):
        raise ValueError
    if not raw.has_known_length(first):
        raw.leave_to_python("the compiler needs each point as a tuple, such as (x, y)")
    return math.hypot(*_gaps(first, second, len(first)))


def _gaps(first: Any, second: Any, count: int) -> Any:
    last = count - 1
    return (*_gaps(first, second, last), float(first[last]) - float(second[last])) if count else ()


def degrees(angle: Any) -> float:
    return angle * (180.0 / math.pi)


def radians(angle: Any) -> float:
    return angle * (math.pi / 180.0)


def gcd(*numbers: Any) -> int:
    result = 0
    for number in numbers:
        rest = abs(index(number))
        while rest:
            result, rest = rest, result % rest
    return result


def bit_length(number: int) -> int:
    return 64 - raw.leading_zeros(bits.wrapping_product(number, -1) if number < 0 else number)


def bit_count(number: int) -> int:
    return bits.popcount(bits.wrapping_product(number, -1) if number < 0 else number)


def is_integer(number: float) -> bool:
    return isfinite(number) and raw.instruction("floor", number) == number


def code_of_float(number: float) -> int:
    return int(number) if fabs(number) < 2**62 and is_integer(number) else raw.bits_of(number)


def seat(number: Any) -> Any:
    """Compiled code shows nothing, so there a `kit.Seat` is only its number."""
    return int(number)
