"""Turning a text file's bytes into text, whichever encoding it was saved in.

General detectors of encodings need more prose than a table holds, and always give an answer.
Here a letter that cannot be told becomes `UNKNOWN`, which is an error in any cell that is read.
"""

import codecs
import re
from collections import Counter

UNKNOWN = "\ufffd"

_MARKS = {  # UTF-32 comes first because its mark starts like that of UTF-16.
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8-sig": (codecs.BOM_UTF8,),
}
# Spaces, quotes, dashes and signs that are the same bytes in both code pages.
_SHARED = b"\x84\x85\x91\x92\x93\x94\x95\x96\x97\x99\xa0\xa7\xa9\xab\xad\xae\xb0\xb1\xb7\xbb"
_WORD = re.compile(rb"(?:(?![%b])[A-Za-z\x80-\xff])+" % _SHARED)


def unicode_form(data: bytes) -> str | None:
    """Which form of Unicode a file is in, if any."""
    for encoding, marks in _MARKS.items():
        if data.startswith(marks):
            return encoding
    even, odd = data[::2].count(0), data[1::2].count(0)
    if even + odd > len(data) // 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return None
    return "utf-8"


def for_spreadsheets(text: str) -> bytes:
    """UTF-8, with the mark without which Excel would read it in the system's code page."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32, or the Western or Cyrillic code page of Windows."""
    if encoding := unicode_form(data):
        return data.decode(encoding, "replace").lstrip("\ufeff")
    votes = Counter(_page(word) for word in set(_WORD.findall(data)) if not word.isascii())
    for page in ("cp1252", "cp1251"):
        if votes[page] > 3 * (votes.total() - votes[page] - votes["letter"] - votes["sign"]):
            return data.decode(page, "replace")
    if set(votes) <= {"sign"}:
        return data.decode("cp1252", "replace")
    return _WORD.sub(lambda word: re.sub(rb"[\x80-\xff]", b"\x81", word[0]), data).decode("cp1252", "replace")


def _page(word: bytes) -> str:
    """The code page in which `word` looks like a word, or else what it is instead."""
    western, cyrillic = word.decode("cp1252", "replace"), word.decode("cp1251", "replace")
    if len(word) == 1:
        return "letter" if western.isalpha() else "sign"
    if re.fullmatch("[А-ЯЁІЇЄҐЎ]*[а-яёіїєґў]*", cyrillic):
        return "cp1251"
    if not any(letter.isalpha() for letter in western if not letter.isascii()):
        # A sign next to a word is Western. One inside it is a letter of some other code page.
        return "foreign" if re.search("[a-zA-Z][^a-zA-Z´×]+[a-z]", western) else "sign"
    cased = western.isupper() or western[1:].islower()
    return "cp1252" if western.isalpha() and cased and re.search(b"[A-Za-z]", word) else "foreign"
