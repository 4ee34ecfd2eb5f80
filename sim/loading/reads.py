"""Noting what a user's code reads besides itself, so that an edit is seen and the files can travel."""

import os
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

Contents = bytes | tuple[str, ...] | None  # Of a file, of a folder, or of nothing.

_EVENTS = frozenset({"open", "os.listdir", "os.scandir", "sqlite3.connect"})
_thread = threading.local()


class Reads:
    def __init__(self) -> None:
        self.data: dict[Path, Contents] = {}
        self._modules: dict[str, tuple[Path, Contents]] = {}

    @property
    def files(self) -> dict[Path, bytes]:
        return {path: contents for path, contents in self.data.items() if isinstance(contents, bytes)}

    @contextmanager
    def noting(self, code: Collection[str]) -> Iterator[None]:
        """Note what is read in this thread on behalf of the `code` files."""
        outer = getattr(_thread, "noting", None)
        _thread.noting = (self, code)
        try:
            yield
        finally:
            _thread.noting = outer

    def note_modules(self, modules: Collection[ModuleType]) -> None:
        """Installed modules that were imported together. Only pure Python packages can be imported twice."""
        paths = {each.__name__: Path(file) for each in modules if (file := vars(each).get("__file__"))}
        native = {name.partition(".")[0] for name, path in paths.items() if path.suffix != ".py"}
        with _unheard():
            for name, path in paths.items():
                if name.partition(".")[0] not in native:
                    self._modules[name] = (path, _contents(path))

    def any_changed(self) -> bool:
        """If it is a module, they are all forgotten, so that they are imported afresh."""
        with _unheard():
            if any(_contents(path) != contents for path, contents in self._modules.values()):
                for name in self._modules:
                    with suppress(KeyError, OSError, TypeError):  # Bytecode misses an edit within a second.
                        os.remove(vars(sys.modules.pop(name))["__cached__"])
                return True
            return any(_contents(path) != contents for path, contents in self.data.items())


def real_place(path: str | Path) -> Path:
    """Its absolute path, through no linked folder."""
    path = Path(os.path.abspath(path))
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _contents(path: Path) -> Contents:
    with suppress(OSError):
        if path.is_dir():
            return tuple(sorted(os.listdir(path)))
        if path.is_file():
            return path.read_bytes()
    return None


@contextmanager
def _unheard() -> Iterator[None]:
    noting, _thread.noting = getattr(_thread, "noting", None), None
    try:
        yield
    finally:
        _thread.noting = noting


@cache
def listen() -> None:
    """Nothing is noted until this is called. It cannot be undone, and slows all of Python a little."""
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not (noting := getattr(_thread, "noting", None)):
        return
    reads, code = noting
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT)
    if writes or isinstance(arguments[0], int) or not _is_for(code, sys._getframe(1)):
        return
    with _unheard(), suppress(OSError, ValueError):
        path = real_place(os.fsdecode(arguments[0] or "."))
        if path.parts[1:2] not in (("dev",), ("proc",), ("sys",)):
            reads.data.setdefault(path, _contents(path))


def _is_for(code: Collection[str], frame: FrameType | None) -> bool:
    """What a library reads as it is imported is the library's own affair."""
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        if frame.f_code.co_filename in code:
            return True
        frame = frame.f_back
    return False
