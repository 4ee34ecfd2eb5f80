"""Numba's environment variables mean what a Numba user expects, and our flags win over them."""

import os
import subprocess
import sys

import pytest

import sim
from sim.studies.shared.settings import Settings

GAME = """
from numba import njit
from sim import kit

PLAYERS = 2

class State(kit.State):
    pass

@njit
def winner(roll):
    return roll % 2

def moves(state, rules, legal):
    legal.add(0)
    legal.add(1)

def play(state, rules, move, dice):
    state.win(winner(dice.roll()))
"""


def test_the_number_of_threads(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "3")
    assert [Settings.read(given).threads for given in ({}, {"threads": None}, {"threads": 5})] == [3, 3, 5]


@pytest.mark.parametrize(("value", "jit"), [("1", False), ("0", True), ("", True)])
def test_plain_play(monkeypatch, value, jit):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", value)
    assert Settings.read({}).jit is jit
    assert Settings.read({"jit": not jit}).jit is not jit


@pytest.mark.parametrize("setting", ["NUMBA_NUM_THREADS=0", "NUMBA_NUM_THREADS=all", "NUMBA_DISABLE_JIT=yes"])
def test_a_bad_value_is_named(monkeypatch, setting):
    name, _, value = setting.partition("=")
    monkeypatch.setenv(name, value)
    with pytest.raises(sim.BadInput, match=f"{name} must be"):
        sim.run("pig", games=1)


def test_with_the_jit_disabled_nothing_is_compiled_unless_a_flag_asks(tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    script = """
import sim
from sim.engine import loop
for jit in (None, True):
    print(sim.run("game.py", games=200, seed=1, jit=jit).metrics.value["win.seat1"])
    print(len(loop.play_games.dispatcher.signatures))
"""
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True)
    share = str(sim.run(tmp_path / "game.py", games=200, seed=1).metrics.value["win.seat1"])
    assert ran.stdout.decode().split() == [share, "0", share, "1"], ran.stderr
