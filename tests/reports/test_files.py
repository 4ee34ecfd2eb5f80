"""Where a page is written, what `reports` imports, and the figures that Python gets."""

import errno
import io
import os
import subprocess
import sys

import matplotlib
import pytest

from sim.cli.main import simulate
from sim.errors import BadInput
from sim.results.privacy import path_hider
from sim.text.commands import Command
from tests.reports import doodle
from tests.reports.conftest import study


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing/a.html", "its folder does not exist"),
        ("folder.html", "it is a folder"),
        ("game.py/a.html", "its folder does not exist"),
        ("game.py", "End its name with .html"),
        ("", "End its name with .html"),
        ("a" * 300 + ".html", "too long"),
    ],
)
def test_a_bad_path_is_refused_before_any_game_is_played(name, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.html").mkdir()
    (tmp_path / "game.py").write_text("mine")
    assert simulate(["pig", "--games", "10", "--report", name, "--out", "saved"]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert cause in printed.err
    assert sorted(os.listdir()) == ["folder.html", "game.py"]
    assert (tmp_path / "game.py").read_text() == "mine"


def test_a_file_is_replaced_only_by_a_complete_page(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path, link = tmp_path / "a.html", tmp_path / "link.html"
    path.write_text("old")
    path.chmod(0o640)
    link.symlink_to(path)
    with monkeypatch.context() as patch, pytest.raises(BadInput, match="No space left"):
        patch.setattr(os, "fsync", full_disk)
        study("no rulings").report(link)
    assert path.read_text() == "old"
    study("no rulings").report(link, title="Caf\udce9")
    assert path.read_text().endswith("</html>")
    assert path.stat().st_mode & 0o777 == 0o640
    assert sorted(tmp_path.iterdir()) == [path, link]


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("run /home/jo/a.py -s /home/jo/b.py:wary:at=2", "run a.py -s b.py:wary:at=2"),
        ("--vary deck=/x/one/a.csv,/x/two/a.csv,mixed", "--vary deck=one/a.csv,two/a.csv,mixed"),
        ("run '/home/a,b c/a.py' --with=deck=/a.csv", "run 'a.py' --with=deck=a.csv"),
        (r"run 'C:\Users\jo\a.py'", "run 'a.py'"),
        ("run games/a.py --set odds=1/2", "run games/a.py --set odds=1/2"),
    ],
)
def test_absolute_paths_are_cut_to_names(command, shown):
    assert path_hider([Command.from_text(command)])(command) == shown


def test_reports_imports_little():
    code = (
        "import sys, reports; assert not {'pandas', 'matplotlib', 'jinja2'} & set(sys.modules);"
        "import reports.page; assert not {'sim.engine', 'numba', 'matplotlib.pyplot'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_figures_draw_the_estimates_and_leave_matplotlib_as_it_was():
    before, result = dict(matplotlib.rcParams), study("odd names")
    figures = result.figures()
    assert dict(matplotlib.rcParams) == before
    seats = result.tables["fairness"].query("topic == 'seats'")
    (axes,) = figures["seats"].axes
    assert [bar.get_width() for bar in axes.patches] == list(seats["value"])
    whiskers = [list(line[:, 0]) for line in axes.collections[0].get_segments()]
    assert whiskers == seats[["low", "high"]].to_numpy().tolist()
    assert {label.get_text() for label in figures["matchups"].axes[0].get_yticklabels()} == set(doodle.ROLES)
    for figure in figures.values():  # Outside our style, `$x^$` would fail as mathematics.
        figure.savefig(io.BytesIO(), format="png", dpi=30)
