"""The Python behind a game or a strategy: an installed module, or a user's own files."""

import atexit
import os
import shutil
import tempfile
import traceback
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from types import ModuleType

from sim.compiler.fingerprint import Opaque, fingerprint
from sim.errors import BadInput, GameError, PlaytesterError
from sim.loading import identity
from sim.loading.reads import real_path
from sim.loading.user_modules import LOCK, PREFIX, UserModules, text_of
from sim.system import shipped
from sim.system.interning import interned

_loaded: dict[tuple[str, Path], "Source"] = {}


@dataclass(eq=False)
class Source:
    """A loaded module, with all that is needed to tell whether it has changed and to send it to a worker.

    `reference` is how a command line names it. `texts` holds its code by path within `folder`, and is empty
    for a notebook. It `stands_alone` if it depends on nothing but those texts. `opaque` describes something
    that it was found to reach and that cannot be fingerprinted, such as a lock.
    """

    module: ModuleType
    reference: str
    folder: Path
    texts: Mapping[str, str]
    stands_alone: bool
    user_modules: UserModules | None = None
    opaque: str = ""
    _fingerprints: dict[tuple[str, ...], bytes] = field(default_factory=dict)

    @property
    def files(self) -> Mapping[str, str]:
        """The user's own code, the main file first."""
        return self.texts if self.user_modules else {}

    @property
    def data(self) -> Mapping[Path, bytes]:
        """The other files that it has read, on import or in `prepare`."""
        return self.user_modules.reads.files if self.user_modules else {}

    @property
    def paths(self) -> list[Path]:
        return [self.folder / name for name in self.texts]

    @property
    def checked(self) -> bool:
        return bool(getattr(self.module, "CHECKED", True))

    def reading(self) -> AbstractContextManager[None]:
        """A context in which to call its functions, so that the files that they read are recorded."""
        return self.user_modules.reading() if self.user_modules and not self.stands_alone else nullcontext()

    def digest(self, *names: str) -> str:
        """A hash that changes whenever these members of the module could act differently, unless `opaque`."""
        if self.stands_alone:
            return identity.as_released(identity.digest_of_texts(self.texts.values()))
        if names not in self._fingerprints:
            self._fingerprints[names] = self._fingerprint(names)
        return identity.digest(sorted(self.texts.values()), self._fingerprints[names])

    def has_changed(self) -> bool:
        if self.user_modules and self.user_modules.any_changed():
            return True
        return any(self._fingerprint(names) != known for names, known in self._fingerprints.items())

    def _fingerprint(self, names: tuple[str, ...]) -> bytes:
        space = vars(self.module)
        try:
            return fingerprint({name: space[name] for name in names if name in space}, anywhere=True)
        except Opaque as error:
            self.opaque = str(error)
            return self.reference.encode()

    def __reduce__(self) -> tuple[Callable[..., "Source"], tuple[object, ...]]:
        if not self.texts:
            raise BadInput(f"{self.reference} has no file to send to a cluster. Save it as a .py file.")
        if not self.user_modules:
            return installed, (self.module.__name__, self.reference)
        data = dict(self.data)
        if not (self.stands_alone or self.module.__name__.startswith(PREFIX)):
            # The user imported it, so what it read then was not recorded.
            data |= of_file(self.reference, self.user_modules.main).data
        files = tuple((_rootless(path), contents) for path, contents in data.items())
        folders = _rootless(self.folder), _rootless(Path.cwd())
        return _unpack, (self.reference, *folders, tuple(self.texts.items()), files, self.stands_alone)


@cache
def entry_points(group: str) -> dict[str, metadata.EntryPoint]:
    return {point.name: point for point in _all_entry_points().select(group=f"playtester.{group}")}


_all_entry_points = cache(metadata.entry_points)


@interned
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
    own = UserModules(Path(file).resolve())
    own.add_importable(have_run=set())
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


def _declared(module: ModuleType) -> dict[str, object]:
    return {name: value for name, value in vars(module).items() if not name.startswith("__")}


def of_file(reference: str, path: Path | None = None) -> Source:
    """Run a user's file, unless it has been run already and nothing that it depends on has changed."""
    path = (path or Path(reference).expanduser()).absolute()
    if not path.is_file():
        raise BadInput(f"there is no file {reference}.")
    with LOCK:
        known = _loaded.pop((reference, path), None)
        if known is None or known.has_changed():
            known = _run(reference, UserModules(path))
        _loaded[reference, path] = known
        return known


def _run(reference: str, own: UserModules) -> Source:
    try:
        module = own.run()
    except (Exception, SystemExit) as error:
        raise GameError(
            _failure_message(error, reference, [own.folder / name for name in own.texts])
        ) from error
    return Source(module, reference, own.folder, own.texts, own.stand_alone, own)


def _failure_message(error: BaseException, reference: str, paths: list[Path]) -> str:
    if isinstance(error, SyntaxError):
        return f"{Path(error.filename or reference).name}, line {error.lineno}: {error.msg}."
    cause = str(error) if isinstance(error, PlaytesterError) else f"{type(error).__name__}: {error}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) in paths]
    where = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else reference
    return f"{where}: {cause.rstrip('.')}."


def _rootless(path: Path) -> str:
    return "/".join(real_path(path).parts[1:])


@cache
def _unpack(
    reference: str,
    folder: str,
    working_folder: str,
    texts: tuple[tuple[str, str], ...],
    data: tuple[tuple[str, bytes], ...],
    stands_alone: bool,
) -> Source:
    """Load a source on a worker, from copies of its files that keep their paths relative to each other."""
    root = Path(tempfile.mkdtemp(prefix="playtester-"))
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    for name, contents in (*data, *((f"./{folder}/{name}", text.encode()) for name, text in texts)):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(contents)
    (root / working_folder).mkdir(parents=True, exist_ok=True)
    source = _run(
        reference, UserModules(root / folder / texts[0][0], root / working_folder if data else None)
    )
    source.texts, source.stands_alone = dict(texts), stands_alone
    return source
