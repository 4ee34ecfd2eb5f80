"""The flags and help of `simulate audit`."""

from typing import Annotated, Any

import sim
from sim.cli.flags import DEFAULT_GAME, GameArgument, LengthThreshold, Texts, Threshold, flag
from sim.cli.verb import verb


@verb()
def audit(
    game: GameArgument = DEFAULT_GAME,
    only: Annotated[
        Texts, flag("--ruling", "NAME[=READING]", "Only this ruling, or this reading of it. Repeatable.")
    ] = None,
    threshold: Threshold = None,
    length_threshold: LengthThreshold = None,
    **settings: Any,
) -> object:
    """Which unclear rules matter?

    Each other reading of each ruling is played against the current one, at every number of players unless
    --players is given.
    """
    return sim.audit(game, only=only, threshold=threshold, length_threshold=length_threshold, **settings)
