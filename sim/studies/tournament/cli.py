"""The flags and help of `simulate tournament`."""

from typing import Annotated, Any

from typer import Option

import sim
from sim.cli.flags import DEFAULT_GAME, GameArgument, Text, Texts, flag
from sim.cli.verb import verb

Entrants = Annotated[
    Texts,
    flag(
        "--strategy",
        "NAME[:K=V,...]",
        "Once for each entrant. With none or one, all of the game's strategies enter. Also FILE.py:NAME.",
        "-s",
    ),
]
Ladder = Annotated[
    bool, Option("--ladder", help="Play mcts at doubling budgets, each against the one below.")
]
Top = Annotated[Text, flag("--max-rollouts", "N", "The top of the ladder. Default 1,024.")]


@verb(without=("strategies", "fixed_seats", "same_deals"))
def tournament(
    game: GameArgument = DEFAULT_GAME,
    strategies: Entrants = None,
    ladder: Ladder = False,
    max_rollouts: Top = None,
    **settings: Any,
) -> object:
    """Which strategy is best, and does skill matter?

    Each pair of strategies shares the table, and plays the same deals in every seating. --games is for each
    pair, and is rounded up to whole deals.
    """
    return sim.tournament(game, strategies=strategies, ladder=ladder, max_rollouts=max_rollouts, **settings)
