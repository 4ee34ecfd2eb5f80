"""The flags and help of `simulate review`."""

from typing import Annotated, Any

from typer import Option

import sim
from sim.cli.flags import DEFAULT_GAME, GameArgument, Text, flag
from sim.cli.verb import verb

Page = Annotated[
    Text,
    Option("--output", "-o", "--report", metavar="FILE.html", help="The page. Default GAME-review.html."),
]
NOT_FOR_A_REVIEW = ("fixed_seats", "same_deals", "jit", "precision", "metrics", "keep_games")


@verb(without=(*NOT_FOR_A_REVIEW, "games", "players", "report"), always_reports=True)
def review(
    game: GameArgument = DEFAULT_GAME,
    report: Page = None,
    effort: Annotated[
        Text, flag("--effort", "E", "So many times the usual training, and games. Default 1.")
    ] = None,
    games: Annotated[
        Text, flag("--games", "N", "For each run, reading and ban. Default: as --effort affords.")
    ] = None,
    players: Annotated[Text, flag("--players", "N", "Only this number. Default: every number.")] = None,
    **settings: Any,
) -> object:
    """Start here: what is most worth changing?

    It checks the game, solves it if it can, trains a player and challenges it, and then plays every number
    of players, the unclear rules, the moves and the cards. It leads with what is proved, or confirmed by a
    second training. With -s, those strategies play, and nothing is trained. The exit status is 1 if the
    check finds a fault, or if a part fails.
    """
    return sim.review(game, effort=effort, games=games, players=players, **settings)
