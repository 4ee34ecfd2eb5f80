from typing import Annotated, Any

import sim
from sim.cli.flags import DEFAULT_GAME, PAGE, PRINTING, SAVING, TABLE, Game, Text, flag
from sim.cli.verb import verb


@verb(TABLE | PRINTING | SAVING | PAGE, live=True)
def replay(
    game: Game = DEFAULT_GAME,
    index: Annotated[Text, flag("--index", "I", "Which game of the run, from 0.")] = None,
    **settings: Any,
) -> Any:
    """What happened, move by move, in one game of a run?

    Give the run's --seed, and the same players, strategies and rules.
    """
    return sim.replay(game, index=index, **settings)
