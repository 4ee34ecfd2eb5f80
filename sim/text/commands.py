"""Commands for a user to type. Each is a list of words, and is quoted for a shell only here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sim.text import shells
from sim.text.values import spelt

Flags = Mapping[str, Any]  # With their values. A list repeats its flag, and a mapping gives NAME=VALUE.


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]

    @classmethod
    def simulate(cls, *words: str) -> "Command":
        return cls(("simulate", *words))

    @classmethod
    def parse(cls, text: str) -> "Command":
        """A command that has been printed, perhaps for another shell and into a saved folder."""
        for shell in (shells.users_shell(), *shells.SHELLS):
            if (command := cls(tuple(shell.words(text)))).typed_in(shell) == text:
                return command
        return cls(tuple(shells.users_shell().words(text)))

    def typed_in(self, shell: shells.Shell) -> str:
        return " ".join(map(shell.quoted, self.words))

    def __str__(self) -> str:
        return self.typed_in(shells.users_shell())


def escaped(part: str) -> list[str]:
    """Each way in which part of a word may stand in a printed command."""
    return [shell.quoted(f"${part}$")[2:-2] for shell in shells.SHELLS]  # A $ makes any shell quote it.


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
