"""Finding what a user meant by a name: any letter case, with `-`, `_` or a space."""

import difflib
import re
from collections.abc import Iterable

from sim.errors import BadInput


def fold(name: str) -> str:
    """The spelling under which two ways of typing one name are equal."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def find(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` spells, if there is one."""
    known = list(known)
    if name in known:
        return name
    return next((each for each in known if fold(each) == fold(name)), None)


def listed(words: Iterable[object], last: str = "or") -> str:
    """Words joined as in a sentence: `a, b or c`."""
    *first, final = [str(word) for word in words] or [""]
    return f"{', '.join(first)} {last} {final}" if first else final


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them all if none is near."""
    folded = {fold(each): each for each in known}
    if near := difflib.get_close_matches(fold(name), folded, n=1, cutoff=0.6):
        return f"Did you mean {folded[near[0]]!r}?"
    return f"Use {listed(folded.values())}." if 0 < len(folded) <= 14 else ""


def match(name: str, known: Iterable[str], complaint: str, see: object = "") -> str:
    """Like `find`, but refuse an unknown name with `complaint`, a suggestion, and a command to `see`."""
    known = list(known)
    if (found := find(name, known)) is not None:
        return found
    parts = (f"{complaint} {name!r}.", suggest(name, known), f"See: {see}" if see else "")
    raise BadInput(" ".join(part for part in parts if part))
