"""How each shell quotes a word, and which shell the user has."""

import re
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache

_PLAIN_ON_WINDOWS = re.compile(r"[\w+=:./\\-]+")


Shell = Callable[[str], str]  # It gives a word as it must be typed for a program to get it unchanged.


def quote_for_cmd(word: str) -> str:
    """A backslash is special only before a quote, and only quotes around its name keep `%NAME%` as it is."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    word = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return '"{}"'.format(re.sub(r"(?<=%)([^\W\d]\w*)(?=[%:])", r'"\1"', word))


def quote_for_powershell(word: str) -> str:
    """Use double quotes where they will do, since those also work in `cmd`. Curly quotes count as quotes."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    if re.search(r'[$`"“”„]|\\\Z', word):
        return "'{}'".format(re.sub("(['‘’‚‛])", r"\1\1", word))
    return f'"{word}"'


POSIX, CMD, POWERSHELL = SHELLS = shlex.quote, quote_for_cmd, quote_for_powershell


@cache
def users_shell() -> Shell:
    if sys.platform != "win32":
        return POSIX
    import shellingham

    with suppress(OSError):  # As under an editor or a notebook, where there may be none.
        name, _ = shellingham.detect_shell()
        return {"cmd": CMD, "bash": POSIX, "sh": POSIX, "zsh": POSIX}.get(name.lower(), POWERSHELL)
    return POWERSHELL
