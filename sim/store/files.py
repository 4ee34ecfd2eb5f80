"""Reading and writing inside a folder that may be on a full disk, or may have come from a stranger."""

import hashlib
import json
import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sim.errors import BadInput

SCRATCH = ".unfinished"  # There is one writer, so one name will do, and a kill leaves one stray file at most.
PARTS = "parts"  # A review keeps a saved folder in here for each of its parts.
LARGEST_FILE = 2**30
# What parsing raises on bytes that are not what we wrote. PyArrow's errors derive from these too.
_NONSENSE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError)


@dataclass(frozen=True)
class Files:
    """The files under `root`, by names such as `games/0.parquet`. No name or link leads out of it."""

    root: Path

    def names(self, folder: str) -> list[str]:
        with self.reading(folder), suppress(FileNotFoundError):
            return sorted(f"{folder}/{name}" for name in os.listdir(self._inside(folder)))
        return []

    def path(self, name: str) -> Path:
        """Where to read an ordinary file. Anything else, such as a pipe, might never end."""
        path = self._inside(name)
        if not path.is_file():
            raise self.damaged(name, "is not a file" if path.exists() else "is missing")
        if path.stat().st_size > LARGEST_FILE:
            raise self.damaged(name, "is far too large")
        return path

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        """Turn whatever goes wrong in making sense of a file into one line."""
        try:
            yield
        except BadInput:
            raise
        except PermissionError as error:
            raise BadInput(f"cannot read {self.root / name}: {error.strerror}.") from error
        except (*_NONSENSE, OSError, EOFError, zlib.error) as error:
            raise self.damaged(name, "is cut short or garbled") from error

    def damaged(self, name: str, how: str) -> BadInput:
        way_out = "Restore it from a copy, or run the study again into a new folder."
        if name.startswith("checkpoints/"):
            way_out = "Restore it, or delete it and run the study's command to play those games again."
        return BadInput(f"{self.root} is damaged: {name} {how}. {way_out}")

    def write(self, name: str, content: bytes) -> None:
        """Afterwards the file is as it was or is complete, even if the power fails."""
        scratch = self.root / SCRATCH
        with self.writing():
            folder = self._inside(os.path.dirname(name))
            folder.mkdir(parents=True, exist_ok=True)
            scratch.unlink(missing_ok=True)
            try:
                with scratch.open("xb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                _patiently(partial(scratch.replace, folder / os.path.basename(name)))
            finally:
                scratch.unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        with self.writing():
            path = self._inside(os.path.dirname(name)) / os.path.basename(name)
            _patiently(partial(path.unlink, missing_ok=True))

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BadInput(
                f"cannot save in {self.root}: {error.strerror or error}. Mend that and run the same command "
                "to carry on from what was saved, or choose another --out."
            ) from error

    def _inside(self, name: str) -> Path:
        path = Path(os.path.realpath(self.root / name))
        if not path.is_relative_to(os.path.realpath(self.root)):
            raise self.damaged(name, "leads out of the folder")
        return path


def _patiently(change: Callable[[], object]) -> None:
    """On Windows, a virus scanner or a backup program locks each new file for a moment."""
    for pause in (0.02, 0.1, 0.4):
        with suppress(PermissionError):
            change()
            return
        time.sleep(pause)
    change()


def compact(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"), allow_nan=False)


def checksum(data: Any) -> str:
    """Of plain data, however its JSON is laid out."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]
