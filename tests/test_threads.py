"""A small stack, as on Windows, must not end the process. Ending a thread must not leave a lock held."""

import subprocess
import sys
import threading

from sim.system import threads
from sim.system.interning import interned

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


def test_no_error_is_raised_in_a_thread_that_may_hold_a_librarys_lock():
    inside, leave, ended = threading.Event(), threading.Event(), []
    library = {"__name__": "llvmlite.binding.ffi", "inside": inside, "leave": leave}
    exec("def call():\n    inside.set()\n    leave.wait()", library)

    def work():
        try:
            library["call"]()
            while True:
                inside.set()
        except KeyError:
            ended.append(True)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    inside.wait()
    assert not threads.raise_in(thread.ident, KeyError)
    inside.clear()
    leave.set()
    inside.wait()
    assert threads.raise_in(thread.ident, KeyError)
    thread.join(60)
    assert ended


def test_threads_that_ask_together_are_given_one_object():
    both_inside = threading.Barrier(2)

    @interned
    def made(name):
        both_inside.wait(10)
        return [name]

    first, second = [threads.in_thread(lambda: made("a")) for _ in range(2)]
    assert first.result() is second.result() is made("a")
