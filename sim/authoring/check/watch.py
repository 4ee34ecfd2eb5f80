"""Running a user's code that may never return."""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

from sim.runner.workers import GLANCE

T = TypeVar("T")


class Stuck(Exception):
    """The task gave no sign of life. `frames` is where it was, outermost first."""

    def __init__(self, frames: list[tuple[FrameType, int]]) -> None:
        self.frames = frames


class _Abandoned(BaseException):
    """Ends a thread that is stuck in Python. One that is stuck in compiled code spins until we exit."""


class Watch:
    def __init__(self, patience: float) -> None:
        self.patience, self._heard = patience, 0.0

    def alive(self) -> None:
        self._heard = time.monotonic()

    def run(self, task: Callable[[], T], nudge: Callable[[], None] | None = None) -> T:
        """Do a task that calls `alive` now and then. If it falls silent, `nudge` it and wait once more."""
        outcome: dict[str, Any] = {}

        def attempt() -> None:
            try:
                outcome["value"] = task()
            except BaseException as error:
                outcome["error"] = error

        thread = threading.Thread(target=attempt, daemon=True)
        thread.start()
        try:
            self._wait(thread)
            if nudge and not outcome:
                nudge()
                self._wait(thread)
            if (frame := sys._current_frames().get(thread.ident or 0)) and not outcome:
                raise Stuck(list(traceback.walk_stack(frame))[::-1])
        finally:
            if not outcome:
                ident = ctypes.c_ulong(thread.ident or 0)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(_Abandoned))
        if "error" in outcome:
            raise outcome["error"]
        return outcome["value"]

    def _wait(self, thread: threading.Thread) -> None:
        self.alive()
        while thread.is_alive() and time.monotonic() < self._heard + self.patience:
            thread.join(GLANCE)
