"""What Numba's environment variables ask for. They are read here so that Numba need not be imported."""

import os

from sim.errors import BadInput


def wanted_threads() -> int | None:
    """The number in `NUMBA_NUM_THREADS`, if it is set."""
    threads = _whole_number("NUMBA_NUM_THREADS")
    if threads is not None and threads < 1:
        raise BadInput(f"NUMBA_NUM_THREADS must be at least 1, not {threads}. Change it, or unset it.")
    return threads


def is_jit_enabled() -> bool:
    """False if `NUMBA_DISABLE_JIT` is set to anything but 0."""
    return not _whole_number("NUMBA_DISABLE_JIT")


def _whole_number(name: str) -> int | None:
    if not (text := os.environ.get(name, "").strip()):
        return None
    try:
        return int(text)
    except ValueError:
        raise BadInput(f"{name} must be a whole number, not {text!r}. Change it, or unset it.") from None
