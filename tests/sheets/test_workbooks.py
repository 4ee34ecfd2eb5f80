import datetime
import io
import re
import zipfile
from pathlib import Path

import odfdo
import openpyxl
import pytest

import sim
from sim.errors import BadInput
from sim.sheets import FileSettings, read_table
from tests.sheets.samples import CARDS, GRID, TREES, column_of, read, refusal

SHEET = "xl/worksheets/sheet1.xml"
FILES = Path(__file__).parent / "files"


def book(*grids, merge=None, hide=False):
    made, buffer = openpyxl.Workbook(), io.BytesIO()
    made.remove(made.active)
    for number, grid in enumerate(grids, 1):
        sheet = made.create_sheet(f"S{number}")
        for row in grid:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    if hide:
        sheet.sheet_state = "hidden"
    made.save(buffer)
    return buffer.getvalue()


def edited(data, old, new):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(data)) as source,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as out,
    ):
        assert old in source.read(SHEET)
        for name in source.namelist():
            out.writestr(name, source.read(name).replace(old, new) if name == SHEET else source.read(name))
    return buffer.getvalue()


def with_result(data, result):
    """The workbook, with a saved value for its formula."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        empty = re.search(rb"<v></v>|<v ?/>", archive.read(SHEET))[0]
    return edited(data, empty, f"<v>{result}</v>".encode())


def test_a_title_an_offset_and_numbers_as_text():
    grid = [["My deck"], [], *([None, *row] for row in GRID[:2]), [], [None, " fox", "toad", "LEFT", "1,0"]]
    assert read(book(grid, merge="A1:E1"), name="deck.xlsx") == CARDS


def test_a_wrong_recorded_size_drops_no_rows():
    assert read(edited(book(GRID), b"A1:D3", b"A1:B2")) == CARDS


def test_several_sheets():
    assert read(book([["Notes"]], [], GRID)) == CARDS
    assert read(book(GRID, GRID[:2], hide=True)) == CARDS
    assert "sheet 'S1' and sheet 'S2'" in refusal(book(GRID, GRID))
    assert "deck.csv, sheet 'S2', row 5, column road" in refusal(book([], [*GRID, [], ["x", "y", "up"]]))


def test_the_sheet_with_the_most_columns_wins_and_others_can_be_chosen():
    few, full = [["Name"], ["Ann"]], [["Name", "Cost"], ["Elm", 8]]
    assert column_of("name", book(few, full, few)) == ["Elm"]
    assert read_table("deck.csv", TREES, 9, usual=FileSettings("s1"))[0]["name"] == "Ann"
    assert read_table("deck.csv", TREES, 9, usual=FileSettings("Base"))[0]["name"] == "Elm"
    with pytest.raises(BadInput, match=r"no visible sheet 'Base'\. Use S1, S2 or S3"):
        read_table("deck.csv", TREES, 9, FileSettings("Base"))
    assert "--set TABLE.sheet=NAME" in refusal(book(full, [["Name", "VP"], ["Oak", 1]]), TREES)


def ods(*rows, layout=None):
    """From XML, in which a cell of plain text is only its text. The `layout` has a {} for each row."""
    document, buffer = odfdo.Document("spreadsheet"), io.BytesIO()
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = [
        f'<table:table-row table:number-rows-repeated="{times}">'
        + "".join(cell if cell.startswith("<") else text.format(cell) for cell in cells)
        + "</table:table-row>"
        for times, *cells in rows
    ]
    document.body.clear()
    body = layout.format(*lines) if layout else "".join(lines)
    document.body.append(odfdo.Element.from_tag(f'<table:table table:name="S">{body}</table:table>'))
    document.save(buffer)
    return buffer.getvalue()


ODS_HEADER = (1, "Name", "Cost", "VP")
TWO_THREES = (
    '<table:table-cell table:number-columns-repeated="2" office:value-type="float" office:value="3"/>'
)
PADDING = '<table:table-cell table:number-columns-repeated="16000"/>'


def test_an_ods_file_repeats_rows_and_cells():
    data = ods(ODS_HEADER, (2, "Elm", TWO_THREES, PADDING), (5, PADDING), (1, "Oak", "$2"), (10**6, PADDING))
    assert [(row["name"], row["cost"], row["vp"]) for row in read(data, TREES)] == [
        ("Elm", 3, 3), ("Elm", 3, 3), ("Oak", 2, 0),
    ]  # fmt: skip
    assert "spans more" in refusal(ods(ODS_HEADER, (10**9, "Elm")), TREES)
    assert "spans more" in refusal(ods(ODS_HEADER, (1, TWO_THREES.replace('"2"', '"2000000000"'))), TREES)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("<table:covered-table-cell/>", "merged"),
        ('<table:table-cell office:value-type="date" office:date-value="2024-01-02"/>', "date"),
        ('<table:table-cell table:formula="of:=1+2"/>', "no saved value"),
        (
            '<table:table-cell table:formula="of:=1/0" office:value-type="float" office:value="0">'
            "<text:p>#DIV/0!</text:p></table:table-cell>",
            "failed",
        ),
    ],
)
def test_cells_of_an_ods_file_that_hold_no_number(cell, message):
    said = refusal(ods(ODS_HEADER, (3, PADDING), (1, "Elm", cell)), TREES)
    assert "row 5, column cost" in said and message in said


def test_formulas_count_by_their_saved_value():
    data = book([GRID[0], ["x", "y", "left", "=1+2"]])
    assert "row 2, column count: the formula has no saved value" in refusal(data)
    assert read(with_result(data, "3"))[0]["count"] == 3
    assert read(edited(data, b'r="D2"', b'r="D2" t="str"'))[0]["count"] == 1
    assert read(book([[*GRID[0], "note"], *([*row, "=A1"] for row in GRID[1:])])) == CARDS


def menagerie(name=None):
    return sim.describe("menagerie", table="cards", rules={"cards": FILES / name} if name else {}).cards


def test_zeros_that_stand_in_for_the_results_of_formulas_are_refused():
    with pytest.raises(BadInput, match=r"row 2, column power: .* never calculated"):
        menagerie("uncalculated.xlsx")
    with pytest.raises(BadInput, match="never calculated"):
        sim.new("mine.py", cards=FILES / "uncalculated.xlsx")


@pytest.mark.parametrize("result", ["7.0000000000000009", "6.9999999999999991"])
def test_a_rounding_error_is_not_seen(result):
    assert column_of("cost", with_result(book([["Name", "Cost"], ["Elm", "=0.07*100"]]), result)) == [7]
    assert column_of("cost", ods(ODS_HEADER, (1, "Elm", TWO_THREES.replace('"3"', f'"{result}"')))) == [7]
    assert column_of("cost", f"Name,Cost\nElm,{result}") == [7]
    assert "not a whole number" in refusal(book([["Name", "Cost"], ["Elm", 7.000001]]), TREES)


@pytest.mark.parametrize("name", ["strict.xlsx", "odd_style.xlsx"])
def test_strict_workbooks_and_odd_styles_open(name):
    assert menagerie(name) == menagerie()


@pytest.mark.parametrize(
    ("cell", "message"), [(datetime.date(2024, 1, 2), "date"), ("#N/A", "failed"), (True, "not a whole")]
)
def test_cells_that_hold_no_number(cell, message):
    assert message in refusal(book([GRID[0], ["x", "y", "left", cell]]))


def test_a_merged_cell_does_not_become_the_default():
    assert "row 3, column count: the cell is merged" in refusal(book(GRID, merge="D2:D3"))


def test_archives_that_cannot_be_read():
    assert "damaged" in refusal(book(GRID)[:900])
    assert "unpacks to more" in refusal(
        edited(book(GRID), b"<sheetData>", b"<sheetData>" + b" " * 21_000_000)
    )
    assert "spans more" in refusal(book([{"XFD": 1}] * 130))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("content.xml", "")
    assert "damaged" in refusal(buffer.getvalue())
