"""A table that has been read: its rows, and what else is known of it."""

from dataclasses import dataclass, field

from sim.sheets.formats import TableFile
from sim.sheets.model import Column, Row
from sim.sheets.settings import FileSettings
from sim.text.values import Value


@dataclass
class TableBody:
    """The rows below a header. The `empty` ones, which have nothing in a column that is read, are numbers."""

    cards: list[Row] = field(default_factory=list)
    notes: list[Row] = field(default_factory=list)
    empty: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Origin:
    """Where the rows came from, and the `settings` that would read the file in the same way again."""

    file: TableFile
    settings: FileSettings
    separator: str  # It is empty for a workbook.
    header: Row
    places: dict[Column, int]
    rows: list[Row]  # There is one for each row of the table.


class Rows(list[dict[str, Value]]):
    """Each row has a value for each of the game's columns."""

    titles: tuple[str, ...] = ()  # These name the cards, if the game does not declare the column that does.
    renamed: tuple[str, ...] = ()  # These columns were found under a header other than their name.
    summary: str = ""  # This says how much was read, and from where.
    count_note: str = ""  # This says that no column was taken as the count, and which ones might be it.
    warning: str = ""  # This says which defaults were taken although some columns were not read.
    origin: Origin | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"origin": None}  # A cluster's workers have no use for the file.
