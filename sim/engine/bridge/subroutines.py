"""Compiling the plain functions and methods that a kernel calls, as parts of that kernel.

They need no decorator, so that plain play and the translator can call them too. Numba's `register_jitable`
would optimise each one and make machine code for it, and then do so again in each of its callers. Here
Numba lowers each to LLVM IR, and only the whole kernel is optimised. That saves most of a first run's wait.
"""

import inspect
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import codegen, compiler, targetconfig, typing
from numba.core.errors import TypingError
from numba.core.registry import cpu_target
from numba.core.typing import templates

from sim.compiler import fingerprint
from sim.engine.bridge.intrinsics import INTRINSICS, widened

_registered: set[Any] = set()


class _UnoptimisedLibrary(codegen.JITCodeLibrary):
    """LLVM IR that is only ever linked into other libraries."""

    def _optimize_functions(self, module: llvm.ModuleRef) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        for library in dict.fromkeys(self._linking_libraries):
            if library.name != "nrt":  # Numba's runtime is linked into the kernel itself.
                self._final_module.link_in(library._get_module_for_linking(), preserve=True)
        self._finalized = True


class _KernelLibrary(codegen.JITCodeLibrary):
    """It exports only what was written for it, and not what was linked in."""

    def __init__(self, generator: codegen.Codegen, name: str) -> None:
        super().__init__(generator, name)
        self._exported: set[str] = set()
        self.enable_object_caching()

    def _optimize_functions(self, module: llvm.ModuleRef) -> None:
        module.data_layout = self._codegen._data_layout
        self._exported.update(
            function.name for function in module.functions if function.linkage == llvm.Linkage.external
        )

    def _optimize_final_module(self) -> None:
        self.unlinked = zlib.compress(self._final_module.as_bitcode(), 1)  # For `sim.engine.linking`.
        # Numba's names for functions repeat between processes. If a cached kernel exported an inner
        # function, another kernel could be linked to it in place of its own. Internal linkage is not enough:
        # LLVM's run-time linker lets even a local symbol stand in for a later weak one, such as `NRT_decref`.
        for function in self._final_module.functions:
            if not function.is_declaration and function.name not in self._exported:
                function.linkage = llvm.Linkage.private
        self._optimise()

    def _optimise(self) -> None:
        # The engine's loops run a few times each, so vectorising or unrolling them only adds jumps.
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
        passes = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes.getModulePassManager().run(self._final_module, passes)


class _HelperLibrary(_KernelLibrary):
    """A user's code gets Numba's own optimisations."""

    def _optimise(self) -> None:
        codegen.JITCodeLibrary._optimize_final_module(self)

    def _finalize_dynamic_globals(self) -> None:
        """Functions that call each other are linked by name as they run, so they cannot be cached."""
        super()._finalize_dynamic_globals()
        names = (variable.name for variable in self._final_module.global_variables)
        self._dynamic_globals += [name for name in names if name.startswith(codegen.RuntimeLinker.PREFIX)]


def register(functions: Iterable[Any]) -> None:
    """Let Numba's code call those of these that are plain functions of ours."""
    for function in functions:
        if inspect.isfunction(function) and fingerprint.is_ours(function):
            if function not in _registered and function not in INTRINSICS:
                _registered.add(function)
                cpu_target.typing_context.insert_global(function, types.Function(_template(function)))


class KernelPipeline(compiler.Compiler):
    """Numba's usual pipeline, for one of our kernels."""

    def compile_extra(self, function: Any) -> Any:
        register(_named_by(function))
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class HelperPipeline(compiler.Compiler):
    """Numba's usual pipeline, for the function through which rules call a user's helper."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def _named_by(function: Any) -> Iterator[Any]:
    for value in fingerprint.globals_of(function).values():
        yield value
        if inspect.ismodule(value):
            yield from map(vars(value).get, fingerprint.names_in(function.__code__))


def method_type(method: Any, owner: types.Type) -> types.BoundFunction:
    return types.BoundFunction(_template(method), owner)


@cache
def _template(function: Any) -> type:
    class Template(templates.AbstractTemplate):
        key = (function,)  # A bare function would be taken for a method of this class.
        this = None  # For a method, Numba sets this to the type of its owner.

        def generic(self, arguments: Any, keywords: Any) -> Any:
            owner: list[Any] = [] if self.this is None else [self.this]
            given = _with_defaults(function, [*owner, *arguments], keywords)
            # Our own kernels allocate nothing, and are compiled without Numba's runtime.
            lowered = _lowered(function, given, targetconfig.ConfigStack().top().nrt)
            signature = lowered.signature.replace(pysig=inspect.signature(function))
            return signature.as_method() if owner else signature

    return Template


def _with_defaults(function: Any, arguments: Any, keywords: Any) -> tuple[types.Type, ...]:
    def variadic(*_: Any) -> Any:
        raise TypingError(f"Numba cannot pass *arguments to {function.__name__}")

    return typing.fold_arguments(
        inspect.signature(function),
        arguments,
        keywords,
        lambda place, parameter, given: widened(given),
        lambda place, parameter, default: types.Omitted(default),
        variadic,
    )


@cache
def _lowered(function: Any, argument_types: tuple[types.Type, ...], has_runtime: bool) -> Any:
    register(_named_by(function))
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.forceinline = True
    flags.nrt, flags.boundscheck, flags.fastmath = has_runtime, has_runtime, False
    flags.error_model = "python" if has_runtime else "numpy"
    # The parts of a search for secrets call each other from many places, so copies of them would be vast.
    flags.forceinline = not function.__module__.endswith(".secrets")
    target = cpu_target.target_context
    library = _UnoptimisedLibrary(target.codegen(), function.__qualname__)
    lowered = compiler.compile_extra(
        cpu_target.typing_context, target, function, argument_types, None, flags, {}, library
    )

    def call(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        own = _lowered(function, argument_types, context.enable_nrt)
        context.add_linking_libs([own.library])
        return context.call_internal(builder, own.fndesc, own.signature, values)

    _define(function, argument_types, call)
    return lowered


def _define(function: Any, argument_types: tuple[types.Type, ...], call: Any) -> None:
    definitions = cpu_target.target_context._defns[function,]
    if all(known != argument_types for known, _ in definitions.versions):
        definitions.append(call, argument_types)
