"""Writing to a terminal, without letting a user's text give it orders."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """`text`, with the characters that a terminal would obey written out."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def note(text: str) -> None:
    """Say something on standard error."""
    print(printable(text), file=sys.stderr, flush=True)
