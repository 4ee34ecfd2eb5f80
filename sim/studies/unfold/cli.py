"""The flags and help of `simulate unfold`."""

from typing import Any

import sim
from sim.cli.flags import DEFAULT_GAME, GameArgument
from sim.cli.verb import verb


@verb()
def unfold(game: GameArgument = DEFAULT_GAME, **settings: Any) -> object:
    """How does a game unfold, how long do I wait, and does the deal decide it?

    Add --report FILE.html for the curves and the histograms.
    """
    return sim.unfold(game, **settings)
