"""The Python behind a game or a strategy: an installed module, or a user's own files."""

import atexit
import hashlib
import importlib.util
import os
import shutil
import sys
import tempfile
import threading
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import machinery, metadata
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from sim import shipped
from sim.errors import BadInput, GameError, PlaytesterError

_lock = threading.RLock()
_read: dict[tuple[str, Path], "Source"] = {}


@dataclass(frozen=True, eq=False)
class Source:
    module: ModuleType
    reference: str  # As it is typed on a command line.
    files: Mapping[str, str]  # The user's own, by their paths within `folder`, the main one first.
    folder: Path

    @cached_property
    def paths(self) -> list[Path]:
        """Where its code is."""
        if self.files or not getattr(self.module, "__file__", None):
            return [self.folder / name for name in self.files]
        main = Path(str(self.module.__file__))
        return sorted(self.folder.rglob("*.py")) if main.name == "__init__.py" else [main]

    @cached_property
    def digest(self) -> str:
        texts: list[Any] = list(self.files.values()) or [_text(path) for path in self.paths]
        if not texts:  # A notebook has no file.
            from sim.compiler.reach import fingerprint

            texts = [fingerprint([each for each in vars(self.module).values() if callable(each)])]
        return hashlib.sha256(repr(texts).encode()).hexdigest()[:16]

    @property
    def checked(self) -> bool:
        return bool(getattr(self.module, "CHECKED", True))

    def __reduce__(self) -> tuple[Any, ...]:
        if self.files:
            return _unpack, (self.reference, tuple(self.files.items()))
        if not self.paths:
            raise BadInput(f"{self.reference} has no file to send to a cluster. Save it as a .py file.")
        return installed, (self.module.__name__, self.reference)


@cache
def entry_points(group: str) -> dict[str, metadata.EntryPoint]:
    return {point.name: point for point in _all_entry_points().select(group=f"playtester.{group}")}


_all_entry_points = cache(metadata.entry_points)


@cache
def installed(module_name: str, reference: str) -> Source:
    try:
        module = shipped.import_module(module_name)
    except Exception as error:
        raise GameError(f"{reference} is installed, but cannot be imported: {error}") from error
    return Source(module, reference, {}, Path(str(module.__file__)).parent)


def of_module(module: ModuleType) -> Source:
    """A module that the user has imported already. It is played as it stands in memory."""
    if not (file := getattr(module, "__file__", None)) or not Path(file).is_file():
        return Source(module, module.__name__, {}, Path.cwd())
    path = Path(file).resolve()
    neighbours = {
        Path(str(each.__file__)).resolve()
        for value in vars(module).values()
        if getattr(each := value if isinstance(value, ModuleType) else _home(value), "__file__", None)
    }
    own = [path, *sorted(each for each in neighbours - {path} if each.parent == path.parent)]
    return Source(module, os.path.relpath(path), {each.name: _text(each) for each in own}, path.parent)


def _home(value: Any) -> Any:
    return sys.modules.get(getattr(value, "__module__", None) or "") if callable(value) else None


def of_file(reference: str, path: Path | None = None) -> Source:
    """Run a user's file, unless it has been run already and neither it nor its imports have changed."""
    path = (path or Path(reference).expanduser()).absolute()
    if not path.is_file():
        raise BadInput(f"there is no file {reference}.")
    with _lock:
        known = _read.get((reference, path))
        if known is None or not all(
            _unchanged(known.folder / name, text) for name, text in known.files.items()
        ):
            _read[reference, path] = _run(reference, path)
        return _read[reference, path]


def _unchanged(path: Path, text: str) -> bool:
    return path.is_file() and _text(path) == text


def _text(path: Path) -> str:
    try:
        return importlib.util.decode_source(path.read_bytes())
    except OSError as error:
        raise BadInput(f"{path.name} cannot be read: {error.strerror}.") from None
    except (SyntaxError, UnicodeError):
        raise BadInput(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None


class _Neighbours:
    """Imports the files beside a user's own from their text, never from stale bytecode, and notes them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: dict[str, str] = {}
        self.modules: list[str] = []

    def loader(self, name: str, path: Path) -> machinery.SourceFileLoader:
        self.files[path.relative_to(self.folder).as_posix()] = text = _text(path)
        self.modules.append(name)

        class Loader(machinery.SourceFileLoader):
            def get_code(self, fullname: str) -> CodeType:
                return compile(text, str(path), "exec", dont_inherit=True, optimize=0)

        return Loader(name, str(path))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> machinery.ModuleSpec | None:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or (path is not None and top not in self.modules):
            return None
        stem = self.folder.joinpath(*name.split("."))
        for file in (stem / "__init__.py", stem.with_suffix(".py")):
            if file.is_file():
                return importlib.util.spec_from_file_location(name, file, loader=self.loader(name, file))
        return None


def _run(reference: str, path: Path) -> Source:
    neighbours = _Neighbours(path.parent)
    name = f"playtester_file_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path, loader=neighbours.loader(name, path))
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.meta_path.insert(0, neighbours)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise GameError(
            _why_not(error, reference, [path.parent / each for each in neighbours.files])
        ) from error
    finally:
        sys.meta_path.remove(neighbours)
        for each in neighbours.modules[1:]:  # Two drafts may each have their own file of one name.
            sys.modules.pop(each, None)
    return Source(module, reference, neighbours.files, path.parent)


def _why_not(error: BaseException, reference: str, paths: list[Path]) -> str:
    if isinstance(error, SyntaxError):
        return f"{Path(error.filename or reference).name}, line {error.lineno}: {error.msg}."
    cause = str(error) if isinstance(error, PlaytesterError) else f"{type(error).__name__}: {error}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) in paths]
    where = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else reference
    return f"{where}: {cause.rstrip('.')}."


@cache
def _unpack(reference: str, files: tuple[tuple[str, str], ...]) -> Source:
    """A source that has travelled to a worker, which has none of the user's files."""
    folder = Path(tempfile.mkdtemp(prefix="playtester-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, text in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return of_file(reference, folder / files[0][0])
