"""Turning a text file's bytes into text, and back."""

import codecs
import re
from functools import lru_cache

from charset_normalizer import from_bytes

from sim.errors import BadInput

UTF_8 = "utf_8"
UNICODE = (UTF_8, "utf_16", "utf_32", "utf_16_le", "utf_16_be")
# Each encoding has a tier, and a lower one is preferred. Latin-1 fits any bytes, so there is always a match.
_TIERS = {**dict.fromkeys((*UNICODE, "cp1252", "cp1251"), 1), UTF_8: 0, "latin_1": 2}
_PLAUSIBLE = 0.2  # The library's score for garbled text means nothing below this.


@lru_cache(maxsize=8)  # A study reads its table again for each experiment.
def detect(data: bytes) -> str:
    """The likeliest of our encodings. Of two that fit equally well, it is the one that is listed first."""
    matches = from_bytes(_sample(data), threshold=100, cp_isolation=[*_TIERS], preemptive_behaviour=False)
    fitting = {name: match for match in matches for name in match.could_be_from_charset}

    def rank(name: str) -> tuple[bool, int, float]:
        text = str(fitting[name]).rstrip("\0")
        is_table = text.count("\0") < 2 and re.search("[\r\n\t,;]", text)  # One NUL may be a stray.
        return not is_table, _TIERS[name], max(fitting[name].chaos, _PLAUSIBLE)

    return min((name for name in _TIERS if name in fitting), key=rank)


def _sample(data: bytes) -> bytes:
    """The library expects prose, and a table is mostly ASCII. So it is shown the words that matter."""
    words = [word for word in dict.fromkeys(re.findall(rb"[A-Za-z\x80-\xff]+", data)) if not word.isascii()]
    dense = [word for word in words if len(word) > 1 and not re.search(b"[A-Za-z]", word)]
    return b"\n".join(5 * dense + words) if dense and b"\0" not in data.rstrip(b"\0") else data


def codec_name(encoding: str) -> str:
    """Python's own name for an encoding that a user has named."""
    try:
        "a".encode(encoding)  # This also refuses the codecs that are not for text, such as hex.
    except (LookupError, ValueError):
        raise BadInput(
            f"there is no encoding {encoding!r}. Use a name such as cp1250 or shift_jis."
        ) from None
    return codecs.lookup(encoding).name.replace("-", "_").removesuffix("_sig")


def label(encoding: str) -> str:
    """The name under which people know an encoding, which is also one that they may give us."""
    if re.fullmatch(r"cp125\d", encoding):
        return f"Windows-{encoding[2:]}"
    return encoding.upper().replace("_", "-")


def for_spreadsheets(text: str) -> bytes:
    """UTF-8, with the byte order mark without which Excel would read it in the system's code page."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")
