"""Reading and writing shaped memory from plain Python. `sim.compiler` does the same for compiled code."""

import ctypes
import dataclasses
import enum
import mmap
import operator
import struct
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from sim.kit import scalars, shapes, shortcuts
from sim.kit.shapes import FUNCTION, INT, LANES, Bundle, Link, Maybe, Scalar, Series, Shape, Struct
from sim.kit.vector import Lanes
from sim.kit.words import code_of_word, word_of
from sim.system.interning import interned
from sim.text import names

FRACTION = "{} has a fraction, and this field holds whole numbers. Divide with //, or declare it as a float"
WHOLE_FIELD = "this field can be replaced only by another of its kind, or by a list of its items"
ONE_NUMBER = "this holds one number. For a word or a tuple, declare it as a str or as a tuple[int, int]"
READ_ONLY = "the rules cannot change during a game. Keep what changes in State"
# What `random` calls the things that the dice have under other names.
_OUR_NAMES = {"Dice": {"randint": "roll(sides)", "randrange": "below(n)", "random": "fraction()"}}
SMALL_MEMORY = 2**16

Reader = Callable[["Memory", int], Any]
Writer = Callable[["Memory", int, Any], None]


class _Copying(threading.local):
    """`check` listens for a list that a field copies. It hears the list, its copy and what that replaces."""

    listener: Callable[[Any, Any, Any], None] | None = None


copying = _Copying()


class Memory:
    """Zeroed bytes at a fixed address, with the Python objects that some of them stand for."""

    def __init__(self, size: int, mostly_unused: bool = False) -> None:
        """If it is `mostly_unused`, the system gives it pages only as they are touched."""
        padded = -(-size // 64) * 64
        room: Any
        if mostly_unused:
            room = mmap.mmap(-1, padded + 64, access=mmap.ACCESS_COPY)
        else:  # NumPy is slower to start, but the system gives it large blocks that are zeroed already.
            room = bytearray(padded + 64) if padded < SMALL_MEMORY else np.zeros(padded + 64, np.uint8)
        start = ctypes.addressof(ctypes.c_char.from_buffer(room))
        skip = -start % 64
        data: Any = memoryview(room)[skip : skip + padded]
        self.address, self.words, self.halves = start + skip, data.cast("q"), data.cast("h")
        self.cast = {
            "B": data,
            "q": self.words,
            "d": data.cast("d"),
            "h": self.halves,
            "?": data.cast("?"),
        }
        self.objects: dict[int, Any] = {}
        self.graph: Any = None  # The `ObjectGraph` of a state that has `Boxed` fields.
        self.frozen = False
        self.cards: dict[Any, scalars.Cards] = _NO_CARDS  # By each table's name, and by its class of row.
        self.paused: Any = None  # In plain play, the turn that has stopped at a question,
        self.idle: Any = None  # and the views that the last one to end has left.
        self.may_branch = True  # Whether a copy of a paused turn may be played on, which needs its steps.

    @cached_property
    def bytes(self) -> np.ndarray:
        return np.frombuffer(self.cast["B"], np.uint8)


_NO_CARDS: dict[Any, scalars.Cards] = defaultdict(scalars.Cards)


@dataclass(frozen=True)
class Function:
    """A function that can be called from a field: as Python, or at `address` once it is compiled."""

    python: Callable[..., Any]
    address: int = 0
    context: Any = None  # The working memory that compiled rules are given.


class View:
    """A window on memory. Assigning one to a field copies its contents."""

    _shape: Any
    _memory: Memory
    _offset: int
    _former: "View | None" = (
        None  # What it showed before its field was replaced, so that two can be exchanged.
    )
    _pythonic = False

    def __copy__(self, *seen: Any) -> Any:
        return clone(self)

    __deepcopy__ = __copy__


class Record(View):
    """Named fields. Subclass it for a group of fields that belongs together, such as a player's mat."""

    @classmethod
    def _takes(cls) -> Any:
        """The classes of the values that `_replace` can fill it from."""
        return getattr(cls, "_dataclass", ())

    def _replace(self, value: Any) -> None:
        for name, (_, shape) in self._shape.members.items():
            given = getattr(value, name)
            if isinstance(given, Declaration):
                given = starting_value(given, shape)
            setattr(self, name, given)


class Declaration:
    """Says what a field is. A dataclass takes it for the field's default, so it stands for its `start`."""

    start: Any


def starting_value(field: Declaration, shape: Shape) -> Any:
    return new(shape) if field.start is None else field.start


def new(shape: Shape, spare: int = 0) -> Any:
    """A view of fresh, zeroed memory, with `spare` bytes after it."""
    return load(shape, Memory(shape.size + spare, mostly_unused=spare > 0), 0)


def address(view: View) -> int:
    return view._memory.address + view._offset


def raw(view: View) -> np.ndarray:
    """The view's bytes, not copied."""
    return view._memory.bytes[view._offset : view._offset + view._shape.size]


def freeze(view: View) -> None:
    view._memory.frozen = True


def clone(view: View, spare: int = 0) -> Any:
    copy = new(view._shape, spare)
    _copy_bytes(view, copy)
    copy._memory.cards, copy._memory.paused = view._memory.cards, view._memory.paused
    if (graph := view._memory.graph) and graph.shape is view._shape:
        graph.copy(view._memory, copy._memory)
    return copy


def _copy_bytes(source: View, target: View) -> None:
    size, start, end = source._shape.size, source._offset, target._offset
    target._memory.cast["B"][end : end + size] = source._memory.cast["B"][start : start + size]
    for at, kept in list(source._memory.objects.items()):
        if 0 <= at - source._offset < source._shape.size:
            target._memory.objects[target._offset + at - source._offset] = kept


def load(shape: Shape, memory: Memory, offset: int) -> Any:
    return reader(shape)(memory, offset)


def store(shape: Shape, memory: Memory, offset: int, value: Any) -> None:
    writer(shape)(memory, offset, value)


@cache
def members_of(cls: Any) -> tuple[Any, ...]:
    """An enum's members, in the order in which a field numbers them."""
    if issubclass(cls, enum.Flag):
        bits = sorted({1 << bit for each in cls for bit in range(64) if each.value >> bit & 1})
        sums = (sum(bit for k, bit in enumerate(bits) if mask >> k & 1) for mask in range(2 ** len(bits)))
        return tuple(map(cls, sums))
    return tuple(cls)


@cache
def reader(shape: Shape) -> Reader:
    """The function that reads a value of this shape."""
    if isinstance(shape, Scalar):
        return _scalar_reader(shape)
    if isinstance(shape, Struct | Series):
        cls = _view_class(shape)

        def view_at(memory: Memory, offset: int) -> View:
            view: View = object.__new__(cls)
            # Python reads from a dict that it is given sooner than from one that it makes for itself.
            object.__setattr__(view, "__dict__", {"_memory": memory, "_offset": offset, "_inner": {}})
            return view

        return view_at
    if isinstance(shape, Bundle):
        return _bundle_reader(shape)
    if isinstance(shape, Maybe):
        inner = reader(shape.inner)
        return lambda memory, offset: inner(memory, offset + 8) if memory.cast["q"][offset // 8] else None
    if shape is LANES:
        return lambda memory, offset: Lanes(memory.cast["q"][offset // 8 : offset // 8 + 8])
    return lambda memory, offset: memory.objects.get(offset)


def _bundle_reader(shape: Bundle) -> Reader:
    cls = shape.cls
    if all(item is INT for _, item in shape.items):
        unpack = struct.Struct(f"{len(shape.items)}q").unpack_from
        if cls is tuple:
            return lambda memory, offset: unpack(memory.words, offset)
        return lambda memory, offset: cls(*unpack(memory.words, offset))
    readers = [(at, reader(item)) for at, item in shape.items]
    if cls is tuple:
        return lambda memory, offset: tuple([read(memory, offset + at) for at, read in readers])
    return lambda memory, offset: cls(*[read(memory, offset + at) for at, read in readers])


def _scalar_reader(shape: Scalar) -> Reader:
    code, size, table = shape.code, shape.size, shape.table
    if table:
        return lambda memory, offset: memory.cards[table][memory.cast[code][offset // size]]
    if shape.text is not None:
        return lambda memory, offset: word_of(memory.cast[code][offset // size])
    if shape.choices or shape.enum:
        meanings = members_of(shape.enum) if shape.enum else scalars.choices(shape.choices)
        return lambda memory, offset: meanings[memory.cast[code][offset // size]]
    if shape is shapes.SEAT:
        return lambda memory, offset: scalars.Seat(memory.words[offset >> 3])
    return lambda memory, offset: memory.cast[code][offset // size]


@cache
def writer(shape: Shape) -> Writer:
    """The function that writes a value of this shape."""
    if not isinstance(shape, Scalar):
        return lambda memory, offset, value: _write_whole(shape, memory, offset, value)
    code, size = shape.code, shape.size
    takes_ints = not shape.is_coded

    def write(memory: Memory, offset: int, value: Any) -> None:
        if memory.frozen:
            raise TypeError(READ_ONLY)
        if not (takes_ints and isinstance(value, int)):
            value = as_number(shape, value)
        try:
            memory.cast[code][offset // size] = value
        except (ValueError, OverflowError):
            raise OverflowError(f"{value} does not fit in this field's {8 * size} bits") from None

    return write


def as_number(shape: Scalar, value: Any) -> Any:
    if shape.choices:
        value = scalars.place(value, shape.choices)
        if not 0 <= value < len(shape.choices):
            raise ValueError(f"{value} is not the number of one of {names.listed(shape.choices)}")
        return value
    if shape.enum:
        if not (isinstance(value, shape.enum) or issubclass(shape.enum, int | str)):
            raise TypeError(f"this holds a {shape.enum.__name__}, not {value!r}")
        return members_of(shape.enum).index(shape.enum(value))
    if shape.text is not None:
        if not isinstance(value, str | scalars.Choice):
            raise TypeError(f"this holds a word, not {value!r}")
        return code_of_word(str.__str__(value) if isinstance(value, str) else repr(value))
    if isinstance(value, float | np.floating | np.bool_) and shape.code in "d?":
        return value
    if isinstance(value, float | np.floating):
        raise TypeError(FRACTION.format(value))
    if not (isinstance(value, np.bool_) or hasattr(type(value), "__index__")):
        raise TypeError(f"{value!r} cannot be kept here: {ONE_NUMBER}")
    return int(value) if isinstance(value, np.bool_) else operator.index(value)


def _write_whole(shape: Shape, memory: Memory, offset: int, value: Any) -> None:
    if memory.frozen:
        raise TypeError(READ_ONLY)
    if isinstance(shape, Struct | Series):
        replace(load(shape, memory, offset), value)
    elif isinstance(shape, Maybe):
        store(INT, memory, offset, value is not None)
        if value is not None:
            store(shape.inner, memory, offset + 8, value)
    elif isinstance(shape, Bundle):
        for (at, inner), item in zip(shape.items, _items_for(shape, value), strict=True):
            store(inner, memory, offset + at, item)
    elif isinstance(shape, shapes.Boxed):
        held = memory.objects.get(offset)
        memory.objects[offset] = memory.graph.as_declared(value, held, shape) if memory.graph else value
    elif shape is LANES:
        memory.bytes[offset : offset + 64].view(np.int64)[:] = value.values
    else:
        assert isinstance(shape, Link) or shape is FUNCTION
        memory.objects[offset] = value
        memory.words[offset // 8] = value.address if shape is FUNCTION else address(value)
        if shape is FUNCTION and value.context:
            memory.words[offset // 8 + 1] = value.context.address


def _items_for(shape: Bundle, value: Any) -> tuple[Any, ...]:
    if issubclass(shape.cls, tuple):
        if isinstance(value, tuple) and len(value) == len(shape.items):
            return value
        raise TypeError(f"this holds a tuple of {len(shape.items)}, not {value!r}")
    if type(value) is not shape.cls:
        raise TypeError(f"this holds a {shape.cls.__name__}, not {value!r}")
    return tuple(getattr(value, field.name) for field in dataclasses.fields(shape.cls))


def replace(target: Any, value: Any) -> None:
    """Fill a record or a sequence from another, or from a Python value."""
    if isinstance(value, View):
        value = value if value._former is None else value._former
        if value._shape is target._shape:
            _copy_bytes(value, target)
            return
    if not isinstance(value, target._takes()):
        raise TypeError(WHOLE_FIELD)
    target._replace(value)


def assign(owner: Any, key: Any, value: Any) -> None:
    """Replace the record or sequence that `owner` has under `key`, and tell the views that show it now."""
    if owner._memory.frozen:
        raise TypeError(READ_ONLY)
    inner = vars(owner) if isinstance(key, str) else owner._inner
    old = getattr(owner, key) if isinstance(key, str) else item_of(owner, key)
    if value is old:
        return
    memory, offset, kept = old._memory, old._offset, clone(old)
    del inner[key]
    _leave(old, kept._memory, offset)
    for view in memory.graph.held_views() if memory.graph else ():
        is_within = 0 <= view._offset - offset < old._shape.size
        if view._memory is memory and is_within and view._shape in shapes.places_within(old._shape):
            _leave(view, kept._memory, offset)
    replace(load(old._shape, memory, offset), value)
    if copying.listener and isinstance(old, list) and isinstance(value, list):
        copying.listener(value, getattr(owner, key) if isinstance(key, str) else item_of(owner, key), old)


def _leave(view: Any, kept: Memory, start: int) -> None:
    """The bytes from `start` are about to be replaced, and `kept` has a copy of them."""
    members = getattr(view._shape, "members", ())
    fields = {name: each for name, each in vars(view).items() if name in members} if members else {}
    for each in (*fields.values(), *view._inner.values()):
        _leave(each, kept, start)
    if view._pythonic:
        vars(view).update(_memory=kept, _offset=view._offset - start)
    elif view._former is None:
        vars(view)["_former"] = load(view._shape, kept, view._offset - start)
    view._inner.clear()
    for name in fields:
        del vars(view)[name]


def move(view: Any, memory: Memory, offset: int) -> None:
    """Make a view show another place."""
    if view._memory is not memory or view._offset != offset:
        object.__setattr__(view, "__dict__", {"_memory": memory, "_offset": offset, "_inner": {}})


def item_of(sequence: Any, index: int) -> Any:
    """The record or sequence at `index`. It is the same view each time, so that `assign` can find it."""
    if (found := sequence._inner.get(index)) is None:
        shape = sequence._shape
        at = sequence._offset + shape.start + index * shape.item.size
        found = sequence._inner[index] = load(shape.item, sequence._memory, at)
    return found


def no_such_field(shape: Struct | Series, name: str) -> str:
    if ours := _OUR_NAMES.get(shape.cls.__name__, {}).get(name):
        return f"{shape.cls.__name__} has no {name!r}. Use .{ours}."
    known = (each for each in (*getattr(shape, "members", ()), *dir(shape.cls)) if not each.startswith("_"))
    return f"{shape.cls.__name__} has no {name!r}. {names.suggest(name, known)}".strip()


def _member(at: int, shape: Shape) -> Any:
    if shape is INT:  # Most reads are of these, so they are spared a call.
        return property(_apart(lambda view: view._memory.words[(view._offset + at) >> 3]))
    if shape is shapes.BOOL:
        return property(_apart(lambda view: view._memory.cast["?"][view._offset + at]))
    if isinstance(shape, Link) or shape is FUNCTION:
        return property(_apart(lambda view: view._memory.objects.get(view._offset + at)))
    read = reader(shape)
    cached = _Cached if shapes.is_place(shape) else property
    return cached(_apart(lambda view: read(view._memory, view._offset + at)))


def _apart(method: Any) -> Any:
    """Give it a copy of its code. Python tunes code to one class, and each shape has a class of its own."""
    method.__code__ = method.__code__.replace()
    return method


class _Cached(cached_property[Any]):
    """Without the lock, which one Python version shares among all threads."""

    def __get__(self, view: Any, owner: Any = None) -> Any:
        return self if view is None else vars(view).setdefault(self.attrname, self.func(view))


@interned
def _view_class(shape: Struct | Series) -> type:
    members = getattr(shape, "members", {})
    writers = {
        name: (at, writer(inner)) for name, (at, inner) in members.items() if not shapes.is_place(inner)
    }

    wholes = {name: at for name, (at, inner) in members.items() if inner is INT}
    truths = {name: at for name, (at, inner) in members.items() if inner is shapes.BOOL}

    def set_member(view: View, name: str, value: Any) -> None:
        memory = view._memory
        if name in wholes and type(value) is int and -(2**63) <= value < 2**63 and not memory.frozen:
            memory.words[(view._offset + wholes[name]) >> 3] = value
        elif name in truths and type(value) is bool and not memory.frozen:
            memory.cast["?"][view._offset + truths[name]] = value
        elif name in writers:
            at, write = writers[name]
            write(memory, view._offset + at, value)
        elif name in members:
            assign(view, name, value)
        elif isinstance(getattr(shape.cls, name, None), property):
            object.__setattr__(view, name, value)
        else:
            raise AttributeError(no_such_field(shape, name))

    body = {name: _member(*where) for name, where in members.items()}
    # A `__getattr__` would slow every read, so `sim.loading.tracebacks` puts a misspelt one into words.
    body |= {"_shape": shape, "__setattr__": _apart(set_member)}
    if isinstance(shape, Series) and not shapes.is_place(shape.item):
        body |= {"_read": staticmethod(reader(shape.item)), "_write": staticmethod(writer(shape.item))}
    elif isinstance(shape, Series):
        body |= {"_read": None, "_write": None}
    body |= {name: _apart(method) for name, method in shortcuts.for_shape(shape, reader).items()}
    if builtin := getattr(shape.cls, "_stands_for", None):
        # `isinstance` and the standard library then take it for the list or the dict that was declared.
        body |= {"__class__": property(lambda _: builtin), "__new__": lambda _, *items: builtin(*items)}
    return type(shape.cls.__name__, (shape.cls,), body)
