"""Telling whether two sources are the same game, so that a saved folder never mixes two.

Code that depends on nothing but its own text is known by that text. Any other is also known by a fingerprint
of the values that its functions reach, wherever those came from.
"""

import ast
import hashlib
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
SHIPPED = ("sim.games.", "sim.examples.", "strategies.")
# Modules that give the same answers in every process, and calls by which code can reach beyond its text.
_PURE = frozenset(
    "__future__ abc array bisect cmath collections contextlib copy dataclasses decimal enum fractions "
    "functools heapq itertools math numba numbers numpy operator re sim statistics string struct textwrap "
    "types typing".split()
)
_IMPURE_CALLS = frozenset("input eval exec hash id __import__".split())
_IMPURE_NUMPY = frozenset("random load loadtxt genfromtxt fromfile fromregex memmap".split())
# Release 0.2.0 knew the learner by a fingerprint of its bytecode, which is another in each version of Python.
# These are as its studies computed them, with the whole engine imported.
_RELEASED_LEARNERS: dict[tuple[int, ...], str] = {
    (3, 11): "edb5d6b7779821f8",
    (3, 12): "ea35445b60a1e036",
    (3, 13, 0): "9b466a62f6779ea5",
    (3, 13): "8b6303381d9597fe",
    (3, 14): "beb923d928a4b49e",
}
# A saved folder knows a learned player by its weights, so the code that plays them keeps one name for as long
# as the same weights play the same games.
LEARNER_DIGEST = _RELEASED_LEARNERS.get(sys.version_info[:3]) or _RELEASED_LEARNERS.get(
    sys.version_info[:2], "learned"
)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def digest_of_texts(texts: Iterable[str]) -> str:
    return hashlib.sha256(repr(list(texts)).encode()).hexdigest()[:16]


def paths_of(main: Path) -> list[Path]:
    """The files of an installed module or package."""
    return sorted(main.parent.rglob("*.py")) if main.name == "__init__.py" else [main]


def shipped_digest(module: str) -> str:
    """A hash of the text of one of our own games or strategies, as it is now."""
    stem = CHECKOUT.joinpath(*module.split("."))
    paths = paths_of(stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py"))
    return digest_of_texts(path.read_text(encoding="utf-8") for path in paths)


@cache
def released() -> dict[str, tuple[str, str]]:
    """The shipped modules that play as they did when released, with their digests now and then."""
    lines = Path(__file__).with_name("released.txt").read_text(encoding="utf-8").splitlines()
    return {module: (now, then) for module, now, then in map(str.split, lines)}


def as_released(digest: str) -> str:
    """The name under which folders were saved with this code, however its text has been rearranged since."""
    return dict(released().values()).get(digest, digest)


def stands_alone(text: str, is_own: Callable[[str], bool]) -> bool:
    """Whether this file depends only on its text, and on the modules that are its own."""
    imported = [name for statement in import_statements(text, False) for name in imported_names(statement)]
    nodes = list(ast.walk(_tree(text)))
    calls = {node.func.id for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)}
    if calls & _IMPURE_CALLS or any(isinstance(node, ast.Name) and node.id == "open" for node in nodes):
        return False
    if any(name.startswith("numpy") for name in imported):
        attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        if _IMPURE_NUMPY & attributes.union(*(name.split(".") for name in imported)):
            return False
    return all(is_own(name) or _is_pure(name) for name in imported)


def imported_names(statement: ast.Import | ast.ImportFrom) -> Iterator[str]:
    start = ""
    if isinstance(statement, ast.ImportFrom):
        start = "." * statement.level + (f"{statement.module}." if statement.module else "")
    return (start + alias.name for alias in statement.names)


def _is_pure(name: str) -> bool:
    if f"{name}.".startswith(SHIPPED):
        module = next((module for module in released() if f"{name}.".startswith(f"{module}.")), None)
        return module is not None and shipped_digest(module) == released()[module][0]
    return name.partition(".")[0] in _PURE


def import_statements(text: str, only_in_functions: bool) -> Iterator[ast.Import | ast.ImportFrom]:
    scopes: list[ast.AST] = [_tree(text)]
    if only_in_functions:
        scopes = [node for node in ast.walk(scopes[0]) if isinstance(node, ast.FunctionDef)]
    for scope in scopes:
        yield from (node for node in ast.walk(scope) if isinstance(node, ast.Import | ast.ImportFrom))


def string_literals(text: str) -> Iterator[str]:
    for node in ast.walk(_tree(text)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


@lru_cache(maxsize=32)
def _tree(text: str) -> ast.Module:
    with suppress(SyntaxError, ValueError):  # It is reported when the file is run.
        return ast.parse(text)
    return ast.Module([], [])
