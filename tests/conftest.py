import pytest

from sim.cli import progress


@pytest.fixture(autouse=True)
def no_notes_of_compiling(request, monkeypatch):
    """Which test is the first to need a kernel depends on the cache and on the tests' order."""
    if not request.node.get_closest_marker("hears_compiling"):
        monkeypatch.setattr(progress.ProgressBar, "compiling", lambda self: None)
        monkeypatch.setattr(progress.ProgressBar, "_compiling_kernel", lambda self, description: None)
