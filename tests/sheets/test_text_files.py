import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from sim.errors import BadInput
from sim.sheets import read_table
from tests.sheets.samples import CARDS, DECK, GRID, ITEMS, read, refusal

HEAD = "a,b,road,count\n"


def messy(rng):
    separator, order = rng.choice(",;\t"), rng.sample(range(5), 5)

    def typed(value, place):
        text = str(value)
        if isinstance(value, int):
            text += rng.choice(["", ".0", ",0"])
        elif place == 2 or value in GRID[0]:
            text = rng.choice([text, text.upper(), text.title()])
        if separator in text or rng.random() < 0.3:
            text = f'"{text}"'
        return rng.choice(["", " ", "\xa0"]) + text + rng.choice(["", "  ", "\xa0"])

    lines = rng.choice([[], [f"sep={separator}"]]) + rng.choice([[], ["My deck, v2; a draft", ""]])
    for row, note in zip(GRID, ["notes", "café", ""], strict=True):
        lines.append(separator.join(typed([*row, note][place], place) for place in order))
        lines += rng.choice([[], [""], [separator * 4], [" "]])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
    return rng.choice(["\n", "\r\n", "\r", "\r\r\n"]).join(lines).encode(encoding)


def test_a_messy_file_reads_like_the_clean_one():
    rng = random.Random(1)
    for _ in range(300):
        data = messy(rng)
        rows = read(data)
        assert rows == CARDS, data
        assert list(rows[0]) == GRID[0]
        assert type(rows[0]["count"]) is int


def test_a_damaged_file_is_read_or_refused_but_never_crashes():
    rng = random.Random(2)
    for _ in range(500):
        data = bytearray(messy(rng))
        for _ in range(3):
            data[rng.randrange(len(data))] = rng.choice([*b'",;\n\0=', rng.randrange(256)])
        with suppress(BadInput):
            read(bytes(data))


@pytest.mark.parametrize("text", ["a,b,road\nx,y,left", HEAD + "x,y,left,", HEAD + "x,y,left"])
def test_an_optional_column_may_be_absent_or_empty(text):
    assert read(text) == [{"a": "x", "b": "y", "road": "left", "count": 1}]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Épée à deux mains", "cp1252"),
        ("Größe 2×", "cp1252"),
        ("O’Neil’s €5", "cp1252"),
        ("Ёж и сова", "cp1251"),
        *((name, "cp1252") for name in ("Créé", "l’épée", "Ação", "£3", "€5", "„sehr groß“", "Öl", "½")),
        *((name, "cp1251") for name in ("Меч", "Яд", "Ёж", "сова", "Їжак", "Карта №5")),
        ("Сова", "utf-16-le"),
        ("木", "utf-16-be"),
        ("Ã©", "utf-8"),
    ],
)
@pytest.mark.parametrize("plain_rows", [0, 90])
def test_code_pages(name, encoding, plain_rows):
    text = "name;weight\n" + "Big Sword;2\n" * plain_rows + f"{name};1"
    assert read(text.encode(encoding), ITEMS)[-1]["name"] == name


@pytest.mark.parametrize(
    ("name", "encoding"), [("café", "mac-roman"), ("Źle", "cp1250"), ("、亜", "shift_jis")]
)
def test_another_code_page_does_no_harm_in_cells_that_are_not_read(name, encoding):
    for padding in ("", "\n"):  # With an even number of bytes, it might pass for UTF-16.
        assert read(f"name,weight,note\nx,1,{name}{padding}".encode(encoding), ITEMS)[0]["name"] == "x"


def test_any_encoding_but_utf_8_is_told():
    text = "name,weight\nÉpée,1"
    assert "read as" not in read(text, ITEMS).summary + read(text.encode("utf-8-sig"), ITEMS).summary
    assert "read as UTF-16." in read(text.encode("utf-16"), ITEMS).summary
    told = "The file was read as Windows-1252. To change that, use --set TABLE.encoding=NAME."
    assert told in read(text.encode("cp1252"), ITEMS).summary
    assert told in refusal(f"{text}\nx,y".encode("cp1252"), ITEMS)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "1,234", "1.234"], [1.5, 1.234, 1234]),
        (["1.5", "1,234", "1.234"], [1.5, 1234, 1.234]),
        (["1.234,5", "1\u202f234,5", "1'234.5"], [1234.5] * 3),
        (["0,125", "−2", "1,5E+2", "１．５"], [0.125, -2, 150, 1.5]),
    ],
)
def test_numbers(cells, values):
    rows = read("name;weight\n" + "".join(f"x;{cell}\n" for cell in cells), ITEMS)
    assert [row["weight"] for row in rows] == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "name\tweight\nx\t1,234",
            "row 2, column weight: '1,234' can be read in two ways. Write 1234 or 1.2340",
        ),
        ("name;weight\nx;1.234", "two ways"),
        ("name,weight\nx,1,5", "row 2, column C: the row is longer"),
        ("name,weight,note\nx,1,5,", "row 2, column D: the row is longer"),
        ("name,weight\nx,1\ny,2.5\nTotal,3.5", "row 4, column weight: this is the total"),
        *[
            (f"name,weight\nx,{cell}", "is not a number")
            for cell in ("NaN", "inf", "(2)", "2-", "$2$", "50%", ".")
        ],
    ],
)
def test_doubtful_numbers_are_refused(text, message):
    assert message in refusal(text, ITEMS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            f'sep=,\nTitle\n\n{HEAD}"x\ny",y,left\nx,y,lefft',
            "deck.csv, row 5, column road: 'lefft' is not a road. Use straight, left or right.",
        ),
        (HEAD + "x,y,left,2.5", "row 2, column count: '2.5' is not a whole number from 0 to 1,000."),
        (HEAD + "x,y,left,1.000", "Write 1000 or 1."),
        (HEAD + "x,,left,1", "row 2, column b: the cell is empty"),
        (HEAD + "#REF!,y,left,1", "row 2, column a: the formula failed"),
        (HEAD + 'x,"y,left\nx,"y",left', "row 2: a quote"),
        (HEAD + "x,y,left\n" + HEAD, "row 3: the header is repeated"),
        (HEAD + "x,y,left\n" * 101, "row 102: the table may have at most 100 rows"),
        ("x,y,left,1\n" + HEAD + "x,y,left", "row 1: this looks like data"),
        ("a,b,road,cuont\nx,y,left,2", "row 1, column D: 'cuont' is not a column. Did you mean 'count'?"),
        ("a,b,road,\nx,y,left,2", "row 2, column D: '2' has no header"),
        ("a,b,raod\nx,y,left", "Did you mean 'road'?"),
        ("a,road\nx,left", "row 1: there is no column 'b'"),
        ("a,b,road,A\nx,y,left,z", "row 1, column D: 'a' also heads column A"),
        ("x,y,left", "no header row"),
        (HEAD, "no rows"),
        ("", "is empty"),
        (HEAD + "x\0,y,left,1", "NUL"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old .xls"),
    ],
    ids=lambda each: str(each)[-30:],
)
def test_wrong_files_are_refused(text, message):
    assert message in refusal(text)


def test_a_large_file_is_refused():
    assert "larger than 5 MB" in refusal(HEAD + "\n" * 5_000_000)


@pytest.mark.parametrize(("path", "message"), [("./no.csv", r"^\./no\.csv does not exist"), (".", "folder")])
def test_a_path_that_is_no_file(path, message):
    with pytest.raises(BadInput, match=message):
        read_table(path, DECK, 10)


def test_the_import_is_light():
    code = "import sys, sim.sheets; assert 'openpyxl' not in sys.modules and 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
