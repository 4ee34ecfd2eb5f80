"""Two games of real size, in everyday Python: one of auctions, and one of workers on a board."""

import re
from pathlib import Path

import pytest

import sim

GAMES = Path(__file__).parent / "games"


@pytest.mark.parametrize("name", ["gallery", "hamlet"])
def test_it_passes_its_check_and_plays_alike_compiled_and_plain(name, capsys):
    path = GAMES / f"{name}.py"
    sim.check(path, games=20, players=3).assert_ok()
    compiled, plain = (sim.run(path, games=5, seed=1, jit=jit) for jit in (True, False))
    assert compiled.metrics.equals(plain.metrics) and compiled.metrics["value"]["end.win"] == 1
    assert "plain Python" not in capsys.readouterr().err


def test_an_answer_may_name_itself():
    frames = sim.replay(GAMES / "gallery.py", seed=1, index=0, jit=False).about["frames"]
    painting = re.fullmatch(r"Seat 1: sell\.([A-Z][a-z]+ [a-z ]+)", frames[1]["caption"])[1]
    assert f"seat 1's hand: loses {painting}" in frames[1]["text"]
