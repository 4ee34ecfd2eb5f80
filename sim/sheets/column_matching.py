"""Which of a row's cells heads which of a game's columns."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from sim.sheets.model import Cell, Column
from sim.text import names

# These are spelt as `header_key` gives them, and the likeliest title comes first.
TITLES = ("name", "cardname", "title", "cardtitle", "card")
_BARE_QUANTITY = "count|qty|quantity|copies"
_QUANTITY = re.compile(
    rf"(card|deck|print|total)?({_BARE_QUANTITY}|qnty|qnt)((in|per)(the)?(deck|box|game))?"
    r"|(number|num|no|nr|amount)(of)?(copies|cards)((in|per)(the)?deck)?"
    r"|(number|num|no|amount|cards)(in|per)(the)?deck|howmany"
    r"|anzahl|quantité|qté|cantidad|quantità|quantidade|aantal|ilość|количество|колво|枚数|数量"
)
# These may mean something else, such as the size of an effect, so they give way to any header above.
_WEAK_QUANTITIES = (
    "amount duplication multiplicity exemplaires exemplare stückzahl copias cópias antal počet sztuk darab "
    "кількість adet 張數 张数 數量 매수 수량"
).split()

Test = Callable[[str], object]


@dataclass
class ColumnMatch:
    places: dict[Column, int] = field(default_factory=dict)
    rivals: dict[Column, int] = field(default_factory=dict)  # A second header fits each of these as well.


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """The form in which headers are compared: `Fan Pack?` is `fanpack`."""
    text = header.casefold().replace("#", "number").replace("№", "number")
    return "".join(letter for letter in text if unicodedata.category(letter)[0] in "LMN")


@lru_cache(maxsize=4096)
def without_unit(header: str) -> str:
    """`Cost (gold)` and `Cost, gold` are `Cost`."""
    return re.sub(r"\(.*?\)|\[.*?\]|,.*|(?<=\w)\s*#$", "", header, flags=re.DOTALL).strip()


@lru_cache(maxsize=4096)
def is_quantity(header: str) -> bool:
    return any(_QUANTITY.fullmatch(header_key(text)) for text in (header, without_unit(header)))


def match(cells: Sequence[Cell], columns: Sequence[Column]) -> ColumnMatch:
    """The closest spellings are settled first, and a header that is taken is not offered again."""
    matched = _match(tuple(cell if isinstance(cell, str) else "" for cell in cells), tuple(columns))
    own = {column: column for column in columns}  # The cache may hold equal columns of an earlier caller's.
    return ColumnMatch(
        {own[column]: place for column, place in matched.places.items()},
        {own[column]: place for column, place in matched.rivals.items()},
    )


@lru_cache(maxsize=256)  # A study reads its table again for each experiment.
def _match(cells: tuple[str, ...], columns: tuple[Column, ...]) -> ColumnMatch:
    free = {place: cell for place, cell in enumerate(cells) if cell}
    headers, matched = dict(free), ColumnMatch()
    if list(cells) == [column.name for column in columns]:  # This is how we write a table.
        return ColumnMatch({column: place for place, column in enumerate(columns)})
    for column, test, shares in _header_tests(columns):
        if column in matched.places:
            continue
        if places := [place for place, header in (headers if shares else free).items() if test(header)]:
            matched.places[column] = places[0]
            if places[1:]:
                matched.rivals[column] = places[1]
            if not shares or not _also_named_so(headers[places[0]], columns):
                free.pop(places[0], None)
    counter = _quantity_column(columns)
    if counter in matched.places and not counter.headers:
        for place, header in free.items():
            if re.fullmatch(_BARE_QUANTITY, header_key(header)):
                matched.rivals.setdefault(counter, place)
    return matched


def _also_named_so(header: str, columns: Sequence[Column]) -> bool:
    """Whether a column has this header by its own name, beside one that asks for it."""
    keys = header_key(header), header_key(without_unit(header))
    return any(not column.headers and header_key(column.name) in keys for column in columns)


def _header_tests(columns: Sequence[Column]) -> Iterator[tuple[Column, Test, bool]]:
    """Each column with a test for its header, the best first, and whether others may share that header."""
    for column in columns:
        for header in column.headers:
            yield from ((column, test, True) for test in _spellings(header))
    for closeness in range(3):
        for column in columns:
            yield column, _spellings(column.name)[closeness], False
    if (counter := _quantity_column(columns)) and not counter.headers:
        yield counter, is_quantity, False
        yield from ((counter, _spellings(word)[2], False) for word in _WEAK_QUANTITIES)
    for column in columns:
        if header_key(column.name) in TITLES[:-1] and column.domain.kind is str and not column.headers:
            yield from ((column, test, False) for test in title_tests())


def title_tests() -> Iterator[Test]:
    """The headers of a column that names the cards, the likeliest first."""
    yield from (_spellings(title)[1] for title in TITLES)
    yield from (_spellings(title)[2] for title in TITLES[:-1])  # But `Card #` is not a name.


def _spellings(name: str) -> tuple[Test, Test, Test]:
    """Three tests for a header: in any letter case, also without punctuation, and also without its unit."""
    key = header_key(name) or None  # A header may be all signs.
    return (
        lambda header: names.fold(header) == names.fold(name),
        lambda header: header_key(header) == key,
        lambda header: header_key(without_unit(header)) == key,
    )


def _quantity_column(columns: Sequence[Column]) -> Column | None:
    """The column that the usual names for a quantity mean: the game's own, if it has one."""
    numbers = [column for column in columns if column.domain.kind in (int, float)]
    counters = [column for column in numbers if is_quantity(column.name)]
    return min(counters, key=lambda column: column.name == "count", default=None)


def is_typo(header: str, name: str) -> bool:
    """Whether it is `name` with two letters exchanged, or with one too many or too few."""
    short, long = sorted((header_key(without_unit(header)), header_key(name)), key=len)
    if len(long) < 4 or short[:1] != long[:1]:
        return False
    dropped = (long[:at] + long[at + 1 :] for at in range(len(long)))
    exchanged = (long[:at] + long[at + 1] + long[at] + long[at + 2 :] for at in range(len(long) - 1))
    return short in {*dropped, *exchanged} - {long}
