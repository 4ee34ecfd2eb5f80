"""What goes wrong on Windows, brought about here."""

import codecs
import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

import sim
from sim.cli import streams
from sim.examples import pig
from sim.results import answer

CARDS = "name,cost,power,count\nДракон,3,5,20\nElf,1,1,20\n"
COMPONENTS = "components menagerie --set cards=cards.csv --games 200 --seed 1"


def test_a_pipe_gets_utf_8_whatever_the_code_page(tmp_path):
    (tmp_path / "колода.csv").write_text(CARDS, encoding="utf-8")
    command = [
        sys.executable,
        "-m",
        "sim",
        *"describe menagerie --table cards --set cards=колода.csv".split(),
    ]
    ansi = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, cwd=tmp_path, env=ansi, capture_output=True, check=True)
    assert "\nДракон,3,".encode() in done.stdout and "колода.csv".encode() in done.stderr
    assert done.stdout.startswith(b"name,") and b"\r" not in done.stdout


def test_saved_csv_files_tell_excel_that_they_are_utf_8(simulate):
    Path("cards.csv").write_text(CARDS, encoding="utf-8")
    printed = simulate(f"{COMPONENTS} --out saved --format csv").out
    assert Path("saved/results.csv").read_bytes() == codecs.BOM_UTF8 + printed.encode()


@pytest.mark.parametrize(("platform", "marks"), [("win32", 1), ("darwin", 1), ("linux", 0)])
def test_a_redirected_csv_is_marked_once_where_there_is_excel(platform, marks, simulate, monkeypatch):
    Path("cards.csv").write_text(CARDS, encoding="utf-8")
    monkeypatch.setattr(streams, "WITH_EXCEL", [sys.platform] if platform in streams.WITH_EXCEL else [])
    with open("out.csv", "a", encoding="utf-8") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", file)
        for _ in range(2):
            simulate(f"{COMPONENTS} --format csv")
    written = Path("out.csv").read_bytes()
    assert written.count(codecs.BOM_UTF8) == marks and written.startswith(codecs.BOM_UTF8 * marks + b"table,")


def lock(monkeypatch, name, times):
    """As Windows does while another program has the file open."""
    replace, refusals = Path.replace, iter(range(times))

    def locked(path, target):
        if target.name == name and next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", locked)


def test_an_open_results_csv_costs_nothing(simulate, monkeypatch):
    simulate("pig --games 100 --seed 1 --out saved")
    with monkeypatch.context() as patch:
        lock(patch, "results.csv", 99)
        ran = simulate("pig --games 300 --out saved --format csv")
    assert ran.status == 0 and "results.csv is out of date" in ran.err and "Access is denied" in ran.err
    assert ran.out == sim.load("saved").to_csv() != Path("saved/results.csv").read_text()
    again = simulate("pig --games 300 --out saved")
    assert "Carrying on from 300 games" in again.err and "out of date" not in again.out
    assert Path("saved/results.csv").read_text() == ran.out


def test_a_file_that_is_locked_for_a_moment_is_waited_for(simulate, monkeypatch):
    lock(monkeypatch, "run.json", 2)
    assert simulate("pig --games 100 --out saved").status == 0


def test_a_closed_pipe_ends_quietly_though_it_is_called_invalid(simulate, monkeypatch):
    class Closed(io.BytesIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    pipe = io.TextIOWrapper(Closed())
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", streams.Redirected(pipe))
        ran = simulate("describe pig")
    assert (ran.status, ran.err) == (0, "")


def test_a_game_on_another_drive(tmp_path, monkeypatch):
    def relpath(*paths):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    (tmp_path / "far_pig.py").write_bytes(Path(pig.__file__).read_bytes())
    (tmp_path / "cards.csv").write_text(CARDS, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", relpath)
        result = sim.run(__import__("far_pig"), games=10, seed=1, jit=False)
        sim.new(tmp_path / "mine.py", cards=tmp_path / "cards.csv")
    assert str(tmp_path / "far_pig.py") in result.command
    assert len(sim.describe(tmp_path / "mine.py", table="cards").cards) == 2


@pytest.mark.parametrize("old", [False, True])
def test_an_old_console_gets_no_colour_codes(old, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(answer, "detect_legacy_windows", lambda: old)
    text = answer.as_text([answer.Line("Unfair", "broken")], Terminal())
    assert (text == "Unfair\n") == old
