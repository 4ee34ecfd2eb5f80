from typing import Annotated, Any

import sim
from sim.cli.flags import DEFAULT_GAME, TABLE, Game, Text, Texts, flag
from sim.cli.progress import Progress
from sim.cli.verb import verb


@verb(TABLE, without=("strategies", "fixed_seats", "same_deals"))
def play(
    game: Game = DEFAULT_GAME,
    seat: Annotated[Text, flag("--seat", "K", "Where you sit, from 1. Default 1.")] = None,
    strategies: Annotated[
        Texts,
        flag("--strategy", "NAME[:K=V,...]", "Once for each bot; the last fills the other seats.", "-s"),
    ] = None,
    **settings: Any,
) -> None:
    """Is this file really my game? Play it by hand against bots, seeing only what your seat sees."""
    with Progress() as watcher:
        sim.play(game, seat=seat, strategies=strategies, watcher=watcher, **settings)
