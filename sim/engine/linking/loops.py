"""Finding the linked loop for a match, if its run is long enough to repay one."""

import ctypes
import hashlib
import os
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

from sim.compiler import cache as files
from sim.engine import loop
from sim.engine.experiment import Experiment
from sim.engine.linking.plan import Plan
from sim.engine.match import Match
from sim.engine.rule_functions import MATCH, RuleFunction
from sim.kit import views
from sim.kit.shapes import INT, Shape
from sim.loading.identity import shipped_digest
from sim.system.threads import interruptibly

# A linked loop saves some nanoseconds at each decision. These are the decisions that repay loading one
# from the cache, and building one: so many for the loop, and so many for each byte of the rules' code.
TO_LOAD, TO_BUILD, TO_BUILD_A_BYTE = 10**6, 2 * 10**8, 10**4
SWITCH = "PLAYTESTER_LINK"  # With 1 every run is linked, and with 0 none is.

_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 4, ctypes.c_int64, ctypes.c_int64)
_lock = threading.Lock()
_loaded: dict[str, tuple[Any, Any]] = {}  # Each entry, with the linker that owns its memory.


class LinkedLoopFailed(Exception):
    """It does not say why. The usual loop will."""


def linked_loop(
    experiment: Experiment, match: Match, observer: Shape, decisions: float
) -> Callable[[Match, Any, int, int], int] | None:
    """A stand-in for `loop.play_games`, if so many `decisions` on this thread repay it."""
    decisions = {"0": 0, "1": float("inf")}.get(os.environ.get(SWITCH, ""), decisions)
    # A search spends its time in a kernel of its own. Linking that was found to gain about 3%.
    if decisions < TO_LOAD or experiment.searches:
        return None
    plan, arguments = Plan.of(experiment, match), (MATCH, observer, INT, INT)
    if (key := plan.key()) is None:
        return None
    key = hashlib.sha256(f"{_own_code()} {key} {loop.play_games.key(*arguments)}".encode()).hexdigest()
    with _lock:
        if key not in _loaded:
            if (machine := files.read(key)) is None:
                if decisions < _to_build(plan):
                    return None
                from sim.engine.linking.building import build

                machine = interruptibly(lambda: build(loop.play_games.unlinked(*arguments), plan))
                files.write(key, machine)
            from sim.compiler.assembly import link

            address, linker = link(machine.code, machine.needs)
            _loaded[key] = _ENTRY(address), linker
    entry = _loaded[key][0]

    def play_games(match: Match, observer: Any, lo: int, hi: int) -> int:
        played, exception = ctypes.c_int64(), ctypes.c_void_p()
        if entry(*map(ctypes.addressof, (played, exception)), *map(views.address, (match, observer)), lo, hi):
            raise LinkedLoopFailed
        return played.value

    return play_games


def _to_build(plan: Plan) -> int:
    from sim.compiler.machine import size_at

    rules = (function for function in plan.functions if isinstance(function, RuleFunction))
    return TO_BUILD + TO_BUILD_A_BYTE * sum(size_at(function.address()) for function in rules)


@cache
def _own_code() -> str:
    return shipped_digest("sim.engine.linking")
