"""The rules' side of a call to Numba's code. `sim.compiler.helper_calls` describes the formats."""

from typing import Any

from sim.compiler import helper_calls as formats
from sim.compiler.library import arrays, raw


def write_all(items: tuple[Any, ...], values: Any, at: int) -> int:
    return write_all(items[1:], values[1:], write(items[0], values[0], at)) if items else at


def write(format: Any, value: Any, at: int) -> int:
    """Write a value at this place in the exchange buffer, and give the place after it."""
    if isinstance(format, formats.Constant):
        return at
    if isinstance(format, formats.Tuple):
        return write_all(format.items, value, at)
    if isinstance(format, formats.Optional):
        if value is None:
            return raw.write_word(at, 0)
        return write(format.inner, value, raw.write_word(at, 1))
    if isinstance(format, formats.Listed):
        return raw.write_word(at, format.values.index(value))
    if isinstance(format, formats.Array):
        for length in value.shape:
            at = raw.write_word(at, length)
        for item in value.flat:
            at = raw.write_word(at, item)
        return at
    if isinstance(format, formats.List):
        at = raw.write_word(at, len(value))
        for item in value:
            at = write(format.item, item, at)
        return at
    if isinstance(format, formats.Dict):
        at = raw.write_word(at, len(value))
        for key, item in value.items():
            at = write(format.value, item, write(format.key, key, at))
        return at
    if isinstance(format, formats.Number) and format.cls is float:
        return raw.write_word(at, float(value))
    return raw.write_word(at, value)


def read_all(items: tuple[Any, ...], at: int) -> Any:
    if not items:
        return (), at
    first, at = read(items[0], at)
    rest, at = read_all(items[1:], at)
    return (first, *rest), at


def read(format: Any, at: int) -> Any:
    """The value at this place in the exchange buffer, and the place after it."""
    if isinstance(format, formats.Constant):
        return format.value, at
    if isinstance(format, formats.Number):
        return raw.plain(raw.read_word(at, format)), at + 1
    if isinstance(format, formats.Choice | formats.View):
        return raw.read_word(at, format), at + 1
    if isinstance(format, formats.Tuple):
        items, at = read_all(format.items, at)
        return items if format.cls is tuple else format.cls(*items), at
    if isinstance(format, formats.Array):
        shape, at = read_all(raw.folded(_lengths, format.ndim), at)
        array = arrays.blank(format.cls, shape)
        for place in range(array.size):
            array.put(place, raw.read_word(at + place, raw.folded(formats.Number, format.cls)))
        return array, at + array.size
    number, at = raw.read_word(at, _INTEGER), at + 1
    if isinstance(format, formats.Listed):
        return format.values[number], at
    if isinstance(format, formats.Optional):
        return read(format.inner, at) if number else (None, at)
    if isinstance(format, formats.List):
        listed = []
        for _ in range(number):
            item, at = read(format.item, at)
            listed.append(item)
        return listed, at
    entries = {}
    for _ in range(number):
        key, at = read(format.key, at)
        entries[key], at = read(format.value, at)
    return entries, at


_INTEGER = formats.Number(int)


def _lengths(ndim: int) -> tuple[formats.Number, ...]:
    return (_INTEGER,) * ndim


def read_result(result: Any, items: tuple[Any, ...], arguments: Any) -> Any:
    """The helper's result. Each argument that it has changed is changed here too."""
    value, at = read(result, 0)
    _copy_back(items, arguments, at)
    return value


def _copy_back(items: tuple[Any, ...], values: Any, at: int) -> int:
    if not items:
        return at
    format, value = items[0], values[0]
    if format.is_mutable and isinstance(format, formats.Tuple):
        at = _copy_back(format.items, value, at)
    elif format.is_mutable:
        changed, at = read(format, at)
        if isinstance(format, formats.Array):
            if ((value != changed) & ((value == value) | (changed == changed))).any():
                value[:] = changed
        elif isinstance(format, formats.List):
            if value != changed:
                value[:] = changed
        elif value != changed:
            value.clear()
            value.update(changed)
    return _copy_back(items[1:], values[1:], at)
