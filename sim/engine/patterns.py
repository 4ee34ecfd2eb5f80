"""The patterns that pick moves by name, as in `ban=buy.Witch+*.Gold`.

`*` stands for any text, and `+` joins patterns. `%2B` is a plus sign that is part of a name, and so on.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from urllib.parse import unquote

from sim.engine.labels import Name, text_of


def read_patterns(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part.strip() for part in text.split("+") if part.strip()))


def pattern_of(name: Name) -> str:
    """The pattern that fits only this name."""
    return escaped(text_of(name))


def escaped(text: str) -> str:
    return re.sub(r"[%*+,;=]|^ | $", lambda match: f"%{ord(match[0]):02X}", text)


def fits(name: Name, patterns: Sequence[str]) -> bool:
    return any(_exactly(pattern).fullmatch(text_of(name)) for pattern in patterns if pattern)


def respelt(pattern: str, known: Iterable[Name]) -> str | None:
    """A pattern in the letter case and spacing of the known names. None if it fits none, however spelt."""
    texts = sorted(map(text_of, known))
    if any(map(_exactly(pattern).fullmatch, texts)):
        return pattern
    loose = (r"[\s_-]+".join(map(re.escape, re.split(r"[\s_-]+", part))) for part in _literals(pattern))
    any_spelling = re.compile(".*".join(f"({part})" for part in loose), re.IGNORECASE | re.DOTALL)
    match = next(filter(None, map(any_spelling.fullmatch, texts)), None)
    if match:
        return "*".join(map(escaped, match.groups()))
    # A game that takes to offering `kit.Seat` turns `send.2` into `send.seat3`. The old name still fits.
    renamed = re.sub(r"(?<=\.)\d+(?=\.|$)", lambda number: f"seat{int(number[0]) + 1}", pattern)
    return renamed if any(map(_exactly(renamed).fullmatch, texts)) else None


def _literals(pattern: str) -> list[str]:
    return [unquote(part) for part in re.split(r"\*+", pattern)]


@lru_cache(maxsize=1024)
def _exactly(pattern: str) -> re.Pattern[str]:
    return re.compile(".*".join(map(re.escape, _literals(pattern))), re.DOTALL)
