"""Telling a header, a note and a card apart, by what their cells look like."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from sim.sheets.cells import fits
from sim.sheets.column_matching import TITLES, header_key, is_quantity, without_unit
from sim.sheets.model import MERGED, Cell, Column, Row, cell_at
from sim.text.values import Domain

NUMBER = Column("", Domain(float))
_COMMENT = re.compile(r"#+\s|##|//|--|==|\*\s|(notes?|todo|n\.?b\.?)\s*:", re.IGNORECASE)
_RULE = re.compile(r"([-=_*~`#])\1{2,}")  # This is a line drawn across the table.
_FILE_NAME = re.compile(r".+\.(png|jpe?g|svg|gif|webp|pdf)", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\x7f](?<=\w)|#$")


def filled(cells: list[Cell]) -> list[Cell]:
    """The cells that hold something. A cell that is merged across several columns counts once."""
    return [cell for cell in cells if cell != "" and cell is not MERGED]


@dataclass(frozen=True)
class _Evidence:
    """How many signs there are that a row is the header, and how many that it is a card."""

    header: int
    card: int
    labels: int  # These are weaker signs of a header: words that head a column of a few recurring values.

    @property
    def balance(self) -> int:
        return self.header - self.card


def header_index(rows: list[Row]) -> int | None:
    """Which of a sheet's top rows is the header, going by no game's columns. None if it has no header."""
    grid = [cells for _, cells in rows]
    numbers = [[fits(cell, NUMBER) for cell in cells] for cells in grid]
    widths = [len(filled(cells)) for cells in grid]
    # A header is about as wide as the table, and a title is not. But some columns may have no header.
    candidates = [
        index
        for index, cells in enumerate(grid)
        if 2 * widths[index] > max(widths)
        or (widths[index] > 1 and not any(numbers[index]) and any(map(_is_usual_header, cells)))
    ]
    if not candidates:
        return None
    best = candidates[0]
    evidence = _evidence(best, grid, numbers, [])
    for position, index in enumerate(candidates[1:], 1):
        above = candidates[:position]
        if sum(len(set(filled(grid[upper]))) >= widths[index] for upper in above) > 2:
            break  # So many full rows are the table itself, and not a title.
        lower = _evidence(index, grid, numbers, above)
        is_wider = widths[index] > len(set(filled(grid[best])))
        is_clear = lower.balance > 1 or (lower.header and not lower.card and is_wider)
        if is_clear and lower.balance > evidence.balance and index < len(grid) - 1:
            best, evidence = index, lower
    is_one_column = len(grid[0]) == 1 and header_key(str(grid[0][0])) in TITLES
    if is_one_column and not (evidence.header or evidence.labels):
        return 0  # The wider rows are names that hold a separator, such as "Fire; Ice".
    return best if evidence.header or not evidence.card or evidence.labels > evidence.card else None


def _is_usual_header(cell: Cell) -> bool:
    return isinstance(cell, str) and (header_key(without_unit(cell)) in TITLES or is_quantity(cell))


def _evidence(index: int, grid: list[list[Cell]], numbers: list[list[bool]], above: list[int]) -> _Evidence:
    cells, header, card, labels = grid[index], 0, 0, 0
    below = [row for row in range(index + 1, len(grid)) if not repeats(grid[row], cells)]
    for place, cell in enumerate(cells):
        if cell == "" or cell is MERGED:
            continue
        if numbers[index][place]:
            card += not _counts_up(cells, numbers[index])
            continue
        rows = [row for row in below if cell_at(grid[row], place) != ""]
        others = {grid[row][place] for row in rows}
        key = header_key(without_unit(str(cell)))
        over_numbers = 2 * sum(numbers[row][place] for row in rows) > len(rows)
        if over_numbers and not any(any(numbers[row][place : place + 1]) for row in above):
            header += bool(_WORD.search(str(cell))) + is_quantity(str(cell))
            labels += 1
        elif (cell in others and len(others) > 1) or _FILE_NAME.fullmatch(str(cell)):
            card += 1
        elif others and all(_FILE_NAME.fullmatch(str(other)) for other in others):
            header += 1
        elif key in TITLES[:2]:
            header += 2
        elif key in TITLES and cell == filled(cells)[0]:  # Elsewhere, `card` or `title` may well be a value.
            header += 1
        elif cell not in others and len(rows) > 1 and 2 * len(others) <= len(rows):
            labels += 1
    return _Evidence(header, card, labels)


def _counts_up(cells: list[Cell], numbers: list[bool]) -> bool:
    """Whether a row's numbers run like 2, 3, 4, as they do above a column for each number of players."""
    texts = [str(cell) for cell, is_number in zip(cells, numbers, strict=True) if is_number]
    if len(texts) < 3 or not all(text.isdecimal() for text in texts):
        return False
    return all(int(second) == int(first) + 1 for first, second in pairwise(texts))


def repeats(cells: list[Cell], header: list[Cell]) -> bool:
    """Whether a row is the header again: it starts with the same word, and most of its others agree."""
    pairs = [(cell_at(cells, place), heading) for place, heading in enumerate(header) if heading != ""]
    same = [isinstance(cell, str) and cell.casefold() == str(heading).casefold() for cell, heading in pairs]
    return bool(same) and same[0] and 2 * sum(same) > len(same) and not fits(pairs[0][0], NUMBER)


def is_note(cells: list[Cell], header: list[Cell], places: Mapping[Column, int]) -> bool:
    """Whether a row is a comment, a section's heading or a stray figure, and so not a card.

    Unless it is marked as a comment, it must be nearly empty and lack cells that every card needs.
    """
    contents, width = filled(cells), len(filled(header))
    if not contents or width < 2:
        return False
    text = str(contents[0])
    if len(contents) == 1 and _RULE.fullmatch(text):
        return True
    if contents[0] == cells[0] and _COMMENT.match(text) and _WORD.search(text.lstrip("#")):
        if not any(fits(cell, NUMBER) for cell in contents) and len(contents) < width:
            return True
    if width < 3 or 2 * len(contents) > width:
        return False
    if any(text.count(separator) == len(header) - 1 for separator in "\t;|,"):
        return False  # It is a card, typed with another separator.
    empty = [column for column, place in places.items() if not filled([cell_at(cells, place)])]
    required = [column for column in places if is_required(column)]
    lacking = [column for column in required if column in empty]
    is_nameless = _name_column(list(places)) in lacking
    if len(contents) > 1:
        return is_nameless and len(lacking) > max(len(required) - len(lacking), 1)
    has_no_count = any(column.name == "count" for column in empty)
    return is_nameless or len(lacking) + has_no_count > 1


def is_required(column: Column) -> bool:
    """Whether an empty cell is an error. Among ticks it means no, and in a list it means no words."""
    return column.default is None and column.domain.kind is not bool and not column.domain.several


def _name_column(columns: list[Column]) -> Column | None:
    texts = [column for column in columns if column.domain == Domain(str)]
    named = (column for column in texts if {"name", "title"} & set(column.name.split("_")))
    return next(named, None) or next(filter(is_required, texts), None)
