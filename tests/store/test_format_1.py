"""`format_1/` was saved by release 0.1.0, and every later one must open it. Never save it again."""

from pathlib import Path

import sim

FOLDER = Path(__file__).with_name("format_1")


def test_a_folder_from_the_first_release_still_opens(tmp_path):
    saved = sim.load(FOLDER)
    assert saved.command == "simulate run pig --players 2 --set goal=12 --games 50 --seed 7"
    assert saved.metrics.loc["win.seat1"].tolist() == [0.76, 0.6258731624205708, 0.8570260860300828]
    assert saved.to_csv() == (FOLDER / "results.csv").read_text()
    assert saved.games["won.seat1"].sum() == 38 and len(saved.games) == saved.experiments[0].tally.games == 50
    assert len(saved.replays) == 2 and "76" in saved.to_text()
    assert (sim.compare(FOLDER, FOLDER).rows.value.dropna() == 0).all()
    saved.report(tmp_path / "page.html")
    assert "seed 7" in (tmp_path / "page.html").read_text(encoding="utf-8")
