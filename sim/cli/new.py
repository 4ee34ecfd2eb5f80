import shlex
from typing import Annotated

from typer import Argument

import sim
from sim.cli.flags import Text, flag
from sim.cli.verb import verb
from sim.terminal import note


@verb({})
def new(
    file: Annotated[str, Argument(metavar="FILE.py", help="Where to write it. It must not exist yet.")],
    like: Annotated[Text, flag("--from", "GAME", "Copy this game. simulate describe lists them.")] = None,
) -> None:
    """Start my own game: write a short one that runs as it is.

    A game file declares PLAYERS and `class State(kit.State)`, and has the functions moves and play.
    It is code, and runs with your rights.
    """
    paths = sim.new(file, like)
    for path in paths:
        note(f"Wrote {path}")
    note("Edit it, and then:")
    for each in ("check", "play", "run"):
        note(f"  simulate {each} {shlex.quote(str(paths[0]))}")
