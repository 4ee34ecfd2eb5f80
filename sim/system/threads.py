"""Threads that have the same room on every system, and that Ctrl-C need not wait for."""

import ctypes
import math
import sys
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future, wait
from traceback import walk_stack
from types import FrameType
from typing import TypeVar

T = TypeVar("T")

GLANCE = 0.1  # Seconds between looks up from any wait, which is when some systems deliver a Ctrl-C.
STACK_BYTES = 2**24  # Windows gives an eighth of this, which LLVM overflows on a long function.
_WITH_LOCKS = ("llvmlite", "numba", "importlib")

_starting = threading.Lock()


def start_thread(task: Callable[[], object]) -> None:
    with _starting:
        usual = threading.stack_size(STACK_BYTES)
        try:
            threading.Thread(target=task, daemon=True).start()
        finally:
            threading.stack_size(usual)


def is_within(innermost: FrameType, modules: Collection[str]) -> bool:
    """Whether any call on this stack is in one of these modules, or in a package that is named there."""
    names = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(innermost))
    return any(name in modules or name.partition(".")[0] in modules for name in names)


def raise_in(thread: int, error: type[BaseException]) -> bool:
    """Raise an error in another thread, when it next runs a line of Python. Gives whether it did.

    It does not if the thread is within a library that takes its locks in Python. An error there could leave
    one held, and all later compiling would then wait for ever.
    """
    if (innermost := sys._current_frames().get(thread)) and is_within(innermost, _WITH_LOCKS):
        return False
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))
    return True


def in_thread(task: Callable[[], T]) -> Future[T]:
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(task())
        except BaseException as error:
            outcome.set_exception(error)

    start_thread(attempt)
    return outcome


def interruptibly(task: Callable[[], T], patience: float = math.inf) -> T:
    """Do `task` in a thread. Python handles Ctrl-C only between calls, and the compiler's calls are long."""
    outcome, deadline = in_thread(task), time.monotonic() + patience
    while wait([outcome], GLANCE).not_done:
        if time.monotonic() > deadline:
            raise TimeoutError
    return outcome.result()
