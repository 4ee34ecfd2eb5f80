"""How a task travels to a cluster's worker: as one pickle, with the user's game, strategies and tables.

Learned players and large data files are left out of that pickle, so that each is sent only once.
"""

import io
import pickle
import sys
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path

from sim.runner.job import Job, digest

PYTHON = "{}.{}".format(*sys.version_info)
LARGE_BYTES = 2**14  # A file of this size is worth sending apart from the blocks.

# A worker is given this to `eval`. A function would travel as bytecode, which crashes any other version of
# Python, or by its name, which a scheduler that lacks Playtester could not unpickle.
ENTRY = """(
    f"runs Python {version}, and this machine runs {python}"
    if (version := "{}.{}".format(*__import__("sys").version_info)) != python
    else __import__("importlib").import_module("sim.runner.transport").run_task(code, pickled, shared)
)"""


def pack(task: Callable[[], object], jobs: Sequence[Job]) -> tuple[bytes, list[object]]:
    """The pickle of a task that plays these jobs, and the objects that were left out of it."""
    experiments = (experiment for job in jobs for experiment in job.experiments)
    players = {id(player.learnt) for experiment in experiments for player in experiment.everyone} - {id(None)}
    shared: dict[object, int] = {}

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: object) -> int | None:
            is_shared = id(value) in players or (type(value) is bytes and len(value) >= LARGE_BYTES)
            return shared.setdefault(value, len(shared)) if is_shared else None

    Pickler(buffer := io.BytesIO()).dump(task)
    return buffer.getvalue(), list(shared)


def run_task(code: str, pickled: bytes, shared: Sequence[bytes]) -> bytes | str:
    """On a worker, the pickled result of a task; or a phrase that says why this worker cannot run it."""
    if code != fingerprint():
        return "has different Playtester code"

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, index: int) -> object:
            return _loaded(shared[index])

    return pickle.dumps(Unpickler(io.BytesIO(pickled)).load()())


@lru_cache(maxsize=32)  # A player then builds its network once, and not for each block.
def _loaded(pickled: bytes) -> object:
    return pickle.loads(pickled)


@cache
def fingerprint() -> str:
    """A hash of the code that plays. A version number would not do: two checkouts can share one."""
    root = Path(__file__).parents[2]
    folders = (
        "sim/kit",
        "sim/compiler",
        "sim/loading",
        "sim/engine",
        "sim/solving",
        "sim/replaying",
        "sim/observers",
        "sim/runner",
        "sim/learning",
        "sim/games",
        "sim/examples",
        "strategies",
    )
    sources = [
        root / "sim/results/tally.py",
        *(path for folder in folders for path in (root / folder).rglob("*.py")),
    ]
    return digest(path.read_text(encoding="utf-8") for path in sorted(sources, key=Path.as_posix))
