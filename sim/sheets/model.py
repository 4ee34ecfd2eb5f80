"""The columns that a game declares, and a sheet's cells before they are given a meaning."""

from collections.abc import Iterator
from dataclasses import dataclass

from sim.errors import BadInput
from sim.values import Domain, Value


@dataclass(frozen=True)
class Column:
    """A column with a `default` may be absent or have empty cells. One without is required."""

    name: str
    domain: Domain
    default: Value | None = None


@dataclass(frozen=True)
class Unreadable:
    """A cell that is an error, but only if it lies in a column that the game reads."""

    why: str


Cell = Value | Unreadable
Row = tuple[int, list[Cell]]  # The number that a spreadsheet shows beside the row, and its cells.


@dataclass(frozen=True)
class Sheet:
    """The rows that are not empty, read on demand. Only a text file has a `separator`."""

    name: str
    rows: Iterator[Row]
    separator: str = ""


def fault(name: str, row: int, why: str, column: str | int | None = None) -> BadInput:
    """The error for one place in a sheet. A column is given by its header, or else by its index."""
    if isinstance(column, int):
        column = letters(column)
    return BadInput(f"{name}, row {row}{f', column {column}' if column else ''}: {why}")


def letters(index: int) -> str:
    """What a spreadsheet calls the column at `index`: A, B, ..., Z, AA."""
    return "" if index < 0 else letters(index // 26 - 1) + chr(ord("A") + index % 26)


def shown(cell: Cell) -> str:
    """A cell, quoted so that it fits in a message of one line."""
    text = str(cell)
    return repr(text if len(text) <= 40 else f"{text[:37]}...")
