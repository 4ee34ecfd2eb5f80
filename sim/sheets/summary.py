"""Telling the user what was read from a table, and what was not."""

from collections.abc import Sequence

from sim.sheets.cells import fits
from sim.sheets.column_matching import header_key, without_unit
from sim.sheets.header import Header
from sim.sheets.model import Column, Row, cell_at, column_letters, quoted
from sim.sheets.row_kinds import filled
from sim.sheets.table import Rows, TableBody
from sim.text import names
from sim.text.values import Domain, spelt

MOST_LISTED = 12
_WHOLE_NUMBER = Column("", Domain(int, 0))


def unread_columns(header: Header, rows: list[Row], title: int | None) -> list[str]:
    """The columns that hold something which nothing reads."""
    used = {place for _, cells in rows for place, cell in enumerate(cells) if cell != ""}
    return [_heading(header, place) for place in sorted(used - {*header.places.values(), title})]


def summary_of(source: str, table: Rows, header: Header, body: TableBody, unread: list[str]) -> str:
    cards = sum(int(row.get("count", 1)) for row in table)
    renamed = [
        f"{quoted(text)} as {column.name}"
        for column, place in header.places.items()
        if not column.headers
        and header_key(column.name)
        not in map(header_key, (text := str(header.cells[place]), without_unit(text)))
    ]
    text = f"Read {_counted(cards, 'card')} in {_counted(len(table), 'row')} from {source}"
    text += f", taking {_some(renamed)}." if renamed else "."
    if uncounted := _without_count(header, body.cards):
        text += f" The count is empty, and taken as 1, in {_rows(uncounted)}."
    lone = [number for number, cells in body.cards if len(filled(cells)) == 1 and number not in uncounted]
    if lone and len(filled(header.cells)) > 1:
        text += f" Read {_rows(lone)} as {'cards' if lone[1:] else 'a card'}, with only one cell filled."
    if body.notes:
        notes = _rows([f"{number} ({quoted(filled(cells)[0])})" for number, cells in body.notes])
        text += f" Skipped {notes} as {'notes' if body.notes[1:] else 'a note'}."
    if body.empty:
        text += f" Skipped {_rows(body.empty)}, empty in every column that is read."
    return f"{text} Not read: {_some(unread)}." if unread and not table.warning else text


def count_note(header: Header, rows: list[Row], columns: Sequence[Column]) -> str:
    """If no column gives the number of copies, a note that says so and names those that might."""
    count = next((column for column in columns if column.name == "count"), None)
    if count is None or count in header.places:
        return ""
    text = "No column is taken as the count, so each row is one card."
    places = [place for place in range(max(len(cells) for _, cells in rows)) if _might_be_count(rows, place)]
    if not places:
        return text
    places.sort(key=lambda place: place in header.places.values())  # A column that is not read is likelier.
    example = cell_at(header.cells, places[0])
    argument = "..." if places[1:] else repr(example)
    way_out = f", or declare count: int = kit.column(header={argument})" if example != "" else ""
    candidates = _some([_heading(header, place) for place in places], "or")
    return f"{text} If {candidates} is the number of copies, head it Count{way_out}."


def _might_be_count(rows: list[Row], place: int) -> bool:
    """Whether a column holds whole numbers, whatever its header says, and does not just number the rows."""
    cells = filled([cell_at(cells, place) for _, cells in rows])
    if not all(fits(cell, _WHOLE_NUMBER) for cell in cells):
        return False
    texts = list(map(str, cells))
    numbers_rows = len(rows) > 3 and any(
        texts == [str(start + step) for step in range(len(rows))] for start in (0, 1)
    )
    return bool(set(texts) - {"0"}) and not numbers_rows


def warning_of(
    source: str, header: Header, rows: list[Row], columns: Sequence[Column], unread: list[str]
) -> str:
    """A warning if defaults were taken while columns went unread, since the values may be in those."""
    absent, gaps = [], []
    for column in columns:
        taken = f"{column.name} is {'empty' if column.default in (None, '') else spelt(column.default)}"
        if column not in header.places:
            absent.append(taken)
        elif column.default is not None and not (column.domain.kind is bool and column.default):
            if empty := sum(header.pick(cells, column) == "" for _, cells in rows):
                gaps.append(f"{taken} in {_counted(empty, 'empty cell')}")
    if not (unread and (absent or gaps)):
        return ""
    lacking = f"{_some(absent)} on every card, for want of a column" if absent else ""
    defaults = "; ".join(filter(None, (lacking, _some(gaps))))
    text = f"In {source}, {defaults}. Not read: {_some(unread)}."
    return f"{text} To use a column, rename it, or give it to kit.column(header=...)." if absent else text


def _without_count(header: Header, rows: list[Row]) -> list[int]:
    """The rows whose count is empty. Such a row may be a heading, or a card that was cut."""
    count = next((column for column in header.places if column.name == "count"), None)
    return [number for number, cells in rows if count and header.pick(cells, count) == ""]


def _heading(header: Header, place: int) -> str:
    text = cell_at(header.cells, place)
    return quoted(text) if text != "" else f"column {column_letters(place)}"


def _rows(numbers: Sequence[object]) -> str:
    return f"{'rows' if numbers[1:] else 'row'} {_some(numbers)}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def _some(items: Sequence[object], last: str = "and") -> str:
    rest = [f"{len(items) - MOST_LISTED:,} more"] if len(items) > MOST_LISTED else []
    return names.listed([*items[:MOST_LISTED], *rest], last)
