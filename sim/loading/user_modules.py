"""Running a user's file, and those beside it that it imports, from their text and never from stale bytecode.

These modules are in `sys.modules` only while one of them is being imported, so two drafts of a game can each
have a file of the same name. Their functions get an `__import__` that finds them at any later time.
"""

import ast
import builtins
import importlib.util
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, chdir, contextmanager, suppress
from functools import cache
from importlib import machinery
from itertools import chain
from pathlib import Path
from types import CodeType, ModuleType

from sim.compiler.fingerprint import LIBRARIES
from sim.errors import BadInput
from sim.loading.identity import CHECKOUT, import_statements, imported_names, stands_alone, string_literals
from sim.loading.reads import Reads, install_audit_hook, paused
from sim.system.shipped import PACKAGES

PREFIX = "playtester_file_"
LOCK = threading.RLock()
# These packages open files only through Python's own functions, which the audit hook sees.
_AUDITED = (sys.stdlib_module_names - {"ctypes"}) | {"sim", "numpy", "numba", *PACKAGES}


def text_of(path: Path) -> str:
    try:
        return importlib.util.decode_source(path.read_bytes())
    except OSError as error:
        raise BadInput(f"{path.name} cannot be read: {error.strerror}.") from None
    except (SyntaxError, UnicodeError):
        raise BadInput(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None


class UserModules:
    """A user's main file and the modules beside it. It is also the import finder for them."""

    def __init__(self, main: Path, working_folder: Path | None = None) -> None:
        """`working_folder` stands in for the working folder of another machine."""
        self.main, self.folder, self.working_folder = main, main.parent, working_folder
        self.texts: dict[str, str] = {}  # The keys are paths within `folder`, the main file first.
        self.reads = Reads(self.folder)
        self._code: set[str] = set()  # These are the same files, as tracebacks name them.
        self.stand_alone = True  # This says whether they depend only on their text.
        self._may_read_natively = False
        self._names = {path.name.removesuffix(".py") for path in self.folder.glob("*")}
        self._modules: dict[str, ModuleType] = {}
        self._importing = False
        self._builtins = {**vars(builtins), "__import__": self._import}
        self._owns = cache(self._is_own)
        self._imported: dict[tuple[object, ...], ModuleType] = {}
        self._add_file(main)

    def run(self) -> ModuleType:
        name = PREFIX + self.main.stem
        spec = self._spec(name, self.main)
        assert spec and spec.loader
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        with self._activated():
            spec.loader.exec_module(module)
        self.add_importable(set(self.texts))
        return module

    def add_importable(self, have_run: set[str]) -> None:
        """Add the files that could yet be imported. Of a file that has run, only its functions can."""
        done = 0
        while done < len(self.texts):
            name, text = list(self.texts.items())[done]
            done += 1
            for statement in import_statements(text, only_in_functions=name in have_run):
                for file in self._files_of(statement, Path(name).parent.parts):
                    with suppress(BadInput):  # It is reported if it is ever imported.
                        self._add_file(file)

    def any_changed(self) -> bool:
        paths = {self.folder / name: text for name, text in self.texts.items()}
        edited = any(not path.is_file() or text_of(path) != text for path, text in paths.items())
        return self.reads.any_changed() or edited

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A context in which to call the user's code, so that the files that it reads are recorded."""
        with LOCK, ExitStack() as stack:
            if self.working_folder:
                stack.enter_context(chdir(self.working_folder))
            stack.enter_context(self.reads.recording(self._code))
            yield

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> machinery.ModuleSpec | None:
        if not self._owns(name.partition(".")[0]):
            return None
        stem = self.folder.joinpath(*name.split("."))
        if file := _file_of(stem):
            return self._spec(name, file)
        if not stem.is_dir():
            return None
        spec = machinery.ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(stem)]
        return spec

    def _is_own(self, name: str) -> bool:
        """As in Python, a folder with no `__init__.py` gives way to anything installed under its name."""
        ours = name == "sim" or (name in PACKAGES and self.folder.resolve() == CHECKOUT.resolve())
        if name not in self._names or name in LIBRARIES or ours:
            return False
        if _file_of(self.folder / name):
            return True
        finders = [finder for finder in sys.meta_path if not isinstance(finder, UserModules)]
        installed = any((spec := finder.find_spec(name, None)) and spec.origin for finder in finders)
        return (self.folder / name).is_dir() and (name in PACKAGES or not installed)

    def _files_of(self, statement: ast.Import | ast.ImportFrom, package: tuple[str, ...]) -> Iterator[Path]:
        start: list[str] = []
        if isinstance(statement, ast.ImportFrom):
            start += package[: len(package) + 1 - statement.level] if statement.level else ()
            start += statement.module.split(".") if statement.module else ()
        for alias in statement.names:
            parts = [*start, *alias.name.split(".")]
            if self._owns(parts[0]):
                stems = (self.folder.joinpath(*parts[: end + 1]) for end in range(len(parts)))
                yield from filter(None, map(_file_of, stems))

    def _add_file(self, path: Path) -> str:
        name = path.relative_to(self.folder).as_posix()
        if name not in self.texts:
            self.texts[name] = text_of(path)
            self._code.add(str(path))
            self.stand_alone &= stands_alone(self.texts[name], self._provides)
            if not self.stand_alone:
                install_audit_hook()
                self._watch_native_reads(self.texts[name])
        return self.texts[name]

    def _watch_native_reads(self, text: str) -> None:
        """Once any file imports a package that may read natively, the strings of all of them may be paths."""
        imported = (name for line in import_statements(text, False) for name in imported_names(line))
        foreign = any(
            not self._provides(name) and name.partition(".")[0] not in _AUDITED for name in imported
        )
        self._may_read_natively |= foreign
        if self._may_read_natively:
            self.reads.expect_native_reads(chain.from_iterable(map(string_literals, self.texts.values())))

    def _provides(self, module: str) -> bool:
        return module.startswith(".") or self._owns(module.partition(".")[0])

    def _spec(self, name: str, path: Path) -> machinery.ModuleSpec | None:
        text, own_builtins = self._add_file(path), self._builtins

        class Loader(machinery.SourceFileLoader):
            def get_code(self, fullname: str) -> CodeType:
                return compile(text, str(path), "exec", dont_inherit=True, optimize=0)

            def exec_module(self, module: ModuleType) -> None:
                vars(module)["__builtins__"] = own_builtins
                super().exec_module(module)

        return importlib.util.spec_from_file_location(name, path, loader=Loader(name, str(path)))

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        key = (name, level and globals and globals["__package__"], level, *(fromlist or ()))
        if key in self._imported:
            return self._imported[key]
        if level or self._provides(name):
            with self._activated():
                module = __import__(name, globals, locals, fromlist, level)
        elif (top := name.partition(".")[0]) in LIBRARIES or top in ("sim", *PACKAGES):
            with paused():
                return __import__(name, globals, locals, fromlist, level)
        else:
            before = set(sys.modules)
            with paused():
                module = __import__(name, globals, locals, fromlist, level)
            self._record_installed({top, *(added.partition(".")[0] for added in sys.modules.keys() - before)})
        self._imported[key] = module
        return module

    def _record_installed(self, packages: set[str]) -> None:
        packages = {name for name in packages - LIBRARIES - {"sim", "__main__"} if not self._owns(name)}
        modules = [
            module for name, module in sys.modules.copy().items() if name.partition(".")[0] in packages
        ]
        self.reads.record_modules([module for module in modules if isinstance(module, ModuleType)])

    @contextmanager
    def _activated(self) -> Iterator[None]:
        """While this lasts, Python finds these files under their names, and no others."""
        with self.reading():
            if self._importing:
                yield
                return
            others = self._swap_modules(self._modules)
            self._importing = True
            sys.meta_path.insert(0, self)
            try:
                yield
            finally:
                sys.meta_path.remove(self)
                self._importing = False
                self._modules = self._swap_modules(others)

    def _swap_modules(self, modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
        names = [name for name in list(sys.modules) if name.partition(".")[0] in self._names]
        taken = {name: sys.modules.pop(name) for name in names if name != "__main__" and self._provides(name)}
        sys.modules.update(modules)
        return taken


def _file_of(stem: Path) -> Path | None:
    files = (stem / "__init__.py", stem.with_name(f"{stem.name}.py"))
    return next((file for file in files if file.is_file()), None)
