import subprocess
import sys

import pytest

import sim
from sim.engine.experiment import plan
from sim.loading.game import game_names, load_game
from sim.loading.strategy import strategies_of
from sim.observers.block import play_block


def test_the_new_game_runs_as_it_is_and_passes_its_check(simulate):
    assert simulate("new my_game.py").status == 0
    assert "Going first" in simulate("my_game.py --games 20k --seed 1").out
    assert simulate("check my_game.py --games 200").out.startswith("my_game passes.\n")


@pytest.mark.parametrize("name", game_names())
def test_a_copy_plays_the_games_of_its_original_with_every_index_tested(tmp_path, name):
    path, *tables = sim.new(tmp_path / "mine.py", name)
    copy, original = load_game(path), load_game(name)
    assert copy.source.checked and list(copy.files) == ["mine.py"]
    assert "sim.games" not in path.read_text()
    assert sorted(tmp_path.iterdir()) == sorted([path, *tables])
    assert strategies_of(copy).keys() == strategies_of(original).keys()
    ours, theirs = (play_block(plan(game, seed=1, jit=False), 0, 1).tally for game in (copy, original))
    assert ours == theirs


def test_a_copy_of_a_package_compiles(tmp_path):
    [path] = sim.new(tmp_path / "mine.py", "forest")
    assert sim.run(path, games=500, seed=1).metrics.equals(sim.run("forest", games=500, seed=1).metrics)


@pytest.mark.parametrize("existing", ["mine.py", "mine_cards.csv"])
def test_no_file_is_overwritten(simulate, tmp_path, existing):
    (tmp_path / existing).write_text("my work")
    ran = simulate("new mine.py --from menagerie")
    assert ran.status == 2
    assert f"{existing} exists already" in ran.err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(existing, "my work")]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("new mine", "as in mine.py"),
        ("new no/mine.py", "cannot be written"),
        ("new a.py --from pgi", "'pig'"),
        ("new a.py --from draft.py", "copy that file"),
    ],
)
def test_bad_input_writes_nothing(simulate, tmp_path, line, words):
    ran = simulate(line)
    assert ran.status == 2
    assert words in ran.err
    assert not list(tmp_path.iterdir())


def test_a_package_offers_a_game_through_an_entry_point(tmp_path):
    (info := tmp_path / "my_games-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-games\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[playtester.games]\nsprint = my_sprint\n")
    sim.new(tmp_path / "my_sprint.py")
    code = (
        "import sim; print(sim.run('sprint', games=3, jit=False).about['game'], *sim.new('a.py', 'sprint'))"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["sprint", "a.py"], done.stderr
