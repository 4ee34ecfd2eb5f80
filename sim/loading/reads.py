"""Recording the files that a user's code reads, so that an edit is noticed and a cluster gets a copy.

Python's own file functions are seen through an audit hook. Native code, such as `pyarrow.csv`, raises no
audit event. So if the user's code imports a package that may have some, any file that it names counts as
read: whether by a string in its text, or by a path that it or the package builds.
"""

import os
import re
import sys
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path, PurePath
from types import FrameType, ModuleType
from typing import Any

from sim.loading.reimporting import forget_modules

Contents = bytes | tuple[str, ...] | None  # A file's bytes, a folder's names, or None if it is missing.

_AUDIT_EVENTS = frozenset({"open", "os.listdir", "os.scandir", "sqlite3.connect"})
# A path usually comes out of one of these on its way to native code. Libraries call `expanduser` last.
_EXPAND_USER = os.path.expanduser.__code__
_PATH_BUILDERS = (_EXPAND_USER, os.path.join.__code__, PurePath.__str__.__code__)
_thread = threading.local()


class Reads:
    """The data files and installed modules that were read, each with its contents at the time."""

    def __init__(self, folder: Path) -> None:
        self.data: dict[Path, Contents] = {}
        self._folder = folder.resolve()  # The user's code is here.
        self._modules: dict[str, tuple[Path, Contents]] = {}
        self._watches_paths = False

    @property
    def files(self) -> dict[Path, bytes]:
        return {path: contents for path, contents in self.data.items() if isinstance(contents, bytes)}

    @contextmanager
    def recording(self, code: Collection[str]) -> Iterator[None]:
        """Record what is read in this thread on behalf of the source files in `code`."""
        outer = _recording()
        _set_recording((self, code))
        try:
            yield
        finally:
            _set_recording(outer)

    def expect_native_reads(self, strings: Iterable[str]) -> None:
        """Record the files that these string literals name, and watch for paths from now on."""
        self._watches_paths = True
        with paused():
            # A path may be quoted within a longer string, such as an SQL query.
            for name in {part for text in strings for part in (text, *re.split("['\"]", text)) if part}:
                for base in (self._folder, Path()):
                    self._record_named_file(base / name)
                    self._record_named_file(base / name.lstrip("/\\"))  # It may end f"{folder}/cards.csv".

    def record_modules(self, modules: Collection[ModuleType]) -> None:
        """Record installed modules, except those of native packages, which cannot be imported twice."""
        paths = {module.__name__: Path(file) for module in modules if (file := vars(module).get("__file__"))}
        native = {name.partition(".")[0] for name, path in paths.items() if path.suffix != ".py"}
        with paused():
            for name, path in paths.items():
                if name.partition(".")[0] not in native:
                    self._modules[name] = (path, _contents(path))

    def any_changed(self) -> bool:
        """Whether anything has been edited. If a module has, all are forgotten, to be imported afresh."""
        with paused():
            if any(_contents(path) != contents for path, contents in self._modules.values()):
                forget_modules(self._modules)
                return True
            return any(_contents(path) != contents for path, contents in self.data.items())

    def _record(self, name: str | Path) -> None:
        with suppress(OSError, ValueError):
            path = real_path(name)
            if path not in self.data and path.parts[1:2] not in (("dev",), ("proc",), ("sys",)):
                self.data[path] = _contents(path)

    def _record_named_file(self, name: str | Path) -> None:
        if os.path.isfile(name) and not os.fspath(name).endswith((".py", ".pyc")):
            self._record(name)

    def _record_dataset(self, name: str) -> None:
        """Record a folder that a library was given, with all its files, if it is among the user's own."""
        if os.path.isdir(name) and self._folder in real_path(name).parents:
            for folder, _, files in os.walk(name):
                self._record(folder)
                for file in files:
                    self._record_named_file(Path(folder, file))


Recording = tuple[Reads, Collection[str]] | None


def real_path(path: str | Path) -> Path:
    """The absolute path, with any linked folders resolved. A link to a file keeps its own name."""
    path = Path(os.path.abspath(path))
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _contents(path: Path) -> Contents:
    with suppress(OSError):
        if path.is_dir():
            return tuple(sorted(os.listdir(path)))
        if path.is_file():
            return path.read_bytes()
    return None


def _recording() -> Recording:
    return getattr(_thread, "recording", None)


def _set_recording(recording: Recording) -> None:
    _thread.recording = recording
    if sys.getprofile() in (None, _on_profile_event):  # A profiler that the user is running is left alone.
        sys.setprofile(_on_profile_event if recording and recording[0]._watches_paths else None)


@contextmanager
def paused() -> Iterator[None]:
    """Record nothing in this thread while this lasts."""
    recording = _recording()
    _set_recording(None)
    try:
        yield
    finally:
        _set_recording(recording)


@cache
def install_audit_hook() -> None:
    """Start listening to Python's file functions. This cannot be undone, and slows all of Python a little."""
    sys.addaudithook(_on_audit_event)


def _on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _AUDIT_EVENTS or not (recording := _recording()):
        return
    reads, code = recording
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT)
    if not writes and not isinstance(arguments[0], int) and _is_called_from(code, sys._getframe(1)):
        with paused():
            reads._record(os.fsdecode(arguments[0] or "."))


def _on_profile_event(frame: FrameType, event: str, result: object) -> None:
    if event != "return" or not isinstance(result, str) or frame.f_code not in _PATH_BUILDERS:
        return
    if (recording := _recording()) and _is_called_from(recording[1], frame):
        with paused():
            recording[0]._record_named_file(result)
            if frame.f_code is _EXPAND_USER:
                recording[0]._record_dataset(result)


def _is_called_from(code: Collection[str], frame: FrameType | None) -> bool:
    """Whether the user's code led to this frame. What a library reads as it is imported does not count."""
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        if frame.f_code.co_filename in code:
            return True
        frame = frame.f_back
    return False
