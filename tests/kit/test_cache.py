import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import sim
from sim.compiler import cache as files
from sim.compiler import machine
from sim.compiler.world import World
from tests.compiler import calling
from tests.kit.writing import totals, write_game

PACKAGES = Path(sim.__file__).parents[1]
# One kernel in a process of its own, which says if it had to compile.
FIRST_RUN = (
    (Path(calling.__file__).read_text())
    + """
from sim.compiler import machine
from sim.compiler.world import World
from sim.kit.shapes import INT
from sim.kit.dice import mix
address = machine.address_of(machine.Task(mix, [(INT, False)], World()), lambda: print("new"))
print(invoke(address, 0))
"""
)


def python(code, cache, **options):
    environment = {**os.environ, "PLAYTESTER_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.Popen(
        [sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE, text=True, **options
    )


def words(process):
    output = process.communicate(timeout=300)[0]
    assert process.returncode == 0
    return output.split()


def test_an_edit_to_anything_that_a_kernel_uses_is_picked_up(tmp_path):
    parts, deep = tmp_path / "parts.py", tmp_path / "deep.py"
    parts.write_text("from deep import STEPS\n\ndef worth(bonus=100):\n    return STEPS[1] + bonus + 10\n")
    deep.write_text("STEPS = [0, 1]\n")
    game = write_game(tmp_path, "state.total = 1000 + parts.worth()", "import parts")
    assert totals(game)[0] == 1111
    edits = [(deep, "1]", "2]", 1112), (parts, "+ 10", "+ 20", 1122), (parts, "=100", "=200", 1222)]
    for path, old, new, total in [*edits, (game, "1000", "2000", 2222)]:
        before = path.stat()
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))  # The same size and time, to fool a .pyc.
        assert totals(game)[0] == total


def test_first_runs_at_once_in_an_install_that_is_never_written_and_then_an_edit_to_the_kit(tmp_path):
    install, cache = tmp_path / "install", tmp_path / "cache"
    shutil.copytree(PACKAGES / "sim", install / "sim", ignore=shutil.ignore_patterns("__pycache__"))
    installed = sorted(install.rglob("*"))
    first = [words(each) for each in [python(FIRST_RUN, cache, cwd=install) for _ in range(3)]]
    assert [output[-1] for output in first] == ["0"] * 3
    assert words(python(FIRST_RUN, cache, cwd=install)) == ["0"]
    assert len(list(cache.iterdir())) == 2  # By its fingerprint, and by its translation.
    assert sorted(install.rglob("*")) == installed

    dice = install / "sim" / "kit" / "dice.py"
    dice.write_text(dice.read_text().replace("return number ^ shr(number, 31)", "return number + 5"))
    assert words(python(FIRST_RUN, cache, cwd=install)) == ["new", "5"]


def doubled(number):
    return 2 * number


@pytest.fixture
def compiles(monkeypatch):
    """Ask for a kernel as a new process would, and say whether it was compiled."""
    from sim.kit.shapes import INT

    def compiles(cache):
        monkeypatch.setenv("PLAYTESTER_CACHE", str(cache))
        monkeypatch.setattr(machine, "_loaded", {})
        calls = []
        address = machine.address_of(machine.Task(doubled, [(INT, False)], World()), lambda: calls.append(1))
        assert calling.invoke(address, 21) == 42
        return bool(calls)

    return compiles


@pytest.mark.parametrize("damage", [lambda code: b"", lambda code: code[:-40], lambda code: code[:-1] + b"x"])
def test_a_damaged_cache_file_is_compiled_again(tmp_path, compiles, damage):
    assert compiles(tmp_path)
    for file in files.folder().iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert compiles(tmp_path)
    assert not compiles(tmp_path)


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path, compiles):
    (tmp_path / "file").touch()  # Unlike permissions, this stops root too.
    assert compiles(tmp_path / "file" / "cache")
    assert compiles(tmp_path / "file" / "cache")


def test_ctrl_c_ends_a_run_whose_game_is_stuck_in_a_loop(tmp_path):
    game = write_game(tmp_path, "while dice.roll() < 7:\n    state.total += 1")
    run = f"""
import signal, sys, threading
from sim.cli.main import main
from sim.observers import block

def new_match(*arguments, new_match=block.new_match):
    threading.Timer(0.3, lambda: print("stuck", flush=True)).start()
    return new_match(*arguments)

signal.signal(signal.SIGINT, signal.default_int_handler)
block.new_match, sys.argv = new_match, ["simulate", {str(game)!r}]
main()
"""
    with python(run, files.folder()) as process:
        try:
            assert process.stdout.readline().startswith("stuck")
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == 130
        finally:
            process.kill()
