"""Headers and cells as designers type them."""

import re
from dataclasses import replace

import pytest

from sim.sheets import Column
from sim.text.values import Domain
from tests.sheets.samples import COST, COUNT, FLIES, NAME, TAGS, TREES, VP, column_of, read, refusal

CLEAN = [
    {"name": "Elm", "cost": 8, "vp": 1, "flies": False, "count": 5},
    {"name": "Oak", "cost": 3, "vp": 2, "flies": False, "count": 4},
]
BODY = "\nElm,8,1,5\nOak,3,2,4\n"


@pytest.mark.parametrize(
    "header",
    [
        *(
            f"Name,Cost,VP,{each}"
            for each in ("Qty", "QTY.", "Quantity", "Copies", "# of copies", "Card count")
        ),
        *(f"Name,Cost,VP,{each}" for each in ("No. in deck", "Qty (base)", "Amount", "Кол-во", "Qty #")),
        *(f"Name,{each},V.P.,Count" for each in ("Cost ($)", "Cost($)", "Cost [gold]", '"Cost, $"', "Cost:")),
        *(f"{each},Cost,VP,Count" for each in ("Title", "Card name", "CardName", "Card", "Name (EN)")),
        "Title,My game\nName,Cost,VP,Count",
        "Name,Cost,VP,Count,Share\n,,,,0.25",
    ],
)
def test_a_header_in_other_words(header):
    table = read(header + BODY, TREES)
    assert table == CLEAN
    assert table.summary.startswith("Read 9 cards in 2 rows from deck.csv") and not table.warning


def test_the_summary_tells_what_was_taken_skipped_and_left():
    table = read("Title,Qty,Cost,VP,Flies,Art\nElm,5,8,1,no,elm.png\n,,,,,a note", TREES)
    assert table.summary == (
        "Read 5 cards in 1 row from deck.csv, taking 'Qty' as count and 'Title' as name. "
        "Skipped row 3, empty in every column that is read. Not read: 'Art'."
    )


def test_a_heading_that_passes_for_a_card_is_pointed_out():
    table = read("Name,Qty\nTrees,\nElm,5", [NAME, COUNT])
    assert table.summary.endswith("The count is empty, and taken as 1, in row 2.")


def test_a_default_is_told_beside_the_columns_that_were_not_read():
    table = read("Name,Country,Price,VP,#\nElm,Peru,8,,5", TREES)
    assert table == [{"name": "Elm", "cost": 0, "vp": 0, "flies": False, "count": 1}]
    assert table.warning.startswith(
        "In deck.csv, cost is 0, flies is false and count is 1 on every card, for want of a column; "
        "vp is 0 in 1 empty cell. Not read: 'Country', 'Price' and '#'."
    )


@pytest.mark.parametrize("header", ["Country,Cast", "County,Coat", "Mount,Post"])
def test_an_unrelated_header_is_no_misspelling(header):
    assert column_of("count", f"Name,{header}\nElm,Peru,fur") == [1]


@pytest.mark.parametrize("header", ["Qty,Copies", "Count,Qty", "Copies,Count", "Qty (2p),Qty (4p)"])
def test_two_quantities_are_refused_until_the_game_chooses(header):
    text, second = f"Name,{header}\nElm,2,3", header.split(",")[1]
    assert "could each be the count" in refusal(text, TREES)
    assert column_of("count", text, [NAME, replace(COUNT, headers=(second,))]) == [3]


def test_a_quantity_that_the_game_declares_is_its_own():
    columns = [NAME, Column("copies", Domain(int), 0), COUNT]
    for header in ("Copies", "Qty"):
        assert read(f"Name,{header}\nElm,5", columns) == [{"name": "Elm", "copies": 5, "count": 1}]
    assert read("Name,Copies,Count\nElm,5,2", columns) == [{"name": "Elm", "copies": 5, "count": 2}]


def test_the_closest_header_wins():
    text = "Title,Name,Cost (old),Cost,Amount,Count,Count (4p)\nSir,Elm,1,2,3,4,5"
    assert read(text, [NAME, COST, COUNT]) == [{"name": "Elm", "cost": 2, "count": 4}]
    assert column_of("cost", text, [NAME, replace(COST, headers=("Price", "cost (old)"))]) == [1]
    assert column_of("name", "Title,Notes\nElm,tall") == ["Elm"]


def test_a_card_is_not_taken_for_the_header():
    columns = [COST, VP, FLIES, COUNT]
    assert column_of("cost", "Cost,Kind,Also\n1,tree,\n2,VP,Flies\n3,,", columns) == [1, 2, 3]


@pytest.mark.parametrize(
    ("column", "cells", "values"),
    [
        (COST, ["$8", "$ 3", "-$2", "$-", "–", "—", "$1,200.00"], [8, 3, -2, 0, 0, 0, 1200]),
        (Column("cost", Domain(float)), ["1,50 €", "1.250 €"], [1.5, 1250]),
        (FLIES, ["X", "", "x", "-", "Y", "n", "FALSE"], [True, False, True, False, True, False, False]),
        (replace(FLIES, default=True), ["✓", "", "✔️", "✗"], [True, False, True, False]),
        (replace(FLIES, default=None), ["X", ""], [True, False]),
        (TAGS, ["Tool, Weapon", "Tool/Big axe", "", "-"], ["Tool, Weapon", "Tool, Big axe", "", ""]),
        (Column("tags", Domain(str, choices=("tool", "gem"), several=True)), ["GEM,Tool"], ["gem, tool"]),
        (Column("text", Domain(str)), ["-", "$3"], ["-", "$3"]),
        (replace(COST, read=lambda text: int(text.rstrip("+"))), ["2+", "3", "", "-"], [2, 3, 0, 0]),
    ],
)
def test_cells(column, cells, values):
    text = f"name;{column.name}\n" + "".join(f"Elm;{cell}\n" for cell in cells)
    assert column_of(column.name, text, [NAME, column]) == values


@pytest.mark.parametrize(
    ("column", "cells", "message"),
    [
        (COST, ["3+"], "cost: int = kit.column(0, read=FUNCTION)"),
        (COST, ["$3", "50¢"], "both $ and ¢"),
        (COUNT, ["-"], "could mean 0, or the usual 1"),
        (replace(COST, default=None), ["-"], "give the column a default"),
        (FLIES, ["X", "✓"], "either true or false"),
        (FLIES, ["✗"], "either true or false"),
        (Column("tags", Domain(str, choices=("tool", "gem"))), ["tool, gem"], "tags: list[str]"),
        (Column("tags", Domain(str, choices=("tool", "gem"), several=True)), ["tool, gun"], "not 'gun'"),
        (replace(COST, read=lambda text: int(text)), ["3?"], "(test_as_typed.py, line "),
        (replace(COST, read=str.lower), ["X"], "made 'X' into 'x', which is not a whole number"),
    ],
)
def test_doubtful_cells_are_refused_with_their_place(column, cells, message):
    said = refusal(f"name;{column.name}\n" + "".join(f"Elm;{cell}\n" for cell in cells), [NAME, column])
    assert said.startswith(f"deck.csv, row 2, column {column.name}: ") and message in said


def test_two_columns_read_one_cell():
    worth = replace(VP, read=lambda text: re.match(r"\d+", text)[0])
    copies = replace(COUNT, headers=("VP",), read=lambda text: text.partition("x")[2].rstrip(")") or None)
    assert read("VP\n7(x2)\n3", [worth, copies]) == [{"vp": 7, "count": 2}, {"vp": 3, "count": 1}]
