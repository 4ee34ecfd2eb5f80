from typing import Annotated, Any

import sim
from sim.cli.flags import DEFAULT_GAME, PRINTING, TABLE, Game, Text, Texts, flag
from sim.cli.progress import Progress
from sim.cli.verb import verb


@verb(PRINTING | {name: TABLE[name] for name in ("rules", "max_turns", "no_jit")})
def check(
    game: Game = DEFAULT_GAME,
    games: Annotated[
        Text, flag("--games", "N", "For each number of players, reading and strategy. Default 2,000.")
    ] = None,
    players: Annotated[Text, flag("--players", "N", "Default: every number that the game allows.")] = None,
    strategies: Annotated[
        Texts, flag("--strategy", "NAME", "Test this one too, beside the game's own. Repeatable.", "-s")
    ] = None,
    seed: Annotated[Text, flag("--seed", "S", "Default 0.")] = None,
    patience: Annotated[
        Text, flag("--patience", "SECONDS", "A move that takes longer is stuck in a loop. Default 10.")
    ] = None,
    **settings: Any,
) -> Any:
    """Does my game have bugs?

    It looks for crashes, games that cannot go on or never end, chance that the seed does not fix, a broken
    invariant, leaks of hidden state, and options or events with no effect. A fault gives exit status 1.
    """
    settings |= {"games": games, "players": players, "strategies": strategies, "seed": seed}
    with Progress() as watcher:
        return sim.check(game, patience=patience, watcher=watcher, **settings)
