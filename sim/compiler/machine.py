"""Finding a function's machine code, in memory, the cache or the compiler.

There are two keys. A fingerprint of all that the function reaches spares translating it. A hash of its
translation spares assembling it, and is all there is for a function that cannot be fingerprinted.
"""

import functools
import hashlib
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import llvmlite.binding as llvm

from sim import kit
from sim.compiler import assembly, cache, fingerprint
from sim.compiler.cache import MachineCode
from sim.compiler.helper_calls import SYMBOL_PREFIX
from sim.compiler.world import Argument, World
from sim.kit.words import code_of_word
from sim.system.threads import interruptibly

if TYPE_CHECKING:
    from sim.compiler.translate.kernel import Translation

_lock = threading.RLock()
_loaded: dict[bytes, tuple[int, Any]] = {}  # Each address, with the linker that owns its memory.


@dataclass(frozen=True, eq=False)
class Task:
    """A function to compile. `label` tells the limits that it meets from those of other kernels."""

    function: Any
    arguments: Sequence[Argument]
    world: World
    gives_move: bool = False
    label: str = ""

    @cached_property
    def key(self) -> str | None:
        world = self.world
        facts: tuple[Any, ...] = (
            world.checked,
            world.state,
            world.rules,
            dict(world.tables),
            dict(world.words),
            world.turns,
        )
        facts += (world.catalog.key, world.writers) if world.catalog else ()
        with suppress(fingerprint.Opaque):
            return _key(
                fingerprint.fingerprint(self.function, self.arguments, facts, self.gives_move, self.label)
            )
        return None

    def translate(self) -> "Translation":
        from sim.compiler.translate.kernel import translate

        with _lock:
            return translate(self.function, self.arguments, self.world, self.gives_move, self.label)


def heap_types(world: World) -> Any:
    """The `HeapTypes` of a game whose state has objects."""
    from sim.compiler.translate.kernel import inferred

    with _lock:
        return inferred(world)


def is_cached(task: Task) -> bool:
    return bool(task.key and cache.read(task.key))


def address_of(task: Task, compiling: Callable[[], None] = lambda: None) -> int:
    """Raises `Problems` if it cannot be compiled. `compiling` is called first if it is not in the cache."""
    with _lock:
        machine = cache.read(task.key) if task.key else None
        helpers = [name for name in machine.needs if name.startswith(SYMBOL_PREFIX)] if machine else []
        if machine is None or not all(task.world.helpers.load(name) for name in helpers):
            compiling()
            machine = _assembled(task.translate())
            if task.key:
                cache.write(task.key, machine)
        for word in machine.words:
            code_of_word(word)  # So that plain Python can read what compiled code has stored.
        if machine.code not in _loaded:
            _loaded[machine.code] = assembly.link(machine.code, machine.needs)
        return _loaded[machine.code][0]


def size_at(address: int) -> int:
    """The bytes of the object file that was loaded for the function at this address."""
    with _lock:
        return next(len(code) for code, (known, _) in _loaded.items() if known == address)


def _assembled(translation: "Translation") -> MachineCode:
    translation.refuse_problems()
    key = _key(translation.text.encode())
    if (machine := cache.read(key)) is None:
        # In a thread of its own, for the size of its stack.
        machine = MachineCode(*interruptibly(lambda: assembly.assemble(translation.text)))
        cache.write(key, machine)
    return replace(machine, words=translation.words)


def _key(content: bytes) -> str:
    return hashlib.sha256(_toolchain() + content).hexdigest()


@functools.cache
def _toolchain() -> bytes:
    """All that shapes machine code, apart from the function itself."""
    facts = (llvm.get_process_triple(), assembly.processor(), sys.version, llvm.llvm_version_info)
    digest = hashlib.sha256(repr(facts).encode())
    for folder in (Path(kit.__file__).parent, Path(__file__).parent):
        for source in sorted(folder.rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.digest()
