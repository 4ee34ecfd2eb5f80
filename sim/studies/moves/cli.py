"""The flags and help of `simulate moves`."""

from typing import Annotated, Any

import sim
from sim.cli.flags import DEFAULT_GAME, GameArgument, PairsFlag, Text, Texts, flag
from sim.cli.verb import verb


@verb()
def moves(
    game: GameArgument = DEFAULT_GAME,
    only: Annotated[
        Texts, flag("--move", "PATTERN", "Only these moves, such as 'buy.*'. Repeatable.")
    ] = None,
    threshold: Annotated[
        Text, flag("--threshold", "P", "Flag a loss that is surely over P. Default: a fifth of a fair share.")
    ] = None,
    pairs: PairsFlag = None,
    **settings: Any,
) -> object:
    """Which moves dominate, and which are dead?

    One player is banned from each move in turn. --games is for each ban, and is 20,000 by default.
    """
    return sim.moves(game, only=only, threshold=threshold, pairs=pairs, **settings)
