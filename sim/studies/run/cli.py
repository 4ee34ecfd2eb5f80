"""The flags and help of `simulate run`."""

from typing import Annotated, Any

import sim
from sim.cli.flags import DEFAULT_GAME, GameArgument, Text, flag
from sim.cli.verb import verb


@verb()
def run(
    game: GameArgument = DEFAULT_GAME,
    by: Annotated[Text, flag("--by", "NAME", "Split the games by something that the set-up decided.")] = None,
    where: Annotated[
        Text, flag("--where", "CONDITION", 'Only the games that match, as in "stall >= 2 and turns > 30".')
    ] = None,
    **settings: Any,
) -> object:
    """Is it fair, how long is it, how often does it stall?"""
    return sim.run(game, by=by, where=where, **settings)
