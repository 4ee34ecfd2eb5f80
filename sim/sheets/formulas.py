"""Keeping a spreadsheet from running a text cell as a formula."""

import re

# Text that already looks guarded is guarded again, or `unguard` could not tell the two apart.
_RISKY = re.compile(r"'*[=+\-@\t\r]")
_NEGATIVE = re.compile(r"-([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")


def guard(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it. A negative number is left alone."""
    return f"'{text}" if _RISKY.match(text) and not _NEGATIVE.fullmatch(text) else text


def unguard(text: str) -> str:
    """The text that `guard` was given."""
    return text[1:] if text.startswith("'") and _RISKY.match(text) else text
