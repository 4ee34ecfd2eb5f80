"""A deck from a spreadsheet plays as the built-in one does, and a hostile deck ends cleanly."""

import openpyxl
import pytest

import sim
from sim.errors import BadInput
from sim.observers.block import play_block
from tests.games.forest_adapter import Table, experiment
from tests.games.forest_model import built_in_deck
from tests.games.forest_positions import cards

MIXED = built_in_deck("mixed")
MESSY = [
    ["Зачарованный лес"],
    [],
    ["Notes", " ROAD ", "B", "Count", "a "],
    *(
        ["№", f" {card.road.title()}", card.b.upper(), ["", 1, "1,0"][number % 3], card.a.replace("_", "-")]
        for number, card in enumerate(MIXED)
    ),
    [""] * 5,
]


def tally(games=500, strategies=("planner", "eager"), **settings):
    return play_block(experiment(strategies=strategies, **settings), 0, games).tally


@pytest.mark.parametrize(
    ("name", "separator", "encoding"),
    [("deck.csv", ";", "cp1251"), ("deck.csv", ";", "utf-8-sig"), ("deck.tsv", "\t", "utf-16")],
)
def test_a_messy_text_file_plays_as_the_built_in_deck(tmp_path, name, separator, encoding):
    text = "".join(separator.join(map(str, row)) + "\r\n" for row in MESSY)
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert tally(deck=str(tmp_path / name)) == tally() != tally(deck="bends")


def test_a_messy_workbook_plays_as_the_built_in_deck(tmp_path):
    book = openpyxl.Workbook()
    for row in MESSY:
        book.active.append(row)
    book.save(tmp_path / "deck.xlsx")
    assert tally(deck=str(tmp_path / "deck.xlsx")) == tally()


def test_only_a_built_in_deck_is_called_assumed():
    for deck in ("mixed", "bends"):
        assert "assumed" in experiment(deck=deck).assumptions[0]
    assert experiment(deck=MIXED).assumptions == []


def test_a_row_with_a_count_of_0_is_not_in_the_deck(tmp_path):
    path = tmp_path / "deck.csv"
    path.write_text("a,b,road,count\nagain,again,left,40\nagain,raid,left,0\n")
    with pytest.raises(BadInput, match="same symbol twice"):
        experiment(deck=str(path))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"deck": cards("A<A D-D") * 32}, "same symbol twice"),
        ({"deck": MIXED[:24]}, "24 cards.* 25"),
        ({"hand_size": 16}, "64 cards.* 65"),
        ({"deck": cards("A-D G-R") * 500 + cards("C-C")}, "1,001 cards"),
        ({"hand_size": 21}, "0 to 20"),
        ({"players": 1}, "2 to 6"),
        ({"players": 7}, "2 to 6"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_rules_that_make_no_game_are_refused(settings, words):
    with pytest.raises(BadInput, match=words):
        experiment(**settings)


def test_a_deck_with_no_card_to_spare_plays():
    assert Table(experiment(deck=MIXED[:25])).play_out()["empty_draw"]


@pytest.mark.parametrize("spare", [0, 1, 30])
def test_a_deck_on_which_nobody_can_play_is_a_deadlock_once_it_is_drawn(spare):
    deck = cards("A-D") + cards("C-C") * (24 + spare)
    assert Table(experiment(deck=deck)).play_out()["deadlock"]
    found = tally(deck=deck)
    assert (found.total("end.deadlock"), found.lengths) == (500, {spare: 500})


def test_games_that_go_round_for_ever_are_counted_as_timeouts(tmp_path):
    """No raid card can ever be played, while `clear` sends the few that can round through the deck."""
    path = tmp_path / "deck.csv"
    path.write_text(
        "a,b,road,count\nmountains,clear,straight,1\nclear,clear,straight,10\nraid,raid,left,60\n"
    )
    result = sim.run("forest", games=300, rules={"deck": str(path), "hand_size": 12}, max_turns=300, seed=1)
    ends = result.metrics.value
    assert ends["end.timeout"] > 0.5 and ends["end.timeout"] + ends["end.deadlock"] == pytest.approx(1)
    assert ends["end.win"] == ends["end.draw"] == 0


def test_a_hand_can_hold_nearly_the_largest_deck():
    deck = cards("M-T") + cards("T<T") * 9 + cards("R-R") * 990
    found = tally(20, ["random"], players=2, deck=deck, max_turns=1500)
    assert found.total("end.deadlock") + found.total("end.timeout") == 20
    assert found.total("count.empty_draw") > 0
