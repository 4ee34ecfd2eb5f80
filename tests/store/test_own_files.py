import gzip
import re
import shlex
import shutil

import pytest

import sim
from sim.cli.main import simulate
from tests.store.own_files import FILES, own_files
from tests.store.study import contents


@pytest.fixture
def home(tmp_path):
    return tmp_path / "o'neil's games"


@pytest.fixture
def settings(home):
    return own_files(home) | {"jit": False}


def estimates(result):
    return result.metrics.to_csv()


def test_a_folder_holds_copies_and_no_absolute_path(out, home, settings, tmp_path, monkeypatch):
    first = sim.run(**settings, games=60, out=out, keep_games=True)
    assert {path.name: path.read_text() for path in (out / "sources").iterdir()} == FILES
    for path, data in contents(out).items():
        text = gzip.decompress(data) if path.suffix == ".gz" else data
        assert tmp_path.name.encode() not in text and b"neil" not in text, path
    assert "sources/race.py" in sim.load(out).command

    shutil.rmtree(home)
    monkeypatch.chdir(out)
    copies = {"rules": {"deck": "sources/mine.csv"}, "strategies": ["sources/bots.py:keen", "random"]}
    assert estimates(sim.run("sources/race.py", **copies, games=60, jit=False, out=".")) == estimates(first)


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("race.py", "source"), ("goals.py", "source"), ("bots.py", "source"), ("mine.csv", "component table")],
)
def test_after_an_edit_a_folder_opens_but_is_not_extended(out, home, settings, name, complaint):
    first = sim.run(**settings, games=20, out=out)
    before = contents(out)
    (home / name).write_text(FILES[name] + "4\n")
    with pytest.raises(sim.BadInput, match=f"{complaint} .* has changed"):
        sim.run(**settings, games=40, out=out)
    assert contents(out) == before and estimates(sim.load(out)) == estimates(first)


def test_loading_runs_none_of_a_folders_code(out, settings, tmp_path):
    sim.run(**settings, games=20, out=out, keep_games=True)
    for path in out.glob("sources/*.py"):
        path.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    saved = sim.load(out)
    assert len(saved.games) == saved.experiments[0].tally.games == 20 and "race" in repr(saved)
    assert not (tmp_path / "ran").exists()


def test_two_drafts_of_one_name_are_both_kept(out, home, settings, tmp_path):
    second = shutil.copytree(home, tmp_path / "second")
    (second / "goals.py").write_text("GOAL = 9\n")
    sim.compare(home / "race.py", second / "race.py", games=20, jit=False, out=out, keep_games=True)
    assert [(out / each / "goals.py").read_text() for each in ("sources", "sources/2")] == [
        "GOAL = 20\n",
        "GOAL = 9\n",
    ]
    assert shlex.split(sim.load(out).command)[2:4] == ["sources/race.py", "sources/2/race.py"]
    assert sim.load(out).games.groupby("experiment").size().tolist() == [20, 20]


@pytest.mark.parametrize(
    "line",
    [
        "run @race.py --set deck=@mine.csv -s @bots.py:keen -s random --max-turns 9 --games 20",
        "replay @race.py --set deck=@mine.csv --index 3",
        "audit @race.py --games 20",
        "compare @race.py --with deck=@mine.csv --games 20",
        "sweep @race.py --vary deck=@mine.csv,@usual.csv --games 20",
        "tournament @race.py -s @bots.py:keen -s random --games 20",
        "balance @race.py --vary deck=@mine.csv,@usual.csv --target turns.mean<12 --trials 2 --games 20",
    ],
)
@pytest.mark.parametrize("typed", ["", "../o'neil's games/", "{home}/"], ids=["bare", "relative", "absolute"])
def test_saved_commands_work_from_inside_their_folder(line, typed, out, home, settings, monkeypatch, capsys):
    def printed(words):
        assert simulate([*words, "--format", "csv"]) in (0, 1)
        return re.sub(r"(?m)[^,\n]*/", "", capsys.readouterr().out)

    monkeypatch.chdir(home)
    words = [word.replace("@", typed.format(home=home)) for word in line.split()]
    first = printed([*words, "--no-jit", "--seed", "1", "--out", str(out)])
    monkeypatch.chdir(out)
    shutil.rmtree(home)
    saved = sim.load(".")
    assert printed(shlex.split(saved.command)[1:]) == first
    assert printed([*shlex.split(saved.command)[1:], "--out", "."]) == first
    for command in [each.command for each in saved.findings] + [each["command"] for each in saved.replays]:
        if command.startswith("simulate"):
            assert printed(shlex.split(command)[1:])
