"""The columns that a game declares, and a sheet's cells before they are given a meaning."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from sim.errors import BadInput
from sim.text.values import Domain, Value

MAX_CELLS = 2_000_000  # A few bytes can name a cell far away, and all the cells before it are then walked.


@dataclass(frozen=True)
class Column:
    """A column with a `default` may be absent or have empty cells. One without is required."""

    name: str
    domain: Domain
    default: Value | None = None
    headers: tuple[str, ...] = ()  # Tried in order, before its name.
    read: Callable[[str], Any] | None = None  # The game's own way from a cell's text to its value.


@dataclass(frozen=True)
class Unreadable:
    """A cell that is an error, but only if it lies in a column that the game reads."""

    why: str
    text: str = ""  # What a copy of the table shows.


MERGED = Unreadable("the cell is merged with another. Unmerge them and fill in each.")
UNCALCULATED = Unreadable("the formula has no saved value. Open the file in a spreadsheet and save it.")

Cell = Value | Unreadable
Row = tuple[int, list[Cell]]  # The number that a spreadsheet shows beside the row, and its cells.
Edits = dict[tuple[int, int], Value]  # By the number of the row and the place in it.


@dataclass(frozen=True)
class Sheet:
    """The rows that are not empty, read on demand. A text file has a `separator`, and a workbook `title`s."""

    name: str
    rows: Iterator[Row]
    separator: str = ""
    title: str = ""


def dated(value: object) -> Unreadable:
    why = f"the cell holds a date or time, {value}. Format it as text and type it again."
    return Unreadable(why, str(value).removesuffix(" 00:00:00"))


def check_span(cells: int, name: str) -> None:
    if cells > MAX_CELLS:
        raise BadInput(f"{name} spans more than {MAX_CELLS:,} cells. Save the table alone, as CSV.")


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


def declaration(column: Column, argument: str) -> str:
    """The line of a game's row that declares `column` with one more argument."""
    default = "" if column.default is None else f"{column.default!r}, "
    kind = "list[str]" if column.domain.several else column.domain.kind.__name__
    return f"{column.name}: {kind} = kit.column({default}{argument})"
