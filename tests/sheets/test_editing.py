"""A changed table goes back to its author with everything else as it was."""

from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

from sim.sheets import formats, read_table, write_changed
from sim.sheets.writing import file_bytes
from tests.sheets.samples import COST, COUNT, FLIES, NAME, TREES, VP, read
from tests.sheets.test_workbooks import FILES, ODS_HEADER, PADDING, TWO_THREES, book, ods

GRID = [["Title", "Art", "Cost ($)", "Qty"], ["Elm", "elm.png", 8, 5], ["Oak", "+1 Card", 3, 4]]


def cells(name):
    sheet = formats.open_file(Path(name).read_bytes(), str(name)).sheets()[-1]
    return [[str(cell) for cell in row] for _, row in sheet.rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
def test_only_the_changed_cells_of_a_text_file_differ(encoding):
    text = "sep=;\r\nMy deck\r\n\r\nName;Text;Cost;VP;Flies\r\nElm;+1 Koło;{};-;{}\r\n"
    text += ';a note\r\nOak;"a;b";$3;{};X\r\n'
    columns = [NAME, COST, replace(VP, read=lambda text: int(text.rstrip("+"))), FLIES]
    rows = read(text.format("$8", "", "2+").encode(encoding), columns)
    rows[0] |= {"cost": 7, "flies": True}
    rows[1]["vp"] = 10
    write_changed("new.csv", columns, rows)
    assert Path("new.csv").read_bytes() == text.format("$7", "X", "10+").encode(encoding)


@pytest.mark.parametrize("source", ["a.csv", "a.xlsx", "a.ods"])
@pytest.mark.parametrize("target", ["b.csv", "b.xlsx", "b.ods"])
def test_other_columns_are_kept_in_any_format_and_a_missing_one_is_added(source, target):
    rows = read(file_bytes(GRID, source), TREES, source)
    rows[1] |= {"cost": 2, "vp": 6}
    write_changed(target, TREES, rows)
    assert cells(target) == [
        [*GRID[0], "vp"],
        ["Elm", "elm.png", "8", "5", "0"],
        ["Oak", "+1 Card", "2", "4", "6"],
    ]


def test_a_workbook_keeps_its_other_sheets_and_its_formats():
    Path("a.xlsx").write_bytes(book([["Notes"]], GRID))
    styled = openpyxl.load_workbook("a.xlsx")
    styled["S2"]["C2"].number_format = "$0"
    styled.save("a.xlsx")
    rows = read_table("a.xlsx", TREES, 9)
    rows[0]["cost"] = 1
    write_changed("b.xlsx", TREES, rows)
    written = openpyxl.load_workbook("b.xlsx")
    assert written["S1"]["A1"].value == "Notes"
    assert (written["S2"]["C2"].value, written["S2"]["C2"].number_format) == (1, "$0")


def test_one_of_several_equal_cells_of_an_ods_file_changes():
    rows = read(ods(ODS_HEADER, (3, "Elm", TWO_THREES, PADDING), (10**6, PADDING)), TREES, "a.ods")
    rows[1]["vp"] = 9
    write_changed("b.ods", TREES, rows)
    assert cells("b.ods")[1:] == [["Elm", "3", "3"], ["Elm", "3", "9"], ["Elm", "3", "3"]]


@pytest.mark.parametrize("changed", range(5))
def test_the_right_row_changes_among_nested_groups(changed):
    start, end = "<table:table-row-group>", "</table:table-row-group>"
    cards = [(1, "Elm", "1"), (2, "Oak", "2"), (1, "Ash", "3"), (1, "Yew", "4")]
    data = ods(ODS_HEADER, *cards, layout="{}" + start + "{}" + start + "{}" + end + "{}" + end + "{}")
    rows, costs = read(data, TREES, "a.ods"), ["1", "2", "2", "3", "4"]
    rows[changed]["cost"], costs[changed] = 9, "9"
    write_changed("b.ods", TREES, rows)
    assert [row[1] for row in cells("b.ods")[1:]] == costs


@pytest.mark.parametrize("name", ["strict.xlsx", "odd_style.xlsx"])
def test_a_workbook_that_cannot_be_copied_is_laid_out_afresh(name):
    rows, expected = read_table(FILES / name, [NAME, COST], 20), cells(FILES / name)
    rows[0]["cost"], expected[1][1] = 9, "9"
    write_changed("b.xlsx", [NAME, COST], rows)
    assert cells("b.xlsx") == expected


def test_a_cell_that_two_columns_read_keeps_the_other_value():
    worth = replace(VP, read=lambda text: text.partition("(")[0])
    columns = [worth, replace(COUNT, headers=("VP",), read=lambda text: text[text.index("x") + 1 : -1])]
    rows = read("VP\n2(x2)\n", columns)
    rows[0]["count"] = 3
    write_changed("new.csv", columns, rows)
    assert Path("new.csv").read_text() == "VP\n2(x3)\n"
