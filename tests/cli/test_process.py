"""What only a real process shows: signals, pipes, terminals and imports."""

import csv
import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import sim

BIN = Path(sys.executable).parent
SCRIPTS = Path(__file__).parents[2] / "scripts"
SIMULATE = str(BIN / "simulate")


def test_help_imports_nothing_slow():
    code = "import sys; from sim.cli.main import simulate; simulate(['--help']); print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pandas", "numba", "numpy", "matplotlib"} & set(out.split())


def test_ctrl_c_on_a_terminal_ends_the_bar_and_prints_partial_results():
    ours, theirs = pty.openpty()
    command = [SIMULATE, "pig", "--games", "1e11", "--format", "json"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "120"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    ) as process:
        try:
            os.close(theirs)
            shown = b""
            while b"of 100,000,000,000 games" not in shown:
                shown += os.read(ours, 4096)
            process.send_signal(signal.SIGINT)
            found = json.loads(process.communicate(timeout=120)[0])
        finally:
            process.kill()
            os.close(ours)
    assert process.returncode == 130 and found["partial"]
    assert f"--games {found['games']} " in found["command"]
    whole = sim.run("pig", games=found["games"], seed=found["seed"])
    assert json.loads(whole.to_json())["metrics"] == found["metrics"]


# Ctrl-C comes as a module starts to load, within code that turns whatever it catches into an ImportError.
CTRL_C_ON_IMPORT = """
import signal, sys
class Finder:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("the module failed to start")
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Finder())
from sim.cli.main import main
main()
"""


@pytest.mark.parametrize("module", ["typer", "sim.errors", "numpy", "pandas"])
def test_ctrl_c_during_start_up_prints_no_traceback(module):
    command = [sys.executable, "-c", CTRL_C_ON_IMPORT.format(module=module), "pig", "--games", "1e11"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr.splitlines()[-1][:11]) == (130, "Interrupted")
    assert "Traceback" not in done.stderr


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([SIMULATE, "describe", "pig"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("script", ["sweep-loop", "sweep-parallel"])
def test_the_example_scripts_make_one_csv(script, tmp_path):
    path = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "GAMES": "300"}
    command = [SCRIPTS / script, "out.csv", "pig", "goal", "20", "30"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | path, check=True)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    swept = sim.sweep("pig", vary="goal=20,30", games=300, seed=1)
    assert rows == list(csv.DictReader(swept.to_csv().splitlines()))
