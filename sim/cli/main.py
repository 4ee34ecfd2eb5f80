"""The entry point, and Ctrl-C. It imports next to nothing, so as to be in charge of that from the start."""

import gc
import os
import signal
import sys
import threading
import time
from types import FrameType

from sim.cli import streams

INTERRUPTED = 130
ECHO_SECONDS = 1  # `timeout` sends Ctrl-C twice at once, and the second would cost the results so far.
IMPORT_SECONDS = 2  # The longest that Ctrl-C waits for an import, since a user's may never end.
# At the usual 700, the garbage collector slows a short run by searching what was just imported.
# At ten times this number, a large sweep's garbage adds a third to its peak memory.
ALLOCATIONS_TO_A_COLLECTION = 5000


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _Interrupter())
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads would spin beside ours.
    gc.set_threshold(ALLOCATIONS_TO_A_COLLECTION)
    streams.set_up()
    status = simulate(sys.argv[1:])
    signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))  # Nothing is left to save.
    try:
        sys.stdout.flush()
    except OSError:  # What could not be written would be complained of again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if status == INTERRUPTED:  # A thread may be stuck in a game's loop or in the compiler.
        os._exit(status)
    gc.freeze()  # Python would otherwise search all that was imported for garbage, on its way out.
    sys.exit(status)


def simulate(arguments: list[str]) -> int:
    """Carry out a command line, and give its exit status."""
    try:
        from sim.cli.dispatch import dispatch

        return dispatch(arguments)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr, flush=True)
        return INTERRUPTED


class _Interrupter:
    """Raises KeyboardInterrupt, but not within an import, which might swallow it or turn it into an error."""

    def __init__(self) -> None:
        self._deaf_until = self._wait_until = 0.0

    def __call__(self, number: int, frame: FrameType | None) -> None:
        now = time.monotonic()
        if now < self._deaf_until:
            return
        self._wait_until = self._wait_until or now + IMPORT_SECONDS
        if _is_importing(frame) and now < self._wait_until:
            threading.Timer(0.02, signal.raise_signal, [number]).start()
            return
        self._deaf_until, self._wait_until = now + ECHO_SECONDS, 0.0
        raise KeyboardInterrupt


def _is_importing(frame: FrameType | None) -> bool:
    while frame and frame.f_code.co_name != "_find_and_load":
        frame = frame.f_back
    return frame is not None
