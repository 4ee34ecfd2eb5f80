"""NumPy's arrays: indexing them, and working on them item by item. Other `array_*` files have the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import index
from typing import Any, ClassVar

import numpy as np

from sim.compiler.diagnostics import NOT_AN_INTEGER
from sim.compiler.library import numpy_scalars, raw, sequences
from sim.kit import sequences as kit_sequences
from sim.system.interning import interned

ROWS = (list, tuple, range, kit_sequences.Array)
ODD_INDEX = "the compiler knows whole numbers and slices as indices, or one array alone. Use a loop"
TRANSPOSED = "this depends on how NumPy lays out a transposed array. Use .copy() of it first"


@dataclass(frozen=True, eq=False)
class Array:
    """A view of a list: the item at (i, j) is `items[start + i * steps[0] + j * steps[1]]`."""

    stands_for = np.ndarray
    number_type: ClassVar[Any]
    ndim: ClassVar[int]
    is_transposed: ClassVar[bool]  # Whether NumPy may keep it in another order than row by row.

    items: Any
    start: int
    shape: Any
    steps: Any

    @property
    def size(self) -> int:
        return product(self.shape)

    @property
    def dtype(self) -> Any:
        return raw.folded(np.dtype, self.number_type)

    @property
    def T(self) -> Any:
        return raw.view(self, self.start, self.shape[::-1], self.steps[::-1], True)

    @property
    def flat(self) -> Iterator[Any]:
        for place in places(self.shape):
            yield self.at(place)

    def at(self, place: Any) -> Any:
        return raw.item(self.items, self.start + offset(place, self.steps))

    def put(self, at: int, value: Any) -> None:
        raw.set_item(self.items, at, raw.cast(self.number_type, value))

    def __len__(self) -> int:
        return self.shape[0]

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError
        return bool(raw.item(self.items, self.start))

    def __iter__(self) -> Iterator[Any]:
        for place in range(self.shape[0]):
            yield self.part(self.start + place * self.steps[0], self.shape[1:], self.steps[1:])

    def __contains__(self, item: Any) -> bool:
        return any((self == item).flat)

    def part(self, start: int, shape: Any, steps: Any) -> Any:
        return raw.view(self, start, shape, steps, False) if shape else raw.item(self.items, start)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, np.ndarray | list):
            return raw.each(_picked, self, _as_key(key))
        return self.part(*_narrowed(self.start, self.shape, self.steps, _keys(key)))

    def __setitem__(self, key: Any, value: Any) -> None:
        raw.will_change(self.items)
        if isinstance(key, np.ndarray | list):
            raw.each(_set_picked, self, _as_key(key), _to_store(self, value))
            return
        start, shape, steps = _narrowed(self.start, self.shape, self.steps, _keys(key))
        if not shape:
            raw.set_item(self.items, start, raw.fitted(self.number_type, value))
            return
        source = spread(_to_store(self, value), shape)
        for place in places(shape):
            self.put(start + offset(place, steps), item_of(source, place))


@interned
def array_class(number_type: Any, ndim: int, is_transposed: bool) -> type:
    return type("Array", (Array,), {"number_type": number_type, "ndim": ndim, "is_transposed": is_transposed})


def class_for(constant: Any) -> Any:
    """The class that stands for a constant, if it is an array that can be compiled."""
    if (
        type(constant) is not np.ndarray
        or not constant.ndim
        or constant.dtype.type not in numpy_scalars.NUMBER_TYPES
    ):
        return None
    is_transposed = constant.ndim > 1 and not constant.flags.c_contiguous
    return array_class(constant.dtype.type, constant.ndim, is_transposed)


# Shapes. Each is a tuple whose length is known, so these call themselves only while they are compiled.


def product(shape: Any) -> int:
    return shape[0] * product(shape[1:]) if shape else 1


def row_steps(shape: Any) -> Any:
    return (product(shape[1:]), *row_steps(shape[1:])) if shape else ()


def offset(place: Any, steps: Any) -> int:
    return place[0] * steps[0] + offset(place[1:], steps[1:]) if place else 0


def places(shape: Any) -> Iterator[Any]:
    if not shape:
        yield ()
    else:
        for first in range(shape[0]):
            for rest in places(shape[1:]):
                yield (first, *rest)


def is_in_rows(array: Any) -> bool:
    """Whether its items follow each other with no gaps."""
    return _has_row_steps(array.shape, array.steps)


def _has_row_steps(shape: Any, steps: Any) -> bool:
    if not shape:
        return True
    return (shape[0] == 1 or steps[0] == product(shape[1:])) and _has_row_steps(shape[1:], steps[1:])


# Making


def blank(number_type: Any, shape: Any, is_transposed: bool = False) -> Any:
    return raw.new_array(number_type, shape, row_steps(shape), is_transposed)


def converted(array: Any, number_type: Any, is_transposed: bool) -> Any:
    result = blank(number_type, array.shape, is_transposed)
    for at, item in enumerate(array.flat):
        result.put(at, item)
    return result


def as_array(given: Any) -> Any:
    if isinstance(given, np.ndarray):
        return given
    return from_rows(given, None)


def as_operand(given: Any) -> Any:
    return given if isinstance(given, int | float | np.generic) else as_array(given)


def from_rows(rows: Any, number_type: Any) -> Any:
    """An array of a list, or of a list of rows. With no `number_type`, it is the one that holds them all."""
    if not isinstance(rows, ROWS):
        raw.leave_to_python("the compiler makes an array only of a list, a tuple or a pile. Use list(...)")
    if number_type is None:
        if not len(rows):
            return blank(np.float64, (0,))
        number_type = _type_within(rows)
    return raw.each(_filled, rows, number_type)


def _type_within(given: Any) -> Any:
    if isinstance(given, np.ndarray):
        return given.number_type  # type: ignore[attr-defined]
    if not isinstance(given, ROWS):
        return raw.folded(numpy_scalars.strong, type(given))
    if not len(given):
        raw.limit("the type of an array with an empty row is not known. Give it a dtype=")
    result = _type_within(given[0])
    for item in given:
        result = raw.folded(common_type, result, _type_within(item))
    return result


def common_type(*classes: type) -> Any:
    """Python's own `int` and `float` give way to one of NumPy's types."""
    given = (cls() if cls in (int, float) else numpy_scalars.strong(cls) for cls in classes)
    return numpy_scalars.number_type(np.result_type(*given))


def _filled(rows: Any, number_type: Any) -> Any:
    if not len(rows) and raw.has_known_length(rows):
        return blank(number_type, (0,))
    result = blank(number_type, _shape_within(rows))
    _fill(result, 0, rows, result.shape)
    return result


def _shape_within(given: Any) -> Any:
    if isinstance(given, np.ndarray):
        return given.shape
    if not isinstance(given, ROWS):
        return ()
    if not len(given) and not raw.holds_numbers(given):
        raw.limit("the shape of an array with no rows is not known. Test for that first")
    return (len(given),) if raw.holds_numbers(given) else (len(given), *_shape_within(given[0]))


def _fill(array: Any, at: int, given: Any, shape: Any) -> None:
    if not shape:
        raw.set_item(array.items, at, raw.fitted(array.number_type, given))
        return
    if len(given) != shape[0]:
        raise ValueError
    for place, item in enumerate(given):
        _fill(array, at + place * product(shape[1:]), item, shape[1:])


# Indexing


def _keys(key: Any) -> Any:
    if not isinstance(key, tuple):
        return (key,)
    if not raw.has_known_length(key):
        raw.leave_to_python(ODD_INDEX)
    return key


def _narrowed(start: int, shape: Any, steps: Any, keys: Any) -> Any:
    """The start, the shape and the steps of the part that these keys pick."""
    if not keys:
        return start, shape, steps
    if not isinstance(keys[0], int | np.integer | slice) or isinstance(keys[0], bool):
        if isinstance(keys[0], float):
            raw.mismatch(NOT_AN_INTEGER)
        raw.leave_to_python(ODD_INDEX)
    if not shape:
        raw.mismatch("there are more indices here than the array has dimensions")
    key = keys[0]
    if not isinstance(key, slice):
        return _narrowed(start + inside(key, shape[0]) * steps[0], shape[1:], steps[1:], keys[1:])
    taken = sequences.places_in(key, shape[0])
    start, later_shape, later_steps = _narrowed(
        start + taken.start * steps[0], shape[1:], steps[1:], keys[1:]
    )
    return start, (len(taken), *later_shape), (taken.step * steps[0], *later_steps)


def inside(key: Any, length: int) -> int:
    return raw.inside(index(key), length)


def _as_key(key: Any) -> Any:
    return blank(np.int64, (0,)) if isinstance(key, list) and not key else as_array(key)


def _starts(array: Any, key: Any) -> Any:
    """Where each part that a mask or an array of indices picks starts; their shape; and the axes used up."""
    if key.number_type is np.bool_:
        if key.shape != array.shape[: key.ndim]:
            raise IndexError
        starts = [array.start + offset(place, array.steps) for place in places(key.shape) if key.at(place)]
        return starts, (len(starts),), key.ndim
    return [array.start + inside(element, len(array)) * array.steps[0] for element in key.flat], key.shape, 1


def _picked(array: Any, key: Any) -> Any:
    starts, shape, used = _starts(array, key)
    result, at = blank(array.number_type, shape + array.shape[used:], array.is_transposed), 0
    for start in starts:
        for place in places(array.shape[used:]):
            result.put(at, raw.item(array.items, start + offset(place, array.steps[used:])))
            at += 1
    return result


def _set_picked(array: Any, key: Any, value: Any) -> None:
    starts, shape, used = _starts(array, key)
    source = spread(value, shape + array.shape[used:])
    for at, first in enumerate(places(shape)):
        for place in places(array.shape[used:]):
            array.put(starts[at] + offset(place, array.steps[used:]), item_of(source, first + place))


def _to_store(array: Any, value: Any) -> Any:
    """A number or an array of the array's own type. It is a copy, since the two may overlap."""
    if isinstance(value, np.ndarray):
        return converted(value, array.number_type, False)
    if isinstance(value, ROWS):
        return from_rows(value, array.number_type)
    return raw.fitted(array.number_type, value)


# Item by item


def spread(operand: Any, shape: Any) -> Any:
    """A number as it is, or an array repeated to fill this shape."""
    if not isinstance(operand, np.ndarray):
        return operand
    array: Any = operand
    if array.ndim > len(shape):
        raw.leave_to_python("the compiler cannot store an array in one of fewer dimensions. Use .ravel()")
    added = len(shape) - array.ndim
    steps = (0,) * added + _spread_steps(array.shape, array.steps, shape[added:])
    return raw.view(array, array.start, shape, steps, False)


def _spread_steps(shape: Any, steps: Any, wanted: Any) -> Any:
    if not shape:
        return ()
    if shape[0] != wanted[0] and shape[0] != 1:
        raise ValueError
    return (steps[0] if shape[0] == wanted[0] else 0, *_spread_steps(shape[1:], steps[1:], wanted[1:]))


def item_of(operand: Any, place: Any) -> Any:
    return Array.at(operand, place) if isinstance(operand, np.ndarray) else operand  # type: ignore[arg-type]


def _shape_of_all(operands: Any) -> Any:
    if not operands:
        return ()
    first = operands[0].shape if isinstance(operands[0], np.ndarray) else ()
    return _wider(first, _shape_of_all(operands[1:]))


def _wider(first: Any, second: Any) -> Any:
    if not first or not second:
        return first + second
    return (*_wider(first[:-1], second[:-1]), second[-1] if first[-1] == 1 else first[-1])


def _any_is_transposed(operands: Any) -> bool:
    if not operands:
        return False
    return getattr(operands[0], "is_transposed", False) or _any_is_transposed(operands[1:])


def _all_spread(operands: Any, shape: Any) -> Any:
    return (spread(operands[0], shape), *_all_spread(operands[1:], shape)) if operands else ()


def _all_items(operands: Any, place: Any) -> Any:
    return (item_of(operands[0], place), *_all_items(operands[1:], place)) if operands else ()


def mapped(function: Any, gives: Any, *operands: Any) -> Any:
    """`function` of each item of the arrays among the operands, which are spread to one shape."""
    shape = _shape_of_all(operands)
    if not shape:
        return raw.cast(gives, function(*operands))
    sources, result = _all_spread(operands, shape), blank(gives, shape, _any_is_transposed(operands))
    for at, place in enumerate(places(shape)):
        result.put(at, function(*_all_items(sources, place)))
    return result


def apply(ufunc: Any, gives: Any, tested: bool, *operands: Any) -> Any:
    return mapped(lambda *items: raw.operate(ufunc, tested, *items), gives, *operands)


def become(array: Any, result: Any) -> Any:
    """The end of `array += ...`."""
    if not raw.folded(np.can_cast, result.number_type, array.number_type, "same_kind"):
        raw.mismatch("this array cannot hold the result. Give it a dtype that can, such as float")
    if array.shape != result.shape:
        raise ValueError
    raw.will_change(array.items)
    for place in places(array.shape):
        array.put(array.start + offset(place, array.steps), result.at(place))
    return array


def vectorized(function: Any, takes: Any, gives: Any, *operands: Any) -> Any:
    return mapped(lambda *items: raw.call_on_items(function, *_all_cast(takes, items)), gives, *operands)


def _all_cast(classes: Any, items: Any) -> Any:
    return (raw.fitted(classes[0], items[0]), *_all_cast(classes[1:], items[1:])) if items else ()
