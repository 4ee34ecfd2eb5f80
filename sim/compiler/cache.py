"""The cache folder, and machine code in it. A file appears whole or not at all, so first runs may race."""

import contextlib
import hashlib
import json
import os
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import platformdirs

_UNUSED_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class MachineCode:
    code: bytes
    needs: tuple[str, ...]  # The names that it calls.
    words: tuple[str, ...] = ()  # Those that it may store.


def folder() -> Path:
    own = os.environ.get("PLAYTESTER_CACHE")
    return Path(own or numba_folder() or platformdirs.user_cache_dir("playtester"))


def numba_folder() -> Path | None:
    """Our own folder within the one that the user has named for Numba's cache, if they have."""
    named = os.environ.get("NUMBA_CACHE_DIR")
    return Path(named, "playtester") if named else None


def read(key: str) -> MachineCode | None:
    if (body := read_file(folder() / f"{key}.kernel")) is None:
        return None
    header, _, code = body.partition(b"\n")
    needs, words = json.loads(header)
    return MachineCode(code, tuple(needs), tuple(words))


def write(key: str, machine: MachineCode) -> None:
    header = json.dumps([machine.needs, machine.words]).encode()
    write_file(folder() / f"{key}.kernel", header + b"\n" + machine.code)


def read_file(path: Path) -> bytes | None:
    """None if it is missing or damaged."""
    try:
        digest, _, body = path.read_bytes().partition(b"\n")
    except OSError:
        return None
    if hashlib.sha256(body).hexdigest().encode() != digest:
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return body


def write_file(path: Path, body: bytes) -> None:
    """A cache that cannot be written costs only time, so that is no error."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with tempfile.NamedTemporaryFile(dir=path.parent, suffix=path.suffix, delete=False) as file:
            file.write(hashlib.sha256(body).hexdigest().encode() + b"\n" + body)
        os.replace(file.name, path)
        _remove_unused(path.parent, path.suffix)


@cache
def _remove_unused(parent: Path, suffix: str) -> None:
    """Once in each process is enough, and a cache may hold thousands of files."""
    for old in parent.glob(f"*{suffix}"):
        if old.stat().st_mtime < time.time() - _UNUSED_SECONDS:
            old.unlink()
