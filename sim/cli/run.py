from typing import Any

import sim
from sim.cli.flags import DEFAULT_GAME, Game
from sim.cli.verb import verb


@verb()
def run(game: Game = DEFAULT_GAME, **settings: Any) -> Any:
    """Is it fair, how long is it, how often does it stall?"""
    return sim.run(game, **settings)
