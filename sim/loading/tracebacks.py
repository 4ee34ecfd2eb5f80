"""Saying where a user's code went wrong, and why, in their own terms."""

import inspect
import linecache
import re
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any

from sim.compiler.diagnostics import DEEPEST, NOTHING, TOO_DEEP
from sim.kit.views import View, no_such_field
from sim.loading.source import Source

# Python also counts the built-in function and the generators through which a call is made, as in
# `sum(depth(child) for child in children)`. Compiled code counts only the call.
_LEVELS_IN_A_CALL = 3
_OUR_CALLS = 200  # Room for the calls that lead to a game's, and for the kit's own.


def allow_deep_calls() -> None:
    """Let plain play call as deep as compiled play may."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _LEVELS_IN_A_CALL * DEEPEST + _OUR_CALLS))


def user_error(error: BaseException, sources: Sequence[Source], doing: str, asked: Any = None) -> str:
    """An exception from plain Python, at the innermost line that is the user's.

    `asked` is the function whose result was wanted, if that is known.
    """
    frames, files = list(traceback.walk_tb(error.__traceback__)), own_files(sources)
    if message := at_own_line(frames, sources, _cause(error)):
        return message
    if isinstance(error, TypeError):  # Our own code could not use what one of the user's functions returned.
        if asked:
            return at_line(*_start(asked), _must_return(asked))
        for frame, _ in reversed(frames):
            for function in filter(inspect.isfunction, frame.f_locals.values()):
                if function.__code__.co_filename in files and frame.f_code.co_freevars:
                    return at_line(*_start(function), _must_return(function))
    return f"While {doing}: {_cause(error).rstrip('.')}."


def at_own_line(frames: Sequence[tuple[FrameType, int]], sources: Sequence[Source], cause: str) -> str:
    """`cause`, at the last of these frames that is the user's. It is empty if none is."""
    place = own_line(frames, sources)
    return at_line(*place, cause) if place else ""


def own_line(frames: Sequence[tuple[FrameType, int]], sources: Sequence[Source]) -> tuple[str, int] | None:
    """The file and the line of the last of these frames that is the user's."""
    files, places = own_files(sources), ((frame.f_code.co_filename, line) for frame, line in reversed(frames))
    return next((place for place in places if place[0] in files), None)


def own_frames(innermost: FrameType, sources: Sequence[Source]) -> list[FrameType]:
    """The calls of the user's functions that are under way, from the innermost out."""
    files = own_files(sources)
    return [frame for frame, _ in traceback.walk_stack(innermost) if frame.f_code.co_filename in files]


def own_files(sources: Sequence[Source]) -> set[str]:
    """As their code names them. A notebook has no file, but a name for each cell."""
    files = {str(path) for source in sources for path in source.paths}
    for space in (vars(source.module) for source in sources):
        functions = filter(inspect.isfunction, space.values())
        files |= {function.__code__.co_filename for function in functions if function.__globals__ is space}
    return files


def _cause(error: BaseException) -> str:
    text = str(error)
    if type(error).__module__.startswith("numba.") or _lacks_scipy(error):
        return f"Numba cannot compile this call: {numba_reason(error)}"
    if isinstance(error, AssertionError):
        return f"an assert failed: {text}" if text else "an assert failed"
    if isinstance(error, ZeroDivisionError):
        return "division by zero"
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if isinstance(error, TypeError) and re.search(r"\bNone(Type)?\b", text):
        return NOTHING
    if isinstance(error, AttributeError) and isinstance(view := error.obj, View) and error.name:
        return no_such_field(view._shape, error.name)
    if isinstance(error, KeyError):
        return f"there is no key {text}"
    return text or type(error).__name__


def numba_reason(error: BaseException) -> str:
    """The line of one of Numba's long messages that gives its cause."""
    if _lacks_scipy(error):
        return "its linear algebra, such as np.dot, needs SciPy. Install that, with: pip install scipy"
    lines = (line.strip(" >") for line in re.sub(r"\x1b\[[\d;]*m", "", str(error)).splitlines())
    telling = [line for line in lines if line and not line.startswith(("Failed in ", "- Resolution fail"))]
    count = 2 if telling and telling[0].endswith(":") else 1
    return " ".join(telling[:count]) or type(error).__name__


def _lacks_scipy(error: BaseException) -> bool:
    return isinstance(error, ImportError) and "is required for linear algebra" in str(error)


def _must_return(function: Any) -> str:
    return f"{function.__name__} must return one number. End each way through it with `return` and one"


def returning_line(task: Callable[[], Any], sources: Sequence[Source]) -> tuple[str, int] | None:
    """Do a task that fails, and give the line from which the user's code last returned before it did."""
    files, lines = own_files(sources), []

    def watch(frame: FrameType, event: str, argument: Any) -> None:
        if event == "return" and frame.f_code.co_filename in files:
            lines.append((frame.f_code.co_filename, frame.f_lineno))

    outer = sys.getprofile()
    sys.setprofile(watch)
    with suppress(Exception):
        task()
    sys.setprofile(outer)
    return lines[-1] if lines else None


def _start(function: Any) -> tuple[str, int]:
    file, line = function.__code__.co_filename, function.__code__.co_firstlineno
    linecache.checkcache(file)
    while linecache.getline(file, line).lstrip().startswith("@"):
        line += 1
    return file, line


def at_line(file: str, line: int, cause: str) -> str:
    linecache.checkcache(file)
    stop = "" if cause.endswith((".", "?")) else "."
    return (
        f"{Path(file).name}, line {line}: {cause}{stop}\n    {linecache.getline(file, line).strip()}".rstrip()
    )
