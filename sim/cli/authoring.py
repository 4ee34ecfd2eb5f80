"""The flags and help of each tool for authors, and of `report`. A study has its own `cli.py`."""

from typing import Annotated, Any

from typer import Argument

import sim
from sim.cli.flags import DEFAULT_GAME, PAGE, PRINTING, SAVING, SETUP, STUDY, GameArgument, Text, Texts, flag
from sim.cli.progress import ProgressBar
from sim.cli.verb import verb
from sim.text.commands import Command
from sim.text.terminal import note


@verb(PRINTING)
def describe(
    game: Annotated[Text, Argument(metavar="GAME", help="Without one, the games are listed.")] = None,
    table: Annotated[Text, flag("--table", "NAME", "Print this component table, as CSV.")] = None,
    output: Annotated[
        Text, flag("--output", "FILE", "Write --table to a new .csv, .tsv or .xlsx file.", "-o")
    ] = None,
    rules: Annotated[
        Texts, flag("--set", "NAME=VALUE", "Choose or change the table first. Repeatable.")
    ] = None,
) -> object:
    """What are a game's options, rulings, events and strategies?"""
    answer = sim.describe(game, table=table, rules=rules, output=output)
    for text in getattr(answer, "notes", ()):
        note(text)
    if output is None:
        return answer
    note(f"Wrote {output}")
    return None


@verb(SETUP | PRINTING | SAVING | PAGE, live=True)
def replay(
    game: GameArgument = DEFAULT_GAME,
    index: Annotated[Text, flag("--index", "I", "Which game of the run, from 0.")] = None,
    changes: Annotated[
        Texts, flag("--with", "NAME=VALUE", "Play it with this change too, and show where the two part.")
    ] = None,
    line: Annotated[
        Text, flag("--line", "STEPS", "Follow these moves and rolls, as solve printed them.")
    ] = None,
    **settings: Any,
) -> object:
    """What happened, move by move, in one game of a run?

    Give the run's --seed, and the same players, strategies and rules.
    """
    return sim.replay(game, index=index, changes=changes, line=line, **settings)


@verb({})
def new(
    file: Annotated[str, Argument(metavar="FILE.py", help="Where to write it. It must not exist yet.")],
    like: Annotated[Text, flag("--from", "GAME", "Copy this game. simulate describe lists them.")] = None,
    cards: Annotated[Text, flag("--cards", "FILE", "Start from this spreadsheet of cards.")] = None,
    sheet: Annotated[Text, flag("--sheet", "NAME", "Which sheet of --cards. Default: the likeliest.")] = None,
    encoding: Annotated[Text, flag("--encoding", "NAME", "The encoding of --cards, such as cp1250.")] = None,
    header: Annotated[Text, flag("--header", "A,B,C", "Name the columns, if --cards has no header.")] = None,
) -> None:
    """Start my own game: write a short one that runs as it is.

    A game file declares PLAYERS and `class State(kit.State)`, and has a function `turn`.
    It is code, and runs with your rights.
    """
    paths = sim.new(file, like, cards=cards, sheet=sheet, encoding=encoding, header=header)
    for text in paths.notes:
        note(text)
    for path in paths:
        note(f"Wrote {path}")
    note("Edit it, and then:")
    for next_verb in ("check", "play", "run"):
        note(f"  {Command.simulate(next_verb, str(paths[0]))}")


@verb(PRINTING | {name: STUDY[name] for name in ("rules", "max_turns", "threads", "jit")})
def check(
    game: GameArgument = DEFAULT_GAME,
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
) -> object:
    """Does my game have bugs?

    It looks for crashes, games that cannot go on or never end, chance that the seed does not fix, a broken
    invariant, leaks of hidden state, and options or events with no effect. A fault gives exit status 1.
    """
    settings |= {"games": games, "players": players, "strategies": strategies, "seed": seed}
    return sim.check(game, patience=patience, **settings)


@verb(SETUP, without=("strategies", "fixed_seats", "same_deals"))
def play(
    game: GameArgument = DEFAULT_GAME,
    seat: Annotated[Text, flag("--seat", "K", "Where you sit, from 1. Default 1.")] = None,
    strategies: Annotated[
        Texts,
        flag("--strategy", "NAME[:K=V,...]", "Once for each bot; the last fills the other seats.", "-s"),
    ] = None,
    **settings: Any,
) -> None:
    """Is this file really my game? Play it by hand against bots, seeing only what your seat sees."""
    with ProgressBar() as watcher:
        sim.play(game, seat=seat, strategies=strategies, watcher=watcher, **settings)


@verb(PAGE)
def report(
    folders: Annotated[list[str], Argument(metavar="DIR...", help="Folders that --out saved.")],
    output: Annotated[str, flag("--output", "FILE.html", "The page to write.", "-o")],
    **heading: Any,
) -> None:
    """Write one HTML page from saved results."""
    sim.report(folders, output, **heading)
    note(f"Wrote {output}")
