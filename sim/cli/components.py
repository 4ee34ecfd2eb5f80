from typing import Annotated, Any

import sim
from sim.cli.flags import DEFAULT_GAME, Game, Text, flag
from sim.cli.verb import verb


@verb()
def components(
    game: Game = DEFAULT_GAME,
    table: Annotated[Text, flag("--table", "NAME", "Only this component table.")] = None,
    threshold: Annotated[
        Text, flag("--threshold", "P", "Flag a card whose worth is surely beyond ±P. Default 0.02.")
    ] = None,
    **settings: Any,
) -> Any:
    """Which cards are too strong, too weak or never played?

    A card's worth is the win chance that one copy adds to an opening hand, in place of an average card.
    """
    return sim.components(game, table=table, threshold=threshold, **settings)
