"""Keeping the user's absolute paths out of a page or a folder, which may be sent to someone else."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from sim.results.finding import Finding
from sim.text.commands import Command, escaped

Hide = Callable[[str], str]

_ROOT = r"(?:/|\\\\|[A-Za-z]:[/\\])"
# A path is a whole argument, follows `name=`, or follows a comma in a list. `:` may add a strategy's name.
_PATH = re.compile(rf"(?:^|[=,])({_ROOT}(?:(?![=,]{_ROOT}).)*)")
_FILE = re.compile(r".*[/\\][^:,/\\]+")


def path_hider(commands: Iterable[Command], copies: Mapping[str, str] | None = None) -> Hide:
    """A function that cuts each absolute path in the commands down to its name, in any text.

    The path of a file that is among `copies` becomes that of its copy.
    """
    copies = {path: copy for path, copy in (copies or {}).items() if re.match(_ROOT, path)}
    words = (word for command in commands for word in command.words)
    paths = {file[0] for word in words for path in _PATH.findall(word) if (file := _FILE.match(path))}
    paths = {path for path in paths if not path.startswith(tuple(copies))}
    short = {path: _shortened(path, paths) for path in paths} | copies
    if not short:
        return str
    quoted = (zip(escaped(path), escaped(name), strict=True) for path, name in short.items())
    short = {path: name for forms in quoted for path, name in forms} | short
    pattern = re.compile("|".join(map(re.escape, sorted(short, key=len, reverse=True))))
    return lambda text: pattern.sub(lambda match: short[match[0]], text)


def hidden(value: Any, hide: Hide) -> Any:
    """A finding, a table or plain data, with `hide` applied to all the text that is shown of it."""
    if hide is str:
        return value
    if isinstance(value, Finding):
        return replace(value, text=hide(value.text), command=hide(value.command))
    if isinstance(value, pd.DataFrame):
        value = value.copy()
        for name in value.select_dtypes(exclude=["number", "bool"]):
            value[name] = pd.Series(hidden(value[name].tolist(), hide), value.index, dtype=object)
        return value.rename(columns=hide)
    if isinstance(value, Mapping):
        return {hidden(key, hide): hidden(item, hide) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [hidden(item, hide) for item in value]
    return hide(value) if isinstance(value, str) else value


def without_folders(text: str) -> str:
    """Settings such as `deck=cards/a.csv,/tmp/b.csv`, the same however their paths were typed."""
    return re.sub(r"[^=,]*[/\\]", "", text)


def _shortened(path: str, paths: set[str]) -> str:
    """A file's name, with only as many folders as tell it from the others."""
    parts, *others = (re.findall(r"[^/\\]+", whole) for whole in (path, *(paths - {path})))
    kept = 1
    while kept < len(parts) and any(other[-kept:] == parts[-kept:] for other in others):
        kept += 1
    return "/".join(parts[-kept:])
