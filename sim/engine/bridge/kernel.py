"""Kernels: the functions of ours that Numba compiles. Numba is not even imported until one is needed."""

import threading
import zlib
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple

from sim.kit import shapes
from sim.kit.views import View
from sim.system.threads import interruptibly


class Unlinked(NamedTuple):
    """A kernel's LLVM IR before it was optimised, and the name of its function there."""

    bitcode: bytes
    entry: str


class Kernel:
    """One of our functions of views and integers, as `njit(nogil=True, cache=True)` compiles it.

    Calling it runs the machine code. `python` is the same function for plain play.
    """

    def __init__(self, function: Callable[..., Any], description: str) -> None:
        self.python, self.description = function, description
        self._overloads: dict[tuple[shapes.Shape, ...], Any] = {}
        self._addresses: dict[tuple[shapes.Shape, ...], int] = {}
        self._lock = threading.Lock()

    @cached_property
    def dispatcher(self) -> Any:
        from sim.engine.bridge.dispatching import new_dispatcher

        return new_dispatcher(self.python, self.description)

    def __call__(self, *arguments: View | int) -> Any:
        given = (argument._shape if isinstance(argument, View) else shapes.INT for argument in arguments)
        return self.compile(*given).entry_point(*arguments)

    def compile(self, *arguments: shapes.Shape) -> Any:
        """Load or compile it for arguments of these shapes, and give Numba's `CompileResult`."""
        if arguments not in self._overloads:
            with self._lock:
                if arguments not in self._overloads:
                    # A thread of its own has a stack that is large enough for LLVM, and lets Ctrl-C through.
                    self._overloads[arguments] = interruptibly(partial(self._compile, arguments))
        return self._overloads[arguments]

    def _compile(self, arguments: tuple[shapes.Shape, ...]) -> Any:
        from sim.engine.bridge.dispatching import compile_for

        return compile_for(self.dispatcher, arguments)

    def address(self, *arguments: shapes.Shape) -> int:
        """Where `primitives.call` can call it. It must return an integer."""
        from sim.engine.bridge.dispatching import native_address, returns_int

        if arguments not in self._addresses:  # Asking LLVM takes its lock, which play should never need.
            result = self.compile(*arguments)
            assert returns_int(result)
            self._addresses[arguments] = native_address(result)
        return self._addresses[arguments]

    def unlinked(self, *arguments: shapes.Shape) -> Unlinked:
        result = self.compile(*arguments)
        return Unlinked(zlib.decompress(result.library.unlinked), result.fndesc.llvm_func_name)

    def key(self, *arguments: shapes.Shape) -> str:
        """It changes whenever its code for these arguments could."""
        return str(self.dispatcher._cache.key(self.compile(*arguments).signature.args))


def kernel(description: str) -> Callable[[Callable[..., Any]], Kernel]:
    """Mark a kernel. The `description` tells a user what is being compiled, as in "the loop"."""
    return partial(Kernel, description=description)
