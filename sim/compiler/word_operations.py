"""Operations on words that compiled code leaves to Python, such as `f"play_{card}"` for a card in `State`.

Compiled code holds a word as its code, and has no text. It calls `evaluate` with a *recipe*, which is itself
a word: the operation's name and its constant arguments. `translate/words.py` remembers each result, so Python
is called once for each different set of arguments.
"""

import ast
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from sim.kit import words

# After so many different words, the text of a new one is not kept, so that a game's log cannot fill the
# memory. Its code is still right, so it can be compared and looked up.
MOST_KEPT = 250_000
WORD, NUMBER, CONSTANT, SLICE = range(4)  # The kinds of argument in a recipe.


def concatenate(*parts: str) -> str:
    return "".join(parts)


def formatted(value: Any, conversion: int, spec: str) -> str:
    """One `{value!conversion:spec}` of an f-string. The conversion is as `ast.FormattedValue` has it."""
    convert = {ord("r"): repr, ord("s"): str, ord("a"): ascii}.get(conversion)
    return format(convert(value) if convert else value, spec)


_OPERATORS = "add mul mod contains getitem lt le gt ge".split()
OPERATIONS: dict[str, Callable[..., Any]] = {
    **{
        built_in.__name__: built_in
        for built_in in (concatenate, formatted, len, str, repr, int, ord, chr, format)
    },
    **{name: getattr(operator, name) for name in _OPERATORS},
    **{f"str.{name}": method for name, method in vars(str).items() if not name.startswith("_")},
}


@cache
def _parsed(recipe: int) -> tuple[Callable[..., Any], list[tuple[int, Any]]]:
    name, arguments = ast.literal_eval(words.word_of(recipe))
    return OPERATIONS[name], arguments


def evaluate(recipe: int, *given: int) -> int:
    """The result as a whole number. `given` has the code of each argument that is not a constant."""
    operation, arguments = _parsed(recipe)
    codes = iter(given)
    try:
        result = operation(*(_argument(kind, constant, codes) for kind, constant in arguments))
    except LookupError as error:  # The caller takes a ValueError for a failure.
        raise ValueError from error
    if not isinstance(result, str):
        return int(result)
    return words.code_of_word(result) if words.count() < MOST_KEPT else words.hash_of(result)


def _argument(kind: int, constant: Any, codes: Any) -> Any:
    if kind in (WORD, NUMBER):
        return words.word_of(next(codes)) if kind == WORD else next(codes)
    return slice(*constant) if kind == SLICE else constant
