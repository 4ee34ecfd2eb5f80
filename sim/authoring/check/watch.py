"""Running a user's code that may never return."""

import sys
import threading
import time
import traceback
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from types import FrameType
from typing import Any, TypeVar

from sim.system.threads import GLANCE, is_within, raise_in

T = TypeVar("T")


class Stuck(Exception):
    """The task gave no sign of life. `frames` is where it was, outermost first."""

    def __init__(self, frames: list[tuple[FrameType, int]]) -> None:
        self.frames = frames


class _Abandoned(BaseException):
    """Ends a thread that is stuck in Python. One that is stuck in compiled code spins until we exit."""


class _Attempt(threading.Thread):
    def __init__(self, task: Callable[[], Any]) -> None:
        super().__init__(daemon=True)
        self.task = task
        self.outcome: dict[str, Any] = {}
        self.start()

    def run(self) -> None:
        with suppress(_Abandoned):
            try:
                self.outcome["value"] = self.task()
            except BaseException as error:
                self.outcome["error"] = error

    def result(self) -> Any:
        if (frame := sys._current_frames().get(self.ident or 0)) and not self.outcome:
            raise Stuck(list(traceback.walk_stack(frame))[::-1])
        if "error" in self.outcome:
            raise self.outcome["error"]
        return self.outcome["value"]

    def abandon(self) -> None:
        """One that is merely busy has a moment in which to end by itself."""
        self.join(GLANCE)
        if not self.outcome:
            raise_in(self.ident or 0, _Abandoned)


class Watch:
    def __init__(self, patience: float) -> None:
        self.patience, self._heard = patience, 0.0

    def alive(self) -> None:
        self._heard = time.monotonic()

    def run(self, task: Callable[[], T]) -> T:
        """Do a task that calls `alive` now and then."""
        [result] = self.run_each([task])
        return result

    def run_each(
        self, tasks: Sequence[Callable[[], T]], nudge: Callable[[], None] | None = None
    ) -> Generator[T, None, None]:
        """Do tasks side by side. If one falls silent, `nudge` them and wait once more."""
        attempts = [_Attempt(task) for task in tasks]
        try:
            for attempt in attempts:
                self._wait(attempt)
                if nudge and not attempt.outcome:
                    nudge()
                    self._wait(attempt)
                yield attempt.result()
        finally:
            if nudge:
                nudge()
            for attempt in attempts:
                attempt.abandon()

    def _wait(self, thread: threading.Thread) -> None:
        self.alive()
        while thread.is_alive() and time.monotonic() < self._heard + self.patience:
            thread.join(GLANCE)
            if thread.is_alive() and _is_numba_compiling():
                self.alive()


def _is_numba_compiling() -> bool:
    """A kernel may first be needed in the middle of a game, as the one that proves a deadlock is."""
    return any(is_within(top, ["numba.core.compiler"]) for top in sys._current_frames().values())
