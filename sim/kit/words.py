"""Words as numbers. A word's code is a hash, so it is the same in every process and needs no list."""

import hashlib

_codes: dict[str, int] = {"": 0}
_words: dict[int, str] = {0: ""}


def code_of_word(word: str) -> int:
    if (code := _codes.get(word)) is None:
        code = hash_of(word)
        _words[code], _codes[word] = word, code
    return code


def hash_of(word: str) -> int:
    """A word's code, without keeping the word."""
    digest = hashlib.blake2b(word.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True) if word else 0


def count() -> int:
    """How many words have been kept."""
    return len(_words)


def word_of(code: int) -> str:
    """The word with this code, which `code_of_word` must have met."""
    return _words[code]
