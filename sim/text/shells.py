"""How each shell quotes a word, and which shell the user has."""

import re
import shlex
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import cache

_PLAIN_ON_WINDOWS = re.compile(r"[\w+=:./\\-]+")


class Shell(ABC):
    @abstractmethod
    def quoted(self, word: str) -> str:
        """`word`, as it must be typed for a program to get it unchanged."""

    @abstractmethod
    def words(self, text: str) -> list[str]:
        """The words of a command that was quoted so."""


class Posix(Shell):
    def quoted(self, word: str) -> str:
        return shlex.quote(word)

    def words(self, text: str) -> list[str]:
        try:
            return shlex.split(text)
        except ValueError:
            return text.split()


class Cmd(Shell):
    """A backslash is special only before a quote, and only quotes around its name keep `%NAME%` as it is."""

    def quoted(self, word: str) -> str:
        if _PLAIN_ON_WINDOWS.fullmatch(word):
            return word
        word = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
        return '"{}"'.format(re.sub(r"(?<=%)([^\W\d]\w*)(?=[%:])", r'"\1"', word))

    def words(self, text: str) -> list[str]:
        found = re.findall(r'(?:"[^"]*"|\S)+', re.sub(r'(?<=%)"(\w+)"(?=[%:])', r"\1", text))
        return [self._unquoted(each) if each.startswith('"') else each for each in found]

    def _unquoted(self, word: str) -> str:
        return re.sub(r'(\\+)\1(?="|\Z)', r"\1", word[1:-1]).replace('""', '"')


class PowerShell(Shell):
    """Double quotes where they will do, since those also work in `cmd`. Curly ones count too."""

    def quoted(self, word: str) -> str:
        if _PLAIN_ON_WINDOWS.fullmatch(word):
            return word
        if re.search(r'[$`"“”„]|\\\Z', word):
            return "'{}'".format(re.sub("(['‘’‚‛])", r"\1\1", word))
        return f'"{word}"'

    def words(self, text: str) -> list[str]:
        found = re.findall(r"""((?:'[^']*')+)|"([^"]*)"|(\S+)""", text)
        return [re.sub(r"(['‘’‚‛])\1", r"\1", single[1:-1]) + double + bare for single, double, bare in found]


POSIX, CMD, POWERSHELL = SHELLS = Posix(), Cmd(), PowerShell()


@cache
def users_shell() -> Shell:
    if sys.platform != "win32":
        return POSIX
    import shellingham

    with suppress(OSError):  # As under an editor or a notebook, where there may be none.
        name, _ = shellingham.detect_shell()
        return {"cmd": CMD, "bash": POSIX, "sh": POSIX, "zsh": POSIX}.get(name.lower(), POWERSHELL)
    return POWERSHELL
