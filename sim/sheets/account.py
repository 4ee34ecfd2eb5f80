"""Telling the user what was read from a table, and what was not."""

from collections.abc import Sequence

from sim.sheets.column_matching import letters_of, without_unit
from sim.sheets.header import Header, cell_at
from sim.sheets.model import Column, Row, letters, shown
from sim.sheets.table import Rows
from sim.text import names
from sim.text.values import spelt

MOST_LISTED = 12


def unread_columns(header: Header, rows: list[Row], title: int | None) -> list[str]:
    """The columns that hold something which nothing reads."""
    filled = {place for _, cells in rows for place, cell in enumerate(cells) if cell != ""}
    headers = {
        place: cell_at(header.cells, place) for place in sorted(filled - {*header.places.values(), title})
    }
    return [shown(text) if text != "" else f"column {letters(place)}" for place, text in headers.items()]


def account_of(
    source: str, table: Rows, header: Header, rows: list[Row], skipped: list[int], unread: list[str]
) -> str:
    cards = sum(int(row.get("count", 1)) for row in table)
    taken = [
        f"{shown(text)} as {column.name}"
        for column, place in header.places.items()
        if not column.headers
        and letters_of(column.name)
        not in map(letters_of, (text := str(header.cells[place]), without_unit(text)))
    ]
    text = f"Read {_counted(cards, 'card')} in {_counted(len(table), 'row')} from {source}"
    text += f", taking {_some(taken)}." if taken else "."
    if blank := _without_count(header, rows):
        text += f" The count is empty, and taken as 1, in {_rows(blank)}."
    if skipped:
        text += f" Skipped {_rows(skipped)}, empty in every column that is read."
    return f"{text} Not read: {_some(unread)}." if unread and not table.doubt else text


def doubt_of(
    source: str, header: Header, rows: list[Row], columns: Sequence[Column], unread: list[str]
) -> str:
    """What a column lacks may be in one of those that were not read."""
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
    """Such a row may be a heading or a note, or a card that was cut."""
    count = next((column for column in header.places if column.name == "count"), None)
    return [number for number, cells in rows if count and header.pick(cells, count) == ""]


def _rows(numbers: list[int]) -> str:
    return f"{'rows' if numbers[1:] else 'row'} {_some(numbers)}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def _some(items: Sequence[object]) -> str:
    rest = [f"{len(items) - MOST_LISTED:,} more"] if len(items) > MOST_LISTED else []
    return names.listed([*items[:MOST_LISTED], *rest], "and")
