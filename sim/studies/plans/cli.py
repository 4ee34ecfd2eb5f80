"""The flags and help of `simulate plans`."""

from typing import Annotated, Any

import sim
from sim.cli.flags import DEFAULT_GAME, GameArgument, Text, Texts, flag
from sim.cli.verb import verb


@verb(without=("strategies", "fixed_seats", "same_deals", "metrics", "jit"))
def plans(
    game: GameArgument = DEFAULT_GAME,
    output: Annotated[Text, flag("--output", "DIR", "Save each plan there, as planK.player.", "-o")] = None,
    effort: Annotated[Text, flag("--effort", "E", "So many times the usual training. Default 1.")] = None,
    training_seed: Annotated[
        Text, flag("--training-seed", "K", "Another search, as learned:seed=K gives. Default 1.")
    ] = None,
    strategies: Annotated[
        Texts, flag("--strategy", "NAME[:K=V,...]", "One to meet, beside the game's own. Repeatable.", "-s")
    ] = None,
    **settings: Any,
) -> object:
    """Are there several ways to win, or does one plan beat all?

    It finds the plans that -s learned:plan=K gives, which takes up to five trainings, and plays --games games
    between each two. --seed is for those games, and has no part in the search.
    """
    return sim.plans(
        game, strategies=strategies, output=output, effort=effort, training_seed=training_seed, **settings
    )
