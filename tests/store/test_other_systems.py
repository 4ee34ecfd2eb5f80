"""Saving on a drive that has no flock, and on a platform that has no pyarrow."""

import errno
import fcntl
import os
import socket
import subprocess
import sys

import pytest

import sim
from sim.store import load, lock
from tests.runner.fakes import Watcher
from tests.store.study import same, study

WITHOUT_PYARROW = """
import sys
sys.modules["pyarrow"] = None
from sim.cli.main import simulate
run = ["pig", "--games", "20", "--seed", "1", "--no-jit"]
assert simulate([*run, "--out", "plain", "--report", "page.html"]) == 0
assert simulate(["report", "plain", "out", "-o", "both.html"]) == 0
assert simulate([*run, "--out", "refused", "--keep-games"]) != 0
"""


@pytest.fixture(params=[errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def no_flock(request, monkeypatch):
    def flock(file, operation):
        raise OSError(request.param, os.strerror(request.param))

    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.5)


def test_without_flock_a_folder_has_one_writer_and_is_extended(no_flock, out):
    def intrude(done):
        with pytest.raises(sim.BadInput, match="another run is writing"):
            study(out=out)
        return True

    assert study(seed=1, out=out, watcher=Watcher(intrude)).partial
    assert same(study(out=out), study(seed=1))
    assert not (out / lock.LEASE).exists()


def test_the_lease_of_a_dead_run_on_another_machine_is_taken_over(no_flock, out):
    out.mkdir()
    held = lock.lock_folder(out)
    marker = (out / lock.LEASE).read_text()
    held.release()
    assert socket.gethostname() in marker
    (out / lock.LEASE).write_text(marker.replace(socket.gethostname(), "elsewhere"))
    assert same(study(100, seed=1, out=out), load(out))


def test_only_kept_games_need_pyarrow(tmp_path):
    sim.run("pig", games=20, seed=1, jit=False, out=tmp_path / "out", keep_games=True)
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_PYARROW], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "need pyarrow" in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "refused").exists()


def test_kept_games_are_left_whole_without_pyarrow(out, monkeypatch):
    study(100, seed=1, out=out, keep_games=True)
    with monkeypatch.context() as patch:
        patch.setattr("sim.store.game_rows.find_spec", lambda name: None)
        for action in (lambda: load(out).games, lambda: study(200, out=out)):
            with pytest.raises(sim.BadInput, match="need pyarrow"):
                action()
    assert len(load(out).games) == 100
