"""Against real worker processes, all on the loopback address."""

import socket
import subprocess
import sys
from pathlib import Path

import distributed
import psutil
import pytest

import sim
from sim.errors import BadInput
from sim.runner import cluster, transport
from sim.store import load
from sim.studies.shared.session import Session
from sim.studies.shared.settings import Settings
from tests.runner.fakes import Watcher
from tests.store.own_files import own_files
from tests.store.study import same, study


@pytest.fixture
def scheduler():
    private = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=private
    ) as it:
        yield it


@pytest.fixture
def worker(scheduler, tmp_path_factory):
    """A worker as the docs start one, in a folder with none of the user's files."""
    command = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address, "--host", "127.0.0.1"]
    command += ["--nthreads", "2", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen(
        command, cwd=tmp_path_factory.mktemp("worker"), stderr=subprocess.DEVNULL
    ) as process:
        scheduler.wait_for_workers(1, timeout=120)
        yield process
        process.kill()


def test_a_local_cluster_is_private_and_gives_the_same_result_though_a_worker_is_killed():
    before, killed, listening = set(psutil.Process().children()), [], set()

    def kill_one(done):
        if done > 100 and not killed:
            workers = set(psutil.Process().children()) - before
            sockets = [each for process in (psutil.Process(), *workers) for each in process.net_connections()]
            listening.update(each.laddr.ip for each in sockets if each.status == "LISTEN")
            killed.append(next(each for each in workers if "distributed.cli.dask_worker" in each.cmdline()))
            killed[0].kill()

    result = study(500_000, seed=1, scheduler="local", threads=2, watcher=Watcher(kill_one))
    assert killed and listening == {"127.0.0.1"}
    assert set(psutil.Process().children()) <= before
    assert same(result, study(500_000, seed=1))


def test_a_local_cluster_leaves_no_copy_of_the_game(tmp_path, monkeypatch):
    own_files(tmp_path / "mine")
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr("tempfile.tempdir", None)
    copies = []
    watcher = Watcher(lambda done: copies.extend(temporary.rglob("race.py")))
    sim.run(tmp_path / "mine/race.py", games=500, scheduler="local", threads=1, watcher=watcher)
    assert copies and not [*temporary.glob("playtester-*"), *temporary.rglob("*.py")]


def test_windows_workers_are_started_beyond_ctrl_c(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 512, raising=False)
    assert cluster._beyond_ctrl_c() == {"creationflags": 512}


def test_a_real_cluster(scheduler, worker, tmp_path, monkeypatch):
    address, out = scheduler.scheduler_address, tmp_path / "out"
    study(500, seed=1, out=out, keep_games=True)
    extended = study(10**6, precision=0.02, out=out, scheduler=address)
    assert same(extended, study(10**6, precision=0.02, seed=1, out=tmp_path / "here", keep_games=True))
    assert load(out).games.equals(load(tmp_path / "here").games)

    with monkeypatch.context() as patch, pytest.raises(BadInput, match="has different Playtester code"):
        patch.setattr(transport, "fingerprint", lambda: "another release")
        study(scheduler=address)

    monkeypatch.setattr(cluster, "NEXT_WORKER_SECONDS", 0)
    with pytest.raises(BadInput, match="all its workers have gone"):
        study(10**12, scheduler=address, watcher=Watcher(lambda done: worker.kill()))


def test_a_scheduler_with_no_workers_is_an_error(scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "FIRST_WORKER_SECONDS", 0.2)
    with pytest.raises(BadInput, match=r"has no workers. Start some with: dask worker tcp://127"):
        study(scheduler=scheduler.scheduler_address)


@pytest.mark.parametrize("listens", [False, True])
def test_an_address_where_no_scheduler_answers_is_an_error(monkeypatch, listens):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours, pytest.raises(BadInput, match="cannot reach a Dask scheduler"):
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        study(scheduler=f"127.0.0.1:{ours.getsockname()[1]}")


@pytest.mark.parametrize("address", ["", "nowhere", "tcp://", "127.0.0.1:99999", "http://127.0.0.1:1"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(BadInput, match="must be local, or an address"):
        Session("run", "pig", {}, Settings(scheduler=address))


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(BadInput, match=r'pip install "\.\[cluster\]"'):
        Session("run", "pig", {}, Settings(scheduler="local"))


def test_a_users_files_travel_and_their_errors_come_back(scheduler, worker, tmp_path, monkeypatch):
    own_files(tmp_path / "mine")
    monkeypatch.chdir(tmp_path / "mine")  # The worker is elsewhere, so these paths mean nothing to it.
    settings = {"rules": {"deck": "mine.csv"}, "strategies": ["bots.py:keen", "random"], "seed": 1}
    there = sim.run("race.py", **settings, games=5000, scheduler=scheduler.scheduler_address)
    assert there.to_csv() == sim.run("race.py", **settings, games=5000).to_csv()

    Path("mine.csv").write_text("points\n0\n" + "7\n" * 500)
    errors = []
    for address in (scheduler.scheduler_address, None):
        with pytest.raises(sim.GameError, match=r"race\.py, line") as error:
            sim.run("race.py", **settings, games=5000, scheduler=address)
        errors.append(str(error.value))
    assert errors[0] == errors[1]
