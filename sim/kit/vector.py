"""Eight 64-bit numbers worked on at once. Compiled, they are one vector register."""

import operator
from collections.abc import Callable, Iterable

from sim.kit import bits

Operator = Callable[["Lanes", "Lanes | int"], "Lanes"]
# For each top row that a board may have, the left column that a quarter turn makes of it.
_COLUMNS = [sum(1 << 8 * (7 - column) for column in bits.each_bit(row)) for row in range(256)]


def _lanewise(function: Callable[[int, int], int]) -> Operator:
    def apply(self: "Lanes", other: "Lanes | int") -> "Lanes":
        others = other.values if isinstance(other, Lanes) else (bits.signed(other),) * 8
        return _of_numbers(tuple(map(function, self.values, others)))

    return apply


class Lanes:
    """Operators work lane by lane, and a plain number on the right stands for itself in every lane.

    `>>` brings in zeros. A set of lanes is a mask, whose bit k stands for lane k.
    """

    def __init__(self, values: Iterable[int]) -> None:
        self.values = tuple(map(bits.signed, values))

    __and__, __or__, __xor__ = _lanewise(operator.and_), _lanewise(operator.or_), _lanewise(operator.xor)
    __add__, __sub__, __mul__ = _lanewise(operator.add), _lanewise(operator.sub), _lanewise(operator.mul)
    __lshift__, __rshift__ = _lanewise(bits.shl), _lanewise(bits.shr)
    minimum = _lanewise(min)

    def __invert__(self) -> "Lanes":
        return self ^ -1

    def __getitem__(self, lane: int) -> int:
        return self.values[lane & 7]

    def __repr__(self) -> str:
        return f"Lanes({self.values})"

    def popcount(self) -> "Lanes":
        return _of_numbers(tuple(map(bits.popcount, self.values)))

    def turned(self) -> "Lanes":
        """Each lane as an 8×8 board with a byte for each row, turned a quarter anticlockwise."""
        return _of_numbers(
            tuple(
                sum(
                    _COLUMNS[cells] << row
                    for row, cells in enumerate(board.to_bytes(8, "little", signed=True))
                )
                for board in self.values
            )
        )

    def only(self, mask: int) -> "Lanes":
        """These lanes, with zeros in the others."""
        return _of_numbers(
            tuple([value if mask >> lane & 1 else 0 for lane, value in enumerate(self.values)])
        )

    def nonzero(self) -> int:
        """The lanes that are not 0."""
        return sum(1 << lane for lane, value in enumerate(self.values) if value)

    def at_least(self, bound: int) -> int:
        """The lanes that are `bound` or more."""
        return sum(1 << lane for lane, value in enumerate(self.values) if value >= bound)

    def union(self) -> int:
        """The bits that are set in any lane."""
        a, b, c, d, e, f, g, h = self.values
        return a | b | c | d | e | f | g | h

    def total(self) -> int:
        return bits.signed(sum(self.values))


def lanes(value: int) -> Lanes:
    """`value` in every lane."""
    return _of_numbers((bits.signed(value),) * 8)


def _of_numbers(values: tuple[int, ...]) -> Lanes:
    """`Lanes(values)`, but sooner, for Python's own whole numbers. They seldom need to wrap."""
    if min(values) < -(2**63) or max(values) >= 2**63:
        return Lanes(values)
    made = object.__new__(Lanes)
    made.values = values
    return made
