"""Having Numba compile an author's helpers, for translated rules to call by address."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from numba import typed
from numba.core import ccallback
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from sim.compiler import fingerprint
from sim.compiler import helper_calls as formats
from sim.compiler.diagnostics import CHANCE, Refusal
from sim.compiler.helper_calls import SYMBOL_PREFIX, CompiledHelper, Format, Untyped
from sim.engine.bridge import marshalling
from sim.engine.bridge.cache import KernelCache
from sim.engine.bridge.dispatching import native_address
from sim.engine.bridge.helper_types import format_of, numba_type
from sim.engine.bridge.marshalling import BUFFER, Caller
from sim.engine.bridge.subroutines import HelperPipeline
from sim.loading.tracebacks import numba_reason

_UNCACHED = f"{SYMBOL_PREFIX}uncached."
_RANDOM_STATE = re.compile(r"numba_get_(np|py)_random_state")

_numbers = itertools.count()
_outcomes: dict[Any, CompiledHelper | Exception] = {}
_defined: dict[str, Any] = {}  # By symbol, all that must live as long as its machine code may be called.


def compile_call(helper: Any, arguments: Sequence[Format], keywords: Mapping[str, Format]) -> CompiledHelper:
    given = (helper, tuple(arguments), dict(keywords))
    digest = None
    with suppress(fingerprint.Opaque):
        digest = fingerprint.fingerprint(*given)
    key = digest or (id(helper), *map(_identity, arguments), *keywords, *map(_identity, keywords.values()))
    with global_compiler_lock:
        if key not in _outcomes:
            symbol = SYMBOL_PREFIX + digest.hex() if digest else f"{_UNCACHED}{next(_numbers)}"
            try:
                _outcomes[key] = _compile(symbol, *given)
            except (Untyped, Refusal) as error:
                _outcomes[key] = error
    if isinstance(outcome := _outcomes[key], Exception):
        raise outcome
    return outcome


def _identity(format: Format) -> Any:
    return id(format.value) if isinstance(format, formats.Constant) else format


def _compile(
    symbol: str, helper: Any, arguments: tuple[Format, ...], keywords: dict[str, Format]
) -> CompiledHelper:
    given = (*arguments, *keywords.values())
    words = tuple(sorted(set(_words_in((*fingerprint.reachable((helper, given)),)))))
    typing = cpu_target.typing_context
    try:
        callee = _callable_from_numba(helper)
        cpu_target.target_context.refresh()
        signature = typing.resolve_function_type(
            typing.resolve_value_type(callee),
            tuple(map(numba_type, arguments)),
            {name: numba_type(format) for name, format in keywords.items()},
        )
        if signature is None:
            raise Untyped("these arguments do not fit its signature")
        result = format_of(signature.return_type, words)
        caller = Caller(callee, arguments, keywords, result)
        function = caller.function()
        if caller.needs_gil:
            function = marshalling.holding_the_gil(numba.njit(function))
        # Code from different processes is linked by name, so each function needs one of its own.
        function.__qualname__ = symbol.replace(".", "_")
        dispatcher = numba.njit(function, pipeline_class=HelperPipeline, no_cfunc_wrapper=True)
        dispatcher.compile((BUFFER,))
    except Exception as error:  # Numba raises errors of many classes, and so may a user's own overloads.
        raise error if isinstance(error, Untyped) else Untyped(numba_reason(error)) from None
    compiled = dispatcher.overloads[BUFFER,]
    if _RANDOM_STATE.search(compiled.library.get_llvm_str()):
        raise Refusal(CHANCE)
    with suppress(Exception):  # Some of a user's types cannot be pickled. That costs only time.
        _cache_of(symbol).save_overload(None, compiled)
    _define(symbol, compiled, helper, arguments, keywords)
    return CompiledHelper(symbol, result)


def _words_in(thing: Any) -> Iterator[str]:
    """The strings that a helper is given or that its source spells out. Only these can come back from it."""
    if isinstance(thing, str):
        yield thing
    elif isinstance(thing, FunctionType) and fingerprint.is_ours(thing):
        constants = [item for code in fingerprint.codes_in(thing.__code__) for item in code.co_consts]
        for item in (*constants, *fingerprint.globals_of(thing).values(), thing.__defaults__):
            if not callable(item) and item is not thing.__doc__:
                yield from _words_in(item)
    elif isinstance(thing, formats.Listed | formats.Choice | formats.Constant):
        yield from _words_in(tuple(vars(thing).values()))
    elif isinstance(thing, tuple | typed.List | typed.Dict):
        for item in thing.items() if isinstance(thing, typed.Dict) else thing:
            yield from _words_in(item)


def _callable_from_numba(helper: Any) -> Any:
    """A `@cfunc`, or the inside of a `@vectorize`, is compiled afresh, since it would swallow an error."""
    if isinstance(helper, ccallback.CFunc):
        options = helper._compiler.targetoptions | {"boundscheck": True}
        return numba.jit(helper._sig, **options)(helper._pyfunc)
    if isinstance(helper, numba.np.ufunc.ufuncbuilder.UFuncDispatcher):
        fastmath = helper.targetoptions.get("fastmath", False)
        return numba.njit(helper.py_func, boundscheck=True, error_model="numpy", fastmath=fastmath)
    return helper


def load(symbol: str) -> bool:
    if symbol.startswith(_UNCACHED):  # In another process, that name stood for something else.
        return False
    with global_compiler_lock:
        if symbol not in _defined:
            cpu_target.target_context.refresh()  # This starts Numba's runtime, which allocates arrays.
            if compiled := _cache_of(symbol).load_overload(None, cpu_target.target_context):
                _define(symbol, compiled)
    return symbol in _defined


def _cache_of(symbol: str) -> KernelCache:
    return KernelCache("helper", lambda _: None if symbol.startswith(_UNCACHED) else symbol.encode())


def _define(symbol: str, compiled: Any, *others: Any) -> None:
    _defined[symbol] = compiled, others
    llvm.add_symbol(symbol, native_address(compiled))
