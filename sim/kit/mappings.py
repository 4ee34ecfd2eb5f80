"""Dicts, counters and sets that lie flat in a state's bytes. Their methods are compiled as they stand."""

import collections
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from sim.kit.bits import folded_product, shr, signed, wrapping_product, wrapping_sum
from sim.kit.codes import code_of
from sim.kit.primitives import detached, may_overflow, require, set_slot, slot
from sim.kit.views import Record

SMALL_KEYS = 256  # A whole number below this is its own index, and needs no hashing.
# A pair of small numbers, such as a square or an edge, also has an index: its cell in a grid of this side.
PAIR_SIDE, LEAST_IN_A_PAIR = 64, -8
SMALL_PAIRS = PAIR_SIDE**2
SCATTER = signed(0x9E3779B97F4A7C15)  # The multiplier of Fibonacci hashing: 2**64 over the golden ratio.
CHANGED = "it changed size while it was looped over. Loop over a list of it"


def _hash(key: Any) -> int:
    """Equal keys have equal hashes. A pair, which is the commonest tuple, is spared the slower `code_of`."""
    if isinstance(key, tuple) and len(key) == 2:
        code = wrapping_sum(wrapping_product(code_of(key[0]), 0x10001F3), code_of(key[1]))
    else:
        code = code_of(key)
    return shr(folded_product(code, SCATTER), 16)


def _is_pair_of_ints(key: Any) -> bool:
    return isinstance(key, tuple) and len(key) == 2 and isinstance(key[0], int) and isinstance(key[1], int)


class Keyed(Record):
    """Keys, in the order in which they came, with two indexes. Each holds 1 more than a key's place, or 0."""

    _pythonic = True
    _enum: ClassVar[Any] = ()  # If the keys are an enum's members, that enum,
    _numbers: ClassVar[Any] = {}  # and each member's index in `places`.
    _hash = staticmethod(_hash)  # This and the next are for `shortcuts`.
    _in_a_pair = range(LEAST_IN_A_PAIR, LEAST_IN_A_PAIR + PAIR_SIDE)
    __hash__ = None  # type: ignore[assignment]

    all_keys: Any
    places: Any  # It is indexed by a small whole number, by a pair of those, or by an enum's member.
    table: Any  # A hash table with linear probing, for other keys. If its length is 1, they are searched.

    def __len__(self) -> int:
        return len(self.all_keys)

    def __iter__(self) -> Iterator[Any]:
        length = len(self.all_keys)
        for key in self.all_keys:
            yield key
            if len(self.all_keys) != length:
                self._refuse_change()

    def _refuse_change(self) -> None:
        require(self, False, CHANGED)

    def __contains__(self, key: Any) -> bool:
        return self._place(key) >= 0

    def _index(self, key: Any) -> int:
        """The key's index in `places`, or -1 if it has none."""
        if isinstance(key, self._enum):
            return self._numbers[key]
        if (
            len(self.places) == SMALL_KEYS
            and not self._numbers
            and isinstance(key, int)
            and 0 <= key < SMALL_KEYS
        ):
            return int(key)
        if len(self.places) == SMALL_PAIRS and not self._numbers and _is_pair_of_ints(key):
            row, column = (
                wrapping_sum(int(key[0]), -LEAST_IN_A_PAIR),
                wrapping_sum(int(key[1]), -LEAST_IN_A_PAIR),
            )
            if 0 <= row | column < PAIR_SIDE:
                return row * PAIR_SIDE + column
        return -1

    def _place(self, key: Any) -> int:
        """Where `key` is, or -1."""
        index = self._index(key)
        if index >= 0:
            return slot(self.places, index) - 1
        # A float or a NumPy integer may equal a key that is only in `places`.
        if len(self.table) > 1 and (len(self.places) == 1 or isinstance(key, int) or _is_pair_of_ints(key)):
            return slot(self.table, self._probe(key)) - 1
        for place in range(len(self.all_keys)):
            if slot(self.all_keys, place) == key:
                return place
        return -1

    def _probe(self, key: Any) -> int:
        """The entry of `table` that has this key, or else the empty one where it would go."""
        mask = len(self.table) - 1
        entry = _hash(key) & mask
        while slot(self.table, entry) and slot(self.all_keys, slot(self.table, entry) - 1) != key:
            entry = (entry + 1) & mask
        return entry

    def _set_mark(self, place: int, mark: int) -> None:
        key = slot(self.all_keys, place)
        index = self._index(key)
        if index >= 0:
            set_slot(self.places, index, mark)
        elif len(self.table) > 1:
            set_slot(self.table, self._probe(key), mark)

    def _unindex_from(self, first: int) -> None:
        """Undoing the entries in reverse leaves no gap in any earlier key's run of probes."""
        for place in range(len(self) - 1, first - 1, -1):
            self._set_mark(place, 0)

    def _add_key(self, key: Any) -> None:
        self.all_keys.add(key)
        self._set_mark(len(self) - 1, len(self))

    def _drop_key(self, place: int) -> None:
        self._unindex_from(place)
        self.all_keys.pop(place)
        for later in range(place, len(self)):
            self._set_mark(later, later + 1)

    def clear(self) -> None:
        self._unindex_from(0)
        self.all_keys.clear()


class Dict(Keyed):
    """A field that was declared as a dict."""

    _stands_for: ClassVar[Any] = dict
    _counts = False  # Whether a key that is not there reads as 0.

    all_values: Any

    def __getitem__(self, key: Any) -> Any:
        place = self._place(key)
        return slot(self.all_values, place) if place >= 0 else self._missing(key)

    def _missing(self, key: Any) -> Any:
        if self._counts:
            return 0
        raise KeyError(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        place = self._place(key)
        if place >= 0:
            set_slot(self.all_values, place, value)
        else:
            self.all_values.add(value)
            self._add_key(key)

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def __reversed__(self) -> Iterator[Any]:
        return reversed(list(self))

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, dict | Dict) or len(self) != len(other):
            return False
        return all(key in other and other[key] == value for key, value in self.items())

    def __or__(self, other: Any) -> Any:
        return self.copy() | _as_pythons(other)

    def __ror__(self, other: Any) -> Any:
        return other | self.copy()

    def __ior__(self, other: Any) -> Any:
        self.update(other)
        return self

    def __repr__(self) -> str:
        return repr(self.copy())

    @staticmethod
    def _takes() -> tuple[type, ...]:
        return dict, Dict

    def _replace(self, other: Any) -> None:
        self.clear()
        Dict.update(self, other)

    def keys(self) -> Any:
        return DictView(self, False)

    def values(self) -> Any:
        return self.all_values

    def items(self) -> Any:
        return DictView(self, True)

    def _pairs(self) -> Iterator[tuple[Any, Any]]:
        for place, key in enumerate(self):
            yield key, slot(self.all_values, place)

    def get(self, key: Any, default: Any = None) -> Any:
        place = self._place(key)
        return slot(self.all_values, place) if place >= 0 else default

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: Any, *default: Any) -> Any:
        place = self._place(key)
        if place >= 0:
            self._drop_key(place)
            return self.all_values.pop(place)
        if default:
            return default[0]
        raise KeyError(key)

    def popitem(self) -> tuple[Any, Any]:
        require(self, len(self) > 0, "the dict is empty. Test it first, with `if`")
        key = self.all_keys[-1]
        return key, self.pop(key)

    def update(self, other: Any = (), /, **named: Any) -> None:
        for key, value in other.items() if isinstance(other, dict | Dict) else other:
            self[key] = value
        if named:
            Dict.update(self, named)

    def copy(self) -> Any:
        return {key: detached(value) for key, value in self._pairs()}

    def clear(self) -> None:
        Keyed.clear(self)
        self.all_values.clear()


Mapping.register(Dict)


def _as_pythons(other: Any) -> Any:
    return other.copy() if isinstance(other, Dict) else other


class DefaultDict(Dict):
    """A field that was declared as a defaultdict of numbers. Reading a missing key adds it."""

    _stands_for = collections.defaultdict

    def _missing(self, key: Any) -> Any:
        self[key] = 0
        return slot(self.all_values, len(self) - 1)

    def copy(self) -> Any:
        return collections.defaultdict(int, self._pairs())


class Counter(Dict):
    """A field that was declared as a Counter."""

    _stands_for = collections.Counter
    _counts = True

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def __eq__(self, other: Any) -> bool:
        return self.copy() == _as_pythons(other)

    def __le__(self, other: Any) -> bool:
        return self.copy() <= _as_pythons(other)

    def __lt__(self, other: Any) -> bool:
        return self.copy() < _as_pythons(other)

    def __ge__(self, other: Any) -> bool:
        return self.copy() >= _as_pythons(other)

    def __gt__(self, other: Any) -> bool:
        return self.copy() > _as_pythons(other)

    def __add__(self, other: Any) -> Any:
        return self.copy() + _as_pythons(other)

    def __sub__(self, other: Any) -> Any:
        return self.copy() - _as_pythons(other)

    def __and__(self, other: Any) -> Any:
        return self.copy() & _as_pythons(other)

    def __pos__(self) -> Any:
        return +self.copy()

    def __neg__(self) -> Any:
        return -self.copy()

    def __iadd__(self, other: Any) -> Any:
        self._count_in(other, 1)
        return self._keep_positive()

    def __isub__(self, other: Any) -> Any:
        self._count_in(other, -1)
        return self._keep_positive()

    def __ior__(self, other: Any) -> Any:
        for key, count in other.items():
            if count > self[key]:
                self[key] = count
        return self._keep_positive()

    def __iand__(self, other: Any) -> Any:
        for key, count in self._pairs():
            self[key] = min(count, other[key])
        return self._keep_positive()

    def _keep_positive(self) -> Any:
        for place in range(len(self) - 1, -1, -1):
            if not slot(self.all_values, place) > 0:
                self._drop_key(place)
                self.all_values.pop(place)
        return self

    @may_overflow
    def _count_in(self, other: Any, sign: int) -> None:
        if isinstance(other, dict | Dict):
            for key, count in other.items():
                self[key] += sign * count
        elif other is not None:
            for key in other:
                self[key] += sign

    def update(self, other: Any = None, /, **named: Any) -> None:
        self._count_in(other, 1)
        if named:
            self._count_in(named, 1)

    def subtract(self, other: Any = None, /, **named: Any) -> None:
        self._count_in(other, -1)
        if named:
            self._count_in(named, -1)

    def elements(self) -> Iterator[Any]:
        for key, count in self._pairs():
            for _ in range(count):
                yield key

    def total(self) -> Any:
        return sum(self.all_values)

    def most_common(self, n: int | None = None) -> list[tuple[Any, Any]]:
        ranked = sorted(self._pairs(), key=lambda pair: pair[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]

    def copy(self) -> Any:
        result: Any = collections.Counter()
        for key, count in self._pairs():
            result[key] = count
        return result


@dataclass(frozen=True, eq=False)
class DictView:
    """What `keys()` or `items()` gives. Like Python's, it follows the dict and has a set's operators."""

    owner: Any
    has_values: bool

    def __len__(self) -> int:
        return len(self.owner)

    def __iter__(self) -> Iterator[Any]:
        return self.owner._pairs() if self.has_values else self.owner.__iter__()

    def __reversed__(self) -> Iterator[Any]:
        return reversed(list(self))

    def __getitem__(self, place: Any) -> Any:
        """Python's has no places, but games have been written that index the keys."""
        return list(self)[place] if self.has_values else self.owner.all_keys[place]

    def __contains__(self, item: Any) -> bool:
        if self.has_values:
            return item[0] in self.owner and self.owner[item[0]] == item[1]
        return item in self.owner

    def __eq__(self, other: Any) -> bool:
        return not isinstance(other, list | tuple) and set(self) == set(other)

    def __le__(self, other: Any) -> bool:
        return set(self) <= set(other)

    def __lt__(self, other: Any) -> bool:
        return set(self) < set(other)

    def __ge__(self, other: Any) -> bool:
        return set(self) >= set(other)

    def __gt__(self, other: Any) -> bool:
        return set(self) > set(other)

    def __or__(self, other: Any) -> set[Any]:
        return set(self) | set(other)

    def __and__(self, other: Any) -> set[Any]:
        return set(self) & set(other)

    def __xor__(self, other: Any) -> set[Any]:
        return set(self) ^ set(other)

    def __sub__(self, other: Any) -> set[Any]:
        return set(self) - set(other)

    def __rsub__(self, other: Any) -> set[Any]:
        return set(other) - set(self)

    __ror__, __rand__, __rxor__ = __or__, __and__, __xor__

    def isdisjoint(self, other: Any) -> bool:
        return set(self).isdisjoint(other)

    def __repr__(self) -> str:
        return f"dict_{'items' if self.has_values else 'keys'}({list(self)})"


class Set(Keyed):
    """A field that was declared as a set. Unlike Python's, it has an order: that in which its items came."""

    _stands_for = set

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, list | tuple) or not hasattr(other, "isdisjoint"):
            return False
        return len(self) == len(other) and self.issubset(other)

    def __le__(self, other: Any) -> bool:
        return self.issubset(other)

    def __lt__(self, other: Any) -> bool:
        return len(self) < len(other) and self.issubset(other)

    def __ge__(self, other: Any) -> bool:
        return self.issuperset(other)

    def __gt__(self, other: Any) -> bool:
        return set(other) < self.copy()

    def __or__(self, other: Any) -> set[Any]:
        return self.copy().union(other)

    def __and__(self, other: Any) -> set[Any]:
        return self.copy().intersection(other)

    def __xor__(self, other: Any) -> set[Any]:
        return self.copy().symmetric_difference(other)

    def __sub__(self, other: Any) -> set[Any]:
        return self.copy().difference(other)

    def __rsub__(self, other: Any) -> set[Any]:
        return set(other).difference(self)

    __ror__, __rand__, __rxor__, symmetric_difference = __or__, __and__, __xor__, __xor__

    def union(self, *others: Any) -> set[Any]:
        return self.copy().union(*others)

    def intersection(self, *others: Any) -> set[Any]:
        return self.copy().intersection(*others)

    def difference(self, *others: Any) -> set[Any]:
        return self.copy().difference(*others)

    def __ior__(self, other: Any) -> Any:
        self.update(other)
        return self

    def __isub__(self, other: Any) -> Any:
        return self._keep(self - other)

    def __iand__(self, other: Any) -> Any:
        return self._keep(self & other)

    def __ixor__(self, other: Any) -> Any:
        kept = self ^ other
        self._keep(kept).update(kept)
        return self

    def difference_update(self, *others: Any) -> None:
        self._keep(self.difference(*others))

    def intersection_update(self, *others: Any) -> None:
        self._keep(self.intersection(*others))

    def symmetric_difference_update(self, other: Any) -> None:
        self.__ixor__(other)

    def _keep(self, kept: set[Any]) -> Any:
        keys = [key for key in self if key in kept]
        self.clear()
        for key in keys:
            self._add_key(key)
        return self

    def copy(self) -> set[Any]:
        return set(self.all_keys)

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, self)) + "}"

    @staticmethod
    def _takes() -> tuple[type, ...]:
        return set, frozenset, Set

    def _replace(self, other: Any) -> None:
        self.clear()
        self.update(other)

    def add(self, key: Any) -> None:
        if key not in self:
            self._add_key(key)

    def update(self, keys: Any = (), *more: Any) -> None:
        is_unordered = isinstance(keys, set | frozenset) and not isinstance(keys, Set)
        for key in sorted(keys, key=code_of) if is_unordered else keys:
            self.add(key)
        for others in more:
            Set.update(self, others)

    def discard(self, key: Any) -> None:
        if key in self:
            self._drop_key(self._place(key))

    def remove(self, key: Any) -> None:
        if key not in self:
            raise KeyError(key)
        self.discard(key)

    def pop(self) -> Any:
        """Python may take any item. This takes the one that came first."""
        require(self, len(self) > 0, "the set is empty. Test it first, with `if`")
        key = self.all_keys[0]
        self._drop_key(0)
        return key

    def issubset(self, other: Any) -> bool:
        others = other if isinstance(other, set | frozenset | Set) else set(other)
        return all(key in others for key in self)

    def issuperset(self, other: Any) -> bool:
        return all(key in self for key in other)

    def isdisjoint(self, other: Any) -> bool:
        return not any(key in self for key in other)
