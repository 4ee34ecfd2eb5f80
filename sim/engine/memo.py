"""Remembering between commands what a study works out before it plays, such as the names of a game's moves.

An answer is kept in the cache as JSON. It depends only on its key, so losing it costs time and nothing else.
"""

import hashlib
import json
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from sim.compiler import cache as files
from sim.engine.experiment import Experiment
from sim.loading.identity import CHECKOUT

T = TypeVar("T")


def folder() -> Path:
    return files.folder()


class Memo:
    """One answer, for these `facts` and this code. It is not kept if that code could change unseen."""

    def __init__(self, experiment: Experiment, *facts: object) -> None:
        key = hashlib.sha256(_own_code() + repr(facts).encode()).hexdigest()
        experiment.code  # noqa: B018  (working it out is what finds a source to be opaque)
        is_opaque = any(source.opaque for source in experiment.sources)
        self._path = None if is_opaque else folder() / f"{key}.memo"

    def read(self) -> Any:
        """None if there is no answer yet."""
        body = self._path and files.read_file(self._path)
        return json.loads(body) if body else None

    def write(self, answer: object) -> None:
        if self._path:
            files.write_file(self._path, json.dumps(answer).encode())


def remembered(experiment: Experiment, question: object, work_out: Callable[[], T]) -> T:
    """The answer to a question about just this experiment. It must come back from JSON as it was."""
    memo = Memo(experiment, question, experiment.key, experiment.code, experiment.jit)
    if (answer := memo.read()) is None:
        memo.write(answer := work_out())
    return answer


@cache
def _own_code() -> bytes:
    digest = hashlib.sha256(sys.version.encode())
    for package in ("sim", "strategies"):
        for source in sorted((CHECKOUT / package).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.digest()
