import pytest

from sim.runner.job import Job


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def blocks(monkeypatch):
    """The ranges of games played, from now on."""
    ranges, play = [], Job.play
    monkeypatch.setattr(Job, "play", lambda job, *order: ranges.append(order[:2]) or play(job, *order))
    return ranges
