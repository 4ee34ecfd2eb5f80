"""From LLVM code to machine code for this processor, and from that to an address in this process."""

import ctypes
import ctypes.util
import importlib
import os
from functools import cache
from typing import Any

import llvmlite.binding as llvm

ENTRY = "kernel"
_C_TYPES: dict[str, Any] = {"q": ctypes.c_int64, "d": ctypes.c_double}
_callbacks: list[Any] = []


@cache
def processor() -> tuple[str, str]:
    """Its name and its features. Numba's settings choose another, as they do for Numba."""
    name, features = os.environ.get("NUMBA_CPU_NAME"), os.environ.get("NUMBA_CPU_FEATURES")
    if features is None:
        try:
            features = "" if name else llvm.get_host_cpu_features().flatten()
        except RuntimeError:  # LLVM cannot tell them on every system.
            features = ""
    return name or llvm.get_host_cpu_name(), features


@cache
def _target() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple())


def assemble(text: str, level: int = 3) -> tuple[bytes, tuple[str, ...]]:
    """An object file, optimised once and whole to this `level`, and the names that it needs from outside."""
    machine = target_machine(level)
    return finish(parse(text, machine, llvm.create_context()), machine, level)


def target_machine(level: int = 3) -> Any:
    name, features = processor()
    return _target().create_target_machine(cpu=name, features=features, opt=level, jit=True)


def parse(text: str, machine: Any, context: Any) -> llvm.ModuleRef:
    head = f'target datalayout = "{machine.target_data}"\ntarget triple = "{machine.triple}"\n'
    return llvm.parse_assembly(head + text, context)


def optimise(module: llvm.ModuleRef, machine: Any, level: int) -> None:
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=level)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)


def finish(module: llvm.ModuleRef, machine: Any, level: int = 3) -> tuple[bytes, tuple[str, ...]]:
    """As `assemble`, from a module."""
    optimise(module, machine, level)
    needs = tuple(function.name for function in module.functions if function.is_declaration)
    return machine.emit_object(module), needs


def link(code: bytes, needs: tuple[str, ...]) -> tuple[int, Any]:
    """The entry's address, and the linker that owns its memory."""
    # Each kernel has a linker of its own, since all their entries have one name.
    linker = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target().create_target_machine(jit=True))
    for name in needs:
        _provide(name)
    linker.add_object_file(llvm.ObjectFileRef.from_data(code))
    linker.finalize_object()
    return linker.get_function_address(ENTRY), linker


@cache
def _provide(name: str) -> None:
    if name.startswith("python."):
        llvm.add_symbol(name, _callback(*name.removeprefix("python.").rsplit(".", 2)))
        return
    # A processor that lacks an instruction for one of LLVM's own functions calls the C library's.
    name = name.split(".")[1] if name.startswith("llvm.") and name.endswith(".f64") else name
    # Windows has several C libraries at once, whose results differ. It must be the one that Python uses.
    if "." not in name and (os.name == "nt" or not llvm.address_of_symbol(name)):
        library = ctypes.CDLL("ucrtbase" if os.name == "nt" else ctypes.util.find_library("m"))
        if function := getattr(library, name, None):
            llvm.add_symbol(name, ctypes.cast(function, ctypes.c_void_p).value)


def _callback(module: str, name: str, codes: str) -> int | None:
    """One of Python's functions of numbers. It is given where to put its result, and gives 1 if it fails."""
    function = getattr(importlib.import_module(module), name)
    gives, *takes = (_C_TYPES[code] for code in codes)

    def call(result: Any, *numbers: float) -> int:
        try:
            result[0] = found = function(*numbers)
        except (ArithmeticError, ValueError, TypeError):
            return 1
        return int(codes[0] == "q" and result[0] != found)

    _callbacks.append(ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.POINTER(gives), *takes)(call))
    return ctypes.cast(_callbacks[-1], ctypes.c_void_p).value
