"""The flags and help of `simulate playtests`."""

from typing import Annotated, Any

from typer import Argument

import sim
from sim.cli.flags import STUDY, GameArgument, Text, Texts, flag
from sim.cli.verb import verb

REWORDED = {
    "games": Annotated[Text, flag("--games", "N", "For each kind of bot. Default 20,000, at most 100,000.")],
    "players": Annotated[Text, flag("--players", "N", "For the rows that do not say.")],
    "strategies": Annotated[
        Texts,
        flag(
            "--strategy",
            "NAME[:K=V,...]",
            "A kind of bot, in every seat. People are compared with the first. Repeatable.",
            "-s",
        ),
    ],
}


@verb(STUDY | REWORDED, without=("precision", "fixed_seats", "same_deals"))
def playtests(
    game: GameArgument,
    file: Annotated[str, Argument(metavar="FILE", help="A .csv, .tsv, .xlsx or .ods file of real games.")],
    sheet: Annotated[Text, flag("--sheet", "NAME", "Which sheet of FILE. Default: the likeliest.")] = None,
    encoding: Annotated[Text, flag("--encoding", "NAME", "The encoding of FILE, such as cp1250.")] = None,
    header: Annotated[Text, flag("--header", "A,B,C", "Name the columns, if FILE has no header.")] = None,
    **settings: Any,
) -> object:
    """Are people like the bots?

    Each row of FILE is a real game, with any of the columns players, winner (a seat, from 1), turns, and
    score 1, score 2 and so on.
    """
    return sim.playtests(game, file, sheet=sheet, encoding=encoding, header=header, **settings)
