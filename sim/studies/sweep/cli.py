"""The flags and help of `simulate sweep`."""

from typing import Annotated, Any

import sim
from sim.cli.flags import DEFAULT_GAME, GameArgument, LengthThreshold, Texts, Threshold, Vary, flag
from sim.cli.verb import verb


@verb()
def sweep(
    game: GameArgument = DEFAULT_GAME,
    vary: Vary = None,
    each: Annotated[
        Texts,
        flag(
            "--each",
            "[PATTERN]",
            "Nudge every option and numeric column, or those that fit, and rank them by their effect. "
            '"cards.*.cost" takes each cell alone. Repeatable.',
        ),
    ] = None,
    threshold: Threshold = None,
    length_threshold: LengthThreshold = None,
    **settings: Any,
) -> object:
    """How do the results move with these options, and which of my numbers matter?

    Every combination of the --vary values is played, each for --games games on the same seed. With --each,
    every number is nudged down and up in turn.
    """
    return sim.sweep(
        game, vary=vary, each=each, threshold=threshold, length_threshold=length_threshold, **settings
    )
