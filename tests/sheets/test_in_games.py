"""What a game, a command and a report make of a designer's spreadsheet."""

import json
import pickle
from pathlib import Path

import pytest

import sim
from sim.cli.main import simulate
from sim.engine.experiment import plan
from sim.sheets.writing import file_bytes
from tests.sheets.test_workbooks import book

GAME = """
from sim import kit

PLAYERS = kit.players(1, 1)

class Card(kit.Row):
    {fields}

class Rules(kit.Rules):
    cards = kit.table(Card, {table})

class State(kit.State):
    deck = kit.pile(60, of="cards")
    total: int

def moves(state, rules, legal):
    legal.add(0)

def play(state, rules, move, dice):
    state.deck.stock(rules.cards)
    for card in state.deck:
        state.total += {worth}
    state.end_turn()
    state.win(0)

@kit.measure
def total(state, rules):
    return state.total
"""
PRINTED = [
    ["Forest, draft 3"],
    ["Card name", "Qty", "Cost ($)", "Victory points", "Type", "Fan Pack?", "Range", "Class", "Art", "Art"],
    ["Elm", 15, "$8", 1, "Tool, Weapon", "X", "3+", "a", "elm.png", 1],
    ["Дуб", 14, "$3", "-", "Tool", "", 2, 'b"\\', "oak.png", 2],
]


def game(fields, worth="card.vp", table='"cards.csv"'):
    Path("game.py").write_text(GAME.format(fields="\n    ".join(fields), worth=worth, table=table))
    return "game.py"


def total(path, *rules, **settings):
    return sim.run(path, games=2, seed=1, rules=rules, **settings).metrics["value"]["total.mean"]


@pytest.mark.parametrize(
    ("field", "test"),
    [
        ("list[str]", '("Tool" in card.tags) + 10 * len(card.tags)'),
        ("set[str]", '("Tool" in card.tags) + 10 * len(rules.cards[card].tags)'),
        (
            'tuple[str, ...] = kit.column(choices=("Tool", "Toolbox", "Gem"))',
            'card.tags.count("Tool") + 10 * len(card.tags)',
        ),
    ],
)
def test_play_tests_the_words_of_a_cell(field, test, capsys):
    Path("cards.csv").write_text('Name,Tags,Qty\nAxe,"Tool, Gem",2\nBox,Toolbox,1\nAir,,1\n')
    path = game(["name: str", f"tags: {field}"], test)
    assert total(path) == total(path, jit=False) == 52
    assert total(path, "cards.Air.tags=Gem/Tool") == 73
    assert "plain Python" not in capsys.readouterr().err


def test_a_game_names_its_headers_its_sheet_and_its_cards():
    head = ["Id", "Stars", "Per box", "Copies"]
    Path("all.xlsx").write_bytes(book([head, ["a1", "2+", 3, 9]], [head, ["b1", "5", 2, 9]]))
    fields = [
        "id: str",
        'vp: int = kit.column(header=("Points", "Stars"), read=lambda text: int(text.rstrip("+")))',
        'count: int = kit.column(header="Per box")',
    ]
    path = game(fields, table='"all.xlsx", sheet="S2", named_by="id"')
    assert total(path) == 10
    assert total(path, "cards.sheet=s1") == 6
    assert total(path, "cards.sheet=S1", "cards.a1.vp=4") == 12
    swept = sim.sweep(path, vary="cards.sheet=S1,S2", metrics="total.mean", games=2, seed=1, out="saved")
    assert list(swept.rows["value"]) == [6, 10]
    sim.describe(path, table="cards", output="clean.csv")
    assert total(path, "cards=clean.csv") == 10
    with pytest.raises(sim.BadInput, match="no visible sheet 'S3'"):
        total(path, "cards.sheet=S3")
    assert len(pickle.dumps(plan(path, seed=1).tables)) < 1000  # The workbook does not travel to a cluster.


@pytest.mark.parametrize(
    ("fields", "by_value"), [(["title: str"], "Elm-1"), (['name: str = ""'], "-1"), ([], "1")]
)
def test_a_card_is_known_by_its_title_and_by_its_values(fields, by_value):
    Path("cards.csv").write_text("Title,VP\nElm,1\nOak,2\n")
    path = game([*fields, "vp: int"])
    for card in ("elm", by_value):
        assert total(path, f"cards.{card}.vp=5", jit=False) == 7
    with pytest.raises(sim.BadInput, match="set twice"):
        total(path, "cards.Elm.vp=5", f"cards.{by_value}.vp=6")


def test_what_was_not_read_is_said_in_every_form(capsys):
    Path("mine.csv").write_text("Name,Cost,Power,Theft,Qty\nElm,1,2,3,40\n")
    command = ["menagerie", "--set", "cards=mine.csv"]
    account, doubt = "Read 40 cards in 1 row from mine.csv", "steal is 0 on every card"
    simulate([*command, "--games", "10", "--report", "page.html"])
    for text in (capsys.readouterr().out, Path("page.html").read_text(encoding="utf-8")):
        assert account in text and doubt in text and "Theft" in text
    simulate([*command, "--games", "10", "--format", "json"])
    printed = capsys.readouterr()
    assert doubt in printed.err and account in " ".join(json.loads(printed.out)["assumptions"])
    simulate(["describe", *command, "--table", "cards"])
    printed = capsys.readouterr()
    assert account in printed.err and doubt in printed.err and printed.out.startswith("name,")


def test_balance_writes_the_users_own_file():
    Path("cards.csv").write_text("Title,Art,VP (max),Qty\nElm,elm.png,$1,2\n")
    path = game(["vp: int"])
    settings = {"games": 200, "seed": 1, "jit": False, "write": "mended.csv"}
    sim.balance(path, vary="cards.Elm.vp=1:3", targets="total.mean>5", **settings)
    assert Path("mended.csv").read_text() == "Title,Art,VP (max),Qty\nElm,elm.png,$3,2\n"


@pytest.mark.parametrize("name", ["cards.csv", "cards.xlsx", "cards.ods"])
def test_a_new_game_declares_the_columns_of_a_file(name):
    Path(name).write_bytes(file_bytes(PRINTED, name))
    Path("games").mkdir()
    assert simulate(["new", "games/mine.py", "--cards", name]) == 0
    assert sim.describe("games/mine.py", table="cards").to_dict()["rows"] == [
        {"name": "Elm", "cost": 8, "victory_points": 1, "type": "Tool, Weapon", "fan_pack": True}
        | {"range": "3+", "class_": "a", "count": 15},
        {"name": "Дуб", "cost": 3, "victory_points": 0, "type": "Tool", "fan_pack": False}
        | {"range": "2", "class_": 'b"\\', "count": 14},
    ]
    text = Path("games/mine.py").read_text(encoding="utf-8")
    assert "type: list[str]" in text and "# Left out: 'Art'" in text and "because of '3+'" in text
    assert sim.run("games/mine.py", games=20, seed=1, jit=False).metrics["value"]["turns.mean"] == 10


def test_a_new_game_compiles_and_passes_its_check():
    Path("cards.csv").write_text("Colour;Value;Qty;Copies\nred;1,5;20;1\nblue;2;20;1\n")
    sim.new("mine.py", cards="cards.csv")
    assert sim.check("mine.py", games=50, players=2).ok


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Name\n", "needs a header row"),
        ("Name,Qty\nElm,lots", "not a number of cards"),
        ('a,b\n"x,y', "quote"),
    ],
)
def test_no_game_is_written_for_a_file_that_cannot_be_read(text, message):
    Path("cards.csv").write_text(text)
    with pytest.raises(sim.BadInput, match=message):
        sim.new("mine.py", cards="cards.csv")
    assert not Path("mine.py").exists()
