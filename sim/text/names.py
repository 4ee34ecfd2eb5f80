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
    return next((other for other in known if fold(other) == fold(name)), None)


def listed(words: Iterable[object], last: str = "or") -> str:
    """Words joined as in a sentence: `a, b or c`."""
    *first, final = [str(word) for word in words] or [""]
    return f"{', '.join(first)} {last} {final}" if first else final


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is probably a misspelling of."""
    folded = {fold(other): other for other in known}
    near = difflib.get_close_matches(fold(name), folded, n=1, cutoff=0.6)
    return folded[near[0]] if near else None


def suggest(name: str, known: Iterable[str], most_listed: int = 14) -> str:
    """A sentence that offers the nearest known name, or lists them all if none is near and they are few."""
    known = list({fold(other): other for other in known}.values())
    if (near := nearest(name, known)) is not None:
        return f"Did you mean {near!r}?"
    return f"Use {listed(known)}." if 0 < len(known) <= most_listed else ""


def match(name: str, known: Iterable[str], complaint: str, see: object = "") -> str:
    """Like `find`, but refuse an unknown name with `complaint`, a suggestion, and a command to `see`."""
    known = list(known)
    if (proper := find(name, known)) is not None:
        return proper
    parts = (f"{complaint} {name!r}.", suggest(name, known), f"See: {see}" if see else "")
    raise BadInput(" ".join(part for part in parts if part))
