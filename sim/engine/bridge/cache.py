"""Numba's disk cache, made safe for a product.

Numba's own watches only the file of the outermost function, keeps an index that racing processes overwrite,
trusts damaged files, and raises if it finds no folder to write to. This one keeps the same data, in one
checksummed file for each key. The key covers every function and constant that the kernel can reach.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, serialize
from numba.core.registry import cpu_target

from sim import kit
from sim.compiler import cache as files


def folder() -> Path:
    return files.numba_folder() or files.folder()


class KernelCache(caching.FunctionCache):
    def __init__(
        self, name: str, fingerprint: Callable[[Any], bytes | None], missed: Callable[[], None] = lambda: None
    ) -> None:
        """`fingerprint` digests what the function does for a signature. If it gives None, nothing is kept.

        `missed` is called when the function is not in the cache, just before Numba compiles it.
        """
        self._name, self._fingerprint, self._missed = name, fingerprint, missed
        self.enable()

    def __repr__(self) -> str:
        return f"KernelCache({self._name!r})"

    @property
    def cache_path(self) -> str:
        return str(folder())

    def flush(self) -> None:
        """No file is ever stale, so none need be removed."""

    def _path(self, signature: Any) -> Path | None:
        return folder() / f"{key}.nbc" if self._enabled and (key := self.key(signature)) else None

    def key(self, signature: Any) -> str | None:
        if (fingerprint := self._fingerprint(signature)) is None:
            return None
        return f"{self._name}-{hashlib.sha256(_toolchain() + fingerprint).hexdigest()[:32]}"

    def load_overload(self, signature: Any, target: Any) -> Any:
        """Numba would first import all its compiler's tables, which is a quarter of a warm start."""
        if (path := self._path(signature)) is None or (data := files.read_file(path)) is None:
            self._missed()
            return None
        caching._cache_log("[cache] data loaded from %r", str(path))
        reduced, unlinked = pickle.loads(data)
        result = compiler.CompileResult._rebuild(target, *reduced)
        result.library.unlinked = unlinked
        return result

    def save_overload(self, signature: Any, result: Any) -> None:
        holds_addresses = result.library.has_dynamic_globals or result.lifted
        if not holds_addresses and (path := self._path(signature)):
            files.write_file(
                path, serialize.dumps((result._reduce(), getattr(result.library, "unlinked", b"")))
            )
            caching._cache_log("[cache] data saved to %r", str(path))


@cache
def _toolchain() -> bytes:
    """All that shapes a kernel's machine code, apart from its own functions."""
    processor = cpu_target.target_context.codegen().magic_tuple()
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    digest = hashlib.sha256(repr((versions, processor, numba.config.OPT, numba.config.BOUNDSCHECK)).encode())
    for package in (kit.__file__, __file__):  # A fingerprint knows the kit's functions only by name.
        for source in sorted(Path(package).parent.rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.digest()
