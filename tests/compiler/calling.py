"""Calling a kernel by its address, as the engine's loop does."""

import ctypes
import functools
from typing import Any

from sim.compiler.context import Context


class Failed(Exception):
    """Compiled code raised. Repeat the step as plain Python to learn why, or else look up `limit`."""

    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self.limit = limit


def invoke(address: int, *arguments: int, context: Context | None = None) -> int:
    """Call compiled code with whole numbers and addresses. Other threads run meanwhile.

    A game that has paused must go on with the same `context`.
    """
    result, context = ctypes.c_int64(), context or Context()
    context.clear()
    if _prototype(len(arguments))(address)(ctypes.byref(result), context.address, *arguments):
        raise Failed(context.limit_met)
    return result.value


@functools.cache
def _prototype(count: int) -> Any:
    return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * count)
