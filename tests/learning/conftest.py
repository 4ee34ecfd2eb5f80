import pytest

from sim.engine.experiment import plan
from sim.learning import preparing
from sim.learning.cache import TrainingCache
from sim.studies.shared.settings import Watcher
from tests.cli.conftest import simulate  # noqa: F401  (a fixture)

BRIEF = "learned:effort=0.002"


def taught(game, strategy=BRIEF, threads=1, watcher=None, **settings):
    """An experiment whose players have been trained."""
    return preparing.with_learning(
        plan(game, seed=1, strategies=[strategy], **settings), threads, watcher or Watcher()
    )


class _Forgetful(dict):
    def setdefault(self, key, value):
        return value


@pytest.fixture
def shelf(monkeypatch):
    """Nothing is kept of a training but what is put in this dict. The machine code's cache stays."""
    files = {}

    def finish(self, learnt):
        files.clear()

    monkeypatch.setattr(preparing, "_in_use", _Forgetful())
    monkeypatch.setattr(TrainingCache, "read", lambda self, name: files.get(name))
    monkeypatch.setattr(TrainingCache, "write", lambda self, name, data: files.update({name: data}))
    monkeypatch.setattr(TrainingCache, "finish", finish)
    return files
