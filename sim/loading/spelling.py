"""Which of the words in a game's source could be meant as a card's name."""

import ast
from collections.abc import Iterable, Iterator

# A word that is given straight to one of these is a question, a sentence or a choice.
_NOT_FOR_CARDS = ("ask", "ask_all", "ask_some", "answers", "tell", "choice")


def words_in_play(texts: Iterable[str]) -> set[str]:
    """The strings in functions, and in the constants that they use, but not in messages or docstrings."""
    nodes = [node for text in texts for node in ast.walk(ast.parse(text))]
    constants = [
        (_names_in(node, ast.Store), node)
        for owner in nodes
        if isinstance(owner, ast.Module | ast.ClassDef)
        for node in owner.body
        if not isinstance(node, ast.FunctionDef | ast.ClassDef)
    ]
    used: list[ast.AST] = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.Lambda)]
    for node in used:  # It grows, as one constant may be made from another.
        read = _names_in(node, ast.Load)
        used += [constant for names, constant in constants if names & read and constant not in used]
    return {word for node in used for word in _words_in(node)}


def _names_in(node: ast.AST, manner: type) -> set[str]:
    parts = (inner for inner in ast.walk(node) if isinstance(getattr(inner, "ctx", None), manner))
    return {getattr(part, "id", None) or getattr(part, "attr", "") for part in parts} - {""}


def _words_in(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    is_wordy = isinstance(node, ast.Expr) or (
        isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _NOT_FOR_CARDS
    )
    for part in () if isinstance(node, ast.Raise) else ast.iter_child_nodes(node):
        if not (is_wordy and isinstance(part, ast.Constant)):
            yield from _words_in(part)
