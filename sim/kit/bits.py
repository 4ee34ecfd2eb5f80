"""Whole numbers as sets of 64 bits, for games that keep a board in one number.

Python's integers grow without limit and compiled ones do not. These functions agree in both.
"""

from collections.abc import Iterator

_ALL = 2**64 - 1


def signed(pattern: int) -> int:
    """The 64-bit number with these low bits. Use it to write a constant whose top bit is set."""
    return ((int(pattern) + 2**63) & _ALL) - 2**63


def shl(mask: int, places: int) -> int:
    """Shift left, losing what passes bit 63. `places` is taken modulo 64."""
    return signed(int(mask) << (int(places) & 63))


def shr(mask: int, places: int) -> int:
    """Shift right, bringing in zeros. `places` is taken modulo 64."""
    shifted = (int(mask) & _ALL) >> (int(places) & 63)
    return shifted if shifted < 2**63 else signed(shifted)


def rotate(mask: int, places: int) -> int:
    """Shift left, bringing back in on the right what leaves. Negative `places` go the other way."""
    return shl(mask, places) | shr(mask, -places)


def popcount(mask: int) -> int:
    """How many bits are set."""
    return (int(mask) & _ALL).bit_count()


def lowest(mask: int) -> int:
    """The position of the lowest set bit, or 64 if there is none."""
    return (int(mask) & -int(mask)).bit_length() - 1 if mask else 64


def without_lowest(mask: int) -> int:
    return signed(int(mask) & (int(mask) - 1))


def each_bit(mask: int) -> Iterator[int]:
    """The positions of the set bits, lowest first."""
    while mask:
        yield lowest(mask)
        mask = without_lowest(mask)


def pick(condition: int, chosen: int, otherwise: int) -> int:
    """`chosen if condition else otherwise`, with no jump for the processor to guess wrongly."""
    return int(chosen if condition else otherwise)


def rarely(condition: int) -> bool:
    """`condition`, with a hint that it is seldom true, so that what it guards is kept out of the way."""
    return bool(condition)


def wrapping_sum(a: int, b: int) -> int:
    total = int(a) + int(b)
    return total if -(2**63) <= total < 2**63 else signed(total)


def wrapping_product(a: int, b: int) -> int:
    return signed(int(a) * int(b))


def folded_product(a: int, b: int) -> int:
    """The two halves of the unsigned 128-bit product, combined by exclusive or."""
    product = (int(a) & _ALL) * (int(b) & _ALL)
    return signed(product ^ product >> 64)
