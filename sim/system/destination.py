"""A file that a user asks for: refused early if it cannot be written, and never left half written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from sim.errors import BadInput

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Destination:
    """One sort of file."""

    noun: str
    suffixes: tuple[str, ...]
    sort: str  # What such a file is, to explain its suffix.

    def check(self, path: AnyPath) -> None:
        with self._scratch_for(path):
            pass

    def replace(self, path: AnyPath, content: bytes) -> None:
        with self._scratch_for(path) as (scratch, target):
            with scratch.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)

    @contextmanager
    def _scratch_for(self, path: AnyPath) -> Iterator[tuple[Path, Path]]:
        """An empty file beside the target, and the target, with any link followed."""
        typed = os.fspath(path)
        refusal = f"cannot write the {self.noun} to {typed!r}"
        try:
            target = Path(os.path.realpath(os.path.expanduser(typed)))
            with suppress(FileNotFoundError, NotADirectoryError):
                target.stat()  # From Python 3.14, `exists` hides why a name cannot be used.
            if problem := self._problem(typed, target):
                raise BadInput(f"{refusal}: {problem}")
            scratch = target.with_name(f".{os.urandom(6).hex()}.unfinished")
            try:
                scratch.touch(exist_ok=False)
                yield scratch, target
            finally:
                with suppress(OSError):
                    scratch.unlink()
        except BadInput:
            raise
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise BadInput(f"{refusal}: {cause}. Choose another path.") from error

    def _problem(self, typed: str, target: Path) -> str:
        if typed and (typed.endswith(("/", os.sep)) or target.is_dir()):
            return (
                f"it is a folder. Name a file, such as {os.path.join(typed, self.noun + self.suffixes[0])}."
            )
        # This also keeps a slip such as `--report my_game.py` from destroying the game.
        if not typed.lower().endswith(self.suffixes):
            return f"a {self.noun} is {self.sort}. End its name with {self.suffixes[0]}."
        if not target.parent.is_dir():
            return "its folder does not exist. Make the folder first, or choose another path."
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            return "the file there cannot be replaced. Choose another path."
        return ""
