"""Making an author's Numba functions safe to play with, in compiled and in plain play alike."""

from functools import lru_cache

from numba.core import caching, dispatcher
from numba.core.compiler_lock import global_compiler_lock
from numba.np.ufunc.dufunc import DUFunc

from sim.compiler import fingerprint
from sim.engine.bridge import dispatching  # noqa: F401  (It lets plain play pass records to a helper.)
from sim.loading.source import Source


@lru_cache(maxsize=64)
def make_safe(source: Source, names: tuple[str, ...] | None) -> None:
    """Turn on Numba's bounds checks, unless the file says `CHECKED = False`, and turn off `parallel`.

    Games are already shared among threads, and Numba's default threading layer ends the process if two call
    it at once. Code that was compiled before is dropped, as it lacks the checks and may have stale globals.
    It covers what these `names` reach, or with None the whole module.
    """
    members = vars(source.module)
    own = {name: members[name] for name in names or members if name in members and not name.startswith("__")}
    reached = fingerprint.reachable(own)
    for thing in reached:
        if isinstance(thing, DUFunc) and source.checked:
            thing._dispatcher.targetoptions["boundscheck"] = True
    helpers = [
        thing
        for thing in reached
        if isinstance(thing, dispatcher.Dispatcher) and fingerprint.is_ours(thing.py_func)
    ]
    with global_compiler_lock:
        # A helper that states its types was compiled when it was defined, and so after those that it calls.
        stated = [
            (result, helper)
            for helper in helpers
            if not helper._can_compile
            for result in helper.overloads.values()
        ]
        stated.sort(key=lambda pair: pair[0].fndesc.uid)
        for helper in helpers:
            helper.targetoptions.pop("parallel", None)
            if source.checked:
                helper.targetoptions["boundscheck"] = True
            helper._cache = caching.NullCache()  # Numba's own cache would not notice those options.
            helper._make_finalizer()()
            helper._reset_overloads()
        for result, helper in stated:
            helper._can_compile = True
            helper.compile(result.signature)
            helper.disable_compile()
