"""The columns that a game declares, and a sheet's cells before they are given a meaning."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from sim.errors import BadInput
from sim.text.values import Domain, Value

GIVEN_HEADER = 0  # This is the row number of a header that is not in the file.
MAX_CELLS = 2_000_000  # A few bytes can name a cell far away, and all the cells before it are then walked.


# Saved folders know some games by a fingerprint that includes this class. Do not change its fields or types.
@dataclass(frozen=True)
class Column:
    """A column with a `default` may be absent or have empty cells. One without is required."""

    name: str
    domain: Domain
    default: Value | None = None
    headers: tuple[str, ...] = ()  # These are tried in order, before its name.
    read: Callable[[str], Any] | None = None  # The game may turn a cell's text into its value itself.


@dataclass(frozen=True)
class Unreadable:
    """A cell that is an error, but only if it lies in a column that the game reads."""

    why: str
    text: str = ""  # This is what a copy of the table shows.


MERGED = Unreadable("the cell is merged with another. Unmerge them and fill in each.")
UNCALCULATED = Unreadable(
    "the formula has no saved value, as it was never calculated. Open the file in a spreadsheet, "
    "recalculate it (Ctrl+Shift+F9 in LibreOffice) and save it."
)

Cell = Value | Unreadable
Row = tuple[int, list[Cell]]  # A row has the number that a spreadsheet shows beside it, and its cells.
Edits = dict[tuple[int, int], Value]  # A key is the number of a row and a place in it.


@dataclass(frozen=True)
class Sheet:
    """The rows that are not empty, read on demand. Text has a `separator`, and a workbook's a `title`."""

    name: str
    rows: Iterator[Row]
    separator: str = ""
    title: str = ""
    starts_at_header: bool = False  # This is set when the user has said what the header is.


def cell_at(cells: list[Cell], place: int | None) -> Cell:
    return cells[place] if place is not None and place < len(cells) else ""


def number_cell(value: int | float) -> int | float:
    """A number without the rounding error of a formula: 7.000000000000001 is 7, as a spreadsheet shows it.

    A spreadsheet shows 15 digits. A number that needs them all, such as a third, is left as it is.
    """
    if isinstance(value, int):
        return value
    if not value.is_integer() and (rounded := float(f"{value:.15g}")) == float(f"{value:.13g}"):
        value = rounded
    return int(value) if value.is_integer() else value


def failed_formula(code: str) -> Unreadable:
    return Unreadable(f"the formula failed with {code}. Mend it, or type the value.", code)


def date_cell(value: object) -> Unreadable:
    why = f"the cell holds a date or time, {value}. Format it as text and type it again."
    return Unreadable(why, str(value).removesuffix(" 00:00:00"))


def check_span(cells: int, name: str) -> None:
    if cells > MAX_CELLS:
        raise BadInput(f"{name} spans more than {MAX_CELLS:,} cells. Save the table alone, as CSV.")


def error_at(name: str, row: int, why: str, column: str | int | None = None) -> BadInput:
    """The error for one place in a sheet. A column is given by its header, or else by its index."""
    if isinstance(column, int):
        column = column_letters(column)
    place = f"row {row}" if row != GIVEN_HEADER else "the header that was given"
    return BadInput(f"{name}, {place}{f', column {column}' if column else ''}: {why}")


def column_letters(index: int) -> str:
    """What a spreadsheet calls the column at `index`: A, B, ..., Z, AA."""
    return "" if index < 0 else column_letters(index // 26 - 1) + chr(ord("A") + index % 26)


def quoted(cell: Cell) -> str:
    """A cell, quoted so that it fits in a message of one line."""
    text = str(cell)
    return repr(text if len(text) <= 40 else f"{text[:37]}...")


def declaration(column: Column, argument: str) -> str:
    """The line of a game's row that declares `column` with one more argument."""
    default = "" if column.default is None else f"{column.default!r}, "
    kind = "list[str]" if column.domain.several else column.domain.kind.__name__
    return f"{column.name}: {kind} = kit.column({default}{argument})"
