from typing import Annotated, Any

from typer import Argument

import sim
from sim.cli.flags import PRINTING, Text, Texts, flag
from sim.cli.verb import verb
from sim.terminal import note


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
) -> Any:
    """What are a game's options, rulings, events and strategies?"""
    answer = sim.describe(game, table=table, rules=rules, output=output)
    if output is None:
        return answer
    note(f"Wrote {output}")
    return None
