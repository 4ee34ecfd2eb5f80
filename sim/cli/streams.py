"""Making the standard streams behave alike on every system."""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

WITH_EXCEL = ("win32", "darwin")


class Redirected(io.TextIOWrapper):
    """A file or a pipe. Python would write it in the system's code page, which lacks most letters."""

    def __init__(self, stream: io.TextIOWrapper) -> None:
        buffering = {"line_buffering": stream.line_buffering, "write_through": stream.write_through}
        super().__init__(stream.buffer, "utf-8", "backslashreplace", newline="\n", **buffering)

    def write(self, text: str) -> int:
        with _closed_pipe():
            return super().write(text)

    def flush(self) -> None:
        with _closed_pipe():
            super().flush()


@contextmanager
def _closed_pipe() -> Iterator[None]:
    """Windows reports a closed pipe as an invalid argument."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
        raise


def set_up() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        with suppress(AttributeError):  # It may be closed, or be an editor's own.
            if stream.isatty():
                stream.reconfigure(errors="backslashreplace")
            else:
                setattr(sys, name, Redirected(stream))
    with suppress(AttributeError):
        if not sys.stdin.isatty():
            sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")  # type: ignore[union-attr]


def mark_for_excel(csv: str) -> str:
    """A byte order mark, if `csv` starts a file that Excel would read in the system's code page."""
    if sys.platform in WITH_EXCEL and not csv.isascii():
        with suppress(OSError):
            file = os.fstat(sys.stdout.fileno())
            if stat.S_ISREG(file.st_mode) and not file.st_size:
                return "\N{BYTE ORDER MARK}"
    return ""
