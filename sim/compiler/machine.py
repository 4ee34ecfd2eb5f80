"""Finding a function's machine code, in memory, the cache or the compiler, and calling it."""

import ctypes
import hashlib
import os
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from sim import kit
from sim.compiler import objects, reach
from sim.compiler.objects import Argument, MachineCode

_lock = threading.RLock()
_loaded: dict[str, tuple[int, Any]] = {}  # Each address, with the linker that owns its memory.


class Failed(Exception):
    """Compiled code raised. It does not say what: repeat the step as plain Python to learn that."""


def address_of(
    function: Any,
    arguments: Sequence[Argument],
    *,
    checked: bool,
    gives_move: bool = False,
    compiling: Callable[[], None] = lambda: None,
) -> int:
    """Numba's errors pass through. `compiling` is called first if the function has to be compiled."""
    key = hashlib.sha256(
        _toolchain() + reach.fingerprint(function, arguments, checked, gives_move)
    ).hexdigest()
    with _lock:
        if key not in _loaded:
            if (machine := objects.read(key)) is None:
                compiling()
                from sim.compiler.build import build

                machine = build(function, arguments, checked, gives_move)
                if machine.portable:
                    objects.write(key, machine)
            _loaded[key] = _link(machine)
        return _loaded[key][0]


def invoke(address: int, *arguments: int) -> int:
    """Call compiled code with whole numbers and addresses. Other threads run meanwhile."""
    result, error = (ctypes.c_int64 * 8)(), ctypes.c_void_p()
    if _prototype(len(arguments))(address)(result, ctypes.byref(error), *arguments) not in (0, -2):
        raise Failed
    return int(result[0])


@cache
def _prototype(count: int) -> Any:
    return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * count)


@cache
def _toolchain() -> bytes:
    """All that shapes machine code, apart from the function itself."""
    settings = sorted((name, value) for name, value in os.environ.items() if name.startswith("NUMBA_"))
    processor = (llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())
    versions = (sys.version, metadata.version("numba"), llvm.llvm_version_info)
    digest = hashlib.sha256(repr((settings, processor, versions)).encode())
    for folder in (Path(kit.__file__).parent, Path(__file__).parent):
        for source in sorted(folder.glob("*.py")):
            digest.update(source.read_bytes())
    return digest.digest()


def _link(machine: MachineCode) -> tuple[int, Any]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    # Each function has a linker of its own, since names from different runs of Numba may clash.
    linker = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target)
    if not all(map(llvm.address_of_symbol, machine.imports)):
        from sim.compiler.build import provide_runtime

        provide_runtime()
    linker.add_object_file(llvm.ObjectFileRef.from_data(machine.code))
    linker.finalize_object()
    return linker.get_function_address(machine.entry), linker
