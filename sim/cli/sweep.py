from typing import Any

import sim
from sim.cli.flags import DEFAULT_GAME, Game, Vary
from sim.cli.verb import verb


@verb()
def sweep(game: Game = DEFAULT_GAME, vary: Vary = None, **settings: Any) -> Any:
    """How do the results move with these options?

    Every combination of the --vary values is played, each for --games games on the same seed.
    """
    return sim.sweep(game, vary=vary, **settings)
