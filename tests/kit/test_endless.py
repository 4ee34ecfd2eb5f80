"""A move that never ends names its game and the author's line."""

import itertools
import subprocess
import sys

import pytest

import sim
from sim.replaying import watchdog
from tests.kit.writing import marked_line, totals, write_game

RARE = "if dice.below(40) == 0:\n"
SPIN = """
def spin(dice):
    while roll(dice) < 7:  # here
        dice.roll()

def roll(dice):
    return dice.roll()
"""
STRATEGY = f"@kit.strategy\ndef mine(state, rules, legal, dice):\n    {RARE}        spin(dice)\n    return 0"
STUCK = {"in the rules": (f"{RARE}    spin(dice)", SPIN), "in a strategy": ("pass", SPIN + STRATEGY)}
# A thread that is stuck in compiled code cannot be ended, so each of these has a process of its own.
COMMAND = "from sim.replaying import watchdog; watchdog.TICK /= 5; from sim.cli.main import main; main()"


@pytest.mark.parametrize(
    ("place", "way"), [("in the rules", "plain"), *itertools.product(STUCK, ["compiled", "linked"])]
)
def test_an_endless_loop_gets_a_note_with_its_game_and_line(tmp_path, monkeypatch, place, way):
    monkeypatch.setenv("PLAYTESTER_LINK", str(int(way == "linked")))
    flags = ["--no-jit"] * (way == "plain")
    counting = write_game(
        tmp_path, STUCK["in the rules"][0].replace("spin(dice)", "state.total = 1"), name="count.py"
    )
    game = write_game(tmp_path, *STUCK[place])
    line = [sys.executable, "-c", COMMAND, str(game), "--seed", "1", "--threads", "1", *flags]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = next(line for line in process.stderr if "stuck in a loop" in line)
        finally:
            process.kill()
    assert f"game.py, line {marked_line(game)}: this is still running" in said
    if place == "in the rules":
        assert said.startswith(f"Game {totals(counting, 400).argmax()} of game ")


@pytest.mark.parametrize("jit", [True, False])
def test_a_list_that_grows_for_ever_is_stopped_at_its_line(tmp_path, monkeypatch, jit):
    monkeypatch.setattr(watchdog, "MOST_MEGABYTES", 30)
    game = write_game(tmp_path, "rolls = []\nwhile move == 0: rolls.append((move, len(rolls)))  # here")
    with pytest.raises(
        sim.GameError, match=f"game 0, turn 1. game.py, line {marked_line(game)}: .* without end"
    ):
        sim.run(game, games=1, jit=jit)
