"""Inferring the columns of a table that no game declares yet."""

import keyword
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from sim.errors import BadInput
from sim.sheets.cell_conventions import currencies_in
from sim.sheets.cells import fits
from sim.sheets.column_matching import match, without_unit
from sim.sheets.header import REPEATED, top_rows
from sim.sheets.model import UNCALCULATED, Cell, Column, Row, Sheet, cell_at, error_at, quoted
from sim.sheets.row_kinds import NUMBER, filled, header_index, is_note, is_required, repeats
from sim.sheets.settings import Flags
from sim.text import names
from sim.text.values import Domain, words_of

NAME, COUNT = Column("name", Domain(str)), Column("count", Domain(int, 0), 1)
LONGEST_WORD = 20  # A cell with a longer part than this is prose, and not a list of words.


@dataclass(frozen=True)
class FoundTable:
    """A sheet, whose `rows` are those below its `header`."""

    sheet: Sheet
    header: Row
    rows: list[Row]


@dataclass
class Schema:
    places: dict[Column, int] = field(default_factory=dict)
    remarks: dict[str, str] = field(default_factory=dict)  # These are comments on columns, by their names.
    left_out: list[str] = field(default_factory=list)  # Each names a header, and says why it is not read.


def find_table(sheets: list[Sheet], name: str, flags: Flags) -> FoundTable:
    """The sheet of a workbook, or the splitting of a text file, that looks most like a table of cards."""
    candidates, failures = [], []
    for sheet in sheets:
        top, failure = top_rows(sheet)
        if failure:
            failures.append(failure)
        elif len(top) > 1:
            index = 0 if sheet.starts_at_header else header_index(top)
            candidates.append((_rank(sheet, top, index), sheet, top, index))
    if not candidates:
        raise failures[-1] if failures else BadInput(f"{name} needs a header row, and cards below it.")
    _, sheet, top, index = max(candidates, key=lambda candidate: candidate[0])
    widest = max(len(filled(cells)) for _, cells in top)
    number, cells = (
        top[index] if index is not None else next(row for row in top if 2 * len(filled(row[1])) > widest)
    )
    if failures and (sheet.title or len(filled(cells)) == 1):
        raise failures[-1]  # The separator or the sheet that failed may be the right one.
    if index is None:
        sample = names.listed([quoted(cell) for cell in filled(cells)[:4]], "and")
        raise BadInput(
            f"{sheet.name} has no header row: row {number}, with {sample}, looks like a card. "
            f"Add a row that names the columns, or name them in order with {flags.header}."
        )
    return FoundTable(sheet, top[index], [*top[index + 1 :], *sheet.rows])


def _rank(sheet: Sheet, top: list[Row], index: int | None) -> tuple[int, ...]:
    headers = max((cells for _, cells in top), key=len) if index is None else top[index][1]
    known = 0 if index is None else len(match(headers, [NAME, COUNT]).places)
    if sheet.separator:  # The right separator splits the most rows, and none into more cells than the header.
        split = sum(1 < len(cells) <= len(headers) for _, cells in top[index or 0 :])
        return known * (2 * split >= len(top)), split - (index is None), len(filled(headers))
    return known, len(filled(headers)) > 1, index is not None, len(filled(headers))


def infer_schema(table: FoundTable, reserved: Collection[str]) -> Schema:
    """The columns that would read the table as it is. None is given a `reserved` name."""
    headers = table.header[1]
    for number, cells in table.rows:
        if repeats(cells, headers):
            raise error_at(table.sheet.name, number, REPEATED)
    # The columns depend on which rows are notes, and the other way round. So every sparse row starts as a
    # suspect, and is cleared if the columns of the other rows would not skip it.
    width = len(filled(headers))
    notes = {number for number, cells in table.rows if 2 * len(filled(cells)) <= width}
    if 2 * len(notes) > len(table.rows) + 1:  # Here it is usual for a card to be sparse.
        notes = {number for number, cells in table.rows if len(filled(cells)) == 1 and cells[0] == ""}
    notes |= {number for number, cells in table.rows if is_note(cells, headers, {})}
    notes = notes if len(notes) < len(table.rows) else set()
    while True:
        cards = [row for row in table.rows if row[0] not in notes]
        schema = _schema(replace(table, rows=cards), reserved, strict=bool(notes))
        suspects = (row for row in table.rows if row[0] in notes)
        confirmed = {number for number, cells in suspects if is_note(cells, headers, schema.places)}
        if confirmed == notes:
            return schema
        notes = confirmed


def _schema(table: FoundTable, reserved: Collection[str], strict: bool) -> Schema:
    """If `strict`, a column that every card fills is required, which is how the reader tells the notes."""
    schema, headers, source = Schema(), table.header[1], table.sheet.name
    special = {place: column for column, place in match(headers, [NAME, COUNT]).places.items()}
    taken = {*reserved, NAME.name, COUNT.name}
    for place, header in enumerate(map(str, headers)):
        if not header or not isinstance(headers[place], str):
            continue
        by_row = {number: cell_at(cells, place) for number, cells in table.rows}
        values = [cell for cell in by_row.values() if cell != ""]
        if sum(str(other).casefold() == header.casefold() for other in headers) > 1:
            schema.left_out.append(f"{quoted(header)} heads more than one column.")
            continue
        if number := next((number for number, cell in by_row.items() if cell is UNCALCULATED), None):
            raise error_at(source, number, UNCALCULATED.why, header)
        if not all(fits(cell, NAME) for cell in values):
            schema.left_out.append(f"{quoted(header)} has dates, merged cells or others that cannot be read.")
            continue
        if special.get(place) is NAME:
            column = replace(NAME, default="" if len(values) < len(by_row) else None)
        elif special.get(place) is COUNT:
            column = COUNT
            for number, cell in by_row.items():
                if not fits(cell, COUNT):
                    raise error_at(
                        source, number, f"{quoted(cell)} is not a number of cards. Change it.", header
                    )
        else:
            column = _narrowest_column(_field_name(header, taken), values)
            taken.add(column.name)
            required = replace(column, default=None)
            is_full = is_required(required) and all(fits(cell, required) for cell in by_row.values())
            if strict and is_full and not _would_pass_for_name(required, values, schema):
                column = required
            if remark := _remark(column, values):
                schema.remarks[column.name] = remark
        schema.places[replace(column, headers=(header,))] = place
    columns = list(schema.places)
    if not any(column.name != COUNT.name for column in columns):
        raise BadInput(f"{source} has no column that can be read. {' '.join(schema.left_out)}".strip())
    schema.places = {
        _without_needless_header(column, columns, headers): place for column, place in schema.places.items()
    }
    schema.left_out = list(dict.fromkeys(schema.left_out))
    return schema


def _would_pass_for_name(column: Column, values: list[Cell], schema: Schema) -> bool:
    """The first required text is taken for the cards' names, which it cannot be if its values recur."""
    has_name = any(other.domain == NAME.domain and is_required(other) for other in schema.places)
    return column.domain == NAME.domain and not has_name and len(set(values)) < max(len(values), 2)


def _field_name(header: str, taken: Collection[str]) -> str:
    """`Cost ($)` is `cost`."""
    for text in (without_unit(header), header):
        text = unicodedata.normalize("NFKC", text.replace("#", " number ")).lower()
        name = "_".join(
            "".join(letter if f"a{letter}".isidentifier() else " " for letter in text)
            .replace("_", " ")
            .split()
        )
        name = name if name.isidentifier() else f"column_{name}".rstrip("_")
        if name not in taken and not keyword.iskeyword(name):
            return name
    numbered = (f"{name}_{number if number > 1 else ''}" for number in range(1, len(taken) + 2))
    return next(candidate for candidate in numbered if candidate not in taken)


def _narrowest_column(name: str, cells: list[Cell]) -> Column:
    """The narrowest kind of column that takes all these cells."""
    currencies = {sign for cell in cells for sign in currencies_in(str(cell))}
    for kind in (int, float, bool) if cells and len(currencies) < 2 else ():
        if all(fits(cell, Column(name, Domain(kind), kind())) for cell in cells):
            return Column(name, Domain(kind), kind())
    several = Column(name, Domain(str, several=True), "")
    lists = [words_of(cell) for cell in cells]
    words = Counter(word for cell_words in lists for word in cell_words)
    shared = any(len(group) > 1 and any(words[word] > 1 for word in group) for group in lists)
    short = all(len(word) <= LONGEST_WORD and not re.search(r"[\d.]", word) for word in words)
    return (
        several
        if shared and short and all(fits(cell, several) for cell in cells)
        else Column(name, Domain(str), "")
    )


def _remark(column: Column, cells: list[Cell]) -> str:
    odd = [cell for cell in cells if not fits(cell, replace(NUMBER, default=0))]
    if column.domain.kind is str and odd and 2 * len(odd) <= len(cells):
        return f"Text, because of {quoted(odd[0])}. For numbers, use int and kit.column(read=FUNCTION)."
    return ""


def _without_needless_header(column: Column, columns: list[Column], headers: list[Cell]) -> Column:
    bare = [replace(other, headers=()) for other in columns]
    matched = match(headers, bare if COUNT in bare else [*bare, COUNT])
    plain = replace(column, headers=())
    if plain not in matched.rivals and cell_at(headers, matched.places.get(plain)) == column.headers[0]:
        return plain
    return column
