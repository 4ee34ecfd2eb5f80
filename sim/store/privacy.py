"""Keeping the user's absolute paths out of a folder, which may be sent to someone else."""

import os
import re
import shlex
from collections.abc import Callable, Mapping


def without_folders(text: str) -> str:
    """Settings such as `deck=cards/a.csv,/tmp/b.csv`, the same however their paths were typed."""
    return re.sub(r"[^=,]*[/\\]", "", text)


def hider(copies: Mapping[str, str], command: str = "") -> Callable[[str], str]:
    """A function that rewrites absolute paths: a file's as that of its copy, others in `command` as names."""
    names = {path: copy for path, copy in copies.items() if os.path.isabs(path)}
    for word in shlex.split(command):
        for path in filter(os.path.isabs, re.split(r"[=,]", word)):
            if not any(known.startswith(path) or path.startswith(known) for known in copies):
                names[path] = os.path.basename(path.rstrip("/\\"))
    names |= {_quoted(path): _quoted(name) for path, name in names.items() if "'" in path}
    paths = sorted((path for path, name in names.items() if name), key=len, reverse=True)
    if not paths:
        return str
    pattern = re.compile("|".join(map(re.escape, paths)))
    return lambda text: pattern.sub(lambda found: names[found[0]], text)


def _quoted(text: str) -> str:
    """As `shlex.quote` writes it within a longer word."""
    return text.replace("'", "'\"'\"'")
