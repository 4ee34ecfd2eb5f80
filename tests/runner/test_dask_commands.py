"""Against a scheduler and workers that `dask scheduler` and `dask worker` start, on the loopback address."""

import json
import pickle
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import distributed
import pytest

import sim
from sim.runner import transport
from tests.learning.conftest import BRIEF
from tests.runner.fakes import Watcher

PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# A worker that has STUCK in its environment signals that it has begun to prepare this game, and never ends.
GAME = """
import os, pathlib, time
from sim import kit

if "STUCK" in os.environ:
    pathlib.Path(os.environ["STUCK"]).touch()
    time.sleep(600)

PLAYERS = kit.players(2, 2)

class State(kit.State):
    pass

def moves(state, rules, legal):
    legal.add(0)

def play(state, rules, move, dice):
    state.end_turn()
    state.win(dice.roll(2) - 1)
"""


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Dask:
    def __init__(self, folder, exits):
        self._folder, self._exits = folder, exits
        file = folder / "scheduler.json"
        self._start("scheduler", "--port", "0", "--scheduler-file", str(file))
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = exits.enter_context(distributed.Client(self.address, set_as_default=False))

    def add_worker(self):
        before = set(self.client.nthreads())
        process = self._start("worker", self.address, "--nthreads", "1", "--no-nanny")
        wait_for(lambda: set(self.client.nthreads()) - before)
        return process

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *PRIVATE]
        process = subprocess.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL)
        self._exits.callback(process.wait)
        self._exits.callback(process.kill)
        return process


@pytest.fixture
def dask(tmp_path_factory):
    with ExitStack() as exits:
        yield Dask(tmp_path_factory.mktemp("dask"), exits)


def test_a_worker_is_replaced_while_it_compiles(dask, tmp_path, monkeypatch):
    game, begun = tmp_path / "coin.py", tmp_path / "begun"
    game.write_text(GAME)
    with monkeypatch.context() as patch:
        patch.setenv("STUCK", str(begun))
        stuck = dask.add_worker()
    settings, results = {"games": 200, "seed": 1, "jit": False}, []
    run = threading.Thread(
        target=lambda: results.append(sim.run(game, scheduler=dask.address, **settings)), daemon=True
    )
    run.start()
    wait_for(begun.exists)
    stuck.kill()
    dask.add_worker()
    wait_for(lambda: not run.is_alive())
    assert results[0].to_csv() == sim.run(game, **settings).to_csv()


def test_weights_are_sent_once_and_outlive_the_worker_and_another_python_is_refused(dask, monkeypatch):
    settings = {"strategies": [BRIEF, "hold"], "seed": 1, "games": 20_000}
    first, sent, submit = dask.add_worker(), [], distributed.Client.submit

    def recording(client, function, *arguments, **options):
        assert function in (eval, bytes)  # Any function of ours would travel as bytecode.
        sent.append(arguments[0] if function is bytes else arguments[1]["pickled"])
        return submit(client, function, *arguments, **options)

    def replace_worker(done):
        if done and first.poll() is None:
            first.kill()
            first.wait()
            dask.add_worker()

    monkeypatch.setattr(distributed.Client, "submit", recording)
    here = sim.run("pig", **settings)  # This also trains the player.
    there = sim.run("pig", scheduler=dask.address, watcher=Watcher(replace_worker), **settings)
    assert first.poll() is not None and there.to_csv() == here.to_csv()
    weights = pickle.loads(sent[0]).weights
    assert len(sent) > 3 and sum(weights in message for message in sent) == 1

    monkeypatch.setattr(transport, "PYTHON", "3.2")
    with pytest.raises(
        sim.BadInput, match=r"a worker of .* runs Python 3\.\d\d, and this machine runs 3\.2\."
    ):
        sim.run("pig", scheduler=dask.address, **settings)
