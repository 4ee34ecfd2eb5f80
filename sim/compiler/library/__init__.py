"""What is built into the interpreter, written again in the Python that the compiler knows.

None of it is ever run as it stands. A bare `raise` is enough here, as plain Python repeats a move that fails.
"""

import bisect
import collections
import functools
import heapq
import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from sim.compiler.diagnostics import Uncompiled
from sim.compiler.library import (
    array_making,
    arrays,
    asking,
    combining,
    facts,
    heap,
    iterators,
    keyed,
    marshalling,
    numbers,
    numpy_names,
    numpy_scalars,
    objects,
    queues,
    raw,
    sequences,
)
from sim.compiler.library.keyed import Dict
from sim.compiler.library.sequences import List, Slice, Starred, Tuple
from sim.kit.objects import DeclaredList, ZeroDict
from sim.kit.scalars import Seat

__all__ = [
    "Dict",
    "List",
    "Slice",
    "Starred",
    "Tuple",
    "array_making",
    "arrays",
    "asking",
    "facts",
    "heap",
    "iterators",
    "keyed",
    "marshalling",
    "numbers",
    "numpy_names",
    "numpy_scalars",
    "objects",
    "raw",
    "sequences",
]

_OF_C = "exp exp2 expm1 log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh".split()
_OF_MATH = (
    "floor ceil trunc sqrt isqrt fabs copysign isnan isinf isfinite isclose log degrees radians gcd".split()
)
_OF_ITERTOOLS = (
    "combinations combinations_with_replacement permutations pairwise accumulate islice cycle repeat "
    "takewhile dropwhile compress starmap"
).split()
_OF_OPERATOR = "itemgetter attrgetter getitem contains ne not_ truth".split()

SUBSTITUTES: dict[Any, Any] = {
    range: sequences.new_range,
    Seat: numbers.seat,
    list: sequences.new_list,
    tuple: sequences.new_tuple,
    set: keyed.new_set,
    frozenset: keyed.new_frozenset,
    dict: keyed.new_dict,
    dict.fromkeys: keyed.from_keys,
    collections.defaultdict: keyed.new_defaultdict,
    collections.Counter: keyed.new_counter,
    iter: iterators.iter_,
    next: iterators.next_,
    enumerate: iterators.enumerate_,
    reversed: iterators.reversed_,
    zip: iterators.zip_,
    map: iterators.map_,
    filter: iterators.filter_,
    any: iterators.any_,
    all: iterators.all_,
    sum: iterators.sum_,
    max: iterators.max_,
    min: iterators.min_,
    sorted: iterators.sorted_,
    itertools.chain: combining.chain,
    itertools.chain.from_iterable: combining.chain_from_iterable,
    itertools.product: combining.product,
    itertools.count: combining.count_,
    **{getattr(itertools, name): getattr(combining, name) for name in _OF_ITERTOOLS},
    **{getattr(operator, name): getattr(objects, name) for name in _OF_OPERATOR},
    functools.reduce: combining.reduce,
    functools.partial: objects.partial,
    ZeroDict: keyed.new_zero_dict,
    DeclaredList: sequences.new_list,
    collections.deque: queues.new_deque,
    **{
        getattr(heapq, name): getattr(queues, name)
        for name in "heappush heappop heapify nsmallest nlargest".split()
    },
    **{
        getattr(bisect, name): getattr(queues, name)
        for name in ("bisect_left", "bisect_right", "insort_right")
    },
    operator.abs: numbers.abs_,
    math.dist: numbers.distance,
    abs: numbers.abs_,
    round: numbers.round_,
    divmod: numbers.divmod_,
    pow: numbers.pow_,
    int.bit_length: numbers.bit_length,
    int.bit_count: numbers.bit_count,
    float.is_integer: numbers.is_integer,
    str.join: iterators.join,
    math.prod: iterators.prod,
    math.pow: numbers.real_power,
    **{getattr(math, name): getattr(numbers, name) for name in _OF_MATH},
    **{getattr(math, name): numbers.of_c(name) for name in _OF_C},
}


def library_form(constant: Any, known: dict[Any, Any], code_of: Callable[[Any], int]) -> Any:
    """A constant range, dict or set as the library's class for it, or None for anything else."""
    if isinstance(constant, range):
        return sequences.Range(constant.start, constant.stop, constant.step)
    if not isinstance(constant, collections.abc.Mapping | set | frozenset):
        return None
    if id(constant) not in known:
        known[id(constant)] = constant, _keyed_form(constant, code_of)
    return known[id(constant)][1]


def _keyed_form(constant: Any, code_of: Callable[[Any], int]) -> Any:
    keys = list(constant)
    try:
        if isinstance(constant, set | frozenset) and not all(map(_hashes_alike, keys)):
            keys.sort(key=code_of)
        codes = list(map(code_of, keys))
    except (TypeError, OverflowError):
        raise Uncompiled(
            "a key is a number, a word, an enum member or a tuple of those. Use a list of pairs"
        ) from None
    if isinstance(constant, set | frozenset):
        return (keyed.Set if isinstance(constant, set) else keyed.FrozenSet)(
            codes, keys, all(map(_hashes_alike, keys))
        )
    cls = keyed.Counter if isinstance(constant, collections.Counter) else Dict
    return cls(codes, keys, None, list(constant.values()), getattr(constant, "default_factory", None))


def _hashes_alike(key: Any) -> bool:
    """Whether its place in a set is the same in every process, as a word's is not."""
    return all(map(_hashes_alike, key)) if isinstance(key, tuple) else type(key) in (int, float, bool)


def looked_up(items: Any, key: Any) -> Any:
    """`items[key]`, but a defaultdict is left as it was."""
    factory = getattr(items, "default_factory", None)
    return factory() if factory and key not in items else items[key]


def is_foreign(constant: Any) -> bool:
    if isinstance(constant, np.ndarray | np.generic):
        return type(constant) not in numpy_scalars.NUMBER_TYPES and not arrays.class_for(constant)
    return isinstance(constant, complex | bytes | collections.deque)


def leave_to_python(kind: Any) -> None:
    """Give up on a constant whose arithmetic is not Python's own."""
    if is_foreign(constant := getattr(kind, "value", None)):
        advice = (
            "Make it a list with .tolist(), at the top of the file"
            if isinstance(constant, np.ndarray | np.generic)
            else "Use numbers and lists"
        )
        raise Uncompiled(f"the compiler does not know this {type(constant).__name__}. {advice}")
