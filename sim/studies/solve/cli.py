"""The flags and help of `simulate solve`."""

from typing import Annotated, Any

import sim
from sim.cli.flags import DEFAULT_GAME, STUDY, GameArgument, Text, flag
from sim.cli.verb import verb

REWORDED = {
    "precision": Annotated[
        Text, flag("--precision", "P", "With secrets, how near to come to an equilibrium. Default 1e-5.")
    ],
    "seed": Annotated[Text, flag("--seed", "S", "It picks the sample game, and changes no figure.")],
    "max_turns": Annotated[Text, flag("--max-turns", "N", "A longer game is a timeout. Default: no limit.")],
    "threads": Annotated[Text, flag("--threads", "N", "For training a learned player. Solving takes one.")],
    "out": Annotated[Text, flag("--out", "DIR", "Save the results.")],
}


@verb(STUDY | REWORDED, without=("games", "scheduler", "keep_games", "same_deals", "jit"))
def solve(
    game: GameArgument = DEFAULT_GAME,
    against: Annotated[Text, flag("--against", "STRATEGY", "Find the best reply to this.")] = None,
    max_positions: Annotated[
        Text, flag("--max-positions", "N", "Refuse a larger game. Default 10 million, or 2.5 GB.")
    ] = None,
    **settings: Any,
) -> object:
    """What is the exact answer, for a small game, and can it get stuck?

    With no -s it finds best play: who can force a win, and by which openings. With -s it gives those
    players' figures, with no sampling error. With --against it says how far a player is from best play.
    """
    return sim.solve(game, against=against, max_positions=max_positions, **settings)
