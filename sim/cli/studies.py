"""The flags and help of each study, and of `report`."""

from typing import Annotated, Any

from typer import Argument, Option

import sim
from sim.cli.flags import DEFAULT_GAME, PAGE, Game, LengthThreshold, Text, Texts, Threshold, Vary, flag
from sim.cli.verb import verb
from sim.text.terminal import note


@verb()
def run(
    game: Game = DEFAULT_GAME,
    by: Annotated[Text, flag("--by", "NAME", "Split the games by something that the set-up decided.")] = None,
    where: Annotated[
        Text, flag("--where", "CONDITION", 'Only the games that match, as in "stall >= 2 and turns > 30".')
    ] = None,
    **settings: Any,
) -> Any:
    """Is it fair, how long is it, how often does it stall?"""
    return sim.run(game, by=by, where=where, **settings)


Page = Annotated[
    Text,
    Option("--output", "-o", "--report", metavar="FILE.html", help="The page. Default GAME-review.html."),
]
NOT_FOR_A_REVIEW = ("fixed_seats", "same_deals", "no_jit", "precision", "metrics", "keep_games")


@verb(without=(*NOT_FOR_A_REVIEW, "games", "players", "report"), always_reports=True)
def review(
    game: Game = DEFAULT_GAME,
    report: Page = None,
    effort: Annotated[
        Text, flag("--effort", "E", "So many times the usual training, and games. Default 1.")
    ] = None,
    games: Annotated[
        Text, flag("--games", "N", "For each run, reading and ban. Default: as --effort affords.")
    ] = None,
    players: Annotated[Text, flag("--players", "N", "Only this number. Default: every number.")] = None,
    **settings: Any,
) -> Any:
    """Start here: what is most worth changing?

    It checks the game and trains a player, and then plays every number of players, the unclear rules, the
    moves and the cards. With -s, those strategies play, and nothing is trained. The exit status is 1 if the
    check finds a fault.
    """
    return sim.review(game, effort=effort, games=games, players=players, **settings)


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
    game: Game = DEFAULT_GAME,
    strategies: Entrants = None,
    ladder: Ladder = False,
    max_rollouts: Top = None,
    **settings: Any,
) -> Any:
    """Which strategy is best, and does skill matter?

    Each pair of strategies shares the table, and plays the same deals in every seating. --games is for each
    pair, and is rounded up to whole deals.
    """
    return sim.tournament(game, strategies=strategies, ladder=ladder, max_rollouts=max_rollouts, **settings)


@verb()
def sweep(game: Game = DEFAULT_GAME, vary: Vary = None, **settings: Any) -> Any:
    """How do the results move with these options?

    Every combination of the --vary values is played, each for --games games on the same seed.
    """
    return sim.sweep(game, vary=vary, **settings)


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
) -> Any:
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


@verb()
def audit(
    game: Game = DEFAULT_GAME,
    threshold: Threshold = None,
    length_threshold: LengthThreshold = None,
    **settings: Any,
) -> Any:
    """Which unclear rules matter?

    Each other reading of each ruling is played against the current one, at every number of players unless
    --players is given.
    """
    return sim.audit(game, threshold=threshold, length_threshold=length_threshold, **settings)


TARGET = (
    'What must hold: "seat_gap<0.02", "turns.mean=25..35" or "cards.Dragon.worth=-2%..2%". '
    "End it with @4 for four players only. Repeatable."
)


@verb(without=["players"])
def balance(
    game: Game = DEFAULT_GAME,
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
) -> Any:
    """What is the smallest change that meets my targets?

    The best candidates are confirmed on fresh seeds, with --games games each, and a close call with up to 16
    times as many. The search before that plays at most 40 times --games for each number of players. The
    exit status is 1 if the targets are not met.
    """
    aims = {"targets": targets, "maximize": maximize, "minimize": minimize}
    return sim.balance(game, vary=vary, trials=trials, write=write, players=players, **aims, **settings)


Pairs = Annotated[
    Text, flag("--pairs", "N", "Also ban the N most missed two at a time. Default 6; 0 for none.")
]


@verb()
def components(
    game: Game = DEFAULT_GAME,
    table: Annotated[Text, flag("--table", "NAME", "Only this component table.")] = None,
    threshold: Annotated[
        Text, flag("--threshold", "P", "Flag a card whose worth is surely beyond ±P. Default 0.02.")
    ] = None,
    pairs: Pairs = None,
    **settings: Any,
) -> Any:
    """Which cards are too strong, too weak or never played?

    A card's worth is the win chance that one copy adds to an opening hand, in place of an average card.
    A card that players buy or draft is judged by a ban on taking it, as in `simulate moves`.
    """
    return sim.components(game, table=table, threshold=threshold, pairs=pairs, **settings)


@verb(without=("strategies", "fixed_seats", "same_deals", "metrics", "no_jit"))
def learn(
    game: Game = DEFAULT_GAME,
    output: Annotated[
        Text, flag("--output", "FILE.player", "Save the player, for -s FILE.player.", "-o")
    ] = None,
    against: Annotated[Text, flag("--against", "STRATEGY", "Learn the best reply to this.")] = None,
    effort: Annotated[Text, flag("--effort", "E", "So many times the usual training. Default 1.")] = None,
    training_seed: Annotated[
        Text, flag("--training-seed", "K", "Another training, as learned:seed=K gives. Default 1.")
    ] = None,
    strategies: Annotated[
        Texts, flag("--strategy", "NAME[:K=V,...]", "One to meet, beside the game's own. Repeatable.", "-s")
    ] = None,
    **settings: Any,
) -> Any:
    """How well can a player teach itself this game, and how does it play?

    It trains the player that -s learned gives, and plays --games games beside each strategy. By default
    they take a fraction of the training's time. --seed is for those games, and has no part in the training.
    """
    own = {"output": output, "against": against, "effort": effort, "training_seed": training_seed}
    return sim.learn(game, strategies=strategies, **own, **settings)


@verb()
def moves(
    game: Game = DEFAULT_GAME,
    only: Annotated[
        Texts, flag("--move", "PATTERN", "Only these moves, such as 'buy.*'. Repeatable.")
    ] = None,
    threshold: Annotated[
        Text, flag("--threshold", "P", "Flag a loss that is surely over P. Default: a fifth of a fair share.")
    ] = None,
    pairs: Pairs = None,
    **settings: Any,
) -> Any:
    """Which moves dominate, and which are dead?

    One player is banned from each move in turn. --games is for each ban, and is 20,000 by default.
    """
    return sim.moves(game, only=only, threshold=threshold, pairs=pairs, **settings)


@verb()
def unfold(game: Game = DEFAULT_GAME, **settings: Any) -> Any:
    """How does a game unfold, how long do I wait, and does the deal decide it?

    Add --report FILE.html for the curves and the histograms.
    """
    return sim.unfold(game, **settings)


@verb(PAGE)
def report(
    folders: Annotated[list[str], Argument(metavar="DIR...", help="Folders that --out saved.")],
    output: Annotated[str, flag("--output", "FILE.html", "The page to write.", "-o")],
    **heading: Any,
) -> None:
    """Write one HTML page from saved results."""
    sim.report(folders, output, **heading)
    note(f"Wrote {output}")
