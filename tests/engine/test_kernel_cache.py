"""The cache of Numba's kernels survives what Numba's own does not."""

import importlib.util
import os
import subprocess
import sys

import pytest

from sim.cli.progress import ProgressBar
from sim.engine import notices
from sim.engine.bridge import cache

KERNEL = """
from sim.engine.bridge.kernel import kernel
import far_away

@kernel("a sum")
def total(number):
    return far_away.step(number) + 1
"""
FIRST_RUN = """
from sim.engine import notices
notices.listeners.append(lambda _: print("compiling"))
import own_kernel
print(own_kernel.total(20))
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "own_kernel.py").write_text(KERNEL)
    (tmp_path / "far_away.py").write_text("STEP = 2\n\ndef step(number):\n    return STEP * number\n")
    monkeypatch.setenv("PLAYTESTER_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    return tmp_path


@pytest.fixture
def run(folder, monkeypatch):
    """Call the kernel as a new process would. Gives its answer, and whether it was compiled."""

    def run():
        told = []
        monkeypatch.setattr(notices, "listeners", [told.append])
        for name in ("far_away", "own_kernel"):
            module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, None))
            monkeypatch.setitem(sys.modules, name, module)
            exec((folder / f"{name}.py").read_text(), vars(module))
        answer = module.total(20)
        assert bool(told) == bool(module.total.dispatcher.stats.cache_misses)
        return answer, bool(told)

    return run


def test_an_edit_to_another_file_that_a_kernel_uses_is_picked_up(folder, run):
    assert [run(), run()] == [(41, True), (41, False)]
    far_away = folder / "far_away.py"
    for old, new, answer in [("= 2", "= 3", 61), ("*", "+", 24)]:
        far_away.write_text(far_away.read_text().replace(old, new))
        assert run() == (answer, True)


@pytest.mark.hears_compiling
def test_the_command_line_says_what_is_being_compiled(folder, monkeypatch, capsys):
    monkeypatch.syspath_prepend(folder)
    for name in ("far_away", "own_kernel"):
        monkeypatch.setitem(sys.modules, name, None)  # So that it is taken out again after the test.
        del sys.modules[name]
    with ProgressBar():
        assert importlib.import_module("own_kernel").total(20) == 41
    assert "Numba is compiling a sum." in capsys.readouterr().err


def test_an_upgrade_of_numba_compiles_again(run, monkeypatch):
    assert run() == (41, True)
    monkeypatch.setattr(cache.numba, "__version__", "0.68.99")
    monkeypatch.setattr(cache, "_toolchain", cache._toolchain.__wrapped__)
    assert [run(), run()] == [(41, True), (41, False)]


@pytest.mark.parametrize("damage", [lambda code: b"", lambda code: code[:-40], lambda code: code[:-1] + b"x"])
def test_a_damaged_file_is_compiled_again(folder, run, damage):
    run()
    (file,) = (folder / "cache").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == [(41, True), (41, False)]


def test_a_folder_that_cannot_be_written_costs_only_time(folder, run):
    (folder / "cache").touch()  # Unlike permissions, a file in the way stops root too.
    assert [run(), run()] == [(41, True), (41, True)]


def test_numbas_cache_folder_is_used(folder, run, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(folder / "numba"))
    assert [run(), run()] == [(41, True), (41, False)]
    assert len(list((folder / "numba").rglob("*.nbc"))) == 1 and not (folder / "cache").exists()


def test_several_first_runs_at_once(folder):
    def start():
        options = {"cwd": folder, "stdout": subprocess.PIPE, "text": True, "env": os.environ}
        return subprocess.Popen([sys.executable, "-c", FIRST_RUN], **options)

    outputs = [process.communicate()[0].split() for process in [start() for _ in range(3)]]
    assert [output[-1] for output in outputs] == ["41"] * 3
    assert start().communicate()[0].split() == ["41"]
    assert len(list((folder / "cache").iterdir())) == 1
