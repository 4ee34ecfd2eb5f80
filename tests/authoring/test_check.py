import json
import subprocess
import sys

import pytest

import sim
from sim.loading.game import game_names
from tests.kit.writing import marked_line, write_game

PLAIN = {"jit": False, "games": 60, "max_turns": 20}
NO_REDEAL = ("def redeal(", "def unused(")


def topics(findings):
    return {finding.topic for finding in findings}


@pytest.mark.parametrize("game", game_names())
def test_every_shipped_game_passes(game):
    sim.check(game, games=100, patience=100).assert_ok()


@pytest.mark.parametrize("changes", [(), (NO_REDEAL,)])
def test_a_sound_game_has_no_findings(faulty, changes):
    checked = sim.check(faulty("none", *changes), **PLAIN)
    assert checked and not checked.findings


@pytest.mark.parametrize(
    ("fault", "topic", "words"),
    [
        ("crash", "crash", "index 2 is out of range"),
        ("rare_crash", "crash", "division by zero"),
        ("three_players", "crash", "--players 3"),
        ("drawing", "crash", "canvas.text"),
        ("no_move", "no_move", "has no legal move"),
        ("endless", "ending", "never ends: after 1 turn no move or roll can lead to an end"),
        ("chance", "seed", "the seed does not fix"),
        ("counter", "seed", "the seed does not fix"),
        ("invariant", "invariant", "The invariant is broken"),
        ("redeal_changes_hand", "redeal", "redeal changes state.hands"),
        ("redeal_loses_card", "redeal", "redeal breaks the invariant"),
        ("peek", "peeking", "thrifty reads hidden state"),
        ("meddle", "strategy", "thrifty changes the state"),
        ("show_state", "view", "show_state shows seat"),
    ],
)
def test_each_fault_is_found(faulty, fault, topic, words):
    checked = sim.check(faulty(fault), **PLAIN | {"games": 200})
    assert not checked
    assert topics(checked.faults) == {topic}
    with pytest.raises(AssertionError, match=words):
        checked.assert_ok()


@pytest.mark.parametrize("change", [NO_REDEAL, ('FAULT == "redeal_forgets"', "True")])
def test_peeking_is_found_without_a_redeal_to_help(faulty, change):
    [fault] = sim.check(faulty("peek", change), **PLAIN | {"games": 600}, players=3).faults
    assert "a part of state.bid" in fault.text


def test_a_redeal_that_forgets_a_field_is_a_warning(faulty):
    checked = sim.check(faulty("redeal_forgets"), **PLAIN)
    assert checked.ok
    assert [finding.text[:30] for finding in checked.warnings] == ["redeal never changed state.bid"]


def test_a_users_strategy_is_tested_too(faulty, tmp_path):
    (bots := tmp_path / "bots.py").write_text(
        "def sly(state, rules, legal, dice):\n    return legal[state.deck[-1] % len(legal)]\n"
    )
    assert topics(sim.check(faulty(), strategies=[f"{bots}:sly"], **PLAIN).faults) == {"peeking"}


def test_chance_that_is_drawn_as_the_file_loads_is_found(tmp_path):
    game = write_game(
        tmp_path,
        "state.ending = state.turn > 0\nstate.winners = state.ending\nstate.total = START\nstate.end_turn()",
        "import random\nSTART = random.randrange(2**30)",
    )
    assert topics(sim.check(game, **PLAIN).faults) == {"seed"}


def test_a_turn_that_never_ends_is_found(tmp_path):
    [fault] = sim.check(write_game(tmp_path, "state.ending = state.winners = 0"), games=20).faults
    assert "Call state.end_turn()" in fault.text


def test_a_fault_under_another_reading_is_found(tmp_path):
    rules = 'class Rules(kit.Rules):\n    tie = kit.ruling("Who?", "first", "last")'
    game = write_game(tmp_path, 'if rules.tie == "last":\n    state.pile.draw()', rules)
    [fault] = sim.check(game, **PLAIN).faults
    assert "--set tie=last" in fault.command


IDLE = """\
class Rules(kit.Rules):
    used = kit.option(3, low=0)
    unused = kit.option(3, low=1, high=5)
    unread = kit.ruling("Who?", "first", "last")
    parts = kit.option(1)

class Events(kit.Events):
    counted = kit.event()
    forgotten = kit.event()
"""


def test_idle_options_and_events_and_loose_limits_are_only_warnings(tmp_path):
    game = write_game(
        tmp_path, "state.total = rules.used + 0 // rules.parts\nstate.events.counted += 1", IDLE
    )
    checked = sim.check(game, **PLAIN)
    assert checked.ok
    idle = [finding for finding in checked.warnings if finding.topic != "skipped_seat"]  # It has one move.
    assert sorted(finding.text.split()[2 - (finding.topic == "limits")] for finding in idle) == [
        "forgotten",
        "parts=0,",
        "unread",
        "unused",
    ]


def test_an_invariant_is_tested_in_every_compiled_game(tmp_path, monkeypatch):
    monkeypatch.setattr("sim.authoring.check.inspection.GAMES_TO_A_MOVE", 10**6)  # Only one is followed.
    invariant = "def invariant(state, rules):\n    assert state.total < 999, 'too much'  # here"
    game = write_game(tmp_path, "state.total = dice.below(1000) if dice.chance(0.1) else 0", invariant)
    [fault] = sim.check(game, games=100_000, players=2).faults
    assert fault.topic == "invariant"
    assert f"line {marked_line(game)}: an assert failed: too much" in fault.text


def test_a_number_that_outgrows_64_bits_is_found(tmp_path):
    game = write_game(tmp_path, "state.total = (dice.roll() + 7) ** 30 % 1000")
    [fault] = sim.check(game, games=20).faults
    assert "line 18: a whole number outgrew 64 bits" in fault.text


def test_a_loop_in_plain_python_is_found_at_its_line(faulty):
    [fault] = sim.check(faulty("stuck"), patience=1, **PLAIN).faults
    assert fault.topic == "stuck"
    assert "bids.py, line" in fault.text


def test_the_command_survives_a_rare_loop_in_compiled_code(tmp_path):
    game = write_game(
        tmp_path, "if dice.below(200) == 0:\n    while dice.roll() < 7: state.total += 1  # here"
    )
    line = ["check", str(game), "--games", "1000", "--patience", "1.5", "--format", "json"]
    code = "from sim.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, *line], capture_output=True, text=True, timeout=300)
    assert done.returncode == 1
    [fault] = json.loads(done.stdout)["findings"]
    assert f"is stuck in a loop. game.py, line {marked_line(game)}" in fault["text"]
    assert int(fault["command"].split()[-1]) >= 25  # Past those that were first followed in plain Python.


def test_the_exit_status_says_whether_there_is_a_fault(simulate, faulty, tmp_path):
    assert simulate(f"check {faulty()} --no-jit --games 20")[:1] == (0,)
    ran = simulate(f"check {faulty('crash')} --no-jit --games 20")
    assert ran.status == 1
    assert "bids has 1 fault" in ran.out and "simulate replay" in ran.out
    ran = simulate(f"check {write_game(tmp_path, 'state.totl = 1')}")
    assert ran.status == 1
    assert "Did you mean 'total'?" in ran.out
    for flags in ("--players 9", "--games 0", "--patience 0", "-s nobody", "--set fault=1", "--seed -1"):
        assert simulate(f"check {faulty()} {flags}").status == 2
