import itertools
from pathlib import Path

import openpyxl
import pytest

from sim.errors import BadInput
from sim.sheets import guard, read_table, table_text, unguard, write_table
from tests.sheets.samples import CARDS, DECK, ITEMS

NAMES = [
    "=1+1",
    "'=x",
    "-5",
    "+2 cards",
    "@x",
    "\tx",
    'a,"b";c',
    "a;b",
    "x\ny",
    "x\ty",
    "Сова",
    "007",
    '="x"',
]
WEIGHTS = [-1.5, 1.234, 0.1 + 0.2, 1e-9, 1000.0]
ROWS = [{"name": n, "weight": w, "rare": w < 1} for n, w in zip(NAMES, itertools.cycle(WEIGHTS))]


def test_clean_text():
    rows = [{"a": "=x", "b": "y,z", "road": "left"}]
    assert table_text(DECK, rows) == 'a,b,road,count\n\'=x,"y,z",left,1\n'


@pytest.mark.parametrize("name", ["t.csv", "t.TSV", "t.xlsx", "t.ods"])
@pytest.mark.parametrize("columns", [ITEMS, ITEMS[:1], ITEMS[1:2]])
def test_what_is_written_reads_back(name, columns):
    write_table(name, columns, ROWS)
    assert read_table(name, columns, 100) == [{c.name: row[c.name] for c in columns} for row in ROWS]


def test_a_workbook_gets_no_formulas():
    write_table("t.xlsx", ITEMS, ROWS)
    assert {cell.data_type for cell in openpyxl.load_workbook("t.xlsx").active["A"]} == {"s"}


def test_nothing_is_overwritten():
    Path("t.csv").write_text("mine")
    with pytest.raises(BadInput, match="already exists"):
        write_table("t.csv", DECK, CARDS)
    assert Path("t.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("path", "text"), [("no/t.csv", "x"), ("t.xls", "x"), ("t.ods", "\a"), ("t.csv", " x"), ("t.xlsx", "\a")]
)
def test_a_refused_write_leaves_no_file(path, text):
    with pytest.raises(BadInput, match=path):
        write_table(path, ITEMS, [{"name": text, "weight": 1.0}])
    assert not list(Path().iterdir())


def test_guard():
    assert [guard(text) for text in ("-1", "-.5", "-1e-09", "'tis", "")] == [
        "-1",
        "-.5",
        "-1e-09",
        "'tis",
        "",
    ]
    for text in ("=A1", "+1", "-1+1", "-1\n", "@x", "\tx", "\rx"):
        assert guard(text) == f"'{text}"
    for size in range(5):
        for letters in itertools.product("'=-1x\t\r ", repeat=size):
            assert unguard(guard(text := "".join(letters))) == text
