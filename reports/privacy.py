"""Keeping the user's absolute paths off a page that will be sent to someone else."""

import re
import shlex
from collections.abc import Callable, Iterable

_ROOT = r"(?:/|\\\\|[A-Za-z]:[/\\])"
# A path is a whole argument, follows `name=`, or follows a comma in a list. `:` may add a strategy's name.
_PATH = re.compile(rf"(?:^|[=,])({_ROOT}(?:(?![=,]{_ROOT}).)*)")
_FILE = re.compile(r".*[/\\][^:,/\\]+")


def path_hider(commands: Iterable[str]) -> Callable[[str], str]:
    """A function that cuts each absolute path in the commands down to its name, in any text."""
    typed = (path for command in commands for word in _words(command) for path in _PATH.findall(word))
    paths = {found[0] for path in typed if (found := _FILE.match(path))}
    if not paths:
        return str
    short = {path: _shortened(path, paths) for path in paths}
    short |= {_quoted(path): _quoted(name) for path, name in short.items()}
    pattern = re.compile("|".join(map(re.escape, sorted(short, key=len, reverse=True))))
    return lambda text: pattern.sub(lambda found: short[found[0]], text)


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()


def _shortened(path: str, paths: set[str]) -> str:
    """A file's name, with only as many folders as tell it from the others."""
    parts, others = _parts(path), [_parts(other) for other in paths - {path}]
    kept = 1
    while kept < len(parts) and any(other[-kept:] == parts[-kept:] for other in others):
        kept += 1
    return "/".join(parts[-kept:])


def _parts(path: str) -> list[str]:
    return re.findall(r"[^/\\]+", path)


def _quoted(text: str) -> str:
    """As `shlex.quote` writes it within a longer word."""
    return text.replace("'", "'\"'\"'")
