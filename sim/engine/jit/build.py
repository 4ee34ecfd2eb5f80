"""From a plain function to machine code. Importing this imports Numba."""

import warnings
from collections.abc import Sequence
from typing import Any

from numba.core import errors, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from sim.engine.jit import bits, primitives, records, sequences, twins  # noqa: F401  (they register with Numba)
from sim.engine.jit.objects import Argument, MachineCode
from sim.engine.jit.types import type_of


def build(function: Any, arguments: Sequence[Argument], checked: bool, gives_move: bool) -> MachineCode:
    kinds = tuple(type_of(shape, checked, frozen) for shape, frozen in arguments)
    with global_compiler_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", errors.NumbaWarning)
        twin = twins.twin(function, checked)
        twin.compile(kinds)
        result = twin.overloads[kinds]
        gives = result.signature.return_type
        if gives_move and types.unliteral(gives) != types.int64:
            if not isinstance(gives.type if isinstance(gives, types.Optional) else gives, sequences.WHOLE):
                raise records.plain_words(f"{function.__name__} must return a move, which is a whole number")
            result = twin._compiler.compile(kinds, types.int64)
        context = cpu_target.target_context
        if context.get_abi_sizeof(context.get_value_type(gives)) > primitives.RESULT_BYTES:
            raise records.plain_words(f"{function.__name__} should return nothing")
        library = result.library
        module = library._final_module
        if any(each.name.startswith(".numba.unresolved$") for each in module.global_variables):
            raise records.plain_words(
                "functions that call each other in a ring cannot be compiled. Join them in one"
            )
        imports = [
            each.name
            for each in (*module.functions, *module.global_variables)
            if each.is_declaration and not each.name.startswith("llvm.")
        ]
        code = library._get_compiled_object()
        return MachineCode(
            code, result.fndesc.llvm_func_name, tuple(imports), not library.has_dynamic_globals
        )


def provide_runtime() -> None:
    """Make Numba's own functions, such as those that allocate lists, known to the linker."""
    with global_compiler_lock:
        cpu_target.target_context.refresh()
        rtsys.initialize(cpu_target.target_context)
