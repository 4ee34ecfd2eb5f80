"""A user's own `strategies.py` and `reports.py` neither hide ours nor are hidden by them."""

import subprocess
import sys

import pytest

THEIRS = "import reports, strategies; assert (reports.OWNER, strategies.OWNER) == ('me', 'me')"
OURS = """import sim
result = sim.run("pig", strategies=["random", "lookahead"], games=20, seed=1)
result.report("pig.html")
assert "seats" in result.figures()
sim.new("mine.py", like="forest")"""


@pytest.mark.parametrize("steps", [(THEIRS, OURS, THEIRS), (OURS, THEIRS)], ids=["before", "after"])
def test_both_work_in_either_order(steps, tmp_path):
    for name in ("strategies", "reports"):
        (tmp_path / f"{name}.py").write_text("OWNER = 'me'")
    subprocess.run([sys.executable, "-c", "\n".join(steps)], cwd=tmp_path, check=True)
    assert "Wins by seat" in (tmp_path / "pig.html").read_text()
    assert "def planner" in (tmp_path / "mine.py").read_text()
