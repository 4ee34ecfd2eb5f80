"""The flags and help of `simulate compare`."""

from typing import Annotated, Any

from typer import Argument

import sim
from sim.cli.flags import DEFAULT_GAME, LengthThreshold, Text, Texts, Threshold, flag
from sim.cli.verb import verb


@verb()
def compare(
    game: Annotated[str, Argument(metavar="GAME", help="A game, or a folder that run saved.")] = DEFAULT_GAME,
    other: Annotated[Text, Argument(metavar="OTHER", help="A second draft, or a second folder.")] = None,
    changes: Annotated[
        Texts,
        flag(
            "--with", "NAME=VALUE", "The change: as for --set, or players or playerK.PARAMETER. Repeatable."
        ),
    ] = None,
    threshold: Threshold = None,
    length_threshold: LengthThreshold = None,
    **settings: Any,
) -> object:
    """What does this change do?

    Both sides play the same seeds. Each value is after less before.

    \b
      simulate compare bejeweled --with sets=distinct
      simulate compare draft1.py draft2.py
      simulate compare saved/monday saved/friday
    """
    return sim.compare(
        game, other, changes=changes, threshold=threshold, length_threshold=length_threshold, **settings
    )
