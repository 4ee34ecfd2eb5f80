"""A table that has been read: its rows, and what else is known of it."""

from dataclasses import dataclass
from typing import Any

from sim.sheets.model import Column, Row
from sim.text.values import Value


@dataclass(frozen=True)
class Origin:
    """Where in a file the rows came from."""

    name: str
    data: bytes
    sheet: str  # In a workbook.
    separator: str  # In a text file.
    header: Row
    places: dict[Column, int]
    rows: list[Row]  # One for each row of the table.


class Rows(list[dict[str, Value]]):
    """Each row has a value for each of the game's columns."""

    titles: tuple[str, ...] = ()  # The cards' names, if they are in a column that the game does not declare.
    renamed: tuple[str, ...] = ()  # The columns that were found under a header other than their name.
    account: str = ""  # How much was read, and from where.
    doubt: str = ""  # Which defaults were taken although some columns were not read.
    origin: Origin | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"origin": None}  # A cluster's workers have no use for the file.
