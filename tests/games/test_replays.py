"""What a replay says is what happened, by the model."""

import re
from collections import Counter

import pytest

import sim
from sim.replaying import recording
from tests.games import bejeweled_adapter, bejeweled_positions, forest_adapter, forest_positions
from tests.games.bejeweled_model import ROWS
from tests.games.bejeweled_positions import gem, purse
from tests.games.forest_positions import play, plays_of

COLOURS = ["red", "orange", "yellow", "green", "blue", "purple", "white"]


def caption(table, move):
    return recording.show_move(table.game, table.number(move))


def test_bejeweled_is_shown_from_the_south_whoever_moves():
    table = bejeweled_adapter.Table(bejeweled_adapter.experiment(super_gems=2, power_gems=2))
    model, swaps = table.model, 0
    while not model.ending:
        text = recording.show_state(table.game)
        shown = [re.findall(r"[A-Z][*!]?|\.", line[:26]) for line in text.splitlines()[:8]]
        for row, words in zip(ROWS, shown, strict=True):
            assert [model.tray.get(cell) for cell in row] == [
                None if word == "." else gem(word) for word in words
            ]
        for seat, side in enumerate(model.sides):
            held, sets = re.search(rf"Seat {seat + 1} \({side}\): (.*); (\d+) of 3 sets", text).groups()
            letters = "".join(letter * int(count) for letter, count in re.findall(r"([A-Z])(\d+)", held))
            assert (purse(letters), int(sets)) == (model.coins[seat], model.sets_in(model.coins[seat]))
        move = table.choice()
        if move[0] == "swap":
            swaps += 1
            ends = [f"{COLOURS[model.tray[r, c].colour]} {'abcdefgh'[c]}{8 - r}" for r, c in move[1:]]
            assert caption(table, move) == "swap " + " with ".join(ends)
        table.make(move)
    assert swaps > 8


def test_bejeweled_names_its_other_moves():
    rules = {"super_gems": 1, "power_coin": "chosen", "sight": 0}
    table = bejeweled_positions.position("R R* R!", coins=["", "", "B"], **rules)
    for move, words in [
        (("claim",), "claim a line"),
        (("coin", 1), "take one orange coin"),
        (("trade", 1, 2, 4), "give orange to seat 3 for blue"),
        *[(("pass",), "pass")] * 4,
        (("refresh",), "refresh the centre"),
    ]:
        assert caption(table, move) == words
        table.make(move)


def test_forest_draws_the_road_and_shows_a_seat_only_its_own_hand():
    table = forest_positions.position("D-A", "A<A A>G R-R M<C", "O-T T>T")
    play(table, "A<A A>G")
    assert recording.show_state(table.game).splitlines() == [
        "         ┌─G",
        "         A",
        "         A",
        "  D───AA─┘",
        "Ends: discard and give_right. Deck 9, discards 0.",
        "Seat 1 (2): M↰C R-R",
        "Seat 2 (2): T↱T O-T",
    ]
    private = recording.show_state(table.game, 1)
    assert "Seat 1 (2)\nSeat 2 (2): T↱T O-T" in private and "R-R" not in private


def test_forest_names_its_moves():
    table = forest_positions.position("D-T", "C<T R-R O-O G-G", "D>A C-C M-M")
    (backwards,) = plays_of(table, "C<T")
    assert caption(table, ("draw",)) == "draw"
    assert caption(table, backwards) == "play T↱C on give_two at the right end, turning right to clear"
    assert caption(table, table.make(backwards).moves[0]) == "give R-R to seat 2"
    table.make(table.model.moves[0])
    table.make(table.model.moves[0])
    (forwards,) = plays_of(table, "D>A")
    assert caption(table, forwards) == "play D↱A on discard at the left end, turning right to again"
    assert caption(table, table.make(forwards).moves[0]) == "discard C-C"


@pytest.mark.parametrize(
    ("adapter", "settings"),
    [
        (bejeweled_adapter, {"super_gems": 1, "players": 3}),
        (forest_adapter, {"players": 6, "deck": "bends", "strategies": ["eager"]}),
        (forest_adapter, {"players": 2, "hand_size": 20, "max_turns": 30}),
    ],
)
def test_a_recorded_game_is_the_models_game_and_its_pictures_stay_on_the_canvas(adapter, settings):
    planned = adapter.experiment(**settings)
    table, record = adapter.Table(planned, 7), recording.record(planned, 7)
    movers = [None]
    while not table.game.ending:
        movers.append(table.model.mover + 1)
        table.make(table.choice())
    assert [frame["seat"] for frame in record["frames"]] == movers
    assert record["turns"] == table.model.turns
    for winner in table.model.winners:
        assert record["ending"].startswith(f"Seat {winner + 1} wins")
    for frame in record["frames"]:
        picture = frame["picture"]
        assert picture["shapes"]
        for kind, *numbers in picture["shapes"]:
            points = numbers[0] if kind in ("polygon", "line") else numbers[:2]
            assert all(0 <= x <= picture["width"] for x in points[::2])
            assert all(0 <= y <= picture["height"] for y in points[1::2])


def marked_cells(text):
    rows = text.splitlines()[:8]
    return {f"{'abcdefgh'[at]}{row[0]}" for row in rows for at in range(8) if row[2 + 3 * at] == "["}


def test_bejeweled_marks_each_swap_and_line_and_tells_every_coin():
    replayed = sim.replay("bejeweled", seed=7, index=0, players=3).about
    won = [Counter() for _ in range(3)]
    for frame in replayed["frames"]:
        if frame["caption"].partition(": ")[2].startswith("swap"):
            assert marked_cells(frame["steps"][0]["text"]) == set(re.findall(r"[a-h]\d", frame["caption"]))
        for step in frame["steps"]:
            counts = [re.findall(rf"(\d+) ({'|'.join(COLOURS)})", line) for line in step["told"]]
            if step["told"] and "lines up" in step["told"][0]:
                assert len(marked_cells(step["text"])) == sum(int(gems) for gems, _ in counts[0])
                won[frame["seat"] - 1].update({name[0].upper(): int(coins) for coins, name in counts[1]})
    for seat, coins in enumerate(won, 1):
        held = re.search(rf"Seat {seat} \(\w+\): (.*);", replayed["frames"][-1]["text"])[1]
        assert coins == {letter: int(count) for letter, count in re.findall(r"([A-Z])(\d+)", held)} != {}


def test_forest_accounts_for_every_card_that_a_hand_gains_or_loses():
    frames = sim.replay("forest", seed=7, index=0).about["frames"]
    sizes, raids = [6] * 4, 0
    for frame in frames[1:]:
        told = " | ".join(line for step in (*frame["steps"], frame) for line in step["told"])
        lost = re.findall(r"Seat (\d): (?:play|give|discard)", frame["caption"])
        lost += re.findall(r"from seat (\d)", told)
        gained = re.findall(r"Seat (\d) (?:draws|takes) \S[↰↱-]", told) + re.findall(
            r"to seat (\d)", frame["caption"]
        )
        sizes = [size + gained.count(str(seat)) - lost.count(str(seat)) for seat, size in enumerate(sizes, 1)]
        assert sizes == [int(size) for size in re.findall(r"Seat \d \((\d+)\)", frame["text"])]
        assert sum(step["text"].count("[") for step in (*frame["steps"], frame)) == len(gained)
        assert bool(re.search("[━┃]", frame["text"])) == (": play" in frame["caption"])
        raids += "is raided" in told
    assert raids
