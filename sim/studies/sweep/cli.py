"""The flags and help of `simulate sweep`."""

from typing import Any

import sim
from sim.cli.flags import DEFAULT_GAME, GameArgument, Vary
from sim.cli.verb import verb


@verb()
def sweep(game: GameArgument = DEFAULT_GAME, vary: Vary = None, **settings: Any) -> object:
    """How do the results move with these options?

    Every combination of the --vary values is played, each for --games games on the same seed.
    """
    return sim.sweep(game, vary=vary, **settings)
