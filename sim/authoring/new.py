"""Starting a game of one's own: one file that runs as it is."""

import ast
import importlib.util
import re
from collections.abc import Sequence
from pathlib import Path

from sim.authoring.from_cards import game_for
from sim.errors import BadInput
from sim.loading.game import Game, game_names, load_game
from sim.loading.source import entry_points
from sim.sheets import FileSettings
from sim.system import shipped
from sim.text import names

STARTER = "sim.examples.starter"
_DROPPED = ("CHECKED", "__all__")  # Without the first, every index is tested, as an author needs.


class NewFiles(list[Path]):
    """The files that were written, the game first. The `notes` say how its cards were read."""

    notes: Sequence[str] = ()


def new(
    path: str | Path,
    like: str | None = None,
    *,
    cards: str | Path | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    header: str | Sequence[str] | None = None,
) -> NewFiles:
    """Write a short game, or a copy of the installed game `like`. Gives its path, and those of its tables.

    With `cards`, the game declares the columns of that spreadsheet, or of its `sheet`, and reads it.
    `encoding` is that of a text file, and `header` names the columns of a file that has no header row.
    """
    target = Path(path).expanduser()
    if target.suffix.lower() != ".py":
        raise BadInput(
            f"a game file's name ends in .py, as in {target.stem or 'my_game'}.py, not {str(path)!r}."
        )
    if cards is not None and like is not None:
        raise BadInput("--cards and --from each make a different game. Give one of them.")
    if cards is not None:
        text, notes = game_for(cards, target, FileSettings.of(sheet or "", encoding or "", header or ()))
        written = _write_all({target: text.encode()})
        written.notes = notes
        return written
    if sheet is not None:
        raise BadInput("--sheet chooses from a workbook. Add --cards FILE.")
    if encoding is not None or header is not None:
        raise BadInput("--encoding and --header describe a file of cards. Add --cards FILE.")
    if like is None:
        return _write_all({target: _source(STARTER).encode()})
    if str(like).lower().endswith(".py"):
        raise BadInput(f"--from takes an installed game. To start from {like}, copy that file.")
    game = load_game(names.match(like, game_names(), "there is no game", "simulate describe"))
    text, tables = _joined(game), {}
    for option in game.options.values():
        if option.kind == "table" and not option.builtin:
            original = game.source.folder / str(option.default)
            name = re.sub(r"\W", "_", f"{target.stem}_{option.name}") + original.suffix
            text = text.replace(str(option.default), name)
            tables[target.with_name(name)] = original.read_bytes()
    return _write_all({target: text.encode(), **tables})


def _write_all(files: dict[Path, bytes]) -> NewFiles:
    """Write all of the files, or none if any cannot be written."""
    written = NewFiles()
    for path, content in files.items():
        try:
            with path.open("xb") as file:
                written.append(path)
                file.write(content)
        except OSError as error:
            for earlier in written:
                earlier.unlink()
            if isinstance(error, FileExistsError):
                raise BadInput(f"{path} exists already, and is left as it is. Choose another name.") from None
            raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
    return written


def _source(module: str) -> str:
    return importlib.util.decode_source(Path(str(shipped.import_module(module).__file__)).read_bytes())


def _joined(game: Game) -> str:
    """The game's modules and its strategies' as one file, each after those that it imports."""
    main = game.module.__name__
    points = entry_points("strategies").values()
    joiner = _Joiner(game)
    for module in (main, *(point.module for point in points if point.name.rpartition(".")[0] == game.name)):
        joiner.add(module)
    ours = {line for line in joiner.imports if line.startswith("from sim")}
    imports = ("\n".join(sorted(group)) for group in (joiner.imports - ours, ours))
    return "\n\n".join([*filter(None, (joiner.docstring, *imports)), "\n\n\n".join(joiner.sections)]) + "\n"


class _Joiner:
    """Collects modules into one file, with their imports gathered at the top."""

    def __init__(self, game: Game) -> None:
        self.game, self.main = game, game.module.__name__
        self.docstring = ""
        self.imports: set[str] = set()
        self.sections: list[str] = []
        self.owners: dict[str, str] = {}
        self.begun: set[str] = set()

    def add(self, module: str) -> None:
        if module in self.begun:
            return
        self.begun.add(module)
        text = _source(module)
        tree, lines, title = ast.parse(text), text.splitlines(), ""
        dropped: set[int] = set()
        for node in tree.body:
            span = range(node.lineno - 1, node.end_lineno or node.lineno)
            whole = "\n".join(lines[span.start : span.stop])
            if node is tree.body[0] and (summary := ast.get_docstring(tree)):
                if module == self.main:
                    self.docstring = whole
                else:
                    title = "\n".join(f"# {line}".rstrip() for line in ("-" * 100, *summary.splitlines()))
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node, module, whole)
            elif not self._declare(node, module):
                continue
            dropped.update(span)
        body = "\n".join(line for number, line in enumerate(lines) if number not in dropped).strip()
        self.sections.append(f"{title}\n\n{body}".strip())

    def _import(self, node: ast.Import | ast.ImportFrom, module: str, text: str) -> None:
        package = shipped.import_module(module).__package__
        relative = ("." if getattr(node, "level", 0) else "") + (getattr(node, "module", None) or "")
        origin = importlib.util.resolve_name(relative, package)
        if not f"{origin}.".startswith(f"{self.main}."):
            self.imports.add(text.replace(f"from {relative} ", f"from {origin} ", 1))
        elif any(alias.asname for alias in node.names):
            raise self._refusal(f"{module} imports a name as another")
        else:
            self.add(origin)

    def _declare(self, node: ast.stmt, module: str) -> bool:
        """Note the names that a statement defines. True if it is to be dropped."""
        targets = [inner for target in getattr(node, "targets", ()) for inner in ast.walk(target)]
        defined = [
            getattr(node, "name", ""),
            *(target_node.id for target_node in targets if isinstance(target_node, ast.Name)),
        ]
        if set(defined) & set(_DROPPED):
            return True
        for name in filter(None, defined):
            if self.owners.setdefault(name, module) != module:
                raise self._refusal(f"{self.owners[name]} and {module} both define {name}")
        return False

    def _refusal(self, cause: str) -> BadInput:
        return BadInput(f"{self.game.name} cannot be made into one file: {cause}. Copy its folder instead.")
