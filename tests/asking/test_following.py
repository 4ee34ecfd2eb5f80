"""What `replay` and `play` show of a game that asks, that names its moves, or that tells what happens."""

import io
import re
from itertools import pairwise
from pathlib import Path

import pytest

import sim
from sim.engine.experiment import plan
from sim.replaying.recording import record
from tests.asking.secret_games import NIGHT, TRICKS, written

NATURAL = Path(__file__).parent / "games" / "natural.py"
COUNTING = """\
from sim import kit

PLAYERS = 2

class Rules(kit.Rules):
    goal = kit.option(4, "What to count to", low=1, high=1000)
    third = kit.ruling("What does the third turn add?", "one", "two")

class State(kit.State):
    total: int

def show_state(state, rules, seat):
    return f"{state.total} of {rules.goal} {kit.marked()}"

def count(state, rules):
    kit.tell("counts on from", state.total, seat=state.seat, mark="before", show=True)
    state.total += 2 if state.turn == 2 and rules.third == "two" else 1
    kit.tell(f"psst {state.total:03}", to=state.seat, mark="after")
    if state.total >= rules.goal:
        state.win(state.seat)
"""
BY_ASKING = (
    '\ndef turn(state, rules, dice):\n    state.ask(state.seat, "go", ["on"])\n    count(state, rules)\n'
)
BY_MOVES = """
def moves(state, rules, legal):
    legal.add(("go", "on"))

def play(state, rules, move, dice):
    count(state, rules)
    state.end_turn()
"""
WAYS = pytest.mark.parametrize("way", [BY_ASKING, BY_MOVES], ids=["asking", "named"])


@pytest.fixture
def play(simulate, monkeypatch):
    def play(line, typed):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        ran = simulate(f"play {line} --seed 1")
        assert ran.status == 0, ran.err
        return ran.out

    return play


@WAYS
@pytest.mark.parametrize("flags", ["", "--no-jit"])
def test_a_replay_has_what_was_told_and_marked_in_order(simulate, tmp_path, way, flags):
    written(tmp_path, COUNTING + way)
    out = simulate(f"replay game.py --seed 1 --index 0 {flags}").out
    second = (
        "Turn 2. Seat 2: go.on\n- Seat 2 counts on from 1\n1 of 4 ['before']\n- psst 002\n2 of 4 ['after']\n"
    )
    assert second in out and out.count("psst") == 4


@WAYS
def test_a_person_hears_only_what_is_told_to_their_seat(play, tmp_path, way):
    written(tmp_path, COUNTING + way)
    out = play("game.py --seat 2 -s mcts:rollouts=5 --no-jit", "on\ngo on\n")
    assert re.findall(r"psst \d+", out) == ["psst 002", "psst 004"]
    assert out.count("counts on") == 4 and out.endswith("You win!\n")


def test_turns_in_which_nobody_is_asked_are_shown(tmp_path):
    path = written(tmp_path, COUNTING + "\ndef turn(state, rules, dice):\n    count(state, rules)\n")
    frames = sim.replay(path, seed=1, index=0).about["frames"]
    assert [(frame["turn"], frame["text"][0]) for frame in frames] == [(n, str(n)) for n in range(5)]


def test_with_no_show_state_a_replay_gives_what_each_move_changed(tmp_path):
    frames = sim.replay(written(tmp_path, TRICKS), seed=1, index=0, players=2).about["frames"]
    setup, opening, first, second, *_ = frames
    assert re.search(r"people, seat 1:\n  hand: \[C\d+, ", setup["text"])
    assert re.fullmatch(r"prize: 0 → \d", opening["text"]) and first["text"] == ""
    ours, theirs = (
        re.fullmatch(r"Seat .: lay\.(C\d+) \(in secret\)", f["caption"])[1] for f in (first, second)
    )
    assert f"seat 1's hand: loses {ours}\n" in second["text"]
    assert second["text"].startswith(f"played: gains {ours}, {theirs}\n") and "deck" not in second["text"]


def test_named_moves_need_no_show_move():
    captions = [frame["caption"] for frame in sim.replay(NATURAL, seed=1, index=0, jit=False).about["frames"]]
    assert all(re.fullmatch(r"Seat [12]: (done|buy|play)\.\d+", caption) for caption in captions[1:])


def test_a_person_sees_no_card_of_another_hand_until_it_is_played(play, tmp_path):
    path = written(tmp_path, TRICKS)
    out = play("game.py --seat 3 --no-jit", "")
    hands = re.findall(
        r"hand: \[(.*)\]", sim.replay(path, seed=1, index=0, jit=False).about["frames"][0]["text"]
    )
    assert set(re.findall(r"C\d+", out)) == set(hands[2].split(", "))
    assert "Seat 1: lay (in secret)\nSeat 2: lay (in secret)" in out


def test_a_person_does_not_learn_who_woke_in_the_night(play, tmp_path):
    written(tmp_path, NIGHT)
    out = play("game.py --no-jit", "")
    assert "role: [sheep, unknown, unknown, unknown]" in out
    assert "Someone chooses in secret." in out and "bite" not in out


def test_a_person_plays_dominion_by_the_names_of_its_cards(play):
    out = play("dominion --no-jit", "none\n" + "copper\n" * 3)
    assert "Seat 1: buy.Copper" in out and "Seat 2 lays down" in out
    assert "Seat 1 cleans up, and draws" in out and "Seat 2 cleans up" not in out


@WAYS
def test_two_readings_are_shown_side_by_side_from_where_they_part(simulate, tmp_path, way):
    written(tmp_path, COUNTING + way)
    out = simulate("replay game.py --seed 1 --index 0 --with third=two --no-jit").out
    assert "alike up to here. Turn 2." in out and "They part in turn 3." in out and "Turn 1." not in out
    assert re.search(r"With third=one +│ With third=two", out) and re.search(r"- psst 003 +│ - psst 004", out)
    assert "With third=two: Seat 1 wins after 3 turns." in out


def test_a_rule_that_is_only_stated_on_the_table_is_not_where_they_part(tmp_path):
    path = written(
        tmp_path, COUNTING + BY_MOVES, ("{state.total} of {rules.goal} ", r"{state.total}\nof {rules.goal}\n")
    )
    longer = sim.replay(path, seed=1, index=0, changes={"goal": 6}, jit=False)
    assert longer.findings[0].text == "They part in turn 4."
    assert set(longer.to_frame()["reading"]) == {"goal=4", "goal=6"}
    alike = sim.replay(path, seed=1, index=0, rules={"goal": 2}, changes={"third": "two"}, jit=False)
    assert "goes the same way under both" in alike.to_text()


@WAYS
def test_a_long_recording_keeps_its_ends_and_its_parting_and_counts_the_rest(tmp_path, way):
    experiment = plan(written(tmp_path, COUNTING + way), seed=1, rules={"goal": 300}, jit=False)
    whole = record(experiment, 0)["frames"]
    short = record(experiment, 0, most_frames=30, parting=whole[150]["number"])
    frames = short["frames"]
    assert {0, 149, 150, 151, 300} <= {frame["turn"] for frame in frames}
    for earlier, frame in pairwise(frames):
        assert frame.pop("skipped", 0) == frame["turn"] - earlier["turn"] - 1
        assert frame == whole[frame["turn"]]
    assert short["skipped"] + len(frames) == len(whole) == 301
