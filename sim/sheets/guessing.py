"""Working out the columns of a table that no game declares yet."""

import keyword
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from sim.errors import BadInput
from sim.sheets import formats
from sim.sheets.cell_conventions import currencies_in
from sim.sheets.cells import fits
from sim.sheets.column_matching import match, without_unit
from sim.sheets.header import cell_at, top_rows
from sim.sheets.model import Cell, Column, Row, Sheet, shown
from sim.sheets.reading import choose_sheet
from sim.text.values import Domain, words_of

NAME, COUNT = Column("name", Domain(str)), Column("count", Domain(int, 0), 1)
_NUMBER = Column("", Domain(float))
LONGEST_WORD = 20  # In a cell of several. Longer ones are prose.


@dataclass
class Guess:
    sheet: str  # Empty if there is no choice.
    rows: int
    columns: list[Column] = field(default_factory=list)
    remarks: dict[str, str] = field(default_factory=dict)  # On some columns, by name.
    left_out: list[str] = field(default_factory=list)  # Each is a header, and why.


def guess(name: str, data: bytes, sheet: str, reserved: Collection[str]) -> Guess:
    """The columns that would read the file as it is. None is given a `reserved` name."""
    sheets = formats.sheets_of(data, name)
    chosen, headers, rows = _table(choose_sheet(sheets, name, sheet, insist=True), name)
    found = Guess(chosen.title if len(sheets) > 1 else "", len(rows))
    known = match(headers, [NAME, COUNT])
    special = {place: column for column, place in known.places.items()}
    if NAME in known.places:  # A row with no name and no number is a note.
        rows = [row for row in rows if cell_at(row[1], known.places[NAME]) != "" or _has_number(row[1])]
    taken = {*reserved, NAME.name, COUNT.name}
    for place, header in enumerate(map(str, headers)):
        cells = [cell_at(cells, place) for _, cells in rows]
        filled = [cell for cell in cells if cell != ""]
        if not header or not isinstance(headers[place], str):
            continue
        if sum(str(other).casefold() == header.casefold() for other in headers) > 1:
            found.left_out.append(f"{shown(header)} heads more than one column.")
            continue
        if not all(fits(cell, NAME) for cell in filled):
            found.left_out.append(f"{shown(header)} has dates, merged cells or others that cannot be read.")
            continue
        if special.get(place) is NAME:
            column = replace(NAME, default="" if "" in cells else None)
        elif special.get(place) is COUNT and all(fits(cell, COUNT) for cell in filled):
            column = COUNT
        elif special.get(place) is COUNT:
            odd = next(cell for cell in filled if not fits(cell, COUNT))
            raise BadInput(
                f"{chosen.name}: {shown(odd)}, under {shown(header)}, is not a number of cards. Change it."
            )
        else:
            column = _typed(_field_name(header, taken), filled)
            taken.add(column.name)
            if remark := _remark(column, filled):
                found.remarks[column.name] = remark
        found.columns.append(replace(column, headers=(header,)))
    if not any(column.name != COUNT.name for column in found.columns):
        raise BadInput(f"{chosen.name} has no column that can be read. {' '.join(found.left_out)}".strip())
    found.columns = [_without_needless_header(column, found.columns, headers) for column in found.columns]
    return found


def _table(sheets: list[Sheet], name: str) -> tuple[Sheet, list[Cell], list[Row]]:
    """The likeliest sheet or splitting, its header, and the rows below that."""
    tables, failures = [], []
    for sheet in sheets:
        top, failure = top_rows(sheet)
        if failure:
            failures.append(failure)
        elif len(top) > 1:
            index = max(range(len(top) - 1), key=lambda index: _as_header(top[index][1], top))
            merit = len(match(top[index][1], [NAME, COUNT]).places), _width(top[index][1])
            tables.append((merit[::-1] if sheet.separator else merit, sheet, top[index][1], top[index + 1 :]))
    if not tables:
        raise failures[-1] if failures else BadInput(f"{name} needs a header row, and cards below it.")
    merit, sheet, headers, rows = max(tables, key=lambda table: table[0])
    if failures and merit[0] == 1:  # The separator that failed was the right one.
        raise failures[-1]
    return sheet, headers, [*rows, *sheet.rows]


def _as_header(cells: list[Cell], rows: list[Row]) -> tuple[bool, bool, bool]:
    """A header is about as wide as the table, where a title is not, and is made of words."""
    wide = 2 * _width(cells) > max(_width(each) for _, each in rows)
    known = len(match(cells, [NAME, COUNT]).places) > 0 and _width(cells) > 1
    return wide or (known and not _has_number(cells)), known and wide, not _has_number(cells)


def _width(cells: list[Cell]) -> int:
    return sum(isinstance(cell, str | int | float) and cell != "" for cell in cells)


def _has_number(cells: list[Cell]) -> bool:
    return any(fits(cell, _NUMBER) for cell in cells)


def _field_name(header: str, taken: Collection[str]) -> str:
    """`Cost ($)` is `cost`."""
    for text in (without_unit(header), header):
        text = unicodedata.normalize("NFKC", text.replace("#", " number ")).lower()
        name = "_".join(
            "".join(each if f"a{each}".isidentifier() else " " for each in text).replace("_", " ").split()
        )
        name = name if name.isidentifier() else f"column_{name}".rstrip("_")
        if name not in taken and not keyword.iskeyword(name):
            return name
    return next(
        each
        for each in (f"{name}_{number}".removesuffix("1") for number in range(1, len(taken) + 2))
        if each not in taken
    )


def _typed(name: str, cells: list[Cell]) -> Column:
    """The narrowest kind of column that takes all these cells."""
    currencies = {sign for cell in cells for sign in currencies_in(str(cell))}
    for kind in (int, float, bool) if cells and len(currencies) < 2 else ():
        if all(fits(cell, Column(name, Domain(kind), kind())) for cell in cells):
            return Column(name, Domain(kind), kind())
    several = Column(name, Domain(str, several=True), "")
    lists = [words_of(cell) for cell in cells]
    words = Counter(word for each in lists for word in each)
    shared = any(len(each) > 1 and any(words[word] > 1 for word in each) for each in lists)
    short = all(len(word) <= LONGEST_WORD and not re.search(r"[\d.]", word) for word in words)
    return (
        several
        if shared and short and all(fits(cell, several) for cell in cells)
        else Column(name, Domain(str), "")
    )


def _remark(column: Column, cells: list[Cell]) -> str:
    odd = [cell for cell in cells if not fits(cell, replace(_NUMBER, default=0))]
    if column.domain.kind is str and odd and 2 * len(odd) <= len(cells):
        return f"Text, because of {shown(odd[0])}. For numbers, use int and kit.column(read=FUNCTION)."
    return ""


def _without_needless_header(column: Column, columns: list[Column], headers: list[Cell]) -> Column:
    bare = [replace(each, headers=()) for each in columns]
    found = match(headers, bare if COUNT in bare else [*bare, COUNT])
    plain = replace(column, headers=())
    if plain not in found.rivals and cell_at(headers, found.places.get(plain)) == column.headers[0]:
        return plain
    return column
