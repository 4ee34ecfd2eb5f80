import shlex
from typing import NamedTuple

import pytest

from sim.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def simulate(capsys, tmp_path, monkeypatch):
    """Carry out a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def simulate(line):
        status = main.simulate(shlex.split(line.removeprefix("simulate ")))
        return Ran(status, *capsys.readouterr())

    return simulate
