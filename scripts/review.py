"""The full review of a game, as one page: a run at every number of players, the audit and a tournament."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import sim
from sim.cli.dispatch import BAD_INPUT
from sim.cli.main import INTERRUPTED
from sim.cli.progress import ProgressBar
from sim.loading.game import load_game
from sim.results.result import Result, check_report
from sim.results.wording import counted
from sim.studies.shared.settings import DEFAULT_GAME, read_games
from sim.text.terminal import note

HEADING = ("title", "author", "notes", "seconds_per_turn")


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scripts/review", description=__doc__)
    add = parser.add_argument
    add("game", nargs="?", default=DEFAULT_GAME, help="a built-in game, or your own .py file")
    add("-o", "--output", "--report", metavar="FILE.html", help="default: GAME-review.html")
    add("--games", metavar="N", help="for each run, and each reading in the audit")
    add("--tournament-games", metavar="N", help="for each pair; default: about a minute's worth in all")
    add("-s", "--strategy", action="append", default=[], help="who plays the runs and the audit")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="an option, a ruling or a table")
    add("--out", metavar="DIR", help="save each part under DIR, so that the same command carries on")
    for name in ("seed", "max_turns", "threads", "scheduler", *HEADING):
        add(f"--{name.replace('_', '-')}", help="as for simulate run")
    return parser


def parts(given: argparse.Namespace) -> Iterator[Result]:
    game = load_game(given.game)
    common = {"rules": given.set}
    common |= {name: getattr(given, name) for name in ("seed", "max_turns", "threads", "scheduler")}
    playing = {"games": given.games, "strategies": given.strategy}

    def play(name: str, study: Callable[..., Result], **settings: Any) -> Result:
        note(f"Playing: {name}")
        out = given.out and Path(given.out, name.replace(" ", "-"))
        with ProgressBar() as watcher:
            result = study(game, **common, **settings, out=out, watcher=watcher)
        if result.partial:
            raise KeyboardInterrupt
        common["seed"] = result.facts.seed  # One seed for the whole review.
        return result

    counts = range(min(max(game.fewest, len(given.strategy)), game.most), game.most + 1)
    allowed = []
    for players in counts:
        try:
            yield play(counted(players, "player"), sim.run, players=players, **playing)
            allowed.append(players)
        except sim.BadRules as error:
            if not allowed and players == counts[-1]:
                raise
            note(f"Left out: {error}")
    yield play("audit", sim.audit, **playing)
    usual = min(allowed, key=lambda players: abs(players - game.usual))
    try:
        yield play("tournament", sim.tournament, players=usual, games=given.tournament_games)
    except sim.BadInput as error:  # Such as a game that only one strategy can play.
        note(f"Left out: {error}")


def main(words: list[str]) -> int:
    given = arguments().parse_args(words)
    try:
        path = given.output or f"{load_game(given.game).name}-review.html"
        heading = check_report(path, {name: getattr(given, name) for name in HEADING})
        if given.tournament_games is not None:  # It is used last, but must be refused first.
            read_games(given.tournament_games, "--tournament-games")
        sim.report(list(parts(given)), path, **heading)
    except sim.PlaytesterError as error:
        note(f"error: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        note("Interrupted: no report was written." + (" The same command carries on." if given.out else ""))
        os._exit(INTERRUPTED)  # A thread may be stuck in a game's loop or in the compiler.
    note(f"Wrote {path}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
