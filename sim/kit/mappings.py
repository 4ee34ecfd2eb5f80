"""Dicts and sets as fields of a state. Their methods are compiled as they stand."""

from collections.abc import Iterator
from typing import Any

from sim.kit.codes import code_of
from sim.kit.primitives import detached, require, set_slot, slot
from sim.kit.views import Record

SMALL_KEYS = 256  # A whole number below this is found at once, and any other key by a search.
CHANGED = "it changed size while it was looped over. Loop over a list of it"


class Keyed(Record):
    """Keys, in the order in which they came."""

    _pythonic = True
    __hash__ = None  # type: ignore[assignment]

    all_keys: Any
    places: Any  # For each small key, 1 more than its place, or 0.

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

    def _place(self, key: Any) -> int:
        """Where `key` is, or -1."""
        if len(self.places) == SMALL_KEYS and isinstance(key, int) and 0 <= key < SMALL_KEYS:
            return slot(self.places, key) - 1
        for place in range(len(self.all_keys)):
            if slot(self.all_keys, place) == key:
                return place
        return -1

    def _note(self, place: int, mark: int) -> None:
        key = slot(self.all_keys, place)
        if len(self.places) == SMALL_KEYS and isinstance(key, int) and 0 <= key < SMALL_KEYS:
            set_slot(self.places, key, mark)

    def _add_key(self, key: Any) -> None:
        self.all_keys.add(key)
        self._note(len(self) - 1, len(self))

    def _drop_key(self, place: int) -> None:
        self._note(place, 0)
        self.all_keys.pop(place)
        for later in range(place, len(self)):
            self._note(later, later + 1)

    def clear(self) -> None:
        self.places.fill(0)
        self.all_keys.clear()


class Dict(Keyed):
    """A field that was declared as a dict."""

    all_values: Any
    _counts = False  # Whether a key that is not there reads as 0.

    def __getitem__(self, key: Any) -> Any:
        place = self._place(key)
        if place >= 0:
            return slot(self.all_values, place)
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

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, dict | Dict) or len(self) != len(other):
            return False
        return all(key in other and other[key] == value for key, value in self.items())

    def __or__(self, other: Any) -> dict[Any, Any]:
        joined = self.copy()
        joined.update(other.items())
        return joined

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
        self.update(other)

    def keys(self) -> Any:
        return self.all_keys

    def values(self) -> Any:
        return self.all_values

    def items(self) -> Iterator[tuple[Any, Any]]:
        for place, key in enumerate(self):
            yield key, slot(self.all_values, place)

    def get(self, key: Any, default: Any = None) -> Any:
        place = self._place(key)
        return slot(self.all_values, place) if place >= 0 else default

    def setdefault(self, key: Any, default: Any) -> Any:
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

    def update(self, other: Any) -> None:
        for key, value in other.items() if isinstance(other, dict | Dict) else other:
            self[key] = value

    def copy(self) -> dict[Any, Any]:
        return {key: detached(value) for key, value in self.items()}

    def clear(self) -> None:
        Keyed.clear(self)
        self.all_values.clear()


class Set(Keyed):
    """A field that was declared as a set. Unlike Python's, it has an order: that in which its items came."""

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, set | frozenset | Set) and len(self) == len(other) and self.issubset(other)

    def __le__(self, other: Any) -> bool:
        return self.issubset(other)

    def __lt__(self, other: Any) -> bool:
        return len(self) < len(other) and self.issubset(other)

    def __ge__(self, other: Any) -> bool:
        return set(other) <= self.copy()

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

    __ror__, __rand__, __rxor__ = union, intersection, symmetric_difference = __or__, __and__, __xor__
    difference = __sub__

    def __ior__(self, other: Any) -> Any:
        self.update(other)
        return self

    def __isub__(self, other: Any) -> Any:
        return self._keep(self - other)

    def __iand__(self, other: Any) -> Any:
        return self._keep(self & other)

    def _keep(self, kept: set[Any]) -> Any:
        for key in list(self):
            if key not in kept:
                self.discard(key)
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

    def update(self, keys: Any) -> None:
        for key in sorted(keys, key=code_of) if isinstance(keys, set | frozenset) else keys:
            self.add(key)

    def discard(self, key: Any) -> None:
        if key in self:
            self._drop_key(self._place(key))

    def remove(self, key: Any) -> None:
        if key not in self:
            raise KeyError(key)
        self.discard(key)

    def issubset(self, other: Any) -> bool:
        return all(key in other for key in self)
