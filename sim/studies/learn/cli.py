"""The flags and help of `simulate learn`."""

from typing import Annotated, Any

import sim
from sim.cli.flags import DEFAULT_GAME, GameArgument, Text, Texts, flag
from sim.cli.verb import verb


@verb(without=("strategies", "fixed_seats", "same_deals", "metrics", "jit"))
def learn(
    game: GameArgument = DEFAULT_GAME,
    output: Annotated[
        Text, flag("--output", "FILE.player", "Save the player, for -s FILE.player.", "-o")
    ] = None,
    against: Annotated[Text, flag("--against", "STRATEGY", "Learn the best reply to this.")] = None,
    builds_on: Annotated[
        Text, flag("--from", "STRATEGY", "Build on this, or on nothing. By default it tries the game's own.")
    ] = None,
    effort: Annotated[Text, flag("--effort", "E", "So many times the usual training. Default 1.")] = None,
    training_seed: Annotated[
        Text, flag("--training-seed", "K", "Another training, as learned:seed=K gives. Default 1.")
    ] = None,
    strategies: Annotated[
        Texts, flag("--strategy", "NAME[:K=V,...]", "One to meet, beside the game's own. Repeatable.", "-s")
    ] = None,
    **settings: Any,
) -> object:
    """How well can a player teach itself this game, and how does it play?

    It trains the player that -s learned gives, and plays --games games beside each strategy. By default
    they take a fraction of the training's time. --seed is for those games, and has no part in the training.
    """
    return sim.learn(
        game,
        strategies=strategies,
        output=output,
        against=against,
        builds_on=builds_on,
        effort=effort,
        training_seed=training_seed,
        **settings,
    )
