from typing import Annotated, Any

from typer import Argument

import sim
from sim.cli.flags import PAGE, flag
from sim.cli.verb import verb
from sim.terminal import note


@verb(PAGE)
def report(
    folders: Annotated[list[str], Argument(metavar="DIR...", help="Folders that --out saved.")],
    output: Annotated[str, flag("--output", "FILE.html", "The page to write.", "-o")],
    **heading: Any,
) -> None:
    """Write one HTML page from saved results."""
    sim.report(folders, output, **heading)
    note(f"Wrote {output}")
