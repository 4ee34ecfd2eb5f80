"""Saying where a user's code went wrong, and why, in their own terms."""

import linecache
import re
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sim.engine.source import Source
from sim.errors import GameError


def user_error(error: BaseException, sources: Sequence[Source], doing: str) -> str:
    """An exception from plain Python, at the innermost line that is the user's."""
    own = {str(path) for source in sources for path in source.paths}
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in own]
    cause = str(error) or ("an assert failed" if isinstance(error, AssertionError) else type(error).__name__)
    if not frames:
        return f"While {doing}: {cause.rstrip('.')}."
    return _at(frames[-1].filename, frames[-1].lineno or 0, cause)


def compile_error(error: Exception, function: Any, sources: Sequence[Source]) -> GameError:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    own = {path.resolve() for source in sources for path in source.paths}
    places = [(file, int(line)) for file, line in re.findall(r'File "(.+?)", line (\d+)', text)]
    code = function.__code__
    file, line = next(
        (p for p in places if Path(p[0]).resolve() in own), (code.co_filename, code.co_firstlineno)
    )
    words = re.search(r"<<(.+?)>>", text, re.DOTALL)
    return GameError(
        _at(file, line, words[1] if words else "this cannot be compiled. Add --debug to see why")
    )


def _at(file: str, line: int, cause: str) -> str:
    linecache.checkcache(file)
    stop = "" if cause.endswith((".", "?")) else "."
    return (
        f"{Path(file).name}, line {line}: {cause}{stop}\n    {linecache.getline(file, line).strip()}".rstrip()
    )
