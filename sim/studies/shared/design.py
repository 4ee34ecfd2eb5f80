"""What is so by design, and is therefore no fault: passing, and whatever the author has marked."""

from sim.engine.labels import Name
from sim.engine.patterns import fits
from sim.kit.options import ByDesign
from sim.loading.game import Game
from sim.text import names

PASSES = ("none", "pass", "skip", "done", "end_turn")  # Answers that decline to do anything.


def marked_names(game: Game) -> list[str]:
    marks = (value for value in vars(game.module).values() if isinstance(value, ByDesign))
    return list(dict.fromkeys(name for mark in marks for name in mark.names))


def is_pass(name: Name) -> bool:
    return names.fold(name[-1]) in PASSES


def is_meant(game: Game, name: Name) -> bool:
    """Whether a card or a move is so by design. A marked card covers every move that names it."""
    marked = marked_names(game)
    return is_pass(name) or fits(name, marked) or any(part in marked for part in name)
