"""Optimising a kernel once, whole. Numba would optimise and assemble each helper at every level."""

from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core.codegen import JITCodeLibrary

from sim.compiler.objects import MachineCode

_ADDRESS = "numba.dynamic.globals"


class _Uninstalled:
    """Numba's code generator, for code that is never installed in Numba's own linker."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: Any) -> None:
        pass


class Library(JITCodeLibrary):
    """Holds a function and all that it calls, as they came from Numba."""

    @property
    def codegen(self) -> Any:
        return _Uninstalled(self._codegen)

    def add_ir_module(self, module: ir.Module) -> None:
        _keep_loops_small(module)
        super().add_ir_module(module)

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _keep_loops_small(module: ir.Module) -> None:
    """A game's loops run a few times each, so unrolling one of unknown length only adds jumps to guess."""
    note = module.add_metadata([module.add_metadata(["llvm.loop.unroll.runtime.disable"])])
    note.operands = (note, *note.operands)  # LLVM wants a loop's note to begin with itself.
    for function in module.functions:
        for block in function.blocks:
            if isinstance(block.terminator, ir.Branch | ir.ConditionalBranch):
                block.terminator.set_metadata("llvm.loop", note)


def assemble(library: Library, entry: str) -> MachineCode:
    """An object file that exports only `entry`."""
    module = library._final_module.clone()
    for each in (*module.functions, *module.global_variables):
        opaque = each.linkage.name == "weak_any"
        if not (each.is_declaration or opaque or each.name == entry or each.name.startswith("llvm.")):
            # An address in this process must not be folded into the code, where it could not be noticed.
            each.linkage = "linkonce_any" if each.name.startswith(_ADDRESS) else "internal"
    codegen = library._codegen
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=codegen._get_host_cpu_name(), features=codegen._tm_features, opt=3, jit=True
    )
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    builder = llvm.create_pass_builder(machine, tuning)
    passes = builder.getModulePassManager()
    passes.add_refprune_pass()
    passes.run(module, builder)
    imports = [each.name for each in (*module.functions, *module.global_variables) if each.is_declaration]
    outside = tuple(name for name in imports if not name.startswith("llvm."))
    portable = not any(each.name.startswith(_ADDRESS) for each in module.global_variables)
    return MachineCode(machine.emit_object(module), entry, outside, portable)
