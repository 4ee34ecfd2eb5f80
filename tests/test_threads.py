"""A small stack, such as Windows gives, must not end the process."""

import subprocess
import sys

LONG_GAME = """
from sim import kit

PLAYERS = kit.players(1, 1)

class State(kit.State):
    out: float

def moves(state, rules, legal):
    legal.add(0)

def play(state, rules, move, dice):
{steps}
    state.win(0)
"""
SMALL_STACKS = "import sim, threading; threading.stack_size(2**17); sim.run('long.py', games=10)"


def test_a_long_function_compiles_where_threads_have_small_stacks(tmp_path):
    steps = [f"    roll{n} = dice.roll(6)" for n in range(100)]
    steps += [f"    state.out = state.out / 2 + roll{n}" for n in reversed(range(100))]
    (tmp_path / "long.py").write_text(LONG_GAME.format(steps="\n".join(steps)))
    done = subprocess.run([sys.executable, "-c", SMALL_STACKS], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
