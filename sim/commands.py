"""Commands for a user to type. Each is a list of words, and is quoted for a shell only here."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sim.values import spelt

Flags = Mapping[str, Any]  # With their values. A list repeats its flag, and a mapping gives NAME=VALUE.


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]

    @classmethod
    def simulate(cls, *words: str) -> "Command":
        return cls(("simulate", *words))

    @classmethod
    def parse(cls, text: str) -> "Command":
        """A command that has been printed."""
        try:
            return cls(tuple(shlex.split(text)))
        except ValueError:
            return cls(tuple(text.split()))

    def __str__(self) -> str:
        return shlex.join(self.words)


def escaped(part: str) -> str:
    """Part of a word, as it stands in a printed command."""
    return part.replace("'", "'\"'\"'")


def typed(flags: Flags) -> Iterator[str]:
    """Flags as the words of a command. One whose value is None or False is left out."""
    for flag, given in flags.items():
        if isinstance(given, Mapping):
            given = [f"{name}={spelt(value)}" for name, value in given.items()]
        if given is True:
            yield flag
        elif given is not None and given is not False:
            for value in given if isinstance(given, list) else [given]:
                yield from (flag, str(value))
