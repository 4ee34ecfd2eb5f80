"""Checkpoints: the total of a job's first so many games, one small file each."""

import gzip
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from sim.store.files import LARGEST_FILE, Files, compact

_NAME = re.compile(r"checkpoints/([0-9a-f]+)-([0-9]+)\.json\.gz")


@dataclass(frozen=True)
class Checkpoint:
    job: str
    games: int
    seconds: float
    aim: list[Any] | None  # What was measured, and a precision that no earlier check found it to have.
    total: dict[str, Any]

    @property
    def name(self) -> str:
        return name_of(self.job, self.games)

    @classmethod
    def read(cls, files: Files, name: str) -> "Checkpoint":
        with files.reading(name), gzip.open(files.path(name)) as file:  # Gzip's CRC finds any damage.
            checkpoint = cls(**json.loads(file.read(LARGEST_FILE)))
            if checkpoint.name != name:
                raise files.damaged(name, "holds other games than its name says")
            return checkpoint

    def write(self, files: Files) -> None:
        files.write(self.name, gzip.compress(compact(vars(self)).encode(), compresslevel=1, mtime=0))


def name_of(job: str, games: int) -> str:
    return f"checkpoints/{job}-{games}.json.gz"


def survey(files: Files) -> defaultdict[str, set[int]]:
    """The counts saved for each job. Every file is read, so that damage is found before anything changes."""
    counts = defaultdict(set)
    for name in filter(_NAME.fullmatch, files.names("checkpoints")):
        checkpoint = Checkpoint.read(files, name)
        counts[checkpoint.job].add(checkpoint.games)
    return counts
