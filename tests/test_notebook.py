"""Notebooks, in a real Jupyter kernel."""

import types
from pathlib import Path

import nbformat
import numba
import pytest
from nbclient import NotebookClient

from sim.engine.bridge import on_demand
from sim.loading.source import of_module

GAME = """
import sys
import sim
from sim import kit

PLAYERS = kit.players(2, 2)

class State(kit.State):
    total: int

def moves(state, rules, legal):
    legal.add(0)
"""
PLAY = "def play(state, rules, move, dice):\n    state.end_turn()\n    state.win({seat})"
RUN = 'result = sim.run(sys.modules["__main__"], games=100, seed=1)\n'
WINS = 'float(result.metrics.loc["win.seat1", "value"])'


@pytest.fixture(autouse=True)
def own_jupyter_folders(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))


def test_the_manuals_notebook_runs_and_its_own_checks_hold(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[1] / "docs/analysis.ipynb", as_version=4)
    cells = NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute().cells
    shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", ())]
    assert sum("text/html" in data for data in shown) >= 3 and any("image/png" in data for data in shown)


def test_a_notebooks_other_numba_code_is_left_alone():
    notebook = types.ModuleType("notebook")
    notebook.spread = numba.njit(parallel=True)(lambda: 1)
    notebook.used = numba.njit(lambda: 2)
    exec("def play():\n    return used()", vars(notebook))
    on_demand.make_safe(of_module(notebook), ("play",))
    assert notebook.used.targetoptions["boundscheck"] and notebook.spread.targetoptions["parallel"]


def test_a_game_is_written_played_and_edited_in_a_notebook(tmp_path):
    cells = [GAME, PLAY.format(seat=0), RUN + WINS, PLAY.format(seat=1), RUN + WINS, "result"]
    cells += ['result.report("page.html")', PLAY.format(seat="1 // state.total"), RUN]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    client = NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": tmp_path}})
    outputs = [cell.outputs for cell in client.execute().cells]

    assert [[each.output_type for each in outputs[at]] for at in (2, 4, 6)] == [["execute_result"]] * 2 + [[]]
    assert [outputs[at][0].data["text/plain"] for at in (2, 4)] == ["1.0", "0.0"]
    assert "<table" in outputs[5][0].data["text/html"]
    assert "Seat 2 wins" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert outputs[-1][0].ename == "ReplayableError" and "line 3" in outputs[-1][0].evalue
