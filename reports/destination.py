"""The file that a page goes to: refused early if it cannot be written, and never left half written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sim.errors import BadInput

SUFFIXES = (".html", ".htm")


def check_writable(path: str | os.PathLike[str]) -> None:
    with _scratch_for(path):
        pass


def replace_file(path: str | os.PathLike[str], page: str) -> None:
    with _scratch_for(path) as (scratch, target):
        with scratch.open("wb") as file:
            # A name typed in another encoding reaches Python as lone surrogates.
            file.write(page.encode(errors="replace"))
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)


@contextmanager
def _scratch_for(path: str | os.PathLike[str]) -> Iterator[tuple[Path, Path]]:
    """An empty file beside the target, and the target, with any link followed."""
    typed = os.fspath(path)
    try:
        target = Path(os.path.realpath(os.path.expanduser(typed)))
        if problem := _problem(typed, target):
            raise BadInput(f"cannot write the report to {typed!r}: {problem}")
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
        raise BadInput(f"cannot write the report to {typed!r}: {cause}. Choose another path.") from error


def _problem(typed: str, target: Path) -> str:
    if typed and (typed.endswith(("/", os.sep)) or target.is_dir()):
        return f"it is a folder. Name a file, such as {os.path.join(typed, 'report.html')}."
    # This also keeps a slip such as `--report my_game.py` from destroying the game.
    if not typed.lower().endswith(SUFFIXES):
        return "a report is a web page. End its name with .html."
    if not target.parent.is_dir():
        return "its folder does not exist. Make the folder first, or choose another path."
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        return "the file there cannot be replaced. Choose another path."
    return ""
