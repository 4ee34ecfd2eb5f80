"""Card lists as designers keep them: with notes, with no header, with no count, and on several sheets."""

from dataclasses import replace
from pathlib import Path

import pytest

import sim
from sim.cli.main import simulate
from sim.sheets.column_matching import match
from sim.sheets.inference import COUNT, NAME
from tests.sheets.samples import DECK, TREES, column_of, read, refusal
from tests.sheets.test_in_games import game, total
from tests.sheets.test_workbooks import book

HEADERLESS = "1;Sling;Weapon;2\n2;Pike;Weapon;3\n3;Cloak;Armour;1\n4;Helm;Armour;4\n"


def new(data, **settings):
    """The cards of a game that is made from the file, and what the user is told about them."""
    Path("cards.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    notes = sim.new("mine.py", cards="cards.csv", **settings).notes
    return list(sim.describe("mine.py", table="cards").cards), " ".join(notes)


@pytest.mark.parametrize(
    ("text", "field", "values"),
    [
        ("Animal,Reward,Facing\nOtter,coin,L\nBadger,card,L\nNewt,token,R", "animal", "Otter Badger Newt"),
        ('Reward,Weight\ncoin,"2,25"\nname,"1,5"\ncard,"1,5"', "reward", "coin name card"),
        ("Tier,Prize,Cost\nlow,coin,1\nhigh,copies,2\nmid,title,3", "tier", "low high mid"),
        ("Game,Forest\nName,Type\nElm,tree\nOak,tree", "name", "Elm Oak"),
        ("Animal,2,3,4\nOtter,1,1,2\nNewt,0,2,2", "animal", "Otter Newt"),
        ("Fire,Art\nFire,a.png\nWater,b.png\nFire,c.png", "fire", "Fire Water Fire"),
        ("My deck, v2\nType;Weight;Side\nTool, Gear;1,5;a\nGem, Gear;2,5;b", "side", "a b"),
    ],
)
def test_a_card_is_not_taken_for_the_header(text, field, values):
    assert [card[field] for card in new(text)[0]] == values.split()


@pytest.mark.parametrize("names", [["Fire; Ice", "Water; Mud"], ["Fire, Ice", "Water", "Earth | Air"]])
def test_names_in_a_single_column_may_hold_separators(names):
    assert [card["name"] for card in new("\n".join(["Name", *names]))[0]] == names


def test_a_card_is_not_taken_for_the_header_of_a_game_that_has_its_columns():
    assert "has no header row" in refusal("Otter,river,coin\nBadger,wood,card\nNewt,pond,token", TREES)


@pytest.mark.parametrize("text", [HEADERLESS, "Sling,2\nPike,3", "Sling,Weapon\nPike,Weapon\nHelm,Armour"])
def test_a_file_with_no_header_is_told_so(text):
    with pytest.raises(sim.BadInput, match=r"has no header row: row 1, .*'Sling'.* --header"):
        new(text)


def test_a_new_game_keeps_the_header_that_it_was_given():
    Path("cards.csv").write_text(HEADERLESS)
    assert simulate(["new", "mine.py", "--cards", "cards.csv", "--header", ",Name,Kind,Qty"]) == 0
    cards = sim.describe("mine.py", table="cards").cards
    assert len(cards) == 4 and cards[0] == {"name": "Sling", "kind": "Weapon", "count": 2}
    Path("headed.csv").write_text("Qty,Name\n7,Bow\n")
    assert sim.describe("mine.py", table="cards", rules={"cards": "headed.csv"}).cards[0]["count"] == 7


def test_a_header_can_be_set_and_a_balanced_copy_still_has_none():
    Path("cards.csv").write_text("Elm,1,2\nOak,3,1\n")
    path, header = game(["name: str", "vp: int"]), "cards.header=name,vp,count"
    with pytest.raises(sim.BadInput, match=r"no header row.* --set cards\.header="):
        total(path, jit=False)
    assert total(path, header, jit=False) == 5
    settings = {"games": 200, "seed": 1, "jit": False, "write": "mended.csv", "rules": [header]}
    sim.balance(path, vary="cards.Elm.vp=1:2", targets="total.mean>6", **settings)
    assert Path("mended.csv").read_text() == "Elm,2,2\nOak,3,1\n"


@pytest.mark.parametrize("note", [",,0.25", "Birds,,", "# to be tested,,", "Note: a draft,,", "-----,,"])
def test_a_note_is_not_taken_for_a_card(note):
    cards, told = new(f"Animal name,Points,Qty\n{note}\nOtter,3,1\nHeron,5,2\nBadger,2,1\n")
    assert [card["animal_name"] for card in cards] == ["Otter", "Heron", "Badger"]
    assert "Skipped row 2" in told and "as a note" in told


def test_stray_figures_above_the_cards_are_notes():
    cards, told = new("Animal name,Points,Share\n,,0.25\n,,0.31\nOtter,3,X\nHeron,5,\nBadger,2,X\n")
    assert [card["share"] for card in cards] == [True, False, True]
    assert "Skipped rows 2 ('0.25') and 3 ('0.31') as notes." in told


@pytest.mark.parametrize(
    "text", ["Name,Cost,Text,Qty\nElm,1,a,1\nOak,2,b,1\nAir,,,3", "Suit,Qty,Rare\nRed,2,\nRed,2,X\n,1,"]
)
def test_a_card_with_few_cells_is_still_a_card(text):
    assert sum(card["count"] for card in new(text)[0]) == 5


def test_a_note_is_skipped_in_a_game_that_has_its_columns():
    table = read("a,b,road,count\nBends,,,\nowl,fox,left,2\n", DECK)
    assert len(table) == 1 and "Skipped row 2 ('Bends') as a note." in table.summary
    assert column_of("name", "Name,Cost,VP\n#1 Fan,,\n# cut for now,,\nElm,1,2") == ["#1 Fan", "Elm"]


def test_a_repeated_header_is_refused_at_its_row():
    with pytest.raises(sim.BadInput, match="row 4: the header is repeated here"):
        new("count,Name,Guards\n4,Vault,1\n2,Larder,0\ncount,Name,Guards\n3,Attic,2\n")


def test_a_rarer_word_for_the_count_is_taken():
    cards, _ = new("Duplication,Title,Side\n,Harbour,north\n8,Ferry,north\n3,Tollgate,south\n")
    assert [card["count"] for card in cards] == [1, 8, 3]


def test_columns_that_might_be_the_count_are_named_in_any_language(capsys):
    note = "No column is taken as the count, so each row is one card. If 'Kpl' is the number of copies"
    assert note in new("Nro,Nimi,Paino,Kpl\n1,Susi,0.5,4\n2,Karhu,2,1\n3,Ilves,1,2\n4,Ahma,1,2\n")[1]
    for command in (["describe", "mine.py"], ["describe", "mine.py", "--table", "cards"]):
        simulate(command)
        assert note in " ".join("".join(capsys.readouterr()).split())


def test_a_new_game_says_which_sheet_it_read_and_which_others_there_are():
    cards, told = new(book([["To do"], ["art"]], [["Name", "Qty"], ["Elm", 2]], [["Rules"]]))
    assert cards == [{"name": "Elm", "count": 2}]
    assert "sheet 'S2'" in told and "also has 'S1' and 'S3': choose with --sheet NAME" in told


def test_a_refusal_over_one_sheet_says_how_to_choose_another():
    data = book([["Name", "Qty"], ["Elm", "lots"]], [["Name"], ["Oak"]])
    with pytest.raises(sim.BadInput, match=r"sheet 'S1', row 2.*'S2'.*--sheet NAME"):
        new(data)
    assert new(data, sheet="S2")[0] == [{"name": "Oak", "count": 1}]
    assert "--set TABLE.sheet=NAME" in refusal(data, TREES)


def test_a_table_names_its_encoding():
    data = "Name,Qty\nKoło,2\n".encode("cp1250")
    cards, told = new(data, encoding="windows-1250")
    assert cards[0]["name"] == "Koło" and "read as Windows-1250" in told
    for encoding in ("cp1250", "utf-8"):  # Another file is in the game's encoding unless it is Unicode.
        Path("other.csv").write_bytes("Name\nŁoś\n".encode(encoding))
        assert sim.describe("mine.py", table="cards", rules={"cards": "other.csv"}).cards[0]["name"] == "Łoś"
    Path("other.csv").write_bytes("Name\n剣\n".encode("shift_jis"))
    rules = {"cards": "other.csv", "cards.encoding": "shift_jis"}
    assert sim.describe("mine.py", table="cards", rules=rules).cards[0]["name"] == "剣"
    for encoding, message in (("utf-8", "is not UTF-8 text"), ("hex", "there is no encoding 'hex'")):
        with pytest.raises(sim.BadInput, match=message):
            sim.describe("mine.py", table="cards", rules={"cards.encoding": encoding})


def test_a_table_that_was_read_earlier_changes_no_new_game():
    match(["Title", "Copies"], [replace(NAME), replace(COUNT)])
    assert new("Title,Copies\nElm,2\nOak,3\n")[0] == [
        {"name": "Elm", "count": 2},
        {"name": "Oak", "count": 3},
    ]
