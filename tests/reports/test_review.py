"""scripts/review."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts import review
from tests.reports import doodle

SCRIPTS = Path(review.__file__).parent


def test_one_command_reviews_every_player_count_the_rules_and_the_players(visit, tmp_path):
    # A checkout whose environment is the one that these tests run in.
    scripts = shutil.copytree(SCRIPTS, tmp_path / "scripts")
    python = shlex.quote(str(Path(sys.executable).parent))
    (scripts / "environment.sh").write_text(f"root=.\nPATH={python}:$PATH\n")
    flags = "--games 50 --tournament-games 4 --set goal=20 --title Draft" + " -s hold" * 5
    subprocess.run([scripts / "review", "pig", *flags.split(), "--out", "saved"], cwd=tmp_path, check=True)
    page = visit(tmp_path / "pig-review.html")
    assert page.locator("nav a").all_text_contents() == [
        f"{part}, under goal=20" for part in ("5 players", "6 players", "Rules audit", "Tournament")
    ]
    assert page.title() == "Draft"
    commands = page.locator(".repeat").all_text_contents()
    assert all("--set goal=20" in command for command in commands)
    assert len({re.findall(r"--seed \d+", command)[0] for command in commands}) == 1
    assert len(list(tmp_path.glob("saved/*/run.json"))) == 4


def test_parts_that_the_game_does_not_allow_are_left_out_with_a_note(tmp_path, capsys):
    page = tmp_path / "a.html"
    assert (
        review.main([doodle.__file__, "--set", "length=2", "--games", "50", "--seed", "1", "-o", str(page)])
        == 0
    )
    assert re.findall("<h2 ?>(.*)</h2>", page.read_text()) == [
        "2 players, under length=2",
        "Rules audit, under length=2",
    ]
    notes = capsys.readouterr().err
    assert re.search("Left out: .*length must give", notes) and "Left out: a tournament needs" in notes


@pytest.mark.parametrize(
    "words", ["nonesuch", "pig -o no/a.html", "pig --tournament-games 0", "pig --set gaol=1"]
)
def test_bad_input_is_one_error_and_no_page(words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert review.main(words.split()) == 2
    assert capsys.readouterr().err.count("error: ") == 1
    assert not list(tmp_path.iterdir())
