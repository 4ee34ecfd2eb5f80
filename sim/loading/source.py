"""The Python behind a game or a strategy: an installed module, or a user's own files."""

import atexit
import os
import shutil
import tempfile
import traceback
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any

from sim.compiler.fingerprint import Opaque, fingerprint
from sim.errors import BadInput, GameError, PlaytesterError
from sim.loading import identity
from sim.loading.reads import real_place
from sim.loading.user_modules import LOCK, PREFIX, OwnFiles, text_of
from sim.system import shipped

_loaded: dict[tuple[str, Path], "Source"] = {}


@dataclass(eq=False)
class Source:
    module: ModuleType
    reference: str  # As it is typed on a command line.
    folder: Path
    texts: Mapping[str, str]  # Of its code, by path within `folder`. A notebook has none.
    stands_alone: bool  # Whether they are all that it depends on.
    own: OwnFiles | None = None
    opaque: str = ""  # Something that it was found to reach, and whose contents cannot be seen.
    _prints: dict[tuple[str, ...], bytes] = field(default_factory=dict)

    @property
    def files(self) -> Mapping[str, str]:
        """The user's own code, the main file first."""
        return self.texts if self.own else {}

    @property
    def data(self) -> Mapping[Path, bytes]:
        """The other files that it has read, on import or in `prepare`."""
        return self.own.reads.files if self.own else {}

    @property
    def paths(self) -> list[Path]:
        return [self.folder / name for name in self.texts]

    @property
    def checked(self) -> bool:
        return bool(getattr(self.module, "CHECKED", True))

    def reading(self) -> AbstractContextManager[None]:
        """For calling a function of it that may read files."""
        return self.own.reading() if self.own and not self.stands_alone else nullcontext()

    def digest(self, *names: str) -> str:
        """It changes whenever what these names of the module do could, unless the source is `opaque`."""
        if self.stands_alone:
            return identity.as_released(identity.digest_of_texts(self.texts.values()))
        if names not in self._prints:
            self._prints[names] = self._fingerprint(names)
        return identity.digest(sorted(self.texts.values()), self._prints[names])

    def has_changed(self) -> bool:
        if self.own and self.own.any_changed():
            return True
        return any(self._fingerprint(names) != known for names, known in self._prints.items())

    def _fingerprint(self, names: tuple[str, ...]) -> bytes:
        space = vars(self.module)
        try:
            return fingerprint({name: space[name] for name in names if name in space}, anywhere=True)
        except Opaque as error:
            self.opaque = str(error)
            return self.reference.encode()

    def __reduce__(self) -> tuple[Any, ...]:
        if not self.texts:
            raise BadInput(f"{self.reference} has no file to send to a cluster. Save it as a .py file.")
        if not self.own:
            return installed, (self.module.__name__, self.reference)
        data = dict(self.data)
        if not (self.stands_alone or self.module.__name__.startswith(PREFIX)):
            # The user imported it, so nothing noted what it read then.
            data |= of_file(self.reference, self.own.main).data
        files = tuple((_rootless(path), contents) for path, contents in data.items())
        folders = _rootless(self.folder), _rootless(Path.cwd())
        return _unpack, (self.reference, *folders, tuple(self.texts.items()), files, self.stands_alone)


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
    main = Path(str(module.__file__))
    paths = identity.paths_of(main)
    texts = {
        path.relative_to(main.parent).as_posix(): text_of(path) for path in paths if path.suffix == ".py"
    }

    def is_own(name: str) -> bool:
        within = name.startswith(".") and not name.startswith("..") and main.name == "__init__.py"
        return within or name.startswith(f"{module_name}.")

    ours = module_name.removeprefix(shipped.PREFIX).startswith(identity.SHIPPED)
    alone = ours or (bool(texts) and all(identity.stands_alone(text, is_own) for text in texts.values()))
    return Source(module, reference, main.parent, texts, alone)


def of_module(module: ModuleType) -> Source:
    """A module that the user has imported already. It is played as it stands in memory."""
    if not (file := getattr(module, "__file__", None)) or not Path(file).is_file():
        return Source(module, module.__name__, Path.cwd(), {}, False)
    own = OwnFiles(Path(file).resolve())
    own.note_imports(have_run=set())
    try:
        reference = os.path.relpath(own.main)
    except ValueError:  # It is on another drive.
        reference = str(own.main)
    imported = not getattr(module.__spec__, "_initializing", False)
    if own.stand_alone and imported and not module.__name__.startswith(("__main__", PREFIX)):
        with suppress(GameError, Opaque):  # If nothing has been changed since, it is the same as its file.
            source = of_file(reference, own.main)
            if fingerprint(_declared(source.module)) == fingerprint(_declared(module)):
                return source
    return Source(module, reference, own.folder, own.texts, False, own)


def _declared(module: ModuleType) -> dict[str, Any]:
    return {name: value for name, value in vars(module).items() if not name.startswith("__")}


def of_file(reference: str, path: Path | None = None) -> Source:
    """Run a user's file, unless it has been run already and nothing that it depends on has changed."""
    path = (path or Path(reference).expanduser()).absolute()
    if not path.is_file():
        raise BadInput(f"there is no file {reference}.")
    with LOCK:
        known = _loaded.pop((reference, path), None)
        if known is None or known.has_changed():
            known = _run(reference, OwnFiles(path))
        _loaded[reference, path] = known
        return known


def _run(reference: str, own: OwnFiles) -> Source:
    try:
        module = own.run()
    except (Exception, SystemExit) as error:
        raise GameError(_why_not(error, reference, [own.folder / name for name in own.texts])) from error
    return Source(module, reference, own.folder, own.texts, own.stand_alone, own)


def _why_not(error: BaseException, reference: str, paths: list[Path]) -> str:
    if isinstance(error, SyntaxError):
        return f"{Path(error.filename or reference).name}, line {error.lineno}: {error.msg}."
    cause = str(error) if isinstance(error, PlaytesterError) else f"{type(error).__name__}: {error}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) in paths]
    where = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else reference
    return f"{where}: {cause.rstrip('.')}."


def _rootless(path: Path) -> str:
    return "/".join(real_place(path).parts[1:])


@cache
def _unpack(
    reference: str,
    folder: str,
    workplace: str,
    texts: tuple[tuple[str, str], ...],
    data: tuple[tuple[str, bytes], ...],
    stands_alone: bool,
) -> Source:
    """A source that has travelled to a worker. Its files lie around each other there as they did at home."""
    root = Path(tempfile.mkdtemp(prefix="playtester-"))
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    for name, contents in (*data, *((f"./{folder}/{name}", text.encode()) for name, text in texts)):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(contents)
    (root / workplace).mkdir(parents=True, exist_ok=True)
    source = _run(reference, OwnFiles(root / folder / texts[0][0], root / workplace if data else None))
    source.texts, source.stands_alone = dict(texts), stands_alone
    return source
