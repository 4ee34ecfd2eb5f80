import errno
import itertools
import os
import shutil

import pytest

from sim.engine.experiment import plan
from sim.errors import BadInput
from sim.loading.game import load_game
from sim.runner.job import Job
from sim.store import game_rows, load
from sim.studies.shared import saving
from sim.studies.shared.session import Session
from sim.studies.shared.settings import Settings
from tests.runner.fakes import Watcher
from tests.store.study import contents, same, study

POINTS = ({"goal": 20}, {"goal": 30})


def test_ctrl_c_saves_a_partial_result_and_the_same_command_ends_it_with_the_saved_seed(out, blocks):
    part = study(400_000, out=out, watcher=Watcher(lambda done: done > 100))
    done = part.rows.games[0]
    assert part.partial and 100 < done < 400_000
    assert load(out).partial and same(load(out), study(done, seed=part.about["seed"]))
    blocks.clear()
    watcher = Watcher()
    whole = study(400_000, out=out, threads=3, watcher=watcher)
    assert min(blocks)[0] == done
    assert watcher.notes == [f"Carrying on from {done:,} games saved in {out}."]
    assert not load(out).partial and whole.timing["play_seconds"] > part.timing["play_seconds"]
    assert same(whole, study(400_000, seed=part.about["seed"])) and same(whole, load(out))


def test_a_finished_run_plays_nothing_and_more_games_extend_it(out, blocks):
    first = study(1001, out=out, seed=1)
    blocks.clear()
    assert same(study(1001, out=out), first) and not blocks
    more = study(2500, out=out)
    assert min(blocks)[0] == 1001
    assert same(more, study(2500, seed=1)) and same(more, load(out))
    assert len(list((out / "replays").iterdir())) == 1


def test_fewer_games_give_their_own_result_and_the_folder_keeps_the_larger(out):
    larger, watcher = study(2500, out=out, seed=1), Watcher()
    assert same(study(700, out=out, watcher=watcher), study(700, seed=1))
    assert same(load(out), larger) and "keeps its earlier result" in watcher.notes[-1]


def test_ctrl_c_before_any_new_game_leaves_a_whole_result_whole(out, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    study(100, out=out)
    monkeypatch.setattr(Job, "prepare", interrupt)
    assert study(200, out=out).partial and not load(out).partial


def test_a_finer_precision_plays_only_the_extra_games(out, blocks):
    assert study(10**6, precision=0.03, out=out, seed=1).rows.games[0] == 1250
    blocks.clear()
    finer = study(10**6, precision=0.015, out=out)
    assert min(blocks)[0] == 1250
    assert same(finer, study(10**6, precision=0.015, seed=1))


@pytest.mark.parametrize("earlier", [{"games": 5000}, {"games": 10**6, "precision": 0.01}])
def test_a_precision_stops_where_an_unbroken_run_would_though_more_games_are_saved(out, earlier):
    study(**earlier, out=out, seed=1)
    assert same(study(10**6, precision=0.03, out=out), study(10**6, precision=0.03, seed=1))


def test_a_search_that_asks_for_more_and_more_games_is_answered_alike_from_its_folder(out, blocks):
    def search():
        with Session("balance", "pig", {}, Settings(out=out, watcher=watcher)) as session:
            jobs = [Job((plan(load_game("pig"), seed=session.seed, rules=rules),)) for rules in POINTS]
            return session.play(jobs, 100), session.play(jobs[1:], 400), session.play(jobs, 900)

    watcher = Watcher()
    first = search()
    assert not watcher.notes
    assert sum(hi - lo for lo, hi in blocks) == 1800
    blocks.clear()
    assert search() == first and not blocks


@pytest.fixture
def often(monkeypatch):
    monkeypatch.setattr(saving, "LONGEST_PAUSE", 0)
    monkeypatch.setattr(game_rows, "PART_ROWS", 150)


def test_a_kill_at_any_write_loses_nothing(tmp_path, out, monkeypatch, often):
    copies, replace = [], os.replace

    def copy_then_replace(source, target):
        copies.append(shutil.copytree(out, tmp_path / str(len(copies))))
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", copy_then_replace)
        whole = study(500, points=POINTS, out=out, seed=1, keep_games=True, threads=1)
    assert len(copies) > 10
    for copy in copies:
        assert same(study(500, points=POINTS, out=copy, seed=1, keep_games=True), whole)
        assert load(copy).games.equals(load(out).games)


def test_a_disk_that_fills_at_any_write_loses_nothing(tmp_path, monkeypatch, often):
    def run(name):
        return study(300, out=tmp_path / name, seed=1, keep_games=True, threads=1)

    def fsync(file):
        if next(writes) >= room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    whole = run("whole")
    for room in range(8):
        writes = itertools.count()
        with monkeypatch.context() as patch, pytest.raises(BadInput, match=r"No space left.*same command"):
            patch.setattr(os, "fsync", fsync)
            run(str(room))
        assert same(run(str(room)), whole)
        assert load(tmp_path / str(room)).games.equals(load(tmp_path / "whole").games)


def test_checkpoints_on_the_way_do_not_pile_up(out, often):
    study(20_000, out=out)
    assert [path.name.split("-")[1] for path in (out / "checkpoints").iterdir()] == ["20000.json.gz"]


def refused(out, complaint, **settings):
    before = contents(out)
    with pytest.raises(BadInput, match=complaint):
        study(5000, out=out, **settings)
    assert contents(out) == before


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"seed": 2}, "--seed was 1, and is now 2"),
        ({"points": ({"goal": 31},)}, "--set was goal=30, and is now goal=31"),
        ({"strategies": ["random"]}, "--strategy was not given, and is now random"),
    ],
)
def test_a_different_experiment_is_refused(out, change, complaint):
    study(100, out=out, seed=1)
    refused(out, f"holds a different experiment: {complaint}", **change)


def test_other_random_streams_open_but_do_not_extend(out, monkeypatch):
    first = study(100, out=out)
    monkeypatch.setattr(saving, "STREAMS", saving.STREAMS + 1)
    refused(out, "other random streams")
    assert same(load(out), first)


def test_a_second_writer_is_refused_while_the_first_plays(out):
    def intrude(done):
        refused(out, "another run is writing")
        return True

    assert study(out=out, watcher=Watcher(intrude)).partial
    assert not study(out=out).partial


def test_a_folder_of_other_things_or_a_file_is_refused(out):
    out.mkdir()
    (out / "thesis.txt").write_text("mine")
    refused(out, r"holds other files, such as 'thesis.txt'")
    assert os.listdir(out) == ["thesis.txt"]
    refused(out / "thesis.txt", "is a file")
    refused(out / "thesis.txt" / "below", "cannot save in")
    (out / "run.json").write_text('{"epochs": 3}')
    refused(out, "Playtester may not have written it")


def test_a_command_that_fails_before_saving_anything_leaves_the_folder_free(out, monkeypatch):
    with pytest.raises(BadInput, match="goal"):
        study(out=out, points=({"goal": "far"},))
    assert not out.exists()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Job, "prepare", lambda *_: 1 / 0)
        study(out=out, seed=1)
    assert not out.exists()
    assert study(out=out, seed=2).about["seed"] == 2
