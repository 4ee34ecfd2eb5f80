"""Numba's dispatchers for our kernels. Importing this file imports Numba, and shows it the kit's records."""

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
from sim.engine.bridge.view_types import Access, ViewType, type_of
from sim.kit.shapes import Shape


def new_dispatcher(function: Callable[..., Any], description: str) -> Any:
    with _jit_enabled():
        dispatcher = numba.njit(
            function,
            nogil=True,
            error_model="numpy",
            pipeline_class=KernelPipeline,
            no_cfunc_wrapper=True,
            _nrt=False,
        )
    # This is what `cache=True` does, but with a cache that keeps our promises.
    dispatcher._cache = KernelCache(
        function.__name__, cache(partial(_fingerprint, function)), partial(notices.compiling, description)
    )
    return dispatcher


def compile_for(dispatcher: Any, arguments: tuple[Shape, ...]) -> Any:
    """Load or compile a kernel for arguments of these shapes, and give Numba's `CompileResult`."""
    signature = tuple(type_of(shape, Access.TRUSTED) for shape in arguments)
    with _jit_enabled():
        dispatcher.compile(signature)
    return dispatcher.overloads[signature]


def returns_int(result: Any) -> bool:
    return bool(numba.types.unliteral(result.signature.return_type) == numba.types.int64)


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
