"""Commands for a user to type. Each is a list of words, and is quoted for a shell only here."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from sim.errors import GameError
from sim.text import shells
from sim.text.values import spelt

Flags = Mapping[str, object]  # A list repeats its flag, and a mapping gives NAME=VALUE for each item.


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    printed: str = field(default="", compare=False)  # If it was read from text, it is shown as that text.

    @classmethod
    def simulate(cls, *words: str) -> "Command":
        return cls(("simulate", *words))

    @classmethod
    def from_text(cls, text: str) -> "Command":
        """A command that exists only as text, as in an older folder or a `Result` that is made by hand."""
        lexer = shlex.shlex(text, posix=True)
        lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
        with suppress(ValueError):  # A quote is left open.
            return cls(tuple(lexer), text)
        return cls(tuple(text.split()), text)

    def values_of(self, flag: str) -> list[str]:
        return [value for word, value in pairwise(self.words) if word == flag]

    def __bool__(self) -> bool:
        return bool(self.words)

    def typed_in(self, shell: shells.Shell) -> str:
        return " ".join(map(shell, self.words))

    def __str__(self) -> str:
        return self.printed or self.typed_in(shells.users_shell())


NO_COMMAND = Command(())


class ReplayableError(GameError):
    """A game failed in play, and `command` replays it."""

    def __init__(self, problem: str, command: Command) -> None:
        super().__init__(problem, command)
        self.problem, self.command = problem, command

    def __str__(self) -> str:
        return f"{self.problem}\nReplay it with: {self.command}"


def escaped(part: str) -> list[str]:
    """Each way in which part of a word may stand in a printed command."""
    return [shell(f"${part}$")[2:-2] for shell in shells.SHELLS]  # A $ makes any shell quote it.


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
