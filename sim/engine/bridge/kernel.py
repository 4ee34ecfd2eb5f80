"""Kernels: the functions of ours that Numba compiles. Each is compiled when it is first needed."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock

from sim.compiler.fingerprint import fingerprint
from sim.engine import notices
from sim.engine.bridge import access, choices, network_rows, primitives  # noqa: F401  (They register forms.)
from sim.engine.bridge.cache import KernelCache
from sim.engine.bridge.subroutines import KernelPipeline
from sim.engine.bridge.view_types import INT, Access, ViewType, type_of
from sim.kit import shapes
from sim.kit.views import View
from sim.system.threads import interruptibly


class Kernel:
    """One of our functions of views and integers, as `njit(nogil=True, cache=True)` compiles it.

    Calling it runs the machine code. `python` is the same function for plain play.
    """

    def __init__(self, function: Callable[..., Any], description: str) -> None:
        self.python, self.description = function, description
        self._overloads: dict[tuple[shapes.Shape, ...], Any] = {}
        self._lock = threading.Lock()
        with _jit_enabled():
            self.dispatcher = numba.njit(
                function,
                nogil=True,
                error_model="numpy",
                pipeline_class=KernelPipeline,
                no_cfunc_wrapper=True,
                _nrt=False,
            )
        # This is what `cache=True` does, but with a cache that keeps our promises.
        self.dispatcher._cache = KernelCache(function.__name__, cache(partial(_fingerprint, function)))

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
        signature = tuple(type_of(shape, Access.TRUSTED) for shape in arguments)
        if not self.dispatcher._cache.has(signature):
            notices.compiling(self.description)
        with _jit_enabled():
            self.dispatcher.compile(signature)
        return self.dispatcher.overloads[signature]

    def address(self, *arguments: shapes.Shape) -> int:
        """Where `primitives.call` can call it, if it returns an integer."""
        result = self.compile(*arguments)
        assert result.signature.return_type == INT
        return native_address(result)


def kernel(description: str) -> Callable[[Callable[..., Any]], Kernel]:
    """Mark a kernel. The `description` tells a user what is being compiled, as in "the loop"."""
    return partial(Kernel, description=description)


def native_address(result: Any) -> int:
    """The address of a function in Numba's own calling convention, which the translator's fits.

    Both take a pointer for the result, a second pointer, and the arguments, and return 0 if all is well.
    Numba writes its exception through the second, so the first word of a context is kept for that.
    """
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def _fingerprint(function: Any, signature: tuple[Any, ...]) -> bytes:
    arguments = [
        argument.shape if isinstance(argument, ViewType) else str(argument) for argument in signature
    ]
    return fingerprint(function, arguments)


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """`NUMBA_DISABLE_JIT` makes plain play the default, but training and `--jit` still need kernels."""
    with global_compiler_lock:
        disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = disabled
