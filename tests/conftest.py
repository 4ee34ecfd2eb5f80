import gc
from itertools import count

import pytest

from sim.cli import progress
from sim.engine import memo

gc.set_threshold(50_000)  # With Python's own threshold, a tenth of the time goes on seeking garbage.
_test_numbers = count()


@pytest.fixture(autouse=True)
def no_notes_of_compiling(request, monkeypatch):
    """Which test is the first to need a kernel depends on the cache and on the tests' order."""
    if not request.node.get_closest_marker("hears_compiling"):
        monkeypatch.setattr(progress.ProgressBar, "compiling", lambda self: None)
        monkeypatch.setattr(progress.ProgressBar, "_compiling_kernel", lambda self, description: None)


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch, tmp_path_factory):
    """No test may be spared its work by an earlier one, or by an earlier run of itself."""
    folder = tmp_path_factory.getbasetemp() / "memos" / str(next(_test_numbers))  # The first memo makes it.
    monkeypatch.setattr(memo, "folder", lambda: folder)
