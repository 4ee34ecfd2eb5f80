"""From a plain function to machine code. Importing this imports Numba."""

import warnings
from collections.abc import Sequence
from typing import Any

from numba.core import errors, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from sim.compiler import bits, choices, primitives, records, sequences, twins  # noqa: F401  (they register)
from sim.compiler.llvm import assemble
from sim.compiler.objects import Argument, MachineCode
from sim.compiler.refusals import plain_words
from sim.compiler.stores import CheckStores
from sim.compiler.types import type_of

twins.TYPED_PASSES.append(CheckStores)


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
                raise plain_words(f"{function.__name__} must return a move, which is a whole number")
            result = twin._compiler.compile(kinds, types.int64)
        context = cpu_target.target_context
        if context.get_abi_sizeof(context.get_value_type(gives)) > primitives.RESULT_BYTES:
            raise plain_words(f"{function.__name__} should return nothing")
        library = result.library
        module = library._final_module
        if any(each.name.startswith(".numba.unresolved$") for each in module.global_variables):
            raise plain_words("functions that call each other in a ring cannot be compiled. Join them in one")
        return assemble(library, result.fndesc.llvm_func_name)


def provide_runtime() -> None:
    """Make Numba's own functions, such as those that allocate lists, known to the linker."""
    with global_compiler_lock:
        cpu_target.target_context.refresh()
        rtsys.initialize(cpu_target.target_context)
