"""The flags and help of `simulate audit`."""

from typing import Any

import sim
from sim.cli.flags import DEFAULT_GAME, GameArgument, LengthThreshold, Threshold
from sim.cli.verb import verb


@verb()
def audit(
    game: GameArgument = DEFAULT_GAME,
    threshold: Threshold = None,
    length_threshold: LengthThreshold = None,
    **settings: Any,
) -> object:
    """Which unclear rules matter?

    Each other reading of each ruling is played against the current one, at every number of players unless
    --players is given.
    """
    return sim.audit(game, threshold=threshold, length_threshold=length_threshold, **settings)
