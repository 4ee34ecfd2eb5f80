"""The flags and help of `simulate balance`."""

from typing import Annotated, Any

import sim
from sim.cli.flags import DEFAULT_GAME, GameArgument, Text, Texts, Vary, flag
from sim.cli.verb import verb

TARGET = (
    'What must hold: "seat_gap<0.02", "turns.mean=25..35" or "cards.Dragon.worth=-2%..2%". '
    "End it with @4 for four players only. Repeatable."
)


@verb(without=["players"])
def balance(
    game: GameArgument = DEFAULT_GAME,
    vary: Vary = None,
    targets: Annotated[Texts, flag("--target", "TARGET", TARGET)] = None,
    maximize: Annotated[Text, flag("--maximize", "METRIC", "Seek the most of this.", "--maximise")] = None,
    minimize: Annotated[Text, flag("--minimize", "METRIC", "Seek the least of this.", "--minimise")] = None,
    trials: Annotated[Text, flag("--trials", "N", "The most candidates to play. Default 256.")] = None,
    write: Annotated[Text, flag("--write", "FILE", "Save the mended component table as a new file.")] = None,
    players: Annotated[
        Texts,
        flag("--players", "N[,N...]", "The targets must hold at each. Default: the game's usual number."),
    ] = None,
    **settings: Any,
) -> object:
    """What is the smallest change that meets my targets?

    The best candidates are confirmed on fresh seeds, with --games games each, and a close call with up to 16
    times as many. The search before that plays at most 40 times --games for each number of players. The
    exit status is 1 if the targets are not met.
    """
    settings |= {"targets": targets, "maximize": maximize, "minimize": minimize}
    return sim.balance(game, vary=vary, trials=trials, write=write, players=players, **settings)
