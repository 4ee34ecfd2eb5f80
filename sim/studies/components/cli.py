"""The flags and help of `simulate components`."""

from typing import Annotated, Any

import sim
from sim.cli.flags import DEFAULT_GAME, GameArgument, PairsFlag, Text, flag
from sim.cli.verb import verb


@verb()
def components(
    game: GameArgument = DEFAULT_GAME,
    table: Annotated[Text, flag("--table", "NAME", "Only this component table.")] = None,
    threshold: Annotated[
        Text, flag("--threshold", "P", "Flag a card whose worth is surely beyond ±P. Default 0.02.")
    ] = None,
    pairs: PairsFlag = None,
    **settings: Any,
) -> object:
    """Which cards are too strong, too weak or never played?

    A card's worth is the win chance that one copy adds to an opening hand, in place of an average card.
    A card that players buy or draft is judged by a ban on taking it, as in `simulate moves`.
    """
    return sim.components(game, table=table, threshold=threshold, pairs=pairs, **settings)
