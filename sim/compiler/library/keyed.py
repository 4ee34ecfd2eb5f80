"""Dicts and sets. Each key is found by its code, which is equal for equal keys."""

import collections
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from sim.compiler.diagnostics import NO_ORDER
from sim.compiler.library import raw
from sim.kit import bits, mappings
from sim.kit.codes import FROZENSET, with_member

SCATTER = bits.signed(0x9E3779B97F4A7C15)
MAPPINGS, SETS = (dict, mappings.Dict), (set, frozenset, mappings.Set)
COUNTERS = (collections.Counter, mappings.Counter)
FEW = 12  # Up to so many keys are simply searched.
MANY = 64  # From so many, a table is kept sparser, since each collision costs a mispredicted jump.


@dataclass(frozen=True, eq=False)
class Keyed:
    codes: Any
    all_keys: Any
    table: Any  # For more than a few keys: a hash table of 1 more than the place of each.

    def __len__(self) -> int:
        return len(self.codes)

    def __contains__(self, key: Any) -> bool:
        return self.place(key) >= 0

    def place(self, key: Any) -> int:
        """Where `key` is, or -1."""
        if raw.is_constant(self.codes):
            raw.check_spelling(key, self.all_keys)
            return raw.place_among(self.codes, raw.key_code(key))
        place = _search(self.codes, self.table, raw.key_code(key))
        if raw.has_own_hash(key) and place >= 0 and self.all_keys[place] != key:  # Two keys share a hash.
            return self.all_keys.index(key) if key in self.all_keys else -1
        return place

    def add_key(self, key: Any) -> None:
        raw.append(self.all_keys, key)
        _add_code(self.codes, self.table, raw.key_code(key))

    def drop_key(self, place: int) -> None:
        self.all_keys.pop(place)
        self.codes.pop(place)
        _index(self.codes, self.table)

    def in_order(self) -> Iterator[Any]:
        length = len(self)
        for key in self.all_keys:
            yield key
            if len(self) != length:
                raise RuntimeError


@raw.noinline
def _search(codes: list[int], table: list[int], code: int) -> int:
    if not table:
        for place, known_code in enumerate(codes):
            if known_code == code:
                return place
        return -1
    at = _home(code, len(table))
    while table[at] and codes[table[at] - 1] != code:
        at = (at + 1) & (len(table) - 1)
    return table[at] - 1


def _home(code: int, size: int) -> int:
    return bits.shr(bits.wrapping_product(code, SCATTER), 32) & (size - 1)


def _spread(codes: list[int]) -> int:
    return 2 if len(codes) < MANY else 4


def _enter(table: list[int], code: int, place: int) -> None:
    at = _home(code, len(table))
    while table[at]:
        at = (at + 1) & (len(table) - 1)
    table[at] = place + 1


@raw.noinline
def _add_code(codes: list[int], table: list[int], code: int) -> None:
    codes.append(code)
    if _spread(codes) * len(codes) <= len(table):
        _enter(table, code, len(codes) - 1)
    else:
        _index(codes, table)


@raw.noinline
def _index(codes: list[int], table: list[int]) -> None:
    table.clear()
    if len(codes) > FEW:
        for _ in range(_spread(codes) << len(codes).bit_length()):
            table.append(0)
        for place, code in enumerate(codes):
            _enter(table, code, place)


@raw.noinline
def _numbers() -> list[int]:
    """An empty list that is known to be of whole numbers. All such are of one kind, so they share code."""
    result = [0]
    result.clear()
    return result


@dataclass(frozen=True, eq=False)
class Dict(Keyed):
    stands_for: ClassVar[type] = dict
    all_values: Any
    factory: Any  # Of a defaultdict.

    def __iter__(self) -> Iterator[Any]:
        return self.in_order()

    def __getitem__(self, key: Any) -> Any:
        place = self.place(key)
        if place >= 0:
            return self.all_values[place]
        return self.missing(key)

    def missing(self, key: Any) -> Any:
        if self.factory is None:
            raise KeyError
        return self.factory() if raw.is_constant(self.codes) else self.setdefault(key, self.factory())

    def __setitem__(self, key: Any, value: Any) -> None:
        place = self.place(key)
        if place >= 0:
            self.all_values[place] = value
        else:
            raw.append(self.all_values, value)
            self.add_key(key)

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, MAPPINGS):
            return False
        return len(self) == len(other) and all(
            key in other and other[key] == value for key, value in self.items()
        )

    def __or__(self, other: Any) -> Any:
        return self.copy().updated(other)

    def __ior__(self, other: Any) -> Any:
        self.update(other)
        return self

    def keys(self) -> Any:
        return DictPart(self, 0)

    def values(self) -> Any:
        return DictPart(self, 1)

    def items(self) -> Any:
        return DictPart(self, None)

    def get(self, key: Any, default: Any = None) -> Any:
        place = self.place(key)
        return self.all_values[place] if place >= 0 else default

    def setdefault(self, key: Any, default: Any = None) -> Any:
        place = self.place(key)
        if place >= 0:
            return self.all_values[place]
        self[key] = default
        return default

    def pop(self, key: Any, *default: Any) -> Any:
        raw.will_change(self.codes)
        place = self.place(key)
        if place >= 0:
            self.drop_key(place)
            return self.all_values.pop(place)
        if default:
            return default[0]
        raise KeyError

    def popitem(self) -> Any:
        key = self.all_keys[-1]
        return key, self.pop(key)

    def update(self, other: Any = (), /, **named: Any) -> None:
        for key, value in other.items() if isinstance(other, MAPPINGS) else other:
            self[key] = value
        if named:
            Dict.update(self, named)

    def copy(self) -> Any:
        return self.empty(self.factory).updated(self)

    def updated(self, other: Any) -> Any:
        Dict.update(self, other)
        return self

    def empty(self, factory: Any) -> Any:
        return Dict(_numbers(), [], _numbers(), [], factory)

    def clear(self) -> None:
        for column in (self.codes, self.table):
            column.clear()
        self.all_keys.clear()
        self.all_values.clear()


@dataclass(frozen=True, eq=False)
class Counter(Dict):
    stands_for = collections.Counter

    def missing(self, key: Any) -> int:
        return 0

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, COUNTERS):
            return Dict.__eq__(self, other)
        return all(self[key] == other[key] for key in [*self, *other])

    def __le__(self, other: Any) -> bool:
        return all(self[key] <= _a_counter(other)[key] for key in [*self, *other])

    def __lt__(self, other: Any) -> bool:
        return self <= other and self != other

    def __pos__(self) -> Any:
        return self + self.empty(None)

    def __neg__(self) -> Any:
        return self.empty(None) - self

    def __or__(self, other: Any) -> Any:
        return self.joined(other, lambda ours, theirs: max(ours, theirs))

    def __and__(self, other: Any) -> Any:
        return self.joined(other, lambda ours, theirs: ours if ours < theirs else theirs)

    @raw.may_overflow
    def __add__(self, other: Any) -> Any:
        return self.joined(other, lambda ours, theirs: ours + theirs)

    @raw.may_overflow
    def __sub__(self, other: Any) -> Any:
        return self.joined(other, lambda ours, theirs: ours - theirs)

    def __ior__(self, other: Any) -> Any:
        return self.become(self | other)

    def __iand__(self, other: Any) -> Any:
        return self.become(self & other)

    def __iadd__(self, other: Any) -> Any:
        return self.become(self + other)

    def __isub__(self, other: Any) -> Any:
        return self.become(self - other)

    def joined(self, other: Any, join: Any) -> Any:
        result = self.empty(None)
        for key in [*self, *_a_counter(other)]:
            if (count := join(self[key], other[key])) > 0:
                result[key] = count
        return result

    def become(self, other: Any) -> Any:
        self.clear()
        return self.updated(other)

    def empty(self, factory: Any) -> Any:
        return Counter(_numbers(), [], _numbers(), [], None)

    @raw.may_overflow
    def count_in(self, other: Any, sign: int) -> None:
        if isinstance(other, MAPPINGS):
            for key, count in other.items():
                self[key] += sign * count
        else:
            for key in other:
                self[key] += sign

    def update(self, other: Any = (), /, **named: Any) -> None:
        self.count_in(other, 1)
        if named:
            self.count_in(named, 1)

    def subtract(self, other: Any = (), /, **named: Any) -> None:
        self.count_in(other, -1)
        if named:
            self.count_in(named, -1)

    def elements(self) -> Iterator[Any]:
        for key, count in self.items():
            for _ in range(count):
                yield key

    def total(self) -> Any:
        return sum(self.all_values)

    def most_common(self, n: Any = None) -> list[Any]:
        return sorted(self.items(), key=lambda pair: pair[1], reverse=True)[
            : None if n is None else max(n, 0)
        ]


@dataclass(frozen=True, eq=False)
class ZeroDict(Dict):
    """The compiled form of `kit.objects.ZeroDict`."""

    def missing(self, key: Any) -> int:
        return 0


def _a_counter(other: Any) -> Any:
    if not isinstance(other, COUNTERS):
        raw.leave_to_python("the compiler needs a Counter on both sides. Use Counter(...) of each")
    return other


@dataclass(frozen=True, eq=False)
class DictPart:
    """A dict's keys, its values, or with None both."""

    whole: Any
    side: Any

    def __len__(self) -> int:
        return len(self.whole)

    def __iter__(self) -> Iterator[Any]:
        for place, key in enumerate(self.whole):
            pair = key, self.whole.all_values[place]
            yield pair if self.side is None else pair[self.side]

    def as_set(self) -> Any:
        if self.side == 1:
            raw.leave_to_python("the compiler cannot compare a dict's values whole. Use list(...) of them")
        return set(self)

    def __eq__(self, other: Any) -> bool:
        return self.as_set() == (set(other) if isinstance(other, DICT_VIEWS) else other)

    def __contains__(self, item: Any) -> bool:
        if self.side is None:
            return item[0] in self.whole and self.whole[item[0]] == item[1]
        return item in (self.whole.all_values if self.side else self.whole)

    def __lt__(self, other: Any) -> bool:
        return self.as_set() < _a_set(other)

    def __gt__(self, other: Any) -> bool:
        return self.as_set() > _a_set(other)

    def __xor__(self, other: Any) -> Any:
        return self.as_set().symmetric_difference(other)

    def isdisjoint(self, other: Any) -> bool:
        return self.as_set().isdisjoint(other)

    def __le__(self, other: Any) -> bool:
        return self.as_set() <= _a_set(other)

    def __ge__(self, other: Any) -> bool:
        return self.as_set() >= _a_set(other)

    def __and__(self, other: Any) -> Any:
        return self.as_set().intersection(other)

    def __or__(self, other: Any) -> Any:
        return self.as_set().union(other)

    def __sub__(self, other: Any) -> Any:
        return self.as_set().difference(other)


DICT_VIEWS = (DictPart, mappings.DictView)


@dataclass(frozen=True, eq=False)
class Set(Keyed):
    """A constant one has True for its table if Python goes through it in the same order every time."""

    stands_for: ClassVar[type] = set

    def __iter__(self) -> Iterator[Any]:
        if not raw.is_constant(self.table) or not self.table:
            raw.refuse(NO_ORDER)
        return self.in_order()

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, DICT_VIEWS):
            return other == self
        return isinstance(other, SETS) and len(self) == len(other) and self.issubset(other)

    def __le__(self, other: Any) -> bool:
        return self.issubset(_a_set(other))

    def __lt__(self, other: Any) -> bool:
        return len(self) < len(other) and self <= other

    def __or__(self, other: Any) -> Any:
        return self.union(_a_set(other))

    def __and__(self, other: Any) -> Any:
        return self.intersection(_a_set(other))

    def __sub__(self, other: Any) -> Any:
        return self.difference(_a_set(other))

    def __xor__(self, other: Any) -> Any:
        return self.symmetric_difference(_a_set(other))

    def __ior__(self, other: Any) -> Any:
        self.update(_a_set(other))
        return self

    def __iand__(self, other: Any) -> Any:
        return self.become(self & other)

    def __isub__(self, other: Any) -> Any:
        return self.become(self - other)

    def __ixor__(self, other: Any) -> Any:
        return self.become(self ^ other)

    def become(self, other: Any) -> Any:
        self.clear()
        self.update(other)
        return self

    def add(self, key: Any) -> None:
        if key not in self:
            self.add_key(key)

    def update(self, *others: Any) -> None:
        if not raw.has_known_length(others):
            self.update(key for keys in others for key in in_any_order(keys))
        elif others:
            for key in in_any_order(others[0]):
                self.add(key)
            self.update(*others[1:])

    def difference_update(self, *others: Any) -> None:
        self.become(self.difference(*others))

    def intersection_update(self, *others: Any) -> None:
        self.become(self.intersection(*others))

    def symmetric_difference_update(self, other: Any) -> None:
        self.become(self.symmetric_difference(other))

    def symmetric_difference(self, other: Any) -> Any:
        others = set(other)
        return self.difference(others).union(others.difference(self))

    def discard(self, key: Any) -> None:
        raw.will_change(self.codes)
        if key in self:
            self.drop_key(self.place(key))

    def remove(self, key: Any) -> None:
        if key not in self:
            raise KeyError
        self.discard(key)

    def pop(self) -> None:
        raw.refuse(
            "a set has no fixed order, so pop could take anything. Take min(...) of it, and remove that"
        )

    def clear(self) -> None:
        for column in (self.codes, self.table):
            column.clear()
        self.all_keys.clear()

    def copy(self) -> Any:
        return set(self)

    def union(self, *others: Any) -> Any:
        result = set(self)
        result.update(*others)
        return result

    def intersection(self, other: Any, *more: Any) -> Any:
        result = {key for key in in_any_order(other) if key in self}
        return result.intersection(*more) if more else result

    def difference(self, other: Any, *more: Any) -> Any:
        others = other if isinstance(other, SETS) else set(other)
        result = {key for key in self.all_keys if key not in others}
        return result.difference(*more) if more else result

    def issubset(self, other: Any) -> bool:
        return not self.difference(other)

    def issuperset(self, other: Any) -> bool:
        return all(key in self for key in in_any_order(other))

    def isdisjoint(self, other: Any) -> bool:
        return not any(key in self for key in in_any_order(other))


@dataclass(frozen=True, eq=False)
class FrozenSet(Set):
    stands_for = frozenset

    def __ior__(self, other: Any) -> Any:
        return self | other

    def become(self, other: Any) -> Any:
        return other

    def copy(self) -> Any:
        return self

    def union(self, *others: Any) -> Any:
        return _frozen(Set.union(self, *others))

    def intersection(self, other: Any, *more: Any) -> Any:
        return _frozen(Set.intersection(self, other, *more))

    def difference(self, other: Any, *more: Any) -> Any:
        return _frozen(Set.difference(self, other, *more))

    def add(self, *given: Any) -> None:
        raw.mismatch("a frozenset cannot be changed. Make a new one, as with `used | {item}`")

    update = clear = pop = difference_update = intersection_update = add
    discard = remove = add  # type: ignore[assignment]
    symmetric_difference_update = add  # type: ignore[assignment]


def _frozen(items: Any) -> Any:
    """A set that nobody else holds, as a frozenset."""
    return FrozenSet(items.codes, items.all_keys, items.table)


def code_of_frozenset(items: Any, code_of: Any) -> int:
    code = FROZENSET
    for key in in_any_order(items):
        code = with_member(code, code_of(key))
    return code


def _a_set(other: Any) -> Any:
    if isinstance(other, DICT_VIEWS):
        return other.as_set() if isinstance(other, DictPart) else set(other)
    if not isinstance(other, SETS):
        raw.mismatch("this needs a set on both sides")
    return other


@dataclass(frozen=True, eq=False)
class Unordered:
    """What a comprehension makes of a set, on its way to a function that does not heed the order."""

    all_keys: Any

    def __len__(self) -> int:
        return len(self.all_keys)


UNORDERED = (set, frozenset, Unordered)


def in_any_order(items: Any) -> Any:
    """For a use of the items that does not depend on their order."""
    return raw.as_container(items).all_keys if isinstance(items, UNORDERED) else items


def new_set(items: Any = ()) -> Any:
    result = Set(_numbers(), [], _numbers())
    result.update(items)
    return result


def new_frozenset(items: Any = ()) -> Any:
    return _frozen(set(items))


def new_dict(items: Any = (), /, **named: Any) -> Any:
    result = Dict(_numbers(), [], _numbers(), [], None)
    result.update(items, **named)
    return result


def new_defaultdict(factory: Any = None, items: Any = ()) -> Any:
    return Dict(_numbers(), [], _numbers(), [], factory).updated(items)


def new_zero_dict() -> Any:
    return ZeroDict(_numbers(), [], _numbers(), [], None)


def new_counter(items: Any = (), /, **named: Any) -> Any:
    result = Counter(_numbers(), [], _numbers(), [], None)
    result.update(items, **named)
    return result


def from_keys(keys: Any, value: Any = None) -> Any:
    return {key: value for key in keys}  # noqa: C420  (this is what stands for dict.fromkeys)
